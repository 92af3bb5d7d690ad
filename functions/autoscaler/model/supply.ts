import type { Reason } from './reason.ts'
import type { Variant } from './variant.ts'

/** The replicas that the cluster can really provide to a variant, whatever is decided for it. */
export interface Supply {
  /** Replicas in its spec that will not come, as when they are Unschedulable. */
  readonly stuck: number
  /** Replicas with no Pod and no known cause for that, while none is loading. */
  readonly uncreated?: number | undefined
  /** Some Pod cannot start and none is loading, so a rollout cannot progress. */
  readonly isStalled?: boolean | undefined
  /** Ready replicas whose engines sleep. */
  readonly asleep: number
  /** The most replicas that can be had. Never below `spec.replicas`. */
  readonly ceiling: number
  /** What keeps its replicas from coming, or holds it at the ceiling. */
  readonly obstacle?: Reason | undefined
  /** The obstacle may be one Pod's alone, so another is worth trying when nothing else can grow. */
  readonly mayRetry?: boolean | undefined
  /** Someone has forbidden its growth on purpose, so it is not started even for its minimum. */
  readonly isPaused?: boolean | undefined
  /** Why no request could scale it from zero, for a variant that may go to zero. */
  readonly noWayBack?: Reason | undefined
  /** The minimum of its HPA or ScaledObject. */
  readonly floor: number
  /** An HPA ignores a change by up to this share. */
  readonly tolerance: number
  /** Decisions take effect at once, with no stabilization window. */
  readonly isDirect?: boolean | undefined
}

export const UNHINDERED: Supply = { stuck: 0, asleep: 0, ceiling: Number.POSITIVE_INFINITY, floor: 0, tolerance: 0 }

/** The variant as if it had only the replicas that serve or are on their way, and only the bounds that it can reach. */
export function usablePart<V extends Variant>(variant: V, supply: Supply): V {
  const { target, decided } = variant
  const unusable = supply.stuck + supply.asleep
  if (unusable === 0 && !supply.isStalled && supply.ceiling >= variant.max && supply.floor <= variant.min)
    return variant
  const current = Math.max(0, target.current - unusable)
  // The inverse of `withUnusable`: a count below the spec leaves out the stuck replicas first.
  const less = (replicas: number): number =>
    Math.max(0, replicas - unusable, Math.min(replicas - supply.asleep, current))
  const max = less(Math.min(variant.max, supply.ceiling))
  return {
    ...variant,
    min: Math.min(max, less(Math.max(variant.min, supply.floor))),
    max,
    decided: decided && less(decided),
    target: {
      ...target,
      isRollingOut: target.isRollingOut && !supply.isStalled,
      current,
      pending: Math.max(0, target.pending - supply.stuck),
    },
  }
}

/**
 * From a count of usable replicas to one for the spec. Stuck replicas stay, as their Pods are what brings a node and
 * what shows that capacity is back. A workload that shrinks removes them first.
 */
export function withUnusable(replicas: number, usable: Variant, { stuck, asleep }: Supply): number {
  return replicas + asleep + (replicas < usable.target.current ? 0 : stuck)
}
