import { type Facts, MINUTE, type State, statusOf, timeOf, withCondition } from './state.ts'

const TIMES = new Set(['lastUpdateTime', 'lastTransitionTime', 'updatedAt'])

/**
 * No decision turns on a finer time than this, unless something else changed with it. It is also under the hour for
 * which the API server keeps an Event, so a warning that still holds is recorded again before it expires.
 */
const COARSEST_TIME = 30 * MINUTE

/** The status names the pass's warnings, so that a new one is news even where nothing else has changed. */
export function succeeded(state: State, { now }: Facts): State {
  const warnings = new Set(state.notices.flatMap(({ type, reason }) => (type === 'Warning' ? reason : [])))
  const why = warnings.size > 0 ? { message: `the last pass warned of ${[...warnings].join(', ')}` } : {}
  return withCondition(state, 'FailedToReconcile', false, now, why)
}

/** Every pass stamps some times. Whether one differs from the stored state in more than that, and so is worth a write. */
export function hasNews(stored: State, next: State): boolean {
  return differs(statusOf(stored), statusOf(next), '')
}

function differs(a: unknown, b: unknown, field: string): boolean {
  if (a === b) return false
  if (TIMES.has(field)) return !(Math.abs(timeOf(String(a)) - timeOf(String(b))) < COARSEST_TIME)
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return true
  const [ours, theirs] = [new Map(Object.entries(a)), new Map(Object.entries(b))]
  return [...new Set([...ours.keys(), ...theirs.keys()])].some((name) =>
    differs(ours.get(name), theirs.get(name), name),
  )
}
