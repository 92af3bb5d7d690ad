import { LIMITS } from './limits.ts'

export type JsonObject = Record<string, unknown>

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/**
 * Parses JSON from outside. Depth is checked first, because whatever walks the value later would overflow the stack.
 * The error never quotes the text, which may be a Secret under review.
 */
export function parseJson(text: string, what: string): unknown {
  if (nestsDeeperThan(text, LIMITS.jsonDepth)) {
    throw new SyntaxError(`${what} is nested deeper than the limit of ${LIMITS.jsonDepth} levels`)
  }
  try {
    return JSON.parse(text)
  } catch (error) {
    const position = / at position \d+/.exec(String(error))?.[0] ?? ''
    throw new SyntaxError(`${what} is not valid JSON${position}`)
  }
}

function nestsDeeperThan(text: string, limit: number): boolean {
  let depth = 0
  for (let index = 0; index < text.length; index++) {
    const char = text[index]
    if (char === '"') index = endOfString(text, index)
    else if (char === ']' || char === '}') depth--
    else if ((char === '[' || char === '{') && ++depth > limit) return true
  }
  return false
}

/** The closing quote is the first that follows an even number of backslashes. */
function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0
    while (text[quote - backslashes - 1] === '\\') backslashes++
    if (backslashes % 2 === 0) return quote
  }
  return text.length
}

/** The value as it would be after a trip over the wire: no `undefined`, dates as text. */
export function asJson(value: unknown): unknown {
  return value === undefined ? undefined : JSON.parse(JSON.stringify(value))
}

/** Unlike `structuredClone`, it keeps what a schema made of a field, such as a quantity, which has private state. */
export function copyOf<T>(value: T): T {
  if (Array.isArray(value)) return value.map(copyOf) as T
  if (value instanceof Date) return new Date(value) as T
  if (typeof value !== 'object' || value === null || Object.getPrototypeOf(value) !== Object.prototype) return value
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, copyOf(field)])) as T
}
