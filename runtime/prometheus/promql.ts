/** `value` as a PromQL string literal, so that it stays text whatever it holds. */
export function promString(value: string): string {
  const escaped = value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')
  // PromQL takes a bare U+FFFD for invalid UTF-8, and half of a surrogate pair has no UTF-8 at all.
  return `"${escaped.replace(/[\ufffd\p{Cs}]/gu, '\\ufffd')}"`
}

const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
] as const

/** A range such as `90s` or `5m`: whole seconds, at least one, in the largest unit that divides them. */
export function promDuration(ms: number): string {
  const seconds = Math.max(1, Math.floor(ms / 1000))
  const [unit, size] = UNITS.find(([, candidate]) => seconds % candidate === 0) ?? ['s', 1]
  return `${seconds / size}${unit}`
}
