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
  let inString = false
  for (let index = 0; index < text.length; index++) {
    const char = text[index]
    if (inString) {
      if (char === '\\') index++
      else if (char === '"') inString = false
    } else if (char === '"') inString = true
    else if (char === ']' || char === '}') depth--
    else if ((char === '[' || char === '{') && ++depth > limit) return true
  }
  return false
}

/** The value as it would be after a trip over the wire: no `undefined`, dates as text. */
export function asJson(value: unknown): unknown {
  return value === undefined ? undefined : JSON.parse(JSON.stringify(value))
}
