import { randomUUID } from 'node:crypto'
import { writeEvent } from '../../kube/events.ts'
import { kindId } from '../../kube/kind-ref.ts'
import type { ScheduleKeys } from '../../protocol/description.ts'
import type { RunResult } from '../../protocol/result.ts'
import type { Cancel, Clock } from '../../util/clock.ts'
import { messageOf } from '../../util/errors.ts'
import { asSelected, type Change, describeChange, passesFilter } from '../watch/tracked.ts'
import { RecordStore, type RecordStoreOptions, type ScheduleRecord, type SentTick, type SkipReason } from './record.ts'
import { hasMissedTick, latestTick, type NextTick, Ticker, tickTimes } from './ticker.ts'

export interface SchedulerOptions extends RecordStoreOptions {
  readonly name: string
  readonly keys: ScheduleKeys
  readonly calendar: Clock
  /** `false` when a PingSource or a CronJob sends the ticks. */
  readonly sendsTicks: boolean
  readonly makesUpTicks: boolean
  readonly queue: {
    add(cause: string): void
    /** Drops the run that is ahead, and its backoff. */
    clear(): void
    isRunning(): boolean
    /** Has the stored events sent, without a run. */
    resend(): void
  }
}

/** What is exported of a schedule. Times are milliseconds since the epoch. */
export interface ScheduleStatus extends Pick<ScheduleRecord, 'lastRun' | 'lastSuccessAt' | 'lastError'> {
  readonly paused: 'suspended' | 'idle' | undefined
  readonly next: { readonly at: number; readonly cause: string } | undefined
  /** How long it has been due without a success. */
  readonly overdueMs: number
}

const TICK_CAUSE = 'it was scheduled'
export const AGAIN_CAUSE = 'the last run asked for it'
/** A PingSource tries for about 3 s. A tick is made up only after that, or it might run twice. */
const SENDER_RETRIES_MS = 5000
/** A record further ahead than this is from a clock that was wrong, and would hold back every tick until then. */
const MOST_SKEW_MS = 60_000
/** How far another sender's clock may be ahead of ours. */
const MOST_EARLY_MS = 5000
/** The time in which a Job ends and the next one's Pod starts. */
const HELD_BACK_MS = 120_000
const REMEMBERED_TICKS = 16

/** Decides when one schedule runs, and keeps the record from which the next leader carries on. */
export class Scheduler {
  readonly #options: SchedulerOptions
  readonly #store: RecordStore
  readonly #next: NextTick
  readonly #cron: string
  #record: ScheduleRecord = {}
  #isLoaded = false
  #isSuspended = false
  #ticker: Ticker | undefined
  #cancelMakeUp: Cancel | undefined
  #cancelAgain: Cancel | undefined
  /** The request that the run under way is for, and a change since it began that would end its idleness. */
  #running: { readonly id: string | undefined; resumedBy?: string } | undefined
  #started: Promise<void> | undefined
  #saved: Promise<void> | undefined
  #reported: Promise<void> | undefined

  constructor(options: SchedulerOptions) {
    const { timing } = options.keys
    this.#options = options
    this.#store = new RecordStore(options)
    this.#next = tickTimes(options.name, timing)
    this.#cron = 'cron' in timing ? `${timing.cron} ${timing.timeZone}` : ''
  }

  get problem(): string | undefined {
    return this.#store.problem
  }

  get status(): ScheduleStatus {
    const { calendar, sendsTicks } = this.#options
    const { lastRun, lastSuccessAt, lastError, lastTickAt, dueSince, againAt, isIdle } = this.#record
    const now = calendar.now()
    const paused = this.#isSuspended ? 'suspended' : isIdle ? 'idle' : undefined
    const afterLast = (from: number): number =>
      lastTickAt === undefined || paused ? Number.POSITIVE_INFINITY : this.#next(lastTickAt, from)
    const tickAt = paused || !this.#ticker ? afterLast(now) : this.#ticker.nextAt
    const next =
      againAt !== undefined && againAt < tickAt
        ? { at: againAt, cause: AGAIN_CAUSE }
        : { at: tickAt, cause: TICK_CAUSE }
    // Another sender's tick may never come.
    const dueAt = Math.min(dueSince ?? now, sendsTicks ? now : afterLast(lastTickAt ?? now))
    return {
      ...{ lastRun, lastSuccessAt, lastError, paused },
      next: Number.isFinite(next.at) ? next : undefined,
      overdueMs: paused ? 0 : Math.max(0, now - dueAt),
    }
  }

  /** Reads the record, and catches up with what happened while no bridge led. */
  start(): Promise<void> {
    this.#started ??= this.#start()
    return this.#started
  }

  /** Resolves once the record and the last Event are stored. */
  async stop(): Promise<void> {
    this.#ticker?.stop()
    this.#cancelMakeUp?.()
    this.#cancelAgain?.()
    await Promise.all([this.#saved, this.#reported])
  }

  /** Whether what has been accepted would survive a restart. It waits for one try to store it. */
  async isStored(): Promise<boolean> {
    await this.start()
    return this.#store.isStored()
  }

  /**
   * A tick that came as a CloudEvent. It counts once, however often it is sent.
   * @param event The digest of its source and id.
   */
  async receiveTick(event: string, cause: string): Promise<SentTick> {
    await this.start()
    const { sentTicks = [] } = this.#record
    const known = sentTicks.find((each) => each.event === event)
    if (known) return known
    const now = this.#options.calendar.now()
    const sent = {
      event,
      acceptedAt: now,
      skipped: this.#tick(cause, this.#tickMeantAt(now), this.#fellInLastRun(now)),
    }
    this.#update({ sentTicks: [...sentTicks, sent].slice(-REMEMBERED_TICKS) })
    return sent
  }

  /** A tick that comes a moment early must count as the one ahead, or that one would seem to have been missed. */
  #tickMeantAt(now: number): number {
    const { lastTickAt = now } = this.#record
    if (!this.#cron || hasMissedTick(this.#next, lastTickAt, now, MOST_SKEW_MS)) return now
    const ahead = this.#next(now, now)
    return ahead - now <= MOST_EARLY_MS ? ahead : now
  }

  /** Kubernetes holds back a CronJob's tick until the last Job has ended, and then sends it. */
  #fellInLastRun(now: number): boolean {
    const { lastRun, lastTickAt, lastSuccessAt = 0, lastError } = this.#record
    if (!lastRun || lastTickAt === undefined) return false
    const endedAt = Math.max(lastSuccessAt, lastError?.at ?? 0)
    const fell = this.#next(lastTickAt, Math.max(lastTickAt, lastRun.startedAt)) < endedAt
    return fell && now - endedAt < HELD_BACK_MS && this.#next(lastTickAt, endedAt) > now + MOST_EARLY_MS
  }

  /** Says why if it is skipped. */
  #tick(cause: string, at: number, fellInRun = false): SkipReason | undefined {
    const { keys, calendar, queue, log } = this.#options
    const lastTickAt = latestTick(keys.timing, at, calendar.now())
    const skipped = this.status.paused ?? (fellInRun || queue.isRunning() ? 'running' : undefined)
    if (skipped === 'running') log.warn('skipped a tick, because the last run has not ended')
    // An idle schedule costs the cluster no writes.
    if (skipped === 'idle') this.#record = { ...this.#record, lastTickAt }
    else this.#update({ lastTickAt, ...(skipped ? {} : this.#pendingFor(cause, true)) })
    if (!skipped) queue.add(cause)
    return skipped
  }

  /** Notes a request that is no tick, and so is never skipped. The caller enqueues it. */
  requested(cause: string): void {
    this.#update(this.#pendingFor(cause, false))
  }

  changed(change: Change): void {
    const { name, keys } = this.#options
    const kind = keys.resumeOn.find((each) => kindId(each) === change.kind)
    if (kind && asSelected(change, kind, name) && passesFilter(kind.wake, change)) this.resume(describeChange(change))
  }

  /** Ends idleness. A period starts at once, and a cron expression waits for its next tick. */
  resume(cause: string): void {
    if (this.#running) this.#running.resumedBy = cause
    else if (this.#record.isIdle) this.#endIdleness(cause)
  }

  setSuspended(isSuspended: boolean): void {
    if (!this.#isLoaded || isSuspended === this.#isSuspended) return
    const { keys, calendar, queue, log } = this.#options
    const now = calendar.now()
    this.#isSuspended = isSuspended
    log.info(isSuspended ? 'the schedule is suspended' : 'the schedule is resumed')
    if (isSuspended) {
      queue.clear()
      this.#runAgainAt(undefined)
      this.#update({ pending: undefined, dueSince: undefined })
    } else {
      // So that the ticks which were skipped are not made up after a restart.
      this.#update({ lastTickAt: latestTick(keys.timing, this.#record.lastTickAt ?? now, now) })
    }
  }

  /** The sink has taken all that the runs emitted. */
  eventsSent(): void {
    this.#update({ hasUnsentEvents: undefined })
  }

  /** Returns what stays the same when this run is repeated. */
  began(): string | undefined {
    this.#running = { id: this.#record.pending?.id }
    this.#runAgainAt(undefined)
    return this.#running.id
  }

  /** Returns whether a run that failed is still wanted. */
  ended(lastRun: NonNullable<ScheduleRecord['lastRun']>, result: RunResult | undefined, error?: string): boolean {
    const now = this.#options.calendar.now()
    const { id, resumedBy } = this.#running ?? {}
    this.#running = undefined
    const { pending, dueSince, lastSuccessAt, lastError, hasUnsentEvents } = this.#record
    const succeeded = lastRun.outcome === 'done'
    const stillPending = (succeeded || lastRun.outcome === 'permanent') && pending?.id === id ? undefined : pending
    const afterMs = this.#isSuspended ? undefined : result?.requeueAfterMs
    const againAt = afterMs === undefined ? undefined : now + afterMs
    this.#update({
      ...{ lastRun, againAt, pending: stillPending, isIdle: result?.idle && !stillPending },
      hasUnsentEvents: result?.hasUnsentEvents ?? hasUnsentEvents,
      dueSince: succeeded ? stillPending && now : dueSince,
      lastSuccessAt: succeeded ? now : lastSuccessAt,
      lastError: error === undefined ? lastError : { at: now, message: error },
    })
    this.#runAgainAt(againAt)
    if (this.#record.isIdle && resumedBy) this.#endIdleness(resumedBy)
    if (error !== undefined && lastRun.outcome !== 'conflict')
      this.#reported = this.#report('RunFailed', `${this.#options.name} failed: ${error}`)
    return stillPending !== undefined
  }

  async #start(): Promise<void> {
    const { keys, calendar, sendsTicks, queue } = this.#options
    const loaded = await this.#store.load()
    if (!loaded) return
    const { record, isSuspended } = loaded
    const now = calendar.now()
    const isUsable = record.cron === this.#cron && (record.lastTickAt ?? 0) < now + MOST_SKEW_MS
    const last = isUsable ? record.lastTickAt : undefined
    this.#isLoaded = true
    this.#isSuspended = isSuspended
    // What was accepted while the record was being read is newer than the record.
    this.#record = { ...record, lastTickAt: last ?? now, isIdle: false, ...this.#record, cron: this.#cron }
    if (isSuspended && this.#record.pending?.isTick) {
      queue.clear()
      this.#record = { ...this.#record, pending: undefined }
    }
    const { pending, againAt, lastTickAt = now } = this.#record
    if (pending) queue.add(pending.cause)
    if (record.hasUnsentEvents) queue.resend()
    this.#runAgainAt(isSuspended ? undefined : againAt)
    // Whatever would have ended its idleness may have gone unseen.
    const wasIdle = record.isIdle === true
    const startsNow = 'everyMs' in keys.timing && (wasIdle || (last === undefined && sendsTicks))
    if (startsNow) this.#tick(TICK_CAUSE, lastTickAt)
    else if (sendsTicks) this.#makeUpTick(now, wasIdle)
    else this.#cancelMakeUp = calendar.after(SENDER_RETRIES_MS, () => this.#makeUpTick(now, wasIdle))
    this.#update({})
    if (sendsTicks) this.#ticker = new Ticker(this.#next, lastTickAt, calendar, (at) => this.#tick(TICK_CAUSE, at))
  }

  /** Runs once for all the ticks that fell between the last one and the time at which this bridge took over. */
  #makeUpTick(tookOverAt: number, wasIdle: boolean): void {
    const { keys, makesUpTicks, log } = this.#options
    const { lastTickAt = tookOverAt } = this.#record
    if (!makesUpTicks || !hasMissedTick(this.#next, lastTickAt, tookOverAt, undefined)) return
    if (hasMissedTick(this.#next, lastTickAt, tookOverAt, keys.startingDeadlineMs))
      this.#tick('a tick was missed while no bridge led', lastTickAt)
    else {
      this.#update({ lastTickAt: latestTick(keys.timing, lastTickAt, tookOverAt) })
      if (wasIdle || this.#isSuspended) return
      log.warn('a tick was missed while no bridge led, and its startingDeadline has passed')
      this.#reported = this.#report(
        'TickMissed',
        'A tick was missed while no bridge led, and its startingDeadline has passed',
      )
    }
  }

  #endIdleness(cause: string): void {
    const { keys, queue } = this.#options
    const startsNow = 'everyMs' in keys.timing && !this.#isSuspended
    this.#update(startsNow ? this.#pendingFor(cause, true) : { isIdle: false })
    if (startsNow) queue.add(cause)
  }

  #runAgainAt(at: number | undefined): void {
    const { calendar, queue } = this.#options
    this.#cancelAgain?.()
    this.#record = { ...this.#record, againAt: at }
    if (at === undefined) return
    this.#cancelAgain = calendar.after(Math.max(0, at - calendar.now()), () => {
      this.#update({ ...this.#pendingFor(AGAIN_CAUSE, true), againAt: undefined })
      queue.add(AGAIN_CAUSE)
    })
  }

  #pendingFor(cause: string, isTick: boolean): ScheduleRecord {
    const { pending, dueSince = this.#options.calendar.now() } = this.#record
    const joined = pending && pending.id !== this.#running?.id ? pending : undefined
    const request = { id: joined?.id ?? randomUUID(), cause, isTick: isTick && joined?.isTick !== false }
    return { pending: request, dueSince, isIdle: false }
  }

  #update(changes: ScheduleRecord): void {
    this.#record = { ...this.#record, ...changes }
    if (this.#isLoaded) this.#saved = this.#store.save(this.#record)
  }

  async #report(reason: string, message: string): Promise<void> {
    const { kube, installation, name, calendar, log, signal } = this.#options
    const component = `${installation}/${name}`
    const fields = { type: 'Warning', reason, message, series: name, component, reportingComponent: component } as const
    try {
      await this.#saved
      if (this.#store.object) await writeEvent(kube, this.#store.object, fields, calendar.now())
    } catch (error) {
      if (!signal.aborted) log.warn({ reason, error: messageOf(error) }, 'could not record an Event')
    }
  }
}
