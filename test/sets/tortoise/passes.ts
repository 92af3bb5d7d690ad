import { expect, test } from 'vitest'
import { ScaleOpsNamespace, ScaleOpsRecommendation } from '../../../functions/tortoise/api/kinds.ts'
import { define } from '../autoscaler/fakes.ts'
import {
  boundsOf,
  conditionOf,
  HEALTHY,
  later,
  NOW,
  policy,
  recommending,
  restartedAt,
  targetsOf,
  working,
} from './fixtures.ts'

const STATUS = 'PATCH tortoises/status'
const hungry = (change = (_given) => {}) =>
  working((given) => {
    given.vpa.status = recommending('800m', '1000Mi')
    change(given)
  })
const refusing = (refused) => async (write) => {
  if (write === refused) throw new Error('the API server is away')
}
const onWorkload = ({ sent }) => sent.filter((write) => !write.includes('tortoises'))

export function passTests(sandbox, world) {
  test.each(['Auto', 'Off'])(
    'in mode %s that changes nothing writes nothing, until its times are 30 minutes old',
    async (mode) => {
      const oven = await world.load(hungry(({ tortoise }) => Object.assign(tortoise.spec, { updateMode: mode })))
      for (const seconds of [0, 15, 30]) await oven.pass({ now: later(seconds) })
      const [before, events] = [await oven.get('tortoise'), await oven.events()]
      for (const seconds of [45, 60, 1700]) {
        const { sent, gauges, requeueAfterMs } = await oven.pass({ now: later(seconds) })
        expect([sent, gauges.length > 0, requeueAfterMs]).toEqual([[], true, 15_000])
      }
      expect([await oven.get('tortoise'), await oven.events()]).toEqual([before, events])
      expect((await oven.pass({ now: later(1860) })).sent).toEqual([STATUS])
    },
  )

  test('that changes nothing still records a new warning, once', async () => {
    const oven = await world.load(
      working(({ tortoise }) => {
        tortoise.spec.autoscalingPolicy = policy('Vertical', 'Vertical')
      }),
    )
    for (const seconds of [0, 15, 30]) await oven.pass({ now: later(seconds) })
    await oven.patch('tortoise', { spec: { updateMode: 'Emergency' } })
    for (const seconds of [45, 60, 75]) await oven.pass({ now: later(seconds) })
    expect((await oven.events()).filter(({ type }) => type === 'Warning')).toMatchObject([
      { reason: 'EmergencyModeFailed', count: 1 },
    ])
  })

  test('of a settled Tortoise writes at most its status', async () => {
    const oven = await world.load(
      hungry(({ tortoise, hpa }) => {
        tortoise.spec.resourcePolicy = [
          { containerName: 'web', minAllocatedResources: { cpu: '0.1' } },
          { containerName: 'x' },
        ]
        tortoise.spec.horizontalPodAutoscalerBehavior = { scaleUp: { selectPolicy: 'Min' } }
        hpa.spec.behavior = { scaleDown: { stabilizationWindowSeconds: 60 } }
      }),
    )
    expect(onWorkload(await oven.pass())).toEqual([
      'PATCH verticalpodautoscalers',
      'PATCH horizontalpodautoscalers',
      'PATCH deployments',
    ])
    expect(onWorkload(await oven.pass({ now: later(15) }))).toEqual([])
    expect((await oven.pass({ now: later(120) })).sent).toEqual([])
    expect((await oven.pass({ now: later(7200) })).sent).toEqual([STATUS])
    const events = await oven.events()
    expect(events.filter(({ reason }) => reason === 'HPAUpdated')).toMatchObject([{ count: 1 }])
    expect(new Set(events.map(({ source }) => source.component))).toEqual(new Set(['tortoise-controller']))
    expect(await oven.reasons()).toEqual([
      'HPAUpdated',
      'RecommendationUpdated',
      'RecommendationUpdated',
      'RestartDeployment',
      'VerticalRecommendationUpdated',
    ])
  })

  test.each(['Off', undefined])('in mode %s changes no workload, even where the policy has changed', async (mode) => {
    const oven = await world.load(
      hungry(({ tortoise }) => {
        tortoise.spec.updateMode = mode
        tortoise.spec.autoscalingPolicy = policy('Vertical', 'Horizontal')
      }),
    )
    for (const seconds of [0, 90_000]) expect(onWorkload(await oven.pass({ now: later(seconds) }))).toEqual([])
    expect(conditionOf(await oven.get('tortoise'), 'VerticalRecommendationUpdated').status).toBe('False')
  })

  test('restarts the Pods of a working Tortoise that had no stored requests', async () => {
    const oven = await world.load(
      working(({ tortoise }) => delete tortoise.status.conditions.containerResourceRequests),
    )
    await oven.pass()
    expect(restartedAt(await oven.get('deployment'))).toBe(NOW)
  })

  test('waits for an HPA that has no status yet', async () => {
    const oven = await world.load(hungry(({ hpa }) => delete hpa.status))
    expect(await oven.pass()).toMatchObject({ outcome: 'done', sent: ['PATCH tortoises', STATUS] })
  })

  test('that refuses an emergency keeps to the interval', async () => {
    const oven = await world.load(
      working(({ tortoise }) => {
        Object.assign(tortoise.spec, { updateMode: 'Emergency', autoscalingPolicy: policy('Vertical', 'Vertical') })
      }),
    )
    await oven.pass()
    expect(await oven.reasons()).toContain('EmergencyModeFailed')
    expect((await oven.get('tortoise')).status.tortoisePhase).toBe('Working')
    expect(await oven.pass({ now: later(1) })).toMatchObject({ sent: [], requeueAfterMs: 14_000 })
  })

  test('makes up for a restart that failed, and says once what went wrong', async () => {
    const oven = await world.load(hungry())
    expect((await oven.pass({ meddle: refusing('PATCH deployments') })).outcome).toBe('error')
    expect(conditionOf(await oven.get('tortoise'), 'FailedToReconcile')).toMatchObject({
      status: 'True',
      reason: 'ReconcileError',
      message: expect.stringContaining('the API server is away'),
    })
    expect((await oven.events()).filter(({ type }) => type === 'Warning')).toMatchObject([{ reason: 'ReconcileError' }])
    await oven.pass({ now: later(1) })
    expect(restartedAt(await oven.get('deployment'))).toBe(later(1))
    expect(conditionOf(await oven.get('tortoise'), 'FailedToReconcile').status).toBe('False')
  })

  test("does not use up the day's step when the HPA cannot be written", async () => {
    const oven = await world.load(working())
    await oven.pass({ meddle: refusing('PATCH horizontalpodautoscalers') })
    expect(targetsOf(await oven.get('hpa'))).toEqual([70])
    await oven.pass({ now: later(1) })
    expect(targetsOf(await oven.get('hpa'))).toEqual([75])
  })

  test('that is overtaken by an edit is dropped before it touches the workload', async () => {
    const oven = await world.load(hungry())
    const meddle = async (write) => write === STATUS && oven.patch('tortoise', { spec: { updateMode: 'Off' } })
    const result = await oven.pass({ meddle })
    expect([result.outcome, onWorkload(result), await oven.reasons()]).toEqual(['conflict', [], []])
  })

  test('takes no second step when it is overtaken after writing the HPA', async () => {
    const oven = await world.load(working())
    const meddle = async (write) =>
      write.includes('horizontal') && oven.patch('tortoise', { spec: { maxReplicas: 99 } })
    expect((await oven.pass({ meddle })).outcome).toBe('conflict')
    await oven.pass({ now: later(15) })
    expect(targetsOf(await oven.get('hpa'))).toEqual([75])
  })

  test("is not put off by the HPA's controller writing its status", async () => {
    const oven = await world.load(working())
    let rivals = 2
    const meddle = async (write) =>
      write.includes('horizontal') && rivals > 0 && oven.report('hpa', { ...HEALTHY, desiredReplicas: rivals-- })
    expect((await oven.pass({ meddle })).outcome).toBe('done')
    expect([rivals, targetsOf(await oven.get('hpa'))]).toEqual([0, [75]])
  })

  test('warns when MaximumMaxReplicas is what holds the HPA back', async () => {
    const oven = await world.load(working(({ deployment }) => Object.assign(deployment.spec, { replicas: 60 })))
    await oven.pass()
    expect(boundsOf(await oven.get('hpa'))).toEqual([10, 100])
    expect(await oven.reasons()).toContain('HitHardMaxReplicaLimit')
  })

  test('leaves a workload to ScaleOps', async () => {
    await Promise.all([define(sandbox, ScaleOpsRecommendation), define(sandbox, ScaleOpsNamespace)])
    const reasonWith = async (workload, whole, config = {}) => {
      const oven = await world.load(hungry())
      const put = (kind, name, spec) => spec && world.put(kind, oven.namespace, { metadata: { name }, spec })
      await put(ScaleOpsRecommendation, 'deployment-oven', workload)
      await put(ScaleOpsNamespace, oven.namespace, whole)
      const result = await oven.pass({ now: NOW, config })
      const { status, reason } = conditionOf(await oven.get('tortoise'), 'EffectiveModeOverridden')
      expect(onWorkload(result).length === 0).toBe(status === 'True')
      return reason
    }
    expect(await reasonWith({ scaleOutOptimize: true })).toBe('ScaleOpsManagedWorkload:oven')
    expect(await reasonWith({ optimize: true, automationExcluded: true }, { optimize: true })).toBe('NotOverridden')
    expect(await reasonWith(undefined, { replicasOptimize: true })).toBe('ScaleOpsManagedNamespace')
    expect(await reasonWith({ optimize: true }, undefined, { GlobalDisableMode: true })).toBe('GlobalDisableMode')
  })
}
