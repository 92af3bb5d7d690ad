import { z } from 'zod'
import { isJsonObject, type JsonObject } from '../support/json.ts'

/** A zod schema that has no counterpart in a CustomResourceDefinition. */
export class SchemaError extends Error {
  override readonly name = 'SchemaError'

  constructor(path: string, why: string) {
    super(`Kubernetes cannot express the schema at ${path}: ${why}`)
  }
}

const COPIED = ['description', 'default', 'minLength', 'maxLength', 'minItems', 'maxItems', 'multipleOf']
/** The formats that the API server checks. It ignores the rest with a warning, and zod gives those a pattern. */
const FORMATS = new Set([
  'date-time',
  'date',
  'uri',
  'email',

  'ipv4',
  'ipv6',
  'uuid',
  'byte',
  'int32',
  'int64',
])
/** JavaScript has these and Go's RE2, which the API server uses, does not. */
const BEYOND_RE2 = /(?<!\\)(?:\\\\)*(?:\(\?<?[=!]|\\[1-9]|\\k<|\\u)/
const UNREPRESENTABLE: Readonly<Record<string, string>> = {
  date: 'JSON has no dates; use z.iso.datetime()',
  bigint: 'use z.int()',
  map: 'use z.record()',
  set: 'use z.array()',
  tuple: 'a list has one type of item; use z.array() or z.object()',
  custom: 'the API server cannot run a custom check; give a type, and add .refine() or a CEL rule',
  ...Object.fromEntries(
    ['symbol', 'undefined', 'void', 'nan', 'function', 'promise', 'file'].map((type) => [type, `JSON has no ${type}`]),
  ),
}
const REFUSAL = 'x-refusal'

/** The structural OpenAPI schema for what `schema` accepts. `.refine()` is left to the function, which parses on read. */
export function structuralSchema(schema: z.ZodType, path: string): JsonObject {
  const root = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      const { def } = zodSchema._zod
      const flagged = def.checks?.some(
        ({ _zod }) => 'pattern' in _zod.def && /[ims]/.test((_zod.def.pattern as RegExp)?.flags ?? ''),
      )
      const why = flagged ? 'a pattern cannot have flags' : UNREPRESENTABLE[def.type]
      if (why) jsonSchema[REFUSAL] = why
    },
  }) as JsonObject
  return new Converter(root).convert(root, path, [])
}

class Converter {
  readonly #root: JsonObject

  constructor(root: JsonObject) {
    this.#root = root
  }

  /** @param refs The references that were followed to get here. */
  convert(node: unknown, path: string, refs: readonly string[]): JsonObject {
    if (!isJsonObject(node)) throw new SchemaError(path, 'it accepts nothing')
    if (typeof node[REFUSAL] === 'string') throw new SchemaError(path, node[REFUSAL])
    if (typeof node.$ref === 'string') {
      const { $ref, ...siblings } = node
      if ($ref === '#' || refs.includes($ref)) throw new SchemaError(path, 'it refers to itself; use z.unknown() there')
      const target = isJsonObject(this.#root.$defs) ? this.#root.$defs[$ref.slice('#/$defs/'.length)] : undefined
      return this.convert({ ...(target as object), ...siblings }, path, [...refs, $ref])
    }
    const shape = this.#shape(node, path, refs)
    if (shape.nullable && shape.enum)
      throw new SchemaError(path, 'the API server never takes null for an enum; use .optional()')
    return withFullDefault({ ...shape, ...annotations(node) })
  }

  #shape(node: JsonObject, path: string, refs: readonly string[]): JsonObject {
    const choices =
      node.anyOf ?? node.oneOf ?? (Array.isArray(node.type) ? node.type.map((type) => ({ ...node, type })) : undefined)
    if (Array.isArray(choices)) return this.#union(choices, path, refs)
    switch (node.type) {
      case 'object':
        return this.#object(node, path, refs)
      case 'array':
        return this.#array(node, path, refs)
      case 'string':
        return { type: 'string', ...values(node), ...stringRules(node, path) }
      case 'integer':
      case 'number':
        return { type: node.type, ...values(node), ...bounds(node) }
      case 'boolean':
        return { type: 'boolean', ...values(node) }
      case undefined:
        if (node.allOf) throw new SchemaError(path, 'it is an intersection; use .extend()')
        if (node.not || node.enum) throw new SchemaError(path, 'a value must have one type')
        return { 'x-kubernetes-preserve-unknown-fields': true }
      default:
        throw new SchemaError(path, `a value cannot be only ${String(node.type)}`)
    }
  }

  #union(all: readonly unknown[], path: string, refs: readonly string[]): JsonObject {
    const present = all.filter((choice) => !isJsonObject(choice) || choice.type !== 'null')
    const nullable = present.length < all.length ? { nullable: true } : {}
    const choices = present.map((choice) => this.convert(choice, path, refs))
    const types = [...new Set(choices.map(({ type }) => type))].sort().join()
    if (choices.length === 1) return { ...choices[0], ...nullable }
    if (types === 'integer,string') {
      const anyOf = [{ type: 'integer' }, { type: 'string' }]
      const [text, ...others] = choices.filter(({ type }) => type === 'string')
      const pattern = text?.pattern && others.length === 0 ? { pattern: text.pattern } : {}
      return { 'x-kubernetes-int-or-string': true, anyOf, ...pattern, ...nullable }
    }
    if (!types.includes(',') && choices.every((choice) => choice.enum)) {
      return { type: types, enum: choices.flatMap((choice) => choice.enum), ...nullable }
    }
    const remedy = 'use one object with optional fields and a CEL rule, or a union of z.int() and z.string()'
    throw new SchemaError(path, `a value must have one type; ${remedy}`)
  }

  #object(node: JsonObject, path: string, refs: readonly string[]): JsonObject {
    const fields = Object.entries(isJsonObject(node.properties) ? node.properties : {})
    const properties = Object.fromEntries(
      fields.map(([name, field]) => [name, this.convert(field, `${path}.${name}`, refs)]),
    )
    const required = Array.isArray(node.required) && node.required.length > 0 ? { required: node.required } : {}
    const known = { type: 'object', ...(fields.length > 0 ? { properties, ...required } : {}) }
    const rest = node.additionalProperties
    if (!isJsonObject(rest)) return known
    if (Object.keys(rest).length === 0) return { ...known, 'x-kubernetes-preserve-unknown-fields': true }
    if (fields.length > 0)
      throw new SchemaError(path, 'an object has either named fields or a catch-all type, not both')
    return { type: 'object', additionalProperties: this.convert(rest, `${path}.*`, refs) }
  }

  #array(node: JsonObject, path: string, refs: readonly string[]): JsonObject {
    const items = this.convert(node.items ?? {}, `${path}[]`, refs)
    if (!Array.isArray(node.listKeys)) return { type: 'array', items }
    for (const key of node.listKeys) {
      const field = isJsonObject(items.properties) ? items.properties[key] : undefined
      const isAlwaysSet =
        isJsonObject(field) && ('default' in field || (items.required as unknown[] | undefined)?.includes(key))
      if (!isAlwaysSet || field.type === 'object' || field.type === 'array') {
        throw new SchemaError(path, `the list key "${key}" must be a scalar field that is required or has a default`)
      }
    }
    return { type: 'array', items, 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': node.listKeys }
  }
}

/** The API server tries an object's CEL rules on its default as written, so the defaults of its fields are written in. */
export function withFullDefault(schema: JsonObject): JsonObject {
  if (!isJsonObject(schema.default) || !isJsonObject(schema.properties)) return schema
  const inner = Object.entries(schema.properties).flatMap(([name, field]) =>
    isJsonObject(field) && 'default' in field ? [[name, field.default]] : [],
  )
  return { ...schema, default: { ...Object.fromEntries(inner), ...schema.default } }
}

function annotations(node: JsonObject): JsonObject {
  const copied = Object.entries(node).filter(([name]) => COPIED.includes(name) || name.startsWith('x-kubernetes-'))
  return { ...Object.fromEntries(copied), ...(node.rules ? { 'x-kubernetes-validations': node.rules } : {}) }
}

function values(node: JsonObject): JsonObject {
  const allowed = 'const' in node ? [node.const] : node.enum
  return allowed ? { enum: allowed } : {}
}

function stringRules(node: JsonObject, path: string): JsonObject {
  const format = typeof node.format === 'string' && FORMATS.has(node.format) ? node.format : undefined
  const parts = [node, ...(Array.isArray(node.allOf) ? node.allOf.filter(isJsonObject) : [])]
  // zod's own patterns for formats often need look-ahead. The format, or the function's own parse, covers those.
  const isBuiltIn = typeof node.format === 'string' && node.format !== 'regex'
  const patterns = parts.flatMap(({ pattern }) => {
    if (typeof pattern !== 'string' || (isBuiltIn && BEYOND_RE2.test(pattern))) return []
    if (BEYOND_RE2.test(pattern)) throw new SchemaError(path, `the pattern ${pattern} uses syntax that RE2 lacks`)
    return [{ pattern }]
  })
  const anyFormat = Array.isArray(node.formats) ? { anyOf: node.formats.map((each) => ({ format: each })) } : {}
  return { ...(format ? { format } : {}), ...anyFormat, ...(patterns.length > 1 ? { allOf: patterns } : patterns[0]) }
}

/** OpenAPI 3.0 marks an exclusive bound with a flag. Bounds that only restate the integer type become its format. */
function bounds(node: JsonObject): JsonObject {
  const side = (name: 'minimum' | 'maximum', exclusive: string, implied: readonly number[]): JsonObject => {
    if (typeof node[exclusive] === 'number') return { [name]: node[exclusive], [exclusive]: true }
    return typeof node[name] === 'number' && !implied.includes(node[name]) ? { [name]: node[name] } : {}
  }
  const isInt32 = node.type === 'integer' && node.maximum === 2 ** 31 - 1
  return {
    ...(node.type === 'integer' ? { format: isInt32 ? 'int32' : 'int64' } : {}),
    ...side('minimum', 'exclusiveMinimum', [Number.MIN_SAFE_INTEGER, ...(isInt32 ? [-(2 ** 31)] : [])]),
    ...side('maximum', 'exclusiveMaximum', [Number.MAX_SAFE_INTEGER, ...(isInt32 ? [2 ** 31 - 1] : [])]),
  }
}
