import type { z } from 'zod'
import { isJsonObject } from '../../util/json.ts'

type Definition = z.core.$ZodTypes['_zod']['def']

/** What a schema takes, under its defaults, transforms and other wrappers. */
function inputOf(schema: z.core.$ZodType): Definition {
  const { def } = (schema as z.core.$ZodTypes)._zod
  if ('innerType' in def) return inputOf(def.innerType)
  if (def.type === 'pipe') return inputOf(def.in._zod.def.type === 'transform' ? def.out : def.in)
  return def.type === 'lazy' ? inputOf(def.getter()) : def
}

function branchesOf(schema: z.core.$ZodType): Definition[] {
  const def = inputOf(schema)
  if (def.type === 'union') return def.options.flatMap(branchesOf)
  return def.type === 'intersection' ? [def.left, def.right].flatMap(branchesOf) : [def]
}

/** A value less the fields that none of these schemas has, which the API server would drop. */
export function withKnownFields(schemas: readonly z.core.$ZodType[], value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value
  const branches = schemas.flatMap(branchesOf)
  if (branches.some(({ type }) => type === 'any' || type === 'unknown')) return value
  if (Array.isArray(value)) {
    const elements = branches.flatMap((def) => (def.type === 'array' ? def.element : []))
    return elements.length > 0 ? value.map((item) => withKnownFields(elements, item)) : value
  }
  const fields = Object.entries(value).flatMap(([name, field]) => {
    const known = branches.flatMap((def) => {
      if (def.type === 'record') return def.valueType
      if (def.type !== 'object') return []
      const other = def.catchall?._zod.def.type === 'never' ? undefined : def.catchall
      return (Object.hasOwn(def.shape, name) ? def.shape[name] : other) ?? []
    })
    return known.length > 0 ? [[name, withKnownFields(known, field)]] : []
  })
  return Object.fromEntries(fields)
}

const BLANKS: Readonly<Record<string, unknown>> = { string: '', number: 0, boolean: false, array: [], record: {} }

/** A value with an empty one in place of each required field that it lacks. */
export function withBlanks(schema: z.core.$ZodType, value: unknown): unknown {
  if (value === undefined && schema._zod.optin !== undefined) return undefined
  const [def] = branchesOf(schema)
  if (!def || (value !== undefined && inputOf(schema).type === 'union')) return value
  if (def.type === 'object' && (value === undefined || isJsonObject(value))) {
    const fields = Object.entries(def.shape).map(([name, field]) => [name, withBlanks(field, value?.[name])])
    return { ...value, ...Object.fromEntries(fields.filter(([, field]) => field !== undefined)) }
  }
  if (def.type === 'array' && Array.isArray(value)) return value.map((item) => withBlanks(def.element, item))
  if (value !== undefined) return value
  if (def.type === 'enum') return Object.values(def.entries)[0]
  return def.type === 'literal' ? def.values[0] : BLANKS[def.type]
}
