import type { RunResult } from '../../protocol/result.ts'
import { exponentialDelay } from '../../util/backoff.ts'
import type { Clock } from '../../util/clock.ts'
import { WorkQueue } from './work-queue.ts'

export interface ResenderOptions {
  readonly clock: Clock
  isRunning(key: string): boolean
  /** Has the function send a key's stored events, without running its code. */
  call(key: string): Promise<RunResult>
  /** The key has no events left. */
  finished(key: string): void
}

const CONCURRENCY = 4
const FIRST_WAIT_MS = 500
const LONGEST_WAIT_MS = 300_000

/** Retries the events that a sink did not take. It has a queue of its own, so that a sink which is down repeats no run. */
export class Resender {
  readonly #queue: WorkQueue
  readonly #sending = new Map<string, Promise<unknown>>()

  constructor({ clock, isRunning, call, finished }: ResenderOptions) {
    this.#queue = new WorkQueue({
      clock,
      concurrency: CONCURRENCY,
      minIntervalMs: 0,
      retryDelay: (failures) => exponentialDelay(failures, FIRST_WAIT_MS, LONGEST_WAIT_MS),
      run: async (key) => {
        if (isRunning(key)) return { retry: true }
        const sending = call(key).catch(() => undefined)
        this.#sending.set(key, sending)
        const result = await sending
        this.#sending.delete(key)
        const retry = result?.outcome !== 'done' || result.hasUnsentEvents === true
        if (!retry) finished(key)
        return { retry }
      },
    })
    this.#queue.start()
  }

  has(key: string): boolean {
    return this.#queue.position(key)?.cause !== undefined || this.#sending.has(key)
  }

  /** A run must wait for this, as both would write the key's stored events. */
  underWay(key: string): Promise<unknown> | undefined {
    return this.#sending.get(key)
  }

  add(key: string): void {
    this.#queue.add(key, { cause: 'the sink did not take an event', fresh: false })
  }

  stop(): Promise<void> {
    return this.#queue.stop()
  }
}
