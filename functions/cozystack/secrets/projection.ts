import { conditions, type ObjectOf, resource } from 'ebbtide'
import { z } from 'zod'

export const CA_CERT = 'CACert'
export const CA_KEY = 'ca.crt'

/* Only the API server enforces these limits. Under a CRD that allows more, such an object gets a condition. */
const entry = z.object({
  type: z.string().meta({ enum: [CA_CERT] }),
  sourceSecretName: z.string().meta({ minLength: 1 }),
  sourceKey: z.string().default(CA_KEY),
})

export const TenantProjection = resource('internal.cozystack.io/v1alpha1', 'TenantProjection', {
  spec: z.object({ projections: z.array(entry).meta({ minItems: 1 }) }).meta({ mayBeAbsent: true }),
  status: z.object({ conditions, observedGeneration: z.int() }),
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
