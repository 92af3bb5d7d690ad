import type { KubeClient } from '../../kube/client.ts'
import { claimLease, LEASE, type Lease } from '../../kube/lease.ts'
import type { ObjectRef } from '../../kube/objects.ts'
import { type Clock, sleep } from '../../util/clock.ts'
import { withDeadline } from '../../util/deadline.ts'
import { messageOf } from '../../util/errors.ts'
import type { Logger } from '../../util/logger.ts'

export interface ElectionSettings {
  readonly lease: ObjectRef
  readonly identity: string
  readonly leaseDurationMs: number
  /** Shorter than the lease: a leader that cannot renew stops this long after its last renewal began. */
  readonly renewDeadlineMs: number
  readonly retryPeriodMs: number
}

export interface ElectionOptions extends ElectionSettings {
  readonly kube: KubeClient
  readonly clock: Clock
  readonly log: Logger
}

const RELEASE_MS = 5000
const SUCCESSOR_POLL_MS = 100
/** For a standby's requests, beyond its wait between tries. */
const TAKEOVER_MS = 2000

/**
 * Leader election on a Lease. It never compares two machines' clocks: a holder's time runs from when we saw it renew.
 */
export class Election {
  readonly #options: ElectionOptions
  #seen: { readonly version: string; readonly at: number } | undefined
  #rival: string | undefined
  #problem: string | undefined = 'the leader Lease has not been read yet'

  constructor(options: ElectionOptions) {
    this.#options = options
  }

  /** Why this replica could not take over if it had to. */
  get problem(): string | undefined {
    return this.#problem
  }

  /** The other replica that held the Lease when it was last read. */
  get rival(): string | undefined {
    return this.#rival
  }

  /**
   * Calls `lead` each time this replica wins, until `stop`. On `stop`, `lead` may finish its work while the Lease is
   * still renewed. On `lost`, it must stop at once.
   */
  async campaign(stop: AbortSignal, lead: (lost: AbortSignal) => Promise<void>): Promise<void> {
    const { clock, retryPeriodMs } = this.#options
    while (!stop.aborted) {
      const triedAt = clock.elapsed()
      if ((await this.#tryToHold(stop)) === 'held') await this.#hold(triedAt, lead)
      await sleep(clock, retryPeriodMs, stop)
    }
  }

  /** Waits until another replica has taken over the Lease that this one released, or for as long as a standby needs to. */
  async awaitSuccessor(): Promise<void> {
    const { clock, lease: ref, identity, retryPeriodMs } = this.#options
    const over = new AbortController()
    const cancel = clock.after(retryPeriodMs + TAKEOVER_MS, () => over.abort())
    const kube = this.#options.kube.until(over.signal)
    for (; !over.signal.aborted; await sleep(clock, SUCCESSOR_POLL_MS, over.signal)) {
      const lease = await kube.get(LEASE, ref).catch(() => undefined)
      if (!lease || (lease.spec?.holderIdentity || identity) !== identity) break
    }
    // The successor may hear that it has won later than this replica does.
    await sleep(clock, SUCCESSOR_POLL_MS * 5, over.signal)
    cancel()
  }

  async #hold(wonAt: number, lead: (lost: AbortSignal) => Promise<void>): Promise<void> {
    const { clock, log, renewDeadlineMs, retryPeriodMs } = this.#options
    const over = new AbortController()
    const expireAfter = (renewalBeganAt: number): (() => void) =>
      clock.after(renewalBeganAt + renewDeadlineMs - clock.elapsed(), () => over.abort())
    let cancelExpiry = expireAfter(wonAt)
    const renew = async (): Promise<void> => {
      for (
        await sleep(clock, retryPeriodMs, over.signal);
        !over.signal.aborted;
        await sleep(clock, retryPeriodMs, over.signal)
      ) {
        const beganAt = clock.elapsed()
        const result = await this.#tryToHold(over.signal)
        if (result === 'taken') over.abort()
        if (result !== 'held') continue
        cancelExpiry()
        cancelExpiry = expireAfter(beganAt)
      }
    }
    log.info('leading')
    const renewing = renew()
    try {
      await lead(over.signal)
    } finally {
      const wasLost = over.signal.aborted
      over.abort()
      await renewing
      cancelExpiry()
      if (wasLost) log.warn('lost the leader Lease, and stopped leading')
      else await this.#release()
    }
  }

  async #tryToHold(signal: AbortSignal): Promise<'held' | 'taken' | 'unknown'> {
    const { clock, log, lease: ref, identity: holder, leaseDurationMs: durationMs, renewDeadlineMs } = this.#options
    try {
      // Half the deadline, so that one request on a dead connection leaves time for another.
      const result = await withDeadline(
        { clock, ms: renewDeadlineMs / 2, what: 'the request', signal },
        async (bounded) => {
          const kube = this.#options.kube.until(bounded)
          const lease = await kube.get(LEASE, ref)
          this.#rival = lease && this.#isAnothers(lease) ? lease.spec?.holderIdentity : undefined
          if (this.#rival) return 'taken'
          return (await claimLease(kube, lease, { ref, holder, durationMs, now: clock.now() })) ? 'held' : 'unknown'
        },
      )
      this.#problem = undefined
      return result
    } catch (error) {
      if (signal.aborted) return 'unknown'
      this.#problem = `the leader Lease is out of reach: ${messageOf(error)}`
      log.warn({ error: messageOf(error) }, 'could not read or write the leader Lease')
      return 'unknown'
    }
  }

  #isAnothers({ metadata, spec }: Lease): boolean {
    const { clock, identity, leaseDurationMs } = this.#options
    if (this.#seen?.version !== metadata.resourceVersion)
      this.#seen = { version: metadata.resourceVersion, at: clock.elapsed() }
    if (!spec?.holderIdentity || spec.holderIdentity === identity) return false
    return clock.elapsed() - this.#seen.at < (spec.leaseDurationSeconds ?? leaseDurationMs / 1000) * 1000
  }

  /** Spares the standby from waiting for the Lease to run out. */
  async #release(): Promise<void> {
    const { log, lease: ref, identity } = this.#options
    const kube = this.#options.kube.until(AbortSignal.timeout(RELEASE_MS))
    try {
      const lease = await kube.get(LEASE, ref)
      if (lease?.spec?.holderIdentity !== identity) return
      const { resourceVersion } = lease.metadata
      await kube.patch(LEASE, ref, {
        metadata: { resourceVersion },
        spec: { holderIdentity: '', leaseDurationSeconds: 1 },
      })
      log.info('released the leader Lease')
    } catch (error) {
      log.warn({ error: messageOf(error) }, 'could not release the leader Lease; it will expire')
    }
  }
}
