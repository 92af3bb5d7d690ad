import { type NutanixClusterObject, NutanixFailureDomain, type Placement } from '../api/index.ts'
import { unsupportedDomain } from '../api/unsupported.ts'
import { findPlacement } from '../clients/lookups.ts'
import type { Prism } from '../clients/prism/client.ts'
import { PrismError } from '../clients/prism/errors.ts'
import { Failure } from '../errors.ts'
import type { DomainCheck } from './plan.ts'
import type { ClusterContext } from './uses.ts'

export interface CheckedDomains {
  readonly checks: readonly DomainCheck[]
  /** Why Prism Central could not be asked. No call follows the one that failed. */
  readonly error: PrismError | undefined
}

/** Looks up each NutanixFailureDomain that the cluster names, and then its Prism Element cluster and subnets. */
export async function checkDomains(
  c: ClusterContext,
  prism: Prism,
  { spec }: NutanixClusterObject,
): Promise<CheckedDomains> {
  let error: PrismError | undefined
  const misconfigured = (message: string): DomainCheck['problem'] => ({
    reason: 'FailureDomainsMisconfigured',
    message,
  })
  const problemOf = async (name: string): Promise<DomainCheck['problem']> => {
    const unsupported = unsupportedDomain(name)
    if (unsupported) return { reason: 'Unsupported', message: unsupported }
    const domain = await c.get(NutanixFailureDomain, name)
    if (!domain) return misconfigured(`the NutanixFailureDomain ${JSON.stringify(name)} does not exist`)
    try {
      if (error) throw error
      await resolve(prism, { cluster: domain.spec.prismElementCluster, subnets: domain.spec.subnets })
      return undefined
    } catch (cause) {
      if (cause instanceof Failure) return misconfigured(`in the NutanixFailureDomain ${name}, ${cause.message}`)
      if (!(cause instanceof PrismError)) throw cause
      error = cause
      return { reason: 'PrismRequestFailed', message: cause.message }
    }
  }
  const checks: DomainCheck[] = []
  for (const name of new Set(spec.controlPlaneFailureDomains?.map(({ name }) => name))) {
    if (!spec.failureDomains?.some((inline) => inline.name === name))
      checks.push({ name, problem: await problemOf(name) })
  }
  return { checks, error }
}

/** A miss may rest on the cached id of a Prism Element cluster that has been replaced, so it is looked up again. */
function resolve(prism: Prism, placement: Placement): Promise<unknown> {
  return findPlacement(prism, placement).catch((error: unknown) => {
    if (error instanceof Failure) return findPlacement(prism.uncached(), placement)
    throw error
  })
}
