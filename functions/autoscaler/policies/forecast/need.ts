import type { Figures } from '../../model/decision.ts'
import type { Reason } from '../../model/reason.ts'
import type { ObservedVariant } from '../../model/sample.ts'
import type { Cycle } from '../policy.ts'
import type { Trend } from './demand.ts'
import { paces } from './learned.ts'
import type { ForecastSettings } from './settings.ts'

/** The variants of one role of a model. */
export interface Group {
  readonly key: string
  readonly members: readonly ObservedVariant[]
  /** Requests in the endpoint picker. */
  readonly queued: number
  /** Another scaler has sized the replicas, so what waits for them says nothing of this policy's own count. */
  readonly isShadow: boolean
  /** No data is missing. */
  readonly isComplete: boolean
  /** The model's prompts are computed by replicas of their own. */
  readonly isSplit: boolean
}

/** In requests a second. */
export interface Need {
  /** Of one replica, by variant id. It is 0 while unknown. */
  readonly capacities: ReadonlyMap<string, number>
  /** The arrivals to expect, and the capacity to have for them, headroom included. */
  readonly expected: number
  readonly lasting: number
  /** What must remain after shrinking, so that noise does not bring a replica back. */
  toKeep(needed: number): number
  readonly figures?: Figures
  readonly outOfReach?: Reason | undefined
}

const SHRINK_MARGIN = 1.05

/** With no objective, headroom is a fixed share. */
export function needAtUtilization(
  { targetUtilization }: ForecastSettings,
  { members }: Group,
  { expected }: Trend,
  cycle: Cycle,
): Need {
  return {
    capacities: new Map(members.map(({ variant: { id } }) => [id, cycle.notes(paces).get(id)?.capacity ?? 0])),
    expected,
    lasting: expected / targetUtilization,
    toKeep: (needed) => needed * SHRINK_MARGIN,
  }
}
