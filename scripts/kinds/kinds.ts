import { headerOf, type OpenApi } from './openapi.ts'
import { aliasOf, importsOf } from './types.ts'

/** Where two kinds share a name, the export of the second. `undefined` leaves out a version that a later one covers. */
const EXPORTED_AS: Readonly<Record<string, string | undefined>> = {
  'events.k8s.io/v1/Event': 'EventsV1Event',
  'autoscaling/v1/HorizontalPodAutoscaler': undefined,
}
const COLLECTION = /^\/(?:api|apis\/[^/]+)\/v\d+(\/namespaces\/\{namespace\})?\/([a-z]+)$/

export interface BuiltInKind {
  readonly exported: string
  readonly apiVersion: string
  readonly kind: string
  readonly plural: string
  readonly namespaced: boolean
  readonly module: string
}

export function builtInKinds({ paths }: OpenApi): BuiltInKind[] {
  const found = new Map<string, BuiltInKind>()
  for (const [path, { get, post }] of Object.entries(paths)) {
    const [, inNamespace, plural] = COLLECTION.exec(path) ?? []
    const names = (post ?? get)?.['x-kubernetes-group-version-kind']
    if (!plural || !names) continue
    const { group, version, kind } = names
    const apiVersion = group ? `${group}/${version}` : version
    const id = `${apiVersion}/${kind}`
    const exported = id in EXPORTED_AS ? EXPORTED_AS[id] : kind
    // A namespaced kind also has a path that lists all namespaces.
    if (!exported || found.get(id)?.namespaced) continue
    const module = `${group.split('.')[0] || 'core'}/${version}`
    found.set(id, { exported, apiVersion, kind, plural, namespaced: Boolean(inNamespace), module })
  }
  return [...found.values()].sort((a, b) => (a.exported < b.exported ? -1 : 1))
}

export function kindsModule(api: OpenApi): string {
  const kinds = builtInKinds(api)
  const declarations = kinds.map(({ exported, apiVersion, kind, plural, namespaced, module }) => {
    const options = `{ plural: '${plural}'${namespaced ? '' : ", scope: 'Cluster'"} }`
    return (
      `/** \`${apiVersion}\`, ${namespaced ? 'namespaced' : 'cluster-scoped'}. */\n` +
      `export const ${exported} = /* @__PURE__ */ kind<${aliasOf(module)}.${kind}>()('${apiVersion}', '${kind}', ${options})\n`
    )
  })
  const imports = importsOf(
    kinds.map(({ module }) => module),
    (module) => `./openapi/types/${module}`,
  )
  return `${headerOf(api)}import { kind } from './api/kind.ts'\n${imports}\n${declarations.join('')}`
}
