import { expect, test } from 'vitest'
import { effectOf } from './change-effect.ts'

const at = { kind: 'v1/ConfigMap', namespace: 'ns', name: 'a' }
const version = (number) => ({ version: `${number}`, uid: 'u', generation: 1, labels: {} })
const change = { ...at, before: version(1), after: version(2) }
const [STALE, FRESH] = [1, 2].map((number) => ({ ...at, version: `${number}` }))

test.each([
  ['unrelated', { reads: [{ ...STALE, name: 'b' }] }, {}],
  ['unrelated', undefined, {}],
  ['ownObjectChanged', undefined, { isOwn: true, isOwnOrChildEvent: true }],
  ['ownWrite', { writes: [FRESH] }, { isOwn: true, isOwnOrChildEvent: true }],
  ['ownWrite', { reads: [STALE], earlierWrites: [FRESH] }, {}],
  ['filteredOut', { reads: [STALE] }, { isOwn: true, isObjectKey: true }],
  ['filteredOut', { reads: [STALE] }, { readFilter: 'never' }],
  ['childChanged', { reads: [STALE] }, { isOwnOrChildEvent: true }],
  ['alreadySeen', { reads: [FRESH] }, { isOwnOrChildEvent: true }],
  ['readChanged', { reads: [STALE] }, {}],
  ['readChanged', { reads: [FRESH, { kind: at.kind }] }, {}],
])('a change is %s for a key with %j and %j', (effect, subscription, relation) => {
  expect(effectOf(change, subscription, { readFilter: 'always', ...relation })).toBe(effect)
})
