import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { CHOICES, configFor, gpus, PERIOD_MS, snapshotOf } from '../../../test/sets/autoscaler/snapshots.ts'
import { clamp } from '../model/variant.ts'
import { decideCycle } from './decide.ts'

const load = fc
  .record({
    kv: fc.nat(100).map((percent) => percent / 100),
    queue: fc.constantFrom(0, 0, 0, 2, 7, 40),
    kvTokens: fc.constantFrom(0, 64_000, 160_000),
    avgIn: fc.constantFrom(200, 1000),
    avgOut: fc.constantFrom(50, 300),
    ttft: fc.constantFrom(0.05, 0.08),
    itl: fc.constantFrom(0.008, 0.01),
    arrival: fc.constantFrom(0.2, 1, 3, 20),
    growth: fc.constantFrom(-0.1, 0, 0, 2),
  })
  .map((given) => ({ ...given, served: given.arrival, meanKv: given.kv, meanRunning: 10, waiting: given.queue }))
const variant = fc
  .record({
    name: fc.stringMatching(/^[a-h]$/),
    modelID: fc.constantFrom('m', 'n'),
    role: fc.constantFrom('both', 'both', 'both', 'prefill', 'decode'),
    accelerator: fc.constantFrom('H100', 'NVIDIA-L4', 'unresolved'),
    gpus: fc.constantFrom(1, 2, 4),
    cost: fc.nat(3),
    min: fc.constantFrom(0, 0, 1, 2),
    max: fc.integer({ min: 2, max: 8 }),
    pending: fc.constantFrom(0, 0, 0, 1),
    loads: fc.array(load, { minLength: 1, maxLength: 4 }),
  })
  .map((given) => ({ ...given, current: given.loads.length + given.pending }))
const fleets = fc.uniqueArray(variant, { selector: ({ name }) => name, minLength: 1, maxLength: 6 })
const pools = fc.record({ H100: fc.nat(40), L4: fc.nat(40) })
const RETENTION_MS = 600_000
const IDLE = { recent: { [RETENTION_MS]: 0 }, inFlight: 0 }

describe.each(Object.keys(CHOICES))('under the %s policy', (policy) => {
  /** A second cycle, late enough for the zero policy, with all that the first one learned. */
  const worlds = fc
    .record({ fleet: fleets, pools, limiter: fc.boolean(), zero: fc.boolean() })
    .map(({ fleet, pools, ...options }) => {
      const setting = { config: configFor(policy, options), inventory: gpus(pools), model: IDLE }
      const { memory } = decideCycle(snapshotOf(fleet, setting))
      const snapshot = (given = fleet, more = {}) =>
        snapshotOf(given, { ...setting, memory, now: RETENTION_MS, ...more })
      return { fleet, pools, snapshot, ...options }
    })
  const holds = (predicate, ...more) => fc.assert(fc.property(worlds, ...more, predicate), { numRuns: 100 })

  test('targets stay within bounds, and the generated fleets both grow and shrink', () => {
    const moves = new Set()
    holds(({ fleet, snapshot }) => {
      const { outcomes } = decideCycle(snapshot())
      for (const given of fleet) {
        const { replicas } = outcomes.get(given.name)
        if (replicas === undefined) continue
        expect(replicas).toBe(clamp(Math.round(replicas), given))
        moves.add(Math.sign(replicas - clamp(given.current, given)))
      }
    })
    expect(moves).toEqual(new Set([-1, 0, 1]))
  })

  test('the limiter grants no more GPUs than are free', () => {
    holds(({ fleet, pools, snapshot }) => {
      const { outcomes } = decideCycle(snapshot(fleet, { config: configFor(policy, { limiter: true }) }))
      // A variant that names no accelerator can use either pool.
      for (const [accelerator, size] of Object.entries({
        H100: pools.H100,
        'NVIDIA-L4': pools.L4,
        all: pools.H100 + pools.L4,
      })) {
        const own = fleet.filter((given) => accelerator === 'all' || given.accelerator === accelerator)
        const isOverdrawn = (name, free) =>
          fleet.reduce((sum, each) => sum + (each.accelerator === name ? each.current * each.gpus : 0), 0) > free
        if (accelerator === 'all' && (isOverdrawn('H100', pools.H100) || isOverdrawn('NVIDIA-L4', pools.L4))) continue
        const total = (replicasOf) => own.reduce((sum, given) => sum + replicasOf(given) * given.gpus, 0)
        // minReplicas is the user's order, which no limit overrides.
        const added = total(({ name, current, min }) =>
          Math.max(0, (outcomes.get(name).replicas ?? 0) - Math.max(current, min)),
        )
        expect(added).toBeLessThanOrEqual(Math.max(0, size - total(({ current }) => current)))
      }
    })
  })

  test('missing data shrinks no variant within its bounds', () => {
    const damages = fc.constantFrom(
      (loads) => loads.slice(1),
      () => [],
      ([first, ...rest]) => [{ ...first, kv: Number.NaN }, ...rest],
      ([first, ...rest]) => [{ ...first, kv: undefined }, ...rest],
      ([first, ...rest]) => [{ ...first, queue: undefined }, ...rest],
    )
    holds(({ fleet, snapshot }, damage) => {
      const [victim, ...others] = fleet
      const peers = fleet.filter(({ modelID, role }) => modelID === victim.modelID && role === victim.role)
      for (const [broken, affected] of [
        [snapshot([{ ...victim, loads: damage(victim.loads) }, ...others]), peers],
        [snapshot(fleet, { warnings: ['a store is down'] }), fleet],
        [snapshot(fleet, { readings: { failure: 'down' } }), fleet],
      ]) {
        const { outcomes } = decideCycle(broken)
        for (const { name, current, max } of affected)
          expect(outcomes.get(name).replicas ?? current).toBeGreaterThanOrEqual(Math.min(current, max))
      }
    }, damages)
  })

  test('the order of variants and series does not matter', () => {
    holds(({ snapshot }) => {
      const given = snapshot()
      const readings = { ...given.readings, pods: given.readings.pods.toReversed() }
      expect(decideCycle({ ...given, variants: given.variants.toReversed(), readings })).toEqual(decideCycle(given))
    })
  })

  test('a repeated tick decides the same and learns nothing', () => {
    holds(({ snapshot }, other) => {
      const first = decideCycle(snapshot(other))
      expect(decideCycle(snapshot(other, { memory: first.memory, now: RETENTION_MS + PERIOD_MS / 3 }))).toEqual(first)
    }, fleets)
  })
})
