import { type Reason, reasons } from './reason.ts'
import type { Variant } from './variant.ts'

const because = reasons({
  AtZero: () => 'At zero until it is needed',
  IncompleteMetrics: () => 'Not shrinking while metrics are incomplete',
  OutOfBounds: () => 'Moved to within minReplicas and maxReplicas',
  ScaledFromZero: () => 'Scaled from zero, as requests are waiting for the model',
})

export const AT_ZERO: Reason = because.AtZero()
export const SCALED_FROM_ZERO: Reason = because.ScaledFromZero()

/** These two reasons are shared by the guard and by the earlier stages that apply the same rules. */
export const OUT_OF_BOUNDS: Reason = because.OutOfBounds()
export const INCOMPLETE_METRICS: Reason = because.IncompleteMetrics()

/** The live numbers behind a decision, for `explain`, the gauges and a model's history. */
export type Figures = Readonly<Record<string, number>>

/** Problems to report on a variant, whether or not it got a decision. */
export interface Warnings {
  /** What keeps it from having the replicas that it should. */
  readonly limit?: Reason | undefined
  /** Its model needs more than it is getting, and why. */
  readonly shortage?: Reason | undefined
  /** It may go to zero, and this is why no request could scale it from zero. */
  readonly noWayBack?: Reason | undefined
  /** Why no number of replicas would meet its model's objective. */
  readonly outOfReach?: Reason | undefined
  /** The pin, pause or schedule that sets its count. */
  readonly bound?: Reason | undefined
}

/** A replica count, and why. */
export interface Decision extends Warnings {
  readonly replicas: number
  readonly policy: string
  readonly reason: Reason
  /** What was wrong with the data, which keeps the model from shrinking. */
  readonly gap: Reason | undefined
  /** The model is waiting for an earlier decision to take effect. */
  readonly isHeld?: boolean
  /** It would have more replicas if GPUs were free. */
  readonly isLimited?: boolean
  /** The policy wants more for its role than allocation could give. */
  readonly isShort?: boolean | undefined
  /** The model has been idle for its retention period. */
  readonly isIdle?: boolean
  readonly figures?: Figures | undefined
}

export interface NoDecision extends Warnings {
  readonly replicas?: undefined
  readonly cause: 'prometheus' | 'samples' | 'config' | 'policy'
  readonly reason: Reason
  /** The last decision, within today's bounds. Absent if there never was one. */
  readonly kept?: number | undefined
}

/** A cycle's result for a variant. One at zero has none, unless it is to start. */
export type Outcome = Decision | NoDecision

/** By variant id. */
export type Outcomes = ReadonlyMap<string, Outcome>

/** The count to store. Absent means undecided. */
export function replicasToStore(outcome: Outcome): number | undefined {
  return outcome.replicas ?? outcome.kept
}

/** A move of a variant's decided replica count. */
export interface Change {
  readonly from: number
  readonly to: number
  readonly reason: Reason
  /** `safety-net` when only the bounds moved it, and `scale-from-zero` when waiting requests did. */
  readonly policy: string
}

/** A variant that is undecided counts as being at its workload's size. */
export function changeOf({ decided, target }: Variant, outcome: Outcome): Change | undefined {
  const from = decided ?? target.specReplicas
  const to = replicasToStore(outcome) ?? from
  const policy = outcome.replicas === undefined ? 'safety-net' : outcome.policy
  return to === from ? undefined : { from, to, reason: outcome.bound ?? outcome.reason, policy }
}

const FAILURES = {
  prometheus: 'MetricsUnavailable',
  samples: 'MetricsUnavailable',
  config: 'InvalidConfiguration',
  policy: 'OptimizationFailed',
} as const

export const FAILURE_REASONS: readonly string[] = Object.values(FAILURES)

export function failureReason({ cause }: NoDecision): string {
  return FAILURES[cause]
}

/** The codes of the limits that mean that no GPU is to be had. */
export const GPU_LIMITS: readonly string[] = ['ShortOfGpus', 'GpuQuotaReached']

const HOLDING = [
  'AtMaximum',
  'Stalled',
  'PodsBeingReplaced',
  'IncompleteMetrics',
  'ScaleDownStabilized',
  'FewerWereTooFew',
]

/** The code of what keeps a variant from the size that the demand calls for, if anything does. */
export function holdOn(outcome: Outcome): string | undefined {
  const { bound, limit, reason } = outcome
  if (bound ?? limit) return (bound ?? limit)?.code
  if (outcome.replicas === undefined) return failureReason(outcome)
  return HOLDING.includes(reason.code) ? reason.code : undefined
}
