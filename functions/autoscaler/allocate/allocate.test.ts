import fc from 'fast-check'
import { expect, test } from 'vitest'
import { configFor, decide, gpus } from '../../../test/sets/autoscaler/snapshots.ts'

/** Each model is named after its policy. */
const configWith = (priorities = {}) =>
  configFor('percentage', {
    limiter: true,
    entries: Object.fromEntries(
      ['percentage', 'token', 'forecast'].map((name) => [
        name,
        `model_id: ${name}\nnamespace: ns\npolicy: ${name}\npriority: ${priorities[name] ?? 1}`,
      ]),
    ),
  })

/** Left alone, each would grow by this many replicas. */
const lacking = {
  percentage: () => ({ kv: 0.95, queue: 0 }),
  token: (more) => ({ kv: 0.5, queue: 4, kvTokens: 100_000, avgIn: (68_000 * (more + 0.5) - 50_000) / 4, avgOut: 1e4 }),
  forecast: (more) => ({ kv: 1, queue: 0, meanKv: 1, served: 2, growth: 1.8 * more - 1, meanRunning: 10, waiting: 0 }),
}

function growth(lacks, free, priorities = {}, more = {}) {
  const given = Object.entries(lacks).map(([name, lack]) => ({
    name,
    modelID: name,
    max: 99,
    loads: [lacking[name](lack)],
    ...more[name],
  }))
  const result = decide(given, { config: configWith(priorities), inventory: gpus({ H100: given.length + free }) })
  return Object.fromEntries(given.map(({ name }) => [name, result[name].replicas - 1]))
}

test('policies that count in tokens, requests and replicas share scarce GPUs by the GPUs that they lack', () => {
  const lacks = { token: 2, forecast: 6, percentage: 1 }
  expect(growth(lacks, 99)).toEqual(lacks)
  expect(growth(lacks, 4)).toEqual({ token: 0, forecast: 4, percentage: 0 })
  expect(growth(lacks, 6)).toEqual({ token: 1, forecast: 5, percentage: 0 })
  expect(growth({ token: 6, forecast: 2 }, 4)).toEqual({ token: 4, forecast: 0 })
})

test('priority counts between policies', () => {
  expect(growth({ forecast: 6, percentage: 1 }, 2, { percentage: 10 })).toEqual({ forecast: 1, percentage: 1 })
})

test("the GPUs that one policy's minimum takes are not given to another", () => {
  const raised = { forecast: { min: 4 } }
  expect(growth({ forecast: 0, token: 1 }, 3, {}, raised)).toEqual({ forecast: 3, token: 0 })
})

test('together they take all the GPUs that they lack and that are free, and no more', () => {
  const lack = fc.integer({ min: 1, max: 8 })
  fc.assert(
    fc.property(lack, lack, fc.nat(20), (token, forecast, free) => {
      const granted = Object.values(growth({ token, forecast, percentage: 1 }, free))
      expect(granted.reduce((a, b) => a + b)).toBe(Math.min(free, token + forecast + 1))
    }),
  )
})
