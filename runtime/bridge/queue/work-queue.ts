import type { Cancel, Clock } from '../../util/clock.ts'
import { FairQueue, mayTakeWorker } from './fair-queue.ts'

export interface Request {
  /** Why the key should run, in words. */
  readonly cause: string
  /** Something changed: the key goes ahead of start-up and resync work, and skips the rest of its backoff. */
  readonly fresh: boolean
  /** Sent from outside the bridge, and so counted against a limit. */
  readonly outside?: boolean
}

export interface RunDisposition {
  readonly retry: boolean
  /** The key does not run again for this long, whatever changes. */
  readonly restMs?: number
}

export interface QueueOptions<R extends Request> {
  readonly clock: Clock
  readonly concurrency: number
  /** The least time from the start of one run of a key to the start of the next. */
  readonly minIntervalMs: number
  /** The namespace whose share of the workers a key uses. A key without one may use them all. */
  namespaceOf?(key: string): string | undefined
  retryDelay(earlierFailures: number): number
  /** Must not reject. */
  run(key: string, request: R | Request, waitedMs: number): Promise<RunDisposition>
}

export interface Position {
  readonly state: 'running' | 'queued' | 'delayed'
  readonly cause: string | undefined
  readonly inMs: number
  readonly failures: number
}

interface Entry {
  readonly key: string
  readonly namespace: string
  wanted?: Request | undefined
  isRunning: boolean
  isOutside: boolean
  failures: number
  retryAt: number
  restUntil: number
  readyAt: number
  cancelTimer?: Cancel | undefined
}

/** One turn in this many goes to background work, so that a stream of changes cannot starve it. */
const BACKGROUND_TURN = 10

/** One entry for each key, and never two runs of a key at once. */
export class WorkQueue<R extends Request = Request> {
  readonly #options: QueueOptions<R>
  readonly #entries = new Map<string, Entry>()
  readonly #fresh = new FairQueue<Entry>()
  readonly #background = new FairQueue<Entry>()
  /** How many workers each namespace holds. */
  readonly #held = new Map<string, number>()
  readonly #running = new Set<Promise<void>>()
  #phase: 'paused' | 'started' | 'stopped' = 'paused'
  #turns = 0
  #outsideKeys = 0

  constructor(options: QueueOptions<R>) {
    this.#options = options
  }

  /** The keys that wait for a free worker. */
  get depth(): number {
    return this.#fresh.size + this.#background.size
  }

  get outsideKeys(): number {
    return this.#outsideKeys
  }

  /** Every key that is running or has a run ahead. */
  busyKeys(): string[] {
    return [...this.#entries.values()].filter((entry) => entry.isRunning || entry.wanted).map(({ key }) => key)
  }

  position(key: string): Position | undefined {
    const entry = this.#entries.get(key)
    if (!entry || !(entry.isRunning || entry.wanted)) return undefined
    const inMs = entry.isRunning ? 0 : Math.max(0, dueAt(entry) - this.#options.clock.elapsed())
    const state = entry.isRunning ? 'running' : entry.cancelTimer ? 'delayed' : 'queued'
    return { state, cause: entry.wanted?.cause, inMs, failures: entry.failures }
  }

  add(key: string, request: R): void {
    if (this.#phase === 'stopped') return
    const entry = this.#entries.get(key) ?? {
      key,
      namespace: this.#options.namespaceOf?.(key) ?? '',
      isRunning: false,
      isOutside: false,
      failures: 0,
      retryAt: 0,
      restUntil: 0,
      readyAt: 0,
    }
    this.#entries.set(key, entry)
    if (request.outside && !entry.isOutside) {
      entry.isOutside = true
      this.#outsideKeys++
    }
    // Asking again must not cost a key its place in line.
    if (entry.wanted && (entry.wanted.fresh || !request.fresh)) return
    entry.wanted = request
    this.#place(entry)
    this.#dispatch()
  }

  /** Drops a key's pending run and its backoff. A run that is under way goes on. */
  forget(key: string): void {
    const entry = this.#entries.get(key)
    if (!entry) return
    Object.assign(entry, { wanted: undefined, failures: 0, retryAt: 0, restUntil: 0 })
    this.#place(entry)
  }

  start(): void {
    if (this.#phase === 'paused') this.#phase = 'started'
    this.#dispatch()
  }

  /** Starts no more runs, and resolves when those under way have ended. */
  async stop(): Promise<void> {
    this.#phase = 'stopped'
    for (const entry of this.#entries.values()) entry.cancelTimer?.()
    await Promise.all(this.#running)
  }

  /** Puts an entry where its fields say that it belongs: in a line, on a timer, or nowhere. */
  #place(entry: Entry): void {
    if (entry.isRunning || this.#phase === 'stopped') return
    const { clock } = this.#options
    entry.cancelTimer?.()
    entry.cancelTimer = undefined
    this.#fresh.delete(entry)
    this.#background.delete(entry)
    const now = clock.elapsed()
    if (dueAt(entry) > now) {
      entry.cancelTimer = clock.after(dueAt(entry) - now, () => {
        this.#place(entry)
        this.#dispatch()
      })
    } else if (entry.wanted) {
      entry.readyAt = now
      ;(entry.wanted.fresh || entry.failures > 0 ? this.#fresh : this.#background).add(entry)
    } else {
      this.#entries.delete(entry.key)
      if (entry.isOutside) this.#outsideKeys--
    }
  }

  #dispatch(): void {
    const { concurrency } = this.#options
    const mayStart = (namespace: string): boolean =>
      namespace === '' || mayTakeWorker(this.#held.get(namespace) ?? 0, concurrency - this.#running.size, concurrency)
    while (this.#phase === 'started' && this.depth > 0 && this.#running.size < concurrency) {
      const isBackgroundTurn =
        this.#fresh.size === 0 || (this.#background.size > 0 && ++this.#turns % BACKGROUND_TURN === 0)
      const [first, second] = isBackgroundTurn ? [this.#background, this.#fresh] : [this.#fresh, this.#background]
      const entry = first.take(mayStart) ?? second.take(mayStart)
      if (!entry?.wanted) return
      this.#begin(entry, entry.wanted)
    }
  }

  #hold(namespace: string, change: number): void {
    const held = (this.#held.get(namespace) ?? 0) + change
    if (held > 0) this.#held.set(namespace, held)
    else this.#held.delete(namespace)
  }

  #begin(entry: Entry, request: Request): void {
    const { clock, minIntervalMs, retryDelay, run } = this.#options
    const startedAt = clock.elapsed()
    Object.assign(entry, { wanted: undefined, isRunning: true, restUntil: startedAt + minIntervalMs })
    this.#hold(entry.namespace, 1)
    const running: Promise<void> = run(entry.key, request, startedAt - entry.readyAt).then(({ retry, restMs = 0 }) => {
      const now = clock.elapsed()
      entry.isRunning = false
      this.#hold(entry.namespace, -1)
      entry.restUntil = Math.max(entry.restUntil, now + restMs)
      entry.retryAt = retry ? now + retryDelay(entry.failures) : 0
      entry.failures = retry ? entry.failures + 1 : 0
      if (retry) entry.wanted ??= { cause: 'the last run failed', fresh: false }
      this.#running.delete(running)
      this.#place(entry)
      this.#dispatch()
    })
    this.#running.add(running)
  }
}

function dueAt({ wanted, retryAt, restUntil }: Entry): number {
  return Math.max(restUntil, wanted?.fresh ? 0 : retryAt)
}
