import { z } from 'zod'
import type { Kind, ResourceDefinition } from '../../api/kind.ts'
import { describeIssues } from '../../util/errors.ts'
import { isJsonObject, type JsonObject } from '../../util/json.ts'
import { fieldOf } from '../../util/rebase.ts'

const schemas = new WeakMap<ResourceDefinition, z.ZodType<object>>()

const sources = new WeakMap<object, object>()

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
  if (!parsed.success) return { problem: describeIssues(parsed.error) }
  const object = { ...raw, ...parsed.data }
  sources.set(object, raw)
  const [status, storedStatus] = [fieldOf(object, 'status'), fieldOf(raw, 'status')]
  if (isJsonObject(status) && isJsonObject(storedStatus)) sources.set(status, storedStatus)
  return { object }
}

/** What `parseObject` made this very object, or this very status, from. */
export function sourceOf<T extends object>(object: T): T | undefined {
  return sources.get(object) as T | undefined
}

/** For an object that must be handled even if it fails its schema. Each part that fails is left as it is stored. */
export function parseLeniently<T extends object & { spec?: unknown; status?: unknown }>(kind: Kind, raw: T): T {
  const { spec, status } = kind.definition ?? {}
  return {
    ...raw,
    ...(spec && { spec: parseParts(spec, raw.spec ?? {}) }),
    ...(status && raw.status !== undefined && { status: parseParts(status, raw.status) }),
  }
}

function parseParts(schema: z.core.$ZodType, value: unknown): unknown {
  const parsed = z.safeParse(schema, value)
  if (parsed.success) return parsed.data
  const { def } = (schema as z.core.$ZodTypes)._zod
  if ('innerType' in def) return parseParts(def.innerType, value)
  if (def.type === 'array' && Array.isArray(value)) return value.map((item) => parseParts(def.element, item))
  if (!isJsonObject(value)) return value
  const parts =
    def.type === 'object'
      ? Object.entries(def.shape)
      : def.type === 'record'
        ? Object.keys(value).map((name) => [name, def.valueType] as const)
        : []
  const fields = parts.map(([name, part]) => [name, parseParts(part, value[name])])
  return { ...value, ...Object.fromEntries(fields.filter(([, field]) => field !== undefined)) }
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
