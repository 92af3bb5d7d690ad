import type { Explanation, RunOutcome } from '../../protocol/explanation.ts'
import type { Cancel } from '../../util/clock.ts'
import type { Footprint } from '../routing/subscriptions.ts'
import { AGAIN_CAUSE, type ScheduleStatus } from '../schedule/scheduler.ts'
import { restFor, type Streak } from './loop-guard.ts'
import type { Position } from './work-queue.ts'

export interface LastRun {
  readonly cause: string
  readonly startedAt: number
  readonly durationMs: number
  readonly outcome: RunOutcome
  readonly traceId: string
}

/** What the bridge remembers about a key between runs, apart from its subscriptions. */
export interface KeyRecord {
  lastRun?: LastRun
  lastError?: { readonly at: number; readonly message: string }
  streak?: Streak | undefined
  /** Runs during which the function server ended, since the last that had a result. */
  lostRuns?: number | undefined
  /** The run that the function asked for. */
  alarm?: { readonly at: number; readonly cancel: Cancel } | undefined
}

export interface KeyFacts {
  readonly record: KeyRecord | undefined
  readonly position: Position | undefined
  readonly footprint: Footprint | undefined
  readonly schedule: ScheduleStatus | undefined
  readonly now: number
}

export function explainKey(facts: KeyFacts): Omit<Explanation, 'function' | 'key' | 'missingKinds'> {
  const { record, position, footprint, schedule, now } = facts
  const { lastRun, lastError } = schedule ?? record ?? {}
  const iso = (ms: number): string => new Date(ms).toISOString()
  const [next] = [
    ...(position?.cause ? [{ at: now + position.inMs, cause: position.cause }] : []),
    ...(record?.alarm ? [{ at: record.alarm.at, cause: AGAIN_CAUSE }] : []),
    ...(schedule?.next ? [schedule.next] : []),
  ].sort((a, b) => a.at - b.at)
  return {
    state: position?.state ?? (record || schedule ? 'idle' : 'unknown'),
    lastRun: lastRun && { ...lastRun, startedAt: iso(lastRun.startedAt) },
    lastSuccessAt: schedule?.lastSuccessAt === undefined ? undefined : iso(schedule.lastSuccessAt),
    paused: schedule?.paused,
    lastError: lastError && { ...lastError, at: iso(lastError.at) },
    failures: position?.failures ?? 0,
    slowed: restFor(record?.streak) > 0,
    nextRun: next && { ...next, at: iso(next.at) },
    reads: footprint?.reads ?? [],
    writes: footprint?.writes ?? [],
  }
}
