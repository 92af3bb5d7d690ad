import { exponentialDelay } from '../../util/backoff.ts'
import type { Clock } from '../../util/clock.ts'

export interface RetryPolicy {
  readonly baseDelayMs: number
  readonly maxDelayMs: number
  readonly bucketSize: number
  readonly perSecond: number
}

/**
 * How long a failed key waits: its own exponential backoff, or its turn at a token bucket that all keys share,
 * whichever is longer. The first spares one broken object; the second spares the cluster when all of them fail.
 */
export function rateLimiter(policy: RetryPolicy, clock: Clock): (earlierFailures: number) => number {
  const { baseDelayMs, maxDelayMs, bucketSize, perSecond } = policy
  let tokens = bucketSize
  let countedAt = clock.elapsed()
  return (earlierFailures) => {
    const now = clock.elapsed()
    // A retry that a change overtakes never returns its token, so the debt is capped or it could grow without end.
    const deepestDebt = (Math.max(maxDelayMs, 1000) / 1000) * perSecond
    tokens = Math.max(Math.min(bucketSize, tokens + ((now - countedAt) / 1000) * perSecond) - 1, -deepestDebt)
    countedAt = now
    return Math.max(exponentialDelay(earlierFailures, baseDelayMs, maxDelayMs), (-tokens / perSecond) * 1000)
  }
}
