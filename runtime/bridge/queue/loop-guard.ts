import { LRUCache } from 'lru-cache'
import type { Write } from '../../protocol/result.ts'
import { exponentialDelay } from '../../util/backoff.ts'
import type { Change } from '../watch/tracked.ts'

export interface Streak {
  /** Runs in a row that each followed the last closely and set off something more. */
  readonly runs: number
  readonly endedAt: number
}

export interface FinishedRun {
  readonly startedAt: number
  readonly waitedMs: number
  readonly endedAt: number
  /** It wrote, queued a key, or asked to run again at once. */
  readonly hadEffects: boolean
  /** It ran because a person or another program edited its object. */
  readonly wasEdited: boolean
}

const TOLERATED_RUNS = 20
const CLOSE_MS = 1000
const FIRST_REST_MS = 100
const LONGEST_REST_MS = 5000

/**
 * Finds keys that never settle. It goes by pace and not by tracing causes, so it also finds a fight with a controller
 * that the bridge cannot see.
 */
export function extendStreak(streak: Streak | undefined, run: FinishedRun): Streak | undefined {
  if (!run.hadEffects || run.wasEdited) return undefined
  // The other party to the loop may be resting as long as this key is.
  const isClose = streak && run.startedAt - run.waitedMs - streak.endedAt <= CLOSE_MS + 2 * restFor(streak)
  return { runs: isClose ? streak.runs + 1 : 1, endedAt: run.endedAt }
}

export function restFor(streak: Streak | undefined): number {
  const excess = (streak?.runs ?? 0) - TOLERATED_RUNS
  return excess < 0 ? 0 : exponentialDelay(excess, FIRST_REST_MS, LONGEST_REST_MS)
}

/** The set's latest writes, to tell an edit from outside apart from one function's write to another's object. */
export class RecentWrites {
  readonly #versions = new LRUCache<string, true>({ max: 1000 })

  add(writes: readonly Write[]): void {
    for (const { kind, version } of writes) this.#versions.set(`${kind} ${version}`, true)
  }

  made({ kind, after }: Change): boolean {
    return this.#versions.has(`${kind} ${after?.version}`)
  }
}
