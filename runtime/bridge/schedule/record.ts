import { z } from 'zod'
import type { KubeClient } from '../../kube/client.ts'
import { hasStatus } from '../../kube/errors.ts'
import type { KubeObject, ObjectRef } from '../../kube/objects.ts'
import { LastRun } from '../../protocol/explanation.ts'
import { SUSPEND_ANNOTATION } from '../../protocol/names.ts'
import { CONFIG_MAP, DOCUMENT_LABEL } from '../../state/document.ts'
import { exponentialDelay } from '../../util/backoff.ts'
import { type Clock, sleep } from '../../util/clock.ts'
import { messageOf } from '../../util/errors.ts'
import type { Logger } from '../../util/logger.ts'

const VERSION = 1
const DATA_KEY = 'record.json'
const SHORTEST_PAUSE_MS = 250
const LONGEST_PAUSE_MS = 30_000

const SkipReason = z.enum(['running', 'suspended', 'idle'])
export type SkipReason = z.output<typeof SkipReason>

const SentTick = z.object({ event: z.string(), acceptedAt: z.number(), skipped: SkipReason.optional() })
export type SentTick = z.output<typeof SentTick>

/** Times are milliseconds since the epoch. */
const ScheduleRecord = z.object({
  /** The cron expression and zone that `lastTickAt` belongs to. Empty for a period. */
  cron: z.string().optional(),
  /** Every tick up to this time has been run or skipped. */
  lastTickAt: z.number().optional(),
  /** A run that was accepted and has not ended for good. Its id stays the same through retries and restarts. */
  pending: z.object({ id: z.string(), cause: z.string(), isTick: z.boolean() }).optional(),
  /** The latest ticks of other senders, so that any leader gives a repeat of one the same answer. */
  sentTicks: z.array(SentTick).optional(),
  /** The first request since the last success. */
  dueSince: z.number().optional(),
  /** When the last run asked to run again. */
  againAt: z.number().optional(),
  isIdle: z.boolean().optional(),
  /** The sink has not taken all that its runs emitted. Any other key runs when a new leader starts, and sends its own. */
  hasUnsentEvents: z.boolean().optional(),
  lastRun: LastRun.extend({ startedAt: z.number() }).optional(),
  lastSuccessAt: z.number().optional(),
  lastError: z.object({ at: z.number(), message: z.string() }).optional(),
})
export type ScheduleRecord = z.output<typeof ScheduleRecord>

/** The value of the label by which the records of one installation are watched. */
export const recordsLabel = (installation: string): string => `${installation}.schedules`

export interface RecordStoreOptions {
  readonly kube: KubeClient
  readonly ref: ObjectRef
  readonly installation: string
  readonly clock: Clock
  readonly log: Logger
  readonly signal: AbortSignal
}

/** Keeps one schedule's record in a ConfigMap. Only the leader writes its data, and people write its annotation. */
export class RecordStore {
  /** The ConfigMap as last seen, which the schedule's Events are about. */
  object: KubeObject | undefined
  /** Why the record has not been read yet. */
  problem: string | undefined
  readonly #options: RecordStoreOptions
  #unsaved: ScheduleRecord | undefined
  #waiting: (() => void)[] = []
  #saving: Promise<void> | undefined
  #isFailing = false
  #isForbidden = false
  #isReadOnly = false

  constructor(options: RecordStoreOptions) {
    this.#options = options
    this.problem = `the ConfigMap ${options.ref.name} is not read yet`
  }

  /** Tries until the API server answers, because a schedule that is suspended must not run meanwhile. */
  async load(): Promise<{ readonly record: ScheduleRecord; readonly isSuspended: boolean } | undefined> {
    const { kube, ref, clock, log, signal } = this.#options
    for (let failures = 0; !signal.aborted; failures++) {
      try {
        const stored = await kube.get(CONFIG_MAP, ref).catch((error: unknown) => {
          // An installation whose RBAC is older than its image must keep running its schedules.
          if (!hasStatus(error, 403)) throw error
          log.warn({ error: messageOf(error) }, 'the schedule keeps no record: apply the current manifests')
          return undefined
        })
        this.object = stored
        this.problem = undefined
        const isSuspended = stored?.metadata.annotations?.[SUSPEND_ANNOTATION] === 'true'
        return { record: this.#parse(stored?.data?.[DATA_KEY]), isSuspended }
      } catch (error) {
        this.problem = messageOf(error)
        await sleep(clock, exponentialDelay(failures, SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS), signal)
      }
    }
    return undefined
  }

  /** Resolves after the next try to store it, or at once while tries are failing. They go on until one succeeds. */
  save(record: ScheduleRecord): Promise<void> {
    if (this.#isReadOnly) return Promise.resolve()
    this.#unsaved = record
    const tried = this.#isFailing ? Promise.resolve() : new Promise<void>((resolve) => this.#waiting.push(resolve))
    this.#saving ??= this.#saveUntilDone()
    return tried
  }

  /** Whether all that was given to `save` is stored, after the next try. Without permission, none will ever be. */
  async isStored(): Promise<boolean> {
    if (this.#unsaved && !this.#isFailing) await new Promise<void>((resolve) => this.#waiting.push(resolve))
    return !this.#options.signal.aborted && (!this.#isFailing || this.#isForbidden)
  }

  #parse(text: string | undefined): ScheduleRecord {
    const { ref, log } = this.#options
    if (text === undefined) return {}
    try {
      const json: unknown = JSON.parse(text)
      this.#isReadOnly = z.object({ version: z.int() }).parse(json).version > VERSION
      if (this.#isReadOnly) throw new Error('it was written by a later release: upgrade, or delete it')
      return ScheduleRecord.parse(json)
    } catch (error) {
      log.warn(
        { configMap: ref.name, error: messageOf(error) },
        "the schedule's record is unreadable, so it starts anew",
      )
      return {}
    }
  }

  async #saveUntilDone(): Promise<void> {
    const { clock, log, signal } = this.#options
    for (let failures = 0; this.#unsaved && !signal.aborted; ) {
      const [record, waiting] = [this.#unsaved, this.#waiting.splice(0)]
      try {
        await this.#write(record)
        if (this.#unsaved === record) this.#unsaved = undefined
        failures = 0
      } catch (error) {
        this.#isForbidden = hasStatus(error, 403)
        if (failures++ === 0 && !signal.aborted)
          log.warn({ error: messageOf(error) }, "could not save the schedule's record")
        waiting.push(...this.#waiting.splice(0))
      }
      this.#isFailing = failures > 0
      for (const resolve of waiting) resolve()
      if (failures > 0) await sleep(clock, exponentialDelay(failures - 1, SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS), signal)
    }
    // A tick later, so that `save` has stored this promise before it is cleared.
    await Promise.resolve()
    for (const resolve of this.#waiting.splice(0)) resolve()
    this.#saving = this.#unsaved && !signal.aborted ? this.#saveUntilDone() : undefined
  }

  async #write(record: ScheduleRecord): Promise<void> {
    const { kube, ref, installation } = this.#options
    const labels = { [DOCUMENT_LABEL]: recordsLabel(installation) }
    const data = { [DATA_KEY]: JSON.stringify({ version: VERSION, ...record }) }
    this.object = await kube.patch(CONFIG_MAP, ref, { metadata: { labels }, data }).catch((error: unknown) => {
      if (!hasStatus(error, 404)) throw error
      return kube.create(CONFIG_MAP, { metadata: { ...ref, labels }, data })
    })
  }
}
