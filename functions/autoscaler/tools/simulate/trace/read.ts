import { basename } from 'node:path'
import type { Load } from '../load.ts'
import type { Window } from '../window.ts'
import { Collector } from './collector.ts'
import { csvTable, HEADER_WITHIN_LINES } from './csv.ts'
import { isJson, JSON_LINES } from './json-lines.ts'
import { chooseLayout } from './layout.ts'
import { linesOf } from './lines.ts'
import { ModelFilter } from './models.ts'
import { type TraceOptions, UNIT_MS } from './options.ts'
import { rowReader } from './row-reader.ts'
import { SAMPLE_ROWS } from './sample.ts'
import type { Row, Table } from './table.ts'
import { checkReading, describeReading } from './taken.ts'

export interface Trace {
  /** Timed from the first request, to the millisecond. */
  readonly load: Load
  readonly taken: ReturnType<typeof describeReading>
}

const PROGRESS_ROWS = 1_000_000
/** By this many rows a message can name most models, and a long file has not been read in vain. */
const CHECK_ROWS = 100_000
/** Rows that hold their prompts are large, so fewer of them are sampled. */
const SAMPLE_CHARACTERS = 32_000_000

/** Takes batches until they hold enough, and leaves the rest to be read. */
async function take<T>(batches: AsyncIterator<T[]>, isEnough: (items: T[]) => boolean): Promise<T[]> {
  let items: T[] = []
  while (!isEnough(items)) {
    const { done, value } = await batches.next()
    if (done) break
    items = items.concat(value)
  }
  return items
}

/** Reads a trace in CSV or JSON Lines, plain or in gzip, in one pass. */
export async function readTrace(
  file: string,
  options: TraceOptions & Window = {},
  progress?: (message: string) => void,
): Promise<Trace> {
  const lines = linesOf(file)

  async function readAs<Fields>(table: Table<Fields>, firstLines: string[]): Promise<Trace> {
    let [line, characters, count] = [0, 0, 0]
    function rowsIn(batch: readonly string[]): Row<Fields>[] {
      const rows: Row<Fields>[] = []
      for (const text of batch) {
        const row = table.rowAt(text, ++line)
        if (row) rows.push(row)
        characters += text.length
      }
      return rows
    }
    async function* allRows(): AsyncGenerator<Row<Fields>[]> {
      yield rowsIn(firstLines)
      for await (const batch of lines) yield rowsIn(batch)
      table.end()
    }

    const batches = allRows()
    const firstRows = await take(
      batches,
      ({ length }) => length >= SAMPLE_ROWS || (length > 0 && characters > SAMPLE_CHARACTERS),
    )
    if (firstRows.length === 0) throw new Error(`line ${table.headerLine}: no requests follow the header`)
    const layout = chooseLayout(table, firstRows.slice(0, SAMPLE_ROWS), options)
    const read = rowReader(layout, table.hasDecimalComma)
    const models = new ModelFilter(options.model)
    const collector = new Collector(options, UNIT_MS[layout.unit.unit], options.dateOrder)
    function collect(rows: readonly Row<Fields>[]): void {
      for (const row of rows) {
        const entry = read(row)
        collector.add(entry, models.takes(entry))
        if (++count % CHECK_ROWS > 0) continue
        models.checkOnlyOne()
        collector.checkSpan()
        if (count % PROGRESS_ROWS === 0) progress?.(`Read ${count} rows`)
      }
    }
    collect(firstRows)
    for await (const rows of batches) collect(rows)

    models.checkOnlyOne()
    models.checkFound()
    const reading = {
      ...collector.finish(),
      format: table.format,
      layout,
      model: models.name,
      otherModels: models.others,
    }
    checkReading(reading, options)
    return { load: reading.load, taken: describeReading(basename(file), reading) }
  }

  try {
    const first = await take(lines, ({ length }) => length >= HEADER_WITHIN_LINES)
    return await (isJson(first) ? readAs(JSON_LINES, first) : readAs(csvTable(first, options), first))
  } finally {
    await lines.return(undefined)
  }
}
