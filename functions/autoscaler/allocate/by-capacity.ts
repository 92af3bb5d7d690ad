import { type Decision, INCOMPLETE_METRICS, OUT_OF_BOUNDS } from '../model/decision.ts'
import type { Balance, CapacityProposal, Plan } from '../model/proposal.ts'
import { type Reason, reasons } from '../model/reason.ts'
import { sum } from '../model/sum.ts'
import { clamp, type Hardware, type Variant } from '../model/variant.ts'
import { optimizeCost, type Sized } from './cost-aware.ts'
import { type Claim, shareFairly } from './fair-share.ts'
import type { GpuBudget } from './gpu-budget.ts'

interface Candidate extends Sized {
  readonly hardware: Hardware
  readonly variant: Variant
}

const because = reasons({
  Down: () => 'Down, most expensive variant first: the rest can carry the demand',
  Up: () => 'Up, cheapest capacity first: demand is above what the replicas can take',
  CapacityUnknown: () => 'Unchanged, as its capacity is unknown: it has no traffic, or cannot meet the latency targets',
  Stalled: () => 'Passed over: its new replicas are not becoming ready',
  AtMaximum: () => 'Cannot grow, as it is at its maximum',
  OthersGrow: () => 'Unchanged while other variants grow',
  OthersShrinkFirst: () => 'Steady: it is at its minimum, or others shrink first',
  Balanced: () => 'Steady: capacity matches demand',
})

/** Turns the capacity that models lack or can spare into replicas: by cost, and by a fair share of the free GPUs. */
export function allocateCapacity(
  plans: readonly Plan<CapacityProposal>[],
  budget: GpuBudget | undefined,
): Map<string, Decision> {
  const claims = plans.map(claimOf)
  const shared = budget && shareFairly(claims, budget)
  const decisions = new Map<string, Decision>()
  for (const claim of claims) {
    const { policy, proposal, gap } = claim.plan
    const { demand, supply } = proposal.analysis
    const unlimitedTargets = optimizeCost(claim)
    const added = (each: Candidate): number =>
      (((shared ?? unlimitedTargets).get(each) ?? each.current) - each.current) * each.capacity
    for (const [candidate, unlimited] of unlimitedTargets) {
      const { variant, current, role, capacity } = candidate
      const replicas = shared?.get(candidate) ?? unlimited
      const wanted = clamp(unlimited, variant)
      const isLimited = clamp(replicas, variant) < wanted && wanted > current && budget?.room(variant.target) === 0
      const peers = claim.variants.filter((each) => each.role === role)
      const { required, spare } = claim.roles?.get(role) ?? claim
      decisions.set(variant.id, {
        replicas,
        policy,
        reason: isLimited
          ? budget.shortageOf(variant.target)
          : reasonFor(candidate, replicas, { required, spare }, gap),
        gap,
        isLimited,
        outOfReach: proposal.outOfReach,
        isShort: required > 0 && sum(peers, added) < required,
        figures: {
          ...(proposal.figures?.get(variant.name) ?? { demand, supply }),
          capacityPerReplica: capacity,
          required,
          spare,
        },
      })
    }
  }
  return decisions
}

function claimOf(plan: Plan<CapacityProposal>): Claim<Candidate> & { readonly plan: Plan<CapacityProposal> } {
  const { analysis, stalled, weight = 1 } = plan.proposal
  const { spare, roles, capacity } = analysis
  // One role's surplus can hide the other's lack in the model's total, and cannot serve it.
  const required = analysis.required || sum([...(roles?.values() ?? [])], (balance) => balance.required)
  const variants = plan.variants.map((variant): Candidate => {
    const { name, cost, min } = variant
    const { role, current } = variant.target
    const max = stalled?.has(name) ? clamp(current, variant) : variant.max
    return { variant, name, cost, min, max, role, current, hardware: variant.target, capacity: capacity.get(name) ?? 0 }
  })
  return { plan, required, spare, roles, variants, score: weight * required }
}

function reasonFor(
  { variant, current, capacity, max }: Candidate,
  replicas: number,
  { required, spare }: Balance,
  gap: Reason | undefined,
): Reason {
  if (replicas !== current && replicas === clamp(current, variant)) return OUT_OF_BOUNDS
  if (replicas < current) return because.Down()
  if (replicas > current && required > 0) return because.Up()
  if (capacity <= 0) return because.CapacityUnknown()
  if (required > 0 && max < variant.max) return because.Stalled()
  if (required > 0) return current >= max ? because.AtMaximum() : because.OthersGrow()
  if (gap) return INCOMPLETE_METRICS
  return spare >= capacity ? because.OthersShrinkFirst() : because.Balanced()
}
