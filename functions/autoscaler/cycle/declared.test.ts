/* What holds for a model that one object declares, in a single cycle. */
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { configFrom, gpus, snapshotOf } from '../../../test/sets/autoscaler/snapshots.ts'
import { withDeclaredModels } from '../config/config.ts'
import { replicasToStore } from '../model/decision.ts'
import { UNHINDERED } from '../model/supply.ts'
import { POLICIES } from '../policies/index.ts'
import { decideCycle } from './decide.ts'

/** Each replica serves 2 requests a second. */
const flow = (growth) => ({ served: 2, growth, meanKv: 1, meanRunning: 10, kv: 1, avgIn: 500, avgOut: 100 })
const FULL = { ...flow(2), queue: 30, waiting: 30 }

function decide(given, { model: spec, limitsGpus, ...rest } = {}) {
  const snapshot = snapshotOf(
    given.map(({ mode: _, ...each }) => ({ min: 0, ...each })),
    rest,
  )
  const variants = snapshot.variants.map((variant, index) => {
    const model = {
      mode: given[index].mode ?? 'Active',
      isDirect: true,
      policy: 'forecast',
      settings: { timeToFirstToken: 2000 },
      ...spec,
    }
    return { ...variant, model, servedAs: [] }
  })
  const config = withDeclaredModels(configFrom([], { limitsGpus }), variants, POLICIES)
  const { outcomes } = decideCycle({ ...snapshot, variants, config })
  return { outcomes, counts: given.map(({ name }) => (outcomes.has(name) ? replicasToStore(outcomes.get(name)) : 0)) }
}

test('growth stops at the GPU budget, and says so', () => {
  const { counts, outcomes } = decide([{ name: 'v', loads: [FULL, FULL], gpus: 2 }], { model: { maxGpus: 7 } })
  expect([counts, outcomes.get('v').limit.describe()]).toEqual([[3], 'The model may have at most 7 GPUs'])
})

test('a budget that is lowered cuts the most expensive first, and never a minimum or the last replica', () => {
  const fleet = (min) => [
    { name: 'cheap', cost: 1, loads: [FULL, FULL] },
    { name: 'dear', cost: 5, min, loads: [FULL, FULL, FULL] },
  ]
  expect(decide(fleet(0), { model: { maxGpus: 3 } }).counts).toEqual([2, 1])
  expect(decide(fleet(3), { model: { maxGpus: 2 } }).counts).toEqual([0, 3])
  expect(decide([{ name: 'v', loads: [FULL], gpus: 8 }], { model: { maxGpus: 4 } }).counts).toEqual([1])
})

test('prefill and decode share what is left of the budget', () => {
  const roles = ['prefill', 'decode'].map((role) => ({ name: role, role, loads: [FULL, FULL], max: 30 }))
  const { counts } = decide(roles, { model: { maxGpus: 8 } })
  expect([counts[0] + counts[1], Math.min(...counts) > 2]).toEqual([8, true])
})

test('replicas that cannot be scheduled leave their share of the budget to a fallback', () => {
  const supplies = new Map([['spot', { ...UNHINDERED, stuck: 3, ceiling: 4 }]])
  const fleet = [
    { name: 'spot', cost: 1, loads: [FULL], current: 4, pending: 3 },
    { name: 'other', cost: 2, loads: [] },
  ]
  const [spot, other] = decide(fleet, { model: { maxGpus: 4 }, supplies }).counts
  expect([spot, other > 0, other <= 3]).toEqual([4, true, true])
})

test('no fleet is left above its budget, unless its minimums are', () => {
  const variant = fc.record({
    count: fc.nat(4),
    min: fc.nat(1),
    gpus: fc.constantFrom(1, 2, 4),
    cost: fc.nat(5),
    isFull: fc.boolean(),
  })
  fc.assert(
    fc.property(fc.array(variant, { minLength: 1, maxLength: 3 }), fc.integer({ min: 4, max: 20 }), (all, maxGpus) => {
      const fleet = all.map(({ count, isFull, ...rest }, index) => ({
        name: `v${index}`,
        loads: Array(count).fill(isFull ? FULL : 0.1),
        ...rest,
      }))
      const gpusAt = (counts) => counts.reduce((total, count, index) => total + count * all[index].gpus, 0)
      expect(gpusAt(decide(fleet, { model: { maxGpus } }).counts)).toBeLessThanOrEqual(
        Math.max(maxGpus, gpusAt(all.map(({ min }) => min))),
      )
    }),
  )
})

test('each role gets a first replica of its cheapest variant, unless the model may be at zero', () => {
  const fleet = [
    { name: 'a', cost: 2 },
    { name: 'b', cost: 1 },
    { name: 'p', cost: 9, role: 'prefill' },
  ].map((each) => ({ ...each, loads: [] }))
  expect(decide(fleet).counts).toEqual([0, 1, 1])
  expect(decide(fleet, { model: { retentionMs: 60_000 } }).counts).toEqual([0, 0, 0])
})

test('growth starts a cheaper variant that is at zero', () => {
  const [cheap, dear] = decide([
    { name: 'cheap', cost: 1, loads: [] },
    { name: 'dear', cost: 5, loads: [FULL] },
  ]).counts
  expect([cheap > 0, dear]).toEqual([true, 1])
})

test('its Pods count whatever they call the model, and one with two names counts once', () => {
  const snapshot = [
    {
      name: 'v',
      loads: [
        { ...FULL, modelID: 'old' },
        { ...FULL, modelID: 'new' },
        { kv: 0, queue: 0, modelID: 'alias', pod: 'v-0' },
      ],
      current: 2,
    },
  ]
  const { outcomes } = decide(snapshot)
  expect([outcomes.get('v').gap, outcomes.get('v').figures.arrivalRate]).toEqual([undefined, 8])
})

test('a shadow takes no free GPU from a model that is really scaled', () => {
  const fleet = [
    { name: 'a', modelID: 'a', mode: 'Shadow', loads: [FULL, FULL] },
    { name: 'b', modelID: 'b', loads: [FULL] },
  ]
  const placed = new Map([
    ['ns/Deployment/a', 2],
    ['ns/Deployment/b', 1],
  ])
  const inventory = { ...gpus({ H100: 1 }), placed }
  expect(decide(fleet, { limitsGpus: true, inventory }).counts[1]).toBe(2)
})
