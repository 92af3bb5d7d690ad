import { type Context, isConflict, type KubeObject } from 'ebbtide'
import type { Reason } from './api/conditions.ts'
import { PrismError, pauseAfter, Withheld } from './clients/prism/errors.ts'

/** How long until the next run, in milliseconds. `undefined` waits for a change. */
export type Wait = number | undefined

export const POLL_MS = 2000
export const WAIT_MS = 5000
const LONGEST_SECRET_POLL_MS = 30_000

/** An error that may pass or be fixed. It is shown with this reason, and retried. */
export class RetryableError extends Error {
  override readonly name = 'RetryableError'
  readonly reason: Reason

  constructor(reason: Reason, message: string, options?: ErrorOptions) {
    super(message, options)
    this.reason = reason
  }
}

/** A Secret or ConfigMap that an object names does not exist, or does not hold what it should. */
export class UnusableReference extends Error {
  override readonly name = 'UnusableReference'
  readonly isAbsent: boolean

  constructor(message: string, { isAbsent = false } = {}) {
    super(message)
    this.isAbsent = isAbsent
  }
}

/** What a spec asks for cannot be had. For a machine that is final. */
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

/** Ends a run that met an error: with a pause where the error calls for one, else by throwing, for the runtime's backoff. */
export async function backOff(
  c: Pick<Context, 'event' | 'log' | 'now'>,
  about: KubeObject,
  error: unknown,
): Promise<Wait> {
  if (error instanceof Withheld) {
    c.log.info(error.message)
    return WAIT_MS
  }
  const cause = error instanceof RetryableError ? error.cause : error
  if (cause instanceof UnusableReference) {
    // Secrets are not watched, and a backoff could leave a fix unnoticed for a quarter of an hour. A new object is
    // polled sooner, as its Secret is often applied just after it.
    await c.event(about, { type: 'Warning', reason: 'UnusableReference', message: cause.message })
    const ageMs = c.now().getTime() - Date.parse(about.metadata.creationTimestamp ?? '') || 0
    return Math.min(Math.max(ageMs, POLL_MS), LONGEST_SECRET_POLL_MS)
  }
  const pauseMs = cause instanceof PrismError ? pauseAfter(cause) : undefined
  if (!(cause instanceof PrismError) || pauseMs === undefined) throw error
  if (cause.kind === 'denied') {
    c.log.warn({ error: cause.message }, 'Prism Central denied a request')
    await c.event(about, { type: 'Warning', reason: 'PrismDenied', message: cause.message })
  }
  return pauseMs
}
