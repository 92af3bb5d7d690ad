import { type makerOf, plain, unitIn } from './names.ts'
import { numberIn } from './numbers.ts'
import { type TimeUnit, UNIT_MS } from './options.ts'
import type { Sampled } from './sample.ts'
import { quoted, type Table } from './table.ts'

export interface UnitChoice {
  readonly unit: TimeUnit
  readonly toldBy: '--time-unit' | 'the name' | 'the size of an epoch time' | `${string}'s format` | 'default'
  /** Milliseconds would make as likely a trace. */
  readonly isDoubtful?: boolean
}

const [YEAR_2000, YEAR_2100] = [Date.UTC(2000, 0), Date.UTC(2100, 0)]
/** As seconds, this is thousands of years. */
const TOO_LARGE_MS = 1e14
/** Whole numbers this far apart are a quiet service in seconds, or a usual one in milliseconds. */
const DOUBTFUL_GAP = 20
const COMPACT_DATE = /^20\d\d(0[1-9]|1[0-2])[0-3]\d$/

export const isEpochMs = (ms: number): boolean => ms >= YEAR_2000 && ms < YEAR_2100

export function epochUnitOf(value: number): TimeUnit | undefined {
  return (['s', 'ms', 'us', 'ns'] as const).find((unit) => isEpochMs(value * UNIT_MS[unit]))
}

/** The unit of those of a column's times that are numbers. */
export function chooseUnit(
  { name, values }: Sampled,
  format: Table<unknown>['format'],
  maker: ReturnType<typeof makerOf>,
): UnitChoice {
  const numbers = values.map(numberIn).filter(Number.isFinite)
  const [first = 0] = numbers
  const [stated, epoch] = [unitIn(name), epochUnitOf(first)]
  const refuse = (cause: string): never => {
    throw new Error(`the unit of ${quoted(name)} is unclear, as ${cause}: give it with --time-unit`)
  }
  if (stated && first * UNIT_MS[stated] >= TOO_LARGE_MS) refuse(`${first} is too large for the unit in its name`)
  if (stated) return { unit: stated, toldBy: 'the name' }
  if (epoch) return { unit: epoch, toldBy: 'the size of an epoch time' }
  if (first * UNIT_MS.s >= YEAR_2100) refuse(`${first} is neither an epoch time nor seconds from the start`)
  if (numbers.length > 0 && numbers.every((each) => COMPACT_DATE.test(`${each}`)))
    refuse(`${first} looks like a date with no time of day`)
  if (maker === 'BurstGPT') return { unit: 's', toldBy: "BurstGPT's format" }
  const isWhole = numbers.every(Number.isInteger)
  const isLikeMooncake = maker !== undefined && plain(name) === 'timestamp'
  if (isLikeMooncake && (maker === 'Mooncake' || (format === 'JSON Lines' && isWhole)))
    return { unit: 'ms', toldBy: "Mooncake's format" }
  const gap = (Math.max(...numbers) - Math.min(...numbers)) / (numbers.length - 1)
  const isDoubtful = numbers.length > 1 && gap >= DOUBTFUL_GAP && (isWhole || isLikeMooncake)
  // A CSV's bare numbers are documented to be seconds. No other format has such a rule.
  if (isDoubtful && (isLikeMooncake || format !== 'CSV')) refuse('its numbers could be seconds or milliseconds')
  return { unit: 's', toldBy: 'default', isDoubtful }
}
