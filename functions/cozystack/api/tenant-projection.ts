import { conditions, type ObjectOf, resource } from 'ebbtide'
import { z } from 'zod'

export const CA_CERT = 'CACert'
export const CA_KEY = 'ca.crt'

/* Only the API server enforces these limits. Under a CRD that allows more, such an object gets a condition. */
const entry = z.object({
  type: z
    .string()
    .meta({ enum: [CA_CERT] })
    .describe('What to publish. A projection can have one `CACert`.'),
  sourceSecretName: z.string().meta({ minLength: 1 }).describe('The Secret that has the CA, in this namespace.'),
  sourceKey: z.string().default(CA_KEY).describe('The key in that Secret whose value is the PEM chain.'),
})

export const TenantProjection = resource('internal.cozystack.io/v1alpha1', 'TenantProjection', {
  spec: z
    .object({ projections: z.array(entry).meta({ minItems: 1 }).describe('The things to publish.') })
    .meta({ mayBeAbsent: true })
    .describe('What a tenant may see of the release that the label `helm.toolkit.fluxcd.io/name` names.'),
  status: z
    .object({
      conditions: conditions.describe('`Ready` says whether the Secret `RELEASE.tenant-ca` is published, or why not.'),
      observedGeneration: z.int().describe('The generation that this status is for.'),
    })
    .describe('The result of the last check.'),
  ready: false,
  shortNames: ['tproj'],
  columns: [
    { name: 'Ready', jsonPath: '.status.conditions[?(@.type=="Ready")].status' },
    { name: 'Age', jsonPath: '.metadata.creationTimestamp', type: 'date' },
  ],
})

export type Projection = ObjectOf<typeof TenantProjection>

export function caEntriesOf({ spec }: Projection): Projection['spec']['projections'] {
  return spec.projections.filter(({ type }) => type === CA_CERT)
}
