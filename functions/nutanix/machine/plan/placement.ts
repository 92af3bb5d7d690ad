import { isDeepStrictEqual } from 'node:util'
import type { Id, MachineSpec, Placement } from '../../api/index.ts'
import { unsupportedDomain } from '../../api/unsupported.ts'
import { Failure, RetryableError } from '../../errors.ts'
import { picked } from './shape.ts'

/** Where a new VM goes. `domain` is the failure domain that `domainName` names, if it exists. */
export function placementOf(
  spec: MachineSpec,
  domainName: string | undefined,
  domain: Placement | undefined,
): Placement {
  if (domain) return domain
  if (domainName) {
    const unsupported = unsupportedDomain(domainName)
    if (unsupported) throw new RetryableError('Unsupported', unsupported)
    // Not final: the object may be applied after the Machine.
    const where = 'is neither a NutanixFailureDomain nor in spec.failureDomains of the NutanixCluster'
    throw new RetryableError('FailureDomainNotFound', `the failure domain ${domainName} ${where}`)
  }
  if (spec.cluster && spec.subnet?.length) return { cluster: spec.cluster, subnets: spec.subnet }
  throw new Failure('a machine outside any failure domain needs both spec.cluster and spec.subnet')
}

/** Whether the spec puts the VM in this domain. What it leaves out can only have come from the domain. */
export function isPlacedIn(domain: Placement, { cluster, subnet }: MachineSpec): boolean {
  const keys = (ids: readonly Id[]): string[] => ids.map((id) => `${id.type} ${picked(id)?.toLowerCase()}`).sort()
  return (
    (!cluster || isDeepStrictEqual(keys([cluster]), keys([domain.cluster]))) &&
    (!subnet?.length || isDeepStrictEqual(keys(subnet), keys(domain.subnets)))
  )
}
