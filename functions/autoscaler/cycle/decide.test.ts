import { describe, expect, test } from 'vitest'
import { decide } from '../../../test/sets/autoscaler/snapshots.ts'
import { LONGEST_HOLD_MS } from '../policies/wva/percentage/index.ts'

test('prefill and decode are decided apart', () => {
  const result = decide([
    { name: 'prefill', role: 'prefill', cost: 1, loads: [0.1, 0.1] },
    { name: 'decode', role: 'decode', cost: 5, loads: [0.9, 0.9] },
  ])
  expect(result).toMatchObject({ prefill: { replicas: 1 }, decode: { replicas: 3 } })
})

test('a variant at zero gets no outcome, and one without samples takes no part', () => {
  const result = decide([
    { name: 'zeroed', cost: 1, min: 0, loads: [] },
    { name: 'silent', cost: 2, current: 1, loads: [] },
    { name: 'busy', cost: 3, loads: [0.9] },
  ])
  expect(result.zeroed).toBeUndefined()
  expect(result).toMatchObject({ silent: { cause: 'samples' }, busy: { replicas: 2 } })
})

test('two variants that name one workload are both refused, even across models', () => {
  const result = decide([
    { name: 'a', workload: 'shared', loads: [0.9] },
    { name: 'b', workload: 'shared', modelID: 'other', loads: [0.9] },
    { name: 'c', modelID: 'third', loads: [0.9] },
  ])
  expect(result).toMatchObject({ a: { cause: 'config' }, b: { cause: 'config' }, c: { replicas: 2 } })
})

test("another model's series from the same pod are not this model's samples", () => {
  expect(decide([{ name: 'a', loads: [{ kv: 0.9, queue: 0, modelID: 'adapter' }] }]).a.cause).toBe('samples')
})

test('a fractional queue is cut, not rounded', () => {
  expect(decide([{ name: 'a', loads: [{ kv: 0.5, queue: 2.9 }] }]).a.replicas).toBe(1)
})

describe('incomplete data', () => {
  test.each([Number.NaN, Number.POSITIVE_INFINITY, -1])('%d on every pod gives no decision', (value) => {
    expect(decide([{ name: 'a', loads: [value, value] }]).a).toEqual({
      cause: 'samples',
      why: expect.stringContaining('NaN'),
    })
  })

  test('NaN on one pod holds the model, and says which pod', () => {
    const { a } = decide([{ name: 'a', loads: [0.1, 0.1, Number.NaN] }])
    expect(a).toMatchObject({ replicas: 3, isHeld: true, gap: expect.stringContaining('a-2') })
  })

  test('with one metric missing, a model grows but does not shrink', () => {
    expect(decide([{ name: 'a', loads: [{ queue: 9 }, { queue: 9 }] }]).a.replicas).toBe(3)
    expect(decide([{ name: 'a', loads: [{ queue: 0 }, { queue: 0 }] }]).a).toMatchObject({
      replicas: 2,
      gap: expect.stringContaining('vllm:kv_cache_usage_perc'),
    })
  })

  test('a warning from Prometheus keeps a model from shrinking', () => {
    const idle = [{ name: 'a', loads: [0.1, 0.1] }]
    expect(decide(idle).a.replicas).toBe(1)
    expect(decide(idle, { warnings: ['a store is down'] }).a).toMatchObject({
      replicas: 2,
      gap: expect.stringContaining('a store is down'),
    })
  })
})

describe('a hold', () => {
  const stuck = [
    { name: 'cheap', cost: 1, current: 2, pending: 1, decided: 2, loads: [0.9] },
    { name: 'expensive', cost: 5, decided: 1, loads: [0.9] },
  ]

  test('ends for one cycle after fifteen minutes, and its clock starts again', () => {
    const { memory } = decide(stuck, { now: 1000 })
    const almost = decide(stuck, { memory, now: 999 + LONGEST_HOLD_MS })
    expect(almost).toMatchObject({ expensive: { replicas: 1, isHeld: true }, memory })
    const over = decide(stuck, { memory, now: 1000 + LONGEST_HOLD_MS })
    expect(over).toMatchObject({ cheap: { replicas: 2 }, expensive: { replicas: 2, isHeld: false } })
    expect([...over.memory.holds.values()]).toEqual([1000 + LONGEST_HOLD_MS])
  })

  test('that ends by its time limit does not shrink a variant whose ready pods are silent', () => {
    const silent = [{ name: 'a', current: 4, decided: 4, loads: [0.1, 0.1] }]
    expect(decide(silent, { memory: decide(silent).memory, now: LONGEST_HOLD_MS }).a).toMatchObject({
      replicas: 4,
      isHeld: false,
    })
  })

  test('outlasts an outage, and is forgotten once the model is steady', () => {
    const { memory } = decide(stuck)
    expect(decide(stuck, { memory, readings: { failure: 'down' } }).memory.holds).toEqual(memory.holds)
    expect(decide([{ name: 'cheap', decided: 1, loads: [0.5] }], { memory }).memory.holds.size).toBe(0)
  })
})

test.each([
  [[{ name: 'a', loads: [{ kv: 0.1, queue: 0, modelID: '/models/m' }] }], 'Its pods serve "/models/m"'],
  [[{ name: 'a', current: 1, pending: 1, loads: [] }], 'No replica is ready'],
  [
    [
      { name: 'a', current: 1, loads: [] },
      { name: 'b', loads: [0.5] },
    ],
    'Only other pods report this model',
  ],
  [
    [
      { name: 'a', current: 1, loads: [] },
      { name: 'b', modelID: 'n', loads: [0.5] },
    ],
    'in this namespace are "n"',
  ],
  [[{ name: 'a', loads: [{ kv: 0.1, pod: '', workload: undefined }] }], 'no pod label'],
  [[{ name: 'a', current: 1, loads: [] }], 'Nothing in this namespace'],
])('a variant without series is told the likely cause (%#)', (given, cause) => {
  expect(decide(given).a).toEqual({ cause: 'samples', why: expect.stringContaining(cause) })
})
