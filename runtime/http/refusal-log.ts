import { Refusal } from '../protocol/message.ts'
import type { Clock } from '../util/clock.ts'
import { truncate } from '../util/errors.ts'
import type { Logger } from '../util/logger.ts'

const WINDOW_MS = 60_000
const LINES_IN_A_WINDOW = 10
const LONGEST_TEXT = 300

/** Runs a check on a caller of `target`, and logs why it refuses. */
export type LogRefusals = <T>(target: string, check: () => T | Promise<T>) => Promise<T>

/**
 * A sender such as a PingSource logs nothing of a refusal, so the reason must be here. Anyone can cause one, so each
 * reason is logged once a minute, and only so many. The next line says how many were left out.
 */
export function refusalLog(log: Logger, clock: Clock): LogRefusals {
  let window = { start: Number.NEGATIVE_INFINITY, reasons: new Set<string>() }
  let unlogged = 0
  const note = (target: string, { status, message }: Refusal): void => {
    if (clock.elapsed() - window.start >= WINDOW_MS) window = { start: clock.elapsed(), reasons: new Set() }
    const reason = truncate(message, LONGEST_TEXT)
    if (window.reasons.has(reason) || window.reasons.size >= LINES_IN_A_WINDOW) return void unlogged++
    window.reasons.add(reason)
    log.warn(
      { target: truncate(target, LONGEST_TEXT), status, reason, unlogged: unlogged || undefined },
      'refused a sender',
    )
    unlogged = 0
  }
  return async (target, check) => {
    try {
      return await check()
    } catch (error) {
      if (error instanceof Refusal) note(target, error)
      throw error
    }
  }
}
