import { randomUUID } from 'node:crypto'
import { KubeClient } from '../../kube/client.ts'
import { ApiError } from '../../kube/errors.ts'
import { type Claim, claimLease, LEASE, type Lease } from '../../kube/lease.ts'
import { type Key, keyText } from '../../protocol/key.ts'
import { sleep } from '../../util/clock.ts'
import { digest } from '../../util/digest.ts'
import { messageOf } from '../../util/errors.ts'
import type { Run } from './run.ts'

/** How long a process that was killed keeps others from running. */
const LEASE_MS = 15_000
const RENEW_EVERY_MS = 3000
/** The rest of the Lease covers a write that is on its way, and the difference between two nodes' clocks. */
const GIVE_UP_AFTER_MS = 10_000

export class LeaseHeldError extends ApiError {}

/**
 * Does `work` while holding the key's Lease, and ends the run if that cannot be renewed. The Lease is released only
 * when `work` has really stopped, which after a timeout can be later than the run's reply.
 */
export async function exclusively<T>(run: Run, work: () => Promise<T>): Promise<T> {
  const { host, name, key } = run
  const ref = { namespace: host.namespace, name: leaseNameOf(host.installation, name, key) }
  const terms = { ref, holder: randomUUID(), durationMs: LEASE_MS }
  const finished = new AbortController()
  const renewing = keepRenewed(run, await acquire(run, terms), terms, finished.signal)
  try {
    return await work()
  } finally {
    finished.abort()
    const lease = await renewing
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

/** Returns the Lease as it was last stored. */
async function keepRenewed(run: Run, first: Lease, terms: Omit<Claim, 'now'>, finished: AbortSignal): Promise<Lease> {
  const { clock } = run.host
  const stop = AbortSignal.any([finished, run.signal])
  const giveUp = (): void =>
    run.end(new ApiError(409, 'Conflict', `could not renew the Lease ${terms.ref.namespace}/${terms.ref.name}`))
  let lease = first
  let cancelGivingUp = clock.after(GIVE_UP_AFTER_MS, giveUp)
  for (await sleep(clock, RENEW_EVERY_MS, stop); !stop.aborted; await sleep(clock, RENEW_EVERY_MS, stop)) {
    const renewed = await claimLease(run.kube, lease, { ...terms, now: clock.now() }).catch(() => undefined)
    if (!renewed) continue
    lease = renewed
    cancelGivingUp()
    cancelGivingUp = clock.after(GIVE_UP_AFTER_MS, giveUp)
  }
  cancelGivingUp()
  return lease
}

async function acquire({ host, kube }: Run, terms: Omit<Claim, 'now'>): Promise<Lease> {
  const { ref } = terms
  const claim = { ...terms, now: host.clock.now() }
  const fresh = await claimLease(kube, undefined, claim)
  if (fresh) return fresh
  const held = await kube.get(LEASE, ref)
  const expiresAt = Date.parse(held?.spec?.renewTime ?? '') + (held?.spec?.leaseDurationSeconds ?? 0) * 1000
  const taken = expiresAt > claim.now ? undefined : await claimLease(kube, held, claim)
  if (taken) return taken
  throw new LeaseHeldError(409, 'Conflict', `another run holds the Lease ${ref.namespace}/${ref.name}`)
}
