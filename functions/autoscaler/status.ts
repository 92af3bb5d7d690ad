import { isDeepStrictEqual } from 'node:util'
import { type Condition, type ConditionUpdate, setCondition, timestamp } from 'ebbtide'
import type { NoDecision, Verdict } from './decide/verdict.ts'
import { isParked, type Resolution } from './facts/target.ts'
import { clamp, type Variant } from './facts/variant.ts'
import type { VA, VAStatus } from './variant-autoscaling.ts'

const MINUTE_MS = 60_000
/** A decision's reason stays on show this long before a note that the model is waiting replaces it. */
const REASON_STANDS_MS = MINUTE_MS

const REASONS: Readonly<Record<NoDecision['cause'], { metrics: string; optimization: string }>> = {
  prometheus: { metrics: 'PrometheusError', optimization: 'MetricsUnavailable' },
  samples: { metrics: 'MetricsMissing', optimization: 'MetricsUnavailable' },
  config: { metrics: 'MetricsMissing', optimization: 'InvalidConfiguration' },
  analyzer: { metrics: 'MetricsMissing', optimization: 'OptimizationFailed' },
}

export function conditionOf(va: VA, type: string): Condition | undefined {
  return va.status?.conditions?.find((condition) => condition.type === type)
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
        message: `${target.kind} ${target.name} exists${isParked(target) ? ', with 0 replicas' : ''}`,
      }
    : { status: false, reason: 'TargetNotFound', message: problem }
  return withConditions(va, va.status ?? {}, [{ type: 'TargetResolved', ...update }], now)
}

/** What an active variant without a decision is held at. Missing data is never read as zero load. */
function safetyNet(variant: Variant): number {
  return clamp(variant.decided || variant.target.specReplicas, variant)
}

/** The value of `wva_desired_replicas`, from what is stored alone. */
export function publishedReplicas(va: VA, variant: Variant): number {
  if (isParked(variant.target)) return variant.decided ?? 0
  const isDecidedZero = variant.decided === 0 && conditionOf(va, 'MetricsAvailable')?.status === 'True'
  return isDecidedZero ? clamp(0, variant) : safetyNet(variant)
}

/** The status after a cycle, for an active variant. It equals the stored one unless there is something to write. */
export function withVerdict(va: VA, variant: Variant, verdict: Verdict, now: Date): VAStatus {
  const stored = va.status ?? {}
  const { lastRunTime } = stored.desiredOptimizedAlloc ?? {}
  const ageMs = now.getTime() - Date.parse(lastRunTime ?? '')
  // Absent means undecided, and the safety net decides nothing.
  const numReplicas = verdict.replicas ?? (variant.decided === undefined ? undefined : safetyNet(variant))
  const isSame = numReplicas === variant.decided
  const next: VAStatus = {
    ...withConditions(
      va,
      withResolution(va, variant, now),
      conditionsFor(va, verdict, isSame && ageMs < REASON_STANDS_MS),
      now,
    ),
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

function conditionsFor(va: VA, verdict: Verdict, isRecent: boolean): ConditionUpdate[] {
  if (verdict.replicas === undefined) {
    const { metrics, optimization } = REASONS[verdict.cause]
    return [
      { type: 'MetricsAvailable', status: false, reason: metrics, message: verdict.why },
      { type: 'OptimizationReady', status: false, reason: optimization, message: verdict.why },
    ]
  }
  const earlier = conditionOf(va, 'OptimizationReady')
  const why = verdict.isHeld && isRecent && earlier?.status === 'True' ? earlier.message : verdict.why
  const metrics = verdict.gap
    ? `Metrics are incomplete, so the model will not shrink: ${verdict.gap}`
    : 'Metrics are complete'
  return [
    { type: 'MetricsAvailable', status: true, reason: 'MetricsFound', message: metrics },
    { type: 'OptimizationReady', status: true, reason: 'SaturationOnlyMode', message: why },
  ]
}
