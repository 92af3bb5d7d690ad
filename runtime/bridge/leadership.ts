import { once } from 'node:events'
import { Election, type ElectionSettings } from './election.ts'
import { Term, type TermObserver, type TermOptions } from './term.ts'
import { tickTimes } from './ticker.ts'

export interface LeadershipOptions extends TermOptions {
  /** Without it, this replica always leads. */
  readonly election?: ElectionSettings | undefined
  readonly drainMs: number
}

/** Runs a term whenever this replica leads. */
export class Leadership {
  readonly #options: LeadershipOptions
  #election: Election | undefined
  readonly #stop = new AbortController()
  #term: Term | undefined
  #running: Promise<void> | undefined

  constructor(options: LeadershipOptions) {
    const { description } = options
    // Checked now, so that a bad schedule stops start-up and not a later takeover.
    for (const { name, keys } of description.functions) if (keys.form === 'schedule') tickTimes(name, keys.timing)
    this.#options = options
  }

  get term(): Term | undefined {
    return this.#term
  }

  get isStopping(): boolean {
    return this.#stop.signal.aborted
  }

  /** A standby is ready, since it answers admission reviews and can take over. */
  problems(): string[] {
    if (this.isStopping) return ['the bridge is shutting down']
    const election = this.#election ? this.#election.problem : this.#term ? undefined : 'the bridge is starting'
    return [...(election ? [election] : []), ...(this.#term?.problems() ?? [])]
  }

  /** The events address of the replica that leads, when that is another one and it has published an address. */
  get otherLeader(): string | undefined {
    return this.#term ? undefined : /@(http:\/\/\S+)$/.exec(this.#election?.rival ?? '')?.[1]
  }

  /** @param eventsUrl Where other replicas can reach this one. It is published as part of the Lease's holder. */
  start(observer: TermObserver, eventsUrl: string | undefined): void {
    const { kube, clock, log, election } = this.#options
    const identity = [election?.identity, eventsUrl].filter(Boolean).join('@')
    this.#election = election && new Election({ ...election, identity, kube: kube.forLease(), clock, log })
    const lead = (lost: AbortSignal): Promise<void> => this.#lead(observer, lost)
    this.#running = this.#election?.campaign(this.#stop.signal, lead) ?? lead(new AbortController().signal)
  }

  async stop(): Promise<void> {
    this.#stop.abort()
    await this.#running
  }

  async #lead(observer: TermObserver, lost: AbortSignal): Promise<void> {
    const term = new Term(this.#options, observer)
    const ended = new AbortController()
    const when = async (signal: AbortSignal): Promise<void> => {
      if (!signal.aborted) await once(signal, 'abort', { signal: ended.signal }).catch(() => {})
    }
    this.#term = term
    const started = term.start()
    await Promise.race([when(lost), when(this.#stop.signal)])
    if (!lost.aborted) await Promise.race([term.drain(this.#options.drainMs), when(lost)])
    this.#term = undefined
    ended.abort()
    await Promise.all([term.abort(), started])
  }
}
