import { randomUUID } from 'node:crypto'
import type { KubeClient } from '../../kube/client.ts'
import { type KindRef, kindId } from '../../kube/kind-ref.ts'
import { toObjectFilter } from '../../kube/object-selector.ts'
import {
  type FunctionDescription,
  keyKinds,
  runsWhenGone,
  type SetDescription,
  selectableKinds,
  usedKinds,
  type WatchedKind,
} from '../../protocol/description.ts'
import type { Explanation } from '../../protocol/explanation.ts'
import { fitKey, type Key, KeyError, keyFromId, keyId, keyText } from '../../protocol/key.ts'
import type { Deliver } from '../../protocol/message.ts'
import { SUSPEND_ANNOTATION, scheduleRecordName } from '../../protocol/names.ts'
import type { RunResult } from '../../protocol/result.ts'
import { CONFIG_MAP, DOCUMENT_LABEL, type DocumentPlace } from '../../state/document.ts'
import { type Clock, sleep } from '../../util/clock.ts'
import { sharedAbortController } from '../../util/deadline.ts'
import { messageOf } from '../../util/errors.ts'
import type { Logger } from '../../util/logger.ts'
import { GaugeSaver } from '../metrics/gauge-saver.ts'
import { SeriesStore } from '../metrics/series.ts'
import { caller } from '../queue/call.ts'
import { Controller, type RunReport } from '../queue/controller.ts'
import { RecentWrites } from '../queue/loop-guard.ts'
import { type RetryPolicy, rateLimiter } from '../queue/rate-limiter.ts'
import type { Request } from '../queue/work-queue.ts'
import { KnownKeys } from '../routing/known-keys.ts'
import { recordsLabel } from '../schedule/record.ts'
import { Informer, type WatchListener } from '../watch/informer.ts'
import type { Selections } from '../watch/tracked.ts'

export interface ManagerOptions {
  readonly description: SetDescription
  readonly kube: KubeClient
  readonly deliver: Deliver
  readonly namespace: string
  readonly installation: string
  /** The digest of the bundle that the bridge runs from, if it does. */
  readonly build?: string | undefined
  readonly watchNamespace: string | undefined
  readonly watchTimeoutMs: number
  readonly concurrency: number
  readonly retry: RetryPolicy
  readonly runsSchedules: boolean
  readonly makesUpTicks: boolean
  readonly clock: Clock
  readonly calendar?: Clock
  readonly log: Logger
}

export interface ManagerObserver {
  ran(functionName: string, report: Pick<RunReport, 'outcome' | 'waitedMs' | 'durationMs' | 'wasSlowed'>): void
  listed(kind: string): void
  watchFailed(kind: string): void
}

/**
 * The informers and controllers of a set, which run only while this replica leads. The next leader's start from nothing
 * but the saved gauges, keys and records of schedules.
 */
export class Manager {
  readonly term: string = randomUUID()
  readonly series: SeriesStore
  readonly controllers = new Map<string, Controller>()
  readonly watches = new Map<string, Informer>()
  /** How many runs have ended. */
  runs = 0
  /** Whether `series` has the gauges that the last leader saved. */
  isRestored = false
  readonly #options: ManagerOptions
  readonly #observer: ManagerObserver
  readonly #lifetime = sharedAbortController()
  readonly #saver: GaugeSaver | undefined
  readonly #knownKeys: KnownKeys | undefined
  readonly #watching: Promise<void>[] = []

  constructor(options: ManagerOptions, observer: ManagerObserver) {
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
      retryDelay: rateLimiter(options.retry, clock),
    }
    for (const declared of description.functions) {
      const controller = new Controller({
        ...shared,
        description: declared,
        scheduling: {
          ...{ kube: options.kube.until(signal), signal, installation: options.installation },
          ref: { namespace: options.namespace, name: scheduleRecordName(options.installation, declared.name) },
          sendsTicks: options.runsSchedules,
          makesUpTicks: options.makesUpTicks,
        },
        knownKeys: runsWhenGone(declared.keys) ? this.#knownKeys : undefined,
        log: log.child({ function: declared.name }),
        indexOf: (kind) =>
          this.watches.get(kindId(kind))?.hasListed ? this.watches.get(kindId(kind))?.index : undefined,
        call: (request, trace) => call(declared.name, request, trace),
        finished: (report) => this.#finished(declared, report),
      })
      this.controllers.set(declared.name, controller)
    }
    const place = gaugesPlace(options)
    this.#saver = description.metrics.some(({ type }) => type === 'gauge')
      ? new GaugeSaver({ kube: options.kube.until(signal), place, series: this.series, clock, log })
      : undefined
  }

  async start(): Promise<void> {
    await Promise.all([this.#saver?.restore([...this.controllers.keys()]), this.#knownKeys?.restore()])
    if (this.#lifetime.signal.aborted) return
    this.isRestored = true
    for (const { description } of this.controllers.values())
      for (const kind of this.#eagerKinds(description)) this.#watch(kind)
    this.#startControllers()
    this.#watchSuspensions()
  }

  get signal(): AbortSignal {
    return this.#lifetime.signal
  }

  /** Enqueues the keys that a function asked for. Says whether those of schedules could be stored. */
  async enqueue(
    wanted: RunResult['enqueue'],
    by: string,
    traceparent: string,
    how: Omit<Request, 'cause'> = { fresh: true },
  ): Promise<boolean> {
    const schedulers = new Set<Controller['scheduler']>()
    for (const { function: name, ...key } of wanted) {
      try {
        const controller = this.controllers.get(name)
        if (!controller) throw new Error('the bridge does not know that function')
        const fitted = fitKey(key, controller.description.keys, this.#options.watchNamespace)
        controller.enqueue(keyId(fitted), { cause: `${by} queued it`, traceparent, ...how })
        schedulers.add(controller.scheduler)
      } catch (error) {
        this.#options.log.warn({ by, function: name, error: messageOf(error) }, 'could not queue a key')
      }
    }
    const stored = await Promise.all([...schedulers].map((scheduler) => scheduler?.isStored()))
    return !stored.includes(false)
  }

  /** Lets the runs under way finish, for up to `drainMs`, and saves the gauges. */
  async drain(drainMs: number): Promise<void> {
    const finish = async (): Promise<void> => {
      await Promise.all([...this.controllers.values()].map((controller) => controller.stop()))
      await this.#saver?.close()
    }
    await Promise.race([finish(), sleep(this.#options.clock, drainMs, this.#lifetime.signal)])
    await this.abort()
  }

  /** Stops at once: calls are hung up on, and an answer that comes later is dropped. */
  async abort(): Promise<void> {
    const stopped = [...this.controllers.values()].map((controller) => controller.stop())
    this.#lifetime.abort(new Error('the bridge stopped leading'))
    await Promise.all([...stopped, ...this.#watching, this.#saver?.close(), this.#knownKeys?.idle()])
  }

  /** Why this manager is not doing its job yet, or any more. */
  problems(isExempt: (id: string) => boolean = () => false): string[] {
    const eager = new Set(
      [...this.controllers.values()].flatMap(({ description }) => this.#eagerKinds(description).map(kindId)),
    )
    const unstarted = [...eager].filter((id) => !this.watches.has(id)).map((id) => `${id} is not listed yet`)
    // A namespaced installation may be forbidden to watch the other kinds, and works without them.
    const relied = [...this.watches].filter(([id, watch]) => eager.has(id) || watch.hasListed)
    const awaited = [...this.controllers.values()].flatMap(({ description }) =>
      usedKinds(description).filter((kind) => kind.isAwaited),
    )
    const missing = [...new Set(awaited.map(kindId))].filter((id) => this.watches.get(id)?.isServed === false)
    return [
      ...unstarted,
      ...[...this.controllers.values()].flatMap(({ scheduler }) => scheduler?.problem ?? []),
      ...missing.map((id) => `${id} is not installed`),
      ...relied.flatMap(([id, watch]) => (isExempt(id) ? [] : (watch.problem ?? []))),
    ]
  }

  explain(controller: Controller, key: Key): Explanation {
    const missingKinds = usedKinds(controller.description)
      .map(kindId)
      .filter((id) => this.watches.get(id)?.isServed === false)
    const { name } = controller.description
    return {
      function: name,
      key: keyText(key),
      missingKinds: [...new Set(missingKinds)],
      ...controller.explain(keyId(key)),
    }
  }

  /**
   * An installation with namespaced permissions cannot watch a cluster-scoped kind, and its functions know not to read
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
    const controllers = [...this.controllers.values()].filter(
      ({ description }) => isMain || !keyKinds(description.keys).map(kindId).includes(kindId(kind)),
    )
    const listener: WatchListener = {
      changed(change) {
        for (const controller of controllers) controller.changed(change)
      },
      listed: (id) => {
        this.#observer.listed(name)
        for (const controller of controllers) controller.listed(id)
        this.#startControllers()
      },
      failed: () => {
        this.#observer.watchFailed(name)
        this.#startControllers()
      },
    }
    const selections = selectionsOn(kind, this.#options.description)
    this.#run(name, new Informer(kind, { kube, namespace, selections, timeoutMs, clock, log, listener }))
  }

  #run(name: string, watch: Informer): void {
    this.watches.set(name, watch)
    this.#watching.push(watch.run(this.#lifetime.signal))
  }

  /** A schedule is suspended by an annotation on its record, which works whether or not a bridge is running. */
  #watchSuspensions(): void {
    const { kube, namespace, installation, watchTimeoutMs: timeoutMs, clock, log } = this.#options
    const schedules = [...this.controllers].filter(([, { scheduler }]) => scheduler)
    if (schedules.length === 0) return
    const name = 'the records of schedules'
    const update = (): void => {
      for (const [functionName, { scheduler }] of schedules) {
        const record = watch.index.get({ namespace, name: scheduleRecordName(installation, functionName) })
        if (record) scheduler?.setSuspended(record.selectedBy !== undefined)
      }
    }
    const watch: Informer = new Informer(CONFIG_MAP, {
      ...{ kube, namespace, timeoutMs, clock, log },
      labelSelector: `${DOCUMENT_LABEL}=${recordsLabel(installation)}`,
      selections: new Map([
        ['suspended', { filter: toObjectFilter({ annotations: { [SUSPEND_ANNOTATION]: 'true' } }) }],
      ]),
      listener: { changed: update, listed: update, failed: () => this.#observer.watchFailed(name) },
    })
    this.#run(name, watch)
  }

  #recall(functionName: string, key: string): void {
    const controller = this.controllers.get(functionName)
    if (!controller || !runsWhenGone(controller.description.keys)) return
    try {
      controller.recall(keyId(fitKey(keyFromId(key), controller.description.keys, this.#options.watchNamespace)))
    } catch (error) {
      // A stored key that does not fit today's settings stays stored, in case the earlier settings come back.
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
      // A set's ConfigMaps are in its own namespace, which need not be the one that it watches.
      if (kindId(kind) === 'v1/ConfigMap' && read.some(({ namespace }) => namespace === home)) this.#watch(kind, home)
    }
  }

  /**
   * A kind's first list enqueues every key, so a controller starts once all its kinds are listed. A list that fails
   * does not hold it up.
   */
  #startControllers(): void {
    for (const controller of this.controllers.values()) {
      if (this.#eagerKinds(controller.description).every((kind) => this.watches.get(kindId(kind))?.hasTried))
        controller.start()
    }
  }

  #finished(declared: FunctionDescription, report: RunReport): void {
    this.runs++
    this.#observer.ran(declared.name, report)
    const { result, trace, key } = report
    if (!result) return
    this.#watchOnDemand(declared, result)
    if (result.enqueue.length > 0)
      void this.enqueue(result.enqueue, `${declared.name} ${keyText(keyFromId(key))}`.trim(), trace.traceparent)
  }
}

export function gaugesPlace({ namespace, installation }: ManagerOptions): DocumentPlace {
  return { namespace, name: `${installation}.bridge.gauges` }
}

/** One watch serves every function, so it matches each object against all their selections. */
function selectionsOn(kind: KindRef, { functions }: SetDescription): Selections | undefined {
  const all = functions.flatMap(({ name, keys }) =>
    selectableKinds(keys).flatMap((each) =>
      each.filter && kindId(each) === kindId(kind) ? [[name, each] as const] : [],
    ),
  )
  return all.length > 0 ? new Map(all) : undefined
}
