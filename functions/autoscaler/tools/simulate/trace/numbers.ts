import { type Cell, quoted } from './table.ts'

export const MOST_TOKENS = 10_000_000

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i
/** Grouped beyond doubt: by spaces or apostrophes, by several commas, or by a comma before a point. */
const GROUPED = /^\d{1,3}(([\s'’]\d{3})+([.,]\d+)?|(,\d{3}){2,}|(,\d{3})+\.\d+)$/
/** How logs and data frames write that there is no value. */
const ABSENT = /^(|-+|null|none|nil|nan|n\/?a|<na>|\\n|undefined)$/i

export const isAbsent = (cell: Cell): boolean => typeof cell === 'string' && ABSENT.test(cell)

/** A comma in it could be a decimal mark, or group thousands. */
const hasDoubtfulComma = (cell: Cell): boolean => typeof cell === 'string' && /^[1-9]\d{0,2},\d{3}$/.test(cell)

/** NaN for anything else. A lone comma is a decimal mark. */
export function numberIn(cell: Cell): number {
  if (typeof cell === 'number') return cell
  if (DECIMAL.test(cell)) return Number(cell)
  const ungrouped = GROUPED.test(cell) ? cell.replace(/[\s'’]/.test(cell) ? /[\s'’]/g : /,/g, '') : cell
  const text = ungrouped.replace(',', '.')
  return DECIMAL.test(text) ? Number(text) : Number.NaN
}

/**
 * Reads times that are numbers, where 1,500 and 1.500 each have two readings. The column's other values decide.
 *
 * @param isFine The unit is so small that a fraction of it would be unusual.
 */
export function columnNumbers(
  sample: readonly Cell[],
  hasDecimalComma: boolean,
  isFine: boolean,
): (cell: Cell, line: number) => number {
  const twoWays = /^[1-9]\d{0,2}[.,]\d{3}$/
  const shows = (form: RegExp): boolean => sample.some((cell) => form.test(`${cell}`) && !twoWays.test(`${cell}`))
  const [showsComma, showsPoint] = [shows(/^\d+,\d+$/), shows(/^\d+(,\d{3})*\.\d+$/)]
  const pointMayGroup = hasDecimalComma && !showsPoint && (showsComma || isFine || shows(/^\d{2,3}$/))
  return (cell, line) => {
    if (typeof cell === 'number' || !twoWays.test(cell)) return numberIn(cell)
    const hasComma = cell.includes(',')
    if (hasComma ? hasDecimalComma || showsComma : !pointMayGroup) return numberIn(cell)
    if (hasComma ? showsPoint : showsComma) return Number(cell.replace(/\D/, ''))
    throw new Error(
      `line ${line}: the ${hasComma ? 'comma' : 'point'} in the time ${quoted(cell)} could group thousands or mark decimals: save the times without grouping, and with a decimal ${hasComma ? 'point' : 'comma'}`,
    )
  }
}

/** A whole number of tokens, or NaN. */
export function countIn(cell: Cell, hasDecimalComma: boolean): number {
  if (typeof cell === 'string' && /^\d{1,7}$/.test(cell)) return Number(cell)
  const isGrouped = hasDoubtfulComma(cell) || (hasDecimalComma && /^\d{1,3}(\.\d{3})+(,0+)?$/.test(`${cell}`))
  const value = isGrouped ? Number(`${cell}`.replace(/,0{1,2}$/, '').replace(/\D/g, '')) : numberIn(cell)
  return Number.isInteger(value) && value >= 0 && value <= MOST_TOKENS ? value : Number.NaN
}

/** Nothing where the row has no value. */
export function tokensIn(cell: Cell, what: string, line: number, hasDecimalComma: boolean): number | undefined {
  const count = countIn(cell, hasDecimalComma)
  if (!Number.isNaN(count)) return count
  if (isAbsent(cell)) return undefined
  const hint = numberIn(cell) % 1 > 0 ? ', as one row must be one request, and not a mean or a rate' : ''
  throw new Error(
    `line ${line}: the number of ${what} tokens is ${quoted(cell)}: expected a whole number from 0 to ${MOST_TOKENS}${hint}`,
  )
}
