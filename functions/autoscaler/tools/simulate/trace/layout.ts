import { findNamed, isModel, isStatus, makerOf, manyIn, type Side, tokenRank } from './names.ts'
import { countIn, isAbsent } from './numbers.ts'
import type { TraceOptions } from './options.ts'
import { ambiguous, missing, namesOf, type Sampled } from './sample.ts'
import { type Column, listed, quoted, type Row, type Table } from './table.ts'
import { chooseDate, chooseTime, kindOf, type TimeKind } from './time-column.ts'
import { chooseUnit, type UnitChoice } from './unit.ts'

/** Which column holds what. */
export interface Layout<Fields> {
  readonly time: Column<Fields> & Sampled
  readonly timeKind: TimeKind | undefined
  readonly unit: UnitChoice
  readonly date: Column<Fields> | undefined
  readonly prompt: Column<Fields>
  readonly output: Column<Fields>
  readonly model: Column<Fields> | undefined
  readonly status: Column<Fields> | undefined
  /** Those by which a row may stand for many requests. */
  readonly many: readonly { readonly column: Column<Fields>; readonly position: number; readonly isRate: boolean }[]
  /** A row with no generated tokens is a failed request, whatever its prompt. */
  readonly failsWithZero: boolean
}

function onlyOne<C extends Sampled>(candidates: readonly C[], what: string, flag: string): C | undefined {
  const [first] = candidates
  if (candidates.some(({ values }) => values.join() !== first?.values.join())) throw ambiguous(what, flag, candidates)
  return first
}

function chooseTokens<C extends Sampled>(columns: readonly C[], side: Side, hasDecimalComma: boolean): C {
  const what = `the number of ${side === 'prompt' ? 'prompt' : 'generated'} tokens`
  const named = columns.filter(({ name }) => tokenRank(name, side) > 0)
  // A column called `prompt` may hold its text.
  const counts = named.filter(
    ({ values }) => 2 * values.filter((cell) => countIn(cell, hasDecimalComma) >= 0).length > values.length,
  )
  const isSure = (column: C): boolean => column.values.length > 0 && /tok/i.test(column.name)
  const candidates = counts.length > 0 ? named.filter((each) => counts.includes(each) || isSure(each)) : named
  const best = Math.max(...candidates.map(({ name }) => tokenRank(name, side)))
  const surest = candidates.filter(({ name }) => tokenRank(name, side) === best)
  const chosen = onlyOne(surest, what, side)
  if (!chosen) throw missing(what, side, columns)
  return chosen
}

export function chooseLayout<Fields>(
  table: Table<Fields>,
  sample: readonly Row<Fields>[],
  options: TraceOptions,
): Layout<Fields> {
  const columns = table.columnsOf(sample).map((column) => ({
    ...column,
    values: sample.map(({ fields }) => column.read(fields)).filter((cell) => !isAbsent(cell)),
  }))
  const names = namesOf(columns)
  const given = (flag: 'time' | 'date' | 'model' | Side): (typeof columns)[number] | undefined => {
    const name = options[`${flag}Column`]
    if (name === undefined) return undefined
    const found = findNamed(names, name).flatMap((index) => columns[index] ?? [])
    if (found.length === 0) throw new Error(`--${flag}-column is ${quoted(name)}, but the columns are ${listed(names)}`)
    return onlyOne(found, `the ${flag}`, flag)
  }

  const time = given('time') ?? chooseTime(columns)
  const prompt = given('prompt') ?? chooseTokens(columns, 'prompt', table.hasDecimalComma)
  const output = given('output') ?? chooseTokens(columns, 'output', table.hasDecimalComma)
  const models = columns.filter(({ name, values }) => isModel(name) && values.length > 0)
  // Two columns of models need not agree where each holds only one, as an alias beside a version does.
  const telling = models.filter(({ values }) =>
    options.model === undefined ? new Set(values).size > 1 : values.includes(options.model),
  )
  const model =
    given('model') ?? (options.allModels ? undefined : (onlyOne(telling, 'the model', 'model') ?? models[0]))
  if (options.model !== undefined && !model) throw missing('the model', 'model', columns)
  const maker = makerOf(names)
  return {
    time,
    timeKind: kindOf(time),
    unit: options.timeUnit ? { unit: options.timeUnit, toldBy: '--time-unit' } : chooseUnit(time, table.format, maker),
    date: given('date') ?? chooseDate(columns, time),
    prompt,
    output,
    model,
    status: columns.find(({ name }) => isStatus(name)),
    many: columns.flatMap((column, index) => {
      const kind = options.rowsAreRequests || [time, prompt, output].includes(column) ? undefined : manyIn(column.name)
      return kind ? { column, position: index + 1, isRate: kind === 'rate' } : []
    }),
    failsWithZero: maker === 'BurstGPT',
  }
}
