import { GpuBudget } from '../allocate/gpu-budget.ts'
import { allocate } from '../allocate/index.ts'
import { activity, scaleToZero } from '../allocate/scale-to-zero.ts'
import { guard } from '../guard/index.ts'
import { observeModels } from '../metrics/observe.ts'
import type { Outcome, Outcomes } from '../model/decision.ts'
import type { Memory } from '../model/memory.ts'
import type { Plan } from '../model/proposal.ts'
import type { ObservedModel } from '../model/sample.ts'
import { byModelAndName, modelKey } from '../model/variant.ts'
import { policyNamed } from '../policies/index.ts'
import { propose } from '../policies/propose.ts'
import { beginCycle } from './learning.ts'
import type { Snapshot } from './snapshot.ts'

export interface CycleResult {
  /** What the policies were given. */
  readonly models: readonly ObservedModel[]
  /** For each active variant. */
  readonly outcomes: Outcomes
  /** For the next cycle. */
  readonly memory: Memory
}

/** Policy, allocate, guard. It reads no clock, cluster or Prometheus, and leaves the snapshot as it is. */
export function decideCycle(given: Snapshot): CycleResult {
  const snapshot = { ...given, variants: given.variants.toSorted(byModelAndName) }
  const { variants, config, inventory, now } = snapshot
  const { cycle, notes } = beginCycle(snapshot)
  const models = observeModels(snapshot)

  const outcomes = new Map<string, Outcome>()
  const plans: Plan[] = []
  for (const model of models) {
    const proposed = propose(policyNamed(config.policyOf(model)), model, config, cycle)
    const key = modelKey(model)
    const idle = scaleToZero(proposed, config.scaleToZero(model), cycle.known(activity).get(key), now)
    cycle.notes(activity).set(key, idle.activity)
    for (const [id, outcome] of [...proposed.undecided, ...idle.decisions]) outcomes.set(id, outcome)
    if (idle.decisions.size === 0) plans.push(...proposed.plans)
  }

  const planned = new Set(plans.flatMap((plan) => plan.variants.map(({ id }) => id)))
  const counted = variants.filter(({ id }) => planned.has(id) || outcomes.get(id)?.replicas !== undefined)
  const budget = inventory && config.limitsGpus ? GpuBudget.of(inventory, counted) : undefined
  for (const [id, decision] of allocate(plans, budget)) outcomes.set(id, decision)

  return { models, outcomes: guard(variants, outcomes, budget), memory: notes }
}
