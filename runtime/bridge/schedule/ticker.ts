import { Cron } from 'croner'
import type { Timing } from '../../protocol/description.ts'
import type { Cancel, Clock } from '../../util/clock.ts'

/** Gives the first tick after `now`, knowing the last one. */
export type NextTick = (last: number, now: number) => number

/** Throws at once if the expression or the zone is invalid. */
export function tickTimes(name: string, timing: Timing): NextTick {
  try {
    const cron = new Cron('cron' in timing ? timing.cron : '* * * * *', { timezone: timing.timeZone })
    if (!cron.nextRun()) throw new Error('it never comes')
    if ('cron' in timing)
      return (last, now) => cron.nextRun(new Date(Math.max(last, now)))?.getTime() ?? Number.POSITIVE_INFINITY
  } catch (cause) {
    throw new Error(`the schedule ${'cron' in timing ? `"${timing.cron}" ` : ''}of ${name} is invalid`, { cause })
  }
  const { everyMs } = timing
  // Counted from the last tick so that the period does not drift; from now if the clock was set back.
  return (last, now) => (now < last ? now + everyMs : latestTick(timing, last, now) + everyMs)
}

/** What to remember as the last tick once every tick up to `now` is dealt with. A period keeps its phase. */
export function latestTick(timing: Timing, last: number, now: number): number {
  if ('cron' in timing || now < last) return Math.max(last, now)
  return last + Math.floor((now - last) / timing.everyMs) * timing.everyMs
}

/** Whether a tick has fallen since `last`, at most `deadlineMs` ago. */
export function hasMissedTick(next: NextTick, last: number, now: number, deadlineMs: number | undefined): boolean {
  return next(last, deadlineMs === undefined ? last : Math.max(last, now - deadlineMs - 1)) <= now
}

/** Calls `tick` with the time of each tick that follows `last`. */
export class Ticker {
  #nextAt = 0
  #cancel: Cancel | undefined

  constructor(next: NextTick, last: number, clock: Clock, tick: (at: number) => void) {
    const arm = (after: number): void => {
      const now = clock.now()
      const at = next(after, now)
      this.#nextAt = at
      this.#cancel = clock.after(at - now, () => {
        arm(at)
        tick(at)
      })
    }
    arm(last)
  }

  get nextAt(): number {
    return this.#nextAt
  }

  stop(): void {
    this.#cancel?.()
  }
}
