import { OUT_OF_BOUNDS } from '../model/decision.ts'
import { clamp } from '../model/variant.ts'
import { forEachVariant, type Rule } from './rule.ts'

/** The user's bounds win over every policy, over missing data and over the GPU limit. */
export const withinBounds: Rule = forEachVariant(({ variant, decision }) => {
  const replicas = clamp(decision.replicas, variant)
  if (replicas === decision.replicas) return decision
  // If the count does not change, a GPU shortage is the more useful reason to show.
  const isTold = decision.isLimited && replicas === variant.target.current
  return { ...decision, replicas, reason: isTold ? decision.reason : OUT_OF_BOUNDS, isHeld: false }
})
