import { duration, formatDuration } from 'ebbtide'
import { z } from 'zod'
import { dateKindOf, dateReader } from './trace/dates.ts'

export const DAY_MS = 86_400_000
export const LONGEST_DAYS = 31
export const MOST_REQUESTS = 50_000_000

/** One end of the time to replay: a date, a time after the start or before the end, or a number as the data has them. */
export interface Bound {
  readonly kind: 'date' | 'after' | 'before' | 'number'
  /** In milliseconds, but for a number. */
  readonly value: number
}

/** It includes `from`, and not `to`. */
export interface Window {
  readonly from?: Bound | undefined
  readonly to?: Bound | undefined
}

function boundIn(text: string): Bound | undefined {
  if (/^\d{1,20}(\.\d+)?$/.test(text)) return { kind: 'number', value: Number(text) }
  if (/^\d{4}-/.test(text)) {
    const [value] = dateReader()(dateKindOf(text) === 'day' ? `${text} 00:00` : text)
    return Number.isNaN(value) ? undefined : { kind: 'date', value }
  }
  const [, sign, days, rest] = /^(-?)(?:(\d{1,5}(?:\.\d+)?)d)?(\d.*)?$/.exec(text) ?? []
  const ms = rest === undefined ? days && 0 : duration.safeParse(rest).data
  return typeof ms === 'number'
    ? { kind: sign ? 'before' : 'after', value: Number(days ?? 0) * DAY_MS + ms }
    : undefined
}

export const Bound: z.ZodType<Bound, string> = z.string().transform((text, context) => {
  const bound = boundIn(text.trim())
  if (!bound) context.addIssue('expected a time such as 2024-01-31T09:00Z, or a duration such as 90m, 2d or -6h')
  return bound ?? z.NEVER
})

/** In milliseconds, for data from `first` to `last` whose numbers are in a unit of `unitMs`. */
export function timeOf({ kind, value }: Bound, first: number, last: number, unitMs: number): number {
  if (kind === 'after') return first + value
  return kind === 'before' ? last - value : kind === 'number' ? value * unitMs : value
}

export function describeSpan(ms: number): string {
  const [days, rest] = [Math.floor(ms / DAY_MS), ms % DAY_MS]
  return days < 2 ? formatDuration(ms) : `${days}d${rest > 0 ? formatDuration(rest) : ''}`
}

export const describeDate = (ms: number): string => new Date(ms).toISOString().replace('.000', '')

export const counted = (count: number, thing: string): string => `${count} ${thing}${count === 1 ? '' : 's'}`
