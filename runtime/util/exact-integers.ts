import { randomUUID } from 'node:crypto'

/*
 * Kubernetes has 64-bit integers, and JavaScript rounds those above 2^53. Where one must be written back as it was
 * read, it travels as text behind a prefix that no stored string can have.
 */
const PREFIX = `integer-${randomUUID()}:`
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g
const CARRIED = new RegExp(`"${PREFIX}(-?\\d+)"`, 'g')

/** As `JSON.parse`, with each large integer in a form that `stringifyExactly` writes back digit for digit. */
export function parseExactly(json: string): unknown {
  return JSON.parse(json.replace(STRING_OR_NUMBER, (token) => (isLarge(token) ? `"${PREFIX}${token}"` : token)))
}

function isLarge(token: string): boolean {
  return /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token))
}

/** Whether `parseExactly` made this value of a large integer. */
export function isCarried(value: unknown): boolean {
  return typeof value === 'string' && value.startsWith(PREFIX)
}

export function stringifyExactly(value: unknown): string {
  const json = JSON.stringify(value)
  return json.includes(PREFIX) ? json.replace(CARRIED, '$1') : json
}

/** Whether a parsed value holds a number that may have been rounded. */
export function mayBeRounded(value: unknown): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER
  return typeof value === 'object' && value !== null && Object.values(value).some(mayBeRounded)
}
