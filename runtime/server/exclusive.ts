import { randomUUID } from 'node:crypto'
import { KubeClient } from '../kube/client.ts'
import { ApiError } from '../kube/errors.ts'
import { claimLease, LEASE, type Lease } from '../kube/lease.ts'
import { type Key, keyText } from '../protocol/key.ts'
import { digest } from '../support/digest.ts'
import { messageOf } from '../support/errors.ts'
import type { Run } from './run.ts'

/** Covers a write that is on its way at the deadline, and the difference between two nodes' clocks. */
const MARGIN_MS = 10_000

/**
 * Does `work` while holding the key's Lease. The Lease outlasts the run's deadline, so it needs no renewing, and it is
 * released only when `work` has really stopped, which after a timeout can be later than the run's reply.
 */
export async function exclusively<T>(run: Run, timeoutMs: number, work: () => Promise<T>): Promise<T> {
  const lease = await acquire(run, timeoutMs + MARGIN_MS)
  try {
    return await work()
  } finally {
    const { uid, resourceVersion } = lease.metadata
    await new KubeClient(run.host.send, run.fieldManager)
      .delete(LEASE, lease.metadata, { uid, resourceVersion })
      .catch((error: unknown) =>
        run.log.warn({ error: messageOf(error) }, 'could not release the Lease; it will expire'),
      )
  }
}

export function leaseNameOf(installation: string, functionName: string, key: Key): string {
  return `${installation}.${functionName}${keyText(key) ? `.${digest(keyText(key))}` : ''}`
}

async function acquire({ host, kube, key, name }: Run, durationMs: number): Promise<Lease> {
  const ref = { namespace: host.namespace, name: leaseNameOf(host.installation, name, key) }
  const claim = { ref, holder: randomUUID(), durationMs, now: host.clock.now() }
  const fresh = await claimLease(kube, undefined, claim)
  if (fresh) return fresh
  const held = await kube.get(LEASE, ref)
  const expiresAt = Date.parse(held?.spec?.renewTime ?? '') + (held?.spec?.leaseDurationSeconds ?? 0) * 1000
  const taken = expiresAt > claim.now ? undefined : await claimLease(kube, held, claim)
  if (taken) return taken
  throw new ApiError(409, 'Conflict', `another run holds the Lease ${ref.namespace}/${ref.name}`)
}
