import { expect, test } from 'vitest'
import { configFor, decide } from '../../../../../test/sets/autoscaler/snapshots.ts'
import { SECTIONS } from '../../../cycle/learning.ts'
import { seeded } from '../../../tools/simulate/random.ts'

const START = Date.UTC(2026, 0)
const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000]
const ODD = [0, 0, undefined, Number.NaN, Number.POSITIVE_INFINITY, -1, 1e-18, 1e-9, 1e9, 2 ** 64]
const USUAL = {
  ...{ kv: 0.6, queue: 1, avgIn: 1000, avgOut: 100, recentIn: 1000, hitRate: 0.3, itl: 0.03, served: 2, growth: 0.1 },
  ...{ meanKv: 0.5, meanRunning: 10, waiting: 1, lastArrivals: 30, lastInterval: 15 },
}
const OBJECTIVES = ['2s', '1ms', '1h', '2s\ntimeBetweenTokens: 50ms', '2s\ntimeBetweenTokens: 1ms']
const ROLES = [['both'], ['both', 'both', 'both'], ['prefill', 'decode'], ['prefill', 'decode', 'both']]
/** The last two reach rare cases: a negative count of arrivals, and a capacity that rounds to below 0. */
const SEEDS = [...Array.from({ length: 40 }, (_, index) => index + 1), 113, 134]

/** Yields each cycle of one made-up history, whose learned state passes through JSON as in the store. */
function* cyclesOf(seed) {
  const random = seeded(seed)
  const oneOf = (all) => all[Math.floor(random() * all.length)]
  const oddShare = oneOf([0, 0.02, 0.3])
  const orOdd = (usual) => (random() < oddShare ? oneOf(ODD) : usual)
  const periodMs = oneOf([1000, 30_000, 30_000, 10 * MINUTE, DAY])
  const more = `attainment: ${oneOf([0.01, 0.95, 0.999999])}\ntimeToFirstToken: ${oneOf(OBJECTIVES)}`
  const [config, roles] = [configFor('forecast', { more, zero: random() < 0.3 }), oneOf(ROLES)]
  function reading(load) {
    const buckets = (bounds) =>
      orOdd(true) === true
        ? bounds.map((upTo, index) => [upTo, orOdd(load * (index + 1) * (index === 0 ? random() : 1))])
        : undefined
    return {
      ...Object.fromEntries(Object.entries(USUAL).map(([name, usual]) => [name, orOdd(2 * random() * load * usual)])),
      ttftBuckets: buckets([0.25, 1, 2.5, Number.POSITIVE_INFINITY]),
      itlBuckets: buckets([0.01, 0.1, Number.POSITIVE_INFINITY]),
    }
  }
  let [now, memory, load, sizes] = [START, {}, 1, roles.map(() => 2)]
  for (let cycle = 0; cycle < 40; cycle++) {
    now += random() < 0.1 ? oneOf([0, 3 * HOUR, 6 * DAY]) : periodMs
    if (random() < 0.15) load = oneOf([0, 0, 0.01, 1, 1, 30])
    if (random() < 0.15) sizes = roles.map(() => oneOf([0, 1, 3]))
    const variants = roles.map((role, index) => {
      const pending = random() < 0.1 ? 1 : 0
      const loads = Array.from({ length: sizes[index] }, () => reading(load))
      return { name: `v${index}`, role, min: 0, max: 50, cost: index, loads, pending, current: loads.length + pending }
    })
    const model = { queuedRequests: orOdd(random() < 0.1 ? 20 : 0) }
    const outage = random() < 0.05 && { readings: { failure: 'down' } }
    const { memory: learned, ...outcomes } = decide(variants, { config, now, periodMs, memory, model, ...outage })
    // The store takes a very large number for a time, and one in the future for now.
    const capped = (_name, value) => (typeof value === 'number' ? Math.min(value, now) : value)
    memory = Object.fromEntries(
      SECTIONS.map(({ name }) => [name, new Map(JSON.parse(JSON.stringify([...learned[name]]), capped))]),
    )
    yield { outcomes: Object.values(outcomes), memory }
  }
}

function faultsIn({ outcomes, memory }) {
  const unreadable = SECTIONS.flatMap(({ name, schema }) =>
    [...memory[name].values()].flatMap((entry) =>
      (schema.safeParse(entry).error?.issues ?? []).map(({ path }) => `${name}.${path.join('.')} cannot be read`),
    ),
  )
  const undecided = outcomes.flatMap(({ cause, why }) => (cause === 'policy' ? why : []))
  const figures = outcomes
    .flatMap(({ replicas = 0, figures }) => Object.entries({ replicas, ...figures }))
    .filter(([name, value]) => !Number.isFinite(value) || (value < 0 && name !== 'margin'))
  return [...unreadable, ...undecided, ...figures.map(([name, value]) => `${name} is ${value}`)]
}

test('no reading leads to a figure that is no amount, or to learned state that cannot be read back', () => {
  const found = []
  for (const seed of SEEDS) {
    const faults = Array.from(cyclesOf(seed), faultsIn).find((each) => each.length > 0)
    if (faults) found.push(`seed ${seed}: ${faults.join(', ')}`)
  }
  expect(found).toEqual([])
})
