import type { Cancel, Clock } from '../util/clock.ts'
import { type Duration, toMilliseconds } from '../util/duration.ts'

/** A clock that stands still until it is moved. */
export interface FixedClock extends Clock {
  /** Jumps ahead, and sets off the schedules and delayed runs that have fallen due. */
  advance(by: Duration): void
}

/** A clock for `sandbox.run` that moves only on `advance`. */
export function fixedClock(start: Date | string = '2030-01-01T00:00:00Z'): FixedClock {
  let now = new Date(start).getTime()
  if (Number.isNaN(now)) throw new TypeError(`"${start}" is not a time`)
  const timers = new Set<{ readonly at: number; readonly callback: () => void }>()
  return {
    now: () => now,
    elapsed: () => now,
    after(ms, callback): Cancel {
      const timer = { at: now + ms, callback }
      timers.add(timer)
      if (ms <= 0) setImmediate(() => timers.delete(timer) && callback())
      return () => void timers.delete(timer)
    },
    advance(by) {
      now += toMilliseconds(by, 'the step')
      const due = [...timers].filter(({ at }) => at <= now).sort((a, b) => a.at - b.at)
      for (const timer of due) if (timers.delete(timer)) timer.callback()
    },
  }
}
