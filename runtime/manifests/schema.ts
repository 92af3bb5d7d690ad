import { RE2JS } from 're2js'
import { z } from 'zod'
import { isJsonObject, type JsonObject } from '../util/json.ts'
import { exactly, numberRules } from './number-rules.ts'
import { SchemaError } from './schema-error.ts'
import { stringRules, ZOD_FORMAT } from './string-rules.ts'

const COPIED = ['description', 'default', 'minItems', 'maxItems']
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
const RULES = 'x-kubernetes-validations'

/**
 * The structural OpenAPI schema for what `schema` accepts. `.refine()` is left to the function, which parses on read.
 */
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
      const format = [def, ...(def.checks ?? []).map(({ _zod }) => _zod.def)].find(isBuiltInFormat)
      if (format) jsonSchema[ZOD_FORMAT] = { name: format.format, pattern: format.pattern?.source }
    },
  }) as JsonObject
  return new Converter(root).convert(root, path, [])
}

function isBuiltInFormat(def: object): def is z.core.$ZodStringFormatDef & z.core.$ZodCheckDef {
  return 'check' in def && def.check === 'string_format' && 'format' in def && def.format !== 'regex'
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
    const rules = [shape[RULES], node.rules ?? node[RULES]].flat().filter(Boolean)
    return withFullDefault({ ...shape, ...annotations(node), ...(rules.length > 0 && { [RULES]: rules }) })
  }

  #shape(node: JsonObject, path: string, refs: readonly string[]): JsonObject {
    const choices =
      node.anyOf ?? node.oneOf ?? (Array.isArray(node.type) ? node.type.map((type) => ({ ...node, type })) : undefined)
    if (Array.isArray(choices)) return this.#union(choices, node.rules, path, refs)
    switch (node.type) {
      case 'object':
        return this.#object(node, path, refs)
      case 'array':
        return this.#array(node, path, refs)
      case 'string':
        return { type: 'string', ...values(node), ...allOf(stringRules(node, path)) }
      case 'integer': {
        const format = node.maximum === 2 ** 31 - 1 ? 'int32' : 'int64'
        return { type: 'integer', ...values(node), format, ...allOf(numberRules(node, path)) }
      }
      case 'number':
        return { type: 'number', ...values(node), ...allOf(numberRules(node, path)) }
      case 'boolean':
        return { type: 'boolean', ...values(node) }
      case undefined:
        if (node.allOf) throw new SchemaError(path, 'it is an intersection; use .extend()')
        if (node.not || node.enum) throw new SchemaError(path, 'a value must have one type')
        return { 'x-kubernetes-preserve-unknown-fields': true, nullable: true }
      default:
        throw new SchemaError(path, `a value cannot be only ${String(node.type)}`)
    }
  }

  #union(all: readonly unknown[], rules: unknown, path: string, refs: readonly string[]): JsonObject {
    const present = all.filter((choice) => !isJsonObject(choice) || choice.type !== 'null')
    const nullable = present.length < all.length ? { nullable: true } : {}
    const choices = present.map((choice) => this.convert(choice, path, refs))
    const types = [...new Set(choices.map(({ type }) => type))].sort().join()
    if (choices.length === 1) {
      // The caller adds the rules of a node that only lists several types.
      const isSameNode = isJsonObject(present[0]) && present[0].rules !== undefined && present[0].rules === rules
      const { [RULES]: _, ...bare } = choices[0] ?? {}
      return { ...(isSameNode ? bare : choices[0]), ...nullable }
    }
    if (types === 'integer,string') return { ...intOrString(choices), ...nullable }
    if (!types.includes(',') && choices.every((choice) => choice.enum)) {
      const merged = { type: types, enum: choices.flatMap((choice) => choice.enum) }
      return { ...merged, ...allOf(numberRules(merged, path)), ...nullable }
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
    if (node.patternProperties) {
      throw new SchemaError(path, 'a map has one type of value, whatever the key; use z.record() or z.looseObject()')
    }
    const rest = node.additionalProperties
    if (isJsonObject(node.propertyNames) && isJsonObject(rest)) {
      const map = this.#keyedMap(node, this.convert(rest, `${path}.*`, refs), path, refs)
      if (map) return map
    }
    if (!isJsonObject(rest)) return known
    if (Object.keys(rest).length === 0) return { ...known, 'x-kubernetes-preserve-unknown-fields': true }
    if (fields.length > 0)
      throw new SchemaError(path, 'an object has either named fields or a catch-all type, not both')
    return { type: 'object', additionalProperties: this.convert(rest, `${path}.*`, refs) }
  }

  /** A map whose keys are checked, or `undefined` if any key will do. */
  #keyedMap(node: JsonObject, value: JsonObject, path: string, refs: readonly string[]): JsonObject | undefined {
    const names = this.convert(node.propertyNames, `${path}.(key)`, refs)
    const required = Array.isArray(node.required) && node.required.length > 0 ? { required: node.required } : {}
    const condition = keyCondition(names)
    if (!condition) return undefined
    // The API server multiplies a rule's cost by the size that the lists and maps around it could reach.
    if (!/\[\]|\.\*/.test(path)) {
      const rule = { rule: `self.all(k, ${condition})`, message: `each key k must satisfy ${condition}` }
      return { type: 'object', additionalProperties: value, ...required, [RULES]: [rule] }
    }
    if (!Array.isArray(names.enum)) {
      throw new SchemaError(path, "the API server cannot check a map's keys inside a list or a map; use .refine()")
    }
    return { type: 'object', properties: Object.fromEntries(names.enum.map((name) => [name, value])), ...required }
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

/**
 * The API server tries an object's CEL rules on its default as written, so the defaults of its fields are written in.
 */
export function withFullDefault(schema: JsonObject): JsonObject {
  if (!isJsonObject(schema.default) || !isJsonObject(schema.properties)) return schema
  const inner = Object.entries(schema.properties).flatMap(([name, field]) =>
    isJsonObject(field) && 'default' in field ? [[name, field.default]] : [],
  )
  return { ...schema, default: { ...Object.fromEntries(inner), ...schema.default } }
}

function annotations(node: JsonObject): JsonObject {
  const copied = Object.entries(node).filter(([name]) => COPIED.includes(name) || name.startsWith('x-kubernetes-'))
  return Object.fromEntries(copied)
}

function values(node: JsonObject): JsonObject {
  const allowed = 'const' in node ? [node.const] : node.enum
  return allowed ? { enum: allowed } : {}
}

/** One schema with all these checks. A keyword that comes twice goes under `allOf`. */
function allOf(parts: readonly JsonObject[]): JsonObject {
  const merged: JsonObject = {}
  const repeated: JsonObject[] = []
  for (const part of parts) {
    if (Object.keys(part).some((name) => name in merged)) repeated.push(part)
    else Object.assign(merged, part)
  }
  return repeated.length > 0 ? { ...merged, allOf: repeated } : merged
}

/** Checks on numbers pass any string, and those on strings any number, except `enum`. */
function intOrString(choices: readonly JsonObject[]): JsonObject {
  const checksOf = (type: string): JsonObject[] =>
    choices
      .filter((choice) => choice.type === type)
      .flatMap((choice): JsonObject[] => {
        if (!Array.isArray(choice.enum)) {
          return [Object.fromEntries(Object.entries(choice).filter(([name]) => CHECKS.test(name)))]
        }
        if (type === 'integer') return choice.enum.map(exactly)
        return [{ pattern: `^(${choice.enum.map((value) => RE2JS.quote(String(value))).join('|')})$` }]
      })
  const [integers, strings] = [checksOf('integer'), checksOf('string').map(forStringsOnly)]
  const parts = [integers, strings].map((checks) => (checks.length === 1 && checks[0] ? checks[0] : { anyOf: checks }))
  const isFlat = (part: JsonObject): boolean => !('anyOf' in part || 'allOf' in part || 'not' in part)
  const types = { anyOf: [{ type: 'integer' }, { type: 'string' }] }
  const nested = parts.filter((part) => !isFlat(part))
  return {
    'x-kubernetes-int-or-string': true,
    ...(nested.length > 0 ? { allOf: [types, ...nested] } : types),
    ...Object.assign({}, ...parts.filter(isFlat)),
  }
}

const CHECKS = /^(m(in|ax)(imum|Length)|exclusiveM(in|ax)imum|multipleOf|pattern|not|allOf|anyOf)$/

/** A negated pattern would refuse every number. Only a number passes a pattern that matches nothing. */
function forStringsOnly(checks: JsonObject): JsonObject {
  return 'not' in checks || 'allOf' in checks ? { anyOf: [checks, { pattern: 'a^' }] } : checks
}

/** A CEL expression that holds for each key `k` that `names` allows. */
function keyCondition(names: JsonObject): string {
  const { pattern, minLength, maxLength, not, allOf: parts, enum: choices } = names
  const conditions = [
    Array.isArray(choices) && `k in ${JSON.stringify(choices.map(String))}`,
    typeof pattern === 'string' && `k.matches(${JSON.stringify(pattern)})`,
    typeof minLength === 'number' && `size(k) >= ${minLength}`,
    typeof maxLength === 'number' && `size(k) <= ${maxLength}`,
    isJsonObject(not) && `!(${keyCondition(not)})`,
    ...(Array.isArray(parts) ? parts.filter(isJsonObject).map(keyCondition) : []),
  ]
  return conditions.filter(Boolean).join(' && ')
}
