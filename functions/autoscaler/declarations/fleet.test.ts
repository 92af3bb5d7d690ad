import { expect, test } from 'vitest'
import { readFleet } from './fleet.ts'

const va = (name, kind) => ({
  kind: 'VariantAutoscaling',
  metadata: { namespace: 'ns', name },
  spec: { modelID: name, scaleTargetRef: { kind, name } },
})

test.each([
  ['LeaderWorkerSet', ['plain']],
  ['ScaledObject', ['group', 'plain']],
])('when %ss cannot be listed, only their variants are left out', async (broken, names) => {
  const stored = { VariantAutoscaling: [va('plain', 'Deployment'), va('group', 'LeaderWorkerSet')] }
  const warnings = []
  const { members, isComplete } = await readFleet({
    watchNamespace: 'ns',
    settings: { listedKinds: [] },
    now: () => new Date(),
    log: { warn: ({ error }) => warnings.push(error) },
    collect: async ({ kind }, _, keep) =>
      kind === broken ? Promise.reject(new Error('the webhook is down')) : (stored[kind] ?? []).map(keep),
  })
  expect(members.map(({ declaration }) => declaration.name)).toEqual(names)
  expect([isComplete, warnings]).toEqual([false, ['the webhook is down']])
})

const readerOf = (stored) => ({
  settings: { listedKinds: [] },
  now: () => new Date(),
  listMetadata: async () => [],
  collect: async ({ kind }, _, keep) => (stored[kind] ?? []).map(keep).filter(Boolean),
})

test('each variant gets the workload of its own namespace and kind, also when two name the same', async () => {
  const { metadata, ...plain } = va('a', 'Deployment')
  const workload = (namespace, name, replicas) => ({ metadata: { namespace, name }, spec: { replicas, template: {} } })
  const { members } = await readFleet(
    readerOf({
      VariantAutoscaling: [
        { ...plain, metadata },
        { ...plain, metadata: { namespace: 'ns', name: 'b' } },
        { ...va('a', 'LeaderWorkerSet'), metadata: { namespace: 'ns', name: 'c' } },
        { ...plain, metadata: { namespace: 'other', name: 'a' } },
      ],
      Deployment: [workload('ns', 'a', 2), workload('ns', 'unrelated', 3), workload('other', 'a', 4)],
    }),
  )
  expect(members.map(({ resolution: { target, problem } }) => problem ?? target.specReplicas)).toEqual([
    2,
    2,
    'LeaderWorkerSet a does not exist in ns',
    4,
  ])
})

test('a fleet holds no managed fields and no last applied configuration', async () => {
  const plain = va('a', 'Deployment')
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{}', note: 'kept' }
  const stored = { ...plain, metadata: { ...plain.metadata, annotations, managedFields: [{}] } }
  const { members } = await readFleet(readerOf({ VariantAutoscaling: [stored] }))
  expect(members[0].declaration.object).toEqual({
    ...plain,
    metadata: { ...plain.metadata, annotations: { note: 'kept' } },
  })
})
