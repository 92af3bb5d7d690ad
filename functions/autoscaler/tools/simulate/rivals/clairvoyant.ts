import { type Experiment, isMissed } from '../experiment.ts'
import { requestAt, secondsOf } from '../load.ts'
import { Replica } from '../replica.ts'
import { routerFor } from '../routing.ts'
import type { Listener } from '../server.ts'
import { byValue, type Point, pointOf, replayRule, spread, startingAt } from './rival.ts'

/* A schedule that is planned with the whole load in view, and then replayed. It can be reached, and is no proven bound. */

const SLOT_SECONDS = 30
/** A request that still waits when its slot ends would have delayed later ones too. */
const BACKLOG_WEIGHT = 2
/** A removed replica goes on for about this long, to finish its requests. */
const DRAIN_SECONDS = 20

/** How many times the mean GPU time of a request the plan will pay, to save one from a miss. */
export const MISS_PRICES = [1, 1.5, 2, 3, 5, 8, 13, 25, 50, 100, 300, 1000]

/** What a fleet of one size would miss in each slot, had it no backlog from the slots before. */
export interface Trial {
  readonly size: number
  readonly cost: number
  readonly misses: Float32Array
}

export function trySize(experiment: Experiment, size: number): Trial {
  const { load, fleet, ttftGoalSeconds } = experiment
  const end = secondsOf(load)
  const misses = new Float32Array(Math.ceil(end / SLOT_SECONDS))
  const miss = (at: number, count: number): void => {
    const slot = Math.floor(at / SLOT_SECONDS)
    misses[slot] = (misses[slot] ?? 0) + count
  }
  const listener: Listener = {
    firstToken() {},
    finished: (request, at, firstTokenAt) => miss(request.at, Number(isMissed(experiment, request, at, firstTokenAt))),
  }
  const counts = spread(size, byValue(experiment))
  const replicas = fleet.variants.flatMap((variant) =>
    Array.from(
      { length: counts.get(variant.name) ?? 0 },
      () => new Replica('', { variant, revision: 0, createdAt: 0 }, listener),
    ),
  )
  const router = routerFor(fleet.routing)
  for (let [now, next] = [0, 0]; now < end; now++) {
    for (const { server } of replicas) {
      server.advance(now)
      if (now % SLOT_SECONDS === 0) for (const { at } of server.abandon(now - ttftGoalSeconds)) miss(at, BACKLOG_WEIGHT)
    }
    for (; next < load.at.length && (load.at[next] ?? end) < now + 1; next++)
      router(replicas)?.server.submit(requestAt(load, next))
  }
  for (const { server } of replicas) server.advance(Number.POSITIVE_INFINITY)
  return { size, misses, cost: replicas.reduce((total, { variant }) => total + variant.cost, 0) }
}

/** The size for each slot that makes cost and priced misses least, by dynamic programming. `trials` are by size. */
export function plan(trials: readonly Trial[], missPrice: number, startSeconds: number): number[] {
  const slots = trials[0]?.misses.length ?? 0
  const totals = new Float64Array(trials.length)
  const cameFrom = Array.from({ length: slots }, (_, slot) => {
    const from = Uint16Array.from(trials.keys())
    const reach = (to: number, neighbour: number, price: number): void => {
      const total = (totals[neighbour] ?? 0) + price
      if (total >= (totals[to] ?? 0)) return
      totals[to] = total
      from[to] = from[neighbour] ?? neighbour
    }
    for (let up = 1; up < trials.length; up++)
      reach(up, up - 1, startSeconds * ((trials[up]?.cost ?? 0) - (trials[up - 1]?.cost ?? 0)))
    for (let down = trials.length - 2; down >= 0; down--) reach(down, down + 1, 0)
    for (const [index, { cost, misses }] of trials.entries())
      totals[index] = (totals[index] ?? 0) + cost * SLOT_SECONDS + missPrice * (misses[slot] ?? 0)
    return from
  })
  let index = totals.indexOf(Math.min(...totals))
  const sizes = cameFrom.toReversed().map((from) => {
    const { size = 0 } = trials[index] ?? {}
    index = from[index] ?? index
    return size
  })
  return sizes.reverse()
}

export function replayClairvoyant(experiment: Experiment, trials: readonly Trial[], missPrice: number): Point {
  const { load, fleet } = experiment
  const loadTime = Math.max(...fleet.variants.map((variant) => variant.loadTime))
  // The fleet that misses about half stands for the load's mean need.
  const typical = trials.find(({ misses }) => misses.reduce((a, b) => a + b) < load.at.length / 2) ?? trials.at(-1)
  const perRequest = ((typical?.cost ?? 0) * secondsOf(load)) / load.at.length
  const sizes = plan(trials, missPrice * perRequest, loadTime + DRAIN_SECONDS)
  const slotAt = (seconds: number): number => Math.floor(seconds / SLOT_SECONDS)
  const ahead = loadTime + fleet.hpaSyncPeriod - 1
  const started = startingAt(experiment, spread(Math.max(...sizes.slice(0, slotAt(loadTime) + 1)), byValue(experiment)))
  const score = replayRule(started, ({ now }) => Math.max(...sizes.slice(slotAt(now), slotAt(now + ahead) + 1)), {
    isBlindInOutage: false,
  })
  return pointOf(score, { missPrice })
}
