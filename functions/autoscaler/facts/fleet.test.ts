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
    settings: {},
    log: { warn: ({ error }) => warnings.push(error) },
    list: async ({ kind }) =>
      kind === broken ? Promise.reject(new Error('the webhook is down')) : (stored[kind] ?? []),
  })
  expect(members.map(({ declaration }) => declaration.name)).toEqual(names)
  expect([isComplete, warnings]).toEqual([false, ['the webhook is down']])
})
