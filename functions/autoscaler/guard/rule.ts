import type { GpuBudget } from '../allocate/gpu-budget.ts'
import type { Decision } from '../model/decision.ts'
import type { Variant } from '../model/variant.ts'

export interface Decided {
  readonly variant: Variant
  readonly decision: Decision
}

/**
 * Corrects the decisions for one role of one model.
 * @param budget The GPUs that allocation has left free, if GPUs are limited.
 */
export type Rule = (role: readonly Decided[], budget: GpuBudget | undefined) => readonly Decided[]

/** A rule that needs to see only one variant at a time. */
export function forEachVariant(correct: (decided: Decided, budget: GpuBudget | undefined) => Decision): Rule {
  return (role, budget) => role.map((decided) => ({ variant: decided.variant, decision: correct(decided, budget) }))
}
