/** A Prometheus histogram's cumulative buckets, by their upper bounds in seconds. The last bound is infinite. */
export type Buckets = readonly (readonly [upTo: number, count: number])[]

export function totalOf(buckets: Buckets): number {
  return buckets.at(-1)?.[1] ?? 0
}

/** Adds up those that have the same bounds. Replicas of one model may run servers whose bounds differ. */
export function merge(all: readonly Buckets[]): Buckets[] {
  const merged: [number, number][][] = []
  for (const buckets of all) {
    const same = merged.find(
      (each) => each.length === buckets.length && each.every(([upTo], i) => upTo === buckets[i]?.[0]),
    )
    if (!same) merged.push(buckets.map(([upTo, count]) => [upTo, count]))
    else for (const [index, bucket] of same.entries()) bucket[1] += buckets[index]?.[1] ?? 0
  }
  return merged
}

/**
 * A bucket that nothing exceeds would stand for an endless fall, which leaves none above the limit. It is taken to go on
 * falling as it did up to there, and to at most this share.
 */
const LAST_FALL = 0.02

/**
 * How many are above a limit. Inside a bucket, the number above a time is taken to fall exponentially. An even
 * spread, which `histogram_quantile` assumes, would overstate the tail of a latency.
 */
export function countAbove(buckets: Buckets, limit: number): number {
  const total = totalOf(buckets)
  const index = buckets.findIndex(([upTo]) => upTo >= limit)
  const [[from, below] = [0, 0], [to, within] = [limit, total]] = [buckets[index - 1], buckets[index]]
  const [aboveFrom, aboveTo] = [Math.max(0, total - below), Math.max(0, total - within)]
  // Past the last finite bound, nothing shows that a request was in time.
  if (to === Number.POSITIVE_INFINITY) return aboveFrom
  if (to === limit || aboveFrom <= aboveTo) return aboveTo
  const soFar = from > 0 ? (aboveFrom / total) ** ((to - from) / from) : 1
  const fall = Math.max(Math.min(LAST_FALL, soFar), aboveTo / aboveFrom)
  return aboveFrom * fall ** ((limit - from) / (to - from))
}

/** How many are in buckets that lie wholly above a limit. */
export function countSurelyAbove(buckets: Buckets, limit: number): number {
  return Math.max(0, totalOf(buckets) - (buckets.find(([upTo]) => upTo >= limit)?.[1] ?? 0))
}

/** As `histogram_quantile`. */
export function quantileOf(buckets: Buckets, share: number): number {
  const rank = share * totalOf(buckets)
  const index = buckets.findIndex(([, count]) => count >= rank)
  const [[from, below] = [0, 0], [to, within] = [0, 0]] = [buckets[index - 1], buckets[index]]
  return to === Number.POSITIVE_INFINITY || within === below
    ? from
    : from + ((to - from) * (rank - below)) / (within - below)
}
