import { reasons } from '../model/reason.ts'
import { sum } from '../model/sum.ts'
import { clamp } from '../model/variant.ts'
import { changed, growthOf, type Rule } from './rule.ts'

const because = reasons({
  Unused: () => 'Steady: the model is idle',
  SurgeIsNoLoad: () => 'Steady: the surge Pods of an unfinished rollout do not count',
  PodsBeingReplaced: () => 'Steady while Pods are replaced, as in a rollout or a drain',
})

/**
 * Arrivals must exceed capacity by this factor, as a replica that has only just filled up understates its throughput.
 */
const CLEARLY = 1.25

/** An idle model never grows, whatever its thresholds say. */
export const idleNeverGrows: Rule = (role, { pressure }) => {
  if (!pressure.isIdle || role.some(({ decision }) => decision.gap)) return role
  return role.map((each) =>
    growthOf(each) > 0 ? changed(each, clamp(each.variant.target.current, each.variant), because.Unused()) : each,
  )
}

/**
 * Keeps the last decision while Pods are replaced: a new Pod looks idle, and those that cover for it look overloaded.
 * The exception is a load that the full count could not carry either.
 */
export const holdThroughReplacements: Rule = (role, { readiness, pressure }) => {
  if (!readiness.isDisturbed) return role
  const { isPressed, arriving, fullRate } = pressure
  const current = sum(role, ({ variant }) => variant.target.current)
  const isOutgrown =
    isPressed && (arriving === undefined || (fullRate !== undefined && arriving > CLEARLY * fullRate * current))
  return role.map((each) => {
    const { decided, target } = each.variant
    if (target.specReplicas === 0 || (isOutgrown && growthOf(each) > 0)) return each
    // Not `spec.replicas`: an HPA may copy a count that includes surge Pods into it, and the count would ratchet up.
    return changed(each, clamp(decided ?? target.current, each.variant), because.PodsBeingReplaced())
  })
}

/**
 * Undoes an HPA's copying of surge Pods into the spec, for a rollout that is paused or has failed and so keeps them.
 */
export const ignoreCopiedSurge: Rule = (role) =>
  role.map((each) => {
    const { decided, target } = each.variant
    const surge = target.olderPods ? target.statusReplicas - target.specReplicas : 0
    const isCopied = decided && decided < target.current && target.current - decided <= surge
    return isCopied && growthOf(each) === 0
      ? changed(each, clamp(decided, each.variant), because.SurgeIsNoLoad())
      : each
  })
