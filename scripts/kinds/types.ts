import { definitionOf, headerOf, type Node, type OpenApi, partsOf, propertyName } from './openapi.ts'

/**
 * Looser than the OpenAPI has them, so that an author's values from `kubernetes-types` 1.30 still fit: there the
 * first is optional, and the second is missing, so that its users gave it any quantity.
 */
const LOOSENED: Readonly<Record<string, string>> = {
  'HostAlias.ip': 'string',
  'HPAScalingRules.tolerance': 'number | string',
}

/** The name under which other generated files import a group's version, such as `coreV1`. */
export function aliasOf(module: string): string {
  return module.replace('/v', 'V')
}

export function importsOf(modules: Iterable<string>, pathOf: (module: string) => string): string {
  const lines = [...new Set(modules)].map((module) => [pathOf(module), aliasOf(module)] as const)
  return lines
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([path, alias]) => `import type * as ${alias} from '${path}.ts'\n`)
    .join('')
}

export function moduleOf(reference: string): string {
  const { group, version } = partsOf(reference)
  return `${group}/${version}`
}

/** One module of interfaces for each version of each group, by a path such as `core/v1`. */
export function typeModules(api: OpenApi): Map<string, string> {
  const names = Object.keys(api.definitions).filter((name) => /\.v\d+\.\w+$/.test(name))
  const modules = [...new Set(names.map(moduleOf))]
  const membersOf = (module: string): string[] => names.filter((name) => moduleOf(name) === module)
  return new Map(modules.map((module) => [module, typeModule(api, module, membersOf(module))]))
}

function typeModule(api: OpenApi, module: string, names: readonly string[]): string {
  const imported = new Set<string>()
  const typeOf = (node: Node): string => {
    if (node.$ref) {
      const target = definitionOf(api, node.$ref)
      if (!target.properties) return typeOf(target)
      if (moduleOf(node.$ref) === module) return partsOf(node.$ref).name
      imported.add(moduleOf(node.$ref))
      return `${aliasOf(moduleOf(node.$ref))}.${partsOf(node.$ref).name}`
    }
    if (node.format === 'int-or-string') return 'number | string'
    if (node.items)
      return typeOf(node.items)
        .replace(/.* \| .*/, '($&)')
        .concat('[]')
    if (node.additionalProperties) return `Record<string, ${typeOf(node.additionalProperties)}>`
    return node.type === 'integer' ? 'number' : (node.type ?? 'unknown')
  }
  const interfaces = names.flatMap((name) => {
    const { properties, required = [] } = definitionOf(api, name)
    if (!properties) return []
    const fields = Object.entries(properties).map(([field, node]) => {
      const loosened = LOOSENED[`${partsOf(name).name}.${field}`]
      return `  ${propertyName(field)}${required.includes(field) && !loosened ? '' : '?'}: ${loosened ?? typeOf(node)}\n`
    })
    return `\nexport interface ${partsOf(name).name} {\n${fields.join('')}}\n`
  })
  return headerOf(api) + importsOf(imported, (other) => `../${other}`) + interfaces.join('')
}
