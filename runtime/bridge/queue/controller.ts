import { kindId } from '../../kube/kind-ref.ts'
import type { FunctionDescription } from '../../protocol/description.ts'
import type { RunOutcome } from '../../protocol/explanation.ts'
import { keyFromId, keyId, keyText } from '../../protocol/key.ts'
import type { RunResult } from '../../protocol/result.ts'
import type { RunRequest } from '../../protocol/run-event.ts'
import { continueTrace, type Trace } from '../../protocol/trace.ts'
import type { Clock } from '../../util/clock.ts'
import { messageOf } from '../../util/errors.ts'
import type { Logger } from '../../util/logger.ts'
import type { SeriesStore } from '../metrics/series.ts'
import { ChildHints } from '../routing/child-hints.ts'
import { type IndexOf, KeySpace } from '../routing/key-space.ts'
import type { KnownKeys } from '../routing/known-keys.ts'
import { Subscriptions } from '../routing/subscriptions.ts'
import { AGAIN_CAUSE, Scheduler, type SchedulerOptions } from '../schedule/scheduler.ts'
import { type Change, describeChange, passesFilter } from '../watch/tracked.ts'
import { LostRunError } from './call.ts'
import { explainKey, type KeyRecord } from './key-record.ts'
import { extendStreak, type FinishedRun, type RecentWrites, restFor } from './loop-guard.ts'
import { OtherBuilds } from './other-builds.ts'
import { Resender } from './resender.ts'
import { type Request, type RunDisposition, WorkQueue } from './work-queue.ts'

export interface Trigger extends Request {
  readonly change?: Change
  readonly traceparent?: string | undefined
}

export interface RunReport {
  readonly outcome: RunOutcome
  readonly waitedMs: number
  readonly durationMs: number
  readonly wasSlowed: boolean
  readonly result: RunResult | undefined
  readonly key: string
  readonly trace: Trace
}

export interface ControllerOptions {
  readonly description: FunctionDescription
  readonly indexOf: IndexOf
  readonly series: SeriesStore
  readonly recentWrites: RecentWrites
  /** Given for a function whose keys run once more when their objects have gone. */
  readonly knownKeys?: KnownKeys | undefined
  readonly concurrency: number
  readonly build?: string | undefined
  readonly watchNamespace?: string | undefined
  readonly scheduling: Omit<SchedulerOptions, 'name' | 'keys' | 'queue' | 'clock' | 'calendar' | 'log'>
  readonly clock: Clock
  /** Times schedules and the runs that functions ask for. Tests move it without holding up retries. */
  readonly calendar: Clock
  readonly log: Logger
  retryDelay(earlierFailures: number): number
  call(request: RunRequest, trace: Trace): Promise<RunResult>
  finished(report: RunReport): void
}

/** Conflicts in a row that are not logged, as an occasional one is normal. */
const QUIET_CONFLICTS = 4

/** The one key of a schedule or a singleton. */
const ONLY_KEY = keyId({})

/** Drives one function: turns changes, ticks and events into runs, and results into what happens next. */
export class Controller {
  readonly description: FunctionDescription
  readonly queue: WorkQueue<Trigger>
  readonly scheduler: Scheduler | undefined
  readonly #options: ControllerOptions
  readonly #keys: KeySpace
  readonly #hints: ChildHints
  readonly #subscriptions: Subscriptions
  readonly #records = new Map<string, KeyRecord>()
  readonly #resender: Resender
  readonly #otherBuilds: OtherBuilds
  #phase: 'waiting' | 'started' | 'stopped' = 'waiting'

  constructor(options: ControllerOptions) {
    const { description, clock, concurrency, retryDelay } = options
    this.description = description
    this.#options = options
    this.#keys = new KeySpace(description, options.indexOf)
    this.#hints = new ChildHints(description, options.indexOf)
    this.#subscriptions = new Subscriptions(description)
    const run = this.#run.bind(this)
    // With a single namespace, no workers need be held back for others.
    const namespaceOf = (key: string): string | undefined =>
      options.watchNamespace ? undefined : keyFromId(key).namespace
    this.queue = new WorkQueue({
      clock,
      concurrency,
      retryDelay,
      minIntervalMs: description.minIntervalMs,
      namespaceOf,
      run,
    })
    const runAgain = (key: string): void => this.queue.add(key, { cause: 'another release ran it last', fresh: false })
    this.#otherBuilds = new OtherBuilds({ build: options.build, clock, runAgain })
    const isRunning = (key: string): boolean => this.queue.position(key)?.state === 'running'
    this.#resender = new Resender({
      clock,
      isRunning,
      call: (key) => options.call({ key: keyFromId(key), onlySendsEvents: true }, continueTrace()),
      finished: (key) => {
        this.scheduler?.eventsSent()
        if (!isRunning(key)) this.#dropIfGone(key)
      },
    })
    const { name, keys } = description
    const queue = {
      add: (cause: string) => this.queue.add(ONLY_KEY, { cause, fresh: true }),
      clear: () => this.queue.forget(ONLY_KEY),
      isRunning: () => isRunning(ONLY_KEY),
      resend: () => this.#resender.add(ONLY_KEY),
    }
    this.scheduler =
      keys.form === 'schedule' ? new Scheduler({ ...options, ...options.scheduling, name, keys, queue }) : undefined
  }

  /** The number of entries held, to show that none outlives its key. */
  get size(): number {
    return this.#records.size + this.#subscriptions.size + this.queue.busyKeys().length
  }

  start(): void {
    if (this.#phase !== 'waiting') return
    this.#phase = 'started'
    if (this.description.keys.form === 'single') this.recall(ONLY_KEY)
    if (this.scheduler) void this.scheduler.start().then(() => this.queue.start())
    else this.queue.start()
  }

  /** Enqueues a key for an outside event or for another function. */
  enqueue(key: string, trigger: Trigger): void {
    const { keys } = this.description
    // A reconciler checks the object that it reads, but nothing in a namespace's run would apply `select`.
    const selects = keys.form === 'namespace' && keys.kinds.some(({ filter }) => filter)
    if (selects && !this.#records.has(key) && !this.#keys.mayHave(key)) return
    this.scheduler?.requested(trigger.cause)
    this.queue.add(key, trigger)
  }

  async stop(): Promise<void> {
    this.#phase = 'stopped'
    this.#otherBuilds.stop()
    for (const record of this.#records.values()) record.alarm?.cancel()
    await Promise.all([this.queue.stop(), this.#resender.stop(), this.scheduler?.stop()])
    // Again, for what the last run changed.
    await this.scheduler?.stop()
  }

  changed(change: Change): void {
    this.scheduler?.changed(change)
    if (!this.#subscriptions.uses(change.kind)) return
    const { keys } = this.description
    const { before, after } = this.#subscriptions.toKeys(change) ?? {}
    const deleted = keys.form === 'object' && !after ? this.#subscriptions.keyOf(change) : undefined
    const trigger = triggerFor(change)
    // At once, and not after a run: gauges and timers must go even while the function is down.
    if (deleted !== undefined) this.#drop(deleted)
    const created = before ? undefined : this.#subscriptions.keyOf(change)
    if (created !== undefined) this.#options.knownKeys?.expect(this.description.name, created)
    for (const key of this.#subscriptions.triggeredBy(change))
      if (this.#isWorthRunning(key)) this.queue.add(key, trigger)
    if (deleted !== undefined && keys.form === 'object' && keys.runsWhenGone) this.queue.add(deleted, trigger)
  }

  /** Every key runs again, since a run may have read a state of that kind which the watch never saw. */
  listed(kind: string): void {
    const { keys } = this.description
    if (keys.form === 'schedule' && keys.resumeOn.some((each) => kindId(each) === kind && this.#keys.hasAny(each)))
      this.scheduler?.resume(`${kind} was listed afresh`)
    if (!this.#subscriptions.uses(kind)) return
    const cause = this.#phase === 'waiting' ? 'the bridge started' : `${kind} was listed afresh`
    const { series, description } = this.#options
    for (const key of series.keysOf(description.name)) if (!this.#keys.mayHave(key)) series.drop(description.name, key)
    const request = { cause, fresh: false }
    const { knownKeys } = this.#options
    if (knownKeys) for (const key of this.#keys.all()) knownKeys.expect(description.name, key)
    for (const key of new Set([...this.#keys.all(), ...this.#records.keys()])) this.queue.add(key, request)
  }

  /** Runs a key as start-up work, such as one whose objects may have gone while no bridge led. */
  recall(key: string): void {
    this.queue.add(key, { cause: 'the bridge started', fresh: false })
  }

  explain(key: string): ReturnType<typeof explainKey> {
    return explainKey({
      record: this.#records.get(key),
      position: this.queue.position(key),
      footprint: this.#subscriptions.of(key),
      schedule: this.scheduler?.status,
      now: this.#options.calendar.now(),
    })
  }

  /** The children of a deleted parent are collected one by one, and none of that needs the function. */
  #isWorthRunning(key: string): boolean {
    return this.description.keys.form !== 'object' || this.#records.has(key) || this.#keys.mayHave(key)
  }

  #drop(key: string): void {
    this.#records.get(key)?.alarm?.cancel()
    this.#records.delete(key)
    this.#subscriptions.forget(key)
    this.#otherBuilds.forget(key)
    this.#options.series.drop(this.description.name, key)
    this.queue.forget(key)
  }

  async #run(key: string, trigger: Trigger, waitedMs: number): Promise<RunDisposition> {
    const { clock, calendar, call, finished, knownKeys } = this.#options
    const record = this.#records.get(key) ?? {}
    this.#records.set(key, record)
    record.alarm?.cancel()
    record.alarm = undefined
    const trace = continueTrace(trigger.traceparent)
    const [startedAt, startedOn] = [clock.elapsed(), calendar.now()]
    const requestId = this.scheduler?.began()
    this.#subscriptions.begin(key)
    let result: RunResult | undefined
    let error: string | undefined
    try {
      // The key is stored first, so that `gone` still runs if the bridge dies after this run has had effects.
      if (knownKeys && this.#keys.mayHave(key)) await knownKeys.remember(this.description.name, key)
      if (this.#resender.underWay(key)) await this.#resender.underWay(key)
      const { lostRuns, lastRun } = record
      const hints = this.#hints.of(key, {
        footprint: this.#subscriptions.of(key),
        isInDoubt: trigger.outside === true || (lastRun !== undefined && lastRun.outcome !== 'done'),
        isSweep: !trigger.fresh,
      })
      result = await call({ key: keyFromId(key), ...hints, requestId, lostRuns }, trace)
      error = result.error
      record.lostRuns = undefined
    } catch (thrown) {
      if (thrown instanceof LostRunError) record.lostRuns = (record.lostRuns ?? 0) + 1
      error = messageOf(thrown)
    }
    if (this.#phase === 'stopped' && !result) return { retry: false }

    const outcome = result?.outcome ?? 'undelivered'
    const endedAt = clock.elapsed()
    const durationMs = Math.round(endedAt - startedAt)
    record.lastRun = { cause: trigger.cause, startedAt: startedOn, durationMs, outcome, traceId: trace.traceId }
    if (error !== undefined) record.lastError = { at: calendar.now(), message: error }
    const fields = {
      key: keyText(keyFromId(key)) || undefined,
      ...record.lastRun,
      startedAt: undefined,
      error,
      lostRuns: record.lostRuns,
    }
    const keepsLosing = outcome === 'conflict' && (this.queue.position(key)?.failures ?? 0) >= QUIET_CONFLICTS
    // A function logs its own failures.
    if (outcome === 'undelivered' || keepsLosing) this.#options.log.warn(fields, 'the run failed and will be retried')
    else this.#options.log.debug(fields, 'ran')

    const restMs = this.#pace(key, record, trigger, result, { startedAt, waitedMs, endedAt })
    if (result?.hasUnsentEvents) this.#resender.add(key)
    const isWanted = this.scheduler?.ended(record.lastRun, result, error) ?? true
    const retry = this.#absorb(key, record, result) && isWanted
    finished({ key, outcome, waitedMs, durationMs: endedAt - startedAt, wasSlowed: restMs > 0, result, trace })
    return { retry, restMs }
  }

  /** Makes a result the key's new state, and says whether the key must be retried. */
  #absorb(key: string, record: KeyRecord, result: RunResult | undefined): boolean {
    const { series, calendar, description } = this.#options
    // The object was deleted during the run, so the result is about something that no longer exists.
    const isStale = this.#records.get(key) !== record
    const succeeded = result?.outcome === 'done'
    const retry = !isStale && !succeeded && result?.outcome !== 'permanent'
    const missed = this.#subscriptions.end(key, isStale ? undefined : result, succeeded)
    if (result && !isStale) {
      series.record(description.name, key, succeeded ? result.gauges : undefined, result.increments)
      // A schedule has its next tick.
      if (this.#phase !== 'stopped' && !this.scheduler) this.#otherBuilds.answered(key, result.build)
      if (result.requeueAfterMs !== undefined && this.#phase !== 'stopped' && !this.scheduler) {
        const ring = (): void => this.queue.add(key, { cause: AGAIN_CAUSE, fresh: true })
        record.alarm = {
          at: calendar.now() + result.requeueAfterMs,
          cancel: calendar.after(result.requeueAfterMs, ring),
        }
      }
    }
    if (missed && this.#isWorthRunning(key)) this.queue.add(key, triggerFor(missed))
    if (!retry) this.#dropIfGone(key, isStale)
    return retry
  }

  /** Forgets a key whose objects have gone, once it has no run ahead and no event left to send. */
  #dropIfGone(key: string, isStale = false): void {
    const hasRunAhead = this.#records.get(key)?.alarm !== undefined || this.queue.position(key)?.cause !== undefined
    if (hasRunAhead || this.#keys.mayHave(key)) return
    this.#drop(key)
    const isOver = !isStale && this.#phase !== 'stopped' && !this.#resender.has(key)
    if (isOver) this.#options.knownKeys?.forget(this.description.name, key)
  }

  #pace(
    key: string,
    record: KeyRecord,
    { cause, change, outside }: Trigger,
    result: RunResult | undefined,
    times: Pick<FinishedRun, 'startedAt' | 'waitedMs' | 'endedAt'>,
  ): number {
    const { recentWrites, log, description } = this.#options
    if (!result || description.keys.form === 'schedule') return 0
    recentWrites.add(result.writes)
    // A function with a `minInterval` limits its own rate, and may rightly be busy without a break.
    if (description.minIntervalMs > 0) return 0
    const isOwnObject =
      change !== undefined && this.#subscriptions.keyOf(change) === key && passesFilter('spec', change)
    const wasEdited = outside === true || (isOwnObject && !recentWrites.made(change))
    // A function that polls at a pace of its own choosing is no loop.
    const isPolling = cause === AGAIN_CAUSE && (result.requeueAfterMs ?? 0) > 0
    const hadEffects =
      !isPolling && (result.writes.length > 0 || result.enqueue.length > 0 || result.requeueAfterMs === 0)
    const wasSlowed = restFor(record.streak) > 0
    record.streak = extendStreak(record.streak, { hadEffects, wasEdited, ...times })
    const restMs = restFor(record.streak)
    if (restMs > 0 && !wasSlowed) {
      const { writes, enqueue } = result
      const fields = { key: keyText(keyFromId(key)), cause, writes: writes.slice(0, 5), enqueue: enqueue.slice(0, 5) }
      log.warn(
        fields,
        'the key never settles and is slowed: it keeps triggering itself or another, or fights another writer',
      )
    }
    return restMs
  }
}

function triggerFor(change: Change): Trigger {
  return { cause: describeChange(change), fresh: true, change }
}
