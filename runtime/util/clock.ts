export type Cancel = () => void

/** Time, passed in so that tests can hold or move it. */
export interface Clock {
  /** Milliseconds since the epoch. Can jump when the system's time is set. */
  now(): number
  /** Milliseconds since an arbitrary start. Never jumps, so leases and rate limits measure with it. */
  elapsed(): number
  after(ms: number, callback: () => void): Cancel
}

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1

export const systemClock: Clock = {
  now: () => Date.now(),
  elapsed: () => performance.now(),
  after(ms, callback) {
    let timer: NodeJS.Timeout
    const arm = (remaining: number): void => {
      timer =
        remaining > LONGEST_TIMER_MS
          ? setTimeout(arm, LONGEST_TIMER_MS, remaining - LONGEST_TIMER_MS)
          : setTimeout(callback, Math.max(0, remaining))
    }
    arm(ms)
    return () => clearTimeout(timer)
  },
}

/** Resolves after `ms`, or as soon as `signal` aborts. Never rejects. */
export function sleep(clock: Clock, ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve()
    const finish = (): void => {
      cancel()
      signal?.removeEventListener('abort', finish)
      resolve()
    }
    const cancel = clock.after(ms, finish)
    signal?.addEventListener('abort', finish)
  })
}
