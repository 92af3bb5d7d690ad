import { describe, expect, test } from 'vitest'
import { configFor, decide, PERIOD_MS } from '../../../../../test/sets/autoscaler/snapshots.ts'
import { MODEL_SERVERS } from '../../../metrics/servers/index.ts'
import { fleetOf } from '../../../tools/simulate/fleet.ts'
import { inThisThread } from '../../../tools/simulate/jobs.ts'
import { loadOf } from '../../../tools/simulate/load.ts'
import { normalFrom, seeded } from '../../../tools/simulate/random.ts'
import { scenario } from '../../../tools/simulate/scenarios.ts'
import { capacityFor, marginIn } from './headroom.ts'

const withObjective = (more = '') => configFor('forecast', { more: `timeToFirstToken: 2s\n${more}` })

/** A share `late` of its requests takes over 2 s to the first token. */
function replica({ served = 2, late = 0, meanKv = 0.5, ...more } = {}) {
  const ttftBuckets = [
    [0.25, served * (1 - late)],
    [2, served * (1 - late)],
    [Number.POSITIVE_INFINITY, served],
  ]
  const flow = { served, growth: 0, meanKv, meanRunning: 10, waiting: 0 }
  return { kv: meanKv, queue: 0, avgIn: 1000, avgOut: 100, ttftBuckets, ...flow, ...more }
}
const four = (load, more = {}) => ({ name: 'v', max: 50, loads: Array(4).fill(replica(load)), ...more })

/** The last of some cycles, which follow those of `before`. */
function after(cycles, variants, { before = { cycle: 0, memory: {} }, config = withObjective(), ...rest } = {}) {
  let result = before
  for (let cycle = before.cycle; cycle < before.cycle + cycles; cycle++)
    result = decide(variants, { config, now: cycle * PERIOD_MS, memory: result.memory, ...rest })
  return { ...result, cycle: before.cycle + cycles }
}

test.each([
  ['attainment: 95', 'attainment must be a share'],
  ['attainment: 1', 'attainment must be a share'],
  ['timeBetweenTokens: 50ms', 'needs timeToFirstToken'],
  ['timeToFirstToken: soon', 'timeToFirstToken'],
])('%s is refused', (more, words) => {
  expect(configFor('forecast', { more }).problems[0].message).toContain(words)
})

test('a margin and its capacity lead to each other', () => {
  const expected = { level: 40, scatter: 3, one: 7 }
  for (const margin of [-1, 0, 2.9, 3, 5, 8])
    expect(marginIn(expected, capacityFor(expected, margin))).toBeCloseTo(margin)
})

test('longer prompts at the same rate of requests add replicas', () => {
  const before = after(20, [four({ meanKv: 0.7 })])
  expect(before.v.replicas).toBeLessThanOrEqual(4)
  expect(after(3, [four({ meanKv: 0.7, recentIn: 2500 })], { before }).v.replicas).toBeGreaterThan(6)
})

test('misses raise the margin, and an unspent budget lowers it', () => {
  const figuresAt = (late) => after(120, [four({ late, meanKv: 0.7, queue: 1 })]).v.figures
  const [none, many] = [figuresAt(0), figuresAt(0.2)]
  expect([none.attainment, many.attainment]).toEqual([1, expect.closeTo(0.8)])
  expect(none.margin).toBeLessThan(0.5)
  expect(many.margin).toBeGreaterThan(4)
})

test('a night at minReplicas does not wear the margin down', () => {
  expect(after(240, [four({ served: 0.1, meanKv: 0.02 }, { min: 4 })]).v.figures.margin).toBeGreaterThan(2)
})

test('a model that has gone quiet needs one replica, however tight its objective', () => {
  const config = withObjective('attainment: 0.9999')
  const before = after(10, [four()], { config })
  expect(after(20, [four({ served: 0, meanKv: 0, meanRunning: 0 })], { before, config }).v.replicas).toBe(1)
})

test('headroom for past bursts goes once no request has come for scaleDownDelay, and stays while some do', () => {
  const config = withObjective('attainment: 0.99')
  let before = after(4, [four()], { config })
  for (let burst = 0; burst < 8; burst++) {
    before = after(2, [four({ served: 12, meanKv: 1, late: 0.5, queue: 1 })], { before, config })
    before = after(8, [four()], { before, config })
  }
  const replicas = (served) =>
    after(30, [four({ served, meanKv: served / 4, meanRunning: 0 })], { before, config }).v.replicas
  expect([replicas(0.2) > 1, replicas(0)]).toEqual([true, 1])
})

test.each([50, 20_000])('a new model forgets the size that it assumed once requests of %i tokens finish', (avgIn) => {
  const steady = [four({ avgIn, meanKv: 0.3 })]
  const before = after(2, [four({ avgIn, served: 0, growth: 2, meanKv: 0.3 })])
  expect(after(4, steady, { before }).v.figures.demand).toBeCloseTo(after(4, steady).v.figures.demand, 0)
})

test('requests that are cancelled faster than others arrive are no demand, and never less', () => {
  const before = after(10, [four({ lastArrivals: 30, lastInterval: 15 })])
  const cancelled = four({ served: 0.1, growth: -1, lastArrivals: -40, lastInterval: 15 })
  expect(after(1, [cancelled], { before }).v.figures).toMatchObject({ arrivalRate: 0, margin: expect.any(Number) })
})

test('another objective starts another budget, and a repeated cycle spends nothing', () => {
  const before = after(20, [four({ late: 0.5, queue: 1 })])
  expect(after(1, [four()], { before, config: withObjective('attainment: 0.9') }).v.figures.attainment).toBe(1)
  expect(after(1, [four()], { before: { ...before, cycle: 19 } }).memory.budgets).toEqual(before.memory.budgets)
})

test("a wait in the endpoint picker is a miss, though no server's histogram shows it", () => {
  expect(after(4, [four()], { model: { queuedRequests: 40 } }).v.figures.attainment).toBe(0)
})

test('with no histogram, misses are told from the queue', () => {
  const attainment = (waiting) =>
    after(4, [four({ ttftBuckets: undefined, waiting, queue: waiting })]).v.figures.attainment
  expect([attainment(1), attainment(6)]).toEqual([1, 0])
})

test('a prefill role grows when it is busy, though its cache is nearly empty', () => {
  const prefill = (meanRunning) => ({
    ...{ name: 'prefill', role: 'prefill' },
    loads: Array(2).fill(replica({ served: 4, meanKv: 0.02, avgOut: 1, meanRunning })),
  })
  const replicas = (meanRunning) => {
    const result = after(6, [prefill(meanRunning), four({ meanKv: 0.6 }, { role: 'decode' })])
    return [result.prefill.replicas, result.v.replicas]
  }
  expect([replicas(0.1), replicas(12)]).toEqual([
    [1, 4],
    [3, 4],
  ])
})

test('it grows the variant whose tokens cost least, and not the one whose replicas do', () => {
  const full = (served, growth) => [replica({ served, growth, meanKv: 1 })]
  const { small, large } = after(4, [
    { name: 'small', cost: 1, loads: full(1, 0) },
    { name: 'large', cost: 3, loads: full(6, 12) },
  ])
  expect(small.replicas).toBe(1)
  expect(large.replicas).toBeGreaterThan(2)
})

describe('on simulated servers', () => {
  /** Two hours at a mean of 6 requests a second, which changes every 20 s by this spread. */
  function run({ spread = 0, server = 'vllm', ...objective }) {
    const random = seeded(3)
    const length = (median) => Math.ceil(median * Math.exp(0.5 * normalFrom(random)))
    const requests = []
    for (let from = 0; from < 7200; from += 20) {
      const rate = 6 * Math.exp(spread * normalFrom(random) - spread ** 2 / 2)
      for (let at = -Math.log(random()) / rate; at < 20; at += -Math.log(random()) / rate)
        requests.push({ at: from + at, prompt: length(800), output: length(160) })
    }
    const fleet = fleetOf({ variants: [{ name: 'v', gpu: 'L4', server, replicas: 5, maxReplicas: 40 }] })
    const experiment = { load: loadOf(requests), fleet, ttftGoalSeconds: 2, attainment: 0.95, warmUpSeconds: 900 }
    return inThisThread({ ...experiment, ...objective })('replayPolicy', 'forecast', true).then(({ score }) => ({
      ...score,
      replicas: score.gpuHours / 1.75,
    }))
  }

  test('the same mean load gets more headroom when it is erratic, and when the objective is tighter', async () => {
    const [even, erratic, tight] = await Promise.all([{}, { spread: 0.5 }, { spread: 0.5, attainment: 0.99 }].map(run))
    expect(erratic.replicas).toBeGreaterThan(1.15 * even.replicas)
    expect(tight.replicas).toBeGreaterThan(1.1 * erratic.replicas)
    expect(Math.max(even.missedSloShare, erratic.missedSloShare)).toBeLessThan(1.25 * 0.05)
    expect(tight.missedSloShare).toBeLessThan(1.25 * 0.01)
    expect([even, erratic, tight].filter(({ outOfReach }) => outOfReach)).toEqual([])
  })

  test('bursts that recur and overspend the budget keep their replicas, and a single step does not', async () => {
    const scoreOf = async (name, more) =>
      (await inThisThread({ ...scenario(name, 2), ttftGoalSeconds: 2, ...more })('replayPolicy', 'forecast', false))
        .score
    // After the second of its four bursts.
    expect((await scoreOf('bursts', { attainment: 0.95, warmUpSeconds: 2700 })).missedSloShare).toBeLessThan(0.05)
    expect((await scoreOf('step', { attainment: 0.95 })).gpuHours).toBeLessThan(1.2 * (await scoreOf('step')).gpuHours)
  })

  test.each(MODEL_SERVERS.map(({ name }) => name))('%s holds the objective on a modest fleet', async (server) => {
    const { missedSloShare, replicas } = await run({ server, spread: 0.25 })
    expect(missedSloShare).toBeLessThan(1.25 * 0.05)
    expect(replicas).toBeLessThan(8)
  })

  test('a time between tokens is held too', async () => {
    const { missedSloShare, outOfReach } = await run({ itlGoalSeconds: 0.1 })
    expect(missedSloShare).toBeLessThan(1.25 * 0.05)
    expect(outOfReach).toBeUndefined()
  })

  test.each([
    [{ ttftGoalSeconds: 0.05 }, 'a first token within 50ms'],
    [{ ttftGoalSeconds: 0.3 }, 'a first token within 300ms'],
    [{ itlGoalSeconds: 0.03 }, 'tokens within 30ms of each other'],
  ])('%j is out of reach, which it says, on a fleet that still carries the load', async (objective, words) => {
    const { outOfReach, replicas, ttftSeconds } = await run(objective)
    expect(outOfReach).toContain(words)
    expect(replicas).toBeLessThan(8)
    expect(ttftSeconds.p95).toBeLessThan(3)
  })
})

describe('an objective that is out of reach', () => {
  const idle = (late, more) => four({ late, meanKv: 0.05, meanRunning: 1 }, more)

  test('is judged anew on other hardware, once that has rolled out', () => {
    const before = after(120, [idle(0.9)])
    const rolling = after(10, [idle(0.9, { revision: 'second', isRollingOut: true })], { before })
    expect(rolling.v.outOfReach).toBeDefined()
    const faster = after(2, [idle(0, { revision: 'second' })], { before: rolling })
    expect(faster.v).toMatchObject({ outOfReach: undefined, figures: { attainment: 1 } })
    expect(after(10, [idle(0.9, { revision: 'second' })], { before: rolling }).v.outOfReach).toBeDefined()
  })

  test('is not concluded from one miss, however long the period', () => {
    const loads = [replica({ served: 5 / 60, late: 0.2, meanKv: 0.01, meanRunning: 0.1 })]
    const { v } = decide([{ name: 'v', loads }], { config: withObjective(), periodMs: 3_600_000 })
    expect(v.outOfReach).toBeUndefined()
  })
})

test('a rollout leaves the budget of an objective that is in reach', () => {
  const before = after(20, [four({ late: 0.5, queue: 1 })])
  expect(after(1, [four({}, { revision: 'second' })], { before }).v.figures.attainment).toBeLessThan(0.6)
})
