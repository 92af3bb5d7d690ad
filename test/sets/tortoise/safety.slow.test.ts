/* What Tortoise must not do to a workload under default settings. */
import { mapConcurrently } from 'ebbtide'
import { HorizontalPodAutoscaler, LimitRange, Pod, ResourceQuota } from 'ebbtide/kinds'
import { fixedClock } from 'ebbtide/testing'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { ScaleOpsRecommendation } from '../../../functions/tortoise/api/kinds.ts'
import { TARGET_LABEL, targetLabelOf } from '../../../functions/tortoise/api/target-label.ts'
import { Tortoise } from '../../../functions/tortoise/api/tortoise.ts'
import { parseConfig } from '../../../functions/tortoise/config/config.ts'
import set from '../../../functions/tortoise/index.ts'
import { emptySlots } from '../../../functions/tortoise/tortoise/plan/slots.ts'
import { WEBHOOK_CONFIGURATIONS } from '../../../runtime/kube/webhook-configurations.ts'
import { faultProxy } from '../../support/proxy.ts'
import { useSandbox } from '../../support/sandbox.ts'
import { define } from '../autoscaler/fakes.ts'
import {
  boundsOf,
  conditionOf,
  container,
  fresh,
  later,
  metric,
  NOW,
  pod,
  policy,
  recommending,
  replicaSet,
  restartedAt,
  working,
} from './fixtures.ts'
import { worldOf } from './world.ts'

const sandbox = useSandbox({ controllers: false })
const world = worldOf(sandbox)
beforeAll(() => Promise.all([world.install(), world.defineVpa()]))
afterAll(() => world.close())

const DAY = 86_400
const specified = (spec) => (given) => Object.assign(given.tortoise.spec, spec)
const storedOf = async (oven) => (await oven.get('tortoise')).status.conditions.containerResourceRequests
const memoryOf = async (oven) => (await storedOf(oven))[0].resource.memory
const podSpecOf = ({ deployment }) => deployment.spec.template.spec

/** Its memory request is due to grow from 1000Mi to 1210Mi. */
const hungry = (change = (_given) => {}) =>
  working((given) => {
    given.vpa.status = recommending('800m', '1000Mi')
    change(given)
  })

describe('while nothing is applied', () => {
  test.each([
    ['in mode Off', { updateMode: 'Off' }, {}],
    ['with no mode', { updateMode: undefined }, {}],
    ['under GlobalDisableMode', {}, { GlobalDisableMode: true }],
  ])('%s, a Tortoise makes no HPA and still recommends', async (_, spec, config) => {
    const oven = await world.load(fresh(specified(spec)))
    await oven.pass({ config })
    await oven.report('vpa', recommending('800m', '1000Mi'))
    const deployment = await oven.get('deployment')
    expect((await oven.pass({ now: later(15), config })).outcome).toBe('done')
    expect([await oven.get('hpa'), await oven.get('deployment')]).toEqual([undefined, deployment])
    const { horizontal, vertical } = (await oven.get('tortoise')).status.recommendations
    expect(vertical.containerResourceRecommendation[0].RecommendedResource.memory).toBe('1210Mi')
    expect(horizontal.targetUtilizations[0].targetUtilization).toEqual({ cpu: 90 })
    expect(Math.max(...horizontal.maxReplicas.map(({ value }) => value))).toBe(16)

    await oven.patch('tortoise', { spec: { updateMode: 'Auto' } })
    await oven.patch('deployment', { spec: { replicas: 120 } })
    await oven.pass({ now: later(30) })
    expect(boundsOf(await oven.get('hpa'))).toEqual([3, 120])
  })

  test.each([
    [{ updateMode: 'Off' }, {}],
    [{}, { GlobalDisableMode: true }],
  ])('with %j and the config %j, an HPA that was made before stays as it is', async (spec, config) => {
    for (const autoscalingPolicy of [policy('Vertical', 'Horizontal'), policy('Vertical', 'Vertical')]) {
      const oven = await world.load(working(specified({ ...spec, autoscalingPolicy, deletionPolicy: 'DeleteAll' })))
      const before = await oven.get('hpa')
      expect((await oven.pass({ config })).outcome).toBe('done')
      expect(await oven.get('hpa')).toEqual(before)
    }
  })
})

describe("what is not the Tortoise's", () => {
  test.each([
    ['an HPA of its name', 'hpa', 'tortoise-hpa-oven', 'oven'],
    ['an HPA of its name for another Deployment', 'hpa', 'tortoise-hpa-oven', 'stove'],
    ['an HPA that scales the Deployment already', 'hpa', 'mine', 'oven'],
    ['a VPA of its name', 'vpa', 'tortoise-monitor-oven', 'stove'],
  ])('%s is reported, and neither changed nor deleted', async (_, what, name, target) => {
    const theirs = working()[what]
    theirs.metadata.name = name
    Object.assign(theirs.spec.scaleTargetRef ?? theirs.spec.targetRef, { name: target })
    const oven = await world.load({ ...fresh(specified({ deletionPolicy: 'DeleteAll' })), [what]: theirs })
    const before = await oven.get(what)
    for (const seconds of [0, 15]) await oven.pass({ now: later(seconds) })
    expect(conditionOf(await oven.get('tortoise'), 'FailedToReconcile').message).toContain(`${name} is in the way`)
    await oven.delete('tortoise')
    await oven.pass()
    expect([await oven.get('tortoise'), await oven.get(what)]).toEqual([undefined, before])
    expect(await sandbox.kube.list(HorizontalPodAutoscaler, { namespace: oven.namespace })).toHaveLength(
      what === 'hpa' ? 1 : 0,
    )
  })

  test('a workload is not resized while it cannot be told whether ScaleOps manages it', async () => {
    await define(sandbox, ScaleOpsRecommendation)
    const oven = await world.load(hungry())
    const proxy = await faultProxy(sandbox)
    proxy.intercept((call) => call.path.includes(`/${ScaleOpsRecommendation.plural}/`) && call.answer(403))
    const settings = { FUNCTIONS: 'tortoise' }
    await sandbox.operate(set, { namespace: oven.namespace, crds: world.crds, clock: fixedClock(NOW), proxy, settings })
    await expect
      .poll(async () => conditionOf(await oven.get('tortoise'), 'FailedToReconcile')?.message)
      .toContain('403')
    expect([await memoryOf(oven), restartedAt(await oven.get('deployment'))]).toEqual(['1000Mi', undefined])
  })
})

const WHOLE_POD = {
  type: 'Resource',
  resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 60 } },
}
const QUEUE = {
  type: 'External',
  external: { metric: { name: 'orders' }, target: { type: 'AverageValue', averageValue: '30' } },
}

const attached = (metrics, spec = {}) =>
  working(({ tortoise, hpa }) => {
    hpa.metadata.name = 'mine'
    Object.assign(hpa.spec, { minReplicas: 2, maxReplicas: 50, metrics })
    tortoise.spec.targetRefs.horizontalPodAutoscalerName = 'mine'
    tortoise.status.targets.horizontalPodAutoscaler = 'mine'
    Object.assign(tortoise.spec, spec)
  })

async function remove(oven) {
  await oven.delete('tortoise')
  await oven.pass()
  expect(await oven.get('tortoise')).toBeUndefined()
  return oven.get('hpa')
}

describe("a user's HPA", () => {
  test('that scales by the whole Pod keeps its bounds and metrics, and the request that it measures', async () => {
    const oven = await world.load(attached([WHOLE_POD, QUEUE]))
    const before = await oven.get('hpa')
    await oven.report('vpa', recommending('100m', '1000Mi'))
    for (const seconds of [0, 15]) await oven.pass({ now: later(seconds) })
    expect((await storedOf(oven))[0].resource).toEqual({ cpu: '1', memory: '1210Mi' })
    expect(await remove(oven)).toEqual(before)
  })

  test.each([
    ['tuned', [metric('web', 'cpu', 60), QUEUE], {}],
    ['held in an emergency', [metric('web', 'cpu', 60)], { updateMode: 'Emergency' }],
    ['given other metrics by a policy', [WHOLE_POD, QUEUE], { autoscalingPolicy: policy('Horizontal', 'Vertical') }],
  ])('that was %s is restored when the Tortoise goes', async (_, metrics, spec) => {
    const oven = await world.load(attached(metrics, spec))
    const before = await oven.get('hpa')
    for (const seconds of [0, 15, 2 * DAY]) await oven.pass({ now: later(seconds) })
    expect((await oven.get('hpa')).spec).not.toEqual(before.spec)
    const after = await remove(oven)
    expect([after.spec, after.metadata.annotations]).toEqual([before.spec, undefined])
  })

  test("keeps its behaviour, and is not deleted after its name has left the Tortoise's spec", async () => {
    const oven = await world.load(attached([metric('web', 'cpu', 60)], { deletionPolicy: 'DeleteAll' }))
    const { spec } = await oven.patch('hpa', { spec: { behavior: { scaleDown: { stabilizationWindowSeconds: 900 } } } })
    await oven.patch('tortoise', { spec: { targetRefs: { horizontalPodAutoscalerName: null } } })
    await oven.pass()
    expect((await oven.get('hpa')).spec).toMatchObject({ minReplicas: 4, behavior: spec.behavior })
    expect((await remove(oven)).spec).toEqual(spec)
  })
})

test('a pass labels its Tortoise for admission, whatever the length of the name and with no Deployment', async () => {
  const name = 'a'.repeat(200)
  const oven = await world.load({
    tortoise: fresh(specified({ targetRefs: { scaleTargetRef: { kind: 'Deployment', name } } })).tortoise,
  })
  expect((await oven.pass()).error).toContain('does not exist')
  expect((await oven.get('tortoise')).metadata.labels).toEqual({ [TARGET_LABEL]: targetLabelOf(name) })
})

test('crash-looping Pods raise neither the bounds nor the slots', async () => {
  const oven = await world.load(
    working(({ deployment }) => {
      deployment.spec.replicas = 16
      deployment.status = { replicas: 16, readyReplicas: 3, availableReplicas: 3, unavailableReplicas: 13 }
    }),
  )
  for (const seconds of [0, 15, 30]) {
    await oven.pass({ now: later(seconds) })
    await oven.patch('deployment', { spec: { replicas: (await oven.get('hpa')).spec.maxReplicas } })
  }
  const { minReplicas, maxReplicas } = (await oven.get('tortoise')).status.recommendations.horizontal
  expect([boundsOf(await oven.get('hpa')), minReplicas[0].value, maxReplicas[0].value]).toEqual([[4, 16], 4, 16])
  await oven.report('deployment', { readyReplicas: 16 })
  await oven.pass({ now: later(45) })
  expect(boundsOf(await oven.get('hpa'))).toEqual([8, 32])
})

test('a sidecar that is asked for by label counts, and is not waited for when the VPA omits it', async () => {
  const oven = await world.load(
    fresh(({ deployment }) =>
      Object.assign(deployment.spec.template.metadata.labels, { 'sidecar.istio.io/inject': 'true' }),
    ),
  )
  await oven.pass()
  await oven.report('hpa', working().hpa.status)
  await oven.report('vpa', recommending('800m', '1000Mi'))
  await oven.pass({ now: later(15) })
  expect(await storedOf(oven)).toEqual([
    { containerName: 'istio-proxy', resource: { cpu: '100m', memory: '200Mi' } },
    { containerName: 'web', resource: { cpu: '1', memory: '1210Mi' } },
  ])
  expect(conditionOf(await oven.get('tortoise'), 'ContainersWithoutRecommendation')).toMatchObject({
    status: 'True',
    message: expect.stringContaining('istio-proxy'),
  })
})

test('a restart waits while the API server would refuse its Pods', async () => {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' }
  const [strict, full] = [await world.load(hungry(), await sandbox.namespace({ labels })), await world.load(hungry())]
  // There is room for one more Pod, but not for all eight to grow.
  const hard = { 'requests.memory': '10000Mi' }
  await world.put(ResourceQuota, full.namespace, {
    metadata: { name: 'tight' },
    spec: { hard },
    status: { hard, used: { 'requests.memory': '8000Mi' } },
  })
  for (const [oven, cause] of [
    [strict, 'PodSecurity'],
    [full, 'ResourceQuota tight'],
  ]) {
    expect((await oven.pass()).outcome).toBe('done')
    expect([await memoryOf(oven), restartedAt(await oven.get('deployment'))]).toEqual(['1000Mi', undefined])
    expect(conditionOf(await oven.get('tortoise'), 'ResizeLimited')).toMatchObject({
      reason: 'PodRefused',
      message: expect.stringContaining(cause),
    })
    expect(await oven.reasons()).toContain('ResizeLimited')
  }
  await sandbox.kube.delete(ResourceQuota, { namespace: full.namespace, name: 'tight' })
  await full.pass({ now: later(15) })
  expect([await memoryOf(full), restartedAt(await full.get('deployment'))]).toEqual(['1210Mi', later(15)])
  expect(conditionOf(await full.get('tortoise'), 'ResizeLimited')).toBeUndefined()
  expect(await sandbox.kube.list(Pod, { namespace: full.namespace })).toEqual([])
})

test("nothing is restarted in the set's own namespace, whose Pods the webhook would not size", async () => {
  const oven = await world.load(hungry())
  await (await sandbox.operate(set, { namespace: oven.namespace, crds: world.crds, clock: fixedClock(NOW) })).settled()
  expect([await memoryOf(oven), restartedAt(await oven.get('deployment'))]).toEqual(['1000Mi', undefined])
  expect(conditionOf(await oven.get('tortoise'), 'ResizeLimited').reason).toBe('PodsNotReviewed')
})

describe('with the webhooks', () => {
  const limited = (given) =>
    Object.assign(podSpecOf(given).containers[0].resources, { limits: { cpu: '1', memory: '1000Mi' } })
  const range = (item) => ({ metadata: { name: 'range' }, spec: { limits: [{ type: 'Container', ...item }] } })
  const shrinking = (given) => Object.assign(given.vpa, { status: recommending('800m', '100Mi') })
  const BOUNDED = [
    ["a LimitRange's maximum", limited, range({ max: { memory: '1100Mi' } }), '1100Mi'],
    ["a LimitRange's maximum for the Pod", limited, range({ type: 'Pod', max: { memory: '1050Mi' } }), '1050Mi'],
    ["a LimitRange's minimum", shrinking, range({ min: { memory: '900Mi' } }), '900Mi'],
    [
      "the Pod's own request",
      (given) => Object.assign(podSpecOf(given), { resources: { requests: { memory: '1Gi' } } }),
      undefined,
      '1Gi',
    ],
    [
      "the Pod's own limit",
      (given) => Object.assign(podSpecOf(given), { resources: { limits: { memory: '1100Mi' } } }),
      undefined,
      '1000Mi',
    ],
  ]
  const large = (stored) =>
    working((all) => {
      podSpecOf(all).containers[0].resources = { requests: { cpu: '1', memory: '32Gi' }, limits: { memory: '32Gi' } }
      all.tortoise.status.conditions.containerResourceRequests[0].resource.memory = stored
      all.vpa.status = recommending('800m', '30Gi')
    })
  const given = {
    ...Object.fromEntries(BOUNDED.map(([name, change]) => [name, hungry(change)])),
    large: large('32Gi'),
    cut: large('10Gi'),
    raised: working(shrinking),
    late: working(({ tortoise }) =>
      Object.assign(tortoise.status.conditions, {
        containerResourceRequests: [
          { containerName: 'web', resource: { cpu: '1', memory: '1299227607040m' } },
          { containerName: 'istio-proxy', resource: { cpu: '300m' } },
        ],
      }),
    ),
    edited: attached([metric('web', 'cpu', 60)]),
  }
  const ovens = {}
  world.admitting(async () => {
    for (const [name, objects] of Object.entries(given))
      ovens[name] = await world.load({ ...objects, replicaSet: replicaSet() })
  })

  async function newPod(oven, more = {}) {
    const { spec } = (await oven.get('deployment')).spec.template
    return (await world.put(Pod, oven.namespace, { ...pod(), spec: { ...spec, ...more } })).spec
  }
  const newMemory = async (oven) => (await newPod(oven)).containers[0].resources.requests.memory

  test.each(BOUNDED)('a resize stays within %s', async (name, _, limitRange, memory) => {
    const oven = ovens[name]
    if (limitRange) await world.put(LimitRange, oven.namespace, limitRange)
    expect((await oven.pass()).outcome).toBe('done')
    expect([await memoryOf(oven), await newMemory(oven)]).toEqual([memory, memory])
    expect(conditionOf(await oven.get('tortoise'), 'ResizeLimited').reason).toBe('Constrained')
    expect((await oven.pass({ now: later(7200) })).sent).toEqual(['PATCH tortoises/status'])
  })

  test('kube-system is resized only under a webhook configuration that covers it', async () => {
    const oven = await world.load(hungry(), 'kube-system')
    await oven.pass()
    expect([await memoryOf(oven), restartedAt(await oven.get('deployment'))]).toEqual(['1000Mi', undefined])

    const kind = WEBHOOK_CONFIGURATIONS.mutator
    const [{ metadata, webhooks }] = await sandbox.kube.list(kind, {})
    await sandbox.kube.patch(kind, metadata, { webhooks: webhooks.map((each) => ({ ...each, namespaceSelector: {} })) })
    let seconds = 0
    await expect
      .poll(async () => {
        seconds += 15
        await oven.pass({ now: later(seconds) })
        return memoryOf(oven)
      })
      .toBe('1210Mi')
  })

  test.each([
    ['keeps what it has', 'large'],
    ['gets back what an earlier release cut', 'cut'],
  ])('a container that needs more than the default cap %s', async (_, name) => {
    await ovens[name].pass()
    expect((await newPod(ovens[name])).containers[0].resources).toMatchObject({
      requests: { memory: '32Gi' },
      limits: { memory: '32Gi' },
    })
    expect(await ovens[name].reasons()).toContain('HitRequestCap')
  })

  test('a user who raises a request gets it at once, and for a week', async () => {
    const { raised } = ovens
    await raised.pass()
    expect(await newMemory(raised)).toBe('800Mi')
    await raised.patch('deployment', {
      spec: { template: { spec: { containers: [container('web', { cpu: '1', memory: '20Gi' })] } } },
    })
    expect(await newMemory(raised)).toBe('20Gi')
    for (const seconds of [15, 7200, 6 * DAY]) {
      await raised.pass({ now: later(seconds) })
      expect([await memoryOf(raised), await newMemory(raised)]).toEqual(['20Gi', '20Gi'])
    }
    expect(restartedAt(await raised.get('deployment'))).toBe(NOW)
    await raised.pass({ now: later(8 * DAY) })
    expect(await newMemory(raised)).toBe('16Gi')
  })

  test('a Pod gets whole bytes, a sized native sidecar, and no more than a later rule allows', async () => {
    const { late } = ovens
    const sidecar = { ...container('istio-proxy', { cpu: '100m' }), restartPolicy: 'Always' }
    const { containers, initContainers } = await newPod(late, { initContainers: [sidecar] })
    expect([containers[0].resources.requests.memory, initContainers[0].resources.requests.cpu]).toEqual([
      '1299227608',
      '300m',
    ])
    await world.put(LimitRange, late.namespace, range({ max: { memory: '1100Mi' } }))
    await expect
      .poll(async () => (await newPod(late)).containers[0].resources)
      .toMatchObject({ requests: { memory: '1100Mi' }, limits: { memory: '1100Mi' } })
    const hard = { 'requests.memory': '1050Mi' }
    await world.put(ResourceQuota, late.namespace, {
      metadata: { name: 'tight' },
      spec: { hard },
      status: { hard, used: { 'requests.memory': '0' } },
    })
    expect(await newMemory(late)).toBe('1050Mi')
  })

  test("a user's edit of a tuned HPA is what comes back when the Tortoise goes", async () => {
    const { edited } = ovens
    await edited.pass()
    expect(boundsOf(await edited.patch('hpa', { metadata: { annotations: null }, spec: { maxReplicas: 70 } }))).toEqual(
      [4, 16],
    )
    const restored = await remove(edited)
    expect([boundsOf(restored), restored.spec.metrics]).toEqual([[2, 70], [metric('web', 'cpu', 60)]])
  })
})

test('a burst of Pods is sized beside 200 Tortoises, and no review reads another Tortoise', async () => {
  const slots = emptySlots(parseConfig({})).map((slot) => ({ ...slot, value: 8, updatedAt: NOW }))
  const named = (name, target) =>
    working(({ tortoise }) => {
      tortoise.metadata = { name, labels: { [TARGET_LABEL]: target } }
      tortoise.spec.targetRefs.scaleTargetRef.name = target
      tortoise.status.targets.scaleTargetRef.name = target
      tortoise.status.recommendations.horizontal = { minReplicas: slots, maxReplicas: slots }
      tortoise.status.conditions.containerResourceRequests[0].resource.memory = '1100Mi'
    })
  const given = { ...named('not-a-namesake', 'oven'), replicaSet: replicaSet() }
  delete given.tortoise.metadata.labels
  const oven = await world.load(given)
  const { namespace } = oven
  await mapConcurrently([...Array(199).keys()], 4, (index) =>
    world.put(Tortoise, namespace, named(`other-${index}`, `stove-${index}`).tortoise),
  )
  const proxy = await faultProxy(sandbox)
  const settings = { FUNCTIONS: '-tortoise,-announce', POD_NAMESPACE: await sandbox.namespace() }
  await sandbox.operate(set, { namespace, crds: world.crds, clock: fixedClock(NOW), proxy, settings })
  const reads = []
  // The bridge asks for one item's metadata, to learn whether the namespace has any Tortoise.
  const isScreen = ({ query, headers }) =>
    query.get('limit') === '1' && headers.accept.includes('PartialObjectMetadata')
  proxy.intercept((call) => void (call.path.includes('/tortoises') && !isScreen(call) && reads.push(call)))
  const burst = async () => {
    const pods = await Promise.all(Array.from({ length: 16 }, () => world.put(Pod, namespace, pod())))
    return pods.map(({ spec }) => spec.containers[0].resources.requests.memory)
  }

  // As just after an upgrade, and then with the label that its first pass gives it.
  expect(await burst()).toEqual(Array(16).fill('1100Mi'))
  await oven.patch('tortoise', { metadata: { labels: { [TARGET_LABEL]: 'oven' } } })
  expect(await burst()).toEqual(Array(16).fill('1100Mi'))
  expect(boundsOf(await oven.patch('hpa', { spec: { maxReplicas: 99 } }))).toEqual([8, 8])
  expect(new Set(reads.map(({ query }) => query.get('fieldSelector') ?? query.get('labelSelector')))).toEqual(
    new Set(['metadata.name=oven', 'metadata.name=not-a-namesake', `!${TARGET_LABEL}`, `${TARGET_LABEL}=oven`]),
  )
})
