import { expect, test } from 'vitest'
import { ownersOfPods } from './owners.ts'
import { resolveTarget } from './workloads.ts'

const va = (ref = {}, labels = {}) => ({
  namespace: 'ns',
  object: { metadata: { labels } },
  ref: { kind: 'Deployment', name: 'd', ...ref },
})
const deployment = (spec = {}, status = {}) => ({
  kind: 'Deployment',
  metadata: {},
  spec: { template: {}, ...spec },
  status,
})
const term = (key, operator, ...values) => ({ matchExpressions: [{ key, operator, values }] })

test.each([
  [{}, {}, { specReplicas: 1, current: 1, pending: 1 }],
  [{ replicas: 5 }, { replicas: 3, readyReplicas: 2 }, { current: 5, pending: 3 }],
  [
    { replicas: 4 },
    { replicas: 5, updatedReplicas: 1, readyReplicas: 4 },
    { current: 4, pending: 0, isRollingOut: true },
  ],
  [{ replicas: 4, paused: true }, { replicas: 5, updatedReplicas: 1, readyReplicas: 4 }, { isRollingOut: false }],
  [{ replicas: 2 }, { replicas: 0 }, { statusReplicas: 0, current: 2, pending: 2 }],
])('counts replicas from spec %j and status %j', (spec, status, expected) => {
  expect(resolveTarget(va(), deployment(spec, status)).target).toMatchObject(expected)
})

test('the accelerator comes from the node selector, then required and preferred affinity, then the label', () => {
  const required = {
    nodeSelectorTerms: [
      term('nvidia.com/gpu.product', 'NotIn', 'T4'),
      term('amd.com/gpu.product-name', 'In', 'MI300X', 'MI250'),
    ],
  }
  const preferred = [{ preference: term('cloud.google.com/gke-accelerator', 'In', 'nvidia-l4') }]
  const nodeAffinity = {
    requiredDuringSchedulingIgnoredDuringExecution: required,
    preferredDuringSchedulingIgnoredDuringExecution: preferred,
  }
  const labels = { 'inference.optimization/acceleratorName': 'A100' }
  const of = (spec, given = labels) =>
    resolveTarget(va({}, given), deployment({ template: { spec } })).target.accelerator
  expect(of({ nodeSelector: { 'nvidia.com/gpu.product': 'H100' }, affinity: { nodeAffinity } })).toBe('H100')
  expect(of({ affinity: { nodeAffinity } })).toBe('MI300X')
  expect(of({ affinity: { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: preferred } } })).toBe(
    'nvidia-l4',
  )
  expect(of({})).toBe('A100')
  expect(of({}, {})).toBe('unresolved')
})

test('an empty kind is a Deployment; another kind, or one being deleted, is no target', () => {
  expect(resolveTarget(va({ kind: '' }), deployment()).target).toBeDefined()
  expect(resolveTarget(va({ kind: 'DaemonSet' }), deployment()).problem).toMatch(/DaemonSet .* SCALE_TARGET_KINDS/)
  expect(resolveTarget(va(), { ...deployment(), metadata: { deletionTimestamp: 'now' } }).problem).toContain(
    'being deleted',
  )
})

const asking = (resources) => ({ spec: { containers: [{ resources }] } })

test('GPUs given only as limits count, and a group without a leader template has a worker for its leader', () => {
  const worker = asking({ limits: { 'amd.com/gpu': '4' } })
  const ofGroup = (leaderWorkerTemplate) =>
    resolveTarget(va({ kind: 'LeaderWorkerSet' }), { metadata: {}, spec: { leaderWorkerTemplate } }).target.gpus
  expect(resolveTarget(va(), deployment({ template: worker })).target.gpus).toBe(4)
  expect(resolveTarget(va(), deployment()).target.gpus).toBe(1)
  expect(ofGroup({ size: 3, workerTemplate: worker })).toBe(12)
  expect(
    ofGroup({ size: 3, workerTemplate: worker, leaderTemplate: asking({ requests: { 'amd.com/gpu': '1' } }) }),
  ).toBe(9)
})

test("the Pod's label names the server, before the older label and before the declaring object's", () => {
  const of = (labels, declared = {}) =>
    resolveTarget(va({}, declared), deployment({ template: { metadata: { labels } } })).target.serverLabel
  const [label, older] = ['llm-d.ai/engine-type', 'inference.networking.k8s.io/engine-type']
  expect(of({ [older]: 'tgi', [label]: 'sglang' }, { [label]: 'vllm' })).toBe('sglang')
  expect(of({ [older]: 'tgi' }, { [label]: 'vllm' })).toBe('tgi')
  expect([of({}, { [label]: 'vllm' }), of({})]).toEqual(['vllm', undefined])
})

const owned = (name, kind, owner, controller = true) => ({
  namespace: 'ns',
  name,
  ownerReferences: [{ kind, name: owner, controller }],
})

const naming = (kind, name) => ({ namespace: 'ns', name: 'v', target: { kind, name } })

test("a live Pod maps to a workload through an unbroken chain of controllers, or by its variant's label", () => {
  const pods = [
    owned('good', 'ReplicaSet', 'rs'),
    owned('orphan', 'ReplicaSet', 'gone'),
    owned('loose', 'ReplicaSet', 'rs', false),
    { namespace: 'ns', name: 'bare' },
    { ...owned('draining', 'ReplicaSet', 'rs'), deletionTimestamp: 'now' },
    { namespace: 'ns', name: 'labelled', labels: { 'llm-d.ai/variant': 'v' } },
    { namespace: 'other', name: 'labelled', labels: { 'llm-d.ai/variant': 'v' } },
  ]
  const { replicas } = ownersOfPods({ pods, replicaSets: [owned('rs', 'Deployment', 'd')], statefulSets: [] }, [
    naming('Deployment', 'd'),
  ])
  expect(Object.fromEntries(replicas)).toEqual({ 'ns/good': 'ns/Deployment/d', 'ns/labelled': 'ns/Deployment/d' })
})

test('only its leader stands for a group, however its workers are owned', () => {
  const labels = { 'leaderworkerset.sigs.k8s.io/worker-index': '2' }
  const { replicas, workers } = ownersOfPods(
    {
      pods: [
        owned('g-0', 'StatefulSet', 'g'),
        owned('g-0-1', 'StatefulSet', 'g-0'),
        { ...owned('g-0-2', 'StatefulSet', 'g'), labels },
      ],
      replicaSets: [],
      statefulSets: [owned('g', 'LeaderWorkerSet', 'g'), owned('g-0', 'Pod', 'g-0')],
    },
    [naming('LeaderWorkerSet', 'g')],
  )
  expect([...replicas]).toEqual([['ns/g-0', 'ns/LeaderWorkerSet/g']])
  expect([...workers.values()]).toEqual(['ns/LeaderWorkerSet/g', 'ns/LeaderWorkerSet/g'])
})
