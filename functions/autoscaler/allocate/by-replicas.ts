import type { Decision } from '../model/decision.ts'
import type { Plan, ReplicasProposal } from '../model/proposal.ts'
import { clamp } from '../model/variant.ts'
import type { GpuBudget } from './gpu-budget.ts'

/** Grants the replicas that policies have named. Free GPUs go first to the variant with the least headroom. */
export function allocateReplicas(
  plans: readonly Plan<ReplicasProposal>[],
  budget: GpuBudget | undefined,
): Map<string, Decision> {
  const requests = plans.flatMap(({ policy, proposal, variants, gap }) =>
    variants.flatMap((variant) => {
      const proposed = proposal.replicas.get(variant.name)
      if (!proposed) return []
      const { replicas, reason, figures, headroom = 0 } = proposed
      const decision: Decision = {
        replicas: Math.ceil(replicas),
        policy,
        reason,
        gap,
        isHeld: proposal.isHeld,
        isShort: proposal.isShort,
        figures,
      }
      return { variant, headroom, decision }
    }),
  )
  const decisions = new Map(requests.map(({ variant, decision }) => [variant.id, decision]))
  if (!budget) return decisions

  requests.sort((a, b) => a.headroom - b.headroom || a.variant.cost - b.variant.cost)
  for (const { variant, decision } of requests) {
    const { target } = variant
    const wanted = clamp(decision.replicas, variant) - target.current
    const granted = budget.take(target, wanted)
    if (granted >= wanted) continue
    const limited = {
      replicas: target.current + granted,
      reason: budget.shortageOf(target),
      isLimited: true,
      isShort: true,
      isHeld: false,
    }
    decisions.set(variant.id, { ...decision, ...limited })
  }
  return decisions
}
