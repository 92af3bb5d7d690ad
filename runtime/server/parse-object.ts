import { z } from 'zod'
import type { Kind, ResourceDefinition } from '../author/kind.ts'
import { describeIssues } from '../support/errors.ts'
import { isJsonObject, type JsonObject } from '../support/json.ts'

const schemas = new WeakMap<ResourceDefinition, z.ZodType<object>>()

export type Parsed<T> = { readonly object: T; readonly problem?: undefined } | { readonly problem: string }

/** Checks a custom resource against its schemas and fills in defaults. Other kinds pass as they are. */
export function parseObject<T extends object>({ definition }: Kind, raw: T): Parsed<T> {
  if (!definition) return { object: raw }
  let schema = schemas.get(definition)
  if (!schema) {
    schema = z.object({
      ...(definition.spec && { spec: definition.spec }),
      ...(definition.status && { status: definition.status.optional() }),
    })
    schemas.set(definition, schema)
  }
  // A spec whose fields are all optional may be left out altogether.
  const parsed = schema.safeParse({ spec: {}, ...raw })
  return parsed.success ? { object: { ...raw, ...parsed.data } } : { problem: describeIssues(parsed.error) }
}

/** The stored status, as the fields that pass the schema and those that fail it. Fields outside it are in neither. */
export function splitStatus(
  { definition }: Kind,
  object: object & { status?: unknown },
): { valid: JsonObject; invalid: JsonObject } {
  const stored = isJsonObject(object.status) ? object.status : {}
  const parsed = definition?.status?.safeParse(stored)
  if (!parsed) return { valid: stored, invalid: {} }
  if (parsed.success) return { valid: parsed.data as JsonObject, invalid: {} }
  const failing = new Set(parsed.error.issues.map(({ path }) => path[0]))
  const pick = (fails: boolean): JsonObject =>
    Object.fromEntries(Object.entries(stored).filter(([name]) => failing.has(name) === fails))
  return { valid: (definition?.status?.safeParse(pick(false)).data ?? {}) as JsonObject, invalid: pick(true) }
}
