import { byteOrder, type ObjectOf, resource } from 'ebbtide'
import { z } from 'zod'

const texts = z.array(z.string())
const labels = z.record(z.string(), z.string())

const selector = z
  .object({
    matchLabels: labels.optional(),
    matchExpressions: z.array(z.object({ key: z.string(), operator: z.string(), values: texts.optional() })).optional(),
    resourceNames: texts.optional(),
  })
  .meta({ 'x-kubernetes-map-type': 'atomic' })

const selectors = z.object({ exclude: z.array(selector).optional(), include: z.array(selector).optional() })

export type Selectors = z.output<typeof selectors>

const release = z.looseObject({
  chartRef: z.object({
    apiVersion: z.string().optional(),
    kind: z.enum(['OCIRepository', 'HelmChart', 'ExternalArtifact']),
    name: z.string().min(1).max(253),
    namespace: z.string().min(1).max(63).optional(),
  }),
  prefix: z.string().regex(/^[a-z0-9-]*$/),
  labels: labels.optional(),
  waitStrategy: z.enum(['poller', 'legacy']).optional(),
  healthCheckExprs: z
    .array(
      z.object({
        apiVersion: z.string(),
        kind: z.string(),
        current: z.string(),
        failed: z.string().optional(),
        inProgress: z.string().optional(),
      }),
    )
    .optional(),
})

const dashboard = z.looseObject({
  category: z.string(),
  singular: z.string(),
  plural: z.string(),
  name: z.string().optional(),
  description: z.string().optional(),
  icon: z.string().optional(),
  weight: z.int().optional(),
  module: z.boolean().optional(),
  singularResource: z.boolean().optional(),
  tags: texts.optional(),
  tabs: z.array(z.enum(['workloads', 'ingresses', 'services', 'secrets', 'yaml'])).optional(),
  keysOrder: z.array(texts).optional(),
})

/** Loose, because a field that a later platform adds must also roll out its API server. */
export const ApplicationDefinition = resource('cozystack.io/v1alpha1', 'ApplicationDefinition', {
  scope: 'Cluster',
  spec: z
    .looseObject({
      application: z.looseObject({
        kind: z.string(),
        singular: z.string(),
        plural: z.string(),
        openAPISchema: z.string(),
      }),
      release,
      dashboard: dashboard.optional(),
      secrets: selectors.optional(),
      services: selectors.optional(),
      ingresses: selectors.optional(),
    })
    .meta({ mayBeAbsent: true }),
  ready: false,
})

export type Definition = ObjectOf<typeof ApplicationDefinition>

/** The ApplicationDefinition that owns each kind: the oldest, then the first by name. */
export function ownersOf(definitions: readonly Definition[]): Map<string, Definition> {
  const youngestFirst = definitions
    .filter(({ spec }) => spec.application.kind !== '')
    .sort(
      ({ metadata: a }, { metadata: b }) =>
        byteOrder(b.creationTimestamp ?? '', a.creationTimestamp ?? '') || byteOrder(b.name, a.name),
    )
  return new Map(youngestFirst.map((definition) => [definition.spec.application.kind, definition]))
}
