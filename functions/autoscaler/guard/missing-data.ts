import { INCOMPLETE_METRICS } from '../model/decision.ts'
import { forEachVariant, type Rule } from './rule.ts'

/**
 * Missing data looks like less load. While there is a gap a variant may grow, but it starts no shrinking, and it keeps
 * the growth that complete data asked for as far as GPUs are free.
 */
export const keepThroughGaps: Rule = forEachVariant(({ variant, samples, decision }, { budget }) => {
  const { decided = 0, min, max, target } = variant
  const isEarlierDecision = decision.isHeld && decision.replicas === variant.decided
  if (!decision.gap || isEarlierDecision || (!samples.length && decision.replicas === variant.decided)) return decision
  const least = Math.max(decision.replicas, target.current)
  const granted = Math.max(least, min)
  const owed = Math.max(0, Math.min(decided, max) - granted)
  const added = budget?.take(target, owed) ?? owed
  const replicas = added > 0 ? granted + added : least
  if (replicas === decision.replicas) return decision
  return { ...decision, replicas, reason: decision.replicas > target.current ? decision.reason : INCOMPLETE_METRICS }
})
