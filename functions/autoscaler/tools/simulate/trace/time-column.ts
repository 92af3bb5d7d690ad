import { dateKindOf, dateReader } from './dates.ts'
import { isLaterTime, TIME_RANK, timeRank, unitIn } from './names.ts'
import { numberIn } from './numbers.ts'
import { UNIT_MS } from './options.ts'
import { ambiguous, missing, type Sampled } from './sample.ts'
import type { Cell } from './table.ts'
import { epochUnitOf } from './unit.ts'

export type TimeKind = 'moment' | 'epoch' | 'offset' | 'clock' | 'day'

function kindIn(cell: Cell): TimeKind | undefined {
  const [value, date] = [numberIn(cell), dateKindOf(String(cell))]
  if (Number.isNaN(value)) return date
  if (date === 'day' && String(cell).startsWith('20')) return 'day'
  return epochUnitOf(value) ? 'epoch' : 'offset'
}

/** That of the first value that is a time at all. */
export function kindOf({ values }: Sampled): TimeKind | undefined {
  return values.slice(0, 5).map(kindIn).find(Boolean)
}

function millisecondsOf({ name, values }: Sampled): number[] {
  const readDate = dateReader()
  return values.map((cell) => {
    const value = numberIn(cell)
    if (!Number.isNaN(value)) return value * UNIT_MS[epochUnitOf(value) ?? unitIn(name) ?? 's']
    const [monthFirst, dayFirst] = readDate(String(cell))
    return Number.isNaN(monthFirst) ? dayFirst : monthFirst
  })
}

/** The same times written twice, as a date and as an epoch time. */
function agree(columns: readonly Sampled[]): boolean {
  const [first = [], ...others] = columns.map(millisecondsOf)
  const since = (times: readonly number[], index: number): number => (times[index] ?? 0) - (times[0] ?? 0)
  return others.every(
    (other) =>
      other.length === first.length && first.every((_, row) => Math.abs(since(first, row) - since(other, row)) <= 1),
  )
}

function isRising(column: Sampled): boolean {
  const times = millisecondsOf(column)
  return times.every((time, row) => time >= (times[row - 1] ?? time)) && times[0] !== times.at(-1)
}

/** The column of arrivals, where one plainly is. */
export function chooseTime<C extends Sampled>(columns: readonly C[]): C {
  const all = columns.map((column) => ({ column, rank: timeRank(column.name), kind: kindOf(column) }))
  const named = all.filter(({ rank }) => rank > 0)
  const dated = all.filter(({ column, rank, kind }) =>
    kind === 'epoch' ? rank > 0 || /time|stamp|date|(\b|_)(at|ts)$/i.test(column.name) : kind === 'moment',
  )
  const days = all.filter(({ rank, kind }) => kind === 'day' && rank > 0)
  const ofKind = (wanted: TimeKind): typeof all => named.filter(({ kind }) => kind === wanted)
  const offsets = ofKind('offset')
  const tiers = [
    named.filter(({ rank, kind }) => rank === TIME_RANK.arrival && kind && kind !== 'day'),
    dated.filter(({ rank }) => rank > 0),
    ofKind('clock'),
    // Beside these, a small number is how long the request took, unless it is called a timestamp or rises as one.
    offsets.filter(({ rank, column }) => rank === TIME_RANK.stamp && isRising(column)),
    dated.filter(({ column }) => !isLaterTime(column.name) && !offsets.some((each) => isRising(each.column))),
    offsets.length > 0 ? [...offsets, ...dated.filter(() => !offsets.every((each) => isRising(each.column)))] : [],
    named,
  ]
  const best = tiers.find((tier) => tier.length > 0) ?? []
  const candidates = best.map(({ column }) => column)
  const [first] = candidates
  if (!first) throw missing('the time of arrival', 'time', columns)
  if (candidates.length > 1 && !agree(candidates)) throw ambiguous('the time of arrival', 'time', candidates)
  const changing = days.filter(({ column }) => new Set(column.values).size > 1).map(({ column }) => column)
  if (best[0]?.kind === 'offset' && changing.length > 0 && !isRising(first))
    throw ambiguous('the time of arrival', 'time', [first, ...changing])
  return first
}

/** The column that gives the date to times of day. */
export function chooseDate<C extends Sampled>(columns: readonly C[], time: C): C | undefined {
  if (kindOf(time) !== 'clock') return undefined
  const days = columns.filter((column) => kindOf(column) === 'day')
  const named = days.filter(({ name }) => /date|day/i.test(name))
  const candidates = named.length > 0 ? named : days.filter(({ values }) => Number.isNaN(numberIn(values[0] ?? '')))
  if (candidates.some(({ values }) => values.join() !== candidates[0]?.values.join()))
    throw ambiguous('the date', 'date', candidates)
  // One that cannot be read must stop the run, or all days would be laid over each other.
  return (
    candidates[0] ?? columns.find((each) => each !== time && each.values.length > 0 && /^(date|day)$/i.test(each.name))
  )
}
