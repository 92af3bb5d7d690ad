import { DAY_MS, LONGEST_DAYS } from '../window.ts'

/** The earliest and the latest time in a file, under one reading of its dates. */
export class Extent {
  first = Number.POSITIVE_INFINITY
  last = Number.NEGATIVE_INFINITY
  firstLine = 0
  lastLine = 0
  /** The first line that cannot be read this way. */
  brokenAt: number | undefined

  get ms(): number {
    return this.last - this.first
  }

  add(time: number, line: number): void {
    if (Number.isNaN(time)) this.brokenAt ??= line
    if (time < this.first) {
      this.first = time
      this.firstLine = line
    }
    if (time > this.last) {
      this.last = time
      this.lastLine = line
    }
  }
}

export const isTooLong = (ms: number): boolean => ms > LONGEST_DAYS * DAY_MS

/** The reading that the dates allow. `needsDates` is for when more than the time between them matters. */
export function chooseReading(monthFirst: Extent, dayFirst: Extent, needsDates: boolean): Extent {
  const [span, other] = [monthFirst, dayFirst].filter(({ brokenAt }) => !brokenAt).sort((a, b) => a.ms - b.ms)
  if (!span)
    throw new Error(
      `line ${monthFirst.brokenAt}: this date has the day first, and others the month: write them as 2024-01-31`,
    )
  if (!other || (other.ms === span.ms && (other.first === span.first || !needsDates))) return span
  if (isTooLong(other.ms) && !isTooLong(span.ms)) return span
  throw new Error(
    `line ${span.lastLine}: its date could have the day or the month first: give --date-order day-first or month-first`,
  )
}
