import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { parse } from 'csv-parse/sync'
import type { Request } from './load.ts'
import { timeReader } from './trace-time.ts'

/** Matched against a header in lower case, without spaces or punctuation. */
const COLUMNS = [
  /^(timestamp|time|datetime|date|ts|arriv(al|ed)(time|at)?|starttime|createdat|epoch)(utc|s|sec|seconds|ms|millis|milliseconds|us|ns)?$/,
  /^(num|n)?(context|prompt|input|request|prefill)(tokens?|len|length)?(count)?$/,
  /^(num|n)?(generated|generation|output|completion|response|decode)(tokens?|len|length)?(count)?$/,
]
/** A column by which one row stands for many requests, as in a dashboard's export. */
const MANY_REQUESTS =
  /^((request|req|quer(y|ie))s?(per)?(sec(ond)?|min(ute)?|hour|rate|count)|requests|numrequests|reqs|[rq]p[sm]|(arrival)?rate)$/
const DELIMITERS = [',', ';', '\t', '|', ' ']
const HEADER_WITHIN_LINES = 50
const MOST_TOKENS = 10_000_000
const LONGEST_DAYS = 31
const LONGEST_MS = LONGEST_DAYS * 86_400_000
const PROGRESS_ROWS = 250_000

interface Row {
  readonly line: number
  readonly monthFirst: number
  readonly dayFirst: number
  readonly prompt: number
  readonly output: number
}

const plain = (cell: string): string => cell.toLowerCase().replace(/[^a-z]/g, '')

function decode(bytes: Uint8Array): string {
  // DOS tools end a file with Ctrl-Z.
  return legacyHookDecode(bytes)
    .replace(/\r+\n?/g, '\n')
    .replaceAll('\x1a', '')
}

function findHeader(text: string): { line: number; delimiter: string; columns: number[]; names: string[] } {
  for (const [index, line] of text.split('\n', HEADER_WITHIN_LINES).entries()) {
    for (const delimiter of DELIMITERS) {
      const names = line.split(delimiter).map(plain)
      const columns = COLUMNS.map((form) => names.findIndex((name) => form.test(name)))
      if (!columns.includes(-1)) return { line: index + 1, delimiter, columns, names }
    }
  }
  throw new Error(
    `line 1: no header in the first ${HEADER_WITHIN_LINES} lines names a time, prompt tokens and generated tokens, as TIMESTAMP,ContextTokens,GeneratedTokens does`,
  )
}

function tokensIn(text: string, what: string, line: number, delimiter: string): number {
  // A dot groups thousands only where the comma is the decimal mark, and those files have semicolons.
  const isGrouped =
    /^\d{1,3}([,'’\s]\d{3})+(\.0+)?$/.test(text) || (delimiter === ';' && /^\d{1,3}(\.\d{3})+(,0+)?$/.test(text))
  const digits = isGrouped ? text.replace(/[.,]0{1,2}$/, '').replace(/\D/g, '') : text.replace(',', '.')
  const value = /^\+?\d+(\.\d+)?(e\+?\d+)?$/i.test(digits) ? Number(digits) : Number.NaN
  if (Number.isInteger(value) && value <= MOST_TOKENS) return value
  throw new Error(
    `line ${line}: ${what} is ${JSON.stringify(text.slice(0, 60))}: expected a whole number from 0 to ${MOST_TOKENS}`,
  )
}

/** Reads a CSV trace as requests in order of arrival, timed from the first to the millisecond. */
export function parseTrace(bytes: Uint8Array, progress?: (message: string) => void): Request[] {
  const text = decode(bytes)
  if (text.slice(0, 2).includes('\0'))
    throw new Error('line 1: it holds NUL bytes, as UTF-16 with no byte-order mark does: save it as UTF-8')
  const { line: headerLine, delimiter, columns, names } = findHeader(text)
  const readTime = timeReader(names[columns[0] ?? 0] ?? '')
  const many = names.findIndex((name) => MANY_REQUESTS.test(name))
  const rows: Row[] = []
  const readRow = (cells: string[], line: number): void => {
    const [time = '', prompt = '', output = ''] = columns.map((column) => cells[column]?.trim() ?? '')
    if (cells.every((cell) => cell.trim() === '')) return
    const [monthFirst, dayFirst] = readTime(time)
    if (!Number.isFinite(monthFirst) && !Number.isFinite(dayFirst)) {
      // Files that were joined repeat their header.
      if (cells.map(plain).join() === names.join()) return
      throw new Error(
        `line ${line}: the time is ${JSON.stringify(time.slice(0, 60))}: expected a date and time such as 2024-01-31 09:00:00.25, an epoch time, or seconds from the start`,
      )
    }
    if (cells.slice(names.length).some((cell) => cell.trim() !== ''))
      throw new Error(
        `line ${line}: it has ${cells.length} fields and the header has ${names.length}: quote values that hold the separator`,
      )
    if (many >= 0 && Number(cells[many]?.replace(',', '.')) !== 1)
      throw new Error(
        `line ${line}: column ${many + 1} gives a rate or a count of requests, but one row must be one request: export the requests themselves, or remove that column if each row is one`,
      )
    rows.push({
      line,
      monthFirst,
      dayFirst,
      prompt: tokensIn(prompt, 'the number of prompt tokens', line, delimiter),
      output: tokensIn(output, 'the number of generated tokens', line, delimiter),
    })
    if (rows.length % PROGRESS_ROWS === 0) progress?.(`Read ${rows.length} requests`)
  }
  parse(text, {
    delimiter,
    from_line: headerLine + 1,
    relax_column_count: true,
    relax_quotes: true,
    ltrim: delimiter === ',' || delimiter === ';',
    comment: '#',
    comment_no_infix: true,
    on_record: (cells: string[], { lines }) => void readRow(cells, lines),
  })
  if (rows.length === 0) throw new Error(`line ${headerLine}: no requests follow the header`)
  return inOrder(rows)
}

function inOrder(rows: readonly Row[]): Request[] {
  const spans = (['monthFirst', 'dayFirst'] as const)
    .filter((order) => rows.every((row) => Number.isFinite(row[order])))
    .map((order) => {
      const first = rows.reduce((a, b) => (b[order] < a[order] ? b : a))
      const last = rows.reduce((a, b) => (b[order] > a[order] ? b : a))
      return { order, first, last, ms: last[order] - first[order] }
    })
    .sort((a, b) => a.ms - b.ms)
  const [span, other] = spans
  if (!span)
    throw new Error(
      `line ${rows.find((row) => Number.isNaN(row.monthFirst))?.line}: this date has the day first, and others the month: write them as 2024-01-31`,
    )
  const { order, first, last, ms } = span
  if (ms > LONGEST_MS)
    throw new Error(`line ${last.line}: its time is more than ${LONGEST_DAYS} days after that of line ${first.line}`)
  if (other && other.ms !== ms && other.ms <= LONGEST_MS)
    throw new Error(`line ${last.line}: its date could have the day or the month first: write dates as 2024-01-31`)
  // A spreadsheet's serial dates for the years 2000 to 2100, which would pass for seconds.
  if (first[order] >= 36_526_000 && last[order] < 73_051_000 && ms <= LONGEST_DAYS * 1000)
    throw new Error(
      `line ${first.line}: the time looks like a spreadsheet's count of days: format the column as a date and time`,
    )
  return rows
    .map((row) => ({ at: (row[order] - first[order]) / 1000, prompt: row.prompt, output: Math.max(1, row.output) }))
    .sort((a, b) => a.at - b.at || a.prompt - b.prompt || a.output - b.output)
}
