import { groupBy } from 'ebbtide'
import type { GpuBudget } from '../allocate/gpu-budget.ts'
import { byModelAndName, claimOf, isInCharge, isScaledToZero, roleKey, type Variant } from '../model/variant.ts'
import type { WakeSettings } from '../settings.ts'

/** A model's variants at zero, cheapest first, of which one is started when requests wait. */
export type Group = readonly Variant[]

/** At zero, and not about to leave it. A start that is only published has been made once its gauge says so. */
function isResting(variant: Variant): boolean {
  return isScaledToZero(variant) && !(variant.model?.isDirect === false && variant.decided)
}

/** Whether a request would be reason enough to start it. */
export function canStart(variant: Variant): boolean {
  return isResting(variant) && isInCharge(variant) && variant.max > 0
}

export function groupsToWatch(variants: readonly Variant[], policy: WakeSettings['policy']): Group[] {
  const claimants = groupBy(variants, claimOf)
  const isFree = (variant: Variant): boolean => canStart(variant) && claimants.get(claimOf(variant))?.length === 1
  const sorted = variants.toSorted((a, b) => a.cost - b.cost || byModelAndName(a, b))
  if (policy === 'all') return sorted.filter(isFree).map((variant) => [variant])
  return [...groupBy(sorted, roleKey).values()]
    .filter((role) => role.every((variant) => isResting(variant) || isExhausted(variant)))
    .map((role) => role.filter(isFree))
    .filter((group) => group.length > 0)
}

/** Whether an active variant can take no more. While one is loading or can grow, no variant at zero needs to start. */
function isExhausted({ isMeasured, isShortOfGpus, decided = 0, max, target }: Variant): boolean {
  const ceiling = isShortOfGpus ? decided : max
  return isMeasured && decided >= ceiling && target.current - target.pending >= ceiling
}

/**
 * Picks the cheapest variant whose GPUs are free, and takes them. Failing that, the cheapest whose accelerator no node
 * has, because its pending pod is what makes a cluster autoscaler add one.
 */
export function chooseToStart(group: Group, budget: GpuBudget | undefined): Variant | undefined {
  if (!budget) return group[0]
  const fitting = group.find(({ target }) => !target.resource || budget.take(target, 1) === 1)
  return fitting ?? group.find(({ target }) => !budget.hasPoolFor(target))
}
