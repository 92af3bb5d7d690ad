import type { JsonObject } from '../util/json.ts'
import { SchemaError } from './schema-error.ts'

/** The largest float that fits in 64 bits. */
const LARGEST_INT64 = 2 ** 63 - 1024

/**
 * The checks on a number, as parts that must all hold. The API server compares a value that has no fraction as an
 * integer, and first casts the bound or the factor to one. So those that are no integers need more than one keyword.
 */
export function numberRules(node: JsonObject, path: string): JsonObject[] {
  return [...bound(node, 'minimum', path), ...bound(node, 'maximum', path), ...factor(node, path), ...choices(node)]
}

/** Not an `enum`, for which the API server casts the value, so that 1.5 passes for 1. */
export function exactly(integer: unknown): JsonObject {
  return { minimum: integer, maximum: integer }
}

function choices(node: JsonObject): JsonObject[] {
  const allowed = 'const' in node ? [node.const] : node.enum
  if (node.type !== 'number' || !Array.isArray(allowed) || !allowed.some(Number.isInteger)) return []
  return [{ anyOf: allowed.map((value) => (Number.isInteger(value) ? exactly(value) : { enum: [value] })) }]
}

function bound(node: JsonObject, side: 'minimum' | 'maximum', path: string): JsonObject[] {
  const [flag, inward] = side === 'minimum' ? (['exclusiveMinimum', 1] as const) : (['exclusiveMaximum', -1] as const)
  const isExclusive = typeof node[flag] === 'number'
  const limit = isExclusive ? node[flag] : node[side]
  if (typeof limit !== 'number' || Math.abs(limit) >= Number.MAX_VALUE) return []
  const plain = { [side]: limit, ...(isExclusive && { [flag]: true }) }
  if (Math.abs(limit) > LARGEST_INT64) {
    if (Math.sign(limit) === inward)
      throw new SchemaError(path, `the ${side} ${limit} is beyond 64 bits; use .refine()`)
    return [{ anyOf: [plain, { [side]: -inward * LARGEST_INT64 }] }]
  }
  if (Number.isInteger(limit)) return [plain]
  if (node.type === 'integer') return [{ [side]: inward * Math.ceil(inward * limit) + 0 }]
  const cast = Math.trunc(limit) + 0
  return [
    { [side]: limit },
    ...(isExclusive ? [{ not: { enum: [limit] } }] : []),
    ...(Math.sign(limit - cast) === inward ? [{ not: exactly(cast) }] : []),
  ]
}

function factor({ multipleOf, type }: JsonObject, path: string): JsonObject[] {
  if (typeof multipleOf !== 'number') return []
  if (Number.isInteger(multipleOf)) return [{ multipleOf }]
  if (!Number.isInteger(1 / multipleOf)) {
    throw new SchemaError(path, `the API server miscounts multiples of ${multipleOf}; use .refine()`)
  }
  return type === 'integer' ? [] : [{ anyOf: [{ multipleOf }, { multipleOf: 1 }] }]
}
