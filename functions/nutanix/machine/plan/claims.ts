import type { KubeObject } from 'ebbtide'
import { z } from 'zod'
import type { Vm } from '../../clients/prism/models.ts'
import { MARKER_PREFIX, providerVm, requestIdOf } from './record.ts'

/** One NutanixMachine's claim to a VM. */
export interface Claim {
  readonly address: string
  readonly createdAt: string
  readonly isDeleting: boolean
  /** The VM has this machine's request id. */
  readonly isCreator: boolean
  /** Its status names the VM, which a provider wrote. A spec or an annotation may have been copied. */
  readonly isConfirmed: boolean
  readonly namesIt: boolean
}

const text = z.string().optional().catch(undefined)
/** The only fields that matter here. A machine's claim counts even if the rest of it is invalid. */
const Ids = z.object({
  spec: z.object({ providerID: text }).catch({}),
  status: z.object({ vmUUID: text }).catch({}),
})

export function claimOf(machine: KubeObject, vm: Pick<Vm, 'extId' | 'description'>): Claim {
  const { metadata } = machine
  const ids = Ids.parse(machine)
  const requestId = requestIdOf(metadata)
  const isCreator = requestId !== undefined && vm.description === MARKER_PREFIX + requestId
  const isConfirmed = ids.status.vmUUID?.toLowerCase() === vm.extId
  return {
    address: `${metadata.namespace}/${metadata.name}`,
    createdAt: metadata.creationTimestamp ?? '',
    isDeleting: metadata.deletionTimestamp !== undefined,
    isCreator,
    isConfirmed,
    namesIt: isCreator || isConfirmed || providerVm(ids) === vm.extId,
  }
}

const strengthOf = ({ isCreator, isConfirmed, namesIt }: Claim): number =>
  Number(isCreator) * 4 + Number(isConfirmed) * 2 + Number(namesIt)

/** The machine that keeps this one from using or deleting the VM. */
export function strongerThan(own: Claim, claims: readonly Claim[]): Claim | undefined {
  return claims.find((other) => {
    if (other.address === own.address || !other.namesIt) return false
    const lead = strengthOf(other) - strengthOf(own)
    if (lead !== 0) return lead > 0
    // Among equal claims, the last machine to be deleted deletes the VM. Until one is confirmed, the older may use it.
    if (own.isDeleting) return !other.isDeleting || other.address < own.address
    return !own.isConfirmed && other.createdAt <= own.createdAt
  })
}
