import type { KubeClient } from '../kube/client.ts'
import {
  type FunctionDescription,
  type KindRef,
  keyKinds,
  kindId,
  runsWhenGone,
  type SetDescription,
  type WatchedKind,
} from '../protocol/description.ts'
import type { Explanation } from '../protocol/explanation.ts'
import { fitKey, type Key, KeyError, keyFromId, keyId, keyText } from '../protocol/key.ts'
import type { Deliver } from '../protocol/message.ts'
import type { RunResult } from '../protocol/result.ts'
import { type Clock, sleep } from '../support/clock.ts'
import { sharedAbortController } from '../support/deadline.ts'
import { messageOf } from '../support/errors.ts'
import type { Logger } from '../support/logger.ts'
import { caller } from './call.ts'
import { FunctionLoop, type RunReport } from './function-loop.ts'
import { GaugeSaver } from './gauge-saver.ts'
import { KindWatch, type WatchListener } from './kind-watch.ts'
import { KnownKeys } from './known-keys.ts'
import { RecentWrites } from './loop-guard.ts'
import { type RetryPolicy, retryLimiter } from './retry-limiter.ts'
import { SeriesStore } from './series.ts'

export interface TermOptions {
  readonly description: SetDescription
  readonly kube: KubeClient
  readonly deliver: Deliver
  readonly namespace: string
  readonly installation: string
  readonly watchNamespace: string | undefined
  readonly watchTimeoutMs: number
  readonly concurrency: number
  readonly retry: RetryPolicy
  readonly runsSchedules: boolean
  readonly clock: Clock
  readonly calendar?: Clock
  readonly log: Logger
}

export interface TermObserver {
  ran(functionName: string, report: RunReport): void
  listed(kind: string): void
  watchFailed(kind: string): void
}

/** Everything that a bridge does only while it leads. The next term starts from nothing but the saved gauges and keys. */
export class Term {
  readonly series: SeriesStore
  readonly loops = new Map<string, FunctionLoop>()
  readonly watches = new Map<string, KindWatch>()
  /** How many runs have ended. */
  runs = 0
  readonly #options: TermOptions
  readonly #observer: TermObserver
  readonly #lifetime = sharedAbortController()
  readonly #saver: GaugeSaver | undefined
  readonly #knownKeys: KnownKeys | undefined
  readonly #watching: Promise<void>[] = []

  constructor(options: TermOptions, observer: TermObserver) {
    const { description, deliver, clock, log } = options
    const { signal } = this.#lifetime
    this.#options = options
    this.#observer = observer
    this.series = new SeriesStore(description.metrics)
    const call = caller(description, deliver, clock, signal)
    this.#knownKeys = description.functions.some(({ keys }) => runsWhenGone(keys))
      ? new KnownKeys({
          ...{ kube: options.kube.until(signal), clock, log, signal },
          place: { namespace: options.namespace, name: `${options.installation}.bridge.keys` },
          restored: (name, key) => this.#recall(name, key),
        })
      : undefined
    const shared = {
      ...options,
      calendar: options.calendar ?? clock,
      series: this.series,
      recentWrites: new RecentWrites(),
      retryDelay: retryLimiter(options.retry, clock),
    }
    for (const declared of description.functions) {
      const loop = new FunctionLoop({
        ...shared,
        description: declared,
        knownKeys: runsWhenGone(declared.keys) ? this.#knownKeys : undefined,
        log: log.child({ function: declared.name }),
        indexOf: (kind) =>
          this.watches.get(kindId(kind))?.hasListed ? this.watches.get(kindId(kind))?.index : undefined,
        call: (request, trace) => call(declared.name, request, trace),
        finished: (report) => this.#finished(declared, report),
      })
      this.loops.set(declared.name, loop)
    }
    const place = { namespace: options.namespace, name: `${options.installation}.bridge.gauges` }
    this.#saver = description.metrics.some(({ type }) => type === 'gauge')
      ? new GaugeSaver({ kube: options.kube.until(signal), place, series: this.series, clock, log })
      : undefined
  }

  async start(): Promise<void> {
    await Promise.all([this.#saver?.restore([...this.loops.keys()]), this.#knownKeys?.restore()])
    if (this.#lifetime.signal.aborted) return
    for (const { description } of this.loops.values())
      for (const kind of this.#eagerKinds(description)) this.#watch(kind)
    this.#startLoops()
  }

  /** Lets the runs under way finish, for up to `drainMs`, and saves the gauges. */
  async drain(drainMs: number): Promise<void> {
    const finish = async (): Promise<void> => {
      await Promise.all([...this.loops.values()].map((loop) => loop.stop()))
      await this.#saver?.close()
    }
    await Promise.race([finish(), sleep(this.#options.clock, drainMs, this.#lifetime.signal)])
    await this.abort()
  }

  /** Stops at once: calls are hung up on, and an answer that comes later is dropped. */
  async abort(): Promise<void> {
    const stopped = [...this.loops.values()].map((loop) => loop.stop())
    this.#lifetime.abort(new Error('the bridge stopped leading'))
    await Promise.all([...stopped, ...this.#watching, this.#saver?.close(), this.#knownKeys?.idle()])
  }

  /** Why this term is not doing its job yet, or any more. */
  problems(): string[] {
    const eager = new Set(
      [...this.loops.values()].flatMap(({ description }) => this.#eagerKinds(description).map(kindId)),
    )
    const unstarted = [...eager].filter((id) => !this.watches.has(id)).map((id) => `${id} is not listed yet`)
    // Any other watch may be one that a namespaced installation has no right to, and does without.
    const relied = [...this.watches].filter(([id, watch]) => eager.has(id) || watch.hasListed)
    const awaited = [...this.loops.values()].flatMap(({ description }) =>
      usedKinds(description).filter((kind) => kind.isAwaited),
    )
    const missing = [...new Set(awaited.map(kindId))].filter((id) => this.watches.get(id)?.isServed === false)
    return [
      ...unstarted,
      ...missing.map((id) => `${id} is not installed`),
      ...relied.flatMap(([, watch]) => watch.problem ?? []),
    ]
  }

  explain(loop: FunctionLoop, key: Key): Explanation {
    const missingKinds = usedKinds(loop.description)
      .map(kindId)
      .filter((id) => this.watches.get(id)?.isServed === false)
    const { name } = loop.description
    return { function: name, key: keyText(key), missingKinds: [...new Set(missingKinds)], ...loop.explain(keyId(key)) }
  }

  /**
   * An installation with namespaced rights cannot watch a cluster-scoped kind, and its functions know not to read
   * one. So there, such a kind is watched only once a run has read it.
   */
  #eagerKinds(description: FunctionDescription): WatchedKind[] {
    const isLazy = (kind: WatchedKind): boolean =>
      this.#options.watchNamespace !== undefined && !kind.namespaced && description.reads.includes(kind)
    return usedKinds(description).filter((kind) => !isLazy(kind))
  }

  #watch(kind: KindRef, namespace = this.#options.watchNamespace): void {
    const { kube, watchNamespace, watchTimeoutMs: timeoutMs, clock, log } = this.#options
    const isMain = namespace === watchNamespace
    const name = isMain ? kindId(kind) : `${kindId(kind)} in ${namespace}`
    if (this.watches.has(name)) return
    // Objects outside the watched namespace can be read, but are no one's keys.
    const loops = [...this.loops.values()].filter(
      ({ description }) => isMain || !keyKinds(description.keys).map(kindId).includes(kindId(kind)),
    )
    const listener: WatchListener = {
      changed(change) {
        for (const loop of loops) loop.changed(change)
      },
      listed: (id) => {
        this.#observer.listed(name)
        for (const loop of loops) loop.listed(id)
        this.#startLoops()
      },
      failed: () => {
        this.#observer.watchFailed(name)
        this.#startLoops()
      },
    }
    const watch = new KindWatch(kind, { kube, namespace, timeoutMs, clock, log, listener })
    this.watches.set(name, watch)
    this.#watching.push(watch.run(this.#lifetime.signal))
  }

  #recall(functionName: string, key: string): void {
    const loop = this.loops.get(functionName)
    if (!loop || !runsWhenGone(loop.description.keys)) return
    try {
      loop.recall(keyId(fitKey(keyFromId(key), loop.description.keys, this.#options.watchNamespace)))
    } catch (error) {
      // It was stored under other settings, and waits for those to come back.
      if (!(error instanceof KeyError)) throw error
    }
  }

  /** Starts the watches that a namespaced installation has no use for until a run shows one. */
  #watchOnDemand({ reads, owns }: FunctionDescription, result: RunResult): void {
    const { watchNamespace, namespace: home } = this.#options
    if (watchNamespace === undefined) return
    for (const kind of [...reads, ...owns].filter(({ wake }) => wake !== 'never')) {
      const read = result.reads.filter((each) => each.kind === kindId(kind))
      if (read.length > 0) this.#watch(kind)
      // A set's config lives beside it.
      if (kindId(kind) === 'v1/ConfigMap' && read.some(({ namespace }) => namespace === home)) this.#watch(kind, home)
    }
  }

  /** Each first list runs every key, so a function waits for all of its own. One that fails does not hold it up. */
  #startLoops(): void {
    for (const loop of this.loops.values()) {
      if (this.#eagerKinds(loop.description).every((kind) => this.watches.get(kindId(kind))?.hasTried)) loop.start()
    }
  }

  #finished(declared: FunctionDescription, report: RunReport): void {
    this.runs++
    this.#observer.ran(declared.name, report)
    const { result, trace, key } = report
    if (!result) return
    this.#watchOnDemand(declared, result)
    for (const { function: name, ...wanted } of result.enqueue) {
      const cause = `${declared.name} ${keyText(keyFromId(key))}`.trim()
      try {
        const loop = this.loops.get(name)
        if (!loop) throw new Error('the bridge does not know that function')
        const fitted = fitKey(wanted, loop.description.keys, this.#options.watchNamespace)
        loop.queue.add(keyId(fitted), { cause: `${cause} queued it`, fresh: true, traceparent: trace.traceparent })
      } catch (error) {
        this.#options.log.warn({ by: cause, function: name, error: messageOf(error) }, 'could not queue a key')
      }
    }
  }
}

/** The kinds that the bridge must watch for a function. */
function usedKinds({ keys, owns, reads }: FunctionDescription): WatchedKind[] {
  return [...keyKinds(keys), ...[...owns, ...reads].filter(({ wake }) => wake !== 'never')]
}
