import { byteOrder } from 'ebbtide'
import type { VA } from '../api/variant-autoscaling.ts'
import type { Declaration } from './declaration.ts'
import { isParked, type Target } from './target.ts'

/** The last decision, as it is stored. */
export interface Standing {
  readonly decided: number | undefined
  /** It came from the model's metrics, and not from a wake-up or the safety net. */
  readonly isMeasured: boolean
  /** It would have been higher, had there been GPUs. */
  readonly isShortOfGpus: boolean
}

/** One way of serving a model: a workload, its cost and its bounds. */
export interface Variant extends Omit<Declaration, 'ref' | 'object'>, Standing {
  readonly target: Target
}

/** How the reason of a decision that the GPUs held back begins. */
export const SHORT_OF_GPUS = 'Short of GPUs'

export function standingOf({ status }: VA): Standing {
  return {
    decided: status?.desiredOptimizedAlloc?.numReplicas,
    isMeasured: status?.conditions?.find(({ type }) => type === 'MetricsAvailable')?.reason === 'MetricsFound',
    isShortOfGpus: status?.conditions?.some(({ message }) => message.startsWith(SHORT_OF_GPUS)) ?? false,
  }
}

export function variantOf(declaration: Declaration, target: Target, standing: Standing): Variant {
  const { id, namespace, name, modelID, cost, min, max } = declaration
  return { id, namespace, name, modelID, cost, min, max, ...standing, target }
}

/** The order in which every tie is settled. */
export function byModelAndName(a: Variant, b: Variant): number {
  return byteOrder(a.namespace, b.namespace) || byteOrder(a.modelID, b.modelID) || byteOrder(a.name, b.name)
}

export function roleKey({ namespace, target, modelID }: Variant): string {
  return `${namespace}/${target.role}/${modelID}`
}

export function clamp(replicas: number, { min, max }: { readonly min: number; readonly max: number }): number {
  return Math.min(Math.max(replicas, min), max)
}

/** What an active variant without a decision is held at. Missing data is never read as zero load. */
export function safetyNet(variant: Variant): number {
  return clamp(variant.decided || variant.target.specReplicas, variant)
}

/** The value of `wva_desired_replicas`, from what is stored alone. */
export function publishedReplicas(variant: Variant): number {
  if (isParked(variant.target)) return variant.decided ?? 0
  return variant.decided === 0 && variant.isMeasured ? clamp(0, variant) : safetyNet(variant)
}
