import { definitionOf, headerOf, type Node, type OpenApi, partsOf, propertyName } from './openapi.ts'
import { aliasOf, importsOf, moduleOf } from './types.ts'

/** With all that it refers to. */
const ROOT = 'io.k8s.api.core.v1.PodTemplateSpec'
const BY_HAND: Readonly<Record<string, string>> = {
  Quantity: 'quantity',
  IntOrString: 'intOrString',
  ObjectMeta: 'templateMetadata',
}

/**
 * Zod schemas of a Pod template and its parts. They leave out the enums: the OpenAPI's lack the empty string, which
 * the API server takes, and would refuse the values that later releases add.
 */
export function schemasModule(api: OpenApi): string {
  const declared = new Map<string, string>()
  const declare = (reference: string): string => {
    const { name } = partsOf(reference)
    const variable = BY_HAND[name] ?? name.replace(/^[A-Z]+?(?=[A-Z][a-z])|^[A-Z]/, (start) => start.toLowerCase())
    if (name in BY_HAND || declared.has(reference)) return variable
    const { properties = {}, required = [], 'x-kubernetes-map-type': mapType } = definitionOf(api, reference)
    const fields = Object.entries(properties).map(
      ([field, node]) =>
        `  ${propertyName(field)}: ${schemaOf(node)}${required.includes(field) ? '' : '.optional()'},\n`,
    )
    const type = `${aliasOf(moduleOf(reference))}.${name}`
    const meta = mapType ? `.meta({ 'x-kubernetes-map-type': '${mapType}' })` : ''
    declared.set(
      reference,
      `\n/** Kubernetes' \`${name}\`. */\n` +
        `export const ${variable}: SchemaOf<${type}> = /* @__PURE__ */ schemaOf<${type}>(() => z.object({\n${fields.join('')}})${meta})\n`,
    )
    return variable
  }
  const schemaOf = (node: Node): string => {
    if (node.$ref) return declare(node.$ref)
    if (node.items) return `z.array(${schemaOf(node.items)})${listKeysOf(api, node)}`
    if (node.additionalProperties) return `z.record(z.string(), ${schemaOf(node.additionalProperties)})`
    if (node.type === 'integer') return node.format === 'int32' ? 'z.int32()' : 'z.int()'
    if (node.type === 'string' || node.type === 'boolean') return `z.${node.type}()`
    throw new Error(`no schema is known for ${JSON.stringify(node)}`)
  }
  declare(ROOT)
  return [
    headerOf(api),
    "import { z } from 'zod'\n",
    "import { intOrString, quantity, type SchemaOf, schemaOf, templateMetadata } from './basics.ts'\n",
    importsOf([...declared.keys()].map(moduleOf), (module) => `./types/${module}`),
    ...declared.values(),
  ].join('')
}

/** A CRD can merge a list only by keys that every item has. */
function listKeysOf(api: OpenApi, { items, 'x-kubernetes-list-map-keys': keys }: Node): string {
  const required = (items?.$ref && definitionOf(api, items.$ref).required) || []
  return keys?.every((key) => required.includes(key)) ? `.meta({ listKeys: ['${keys.join("', '")}'] })` : ''
}
