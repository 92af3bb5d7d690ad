import type { Duration } from '../util/duration.ts'

export interface Ending {
  readonly after?: Duration | undefined
  readonly idle?: boolean | undefined
  readonly prune?: boolean | undefined
  readonly status?: object | undefined
  readonly ready?: { readonly status: boolean; readonly reason: string; readonly message?: string | undefined }
}

/** How a run ended. Made by `c.done`, `c.ready` and `c.wait`; returning nothing is the same as `c.done()`. */
export class Outcome {
  // Private, so that neither the compiler nor the runtime takes a returned child, with its own `status`, for one.
  readonly #ending: Ending

  constructor(ending: Ending = {}) {
    this.#ending = ending
  }

  /** What a function's return value asks for. Any value that is not an outcome asks for nothing. */
  static endingOf(returned: unknown): Ending {
    return returned instanceof Outcome ? returned.#ending : {}
  }
}

// biome-ignore lint/suspicious/noConfusingVoidType: a function that returns on some paths only has this very type
export type Returned<T = Outcome> = T | void | Promise<T | void>

/**
 * Thrown when trying again cannot help. The cause is reported and the key rests until something it read changes.
 * Every other error is retried with backoff.
 *
 * @example
 * ```ts
 * const check = reconciler(ConfigMap, {
 *   reconcile({ data }) {
 *     if (!data?.url) throw new PermanentError('UrlMissing', 'set data.url')
 *   },
 * })
 * ```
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
