import type { FunctionSet } from '../../runtime/api/function-set.ts'
import { crdsOf } from '../../runtime/manifests/crd.ts'
import { code, codeList, page, prose, table } from './markdown.ts'

/** The parts of a CRD's OpenAPI schema that the reference shows. */
interface Schema {
  readonly type?: string
  readonly format?: string
  readonly description?: string
  readonly default?: unknown
  readonly enum?: readonly unknown[]
  readonly minimum?: number
  readonly maximum?: number
  readonly minLength?: number
  readonly maxLength?: number
  readonly minItems?: number
  readonly maxItems?: number
  readonly required?: readonly string[]
  readonly properties?: Readonly<Record<string, Schema>>
  readonly items?: Schema
  readonly additionalProperties?: Schema
  readonly 'x-kubernetes-int-or-string'?: boolean
  readonly 'x-kubernetes-preserve-unknown-fields'?: boolean
  readonly 'x-kubernetes-validations'?: readonly { readonly rule: string; readonly message?: string }[]
}

interface CrdSpec {
  readonly group: string
  readonly scope: string
  readonly names: { readonly kind: string; readonly plural: string; readonly shortNames?: readonly string[] }
  readonly versions: readonly { readonly name: string; readonly schema: { readonly openAPIV3Schema: Schema } }[]
}

interface Field {
  readonly path: string
  readonly schema: Schema
  readonly isRequired: boolean
}

/** Longer text goes in a list under the table. */
const LONGEST_CELL = 100
/** Bounds this large come from the integer's type, and tell a reader nothing. */
const INT32_MAX = 2 ** 31 - 1

export function crdsPage(set: FunctionSet): string {
  const specs = crdsOf(set).map(({ spec }) => spec as unknown as CrdSpec)
  return page(`Custom resources of the ${code(set.name)} set`, [
    `In a path, \`[]\` is an item of a list and \`*\` a value of a map. A required field is required only where its parent is\n` +
      `given. ${code(`ebbtide manifests ${set.name} --crds`)} prints the whole schemas, with their patterns.`,
    ...specs.flatMap(({ group, scope, names: { kind, plural, shortNames = [] }, versions }) => [
      `## ${kind}`,
      ...versions.flatMap(({ name, schema }) => [
        `${code(`${group}/${name}`)}, ${scope === 'Cluster' ? 'cluster-scoped' : 'namespaced'}. ` +
          `In kubectl: ${codeList([plural, ...shortNames])}.`,
        ...describeFields(schema.openAPIV3Schema),
      ]),
    ]),
  ])
}

function describeFields(root: Schema): string[] {
  const fields = fieldsUnder(root, '').filter(({ path }) => !['apiVersion', 'kind', 'metadata'].includes(path))
  const notes = rulesOf(root).map((rule) => `- Rule: ${rule}`)
  const rows = fields.map(({ path, schema, isRequired }) => {
    const about = [prose(schema.description ?? ''), ...limitsOf(schema), ...limitsOf(innermost(schema), schema)]
      .filter(Boolean)
      .map((sentence) => sentence.replace(/\.?$/, '.'))
      .join(' ')
    const isLong = about.length > LONGEST_CELL
    if (isLong) notes.push(`- ${code(path)}: ${about}`)
    for (const rule of new Set([schema, innermost(schema)].flatMap(rulesOf)))
      notes.push(`- Rule on ${code(path)}: ${rule}`)
    const fallback = schema.default === undefined ? '' : code(JSON.stringify(schema.default))
    return [code(path), typeOf(schema), fallback || (isRequired ? 'Required' : ''), isLong ? 'See below.' : about]
  })
  return [table(['Field', 'Type', 'Default', 'Notes'], rows), notes.join('\n')]
}

function fieldsUnder(parent: Schema, path: string): Field[] {
  // Every Kubernetes reader knows the fields of these.
  if (['status.conditions', 'spec.affinity', 'spec.tolerations'].includes(path)) return []
  if (parent.items) return fieldsUnder(parent.items, `${path}[]`)
  if (parent.additionalProperties) return fieldsUnder(parent.additionalProperties, `${path}.*`)
  return Object.entries(parent.properties ?? {}).flatMap(([name, schema]) => {
    const field = { path: path ? `${path}.${name}` : name, schema, isRequired: !!parent.required?.includes(name) }
    return [field, ...fieldsUnder(schema, field.path)]
  })
}

/** What a list or a map holds, however deeply they nest. */
function innermost(schema: Schema): Schema {
  const inner = schema.items ?? schema.additionalProperties
  return inner ? innermost(inner) : schema
}

function typeOf(schema: Schema): string {
  if (schema.items) return `list of ${typeOf(schema.items)}`
  if (schema.additionalProperties) return `map of ${typeOf(schema.additionalProperties)}`
  if (schema['x-kubernetes-int-or-string']) return 'integer or string'
  return schema.type === 'string' && schema.format ? schema.format : (schema.type ?? 'any')
}

/** @param container The field whose items or values `schema` describes, if it is not the field itself. */
function limitsOf(schema: Schema, container?: Schema): string[] {
  if (schema === container) return []
  const limits = [
    schema.enum ? `one of ${codeList(schema.enum.map((value) => (value === '' ? '""' : String(value))))}` : '',
    range(schema.minimum, schema.maximum),
    schema.minLength === 1 && !schema.maxLength ? 'not empty' : range(schema.minLength, schema.maxLength, 'length '),
    range(schema.minItems, schema.maxItems, 'items: '),
    schema.type && schema['x-kubernetes-preserve-unknown-fields'] ? 'keeps unknown fields' : '',
  ]
  return limits
    .filter(Boolean)
    .map((limit) => (container ? `Each: ${limit}` : limit.replace(/^./, (first) => first.toUpperCase())))
}

function range(least: number | undefined, most: number | undefined, prefix = ''): string {
  const [from, to] = [least, most].map((bound) => (Math.abs(bound ?? 0) < INT32_MAX ? bound : undefined))
  if (from === undefined) return to === undefined ? '' : `${prefix}at most ${to}`
  return to === undefined ? `${prefix}at least ${from}` : `${prefix}${from} to ${to}`
}

function rulesOf(schema: Schema): string[] {
  return (schema['x-kubernetes-validations'] ?? []).map(({ rule, message }) => (message ? prose(message) : code(rule)))
}
