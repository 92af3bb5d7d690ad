import { groupBy } from 'ebbtide'
import { GpuBudget } from '../allocate/gpu-budget.ts'
import { allocate } from '../allocate/index.ts'
import { type Supplied, trimToModelBudgets, withinModelBudgets } from '../allocate/model-budget.ts'
import { activity, pinnedModels, scaleToZero } from '../allocate/scale-to-zero.ts'
import { type Guarded, guard, shownToPolicies } from '../guard/index.ts'
import { withoutUncreated } from '../guard/stuck.ts'
import { observeModels } from '../metrics/observe.ts'
import type { Outcome, Outcomes } from '../model/decision.ts'
import type { Learning, Memory } from '../model/memory.ts'
import type { Plan } from '../model/proposal.ts'
import type { ObservedModel } from '../model/sample.ts'
import type { ServedVariant } from '../model/server.ts'
import { type Supply, UNHINDERED, usablePart } from '../model/supply.ts'
import { byModelAndName, isInShadow, modelKey, readyIn, targetAddress, type Variant } from '../model/variant.ts'
import { policyNamed } from '../policies/index.ts'
import type { Cycle } from '../policies/policy.ts'
import { propose } from '../policies/propose.ts'
import { beginCycle } from './learning.ts'
import { hasRequests, observeOwnCourses, onOwnCourse, supplyOnOwnCourse } from './shadow.ts'
import type { Snapshot } from './snapshot.ts'
import { withFirstReplicas, withStatedBounds } from './stated.ts'

export interface CycleResult {
  /** What the policies were given. */
  readonly models: readonly ObservedModel[]
  /** For each active variant, and each at zero that is to start. */
  readonly outcomes: Outcomes
  /** For the next cycle. */
  readonly memory: Memory
}

type Shown = Guarded['variants'][number] & { readonly variant: ServedVariant }

/** Policy, allocate, guard. It reads no clock, cluster or Prometheus, and leaves the snapshot as it is. */
export function decideCycle(snapshot: Snapshot): CycleResult {
  const sorted = snapshot.variants.toSorted(byModelAndName)
  const supplyOf = supplier(snapshot)
  const shadowed = sorted.filter(isInShadow)
  const usable = shadowed.map((variant) => usablePart(variant, supplyOf(variant)))
  const asTheyRun = shadowed.length > 0 ? observeModels({ ...snapshot, variants: usable }) : []
  const busy = new Set(asTheyRun.filter(hasRequests).map(modelKey))
  const all = withFirstReplicas(
    sorted.map((variant) => (isInShadow(variant) ? onOwnCourse(variant) : variant)),
    (variant) => busy.has(modelKey(variant)),
  )
  const { cycle, notes } = beginCycle({ ...snapshot, variants: all })

  const real = show(
    all.filter((variant) => !isInShadow(variant)),
    (variant) => withoutUncreated(variant, supplyOf(variant), cycle),
    cycle,
  )
  const realModels = observeModels({ ...snapshot, variants: real.map(({ variant }) => variant) })
  const outcomes = decideAmong(real, realModels, budgetOf(snapshot, real), snapshot, cycle)
  if (shadowed.length === 0) return { models: realModels, outcomes, memory: notes }

  // Apart from the rest, so that a shadow takes no GPU that a real decision could have had.
  const courses = show(all.filter(isInShadow), (variant) => supplyOnOwnCourse(variant, supplyOf(variant)), cycle)
  const shadows = observeOwnCourses(
    courses.map(({ variant }) => variant),
    asTheyRun,
    cycle,
  )
  const budget = budgetOf(snapshot, [...real, ...courses])
  for (const {
    declared: { target, actual = target },
  } of courses)
    for (let spare = actual.current - target.current; spare > 0; spare--) budget?.giveBack(target)
  const ofShadows = decideAmong(courses, shadows, budget, snapshot, cycle)
  return { models: [...realModels, ...shadows], outcomes: new Map([...outcomes, ...ofShadows]), memory: notes }
}

function show(
  variants: readonly ServedVariant[],
  supplyOf: (variant: ServedVariant) => Supply,
  learning: Learning,
): Shown[] {
  const supplied: Supplied<ServedVariant>[] = variants.map((declared) => ({ declared, supply: supplyOf(declared) }))
  return withinModelBudgets(supplied).map(({ declared, supply }) => ({
    declared,
    supply,
    variant: shownToPolicies(declared, supply, learning),
  }))
}

function decideAmong(
  variants: readonly Shown[],
  models: readonly ObservedModel[],
  budget: GpuBudget | undefined,
  { config, supplies, now }: Snapshot,
  cycle: Cycle,
): Outcomes {
  const declared = variants.map((each) => each.declared)
  const outcomes = new Map<string, Outcome>()
  const plans: Plan[] = []
  const pinned = pinnedModels(declared, supplies)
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

  for (const [id, decision] of allocate(plans, budget)) outcomes.set(id, decision)
  const guarded = guard(outcomes, { variants, models, config, budget, learning: cycle })
  return trimToModelBudgets(withStatedBounds(guarded, declared), variants)
}

function budgetOf({ config, inventory }: Snapshot, supplied: Guarded['variants']): GpuBudget | undefined {
  if (!config.limitsGpus) return undefined
  const variants = supplied.map(({ declared }) => declared)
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
