import { dateReader, isReadable, type Readings, UNREADABLE } from './dates.ts'
import type { Layout } from './layout.ts'
import { columnNumbers, isAbsent, numberIn, tokensIn } from './numbers.ts'
import { UNIT_MS } from './options.ts'
import { type Cell, quoted, type Row } from './table.ts'

/** What one row says. */
export interface Entry {
  readonly line: number
  readonly time: Readings
  readonly model: string
  readonly prompt: number
  readonly output: number
  /** It was refused or failed, and has no token counts. */
  readonly isRejected: boolean
}

const FAILED = /^([45]\d\d|err|fail|reject|refus|denied|throttl|rate.?limit|time.?out)/i
const HALF_A_DAY_MS = 43_200_000

function timeReader<Fields>(layout: Layout<Fields>, hasDecimalComma: boolean): (row: Row<Fields>) => Readings {
  const { time, date, timeKind, unit } = layout
  const [readDate, unitMs] = [dateReader(), UNIT_MS[unit.unit]]
  const numberAt = columnNumbers(time.values, hasDecimalComma, unitMs < UNIT_MS.s)
  const readNumber = (cell: Cell, line: number): Readings => {
    const ms = Math.round(numberAt(cell, line) * unitMs)
    return Number.isFinite(ms) ? [ms, ms] : UNREADABLE
  }
  let before: number | undefined
  return ({ line, fields }) => {
    const cell = date ? `${date.read(fields) || '?'} ${time.read(fields)}` : time.read(fields)
    const readings = typeof cell === 'string' && cell.includes(':') ? readDate(cell) : readNumber(cell, line)
    if (!isReadable(readings))
      throw new Error(
        `line ${line}: the time is ${quoted(cell)}: expected a date and time such as 2024-01-31 09:00:00.25, an epoch time, or seconds from the start. If ${quoted(time.name)} is the wrong column, name another with --time-column`,
      )
    if (timeKind === 'clock' && !date) {
      if (Math.abs(readings[0] - (before ?? readings[0])) > HALF_A_DAY_MS)
        throw new Error(
          `line ${line}: the times have no date, and may cross midnight here: give one with --date-column`,
        )
      before = readings[0]
    }
    return readings
  }
}

export function rowReader<Fields>(layout: Layout<Fields>, hasDecimalComma: boolean): (row: Row<Fields>) => Entry {
  const readTime = timeReader(layout, hasDecimalComma)
  return (row) => {
    const { line, fields } = row
    const time = readTime(row)
    for (const { column, position, isRate } of layout.many) {
      const cell = column.read(fields)
      // One a second is sixty requests in a row that stands for a minute.
      if (!isAbsent(cell) && (isRate || numberIn(cell) !== 1))
        throw new Error(
          `line ${line}: column ${position} gives a rate or a count of requests (${quoted(column.name)}), but one row must be one request: export the requests themselves, use --from-prometheus, or give --rows-are-requests if each row is one`,
        )
    }
    const prompt = tokensIn(layout.prompt.read(fields), 'prompt', line, hasDecimalComma)
    const output = tokensIn(layout.output.read(fields), 'generated', line, hasDecimalComma)
    const hasFailed =
      output === 0 && (prompt === 0 || layout.failsWithZero || FAILED.test(`${layout.status?.read(fields)}`))
    return {
      line,
      time,
      model: layout.model ? `${layout.model.read(fields)}` : '',
      prompt: prompt ?? 0,
      output: output ?? 0,
      isRejected: prompt === undefined || output === undefined || hasFailed,
    }
  }
}
