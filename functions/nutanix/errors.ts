import { type Context, isConflict, type KubeObject } from 'ebbtide'
import type { Reason } from './api/conditions.ts'
import { PrismError, pauseAfter, Withheld } from './clients/prism/errors.ts'

/** How long until the next run, in milliseconds. `undefined` waits for a change. */
export type Wait = number | undefined

export const POLL_MS = 2000
export const WAIT_MS = 5000

/** An error that may pass or be fixed. It is shown with this reason, and retried. */
export class RetryableError extends Error {
  override readonly name = 'RetryableError'
  readonly reason: Reason

  constructor(reason: Reason, message: string, options?: ErrorOptions) {
    super(message, options)
    this.reason = reason
  }
}

/** The machine can never be made as it is specified. Cluster API takes that as final. */
export class Failure extends Error {
  override readonly name = 'Failure'
  readonly reason: Reason

  constructor(message: string, reason: Reason = 'VMConfigInvalid') {
    super(message)
    this.reason = reason
  }
}

/** A conflict or an unsent write, which says nothing about the object. */
export function isInterruption(error: unknown): boolean {
  return isConflict(error) || error instanceof Withheld
}

/** Ends a run that met an error: with a pause where Prism calls for one, else by throwing, for the runtime's backoff. */
export async function backOff(c: Pick<Context, 'event' | 'log'>, about: KubeObject, error: unknown): Promise<Wait> {
  if (error instanceof Withheld) {
    c.log.info(error.message)
    return WAIT_MS
  }
  const cause = error instanceof RetryableError ? error.cause : error
  const pauseMs = cause instanceof PrismError ? pauseAfter(cause) : undefined
  if (!(cause instanceof PrismError) || pauseMs === undefined) throw error
  if (cause.kind === 'denied') {
    c.log.warn({ error: cause.message }, 'Prism Central denied a request')
    await c.event(about, { type: 'Warning', reason: 'PrismDenied', message: cause.message })
  }
  return pauseMs
}
