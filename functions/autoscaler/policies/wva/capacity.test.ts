import { describe, expect, test } from 'vitest'
import { configFor, decide, gpus, PERIOD_MS } from '../../../../test/sets/autoscaler/snapshots.ts'
import { GpuBudget } from '../../allocate/gpu-budget.ts'
import { gpusHeldBy, inventoryOf } from '../../cluster/inventory.ts'
import { DAY_MS } from '../../model/memory.ts'
import { isRefuted, tune } from './queueing/filter.ts'
import { performanceAt } from './queueing/model.ts'

const tokens = (kv, queue = 0) => ({ kv, queue, kvTokens: 64_000, avgIn: 1000, avgOut: 300 })
const rates = (arrival) => ({ kv: 0.3, queue: 0, avgIn: 1000, avgOut: 200, ttft: 0.06, itl: 0.009, arrival })

describe('the token policy', () => {
  const config = configFor('token')

  test.each([false, true])("does not let one role's surplus hide the other's lack (limiter: %s)", (limiter) => {
    const given = [
      { name: 'prefill', role: 'prefill', cost: 50, loads: [tokens(0.79)] },
      { name: 'decode', role: 'decode', loads: [tokens(0.05), tokens(0.05), tokens(0.05)] },
    ]
    const result = decide(given, { config: configFor('token', { limiter }), inventory: gpus({ H100: 9 }) })
    expect([result.prefill.replicas, result.decode.replicas]).toEqual([2, limiter ? 3 : 1])
  })

  test.each([
    ['the size of its cache', { kvTokens: undefined }, 'size of its KV cache'],
    ['its token counts', { avgIn: undefined, avgOut: undefined }, 'no token counts'],
  ])('does not shrink a busy variant that stops reporting %s', (_what, lost, gap) => {
    const { memory } = decide([{ name: 'a', loads: [tokens(0.3, 5)] }], { config })
    const after = (change) =>
      decide([{ name: 'a', loads: Array(6).fill({ ...tokens(0.05), ...change }) }], { config, memory, now: PERIOD_MS })
        .a
    expect(after({}).replicas).toBeLessThan(6)
    expect(after(lost)).toMatchObject({ replicas: 6, gap: expect.stringContaining(gap) })
  })

  test('keeps growth that is under way through a gap, as far as the GPUs allow', () => {
    const given = [{ name: 'a', current: 3, decided: 6, loads: [tokens(0.3)] }]
    const within = (H100) =>
      decide(given, { config: configFor('token', { limiter: true }), inventory: gpus({ H100 }) }).a.replicas
    expect([within(100), within(4)]).toEqual([6, 4])
  })

  test('does not take the last ready replica beside a variant whose pods never start', () => {
    const given = [
      { name: 'cheap', cost: 1, min: 0, current: 1, pending: 1, loads: [] },
      { name: 'expensive', cost: 9, min: 0, loads: [tokens(0)] },
    ]
    expect(decide(given, { config }).expensive.replicas).toBe(1)
  })

  test('remembers where replicas began to queue, for a day', () => {
    const { memory } = decide([{ name: 'a', loads: [tokens(0.3, 5)] }], { config })
    const calm = [{ name: 'a', loads: [tokens(0.25), tokens(0.25)] }]
    expect(decide(calm, { config, memory, now: DAY_MS - 1 }).a.replicas).toBe(2)
    expect(decide(calm, { config, memory, now: DAY_MS }).a.replicas).toBe(1)
  })

  test('forgets a capacity when the pod template changes or a week passes, and renews one in use daily', () => {
    const given = { name: 'a', loads: [tokens(0.5)] }
    const { memory } = decide([given], { config })
    const after = (change, now) => decide([{ ...given, ...change }], { config, memory, now }).memory.capacities.get('a')
    expect(after({ loads: [] }, 7 * DAY_MS - 1)).toMatchObject({ tokens: 51_200 })
    expect(after({ loads: [] }, 7 * DAY_MS)).toBeUndefined()
    expect(after({ loads: [], revision: 'second' }, PERIOD_MS)).toBeUndefined()
    expect([after({}, PERIOD_MS).at, after({}, DAY_MS).at]).toEqual([0, DAY_MS])
  })

  test("takes its thresholds from the first enabled analyzer item, and a model's priority decides who gets scarce GPUs", () => {
    const more =
      'analyzers: [{name: saturation, enabled: false}, {name: saturation, scaleUpThreshold: 0.5, scaleDownBoundary: 0.2}]'
    const half = [{ name: 'a', loads: [tokens(0.5)] }]
    expect([
      decide(half, { config }).a.replicas,
      decide(half, { config: configFor('token', { more }) }).a.replicas,
    ]).toEqual([1, 2])

    const limited = configFor('token', { limiter: true, entries: { b: 'model_id: b\nnamespace: ns\npriority: 2' } })
    const rivals = ['a', 'b'].map((name) => ({ name, modelID: name, loads: [tokens(0.79)] }))
    expect(decide(rivals, { config: limited, inventory: gpus({ H100: 3 }) })).toMatchObject({
      a: { replicas: 1, isLimited: true },
      b: { replicas: 2, isLimited: false },
    })
  })

  test('keeps growth that it asked for while metrics are incomplete', () => {
    const given = [{ name: 'a', decided: 5, loads: [tokens(0.1), tokens(0.1)] }]
    expect([decide(given, { config }).a.replicas, decide(given, { config, warnings: ['partial'] }).a.replicas]).toEqual(
      [1, 5],
    )
  })
})

describe('the queueing policy', () => {
  const config = configFor('queueing')
  const { memory } = decide([{ name: 'a', loads: [rates(0.1)] }], { config })
  const later = { config, memory, now: PERIOD_MS }

  test('grows with the request rate, even at a rate that its filter cannot step on', () => {
    const result = decide([{ name: 'a', loads: [rates(50)] }], later)
    expect(result.a.replicas).toBeGreaterThan(2)
    expect(result.memory.filters).toEqual(memory.filters)
  })

  test('shrinks when replicas are spare, unless a busy one has no request rate', () => {
    expect(decide([{ name: 'a', loads: [rates(0.1), rates(0.1)] }], later).a.replicas).toBe(1)
    expect(decide([{ name: 'a', loads: [rates(0.1), rates(undefined)] }], later).a.replicas).toBe(2)
  })

  test('shrinks an idle model that has never had traffic', () => {
    expect(decide([{ name: 'idle', loads: [0, 0, 0] }], { config }).idle.replicas).toBe(1)
  })

  test('fails for a busy model that has never reported latencies, and for no other', () => {
    const given = [
      { name: 'busy', modelID: 'n', loads: [0.3] },
      { name: 'a', loads: [rates(0.1)] },
    ]
    expect(decide(given, { config })).toMatchObject({ busy: { cause: 'policy' }, a: { replicas: 1 } })
  })

  test('grows under the limiter, up to the free GPUs', () => {
    const limited = { ...later, config: configFor('queueing', { limiter: true }), inventory: gpus({ H100: 2 }) }
    expect(decide([{ name: 'a', loads: [rates(50)] }], limited).a).toMatchObject({ replicas: 2, isLimited: true })
  })

  describe('tuning', () => {
    const truth = [6, 0.04, 0.00008]
    const observe = (parameters, arrival, avgIn, avgOut) => {
      const { untilPrefilled, itl } = performanceAt(
        { parameters, avgIn, avgOut, maxBatch: 64, maxQueue: 640 },
        arrival / 1000,
      )
      return { arrival, avgIn, avgOut, ttft: untilPrefilled / 1000, itl: itl / 1000 }
    }
    const samples = [
      observe(truth, 0.2, 1000, 200),
      observe(truth, 1, 1000, 200),
      observe(truth, 4, 1000, 200),
      observe(truth, 3, 600, 400),
    ]

    test('finds the parameters of the server that made the samples', () => {
      let estimate = tune(undefined, samples, 64)
      for (let cycle = 0; cycle < 100; cycle++) estimate = tune(estimate, samples, 64)
      for (const [axis, value] of truth.entries()) expect(estimate.x[axis] / value).toBeCloseTo(1, 1)
    })

    test.each([0.2, 2, 4, 6])('makes a first fit that holds at other loads, from %d requests a second', (arrival) => {
      const { x } = tune(undefined, [observe(truth, arrival, 1000, 200)], 64)
      expect(observe(x, 3, 1000, 200).itl / observe(truth, 3, 1000, 200).itl).toBeCloseTo(1, 0.5)
    })

    test.each([0.02, 0.06, 0.3])(
      'makes a first fit that explains its own sample, with a first token after %d s',
      (ttft) => {
        const own = [{ ...rates(1), ttft }]
        expect(isRefuted(tune(undefined, own, 64), own, 64)).toBe(false)
      },
    )

    describe('with a rate that misses half its window', () => {
      const full = { kv: 0.3, queue: 0, ...observe(truth, 6, 1000, 200) }
      const half = { ...full, arrival: 3 }
      const fitAfter = (...cycles) => {
        const last = cycles.reduce(
          (memory, load, index) =>
            decide([{ name: 'a', loads: [load] }], { config, memory, now: index * PERIOD_MS }).memory,
          {},
        )
        return [...last.filters.values()][0].x
      }

      test('replaces a first fit at once', () => {
        expect(fitAfter(half, full)).toEqual(fitAfter(full))
      })

      test('keeps a fit that has held, unless that goes on', () => {
        const held = Array(6).fill(full)
        expect(fitAfter(...held, half, half)).toEqual(fitAfter(...held))
        expect(fitAfter(...held, ...Array(5).fill(half))).toEqual(fitAfter(half))
      })
    })

    test('undoes the step for an outlier', () => {
      const estimate = tune(undefined, samples, 64)
      const { x, p } = estimate
      expect(tune({ x, p }, [{ ...samples[0], ttft: 9 }], 64)).toEqual(estimate)
    })
  })
})

describe('the GPU limit', () => {
  const node = (name, label, product, vendor, count) => ({
    metadata: { name, labels: { [label]: product } },
    status: { allocatable: { [`${vendor}/gpu`]: count } },
  })
  const pod = (name, phase, metadata = {}) => ({
    metadata: { namespace: 'ns', name, ...metadata },
    spec: { nodeName: 'n', containers: [{ resources: { limits: { 'nvidia.com/gpu': '1' } } }] },
    status: { phase },
  })
  const h100 = node('n', 'nvidia.com/gpu.product', 'NVIDIA-H100-80GB-HBM3', 'nvidia.com', '2')
  const owners = { replicas: new Map([['ns/own', 'ns/Deployment/a']]), workers: new Map() }
  const busy = [{ name: 'a', loads: [tokens(0.79)] }]

  test('pools nodes of every vendor, under either AMD label', () => {
    const nodes = [
      node('a', 'amd.com/gpu.product-name', 'AMD-MI300X-192G', 'amd.com', '8'),
      node('b', 'amd.com/gpu.product', 'MI300X', 'amd.com', '4'),
      node('c', 'intel.com/gpu.product', 'Intel-Gaudi-2-96GB', 'intel.com', '2'),
    ]
    const budget = GpuBudget.of(inventoryOf(nodes, []), [])
    const room = (accelerator, vendor) => budget.room({ accelerator, gpus: 1, resource: `${vendor}/gpu` })
    expect([room('AMD-MI300X-192G', 'amd.com'), room('MI300X', 'amd.com'), room('Gaudi-2', 'intel.com')]).toEqual([
      8, 12, 2,
    ])
  })

  test.each(['percentage', 'token'])(
    "counts other workloads' GPUs under the %s policy, and limits nothing without an inventory",
    (policy) => {
      const config = configFor(policy, { limiter: true })
      const beside = (...pods) =>
        decide(busy, {
          config,
          inventory: inventoryOf(
            [h100],
            pods.flatMap((each) => gpusHeldBy(each) ?? []),
            owners,
          ),
        }).a.replicas
      expect(beside(pod('own', 'Running'), pod('job', 'Succeeded'))).toBe(2)
      expect(beside(pod('own', 'Running'), pod('job', 'Running'))).toBe(1)
      expect(beside(pod('old', 'Running', { deletionTimestamp: 'now' }))).toBe(1)
      expect(decide(busy, { config }).a.replicas).toBe(2)
    },
  )

  test('gives a variant of unknown accelerator any pool that has room', () => {
    const config = configFor('percentage', { limiter: true })
    const among = (pools) =>
      decide([{ ...busy[0], accelerator: 'unresolved' }], { config, inventory: gpus(pools) }).a.replicas
    expect([among({ L4: 4 }), among({ L4: 1, H100: 1 }), among({ L4: 1, H100: 0 })]).toEqual([2, 2, 1])
  })
})
