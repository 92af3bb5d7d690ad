import { describe, expect, test } from 'vitest'
import {
  CHOICES,
  configFor,
  configFrom,
  configMap,
  decide,
  gpus,
  PERIOD_MS,
} from '../../../test/sets/autoscaler/snapshots.ts'
import { reasons } from '../model/reason.ts'
import { UNHINDERED } from '../model/supply.ts'

const SIZED = { kvTokens: 40_000, avgIn: 1000, avgOut: 200, arrival: 4, ttft: 0.1, itl: 0.04, waiting: 30, served: 2 }
const full = (count) => Array(count).fill({ kv: 0.97, queue: 30, ...SIZED })
const { Blocked } = reasons({ Blocked: () => 'It is blocked' })
const supplying = (byName) =>
  new Map(Object.entries(byName).map(([name, supply]) => [name, { ...UNHINDERED, ...supply }]))

describe.each(Object.keys(CHOICES))('under the %s policy, a saturated model', (policy) => {
  const config = configFor(policy)

  test('grows past a decision to shrink, and past a floor that someone else has set', () => {
    for (const decided of [1, 3])
      expect(decide([{ name: 'a', decided, max: 99, loads: full(4) }], { config }).a.replicas).toBeGreaterThan(4)
  })

  test('grows by enough for an HPA to follow', () => {
    const supplies = supplying({ a: { tolerance: 0.1 } })
    expect(decide([{ name: 'a', max: 99, loads: full(20) }], { config, supplies }).a.replicas).toBeGreaterThanOrEqual(
      23,
    )
  })

  test('starts a variant at zero once the others are at their maximum', () => {
    const given = [
      { name: 'a', cost: 3, max: 2, loads: full(2) },
      { name: 'b', min: 0, loads: [] },
      { name: 'c', cost: 20, min: 0, loads: [] },
    ]
    const { a, b, c } = decide(given, { config })
    expect([a.replicas, b.replicas, c]).toEqual([2, 1, undefined])
  })

  test('passes over stuck replicas to the next cheapest variant, though that is at zero', () => {
    const given = [
      { name: 'a', cost: 3, current: 2, pending: 1, loads: full(1) },
      { name: 'b', min: 0, loads: [] },
      { name: 'c', cost: 20, loads: full(1) },
    ]
    const { a, b, c } = decide(given, {
      config,
      supplies: supplying({ a: { stuck: 1, ceiling: 2, obstacle: Blocked() } }),
    })
    expect([a.replicas, a.why, b.replicas > 0, c.replicas]).toEqual([2, 'It is blocked', true, 1])
  })

  test('turns to another variant when a decision is not applied, and says so', () => {
    const given = [
      { name: 'a', cost: 3, max: 2, decided: 2, loads: full(1) },
      { name: 'b', max: 1, min: 0, loads: [] },
    ]
    const first = decide(given.slice(0, 1), { config })
    const late = decide(given.slice(0, 1), { config, memory: first.memory, now: 4 * PERIOD_MS })
    expect([first.a.shortage, late.a.shortage.describe()]).toEqual([
      undefined,
      expect.stringContaining('not being applied'),
    ])
    expect(decide(given, { config, memory: first.memory, now: 4 * PERIOD_MS }).b.replicas).toBe(1)
  })

  test('at its maximum never says that it is steady', () => {
    const { a } = decide([{ name: 'a', max: 2, loads: full(2) }], { config })
    expect(a.why).not.toMatch(/^Steady/)
    expect(a.shortage.describe()).toBe(
      'The model is short of capacity: requests are waiting. a: Cannot grow, as it is at its maximum of 2',
    )
  })
})

test('a variant whose replicas are all stuck starts another, once', () => {
  const given = (b) => [
    { name: 'a', cost: 3, current: 2, pending: 2, decided: 2, loads: [] },
    { name: 'b', min: 0, loads: [], ...b },
  ]
  const supplies = supplying({ a: { stuck: 2, ceiling: 2, obstacle: Blocked() } })
  const first = decide(given(), { supplies })
  expect(first).toMatchObject({ a: { kept: 2, why: 'It is blocked', limit: { code: 'Blocked' } }, b: { replicas: 2 } })
  expect(decide(given({ current: 2, pending: 2, decided: 2 }), { supplies, memory: first.memory })).toMatchObject({
    a: { kept: 2 },
    b: { kept: 2 },
  })
})

test('one crashing Pod is tried past only when nothing else can grow', () => {
  const a = { name: 'a', cost: 3, current: 3, pending: 1, loads: full(2) }
  const supplies = supplying({ a: { stuck: 1, ceiling: 3, obstacle: Blocked(), mayRetry: true } })
  expect(decide([a], { supplies }).a.replicas).toBe(4)
  expect(decide([a, { name: 'b', loads: full(1) }], { supplies })).toMatchObject({
    a: { replicas: 3 },
    b: { replicas: 2 },
  })
})

test('replicas that were too few are not tried again at the same load, and are once a lower one has lasted', () => {
  let memory = {}
  const cycle = (index, replicas, kv, served) => {
    const loads = Array(replicas).fill({ kv, queue: 0, served: served / replicas, growth: 0 })
    const result = decide([{ name: 'a', decided: replicas, loads }], { memory, now: index * PERIOD_MS })
    memory = result.memory
    return result.a.replicas
  }
  expect([
    cycle(0, 4, 0.5, 10),
    cycle(1, 3, 0.75, 10),
    cycle(2, 4, 0.5, 10),
    cycle(50, 4, 0.5, 10),
    cycle(51, 4, 0.4, 7),
  ]).toEqual([3, 4, 4, 4, 4])
  // Nobody watched the load from cycle 51 to 59, so the wait starts again.
  const later = Array.from({ length: 9 }, (_each, index) => cycle(59 + index, 4, 0.4, 7))
  expect(later).toEqual([4, 4, 4, 4, 4, 4, 4, 4, 3])
})

test('the default policy shrinks by enough for an HPA to follow, if the rest can carry the load', () => {
  const after = (kv) =>
    decide([{ name: 'a', max: 99, loads: Array(20).fill(kv) }], { supplies: supplying({ a: { tolerance: 0.1 } }) }).a
  expect([after(0.1).replicas, after(0.1).why, after(0.65).replicas]).toEqual([
    17,
    expect.stringContaining('Down by 3'),
    20,
  ])
})

test.each([0, 1, 2, 2.5])('a queueLengthThreshold of %d grows no model that has room', (threshold) => {
  const config = configFor('percentage', { more: `queueLengthThreshold: ${threshold}` })
  expect([0, 0.1, 0.6].map((kv) => decide([{ name: 'a', loads: [kv, kv] }], { config }).a.replicas)).toEqual([1, 1, 2])
})

describe('a latency far over its target', () => {
  const config = configFrom([
    configMap('queueing', { default: '', m: 'model_id: m\nnamespace: ns\ntargetTTFT: 1000\ntargetITL: 80' }),
  ])
  const calm = { ...SIZED, kv: 0.5, queue: 0, waiting: 0, arrival: 2, served: 2, ttft: 0.1, itl: 0.04 }
  const after = (load) => {
    const { memory } = decide([{ name: 'a', loads: [calm] }], { config })
    return decide([{ name: 'a', loads: [{ ...calm, ...load }] }], { config, memory, now: PERIOD_MS }).a
  }

  test('sizes the model by what a full replica finishes', () => {
    expect(
      after({ kv: 1, queue: 200, waiting: 200, arrival: 10, served: 2.9, ttft: 60 }).replicas,
    ).toBeGreaterThanOrEqual(4)
  })

  test('grows it with no queue too, unless the replicas are nearly empty', () => {
    expect(after({ ttft: 5 }).replicas).toBeGreaterThan(1)
    expect(after({ ttft: 5, kv: 0.05, arrival: 0.1 })).toMatchObject({
      replicas: 1,
      why: expect.stringContaining('would not help'),
    })
  })
})

describe("WVA's quotas", () => {
  const under = (limiters, more = {}) => {
    const config = configFor('percentage', { limiter: true, more: `limiters: ${JSON.stringify(limiters)}` })
    expect(config.problems).toEqual([])
    return decide([{ name: 'a', accelerator: 'NVIDIA-H100-80GB-HBM3', loads: full(2), ...more }], { config }).a.replicas
  }
  const cluster = (quotas) => ({ type: 'quota', scope: 'cluster', quotas })
  const perNamespace = (namespaceQuotas, exclude) => ({ type: 'quota', scope: 'namespace', namespaceQuotas, exclude })

  test.each([
    [[cluster({ H100: 3 })], 3],
    [[cluster({ H100: 2 })], 2],
    [[cluster({ H100: -1 })], 3],
    [[cluster({ L4: 9 })], 2],
    [[perNamespace({ ns: { H100: 3 } })], 3],
    [[perNamespace({ other: { H100: 3 } })], 2],
    [[perNamespace({ other: { H100: 3 } }, ['ns'])], 3],
    [[cluster({ H100: 9 }), perNamespace({ ns: { H100: 2 } })], 2],
  ])('%j allow %d', (limiters, replicas) => expect(under(limiters)).toBe(replicas))
})

describe.each(Object.keys(CHOICES))('under the %s policy', (policy) => {
  const config = configFor(policy)
  const at = (kv, count = 1) => {
    const rates = { served: 3 * kv, arrival: 3 * kv, growth: 0, meanKv: kv, meanRunning: 30 * kv }
    return Array(count).fill({ ...SIZED, kv, queue: 0, waiting: 0, ...rates })
  }
  const stuck = (count, spec, more = {}) => ({ stuck: count, ceiling: spec, obstacle: Blocked(), ...more })
  const countOf = (outcome) => outcome?.replicas ?? outcome?.kept

  test('stuck replicas go once the load has, down to the minimum', () => {
    const after = (kv, min) =>
      decide([{ name: 'a', min, current: 5, pending: 4, decided: 5, loads: at(kv) }], {
        config,
        supplies: supplying({ a: stuck(4, 5) }),
      }).a
    expect([after(0.6, 1), after(0.03, 1), after(0.02, 1), after(0.02, 3)].map(countOf)).toEqual([5, 1, 1, 3])
    expect([after(0.02, 1).why, after(0.02, 5).limit.code]).toEqual([expect.stringMatching(/^Down/), 'Blocked'])
  })

  test('a variant whose replicas are all stuck keeps one, to show when capacity is back', () => {
    const given = [
      { name: 'a', cost: 3, min: 0, current: 4, pending: 4, decided: 4, loads: [] },
      { name: 'b', decided: 1, loads: at(0.02) },
    ]
    const { a, b } = decide(given, { config, supplies: supplying({ a: stuck(4, 4) }) })
    expect([a, b].map(countOf)).toEqual([1, 1])
  })

  test('a shrink that an HPA has yet to apply is not deepened by stuck replicas', () => {
    const given = { name: 'a', current: 6, pending: 2, decided: 3, isRollingOut: true, loads: at(0.4, 4) }
    expect(decide([given], { config, supplies: supplying({ a: stuck(2, 6) }) }).a.replicas).toBe(3)
  })

  test('a lowered maximum takes stuck replicas, and none that serve', () => {
    const given = { name: 'a', max: 3, current: 4, pending: 2, decided: 4, loads: full(2) }
    expect(decide([given], { config, supplies: supplying({ a: stuck(2, 4) }) }).a.replicas).toBe(3)
  })

  test("Unschedulable spot Pods take none of the same product's free GPUs", () => {
    const given = [
      { name: 'spot', cost: 3, current: 4, pending: 3, loads: full(1) },
      { name: 'sure', loads: full(1) },
    ]
    const { sure } = decide(given, {
      config: configFor(policy, { limiter: true }),
      inventory: gpus({ H100: 3 }),
      supplies: supplying({ spot: stuck(3, 4) }),
    })
    expect(sure.replicas).toBe(2)
  })

  test('a model whose replicas all sleep grows only when requests wait', () => {
    const after = (queuedRequests, max) =>
      decide([{ name: 'a', max, decided: 2, loads: Array(2).fill({ kv: 0, queue: 0, asleep: 1 }) }], {
        config,
        model: { queuedRequests },
      }).a
    expect([after(0, 9), after(1, 9), after(1, 2)].map(countOf)).toEqual([2, 3, 2])
    expect([after(0, 2).shortage, after(1, 2).shortage?.code]).toEqual([undefined, 'ShortOfCapacity'])
  })

  test('stuck replicas that are slow to go do not start a model that has gone to zero, and a request does', () => {
    const spot = { name: 'spot', cost: 3, min: 0, current: 2, pending: 2, loads: [] }
    const model = { recent: { 600000: 0 }, inFlight: 0 }
    const rest = { config: configFor(policy, { zero: true }), supplies: supplying({ spot: stuck(2, 2) }), model }
    const given = [spot, { name: 'sure', min: 0, loads: [0] }]
    const zeroed = decide(given, { ...rest, memory: decide(given, rest).memory, now: 600_000 })
    expect([zeroed.spot, zeroed.sure].map(countOf)).toEqual([0, 0])
    const left = [spot, { name: 'sure', min: 0, loads: [] }].map((each) => ({ ...each, decided: 0 }))
    const after = (reading) => decide(left, { ...rest, model: reading, memory: zeroed.memory, now: 630_000 })
    expect([after({}).spot, after({}).sure].map(countOf)).toEqual([0, undefined])
    expect(after({ queuedRequests: 1 }).sure.replicas).toBeGreaterThan(0)
  })

  test('replicas whose Pods are never created stop counting as on their way', () => {
    const given = [
      { name: 'a', cost: 3, current: 3, pending: 1, decided: 3, loads: full(2) },
      { name: 'b', min: 0, loads: [] },
    ]
    const rest = { config, supplies: supplying({ a: { uncreated: 1 } }) }
    const { memory, a } = decide(given, rest)
    const late = decide(given, { ...rest, memory, now: 10 * PERIOD_MS })
    expect([a.limit, late.a.replicas, late.a.limit?.code, late.b?.replicas]).toEqual([
      undefined,
      3,
      'PodsNotCreated',
      1,
    ])
  })
})

describe('moving back', () => {
  const memory = { fallbacks: new Map([['ns/both/m', { bases: [['expensive', 0]] }]]) }
  const expensive = { name: 'expensive', min: 0, decided: 1, loads: [0.68] }

  test('starts a cheap variant that is at zero', () => {
    expect(decide([{ name: 'cheap', cost: 3, min: 0, loads: [] }, expensive], { memory })).toMatchObject({
      cheap: { replicas: 1 },
      expensive: { replicas: 1 },
    })
  })

  test('keeps one stuck Pod at a light load, and so does not ask for the others again', () => {
    const cheap = { name: 'cheap', cost: 3, current: 5, pending: 4, decided: 5, loads: [0.01] }
    const supplies = supplying({ cheap: { stuck: 4, ceiling: 5, obstacle: Blocked() } })
    expect(decide([cheap, { ...expensive, loads: [0.01] }], { memory, supplies }).cheap.replicas).toBe(2)
  })

  test('remembers a fallback that was itself stuck for a while', () => {
    const given = [
      { name: 'cheap', cost: 3, loads: [0.68] },
      { ...expensive, current: 1, pending: 1, loads: [] },
    ]
    const supplies = supplying({ expensive: { stuck: 1, ceiling: 1, obstacle: Blocked() } })
    expect(decide(given, { memory, supplies }).memory.fallbacks.get('ns/both/m').bases).toEqual([['expensive', 0]])
  })

  test('starts nothing while the policy is about to remove the fallback anyway', () => {
    const given = [
      { name: 'cheap', cost: 3, decided: 2, loads: [0.3, 0.3] },
      { ...expensive, loads: [0.3] },
    ]
    const supplies = supplying({ cheap: { isDirect: true }, expensive: { isDirect: true } })
    expect(decide(given, { memory, supplies })).toMatchObject({ cheap: { replicas: 2 }, expensive: { replicas: 1 } })
  })

  test('asks for enough that an HPA follows', () => {
    const cheap = { name: 'cheap', cost: 3, max: 99, decided: 20, loads: Array(20).fill(0.68) }
    expect(
      decide([cheap, expensive], { memory, supplies: supplying({ cheap: { tolerance: 0.1 } }) }).cheap.replicas,
    ).toBe(23)
  })
})

test('the surge Pod of a paused rollout, which an HPA has copied into the spec, does not raise the decision', () => {
  const given = { name: 'a', max: 99, decided: 10, statusReplicas: 12, olderPods: 11, loads: Array(11).fill(0.66) }
  expect(decide([given]).a.replicas).toBe(10)
})

test('a step that an HPA tolerates is not taken for a broken HPA when the model saturates', () => {
  const supplies = supplying({ a: { tolerance: 0.1 } })
  const given = (loads) => [
    { name: 'a', cost: 3, max: 99, decided: 21, isRollingOut: loads[0] === 0.6, loads },
    { name: 'b', min: 0, loads: [] },
  ]
  const { memory } = decide(given(Array(20).fill(0.6)), { supplies })
  const { a, b } = decide(given(full(20)), { supplies, memory, now: 10 * PERIOD_MS })
  expect([a.replicas, a.shortage, b]).toEqual([23, undefined, undefined])
})

describe('a reason follows what a rule has made of the count', () => {
  test('when a shrink stops at the replicas that were needed', () => {
    const config = configFor('token')
    const loads = (count, kv) => Array(count).fill({ ...SIZED, kv, queue: 0, waiting: 0 })
    const grown = decide([{ name: 'a', decided: 3, loads: loads(3, 0.75) }], { config })
    const { a } = decide([{ name: 'a', decided: 8, loads: loads(8, 0.16) }], {
      config,
      memory: { needs: grown.memory.needs },
      now: PERIOD_MS,
    })
    expect([a.replicas, a.why]).toEqual([4, expect.stringMatching(/^Down/)])
  })

  test('when another variant does not shrink after all', () => {
    const { a, b } = decide([
      { name: 'a', cost: 3, loads: [0.1] },
      { name: 'b', isRollingOut: true, loads: [0.1, 0.1] },
    ])
    expect([b.replicas, a.why]).toEqual([2, `Unchanged, as is b. ${b.why}`])
  })
})

test('a rollout that is going nowhere holds no shrink', () => {
  const given = [{ name: 'a', decided: 3, isRollingOut: true, loads: [0.1, 0.1, 0.1] }]
  const after = (isStalled) => decide(given, { supplies: supplying({ a: { isStalled } }) }).a.replicas
  expect([after(false), after(true)]).toEqual([3, 2])
})

test('the queueing policy shrinks a model whose traffic has stopped', () => {
  const config = configFor('queueing')
  const busy = { ...SIZED, kv: 0.1, queue: 0, waiting: 0, arrival: 0.5 }
  const { memory } = decide([{ name: 'a', loads: Array(3).fill(busy) }], { config })
  expect(decide([{ name: 'a', loads: [0, 0, 0] }], { config, memory, now: PERIOD_MS }).a.replicas).toBe(1)
})
