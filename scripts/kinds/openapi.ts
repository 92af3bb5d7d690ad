import { z } from 'zod'

const Node = z.object({
  $ref: z.string().optional(),
  type: z.string().optional(),
  format: z.string().optional(),
  required: z.array(z.string()).optional(),
  'x-kubernetes-list-map-keys': z.array(z.string()).optional(),
  'x-kubernetes-map-type': z.string().optional(),
  get items() {
    return Node.optional()
  },
  get additionalProperties() {
    return Node.optional()
  },
  get properties() {
    return z.record(z.string(), Node).optional()
  },
})
export type Node = z.output<typeof Node>

const Operation = z.object({
  'x-kubernetes-group-version-kind': z.object({ group: z.string(), version: z.string(), kind: z.string() }).optional(),
})

/** The document also describes whatever custom resources are installed. */
function only(builtIn: RegExp): <T>(all: Record<string, T>) => Record<string, T> {
  return (all) => Object.fromEntries(Object.entries(all).filter(([name]) => builtIn.test(name)))
}

/** What the generator reads of the API server's `/openapi/v2`. */
export const OpenApi = z.object({
  info: z.object({ version: z.string() }),
  definitions: z.record(z.string(), Node).transform(only(/^io\.k8s\./)),
  paths: z
    .record(z.string(), z.object({ get: Operation.optional(), post: Operation.optional() }))
    .transform(only(/^\/(api|apis\/([a-z]+|[a-z.]+\.k8s\.io))\//)),
})
export type OpenApi = z.output<typeof OpenApi>

export function headerOf({ info }: OpenApi): string {
  return `// Generated from the OpenAPI of Kubernetes ${info.version} by \`npm run kinds\`. Do not edit.\n`
}

/** A definition's name, or a reference to it, in parts: `io.k8s.api.core.v1.Pod` is `Pod` in `core` and `v1`. */
export function partsOf(reference: string): { group: string; version: string; name: string } {
  const [group = '', version = '', name = ''] = reference.split('.').slice(-3)
  return { group, version, name }
}

export function definitionOf({ definitions }: OpenApi, reference: string): Node {
  const found = definitions[reference.replace('#/definitions/', '')]
  if (!found) throw new Error(`the OpenAPI document does not define ${reference}`)
  return found
}

export function propertyName(name: string): string {
  return /^[\w$]+$/.test(name) ? name : `'${name}'`
}
