/* The rules that hold for every policy, on simulated clusters with seeded loads and events. */
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { sum } from '../../../functions/autoscaler/model/sum.ts'
import { POLICIES } from '../../../functions/autoscaler/policies/index.ts'
import { fleetOf } from '../../../functions/autoscaler/tools/simulate/fleet.ts'
import { loadOf } from '../../../functions/autoscaler/tools/simulate/load.ts'
import { scalerFor } from '../../../functions/autoscaler/tools/simulate/policies.ts'
import { seeded } from '../../../functions/autoscaler/tools/simulate/random.ts'
import { replay } from '../../../functions/autoscaler/tools/simulate/replay.ts'

const RUNS = Number(process.env.RULE_RUNS ?? 6)
const common = { isDirect: fc.boolean(), seed: fc.nat(1e6), rate: fc.integer({ min: 2, max: 6 }) }
const holds = (arbitraries, predicate) =>
  fc.assert(fc.property(fc.record({ ...common, ...arbitraries }), predicate), { numRuns: RUNS, endOnFailure: true })

/** With a seed arrivals are Poisson, and without one evenly spaced. A last request marks the end. */
function load(minutes, rateAt, seed = undefined) {
  const random = seeded(seed)
  const requests = []
  for (let at = 0; at < 60 * minutes; ) {
    const rate = rateAt(at / 60)
    if (rate > 0) requests.push({ at, prompt: 1000, output: 200 })
    at += rate > 0 ? (seed === undefined ? 1 : -Math.log(random())) / rate : 1
  }
  return [...requests, { at: 60 * minutes, prompt: 1, output: 1 }]
}

const spotAndOnDemand = (replicas, maxReplicas = 60) => [
  { name: 'spot', gpu: 'L4', cost: 0.3, replicas, maxReplicas },
  { name: 'on-demand', gpu: 'L4', minReplicas: 0, maxReplicas: 60 },
]

const SIZERS = [
  ...POLICIES.map(({ name }) => [name, name, undefined]),
  ['forecast with an objective', 'forecast', 0.95],
]

describe.each(SIZERS)('under %s', (_title, policy, attainment) => {
  /** Each cycle's view of each variant, and the replay's timeline. */
  function run(fleet, requests, isDirect) {
    const experiment = { load: loadOf(requests), fleet, ttftGoalSeconds: 2, attainment }
    const scaler = scalerFor(policy, experiment, {}, isDirect)
    const cycles = []
    const watching = (workloads, now, monitoring) => {
      const result = scaler(workloads, now, monitoring)
      const variants = workloads.map(({ variant, spec, decided, replicas }) => {
        const ready = replicas.filter(({ readyAt }) => readyAt <= now)
        const isComing = ({ readyAt, hasNode, createdAt }) =>
          readyAt > now && (hasNode || now - createdAt < fleet.nodeProvisioningTime)
        const queues = ready.map(({ lastScrape }) => lastScrape?.waiting ?? 0)
        return {
          ...variant,
          spec,
          decided,
          queues,
          coming: replicas.filter(isComing).length,
          outcome: result.outcomes.get(variant.name),
        }
      })
      cycles.push({ minute: now / 60, variants, ...monitoring })
    }
    return { cycles, ...replay(experiment, watching, isDirect) }
  }
  const changesIn = (cycles, of) =>
    cycles.map(({ variants }) => sum(variants, of)).filter((count, index, all) => count !== all[index - 1])

  test('a flat load gives a flat count through a rollout, an eviction or an outage', () => {
    const event = fc.constantFrom(
      { type: 'rollout', variant: 'spot' },
      { type: 'eviction', variant: 'spot', replicas: 1 },
      { type: 'prometheusOutage', for: '3m' },
      { type: 'prometheusOutage', for: '1m', losesData: true },
    )
    holds({ event, second: fc.nat(59) }, ({ event, second, rate, isDirect }) => {
      // A policy that is still learning may move by itself, so the same load without the event is the measure.
      const countsWith = (events, factor = 1) => {
        const { cycles } = run(
          fleetOf({ variants: spotAndOnDemand(rate + 1), events }),
          load(40, () => factor * rate),
          isDirect,
        )
        const late = cycles.filter(({ minute }) => minute >= 25)
        return { specs: changesIn(late, ({ spec }) => spec), decisions: changesIn(late, ({ decided = 0 }) => decided) }
      }
      const [disturbed, calm] = [countsWith([{ ...event, at: `25m${second}s` }]), countsWith([])]
      // A load that lies on a threshold has two right counts, and the phase of the scrapes chooses between them.
      const onThreshold = policy === 'percentage' ? countsWith([], 1.02).specs : []
      expect(Math.max(...disturbed.specs)).toBeLessThanOrEqual(Math.max(...calm.specs, ...onThreshold))
      // A new template is measured afresh, and so are replicas that cover for another. That may free one for good.
      const learned = event.type === 'prometheusOutage' ? 0 : 1
      expect(Math.min(...disturbed.decisions)).toBeGreaterThanOrEqual(Math.min(...calm.decisions) - learned)
      expect(disturbed.specs.length).toBeLessThanOrEqual(calm.specs.length + learned)
      expect(calm.specs.length).toBeLessThanOrEqual(2)
    })
  })

  test.each([
    ['at once', []],
    ['after an outage', [{ type: 'prometheusOutage', at: '0s', for: '3m' }]],
    ['after an outage that lost its data', [{ type: 'prometheusOutage', at: '20s', for: '1m', losesData: true }]],
  ])('a flat load gains at most one replica when it is first measured %s', (_when, events) => {
    for (const rate of [2, 3, 6]) {
      const fleet = fleetOf({ variants: spotAndOnDemand(rate + 1), events })
      const { cycles } = run(
        fleet,
        load(40, () => rate),
        true,
      )
      const counts = changesIn(cycles, ({ spec }) => spec)
      expect(Math.max(...counts), counts.join()).toBeLessThanOrEqual(rate + 2)
      const returns = counts.filter(
        (count, index) => count > counts[index - 1] && counts[index - 1] < counts[index - 2],
      )
      expect(returns.length, counts.join()).toBeLessThanOrEqual(policy === 'queueing' ? 0 : 1)
    }
  })

  test('a flat load with noise does not flap, and an idle model never grows', () => {
    holds({ queueLengthThreshold: fc.nat(6) }, ({ rate, seed, isDirect, queueLengthThreshold }) => {
      const { cycles } = run(
        fleetOf({ variants: spotAndOnDemand(rate + 1) }),
        load(50, () => rate, seed),
        isDirect,
      )
      const counts = changesIn(
        cycles.filter(({ minute }) => minute >= 20),
        ({ spec }) => spec,
      )
      const returns = counts.filter(
        (count, index) => count > counts[index - 1] && counts[index - 1] < counts[index - 2],
      )
      expect(returns.length, counts.join()).toBeLessThanOrEqual(1)

      const idle = run(
        fleetOf({ variants: spotAndOnDemand(2), settings: { queueLengthThreshold } }),
        load(10, () => 0),
        isDirect,
      )
      expect(Math.max(...changesIn(idle.cycles, ({ decided = 0 }) => decided))).toBeLessThanOrEqual(2)
    })
  })

  test('a flat load does not flap between small replicas and a large one, whose KV cache is nearly empty', () => {
    const variants = [
      { name: 'small', gpu: 'L4', cost: 0.3, minReplicas: 2, maxReplicas: 4 },
      { name: 'large', gpu: 'A100', minReplicas: 0, maxReplicas: 30 },
    ]
    const { cycles } = run(
      fleetOf({ variants }),
      load(60, () => 5, 1),
      true,
    )
    const late = cycles.filter(({ minute }) => minute >= 30)
    const counts = changesIn(late, ({ spec }) => spec)
    expect(counts.filter((count, index) => count > counts[index - 1]).length, counts.join()).toBeLessThanOrEqual(1)
  })

  test('a saturated model loses no replica, and grows unless replicas are on their way', () => {
    let saturated = 0
    holds({ quiet: fc.nat(5), most: fc.integer({ min: 7, max: 30 }) }, ({ quiet, most, rate, seed, isDirect }) => {
      const fleet = fleetOf({ variants: spotAndOnDemand(rate + 1, most) })
      const { cycles } = run(
        fleet,
        load(22, (minute) => (minute < 6 ? rate : minute < 6 + quiet ? 0.5 : 5 * most), seed),
        isDirect,
      )
      for (const { variants, minute } of cycles.filter(({ variants }) =>
        variants.every(({ queues }) => queues.every((queue) => queue >= 5)),
      )) {
        saturated++
        for (const { decided = 0, spec } of variants) expect(decided, `minute ${minute}`).toBeGreaterThanOrEqual(spec)
        const isMet = variants.some(
          ({ decided, spec, coming, outcome }) => decided > spec || coming > 0 || outcome?.reason.code === 'Draining',
        )
        expect(isMet || variants.every(({ spec, maxReplicas }) => spec === maxReplicas), `minute ${minute}`).toBe(true)
      }
    })
    expect(saturated).toBeGreaterThan(RUNS)
  })

  test('demand goes to the more expensive variant while the cheap one cannot grow, and comes back without a dip', () => {
    const event = fc.constantFrom(
      { type: 'stockOut' },
      { type: 'spotLoss', replicas: 2 },
      { type: 'quota', replicas: 3 },
    )
    holds({ event, rate: fc.integer({ min: 6, max: 8 }) }, ({ event, rate, isDirect }) => {
      const fleet = fleetOf({
        variants: spotAndOnDemand(3),
        events: [{ ...event, variant: 'spot', at: '0s', for: '35m' }],
      })
      const { cycles, timeline } = run(
        fleet,
        load(65, () => rate),
        isDirect,
      )
      const onDemand = ({ variants }) => variants[1].spec
      expect(cycles.find(onDemand).minute).toBeLessThanOrEqual(4)
      expect(onDemand(cycles.at(-1))).toBe(0)
      expect(Math.max(...timeline.filter(({ at }) => at >= 35 * 60).map(({ meanTtft }) => meanTtft))).toBeLessThan(2)
    })
  })

  test('bounds hold from zero, under any load, and while Prometheus is down', () => {
    const bounds = {
      min: fc.integer({ min: 1, max: 4 }),
      room: fc.nat(3),
      down: fc.nat(8),
      rate: fc.constantFrom(0, 1, 20),
    }
    holds(bounds, ({ min, room, down, rate, seed, isDirect }) => {
      const variants = [{ name: 'v', gpu: 'L4', minReplicas: min, maxReplicas: min + room }]
      const fleet = fleetOf({
        variants,
        retentionPeriod: '1m',
        events: [{ type: 'prometheusOutage', at: `${down}m`, for: '4m' }],
      })
      fleet.variants[0].replicas = 0
      const { cycles } = run(
        fleet,
        load(15, () => rate, seed),
        isDirect,
      )
      const counts = cycles.flatMap(({ variants: [{ decided, spec }] }, index) =>
        index > 0 ? [decided, spec] : decided,
      )
      expect(counts.filter((count) => !(count >= min && count <= min + room))).toEqual([])
    })
  })

  test('a model goes to zero only after a whole idle period that Prometheus has watched, and a request starts it', () => {
    const times = { last: fc.integer({ min: 1, max: 8 }), down: fc.nat(12), losesData: fc.boolean() }
    holds(times, ({ last, down, losesData, seed, isDirect }) => {
      const events = [{ type: 'prometheusOutage', at: `${down}m`, for: '1m', losesData }]
      const fleet = fleetOf({
        variants: [{ name: 'v', gpu: 'L4', minReplicas: 0, replicas: 1, maxReplicas: 4 }],
        retentionPeriod: '6m',
        events,
      })
      const requests = load(40, (minute) => (minute < last || minute >= 34 ? 0.5 : 0), seed)
      const { cycles } = run(fleet, requests, isDirect)
      const zeroed = cycles.filter(({ variants }) => variants[0].outcome?.isIdle)
      for (const { minute } of zeroed) {
        expect(requests.filter(({ at }) => at > 60 * (minute - 6) && at < 60 * minute - fleet.scrapeInterval)).toEqual(
          [],
        )
        expect(minute <= down || minute >= down + 6.9).toBe(true)
      }
      expect(changesIn(cycles, ({ spec }) => Math.sign(spec))).toEqual([1, 0, 1])
    })
  })
})

test("an eviction's backlog buys no replica while it drains, though that takes more than a window", () => {
  const events = [{ type: 'eviction', variant: 'spot', replicas: 1, at: '25m49s' }]
  const fleet = fleetOf({ variants: spotAndOnDemand(5), events })
  const experiment = { load: loadOf(load(40, () => 4)), fleet, ttftGoalSeconds: 2 }
  const { timeline } = replay(experiment, scalerFor('percentage', experiment), false)
  expect(new Set(timeline.filter(({ at }) => at >= 27 * 60).map(({ replicas }) => replicas))).toEqual(new Set([3]))
})
