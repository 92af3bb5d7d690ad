import { z } from 'zod'
import { conditionFields } from './conditions.ts'

/* What the set's CRDs share. */

export const API_VERSION = 'infrastructure.cluster.x-k8s.io/v1beta1'

export const COMMON = {
  ready: false,
  categories: ['cluster-api'],
  labels: {
    // Each key is a contract of Cluster API's, and its value is the version of this CRD that meets it.
    'cluster.x-k8s.io/v1beta1': 'v1beta1',
    'cluster.x-k8s.io/v1beta2': 'v1beta1',
    'cluster.x-k8s.io/provider': 'infrastructure-nutanix',
    // `clusterctl move` looks only at CRDs with this label.
    'clusterctl.cluster.x-k8s.io': '',
  },
} as const

export const READY_COLUMN = { name: 'Ready', jsonPath: '.status.ready' } as const

/** An object whose CRD has only these fields. Others, which a later release's CRD lets in, are read so as to be reported. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape> {
  return z.looseObject(shape).meta({ additionalProperties: false })
}

export function text(description: string): z.ZodOptional<z.ZodString> {
  return z.string().describe(description).optional()
}

export const Id = fields({
  type: z.enum(['uuid', 'name']).describe('Which of the two other fields identifies it.'),
  uuid: text('Its UUID in Prism Central.'),
  name: text('Its name in Prism Central. No other may have the same one.'),
})
export type Id = z.output<typeof Id>

/** Where a VM runs. */
export interface Placement {
  readonly cluster: Id
  readonly subnets: Id[]
}

/** The status fields that Cluster API's two contracts ask of a cluster and of a machine. */
export const contractFields = {
  ...conditionFields,
  ready: z.boolean().describe('True once it has been provisioned. Cluster API reads this under the v1beta1 contract.'),
  initialization: z
    .object({ provisioned: z.boolean().describe('The same as `ready`.').optional() })
    // The API server fills this in on every read, which tells this CRD from one that meets only the v1beta1 contract.
    .meta({ default: {} })
    .describe('What Cluster API reads under the v1beta2 contract.'),
  failureReason: z.string().describe('One word for a failure that is final. Nothing but deletion follows it.'),
  failureMessage: z.string().describe('That failure in a sentence.'),
}
