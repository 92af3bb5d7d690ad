import { setMaxListeners } from 'node:events'
import type { Clock } from './clock.ts'
import { formatDuration } from './duration.ts'

export class DeadlineError extends Error {
  override readonly name = 'DeadlineError'
}

export interface DeadlineOptions {
  readonly clock: Clock
  readonly ms: number
  /** Names the work in the error: "the run" gives "the run did not finish within 30s". */
  readonly what: string
  readonly signal?: AbortSignal | undefined
  /** The one to abort, for work that has its own already. */
  readonly controller?: AbortController
}

/**
 * Runs `work` with a signal that aborts at the deadline or with the outer signal, and rejects at that moment even if
 * `work` ignores it. `AbortSignal.any` is avoided because it leaks on Node 20 when the outer signal is long-lived.
 */
export async function withDeadline<T>(options: DeadlineOptions, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const { clock, ms, what, signal: outer, controller = sharedAbortController() } = options
  outer?.throwIfAborted()
  let fail = (_: unknown): void => {}
  const stop = (reason: unknown): void => {
    fail(reason)
    controller.abort(reason)
  }
  const passOn = (): void => stop(outer?.reason)
  outer?.addEventListener('abort', passOn)
  const cancel = clock.after(ms, () => stop(new DeadlineError(`${what} did not finish within ${formatDuration(ms)}`)))
  try {
    return await new Promise<T>((resolve, reject) => {
      fail = reject
      work(controller.signal).then(resolve, reject)
    })
  } finally {
    cancel()
    outer?.removeEventListener('abort', passOn)
  }
}

/** A controller whose signal any number of requests may listen to without Node warning of a leak. */
export function sharedAbortController(): AbortController {
  const controller = new AbortController()
  setMaxListeners(0, controller.signal)
  return controller
}

export function aborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) =>
    signal.aborted ? resolve() : signal.addEventListener('abort', () => resolve(), { once: true }),
  )
}
