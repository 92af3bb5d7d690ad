import { groupBy } from 'ebbtide'
import { GpuBudget } from '../allocate/gpu-budget.ts'
import { allocate } from '../allocate/index.ts'
import { activity, pinnedModels, scaleToZero } from '../allocate/scale-to-zero.ts'
import { type Guarded, guard, shownToPolicies } from '../guard/index.ts'
import { withoutUncreated } from '../guard/stuck.ts'
import { observeModels } from '../metrics/observe.ts'
import type { Outcome, Outcomes } from '../model/decision.ts'
import type { Memory } from '../model/memory.ts'
import type { Plan } from '../model/proposal.ts'
import type { ObservedModel } from '../model/sample.ts'
import { type Supply, UNHINDERED } from '../model/supply.ts'
import { byModelAndName, modelKey, readyIn, targetAddress, type Variant } from '../model/variant.ts'
import { policyNamed } from '../policies/index.ts'
import { propose } from '../policies/propose.ts'
import { beginCycle } from './learning.ts'
import type { Snapshot } from './snapshot.ts'

export interface CycleResult {
  /** What the policies were given. */
  readonly models: readonly ObservedModel[]
  /** For each active variant, and each at zero that is to start. */
  readonly outcomes: Outcomes
  /** For the next cycle. */
  readonly memory: Memory
}

/** Policy, allocate, guard. It reads no clock, cluster or Prometheus, and leaves the snapshot as it is. */
export function decideCycle(given: Snapshot): CycleResult {
  const snapshot = { ...given, variants: given.variants.toSorted(byModelAndName) }
  const { config, now } = snapshot
  const { cycle, notes } = beginCycle(snapshot)
  const supplyOf = supplier(snapshot)
  const variants = snapshot.variants.map((declared) => {
    const supply = withoutUncreated(declared, supplyOf(declared), cycle)
    return { declared, supply, variant: shownToPolicies(declared, supply, cycle) }
  })
  const models = observeModels({ ...snapshot, variants: variants.map(({ variant }) => variant) })

  const outcomes = new Map<string, Outcome>()
  const plans: Plan[] = []
  const pinned = pinnedModels(snapshot.variants, snapshot.supplies)
  for (const model of models) {
    const proposed = propose(policyNamed(config.policyOf(model)), model, config, cycle)
    const key = modelKey(model)
    const { isEnabled, retentionMs } = config.scaleToZero(model)
    const allowed = { isEnabled: isEnabled && !pinned.has(key), retentionMs }
    const idle = scaleToZero(proposed, allowed, cycle.known(activity).get(key), now)
    cycle.notes(activity).set(key, idle.activity)
    for (const [id, outcome] of [...proposed.undecided, ...idle.decisions]) outcomes.set(id, outcome)
    if (idle.decisions.size === 0) plans.push(...proposed.plans)
  }

  const budget = budgetOf(snapshot, variants)
  for (const [id, decision] of allocate(plans, budget)) outcomes.set(id, decision)
  return { models, outcomes: guard(outcomes, { variants, models, config, budget, learning: cycle }), memory: notes }
}

function budgetOf({ config, inventory, variants }: Snapshot, supplied: Guarded['variants']): GpuBudget | undefined {
  if (!config.limitsGpus) return undefined
  if (config.gpuQuotas.length > 0) return GpuBudget.ofQuotas(config.gpuQuotas, variants)
  // A stuck Pod either has a node already or will not take a free GPU, so it reserves none.
  const claiming = supplied.map(({ declared, declared: { target }, supply }) =>
    supply.stuck > 0 ? { ...declared, target: { ...target, current: target.current - supply.stuck } } : declared,
  )
  return inventory && GpuBudget.of(inventory, claiming)
}

/** Adds the replicas that sleep, which only Prometheus knows of, to what the cluster says. */
function supplier({ supplies, readings, workloads, unready }: Snapshot): (variant: Variant) => Supply {
  const pods = readings.failure === undefined ? readings.pods.filter(({ asleep }) => asleep) : []
  const ids = new Set(pods.map(({ namespace, pod }) => `${namespace}/${pod}`).filter((id) => !unready?.has(id)))
  const sleeping = groupBy([...ids], (id) => workloads.get(id))
  return (variant) => {
    const supply = supplies?.get(variant.id) ?? UNHINDERED
    const asleep = Math.min(sleeping.get(targetAddress(variant))?.length ?? 0, readyIn(variant.target))
    return asleep > 0 ? { ...supply, asleep } : supply
  }
}
