import { groupBy } from 'ebbtide'
import type { GpuBudget } from '../allocate/gpu-budget.ts'
import type { Outcome, Outcomes } from '../model/decision.ts'
import { roleKey, safetyNet, type Variant } from '../model/variant.ts'
import { withinBounds } from './bounds.ts'
import { keepLastReplica } from './last-replica.ts'
import { keepThroughGaps } from './missing-data.ts'
import type { Decided, Rule } from './rule.ts'

/** Each sees what those before it have left. */
const RULES: readonly Rule[] = [keepThroughGaps, withinBounds, keepLastReplica]

/** The stage after every policy, which holds the rules that none may break. */
export function guard(variants: readonly Variant[], outcomes: Outcomes, budget: GpuBudget | undefined): Outcomes {
  const guarded = new Map<string, Outcome>()
  const decided: Decided[] = []
  for (const variant of variants) {
    const outcome = outcomes.get(variant.id)
    if (outcome?.replicas !== undefined) decided.push({ variant, decision: outcome })
    // The safety net holds a count that was decided before, and never makes the first one up.
    else if (outcome)
      guarded.set(variant.id, variant.decided === undefined ? outcome : { ...outcome, kept: safetyNet(variant) })
  }
  for (const role of groupBy(decided, ({ variant }) => roleKey(variant)).values()) {
    const ruled = RULES.reduce<readonly Decided[]>((current, rule) => rule(current, budget), role)
    for (const { variant, decision } of ruled) guarded.set(variant.id, decision)
  }
  return guarded
}
