/* The capacity that a margin stands for, and the margin that a capacity gives. All amounts are work a second. */

export interface Expected {
  readonly level: number
  readonly scatter: number
  /** The capacity of the smallest replica. */
  readonly one: number
}

/** Queues form a little before replicas are full. */
const FULL = 1.03
/** Counts are rounded up, which gives this share of a replica for nothing. */
const ROUNDED_UP = 0.34
/** Requests are few on a small fleet, which scatters its load by this share of a replica, or less below one's load. */
const GRAIN = 0.2
/**
 * Past this margin, misses come from requests that meet by chance, and fall only with the load on each replica. So
 * each unit then also adds a growing share of the level.
 */
const [TIGHT, TIGHT_SHARE] = [3, 0.1]

const bareOf = ({ level, one }: Expected): number => FULL * level - ROUNDED_UP * one
const stepOf = ({ level, scatter, one }: Expected): number => scatter + GRAIN * Math.sqrt(one * Math.min(one, level))

export function capacityFor(expected: Expected, margin: number): number {
  const tight = TIGHT_SHARE * expected.level * Math.max(0, margin - TIGHT) ** 2
  return Math.max(0, bareOf(expected) + margin * stepOf(expected) + tight)
}

export function marginIn(expected: Expected, capacity: number): number {
  const step = stepOf(expected)
  if (step === 0) return 0
  const beyond = capacity - bareOf(expected) - TIGHT * step
  if (beyond <= 0) return TIGHT + beyond / step
  return TIGHT + (2 * beyond) / (step + Math.sqrt(step ** 2 + 4 * TIGHT_SHARE * expected.level * beyond))
}

/** Only new replicas take new requests in time, so a fleet with a backlog needs this many times the level beside it. */
const BESIDE_BACKLOG = 1.07
/** Replicas whose backlog lasts this many seconds count for nothing. */
const LONG_BACKLOG_SECONDS = 110

/** A request stays in the queue of the replica that got it. This is the capacity that serves later ones in time. */
export function capacityPastBacklog(level: number, supply: number, backlog: number, leadMs: number): number {
  if (backlog === 0 || supply === 0 || level <= supply) return 0
  const seconds = (backlog + ((level - supply) * leadMs) / 1000) / supply
  return BESIDE_BACKLOG * level + supply * Math.min(1, seconds / LONG_BACKLOG_SECONDS)
}
