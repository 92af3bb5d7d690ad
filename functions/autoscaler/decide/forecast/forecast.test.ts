import { expect, test } from 'vitest'
import { configFor, decide, gpus, NAMES, PERIOD_MS } from '../../../../test/autoscaler/snapshots.ts'
import { resolveConfig } from '../../config/config.ts'
import { expectedRate } from './trend.ts'

const config = configFor('percentage', { more: 'policy: forecast' })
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
const quiet = { name: 'v', loads: Array(4).fill(load(0.05, 0.1)) }

function cycles(steps) {
  let memory: object | undefined
  return steps.map(([cycle, variant]) => {
    const result = decide([variant], { config, now: cycle * PERIOD_MS, ...(memory && { memory }) })
    memory = result.memory
    return result.v
  })
}

test('it goes to the size needed in one step, and counts replicas that are loading', () => {
  expect(decide([{ name: 'v', loads: [swamped] }], { config }).v).toMatchObject({ replicas: 5, mode: 'forecast' })
  expect(decide([{ name: 'v', loads: [swamped], current: 5, pending: 4 }], { config }).v.replicas).toBe(5)
})

test('the cheapest capacity fills first', () => {
  const { cheap, dear } = decide(
    [
      { name: 'cheap', cost: 1, max: 3, loads: [swamped] },
      { name: 'dear', loads: [load(1, 2)] },
    ],
    { config },
  )
  expect([cheap.replicas, dear.replicas]).toEqual([3, 4])
})

test('it shrinks only after the delay, of which an outage is no part', () => {
  const replicas = (at) => cycles(at.map((cycle) => [cycle, quiet])).map((verdict) => verdict.replicas)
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

test('it learns the start-up time', () => {
  const one = { name: 'v', loads: [swamped] }
  const verdicts = cycles([
    [0, one],
    [1, { ...one, current: 2, pending: 1 }],
    [11, { name: 'v', loads: [swamped, swamped] }],
  ])
  expect(verdicts.map(({ figures }) => figures.startupSeconds)).toEqual([120, 120, 300])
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
  const mixed = resolveConfig([{ metadata: { namespace: 'system', name: 'thresholds' }, data }], NAMES)
  const { a, b } = decide(
    [
      { name: 'a', loads: [swamped] },
      { name: 'b', modelID: 'n', loads: [0.95] },
    ],
    { config: mixed, inventory: gpus({ H100: 4 }) },
  )
  expect(a).toMatchObject({ mode: 'forecast', replicas: 3, isLimited: true })
  expect(b).toMatchObject({ mode: 'percentage', replicas: 1, isLimited: true })
})
