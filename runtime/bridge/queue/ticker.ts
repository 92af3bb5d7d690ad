import { Cron } from 'croner'
import type { Timing } from '../../protocol/description.ts'
import type { Cancel, Clock } from '../../util/clock.ts'

/** Gives the first tick after `now`, knowing the last one. Throws at once if the expression or the zone is invalid. */
export function tickTimes(name: string, timing: Timing): (last: number, now: number) => number {
  if ('everyMs' in timing) {
    const { everyMs } = timing
    // Counted from the last tick so that the period does not drift; from now if the clock was set back.
    return (last, now) => (now < last ? now + everyMs : last + (Math.floor((now - last) / everyMs) + 1) * everyMs)
  }
  try {
    const cron = new Cron(timing.cron, { timezone: timing.timeZone })
    if (!cron.nextRun()) throw new Error('it never comes')
    return (last, now) => cron.nextRun(new Date(Math.max(last, now)))?.getTime() ?? Number.POSITIVE_INFINITY
  } catch (cause) {
    throw new Error(`the schedule "${timing.cron}" of ${name} is invalid`, { cause })
  }
}

/** Calls `tick` on a schedule. Ticks that were missed are not made up. */
export class Ticker {
  #nextAt = 0
  #cancel: Cancel | undefined

  constructor(name: string, timing: Timing, clock: Clock, tick: () => void) {
    const next = tickTimes(name, timing)
    const arm = (last: number): void => {
      const now = clock.now()
      this.#nextAt = next(last, now)
      this.#cancel = clock.after(this.#nextAt - now, () => {
        arm(this.#nextAt)
        tick()
      })
    }
    arm(clock.now())
  }

  get nextAt(): number {
    return this.#nextAt
  }

  stop(): void {
    this.#cancel?.()
  }
}
