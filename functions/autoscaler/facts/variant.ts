import type { VA } from '../variant-autoscaling.ts'
import type { Target } from './target.ts'

/** One way of serving a model: a workload, its cost and its bounds. */
export interface Variant {
  /** `namespace/name`. */
  readonly id: string
  readonly namespace: string
  readonly name: string
  readonly modelID: string
  readonly cost: number
  readonly min: number
  readonly max: number
  /** The stored decision. */
  readonly decided: number | undefined
  readonly target: Target
}

const DEFAULT_COST = 10

export function variantOf({ metadata: { namespace, name }, spec, status }: VA, target: Target): Variant {
  return {
    id: `${namespace}/${name}`,
    namespace,
    name,
    modelID: spec.modelID,
    cost: /^\d+(\.\d+)?$/.test(spec.variantCost) ? Number(spec.variantCost) : DEFAULT_COST,
    min: spec.minReplicas,
    max: spec.maxReplicas,
    decided: status?.desiredOptimizedAlloc?.numReplicas,
    target,
  }
}

export function clamp(replicas: number, { min, max }: { readonly min: number; readonly max: number }): number {
  return Math.min(Math.max(replicas, min), max)
}
