import { isDeepStrictEqual } from 'node:util'
import { type Condition, type ConditionUpdate, setCondition, timestamp } from 'ebbtide'
import type { VA, VAStatus } from './api/variant-autoscaling.ts'
import type { NoDecision, Verdict } from './decide/verdict.ts'
import { isParked, type Resolution } from './facts/target.ts'
import { safetyNet, type Variant } from './facts/variant.ts'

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

/** The decision to store. Absent means undecided, and the safety net decides nothing. */
export function replicasAfter(variant: Variant, verdict: Verdict): number | undefined {
  return verdict.replicas ?? (variant.decided === undefined ? undefined : safetyNet(variant))
}

export function failureReason({ cause }: NoDecision): string {
  return REASONS[cause].optimization
}

export const WOKEN = 'Woken, as requests are waiting for the model'

/** The status of a variant that was just scaled from zero. */
export function withWakeUp(va: VA, accelerator: string, now: Date): VAStatus {
  const updates = [
    { type: 'MetricsAvailable', status: true, reason: 'ScaleFromZero', message: WOKEN },
    { type: 'OptimizationReady', status: true, reason: 'ScaleFromZeroMode', message: WOKEN },
  ]
  return {
    ...withConditions(va, va.status ?? {}, updates, now),
    desiredOptimizedAlloc: { numReplicas: 1, accelerator, lastRunTime: timestamp(now) },
    actuation: { applied: false },
  }
}

/** The status after a cycle, for an active variant. It equals the stored one unless there is something to write. */
export function withVerdict(va: VA, variant: Variant, verdict: Verdict, now: Date): VAStatus {
  const stored = va.status ?? {}
  const { lastRunTime } = stored.desiredOptimizedAlloc ?? {}
  const ageMs = now.getTime() - Date.parse(lastRunTime ?? '')
  const numReplicas = replicasAfter(variant, verdict)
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
  const reason = verdict.mode === 'percentage' ? 'SaturationOnlyMode' : 'OptimizationSucceeded'
  return [
    { type: 'MetricsAvailable', status: true, reason: 'MetricsFound', message: metrics },
    { type: 'OptimizationReady', status: true, reason, message: why },
  ]
}
