import { expect, test } from 'vitest'
import { variantFrom } from '../../../test/sets/autoscaler/snapshots.ts'
import { GpuBudget } from '../allocate/gpu-budget.ts'
import { productsWanted } from './gpus.ts'
import { inventoryOf } from './inventory.ts'
import { troubleOf } from './pod-health.ts'
import { selectorsFor } from './pods.ts'
import { quotaUseOf, roomIn } from './quotas.ts'
import { suppliesOf } from './supply.ts'

const ago = (seconds) => new Date(-1000 * seconds).toISOString()
const waiting = (reason, restartCount = 0) => ({
  containerStatuses: [{ state: { waiting: { reason } }, restartCount }],
})
const unscheduled = (seconds) => ({
  conditions: [{ type: 'PodScheduled', status: 'False', lastTransitionTime: ago(seconds) }],
})

const onLostNode = (seconds, reason = undefined) => ({
  conditions: [{ type: 'Ready', status: 'False', reason, lastTransitionTime: ago(seconds) }],
  containerStatuses: [{ ready: true }],
})

test.each([
  [undefined, 9000, onLostNode(30)],
  ['NodeLost', 9000, onLostNode(91)],
  [undefined, 9000, onLostNode(91, 'ReadinessGatesNotReady')],
  [undefined, 30, unscheduled(30)],
  ['Unschedulable', 91, unscheduled(91)],
  [undefined, 600, waiting('ContainerCreating')],
  ['ImageNotPulled', 5, waiting('ErrImagePull')],
  ['ImageNotPulled', 5, { initContainerStatuses: waiting('ImagePullBackOff').containerStatuses }],
  ['ContainerNotStarted', 5, waiting('CreateContainerConfigError')],
  ['CrashLooping', 60, waiting('CrashLoopBackOff', 1)],
  ['CrashLooping', 60, waiting(undefined, 2)],
  [undefined, 60, waiting(undefined, 1)],
  ['NeverReady', 901, {}],
  [undefined, 9000, { conditions: [{ type: 'Ready', status: 'False', lastTransitionTime: ago(20) }] }],
])('the obstacle is %s for a Pod of %d s with %j', (code, age, status) => {
  expect(troubleOf({ metadata: { creationTimestamp: ago(age) }, status }, 0, 90_000).obstacle?.code).toBe(code)
})

test('the tightest quota counts, under any of its names, with sidecars and parts of a CPU', () => {
  const sidecar = { restartPolicy: 'Always', resources: { requests: { cpu: '100m' } } }
  const spec = {
    initContainers: [sidecar],
    containers: [{ resources: { limits: { cpu: '400m', 'nvidia.com/gpu': '2' } } }],
  }
  const target = { quotaUse: quotaUseOf([{ count: 1, template: { spec } }]) }
  const room = (hard, used = {}) => roomIn([{ metadata: {}, status: { hard, used } }], target)?.replicas
  expect([room({ cpu: '2' }), room({ 'limits.cpu': '2' }), room({ 'count/pods': '3' }, { 'count/pods': '1' })]).toEqual(
    [4, 5, 2],
  )
  expect([room({ pods: '9', 'requests.nvidia.com/gpu': '5' }), room({ services: '0' })]).toEqual([2, undefined])
})

const PRODUCT = 'nvidia.com/gpu.product'
const AWS = 'karpenter.k8s.aws/instance-gpu'
const NODES = [
  [{ [PRODUCT]: 'NVIDIA-A100-SXM4-40GB' }, 1],
  [{ [PRODUCT]: 'NVIDIA-A100-SXM4-80GB' }, 2],
  [{ [PRODUCT]: 'NVIDIA-RTX-A6000' }, 4],
  [{ [PRODUCT]: 'NVIDIA-RTX-6000-Ada-Generation' }, 8],
  [{ [PRODUCT]: 'NVIDIA-L4', 'cloud.google.com/gke-accelerator': 'nvidia-l4' }, 16],
  [{ [PRODUCT]: 'NVIDIA-L40S' }, 32],
  [{ [`${AWS}-name`]: 'v100', [`${AWS}-memory`]: '16384' }, 64],
  [{ [`${AWS}-name`]: 'v100', [`${AWS}-memory`]: '32768' }, 128],
  [{ 'eks.amazonaws.com/instance-gpu-name': 'a10g' }, 256],
  [{ 'karpenter.azure.com/sku-gpu-name': 'T4' }, 512],
]

test.each([
  [{ nodeSelector: { [PRODUCT]: 'NVIDIA-A100-SXM4-80GB' } }, undefined, 2],
  [{}, 'A100', 3],
  [{ nodeSelector: { [PRODUCT]: 'NVIDIA-RTX-A6000' } }, undefined, 4],
  [{ nodeSelector: { 'cloud.google.com/gke-accelerator': 'nvidia-l4' } }, undefined, 16],
  [{ nodeSelector: { [`${AWS}-name`]: 'v100' } }, undefined, 192],
  [{ nodeSelector: { [`${AWS}-name`]: 'v100', [`${AWS}-memory`]: '32768' } }, undefined, 128],
  [{}, 'A10G', 256],
  [{ nodeSelector: { 'karpenter.azure.com/sku-gpu-name': 'T4' } }, undefined, 512],
  [{}, 'B200', 0],
])('a Pod with %j and the label %s has room for %d', (spec, label, room) => {
  const nodes = NODES.map(([labels, gpus], name) => ({
    metadata: { name, labels },
    status: { allocatable: { 'nvidia.com/gpu': `${gpus}` } },
  }))
  const budget = GpuBudget.of(inventoryOf(nodes, []), [])
  expect(budget.room({ ...productsWanted({ spec }, label), gpus: 1, resource: 'nvidia.com/gpu' })).toBe(room)
  expect(budget.room({ ...productsWanted({ spec }, label), gpus: 1, claimsDevices: true })).toBe(
    Number.POSITIVE_INFINITY,
  )
})

test('Pods are asked for by the labels that tell workloads apart, or all at once if a workload has none', () => {
  const of = (...selectors) => selectorsFor(selectors.map((selector) => variantFrom({ name: 'v', selector })))
  expect(of({ team: 'a', app: 'x' }, { team: 'a', app: 'y' }, { model: 'z' })).toEqual(['app in (x,y)', 'model in (z)'])
  expect(of({ app: 'x' }, {})).toEqual([''])
})

const STATES = {
  loading: {},
  unscheduled: unscheduled(99),
  unpulled: waiting('ErrImagePull'),
  crashing: waiting('CrashLoopBackOff'),
  lost: onLostNode(99),
}
const ANY = Number.POSITIVE_INFINITY

test.each([
  ['a set that starts its Pods in order', 5, 2, ['unscheduled'], 0, { stuck: 3, ceiling: 5 }],
  ['such a set behind a crash', 5, 2, ['crashing'], 0, { stuck: 3, mayRetry: false }],
  ['such a set while it loads', 5, 2, ['loading'], 0, { stuck: 0, uncreated: 0 }],
  ['a workload that lacks a Pod', 3, 2, [], 0, { stuck: 0, uncreated: 1 }],
  ['a rollout of a bad image', 4, 4, ['unpulled'], 4, { stuck: 0, ceiling: ANY }],
  ['such a rollout that took a replica', 4, 3, ['unpulled', 'unpulled'], 3, { stuck: 1, ceiling: ANY }],
  [
    'such a rollout while an old Pod loads',
    5,
    4,
    ['unpulled', 'loading'],
    5,
    { stuck: 0, ceiling: ANY, isStalled: false },
  ],
  ['a rollout whose old image fails too', 5, 4, ['unpulled', 'unpulled'], 5, { stuck: 1, ceiling: 5 }],
  ['a rollout with no GPU for its surge', 4, 4, ['unscheduled'], 4, { stuck: 0, ceiling: 4, isStalled: true }],
  ['a bad rollout that has just grown', 5, 4, ['unpulled'], 4, { stuck: 0 }, { isCreatingPods: true }],
  ['a workload that lost a node', 4, 2, ['lost', 'lost'], 0, { stuck: 2, ceiling: ANY }],
])('the supply of %s', (_what, current, ready, states, olderPods, right, more = {}) => {
  const statusReplicas = ready + states.length
  const variant = variantFrom({ name: 'v', current, pending: current - ready, statusReplicas, olderPods, ...more })
  const pods = {
    replicas: new Map(Array.from({ length: statusReplicas }, (_, index) => [`ns/v-${index}`, 'ns/Deployment/v'])),
    workers: new Map(),
    unready: new Map(
      states.map((state, index) => [`ns/v-${index}`, troubleOf({ metadata: {}, status: STATES[state] }, 0, 90_000)]),
    ),
  }
  expect(suppliesOf([variant], { pods, quotas: [], scalers: [] }).get('v')).toMatchObject(right)
})
