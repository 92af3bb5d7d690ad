import { type Buckets, countAbove, countSurelyAbove, merge, totalOf } from '../../../model/histogram.ts'
import { hasLearned, type Tick } from '../../../model/memory.ts'
import type { Sample } from '../../../model/sample.ts'
import type { ServedVariant } from '../../../model/server.ts'
import { sum } from '../../../model/sum.ts'
import { keptOver, MINUTE_MS } from './fading.ts'
import type { RecentAttainment, Tally } from './learned.ts'
import { loadOf, prefillingOf } from './throughput.ts'

export interface Replica {
  readonly sample: Sample
  readonly variant: ServedVariant
  readonly speeds: readonly number[] | undefined
}

/** Times are in seconds. */
export interface Objective {
  /** The share of requests that may miss. */
  readonly allowed: number
  readonly firstToken: number
  readonly betweenTokens: number | undefined
}

/** In requests a second. */
export interface Attained extends Tally {
  /** Weighted to the replicas that were nearest to idle, and missed only if an idle one would have missed too. */
  readonly calm: Tally
  /** Missed only if the histograms prove it, for when the replicas have ample headroom. */
  readonly proven: Tally
}

/** A replica's weight in `calm` falls with this power of its load. */
const IDLENESS = 3
/**
 * A burst between two scrapes shows no queue, and makes many misses at once. Slow replicas miss in every window. So as
 * evidence of those, a window counts for at most this many times its allowance, and one request.
 */
const BURST = 3

const rateOf = ({ served = 0 }: Sample): number => served

/** Histograms are merged before they are read, as one replica's few requests give no shape to read by. */
function tally(
  samples: readonly Sample[],
  bucketsOf: (sample: Sample) => Buckets | undefined,
  limit: number,
  isMissedWithoutHistogram: (sample: Sample) => boolean,
): Tally {
  const histograms = merge(samples.map(bucketsOf).filter((each) => each !== undefined))
  const others = samples.filter((each) => !bucketsOf(each))
  return {
    requests: sum(histograms, totalOf) + sum(others, rateOf),
    missed:
      sum(histograms, (each) => (limit > 0 ? countAbove(each, limit) : totalOf(each))) +
      sum(others.filter(isMissedWithoutHistogram), rateOf),
  }
}

export const shareIn = ({ requests, missed }: Tally): number => (requests > 0 ? Math.min(1, missed / requests) : 0)

/** How one role's replicas met the objective over the window. `queued` requests wait in the endpoint picker. */
export function measureAttainment(
  replicas: readonly Replica[],
  queued: number,
  objective: Objective,
  windowMs: number,
): Attained {
  const samples = replicas.map(({ sample }) => sample)
  // No server's histogram sees the wait in the picker. By Little's law, a wait is a queue over its rate.
  const left = objective.firstToken - (queued > 0 ? queued / sum(samples, rateOf) : 0)
  const waitsTooLong = (sample: Sample): boolean => (sample.waiting ?? 0) >= left * rateOf(sample)
  const first = tally(samples, (each) => each.ttftBuckets, left, waitsTooLong)
  const { betweenTokens: pace } = objective
  const isSlow = ({ itl }: Sample): boolean => pace !== undefined && itl > pace
  const slow = pace === undefined ? 0 : shareIn(tally(samples, (each) => each.itlBuckets, pace, isSlow))
  const evenly = ({ requests, missed }: Tally): Tally => ({
    requests,
    missed: Math.min(missed, BURST * objective.allowed * requests + 1000 / windowMs),
  })
  const calm = replicas.map((each) => calmOn(each, objective.firstToken, evenly))
  const histograms = samples.map((each) => each.ttftBuckets ?? [])
  return {
    requests: first.requests,
    missed: first.missed + slow * (first.requests - first.missed),
    calm: { requests: sum(calm, (each) => each.requests), missed: sum(calm, (each) => each.missed) },
    proven: evenly({
      requests: sum(histograms, totalOf),
      missed: sum(histograms, (each) => countSurelyAbove(each, objective.firstToken)),
    }),
  }
}

const RECENT_MS = 60 * MINUTE_MS

/** Adds a cycle's requests to those of about the last hour. It starts afresh with another objective. */
export function addToRecent(
  stored: RecentAttainment | undefined,
  { objective, requests, missed }: Tally & { readonly objective: string },
  tick: Tick,
): RecentAttainment {
  const known = stored?.objective === objective ? stored : undefined
  if (known && hasLearned(known, tick)) return known
  const kept = keptOver(RECENT_MS, { ...tick, periodMs: Math.max(0, tick.now - (known?.at ?? 0)) })
  const { requests: before = 0, missed: missedBefore = 0 } = known ?? {}
  return { at: tick.now, objective, requests: kept * before + requests, missed: kept * missedBefore + missed }
}

function calmOn({ sample, variant, speeds = [] }: Replica, limit: number, evenly: (all: Tally) => Tally): Tally {
  const { ttftBuckets, queue, itl } = sample
  if (!ttftBuckets || queue > 0) return { requests: 0, missed: 0 }
  const weight = (1 - loadOf(sample, variant, speeds)) ** IDLENESS
  // A prompt shares the GPU with other prompts. It also waits out an iteration, which a fuller batch makes longer.
  const [empty = itl] = speeds
  const underLoad = limit / (1 - prefillingOf(sample, speeds)) + Math.max(0, itl - empty)
  const { requests, missed } = evenly({ requests: totalOf(ttftBuckets), missed: countAbove(ttftBuckets, underLoad) })
  return { requests: weight * requests, missed: weight * missed }
}
