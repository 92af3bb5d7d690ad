import { isDeepStrictEqual } from 'node:util'
import { type Condition, type ConditionUpdate, setCondition, timestamp } from 'ebbtide'
import { type NoDecision, type Outcome, replicasToStore, SCALED_FROM_ZERO } from '../model/decision.ts'
import { isScaledToZero, type LastDecision, type Resolution, type Variant } from '../model/variant.ts'
import type { VA, VAStatus } from './variant-autoscaling.ts'

/** Present only while a decision is lower than it would be with free GPUs. */
const LIMITED = { type: 'ScalingLimited', status: true, reason: 'ShortOfGpus' }

const MINUTE_MS = 60_000
/** A decision's reason stays on show this long before a note that the model is waiting replaces it. */
const REASON_STANDS_MS = MINUTE_MS

const REASONS: Readonly<Record<NoDecision['cause'], { metrics: string; optimization: string }>> = {
  prometheus: { metrics: 'PrometheusError', optimization: 'MetricsUnavailable' },
  samples: { metrics: 'MetricsMissing', optimization: 'MetricsUnavailable' },
  config: { metrics: 'MetricsMissing', optimization: 'InvalidConfiguration' },
  policy: { metrics: 'MetricsMissing', optimization: 'OptimizationFailed' },
}

export function conditionOf(va: VA, type: string): Condition | undefined {
  return va.status?.conditions?.find((condition) => condition.type === type)
}

export function lastDecisionIn(va: VA): LastDecision {
  return {
    decided: va.status?.desiredOptimizedAlloc?.numReplicas,
    isMeasured: conditionOf(va, 'MetricsAvailable')?.reason === 'MetricsFound',
    isShortOfGpus: conditionOf(va, LIMITED.type)?.reason === LIMITED.reason,
  }
}

function withoutLimit(status: VAStatus): VAStatus {
  return { ...status, conditions: status.conditions?.filter(({ type }) => type !== LIMITED.type) }
}

function withConditions(va: VA, status: VAStatus, updates: readonly ConditionUpdate[], now: Date): VAStatus {
  const { generation: observedGeneration } = va.metadata
  const conditions = updates.reduce(
    (list, update) => setCondition(list, { ...update, observedGeneration }, now),
    status.conditions,
  )
  return { ...status, conditions }
}

/** The status with `TargetResolved` set, and all else left alone. */
export function withResolution(va: VA, { target, problem }: Resolution, now: Date): VAStatus {
  const update = target
    ? {
        status: true,
        reason: 'TargetFound',
        message: `${target.kind} ${target.name} exists${isScaledToZero({ target }) ? ', with 0 replicas' : ''}`,
      }
    : { status: false, reason: 'TargetNotFound', message: problem }
  return withConditions(va, va.status ?? {}, [{ type: 'TargetResolved', ...update }], now)
}

export function failureReason({ cause }: NoDecision): string {
  return REASONS[cause].optimization
}

/** The status of a variant that was just scaled from zero. */
export function withScaleFromZero(va: VA, accelerator: string, now: Date): VAStatus {
  const message = SCALED_FROM_ZERO.describe()
  const updates = [
    { type: 'MetricsAvailable', status: true, reason: 'ScaleFromZero', message },
    { type: 'OptimizationReady', status: true, reason: 'ScaleFromZeroMode', message },
  ]
  return {
    ...withConditions(va, withoutLimit(va.status ?? {}), updates, now),
    desiredOptimizedAlloc: { numReplicas: 1, accelerator, lastRunTime: timestamp(now) },
    actuation: { applied: false },
  }
}

/** The status after a cycle, for an active variant. It equals the stored one unless there is something to write. */
export function withOutcome(va: VA, variant: Variant, outcome: Outcome, now: Date): VAStatus {
  const stored = va.status ?? {}
  const { lastRunTime } = stored.desiredOptimizedAlloc ?? {}
  const ageMs = now.getTime() - Date.parse(lastRunTime ?? '')
  const numReplicas = replicasToStore(outcome)
  const isSame = numReplicas === variant.decided
  const resolved = withResolution(va, variant, now)
  const updates = conditionsFor(va, outcome, isSame && ageMs < REASON_STANDS_MS)
  const isLimited = outcome.replicas !== undefined && outcome.isLimited
  const next: VAStatus = {
    ...(isLimited
      ? withConditions(va, resolved, [...updates, { ...LIMITED, message: outcome.reason.describe() }], now)
      : withConditions(va, withoutLimit(resolved), updates, now)),
    desiredOptimizedAlloc: {
      ...(numReplicas === undefined ? {} : { numReplicas }),
      accelerator: variant.target.accelerator,
      lastRunTime,
    },
    // The `variant` function turns this true as it publishes the value.
    actuation: { applied: isSame && stored.actuation?.applied === true },
  }
  if (isDeepStrictEqual(next, stored) && Math.abs(ageMs) < refreshAfterMs(va)) return stored
  return { ...next, desiredOptimizedAlloc: { ...next.desiredOptimizedAlloc, lastRunTime: timestamp(now) } }
}

/** From three to five minutes, by UID, so that a large fleet's refreshes do not all fall in one cycle. */
function refreshAfterMs({ metadata }: VA): number {
  const spread = (Number.parseInt(metadata.uid.slice(0, 2), 16) || 0) / 256
  return (3 + 2 * spread) * MINUTE_MS
}

function conditionsFor(va: VA, outcome: Outcome, isRecent: boolean): ConditionUpdate[] {
  const described = outcome.reason.describe()
  if (outcome.replicas === undefined) {
    const { metrics, optimization } = REASONS[outcome.cause]
    return [
      { type: 'MetricsAvailable', status: false, reason: metrics, message: described },
      { type: 'OptimizationReady', status: false, reason: optimization, message: described },
    ]
  }
  const earlier = conditionOf(va, 'OptimizationReady')
  const why = outcome.isHeld && isRecent && earlier?.status === 'True' ? earlier.message : described
  const metrics = outcome.gap
    ? `Metrics are incomplete, so the model will not shrink: ${outcome.gap.describe()}`
    : 'Metrics are complete'
  // WVA has a reason of its own for this one policy, and alerts may match on it.
  const reason = outcome.policy === 'percentage' ? 'SaturationOnlyMode' : 'OptimizationSucceeded'
  return [
    { type: 'MetricsAvailable', status: true, reason: 'MetricsFound', message: metrics },
    { type: 'OptimizationReady', status: true, reason, message: why },
  ]
}
