import { byteOrder, type ObjectOf, resource } from 'ebbtide'
import { labelSelector } from 'ebbtide/schemas'
import { z } from 'zod'

const texts = z.array(z.string())

const requirement = z.object({
  key: z.string().describe('The label to test.'),
  operator: z.string().describe('`In`, `NotIn`, `Exists` or `DoesNotExist`.'),
  values: texts.optional().describe('The values, for `In` and `NotIn`.'),
})

const selector = labelSelector
  .extend({
    matchLabels: labelSelector.shape.matchLabels.describe('Labels that an object must have.'),
    matchExpressions: z.array(requirement).optional().describe('Tests that its labels must pass.'),
    resourceNames: texts.optional().describe('Names, of which it must have one.'),
  })
  .meta({ 'x-kubernetes-map-type': 'atomic' })

const selectors = z.object({
  exclude: z.array(selector).optional().describe('Hides what any of these matches, even if it is included.'),
  include: z.array(selector).optional().describe('Shows what any of these matches.'),
})

export type Selectors = z.output<typeof selectors>

const chartRef = z.object({
  apiVersion: z.string().optional().describe("The source's API version."),
  kind: z.enum(['OCIRepository', 'HelmChart', 'ExternalArtifact']).describe('The kind of Flux source.'),
  name: z.string().min(1).max(253).describe("The source's name."),
  namespace: z.string().min(1).max(63).optional().describe('Its namespace. Without one, no release is updated.'),
})

const healthCheck = z.object({
  apiVersion: z.string().describe('The API version of the objects to check.'),
  kind: z.string().describe('Their kind.'),
  current: z.string().describe('CEL that is true of a healthy object.'),
  failed: z.string().optional().describe('CEL that is true of one that has failed.'),
  inProgress: z.string().optional().describe('CEL that is true of one that is still changing.'),
})

const release = z.looseObject({
  chartRef: chartRef.describe('The chart. Every release of the kind is pointed at it.'),
  prefix: z
    .string()
    .regex(/^[a-z0-9-]*$/)
    .describe("Goes before an application's name to make its release's."),
  labels: z.record(z.string(), z.string()).optional().describe('Labels that every release of the kind gets.'),
  waitStrategy: z.enum(['poller', 'legacy']).optional().describe("How Flux waits for the release's objects."),
  healthCheckExprs: z.array(healthCheck).optional().describe('How Flux tells whether custom resources are healthy.'),
})

const dashboard = z.looseObject({
  category: z.string().describe('The group that it is listed in.'),
  singular: z.string().describe('What one is called.'),
  plural: z.string().describe('What several are called.'),
  name: z.string().optional().describe('A fixed name for the application, where users choose none.'),
  description: z.string().optional().describe('A line for the catalog.'),
  icon: z.string().optional().describe('The icon, as an SVG in base64.'),
  weight: z.int().optional().describe('Its place in the group. Lower comes first.'),
  module: z.boolean().optional().describe("Whether it is one of a tenant's modules."),
  singularResource: z.boolean().optional().describe('Whether it is shown as one object, and not as a list.'),
  tags: texts.optional().describe('Words to find it by.'),
  tabs: z
    .array(z.enum(['workloads', 'ingresses', 'services', 'secrets', 'yaml']))
    .optional()
    .describe("The tabs on an application's page."),
  keysOrder: z.array(texts).optional().describe("The order of the form's fields, each given as a path."),
})

const application = z.looseObject({
  kind: z.string().describe('The kind. If several definitions name one, the oldest has it.'),
  singular: z.string().describe("The resource's singular name."),
  plural: z.string().describe("The resource's name in URLs."),
  openAPISchema: z.string().describe("The schema of an application's values, as JSON."),
})

/** Loose, because a field that a later platform adds must also roll out its API server. */
export const ApplicationDefinition = resource('cozystack.io/v1alpha1', 'ApplicationDefinition', {
  scope: 'Cluster',
  spec: z
    .looseObject({
      application: application.describe("The kind that the platform's API server offers."),
      release: release.describe('The HelmRelease behind each application.'),
      dashboard: dashboard.optional().describe('How the dashboard shows the kind.'),
      secrets: selectors.optional().describe("Which of an application's Secrets its tenant may see."),
      services: selectors.optional().describe('Which of its Services the tenant may see.'),
      ingresses: selectors.optional().describe('Which of its Ingresses the tenant may see.'),
    })
    .meta({ mayBeAbsent: true })
    .describe('A kind of application that tenants can order. A change rolls out `cozystack-api`.'),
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
