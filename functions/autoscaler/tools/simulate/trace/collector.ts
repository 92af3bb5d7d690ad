import { emptyLoad, type Load } from '../load.ts'
import { DAY_MS, LONGEST_DAYS, MOST_REQUESTS, timeOf, type Window } from '../window.ts'
import { chooseReading, Extent, isTooLong } from './extent.ts'
import type { TraceOptions } from './options.ts'
import type { Entry } from './row-reader.ts'
import { sortLoad } from './sort.ts'

export interface Collected {
  readonly load: Load
  /** The times in milliseconds of the first and last request taken. */
  readonly first: number
  readonly last: number
  readonly ofFile: Extent
  /** How dates were read, where the other way gives other dates. */
  readonly dateOrder: TraceOptions['dateOrder']
  readonly rejected: number
  readonly outsideWindow: number
  /** Taken with one generated token, where the file has none. */
  readonly withoutOutput: number
}

/** Memory that is never written to takes no room, so growing in a few large steps wastes nothing, and copies little. */
const GROWTH = 50
const REJECTED = 0xffffffff

/** Gathers the rows of a window into the columns of a load, which are all the memory that grows with a trace. */
export class Collector {
  readonly #window: Window
  readonly #unitMs: number
  readonly #dateOrder: TraceOptions['dateOrder']
  readonly #monthFirst = new Extent()
  readonly #dayFirst = new Extent()
  #rows = emptyLoad(MOST_REQUESTS / GROWTH ** 2)
  /** The days to add to a row if its date turns out to have the day first. */
  #shifts = new Int16Array(this.#rows.at.length)
  #count = 0
  #outside = 0

  constructor(window: Window, unitMs: number, dateOrder: TraceOptions['dateOrder']) {
    this.#window = window
    this.#unitMs = unitMs
    this.#dateOrder = dateOrder
  }

  /** A row that is not wanted still counts towards where the file starts and ends. */
  add({ line, time, prompt, output, isRejected }: Entry, isWanted: boolean): void {
    const monthFirst = time[this.#dateOrder === 'day-first' ? 1 : 0]
    const dayFirst = time[this.#dateOrder === 'month-first' ? 0 : 1]
    if (Number.isNaN(monthFirst) && Number.isNaN(dayFirst))
      throw new Error(`line ${line}: its date cannot be read with --date-order ${this.#dateOrder}`)
    this.#monthFirst.add(monthFirst, line)
    this.#dayFirst.add(dayFirst, line)
    if (!isWanted) return
    if (this.#isOutside(monthFirst, this.#monthFirst) && this.#isOutside(dayFirst, this.#dayFirst)) {
      this.#outside++
      return
    }
    if (this.#count === this.#rows.at.length) this.#grow(line)
    const index = this.#count++
    this.#rows.at[index] = Number.isNaN(monthFirst) ? dayFirst : monthFirst
    this.#rows.prompt[index] = prompt
    this.#rows.output[index] = isRejected ? REJECTED : output
    if (dayFirst - monthFirst) this.#shifts[index] = (dayFirst - monthFirst) / DAY_MS
  }

  /** Throws as soon as the whole file is wanted, and is too long however its dates are read. */
  checkSpan(): void {
    const spans = [this.#monthFirst, this.#dayFirst].filter(({ brokenAt }) => !brokenAt).sort((a, b) => a.ms - b.ms)
    const [span] = spans
    if (span && isTooLong(span.ms) && !this.#window.from && !this.#window.to)
      throw new Error(
        `line ${span.lastLine}: its time is more than ${LONGEST_DAYS} days after that of line ${span.firstLine}: take a part with --from and --to, or give --time-unit if the unit is wrong`,
      )
  }

  finish(): Collected {
    this.checkSpan()
    const { from, to } = this.#window
    const ofFile = chooseReading(this.#monthFirst, this.#dayFirst, from?.kind === 'date' || to?.kind === 'date')
    const isDayFirst = ofFile === this.#dayFirst
    const start = from ? timeOf(from, ofFile.first, ofFile.last, this.#unitMs) : Number.NEGATIVE_INFINITY
    const end = to ? timeOf(to, ofFile.first, ofFile.last, this.#unitMs) : Number.POSITIVE_INFINITY
    const { at, prompt, output } = this.#rows
    let [count, rejected, withoutOutput] = [0, 0, 0]
    for (let index = 0; index < this.#count; index++) {
      const time = (at[index] ?? 0) + (isDayFirst ? (this.#shifts[index] ?? 0) * DAY_MS : 0)
      const generated = output[index] ?? 0
      if (time < start || time >= end) this.#outside++
      else if (generated === REJECTED) rejected++
      else {
        if (generated === 0) withoutOutput++
        at[count] = time
        prompt[count] = prompt[index] ?? 0
        output[count++] = Math.max(1, generated)
      }
    }
    const load = { at: at.subarray(0, count), prompt: prompt.subarray(0, count), output: output.subarray(0, count) }
    sortLoad(load)
    const [first, last] = [load.at[0] ?? 0, load.at.at(-1) ?? 0]
    for (let index = 0; index < count; index++) at[index] = ((at[index] ?? 0) - first) / 1000
    const other = isDayFirst ? this.#monthFirst : this.#dayFirst
    const differs = other.brokenAt !== undefined || other.first !== ofFile.first || other.last !== ofFile.last
    const dateOrder = this.#dateOrder ?? (!differs ? undefined : isDayFirst ? 'day-first' : 'month-first')
    return { load, first, last, ofFile, dateOrder, rejected, outsideWindow: this.#outside, withoutOutput }
  }

  /** Whatever rows follow. They can only move the file's start earlier, and its end later. */
  #isOutside(time: number, { first, last }: Extent): boolean {
    const { from, to } = this.#window
    if (from && from.kind !== 'after' && time < timeOf(from, first, last, this.#unitMs)) return true
    return Number.isNaN(time) || (!!to && to.kind !== 'before' && time >= timeOf(to, first, last, this.#unitMs))
  }

  #grow(line: number): void {
    if (this.#count >= MOST_REQUESTS)
      throw new Error(`line ${line}: more than ${MOST_REQUESTS} requests: take fewer with dates for --from and --to`)
    const [rows, shifts] = [emptyLoad(this.#count * GROWTH), new Int16Array(this.#count * GROWTH)]
    for (const column of ['at', 'prompt', 'output'] as const) rows[column].set(this.#rows[column])
    shifts.set(this.#shifts)
    this.#rows = rows
    this.#shifts = shifts
  }
}
