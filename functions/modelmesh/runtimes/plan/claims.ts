import { byteOrder } from 'ebbtide'
import type { Volume } from 'ebbtide/types/core/v1'
import type { RuntimeSpec } from '../../api/index.ts'
import { DNS_LABEL } from '../../api/names.ts'
import type { Demand } from '../../predictor/plan/demand.ts'
import { RESERVED_VOLUMES } from './validate.ts'

export interface ClaimFacts {
  /** Those of the storage Secret, which every runtime mounts. */
  readonly shared: readonly string[]
  /** Those that a predictor may ask for. */
  readonly existing: ReadonlySet<string>
}

/** The claims that were added to a stored Deployment's volumes, beyond the runtime's own. */
export function mountedClaims(volumes: readonly Volume[], spec: RuntimeSpec): Pick<Demand, 'claim'>[] {
  const added = volumes.filter(({ name }) => !spec.volumes?.some((own) => own.name === name))
  return added.map(({ persistentVolumeClaim }) => ({ claim: persistentVolumeClaim?.claimName }))
}

/**
 * A claim's volume takes the claim's name. One that cannot is left out, or a single predictor or storage entry could
 * make the API server refuse the Deployment.
 */
export function claimsOf(
  spec: RuntimeSpec,
  { shared, existing }: ClaimFacts,
  demands: readonly Pick<Demand, 'claim'>[],
): { mounted: string[]; skipped: string[] } {
  const asked = demands.flatMap(({ claim }) => (claim && existing.has(claim) ? claim : []))
  const all = [...new Set([...shared, ...asked])].sort(byteOrder)
  const taken = [...RESERVED_VOLUMES, 'tls-certs', ...(spec.volumes ?? []).map(({ name }) => name)]
  const fits = (name: string): boolean => DNS_LABEL.test(name) && !taken.includes(name)
  return { mounted: all.filter(fits), skipped: all.filter((name) => !fits(name)) }
}
