import type { Duration } from '../values/duration.ts'

/** How a run ended. Made by `c.done`, `c.ready` and `c.wait`; returning nothing is the same as `c.done()`. */
export interface Outcome {
  readonly after?: Duration | undefined
  readonly prune?: boolean | undefined
  readonly status?: object | undefined
  readonly ready?: { readonly status: boolean; readonly reason: string; readonly message?: string | undefined }
}

export type Returned<T = Outcome> = T | void | Promise<T | undefined> | Promise<void>

/**
 * Thrown when trying again cannot help. The cause is reported and the key rests until something it read changes.
 * Every other error is retried with backoff.
 */
export class PermanentError extends Error {
  override readonly name = 'PermanentError'
  /** One CamelCase word, for the Event and the `Ready` condition. */
  readonly reason: string

  constructor(reason: string, message: string, options?: ErrorOptions) {
    super(message, options)
    this.reason = reason
  }
}
