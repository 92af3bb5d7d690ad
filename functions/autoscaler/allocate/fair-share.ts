import { byteOrder } from 'ebbtide'
import { sum } from '../model/sum.ts'
import type { Hardware } from '../model/variant.ts'
import { byValue, type Need, partsOf, type Sized, shrink, type Targets } from './cost-aware.ts'
import type { GpuBudget } from './gpu-budget.ts'

type Candidate = Sized & { readonly hardware: Hardware }

export interface Claim<V extends Candidate = Candidate> extends Need<V> {
  /** When above 0, it is used in place of `required`. */
  readonly score: number
}

interface Claimant<V extends Candidate> {
  readonly claim: Claim<V>
  remaining: number
}

/** Shares free GPUs among models, each time bringing the one that lacks most down to the mean. */
export function shareFairly<V extends Candidate>(claims: readonly Claim<V>[], budget: GpuBudget): Targets<V> {
  const targets: Targets<V> = new Map(claims.flatMap(({ variants }) => variants.map((each) => [each, each.current])))
  const waiting: Claimant<V>[] = []
  for (const claim of claims) {
    const remaining = claim.score > 0 ? claim.score : claim.required
    if (remaining > 0) waiting.push({ claim, remaining })
    else for (const { spare, variants } of partsOf(claim)) shrink(spare, variants, targets)
  }
  // Each round visits every waiting model, so stop early when no GPU is free.
  if (waiting.every(({ claim }) => claim.variants.every(({ hardware }) => budget.room(hardware) === 0))) return targets
  for (let [neediest] = waiting; neediest; [neediest] = waiting) {
    let total = 0
    for (const claimant of waiting) {
      total += claimant.remaining
      if (claimant.remaining > neediest.remaining) neediest = claimant
    }
    const { remaining } = neediest
    const count = waiting.length
    const mean = total / count
    const amount =
      count === 1 ? remaining : remaining > mean ? remaining - mean : remaining - (mean - remaining / count)
    const added = serve(neediest, amount, targets, budget)
    if (added === 0 || neediest.remaining > mean || neediest.remaining <= 0)
      waiting.splice(waiting.indexOf(neediest), 1)
  }
  return targets
}

/** Gives a model up to `amount` of capacity, split among its roles by their need. Returns the replicas added. */
function serve<V extends Candidate>(
  claimant: Claimant<V>,
  amount: number,
  targets: Targets<V>,
  budget: GpuBudget,
): number {
  const { variants, roles = [] } = claimant.claim
  let replicas = 0
  function grant(share: number, among: readonly V[]): number {
    let unmet = share
    for (const variant of byValue(among)) {
      const target = targets.get(variant) ?? variant.current
      const added = budget.take(variant.hardware, Math.min(Math.ceil(unmet / variant.capacity), variant.max - target))
      targets.set(variant, target + added)
      replicas += added
      unmet -= added * variant.capacity
      claimant.remaining -= added * variant.capacity
    }
    return Math.max(0, unmet)
  }

  const lacking = [...roles]
    .map(([role, { required }]) => ({ role, required }))
    .filter(({ required }) => required > 0)
    .sort((a, b) => b.required - a.required || byteOrder(a.role, b.role))
  if (lacking.length === 0) grant(amount, variants)
  const total = sum(lacking, ({ required }) => required)
  for (const { role, required } of lacking) {
    const own = variants.filter((variant) => role === 'both' || variant.role === role)
    const unmet = grant(amount * (required / total), own)
    // What one role cannot get must not go to another.
    claimant.remaining -= unmet
  }
  return replicas
}
