import { exponentialDelay } from '../util/backoff.ts'
import { type Clock, sleep } from '../util/clock.ts'
import { formatDuration } from '../util/duration.ts'
import { UnavailableError } from './bridge-client.ts'

/** Long enough for a bridge's Pod to be replaced, and within the margin of a generated CronJob's deadline. */
const PATIENCE_MS = 180_000
const SHORTEST_PAUSE_MS = 100
const LONGEST_PAUSE_MS = 2000

/** Repeats a call to a bridge through a failover. `onRetry` hears of the first failure. */
export async function patiently<T>(clock: Clock, call: () => Promise<T>, onRetry: (error: Error) => void): Promise<T> {
  const giveUpAt = clock.elapsed() + PATIENCE_MS
  for (let failures = 0; ; failures++) {
    try {
      return await call()
    } catch (error) {
      if (!(error instanceof UnavailableError)) throw error
      if (clock.elapsed() >= giveUpAt) throw new Error(`gave up after ${formatDuration(PATIENCE_MS)}`, { cause: error })
      if (failures === 0) onRetry(error)
      await sleep(clock, exponentialDelay(failures, SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS))
    }
  }
}
