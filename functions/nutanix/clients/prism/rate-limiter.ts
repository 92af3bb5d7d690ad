export type Headers = Readonly<Record<string, string | string[] | undefined>>

/** Leaves room below the rate limit, as calls arrive less evenly than they are sent. */
const MARGIN = 1.05
/** Work starts a little slower than calls may leave, so that a queue for turns can drain. */
const SLACK = 1.08
/** A wait this short is not worth requeueing for. */
const SOON_MS = 250
const FORGET_MS = 60_000
const LONGEST_PAUSE_MS = 15 * 60_000

function numberIn(headers: Headers, name: string): number | undefined {
  const text = String(headers[name] ?? '').trim()
  return /^\d+(\.\d+)?$/.test(text) ? Number(text) : undefined
}

/** How long Prism asks a throttled caller to wait. */
export function pauseIn(headers: Headers, now: number): number {
  const seconds = numberIn(headers, 'retry-after')
  const asked = seconds === undefined ? Date.parse(String(headers['retry-after'])) - now : seconds * 1000
  const period = (numberIn(headers, 'x-api-ratelimit-refresh-period-seconds') ?? 1) * 1000
  return Math.min(Math.max(0, Number.isNaN(asked) ? period : asked), LONGEST_PAUSE_MS)
}

interface Lane {
  intervalMs: number
  nextCallAt: number
  nextStartAt: number
}

/** Spaces the calls of each operation to the limit that Prism announces for it. It only ever delays a call. */
export class RateLimiter {
  readonly #lanes = new Map<string, Lane>()
  readonly #bookings = new Map<string, number>()

  isLimited(operation: string): boolean {
    return this.#lane(operation).intervalMs > 0
  }

  observe(operation: string, headers: Headers): void {
    const limit = numberIn(headers, 'x-api-ratelimit-limit')
    const seconds = numberIn(headers, 'x-api-ratelimit-refresh-period-seconds') ?? 1
    if (limit) this.#lane(operation).intervalMs = Math.min(((seconds * 1000) / limit) * MARGIN, LONGEST_PAUSE_MS)
  }

  hold(operation: string, until: number): void {
    const lane = this.#lane(operation)
    lane.nextCallAt = Math.max(lane.nextCallAt, until)
  }

  /** The wait for the next turn. The turn is taken unless the wait is longer than the caller's patience. */
  take(operation: string, now: number, patienceMs: number): number {
    const lane = this.#lane(operation)
    const waitMs = Math.max(0, lane.nextCallAt - now)
    if (waitMs <= patienceMs && lane.intervalMs > 0) lane.nextCallAt = now + waitMs + lane.intervalMs
    return waitMs
  }

  /**
   * Reserves a start for work that leads to one call of the operation, and returns how long it should wait. Without
   * this, many new machines would fill every worker while those further along waited behind them.
   */
  book(operation: string, who: string, now: number): number {
    const lane = this.#lane(operation)
    for (const [other, at] of this.#bookings) if (at < now - FORGET_MS) this.#bookings.delete(other)
    let at = this.#bookings.get(who)
    if (at === undefined) {
      if (lane.intervalMs === 0) return 0
      at = Math.max(now, lane.nextStartAt)
      lane.nextStartAt = at + lane.intervalMs * SLACK
    }
    if (at - now > SOON_MS) {
      this.#bookings.set(who, at)
      return Math.ceil(at - now)
    }
    this.#bookings.delete(who)
    return 0
  }

  #lane(operation: string): Lane {
    const lane = this.#lanes.get(operation) ?? { intervalMs: 0, nextCallAt: 0, nextStartAt: 0 }
    this.#lanes.set(operation, lane)
    return lane
  }
}
