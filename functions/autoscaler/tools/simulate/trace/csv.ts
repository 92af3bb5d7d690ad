import { FieldSplitter } from './fields.ts'
import { findNamed, plain, timeRank, tokenRank } from './names.ts'
import type { TraceOptions } from './options.ts'
import type { Table } from './table.ts'

export const HEADER_WITHIN_LINES = 50
const DELIMITERS = [',', ';', '\t', '|', ' ']
const LONGEST_HEADER = 100_000

interface Header {
  readonly line: number
  readonly delimiter: string
  readonly names: readonly string[]
}

/** How many of the three columns these would name. A column that is given by its position must not hold a number. */
function fitOf(names: readonly string[], options: TraceOptions): number {
  const has = (given: string | undefined, rank: (name: string) => number): boolean =>
    given === undefined
      ? names.some((name) => rank(name) > 0)
      : findNamed(names, given).some((index) => !/^[\d\W]*$/.test(names[index] ?? '') || names[index] === given)
  return [
    has(options.timeColumn, timeRank),
    has(options.promptColumn, (name) => tokenRank(name, 'prompt')),
    has(options.outputColumn, (name) => tokenRank(name, 'output')),
  ].filter(Boolean).length
}

/** The first of the lines that fit best, so that an error can list the columns of one that falls short. */
function findHeader(lines: readonly string[], options: TraceOptions): Header {
  const candidates = lines.slice(0, HEADER_WITHIN_LINES).flatMap((text, index) =>
    (text.length > LONGEST_HEADER ? [] : DELIMITERS).map((delimiter) => {
      const names = (new FieldSplitter(delimiter).split(text, 0) ?? []).map((name) => name.trim())
      // A title in words can name all three, as "Time of input and output" does.
      const fit = names.length < 2 ? 0 : fitOf(names, options) - (delimiter === ' ' ? 1.5 : 0)
      return { line: index + 1, delimiter, names, fit }
    }),
  )
  const [best] = candidates.sort((a, b) => b.fit - a.fit)
  if (best && best.fit > 0) return best
  if (lines.every((line) => line.trim() === '')) throw new Error('it is empty')
  throw new Error(
    `line 1: no header in the first ${HEADER_WITHIN_LINES} lines names a time, prompt tokens and generated tokens, as TIMESTAMP,ContextTokens,GeneratedTokens does. A trace is CSV or JSON Lines, plain or in gzip: name its columns with --time-column, --prompt-column and --output-column`,
  )
}

const isBlank = (field: string): boolean => field.trim() === ''

export function csvTable(firstLines: readonly string[], options: TraceOptions): Table<readonly string[]> {
  const { line: headerLine, delimiter, names } = findHeader(firstLines, options)
  const splitter = new FieldSplitter(delimiter)
  const header = names.map(plain).join()
  /** A row may begin with an id such as #17, or with a spreadsheet's #N/A. Before a time, the sign comments it out. */
  const isComment = (text: string): boolean =>
    !/^#\w/.test(text) ||
    (/^#\d/.test(text) && timeRank(names[0] ?? '') > 0) ||
    text.split(delimiter).length < names.length
  /** Files that were joined repeat their header. The first test spares the rows the cost of the second. */
  const isHeader = (fields: readonly string[]): boolean =>
    fields[1]?.trim() === names[1] && fields.map(plain).join() === header
  return {
    format: 'CSV',
    headerLine,
    hasDecimalComma: delimiter === ';',
    rowAt(text, line) {
      if (line <= headerLine) return undefined
      if (!splitter.isWithinQuotes && (text.startsWith('#') ? isComment(text) : text.startsWith('```')))
        return undefined
      const fields = splitter.split(text, line)
      if (!fields || fields.every(isBlank) || isHeader(fields)) return undefined
      if (fields.length > names.length && !fields.slice(names.length).every(isBlank))
        throw new Error(
          `line ${splitter.line}: it has ${fields.length} fields and the header has ${names.length}: quote values that hold the separator`,
        )
      return { line: splitter.line, fields }
    },
    columnsOf: () => names.map((name, index) => ({ name, read: (fields) => fields[index]?.trim() ?? '' })),
    end() {
      if (splitter.isWithinQuotes) splitter.refuse()
    },
  }
}
