import { groupBy } from 'ebbtide'
import { type Outcome, type Outcomes, replicasToStore } from '../model/decision.ts'
import { type Reason, reasons } from '../model/reason.ts'
import { sum } from '../model/sum.ts'
import type { Supply } from '../model/supply.ts'
import { modelKey, type Variant } from '../model/variant.ts'

/* A model's own limit on the GPUs of all its variants. Stuck replicas hold none, so their fallbacks can have them. */

const because = reasons({
  GpuBudgetReached: ({ maxGpus }: { maxGpus: number }) => `The model may have at most ${maxGpus} GPUs`,
})

export interface Supplied<V extends Variant = Variant> {
  readonly declared: V
  readonly supply: Supply
}

function budgetedAmong(all: readonly Supplied[]): [maxGpus: number, own: Supplied[]][] {
  const budgeted = all.filter(({ declared }) => declared.model?.maxGpus !== undefined)
  const models = groupBy(budgeted, ({ declared }) => modelKey(declared)).values()
  return [...models].map((own) => [own[0]?.declared.model?.maxGpus ?? 0, own])
}

const gpusAt = ({ declared, supply }: Supplied, replicas: number): number =>
  declared.target.gpus * Math.max(0, replicas - supply.stuck)

/** Lowers each variant's ceiling to what it could have if no other grew. */
export function withinModelBudgets<V extends Variant>(all: readonly Supplied<V>[]): Supplied<V>[] {
  const capped = new Map<Supplied, Supply>()
  for (const [maxGpus, own] of budgetedAmong(all)) {
    const free = maxGpus - sum(own, (each) => gpusAt(each, each.declared.target.specReplicas))
    for (const each of own) {
      const { specReplicas, gpus } = each.declared.target
      const ceiling = specReplicas + Math.max(0, Math.floor(free / gpus))
      const obstacle = because.GpuBudgetReached({ maxGpus })
      if (ceiling < each.supply.ceiling) capped.set(each, { ...each.supply, ceiling, obstacle })
    }
  }
  return all.map((each) => (capped.has(each) ? { ...each, supply: capped.get(each) ?? each.supply } : each))
}

/** Cuts what variants have asked for together, or had before the budget was lowered. */
export function trimToModelBudgets(outcomes: Outcomes, all: readonly Supplied[]): Outcomes {
  const trimmed = new Map(outcomes)
  for (const [maxGpus, own] of budgetedAmong(all)) {
    const why = because.GpuBudgetReached({ maxGpus })
    const asked = (each: Supplied): number => {
      const outcome = outcomes.get(each.declared.id)
      return (outcome && replicasToStore(outcome)) ?? each.declared.target.specReplicas
    }
    for (const [each, replicas] of trim(new Map(own.map((each) => [each, asked(each)])), maxGpus)) {
      const { id, model } = each.declared
      if (replicas < asked(each)) trimmed.set(id, cut(outcomes.get(id), replicas, why, model?.policy ?? ''))
    }
  }
  return trimmed
}

function cut(outcome: Outcome | undefined, replicas: number, why: Reason, policy: string): Outcome {
  const decided = outcome?.replicas === undefined ? { policy, gap: outcome?.reason } : outcome
  return { ...decided, replicas, reason: why, limit: why, isHeld: false }
}

/** Growth goes before replicas that exist. Roles lose in proportion, and within one the most expensive variant first. */
function trim(counts: Map<Supplied, number>, maxGpus: number): Map<Supplied, number> {
  const countOf = (each: Supplied): number => counts.get(each) ?? 0
  const gpusIn = (some: readonly Supplied[]): number => sum(some, (each) => gpusAt(each, countOf(each)))
  const byCost = [...counts.keys()].sort((a, b) => b.declared.cost - a.declared.cost)
  const roles = [...groupBy(byCost, ({ declared }) => declared.target.role).values()]
  const asked = new Map(roles.map((role) => [role, gpusIn(role)]))
  const shareKept = (role: Supplied[]): number => gpusIn(role) / (asked.get(role) || 1)
  for (const sparesExisting of [true, false]) {
    const canLose = (each: Supplied, role: readonly Supplied[]): boolean => {
      const { min, target } = each.declared
      const isLast = sum(role, (other) => Math.max(0, countOf(other) - other.supply.stuck)) <= 1
      return !isLast && countOf(each) > Math.max(min, each.supply.stuck, sparesExisting ? target.specReplicas : 0)
    }
    while (gpusIn(byCost) > maxGpus) {
      const order = roles.toSorted((a, b) => shareKept(b) - shareKept(a))
      const [next] = order.flatMap((role) => role.filter((each) => canLose(each, role)))
      if (!next) break
      counts.set(next, countOf(next) - 1)
    }
  }
  return counts
}
