import { groupBy } from 'ebbtide'
import type { Decision } from '../model/decision.ts'
import type { CapacityProposal, Plan, ReplicasProposal } from '../model/proposal.ts'
import { clamp } from '../model/variant.ts'
import { allocateCapacity } from './by-capacity.ts'
import { allocateReplicas } from './by-replicas.ts'
import type { GpuBudget } from './gpu-budget.ts'
import { reserveGpus } from './reserve.ts'

const isByCapacity = (plan: Plan): plan is Plan<CapacityProposal> => plan.proposal.analysis !== undefined
const isByReplicas = (plan: Plan): plan is Plan<ReplicasProposal> => !isByCapacity(plan)

/**
 * From proposals to replicas, by variant id. Policies count what they lack in units of their own, so free GPUs are
 * first divided among them by the GPUs that their models lack. Each then shares its part among its models.
 * @param budget What growth takes is taken from it. Without one, GPUs limit nothing.
 */
export function allocate(plans: readonly Plan[], budget: GpuBudget | undefined): Map<string, Decision> {
  const byPolicy = groupBy(plans, ({ policy }) => policy)
  if (!budget || byPolicy.size < 2) return allocateTogether(plans, budget)

  const reserved = groupBy(reserveGpus(plans, allocateTogether(plans, undefined), budget), ({ policy }) => policy)
  const decisions = new Map<string, Decision>()
  for (const [policy, own] of byPolicy) {
    for (const { hardware } of reserved.get(policy) ?? []) budget.giveBack(hardware)
    for (const [id, decision] of allocateTogether(own, budget)) decisions.set(id, decision)
    // A variant gets its minimum whatever it was granted, and the next policy must not count on those GPUs.
    for (const variant of own.flatMap(({ variants }) => variants)) {
      const granted = Math.max(decisions.get(variant.id)?.replicas ?? 0, variant.target.current)
      budget.take(variant.target, clamp(granted, variant) - granted)
    }
  }
  return decisions
}

function allocateTogether(plans: readonly Plan[], budget: GpuBudget | undefined): Map<string, Decision> {
  return new Map([
    ...allocateCapacity(plans.filter(isByCapacity), budget),
    ...allocateReplicas(plans.filter(isByReplicas), budget),
  ])
}
