import { z } from 'zod'

/** Milliseconds, or text in Go's syntax such as `'90s'` or `'1h30m'`. */
export type Duration = number | string

const NANOSECONDS: Readonly<Record<string, number>> = {
  ns: 1,
  us: 1e3,
  µs: 1e3,
  μs: 1e3,
  ms: 1e6,
  s: 1e9,
  m: 60e9,
  h: 3600e9,
}
const TERM = /(\d+(?:\.\d*)?|\.\d+)(ns|us|\u00b5s|\u03bcs|ms|s|m|h)/y
const ACCEPTED = 'a duration such as 500ms, 30s or 1h30m'

/** Milliseconds for text in Go's duration syntax, or `undefined` where Go would refuse it. */
export function parseDuration(text: string): number | undefined {
  const terms = text.replace(/^[+-]/, '')
  if (terms === '0') return 0
  let ms = 0
  TERM.lastIndex = 0
  do {
    const [, amount, unit] = TERM.exec(terms) ?? []
    if (!amount || !unit) return undefined
    ms += Math.round(Number(amount) * (NANOSECONDS[unit] ?? 0)) / 1e6
  } while (TERM.lastIndex < terms.length)
  if (ms * 1e6 > 2 ** 63) return undefined
  return text.startsWith('-') ? 0 - ms : ms
}

/** Go's duration syntax, to the millisecond. */
export function formatDuration(ms: number): string {
  const total = Math.round(Math.abs(ms))
  const sign = ms < 0 && total > 0 ? '-' : ''
  if (total < 1000) return total === 0 ? '0s' : `${sign}${total}ms`
  const parts = { h: Math.floor(total / 3_600_000), m: Math.floor(total / 60_000) % 60, s: (total % 60_000) / 1000 }
  return Object.entries(parts).reduce((text, [unit, amount]) => (amount > 0 ? text + amount + unit : text), sign)
}

/** For durations written in code, where a wrong one is the author's mistake. */
export function toMilliseconds(value: Duration, what: string): number {
  const ms = typeof value === 'number' ? value : parseDuration(value)
  if (ms === undefined || !Number.isFinite(ms)) throw new TypeError(`${what} is "${value}": expected ${ACCEPTED}`)
  return ms
}

/** A schema for settings and config: Go duration text in, milliseconds out. */
export const duration: z.ZodType<number, string> = z.string({ error: `expected ${ACCEPTED}` }).transform((text, c) => {
  const ms = parseDuration(text)
  if (ms === undefined) c.addIssue(`expected ${ACCEPTED}`)
  return ms ?? z.NEVER
})

/** As `duration`, refusing zero and less. */
export const positiveDuration: z.ZodType<number, string> = duration.refine(
  (ms) => ms > 0,
  'expected a duration above zero, such as 30s',
)
