import { Pod } from 'ebbtide/kinds'
import { fixedClock } from 'ebbtide/testing'
import { expect, onTestFinished, test } from 'vitest'
import { ebbtide, startProgram, temporaryDirectory } from '../../support/cli.ts'
import { boundsOf, fresh, HEALTHY, pod, recommending, replicaSet, restartedAt, targetsOf } from './fixtures.ts'

const HOUR = 3_600_000
const [MORNING, EVENING] = [6, 12]

export function twoWeeksTest(_sandbox, world) {
  test('two weeks across a change of the clocks, with a new process for each pass', async () => {
    const config = {
      TimeZone: 'America/New_York',
      RangeOfMinMaxReplicasRecommendationHours: 12,
      ReplicaReductionFactor: 0.6,
    }
    // A Monday, at 11:30 in New York. The clocks there go forward on Sunday the 8th.
    const clock = fixedClock('2026-03-02T16:30:00Z')
    const webhooks = await world.admit({ config, clock })
    onTestFinished(() => webhooks.stop())
    const { tortoise, deployment } = fresh()
    const { namespace } = await world.load({ deployment, replicaSet: replicaSet() })
    const oven = await world.load({ tortoise }, namespace)
    const env = { ...world.installed.functions, TORTOISE_CONFIG: await world.configFile(config) }

    const built = await ebbtide(['build', 'functions/tortoise/index.ts', '--out', await temporaryDirectory(), '--json'])
    const bundle = JSON.parse(built.stdout).file
    const step = async (after, replicas = undefined) => {
      clock.advance(typeof after === 'number' ? after : Date.parse(after) - clock.now())
      if (replicas) await oven.patch('deployment', { spec: { replicas } })
      const now = new Date(clock.now()).toISOString()
      const args = [bundle, 'invoke', 'tortoise/tortoise', `${namespace}/oven`, '--now', now]
      const { code, stdout, stderr } = await startProgram(process.execPath, args, { env }).done
      expect(code, stdout + stderr).toBe(0)
      return (await oven.get('tortoise')).status.tortoisePhase
    }
    const bounds = async () => boundsOf(await oven.get('hpa'))
    const newPodsMemory = async () =>
      (await world.put(Pod, namespace, pod())).spec.containers[0].resources.requests.memory

    const preview = [bundle, 'invoke', 'tortoise/tortoise', `${namespace}/oven`, '--dry-run']
    expect((await startProgram(process.execPath, preview, { env }).done).stdout).toMatch(
      /Would create .*tortoise-hpa-oven/,
    )
    expect(await oven.get('hpa')).toBeUndefined()

    expect(await step(0, MORNING)).toBe('Initializing')
    expect(await newPodsMemory()).toBe('1000Mi')
    await oven.report('hpa', HEALTHY)
    await oven.report('vpa', recommending('800m', '1000Mi'))
    expect(await step(15_000)).toBe('PartlyWorking')
    expect(restartedAt(await oven.get('deployment'))).toBe('2026-03-02T16:30:15Z')
    expect(await newPodsMemory()).toBe('1210Mi')

    // 23:30 and 11:30 in turn, until Saturday night.
    for (let half = 1; half <= 11; half++)
      expect(await step(12 * HOUR, half % 2 ? EVENING : MORNING)).toBe('PartlyWorking')
    await step('2026-03-08T07:30:00Z', MORNING)
    // 12:30 by now, where a day earlier it was 11:30.
    expect(await step('2026-03-08T16:30:00Z', EVENING)).toBe('PartlyWorking')
    const { minReplicas, maxReplicas } = (await oven.get('tortoise')).status.recommendations.horizontal
    expect(minReplicas.map(({ value }) => value)).toEqual(Array(7).fill([3, 6]).flat())
    expect(maxReplicas.map(({ value }) => value)).toEqual(Array(7).fill([12, 24]).flat())

    expect(await step('2026-03-15T16:29:00Z', EVENING)).toBe('PartlyWorking')
    expect([await bounds(), targetsOf(await oven.get('hpa'))]).toEqual([[3, 100], [70]])
    expect(await step('2026-03-16T15:30:00Z', MORNING)).toBe('Working')
    expect([await bounds(), targetsOf(await oven.get('hpa'))]).toEqual([[3, 12], [75]])
    // The hour of UTC that was Monday morning two weeks ago is Monday afternoon now, before the load has risen.
    expect(await step('2026-03-16T16:30:00Z')).toBe('Working')
    expect(await bounds()).toEqual([5, 22])

    await oven.patch('tortoise', { spec: { updateMode: 'Emergency' } })
    expect([await step(1000), await bounds()]).toEqual(['Emergency', [22, 22]])
    expect(boundsOf(await oven.patch('hpa', { spec: { minReplicas: 2 } }))).toEqual([22, 22])
    await oven.patch('tortoise', { spec: { updateMode: 'Auto' } })
    expect([await step(15_000, 22), await bounds()]).toEqual(['BackToNormal', [13, 22]])
    expect([await step(1000), await bounds()]).toEqual(['BackToNormal', [13, 22]])
    expect([await step(14_000), await bounds()]).toEqual(['BackToNormal', [7, 22]])
    expect([await step(15_000), await bounds()]).toEqual(['Working', [5, 22]])

    const versions = () =>
      Promise.all(['hpa', 'vpa', 'deployment'].map(async (what) => (await oven.get(what)).metadata.resourceVersion))
    await oven.patch('deployment', { spec: { replicas: MORNING } })
    const before = await versions()
    expect([await step(15_000), await versions()]).toEqual(['Working', before])
    expect(restartedAt(await oven.get('deployment'))).toBe('2026-03-02T16:30:15Z')
    expect(await oven.reasons()).toEqual(expect.arrayContaining(['Initialized', 'Working', 'EmergencyModeEnabled']))
  })
}
