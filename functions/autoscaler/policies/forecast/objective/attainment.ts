import { type Buckets, countAbove, merge, totalOf } from '../../../model/histogram.ts'
import type { Sample } from '../../../model/sample.ts'
import type { ServedVariant } from '../../../model/server.ts'
import { sum } from '../../../model/sum.ts'
import type { Tally } from './learned.ts'
import { loadOf, prefillingOf } from './throughput.ts'

export interface Replica {
  readonly sample: Sample
  readonly variant: ServedVariant
  readonly speeds: readonly number[] | undefined
}

/** In seconds. */
export interface Limits {
  readonly firstToken: number
  readonly betweenTokens: number | undefined
}

/** In requests a second. */
export interface Attained extends Tally {
  /** Weighted to the replicas that were nearest to idle, and missed only if an idle one would have missed too. */
  readonly calm: Tally
}

/** A replica's weight in `calm` falls with this power of its load. */
const IDLENESS = 3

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

/** How one role's replicas met the limits over the window. `queued` requests wait in the endpoint picker. */
export function measureAttainment(replicas: readonly Replica[], queued: number, limits: Limits): Attained {
  const samples = replicas.map(({ sample }) => sample)
  // No server's histogram sees the wait in the picker. By Little's law, a wait is a queue over its rate.
  const left = limits.firstToken - (queued > 0 ? queued / sum(samples, rateOf) : 0)
  const waitsTooLong = (sample: Sample): boolean => (sample.waiting ?? 0) >= left * rateOf(sample)
  const first = tally(samples, (each) => each.ttftBuckets, left, waitsTooLong)
  const { betweenTokens: pace } = limits
  const isSlow = ({ itl }: Sample): boolean => pace !== undefined && itl > pace
  const slow = pace === undefined ? 0 : shareIn(tally(samples, (each) => each.itlBuckets, pace, isSlow))
  const calm = replicas.map((each) => calmOn(each, limits.firstToken))
  return {
    requests: first.requests,
    missed: first.missed + slow * (first.requests - first.missed),
    calm: { requests: sum(calm, (each) => each.requests), missed: sum(calm, (each) => each.missed) },
  }
}

function calmOn({ sample, variant, speeds = [] }: Replica, limit: number): Tally {
  const { ttftBuckets, queue, itl } = sample
  if (!ttftBuckets || queue > 0) return { requests: 0, missed: 0 }
  const weight = (1 - loadOf(sample, variant, speeds)) ** IDLENESS
  // A prompt shares the GPU with other prompts. It also waits out one iteration, and runs in another.
  const [empty = itl] = speeds
  const underLoad = limit / (1 - prefillingOf(sample, speeds)) + 2 * Math.max(0, itl - empty)
  return { requests: weight * totalOf(ttftBuckets), missed: weight * countAbove(ttftBuckets, underLoad) }
}
