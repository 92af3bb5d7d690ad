import type { GpuBudget, Hardware } from './gpu-budget.ts'

export interface Growth extends Hardware {
  readonly cost: number
  /** The mean over its own unsaturated replicas, or 0 if it has none. */
  readonly spareKv: number
  readonly current: number
  readonly target: number
  readonly min: number
  readonly max: number
}

export interface Grant {
  readonly replicas: number
  readonly isLimited: boolean
}

/** Hands out free GPUs to the variants that want to grow, the most saturated first. Others have no grant. */
export function limitGrowth<V extends Growth>(variants: readonly V[], budget: GpuBudget): Map<V, Grant> {
  const grants = new Map<V, Grant>()
  for (const variant of variants.toSorted((a, b) => a.spareKv - b.spareKv || a.cost - b.cost)) {
    const wanted = Math.min(variant.target, variant.max) - variant.current
    if (wanted <= 0) continue
    const granted = budget.take(variant, wanted)
    grants.set(variant, { replicas: Math.max(variant.current + granted, variant.min), isLimited: granted < wanted })
  }
  return grants
}
