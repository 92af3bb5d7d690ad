import type { KubeClient } from './client.ts'
import { hasStatus } from './errors.ts'
import type { Draft, KubeObject, ObjectRef, TypedKind } from './objects.ts'
import { microTimestamp } from './time.ts'

interface LeaseSpec {
  holderIdentity?: string
  leaseDurationSeconds?: number
  acquireTime?: string
  renewTime?: string
  leaseTransitions?: number
}

export type Lease = KubeObject & { spec?: LeaseSpec }

export const LEASE: TypedKind<Lease, Draft & { spec: LeaseSpec }> = {
  apiVersion: 'coordination.k8s.io/v1',
  kind: 'Lease',
  plural: 'leases',
  namespaced: true,
}

export interface Claim {
  readonly ref: ObjectRef
  readonly holder: string
  readonly durationMs: number
  readonly now: number
}

/** Takes or renews a Lease, provided that it is still as it was `seen`. `undefined` when another holder was faster. */
export async function claimLease(kube: KubeClient, seen: Lease | undefined, claim: Claim): Promise<Lease | undefined> {
  const time = microTimestamp(claim.now)
  const takeover = { acquireTime: time, leaseTransitions: seen ? (seen.spec?.leaseTransitions ?? 0) + 1 : 0 }
  const spec = {
    holderIdentity: claim.holder,
    leaseDurationSeconds: Math.ceil(claim.durationMs / 1000),
    renewTime: time,
    ...(seen?.spec?.holderIdentity === claim.holder ? {} : takeover),
  }
  try {
    if (!seen) return await kube.create(LEASE, { metadata: claim.ref, spec })
    return await kube.patch(LEASE, claim.ref, { metadata: { resourceVersion: seen.metadata.resourceVersion }, spec })
  } catch (error) {
    if (hasStatus(error, 409) || (seen && hasStatus(error, 404))) return undefined
    throw error
  }
}
