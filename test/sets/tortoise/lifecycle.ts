import { expect, test } from 'vitest'
import { boundsOf, fresh, later, policy, targetsOf, working } from './fixtures.ts'

const attach = ({ tortoise }) => {
  tortoise.spec.targetRefs.horizontalPodAutoscalerName = 'tortoise-hpa-oven'
}

export function lifecycleTests(_sandbox, world) {
  test('are made in the first pass, after the finalizer', async () => {
    const oven = await world.load(fresh())
    expect((await oven.pass()).sent).toEqual([
      'PATCH tortoises',
      'POST horizontalpodautoscalers',
      'POST verticalpodautoscalers',
      'PATCH tortoises/status',
    ])
    expect(await oven.reasons()).toEqual(['HPACreated', 'Initialized', 'VPACreated'])
  })

  test('are adopted when an earlier Tortoise of the Deployment left them', async () => {
    const oven = await world.load(fresh())
    await oven.pass()
    await oven.delete('tortoise')
    await oven.pass()
    await world.load({ tortoise: fresh().tortoise }, oven.namespace)
    expect(await oven.pass()).toMatchObject({ outcome: 'done', sent: ['PATCH tortoises', 'PATCH tortoises/status'] })
    expect((await oven.get('tortoise')).status.targets).toEqual(working().tortoise.status.targets)
  })

  test('are made by a later pass when the first one fails', async () => {
    const oven = await world.load(fresh())
    const meddle = async (write) => write.startsWith('POST') && Promise.reject(new Error('over quota'))
    for (const seconds of [0, 1]) expect((await oven.pass({ now: later(seconds), meddle })).outcome).toBe('error')
    await oven.pass({ now: later(2) })
    expect(boundsOf(await oven.get('hpa'))).toEqual([3, 100])
    await oven.pass({ now: later(17) })
    expect((await oven.get('tortoise')).status.tortoisePhase).toBe('GatheringData')
  })

  test('are made again when deleted', async () => {
    const { tortoise, deployment } = working()
    const oven = await world.load({ tortoise, deployment })
    await oven.pass()
    expect(await oven.reasons()).toEqual(['HPACreated', 'VPACreated'])
    const { targets, containerResourcePhases } = (await oven.get('tortoise')).status
    expect(targets).toEqual(tortoise.status.targets)
    expect(containerResourcePhases[0].resourcePhases.cpu.phase).toBe('GatheringData')
  })

  test('an attached HPA that nothing needs is left as it is', async () => {
    const oven = await world.load(
      working((given) => {
        attach(given)
        given.tortoise.spec.autoscalingPolicy = policy('Off', 'Vertical')
      }),
    )
    const before = await oven.get('hpa')
    await oven.pass()
    expect(await oven.get('hpa')).toEqual(before)
    expect((await oven.pass({ now: later(15) })).sent).toEqual([])
  })

  test('a newly horizontal resource gets a metric and gathers data, while the others are tuned', async () => {
    const oven = await world.load(
      working(({ tortoise }) =>
        Object.assign(tortoise.spec, { autoscalingPolicy: policy('Horizontal', 'Horizontal') }),
      ),
    )
    await oven.pass()
    expect(targetsOf(await oven.get('hpa'))).toEqual([75, 70])
    await oven.pass({ now: later(15) })
    expect((await oven.get('tortoise')).status.tortoisePhase).toBe('PartlyWorking')
  })

  test('a missing attached HPA is an error that names it', async () => {
    const oven = await world.load(fresh(attach))
    expect((await oven.pass()).error).toMatch(/tortoise-hpa-oven.*horizontalPodAutoscalerName/)
  })

  test.each([
    ['DeleteAll', false, []],
    ['DeleteAll', true, ['hpa']],
    ['NoDelete', false, ['hpa', 'vpa']],
    [undefined, false, ['hpa', 'vpa']],
  ])('deleting a Tortoise with the policy %s, attached %s, leaves %j', async (deletionPolicy, isAttached, left) => {
    const oven = await world.load(
      working((given) => {
        Object.assign(given.tortoise.spec, { deletionPolicy, updateMode: 'Off' })
        if (isAttached) attach(given)
      }),
    )
    await oven.pass()
    expect(await oven.delete('tortoise')).toBe('lingers')
    await oven.pass()
    const found = await Promise.all(
      ['tortoise', 'hpa', 'vpa'].map(async (what) => ((await oven.get(what)) ? what : [])),
    )
    expect(found.flat()).toEqual(left)
  })
}
