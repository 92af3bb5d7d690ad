import { once } from 'node:events'
import { isSameGroupKind } from '../../kube/kind-ref.ts'
import { convertedKinds } from '../../protocol/description.ts'
import type { SeriesStore } from '../metrics/series.ts'
import { tickTimes } from '../schedule/ticker.ts'
import { AwaitedKinds } from './awaited-kinds.ts'
import { Election, type ElectionSettings } from './election.ts'
import { Manager, type ManagerObserver, type ManagerOptions } from './manager.ts'

export interface LeadershipOptions extends ManagerOptions {
  /** Without leader election, this replica always leads. */
  readonly election?: ElectionSettings | undefined
  readonly drainMs: number
}

/** Runs a manager whenever this replica leads. */
export class Leadership {
  readonly #options: LeadershipOptions
  #election: Election | undefined
  readonly #stop = new AbortController()
  #manager: Manager | undefined
  readonly #awaited: AwaitedKinds
  #running: Promise<unknown> | undefined
  #lastGauges: SeriesStore | undefined

  constructor(options: LeadershipOptions) {
    const { description } = options
    // Checked now, so that a bad schedule stops start-up and not a later takeover.
    for (const { name, keys } of description.functions) if (keys.form === 'schedule') tickTimes(name, keys.timing)
    this.#options = options
    this.#awaited = new AwaitedKinds(options)
  }

  get manager(): Manager | undefined {
    return this.#manager
  }

  /** The set's gauges, while this replica leads and has them. */
  get gauges(): SeriesStore | undefined {
    return this.#manager?.isRestored ? this.#manager.series : undefined
  }

  /** The gauges as this replica left them, from when it stopped of its own accord until another has them. */
  get lastGauges(): SeriesStore | undefined {
    return this.#lastGauges
  }

  get isStopping(): boolean {
    return this.#stop.signal.aborted
  }

  /** A standby is ready, since it answers admission reviews and can take over, unless it could do nothing as leader. */
  problems(): string[] {
    if (this.isStopping) return ['the bridge is shutting down']
    const election = this.#election ? this.#election.problem : this.#manager ? undefined : 'the bridge is starting'
    // Listing such a kind may take a conversion, which the API server asks only of a replica that is ready.
    const isConverted = (id: string): boolean =>
      convertedKinds(this.#options.description).some((kind) => isSameGroupKind(id, kind))
    return [...(election ? [election] : []), ...(this.#manager?.problems(isConverted) ?? this.#awaited.problems)]
  }

  /** The events address of the replica that leads, when that is another one and it has published an address. */
  get otherLeader(): string | undefined {
    return this.#manager ? undefined : /@(http:\/\/\S+)$/.exec(this.#election?.rival ?? '')?.[1]
  }

  /** @param eventsUrl Where other replicas can reach this one. It is published as part of the Lease's holder. */
  start(observer: ManagerObserver, eventsUrl: string | undefined): void {
    const { kube, clock, log, election } = this.#options
    const identity = [election?.identity, eventsUrl].filter(Boolean).join('@')
    this.#election = election && new Election({ ...election, identity, kube: kube.forLease(), clock, log })
    const lead = (lost: AbortSignal): Promise<void> => this.#lead(observer, lost)
    this.#running = Promise.all([
      this.#election?.campaign(this.#stop.signal, lead) ?? lead(new AbortController().signal),
      this.#election && this.#awaited.run(this.#stop.signal, () => !this.#manager),
    ])
  }

  async stop(): Promise<void> {
    this.#stop.abort()
    await this.#running
  }

  /** After `stop`. A standby takes up to one retry period to notice, and the gauges must be on some Pod meanwhile. */
  async awaitSuccessor(): Promise<void> {
    if (this.#lastGauges?.gauges.size) await this.#election?.awaitSuccessor()
    this.#lastGauges = undefined
  }

  async #lead(observer: ManagerObserver, lost: AbortSignal): Promise<void> {
    const manager = new Manager(this.#options, observer)
    const ended = new AbortController()
    const when = async (signal: AbortSignal): Promise<void> => {
      if (!signal.aborted) await once(signal, 'abort', { signal: ended.signal }).catch(() => {})
    }
    this.#manager = manager
    const started = manager.start()
    await Promise.race([when(lost), when(this.#stop.signal)])
    if (!lost.aborted) await Promise.race([manager.drain(this.#options.drainMs), when(lost)])
    if (!lost.aborted) this.#lastGauges = this.gauges
    this.#manager = undefined
    ended.abort()
    await Promise.all([manager.abort(), started])
  }
}
