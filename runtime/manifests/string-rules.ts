import { RE2JS } from 're2js'
import { messageOf } from '../util/errors.ts'
import { isJsonObject, type JsonObject } from '../util/json.ts'
import { SchemaError } from './schema-error.ts'

/** The formats that the API server checks. It ignores the rest with a warning, and zod gives those a pattern. */
const FORMATS = new Set(['date-time', 'date', 'uri', 'email', 'ipv4', 'ipv6', 'uuid', 'byte', 'int32', 'int64'])
/** JavaScript has these and Go's RE2, which the API server uses, does not. */
const BEYOND_RE2 = /(?<!\\)(?:\\\\)*(?:\(\?<?[=!]|\\[1-9]|\\k<|\\u)/
/** A look-ahead at the start of a pattern, which says the same as a second pattern. */
const LEADING_LOOKAHEAD = /^\^\(\?([=!])((?:[^()\\]|\\.)*)\)/

/** By zod's name, the formats whose check is not their pattern, or whose pattern RE2 cannot take. */
const REWRITTEN: Readonly<Record<string, JsonObject[]>> = {
  ipv6: [{ format: 'ipv6' }],
  cidrv6: [{ format: 'cidr' }, { pattern: '^[^/]*:.*/(0|[1-9]\\d*)$' }],
  // The API server's own `uri` takes a bare path, and refuses a fragment right after the host.
  url: [
    { pattern: '^\\s*[A-Za-z][A-Za-z0-9+.-]*:' },
    { not: { pattern: '(?i)^\\s*(https?|wss?|ftp):[/\\\\]*($|[?#]|[^/\\\\?#@]* [^/\\\\?#@]*[^/\\\\?#@ ]($|[/?#]))' } },
  ],
  duration: [
    { pattern: '^P(\\d+W|(\\d+Y)?(\\d+M)?(\\d+D)?(T(\\d+H)?(\\d+M)?(\\d+([.,]\\d+)?S)?)?)$' },
    { not: { pattern: '[PT]$' } },
  ],
}

/** Where the converter notes which of zod's own formats a string has. */
export const ZOD_FORMAT = 'x-zod-format'

/** The checks on a string, as parts that must all hold. */
export function stringRules(node: JsonObject, path: string): JsonObject[] {
  const builtIn = isJsonObject(node[ZOD_FORMAT]) ? node[ZOD_FORMAT] : {}
  const rewritten = Object.hasOwn(REWRITTEN, String(builtIn.name)) ? REWRITTEN[String(builtIn.name)] : undefined
  const parts = [node, ...(Array.isArray(node.allOf) ? node.allOf.filter(isJsonObject) : [])]
  const patterns = parts.flatMap(({ pattern }) => {
    if (typeof pattern !== 'string') return []
    if (pattern !== builtIn.pattern) return [{ pattern: checked(pattern, path) }]
    return rewritten ? [] : withoutLookaheads(pattern, path)
  })
  return [
    ...(rewritten ?? (FORMATS.has(String(node.format)) ? [{ format: node.format }] : [])),
    ...(Array.isArray(node.formats) ? [{ anyOf: node.formats.map((format) => ({ format })) }] : []),
    ...patterns,
    ...['minLength', 'maxLength'].flatMap((name) => (name in node ? [{ [name]: node[name] }] : [])),
  ]
}

function withoutLookaheads(pattern: string, path: string): JsonObject[] {
  const [whole, sign, ahead] = LEADING_LOOKAHEAD.exec(pattern) ?? []
  if (!whole) return [{ pattern: checked(pattern, path) }]
  const rule = { pattern: checked(`^(?:${ahead})`, path) }
  return [...withoutLookaheads(`^${pattern.slice(whole.length)}`, path), sign === '=' ? rule : { not: rule }]
}

function checked(pattern: string, path: string): string {
  if (BEYOND_RE2.test(pattern)) throw new SchemaError(path, `the pattern ${pattern} uses syntax that RE2 lacks`)
  try {
    RE2JS.compile(pattern)
    return pattern
  } catch (error) {
    throw new SchemaError(path, `RE2 refuses the pattern ${pattern} (${messageOf(error)}); use .max() or .refine()`)
  }
}
