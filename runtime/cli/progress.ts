import type { Explanation } from '../protocol/explanation.ts'

/** An event that a bridge has taken. */
export interface Accepted {
  /** By the bridge's clock. */
  readonly at: number
  readonly source: string
  readonly isSchedule: boolean
}

/**
 * `ended`: the explanation's last run covers the event. `forgotten`: the bridge has no such key. `dropped`: it has the
 * key, and no run for the event behind or ahead.
 */
export type Progress = 'waiting' | 'ended' | 'forgotten' | 'dropped'

/** What has become of an event, by what the bridge says of its key. */
export function progressOf(explanation: Explanation, accepted: Accepted): Progress {
  const { state, lastRun, nextRun, paused } = explanation
  if (lastRun?.outcome !== 'conflict' && lastRunCovers(explanation, accepted)) return 'ended'
  if (state === 'unknown') return 'forgotten'
  // A new leader knows nothing of a schedule until it has read the record.
  const isUnread = accepted.isSchedule && !lastRun && !nextRun && !paused
  return state === 'idle' && !isUnread ? 'dropped' : 'waiting'
}

function lastRunCovers({ state, lastRun, nextRun, failures }: Explanation, { at, source }: Accepted): boolean {
  if (!lastRun) return false
  const startedAt = Date.parse(lastRun.startedAt)
  if (startedAt !== at) return startedAt > at
  // In the same millisecond, or on a fixed clock, it may be the run before. Then the event is still in the queue.
  return state === 'idle' || (state === 'delayed' && failures > 0 && !nextRun?.cause.startsWith(source))
}
