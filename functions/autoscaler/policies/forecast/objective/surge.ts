import { hasLearned, type Tick } from '../../../model/memory.ts'
import { MINUTE_MS } from './fading.ts'
import type { Surge } from './learned.ts'

/*
 * A surge lasts long enough to be followed, so it is no part of the scatter, and yet each one costs a start's worth of
 * misses. Where surges recur, only keeping their replicas saves those.
 */

export interface Sighting {
  /** Work a second: what arrives, and what the ready replicas can do. */
  readonly demand: number
  readonly supply: number
  readonly isBehind: boolean
}

/** A demand of this share of a surge's is that surge again. */
const ALIKE = 0.8
/** Replicas are kept for this many times the lull that came before the last surge. */
const LULLS = 1.5
const LONGEST_LULL_MS = 120 * MINUTE_MS

export function learnSurge(stored: Surge | undefined, { demand, supply, isBehind }: Sighting, tick: Tick): Surge {
  if (stored && hasLearned(stored, tick)) return stored
  const { now } = tick
  const known = stored && now - stored.seenAt <= LONGEST_LULL_MS ? stored : { demand: 0, seenAt: now, holdMs: 0 }
  const isNew = isBehind && !stored?.isBehind
  // Had the last surge's replicas been kept, they would have been there for this one.
  const isAgain = isNew && supply < ALIKE * known.demand
  const highest = isNew ? demand : isBehind ? Math.max(known.demand, demand) : known.demand
  return {
    at: now,
    isBehind,
    demand: highest,
    seenAt: demand >= ALIKE * highest ? now : known.seenAt,
    holdMs: isAgain ? Math.max(known.holdMs, LULLS * (now - known.seenAt)) : known.holdMs,
  }
}

/** The demand to stay ready for, or 0 once the surge is overdue. */
export function demandToHold({ at, demand, seenAt, holdMs }: Surge): number {
  return at - seenAt < holdMs ? demand : 0
}
