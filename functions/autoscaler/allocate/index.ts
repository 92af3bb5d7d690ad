import type { Decision } from '../model/decision.ts'
import type { CapacityProposal, Plan, ReplicasProposal } from '../model/proposal.ts'
import { allocateCapacity } from './by-capacity.ts'
import { allocateReplicas } from './by-replicas.ts'
import type { GpuBudget } from './gpu-budget.ts'

const isByCapacity = (plan: Plan): plan is Plan<CapacityProposal> => plan.proposal.analysis !== undefined
const isByReplicas = (plan: Plan): plan is Plan<ReplicasProposal> => !isByCapacity(plan)

/**
 * From proposals to replicas, by variant id.
 * @param budget What growth takes is taken from it. Without one, GPUs limit nothing.
 */
export function allocate(plans: readonly Plan[], budget: GpuBudget | undefined): Map<string, Decision> {
  return new Map([
    ...allocateCapacity(plans.filter(isByCapacity), budget),
    ...allocateReplicas(plans.filter(isByReplicas), budget),
  ])
}
