import { Cron } from 'croner'

/** When cycles are scheduled: a period in milliseconds, or a cron expression. */
export interface Timing {
  readonly interval: number | string
  readonly timeZone: string
}

/** The gaps between ticks that are looked at to find a cron expression's period. */
const SAMPLED_GAPS = 32
/** A burst of ticks that ends sooner is too short for a scale-down delay to pass, and so counts as one tick. */
const SHORTEST_STRETCH_MS = 15 * 60_000
/** For an expression that has no two ticks left. */
const YEAR_MS = 365 * 86_400_000

export function isCronExpression(text: string): boolean {
  try {
    // The library also takes a single date, which has one tick.
    return /^@|\s/.test(text) && new Cron(text).nextRuns(2).length === 2
  } catch {
    return false
  }
}

/** The time by which a tick has followed `time`. */
export function nextTickBy({ interval, timeZone }: Timing, time: number): number {
  if (typeof interval === 'number') return time + interval
  return new Cron(interval, { timezone: timeZone }).nextRun(new Date(time))?.getTime() ?? Number.POSITIVE_INFINITY
}

/** The time between cycles. For a cron expression it is the pace while it ticks, so a night or a weekend is a pause. */
export function periodOf({ interval, timeZone }: Timing, now: number): number {
  if (typeof interval === 'number') return interval
  const ticks = new Cron(interval, { timezone: timeZone }).nextRuns(SAMPLED_GAPS + 1, new Date(now)).map(Number)
  const gaps = ticks.slice(1).map((at, index) => at - (ticks[index] ?? at))
  return gaps.toSorted((a, b) => a - b).find((pace) => isKeptUp(pace, gaps)) ?? YEAR_MS
}

function isKeptUp(pace: number, gaps: readonly number[]): boolean {
  let [count, lengthMs] = [0, 0]
  for (const gap of gaps) {
    count = gap <= pace ? count + 1 : 0
    lengthMs = gap <= pace ? lengthMs + gap : 0
    // One pause in the sample leaves at least this many gaps on one side of it.
    if (lengthMs >= SHORTEST_STRETCH_MS || count >= SAMPLED_GAPS / 2) return true
  }
  return false
}
