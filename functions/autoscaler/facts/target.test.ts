import { expect, test } from 'vitest'
import { workloadsOfPods } from './samples.ts'
import { resolveTarget } from './target.ts'

const va = (ref = {}, labels = {}) => ({
  metadata: { namespace: 'ns', labels },
  spec: { scaleTargetRef: { kind: 'Deployment', name: 'd', ...ref } },
})
const deployment = (spec = {}, status = {}) => ({ kind: 'Deployment', metadata: {}, spec, status })
const term = (key, operator, ...values) => ({ matchExpressions: [{ key, operator, values }] })

test.each([
  [{}, {}, { specReplicas: 1, current: 1, pending: 1 }],
  [{ replicas: 5 }, { replicas: 3, readyReplicas: 2 }, { current: 3, pending: 1 }],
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
  expect(resolveTarget(va({ kind: 'StatefulSet' }), deployment()).problem).toContain('StatefulSet')
  expect(resolveTarget(va(), { ...deployment(), metadata: { deletionTimestamp: 'now' } }).problem).toContain(
    'being deleted',
  )
})

test('a pod maps to a workload only through an unbroken chain of controllers', () => {
  const owned = (name, kind, owner, controller = true) => ({
    namespace: 'ns',
    name,
    ownerReferences: [{ kind, name: owner, controller }],
  })
  const pods = [
    owned('good', 'ReplicaSet', 'rs'),
    owned('orphan', 'ReplicaSet', 'gone'),
    owned('loose', 'ReplicaSet', 'rs', false),
    { namespace: 'ns', name: 'bare' },
  ]
  expect([...workloadsOfPods(pods, [owned('rs', 'Deployment', 'd')])]).toEqual([['ns/good', 'ns/Deployment/d']])
})
