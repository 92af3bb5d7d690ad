import { byteOrder } from 'ebbtide'
import { PersistentVolumeClaim, Secret } from 'ebbtide/kinds'
import type { Config } from '../../api/config.ts'
import { decodedEntries, parseRecord } from '../../encoding.ts'
import type { RuntimeSpec } from '../../api/kinds.ts'
import { DNS_LABEL } from '../../api/names.ts'
import { claimIn, type Demand } from '../../predictor/plan/demand.ts'
import type { RuntimeContext } from '../uses.ts'
import { RESERVED_VOLUMES } from './validate.ts'

export interface ClaimFacts {
  /** Those of the storage Secret, which every runtime mounts. */
  readonly shared: readonly string[]
  /** Those that a predictor may ask for. */
  readonly existing: ReadonlySet<string>
}

export async function readClaims(c: RuntimeContext, config: Config): Promise<ClaimFacts> {
  const [secret, claims] = await Promise.all([
    c.get(Secret, config.storageSecretName),
    config.allowAnyPVC ? c.listMetadata(PersistentVolumeClaim) : [],
  ])
  const entries = [...decodedEntries(secret)].map(([key, text]) => ({ key, storage: parseRecord(text) }))
  const broken = entries.filter(({ storage }) => !storage).map(({ key }) => key)
  if (secret && broken.length > 0) {
    const message = `skipped the entries that are not JSON objects: ${broken.join(', ')}`
    await c.event(secret, { type: 'Warning', reason: 'InvalidStorageEntry', message })
  }
  return {
    shared: entries.flatMap(({ storage }) => claimIn(storage) ?? []),
    existing: new Set(claims.map(({ name }) => name)),
  }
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
