import type { RunResult } from '../../protocol/result.ts'
import { type Arrival, MAX_ARRIVALS_IN_A_CALL } from '../../protocol/run-event.ts'
import type { Clock } from '../../util/clock.ts'
import type { Change } from '../watch/tracked.ts'
import { WorkQueue } from './work-queue.ts'

export interface ScreenerOptions {
  readonly clock: Clock
  /** Asks the function about these objects, without running it. */
  call(key: string, arrivals: readonly Arrival[]): Promise<RunResult>
  /** The key must run, for this change or for one that was screened with it. */
  trigger(key: string, change: Change): void
}

const CONCURRENCY = 4
/** With more waiting, one run is cheaper than a read of each. */
const MAX_WAITING = 1000

/**
 * Asks a function whether the objects that enter a key's lists are worth a run. Nothing is remembered of one that is
 * not: it is in no run's `kept`, so its later changes trigger nothing.
 */
export class Screener {
  readonly #options: ScreenerOptions
  readonly #queue: WorkQueue
  readonly #waiting = new Map<string, Change[]>()

  constructor(options: ScreenerOptions) {
    this.#options = options
    this.#queue = new WorkQueue({
      clock: options.clock,
      concurrency: CONCURRENCY,
      minIntervalMs: 0,
      retryDelay: () => 0,
      run: (key) => this.#screen(key).then(() => ({ retry: false })),
    })
    this.#queue.start()
  }

  busyKeys(): string[] {
    return this.#queue.busyKeys()
  }

  add(key: string, change: Change): void {
    const waiting = this.#waiting.get(key) ?? []
    this.#waiting.set(key, waiting)
    if (waiting.push(change) > MAX_WAITING) this.#trigger(key, change)
    else this.#queue.add(key, { cause: 'an object entered a list', fresh: true })
  }

  stop(): Promise<void> {
    this.#waiting.clear()
    return this.#queue.stop()
  }

  async #screen(key: string): Promise<void> {
    for (;;) {
      const changes = this.#waiting.get(key)?.splice(0, MAX_ARRIVALS_IN_A_CALL) ?? []
      const [first] = changes
      if (!first) break
      const arrivals = changes.map(({ kind, namespace, name }) => ({ kind, namespace, name }))
      // With no answer the key runs, and is then retried as any other.
      const result = await this.#options.call(key, arrivals).catch(() => undefined)
      if (!result?.isIrrelevant) this.#trigger(key, first)
    }
    this.#waiting.delete(key)
  }

  /** The run will list the objects that still wait. */
  #trigger(key: string, change: Change): void {
    this.#waiting.delete(key)
    this.#options.trigger(key, change)
  }
}
