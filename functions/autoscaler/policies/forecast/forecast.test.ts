import { expect, test } from 'vitest'
import {
  configFor,
  configFrom,
  configMap,
  decide,
  gpus,
  PERIOD_MS,
} from '../../../../test/sets/autoscaler/snapshots.ts'
import { expectedRate } from './trend.ts'

const config = configFor('percentage', { more: 'policy: forecast\ntargetUtilization: 0.8\nscaleDownDelay: 2m' })
const load = (meanKv, served, more = {}) => ({
  kv: meanKv,
  queue: 0,
  meanKv,
  served,
  growth: 0,
  meanRunning: 10,
  waiting: 0,
  ...more,
})
/** It serves 2 requests a second, and 8 arrive. */
const swamped = load(1, 2, { growth: 6 })
const quiet = { name: 'v', loads: Array(4).fill(load(0.05, 0.1, { meanRunning: 2 })) }

function cycles(steps) {
  let memory: object | undefined
  return steps.map(([cycle, variant]) => {
    const result = decide([variant], { config, now: cycle * PERIOD_MS, ...(memory && { memory }) })
    memory = result.memory
    return result.v
  })
}

test('it goes to the size needed in one step, and counts replicas that are loading', () => {
  expect(decide([{ name: 'v', loads: [swamped] }], { config }).v).toMatchObject({ replicas: 5, policy: 'forecast' })
  expect(decide([{ name: 'v', loads: [swamped], current: 5, pending: 4 }], { config }).v.replicas).toBe(5)
})

test('the cheapest capacity fills first', () => {
  const { cheap, expensive } = decide(
    [
      { name: 'cheap', cost: 1, max: 3, loads: [swamped] },
      { name: 'expensive', loads: [load(1, 2)] },
    ],
    { config },
  )
  expect([cheap.replicas, expensive.replicas]).toEqual([3, 4])
})

test('it shrinks only after the delay, of which an outage is no part', () => {
  const replicas = (at) => cycles(at.map((cycle) => [cycle, quiet])).map((decision) => decision.replicas)
  expect(replicas([0, 1, 2, 3, 4])).toEqual([4, 4, 4, 4, 1])
  expect(replicas([0, 20])).toEqual([4, 4])
})

test('without rates it adds one replica to a saturated model, and takes none', () => {
  expect(decide([{ name: 'v', loads: [0.95] }], { config }).v.replicas).toBe(2)
  expect(decide([{ name: 'v', loads: [0, 0] }], { config: configFor('forecast') }).v.replicas).toBe(2)
})

test('the diluted rate of a replica that has just started does not pass for its capacity', () => {
  expect(decide([{ name: 'v', loads: [load(0.4, 0.1, { growth: 0.5 })] }], { config }).v.replicas).toBe(1)
})

test('nor does the diluted rate of the first window after an outage', () => {
  const serving = (served) => ({ name: 'v', loads: [load(0.6, served)] })
  const decisions = cycles([...[0, 1, 2, 3].map((cycle) => [cycle, serving(2)]), [12, serving(1)]])
  expect(decisions[4].figures.capacityPerReplica).toBe(decisions[3].figures.capacityPerReplica)
})

test('it learns the start-up time', () => {
  const one = { name: 'v', loads: [swamped] }
  const decisions = cycles([
    [0, one],
    [1, { ...one, current: 2, pending: 1 }],
    [11, { name: 'v', loads: [swamped, swamped] }],
  ])
  expect(decisions.map(({ figures }) => figures.startupSeconds)).toEqual([120, 120, 300])
})

test('a steady rise is followed, and neither noise nor a fall is', () => {
  const expected = (rates) =>
    expectedRate(
      rates.map((rate, index) => [index * PERIOD_MS, rate]),
      2 * PERIOD_MS,
    )
  expect(expected([10, 11, 12, 13, 14])).toBeCloseTo(16)
  expect(expected([10, 11, 9, 11, 9, 11])).toBeLessThan(11)
  expect(expected([14, 13, 12, 11, 10])).toBeCloseTo(10)
})

test('one model can choose it, and no GPU is granted to two policies', () => {
  const data = { default: 'enableLimiter: true', own: 'model_id: m\nnamespace: ns\npolicy: forecast' }
  const mixed = configFrom([configMap('thresholds', data)])
  const { a, b } = decide(
    [
      { name: 'a', loads: [swamped] },
      { name: 'b', modelID: 'n', loads: [0.95] },
    ],
    { config: mixed, inventory: gpus({ H100: 4 }) },
  )
  expect(a).toMatchObject({ policy: 'forecast', replicas: 3, isLimited: true })
  expect(b).toMatchObject({ policy: 'percentage', replicas: 1, isLimited: true })
})

const steady = (rate, more = {}) => load(0.6, rate, { lastArrivals: rate * 15, lastInterval: 15, ...more })
const run = (loads) => cycles(loads.map((each, cycle) => [cycle, { name: 'v', loads: [each] }]))

test('a jump is seen in the last scrape, before the mean shows it, and is not taken for a trend', () => {
  const jumping = [
    steady(5, { lastArrivals: 180 }),
    steady(9, { lastArrivals: 180 }),
    steady(12),
    steady(12),
    steady(12),
  ]
  const decisions = run([...Array(5).fill(steady(3)), ...jumping])
  expect(decisions.slice(4).map(({ figures }) => Math.round(figures.expectedRate))).toEqual([3, 12, 12, 12, 12, 12])
})

test('one missed scrape of one replica does not halve the rate of the others', () => {
  const even = { name: 'v', loads: Array(8).fill(steady(5)) }
  const late = { name: 'v', loads: [steady(5, { lastArrivals: 150, lastInterval: 30 }), ...even.loads.slice(1)] }
  const decisions = cycles([...Array(6).fill(even), late].map((variant, cycle) => [cycle, variant]))
  expect(decisions.at(-1).figures.arrivalRate).toBe(40)
})

test('a swamped replica that has barely begun to finish requests does not ask for hundreds', () => {
  const young = { name: 'v', max: 500, loads: [load(1, 0.02, { growth: 6, waiting: 200 })] }
  const decisions = cycles([
    [0, young],
    [1, { ...young, current: 10, pending: 9 }],
  ])
  expect(decisions.map(({ replicas }) => replicas)).toEqual([10, 10])
})

test('a scrape that would be a jump in even traffic is none in traffic that always scatters so', () => {
  const rateAfter = (counts) =>
    run([...counts, 135].map((lastArrivals) => steady(5, { lastArrivals }))).at(-1).figures.arrivalRate
  expect(rateAfter(Array(12).fill(75))).toBe(9)
  expect(rateAfter(Array(6).fill([45, 105]).flat())).toBe(5)
})

test('long prompts leave a half-full replica less room than short ones do', () => {
  const capacity = (avgIn) => run(Array(4).fill(load(0.5, 2, { avgIn, avgOut: 100 }))).at(-1).figures.capacityPerReplica
  expect(capacity(10_000)).toBeLessThan(0.8 * capacity(100))
  expect(capacity(10_000)).toBeGreaterThan(2)
})

test('a variant whose replicas never start is passed over, while another can grow', () => {
  const stuck = { name: 'cheap', cost: 1, loads: [swamped], current: 6, pending: 5 }
  const after = (count, others) => {
    let result: ReturnType<typeof decide> | undefined
    for (let cycle = 0; cycle < count; cycle++)
      result = decide([stuck, ...others], { config, now: cycle * PERIOD_MS, ...(result && { memory: result.memory }) })
    return result
  }
  const expensive = { name: 'expensive', loads: [load(1, 2)] }
  expect(after(8, [expensive]).expensive.replicas).toBe(1)
  const late = after(15, [expensive])
  expect(late.expensive.replicas).toBeGreaterThan(4)
  expect(late.cheap).toMatchObject({ replicas: 6, why: expect.stringContaining('not becoming ready') })
  expect(after(15, []).cheap.replicas).toBe(6)
})

test('replicas that an HPA is about to remove are not asked for again while the rest suffice', () => {
  // Four replicas of capacity 2 carry 4.7 requests a second: three suffice, but not by the margin for shrinking.
  const learning = { name: 'v', loads: Array(4).fill(load(1, 2)) }
  const easing = (decided) => ({ name: 'v', decided, loads: Array(4).fill(load(0, 4.7 / 4, { meanRunning: 0 })) })
  const last = (decided) =>
    cycles([[0, learning], ...Array.from({ length: 16 }, (_, cycle) => [cycle + 1, easing(decided)])]).at(-1).replicas
  expect([last(4), last(3)]).toEqual([4, 3])
})

test('with no HPA to hold replicas, the delay before shrinking is longer', () => {
  const map = { metadata: { namespace: 'system', name: 'thresholds' }, data: { default: 'policy: forecast' } }
  const delay = (actsDirectly) =>
    configFrom([map], { actsDirectly }).thresholds({ namespace: 'ns', modelID: 'm' }).scaleDownDelay
  expect([delay(false), delay(true)]).toEqual([30_000, 240_000])
})
