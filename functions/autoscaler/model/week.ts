export const DAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'] as const

const MINUTE_MS = 60_000
const DAY_MINUTES = 1440

/** A time that recurs each week, by a wall clock. */
export interface WeeklyWindow {
  readonly timeZone: string
  /** Those on which it starts. All by default. */
  readonly days?: readonly (typeof DAYS)[number][] | undefined
  /** `HH:MM`. */
  readonly start: string
  readonly end: string
}

/** Making one takes a hundred times as long as using it. There are only a few hundred zones. */
const clocks = new Map<string, Intl.DateTimeFormat>()

function clockIn(timeZone: string): Intl.DateTimeFormat {
  const fields = { weekday: 'short', hour: 'numeric', minute: 'numeric', hourCycle: 'h23' } as const
  const clock = clocks.get(timeZone) ?? new Intl.DateTimeFormat('en-US', { timeZone, ...fields })
  clocks.set(timeZone, clock)
  return clock
}

export function isTimeZone(timeZone: string): boolean {
  try {
    // Loading the zone data slows a cold start, and the default needs no check.
    return timeZone === 'UTC' || Boolean(clockIn(timeZone))
  } catch {
    return false
  }
}

function wallClock(timeZone: string, time: number): { day: number; minute: number } {
  const parts = clockIn(timeZone).formatToParts(time)
  const part = (wanted: string): string | undefined => parts.find(({ type }) => type === wanted)?.value
  return {
    day: (DAYS as readonly string[]).indexOf(part('weekday') ?? ''),
    minute: 60 * Number(part('hour')) + Number(part('minute')),
  }
}

function minuteOf(timeOfDay: string): number {
  const [hours = 0, minutes = 0] = timeOfDay.split(':').map(Number)
  return 60 * hours + minutes
}

export function isOpenAt({ timeZone, days = DAYS, start, end }: WeeklyWindow, time: number): boolean {
  const { day, minute } = wallClock(timeZone, time)
  const [from, to] = [minuteOf(start), minuteOf(end)]
  const startsOn = (index: number): boolean => days.some((each) => each === DAYS.at(index))
  if (from < to) return startsOn(day) && minute >= from && minute < to
  return (startsOn(day) && minute >= from) || (startsOn(day - 1) && minute < to)
}

/**
 * The next times at which the wall clock shows its start and its end, on any day. They are wrong across a change of
 * daylight saving time, and right again once that has passed.
 */
export function nextEdges({ timeZone, start, end }: WeeklyWindow, time: number): number[] {
  const { minute } = wallClock(timeZone, time)
  const minutesTo = (edge: string): number => (minuteOf(edge) - minute + DAY_MINUTES) % DAY_MINUTES || DAY_MINUTES
  return [start, end].map((edge) => time - (time % MINUTE_MS) + minutesTo(edge) * MINUTE_MS)
}
