import { groupBy } from 'ebbtide'
import type { Figures, Outcome, Outcomes } from '../model/decision.ts'
import type { Reason } from '../model/reason.ts'
import { clamp, isScaledToZero, roleKey, type Variant } from '../model/variant.ts'

/* What the object that declares a whole model states, beyond each variant's own bounds. */

/**
 * Gives the cheapest variant a minimum of 1 in each role that is at zero and should not be.
 * @param isNeeded For a model that may be at zero.
 */
export function withFirstReplicas<V extends Variant>(variants: readonly V[], isNeeded: (variant: V) => boolean): V[] {
  const roles = groupBy(
    variants.filter(({ model }) => model),
    roleKey,
  ).values()
  const starting = [...roles].flatMap((role) => {
    if (role.some((each) => (!isScaledToZero(each) && each.max > 0) || each.min > 0)) return []
    const able = role.filter((each) => each.max > 0 && (each.model?.retentionMs === undefined || isNeeded(each)))
    return able.sort((a, b) => a.cost - b.cost).slice(0, 1)
  })
  const chosen = new Set(starting)
  return variants.map((variant) => (chosen.has(variant) ? { ...variant, min: 1 } : variant))
}

function boundOn({ min, max, whyMin, whyMax }: Variant, replicas: number, { reason }: Outcome): Reason | undefined {
  if (min === max) return whyMin ?? whyMax
  if (replicas === min && min > 0 && reason.code !== 'Up') return whyMin
  return replicas === max && ['OutOfBounds', 'AtMaximum'].includes(reason.code) ? whyMax : undefined
}

/** No policy sees a variant at zero, so its start has the figures of another variant in its role. */
function ofRole(figures: Figures | undefined): Figures | undefined {
  const { capacityPerReplica: _, ...shared } = figures ?? {}
  return figures && shared
}

/** Such a model has a count for every active variant, also without metrics, and says which bound sets it. */
export function withStatedBounds(outcomes: Outcomes, variants: readonly Variant[]): Outcomes {
  const all = new Map(outcomes)
  const figures = new Map<string, Figures>()
  for (const variant of variants.filter(({ model }) => model)) {
    const outcome = outcomes.get(variant.id)
    if (outcome?.replicas !== undefined && outcome.figures) figures.set(roleKey(variant), outcome.figures)
  }
  for (const variant of variants) {
    const { id, model, decided, target } = variant
    const outcome = outcomes.get(id)
    if (!model || !outcome) continue
    const replicas = outcome.replicas ?? clamp((!model.isDirect && decided) || target.specReplicas, variant)
    const bound = boundOn(variant, replicas, outcome)
    if (outcome.replicas === undefined) all.set(id, { ...outcome, kept: replicas, bound })
    else all.set(id, { ...outcome, bound, figures: outcome.figures ?? ofRole(figures.get(roleKey(variant))) })
  }
  return all
}
