import { isDeepStrictEqual } from 'node:util'
import { type Condition, type ConditionUpdate, setCondition, timestamp } from 'ebbtide'
import { failureReason, GPU_LIMITS, type Outcome, replicasToStore } from '../model/decision.ts'
import type { Reason } from '../model/reason.ts'
import { DEFAULT_MAX, isScaledToZero, type LastDecision, type Resolution, type Variant } from '../model/variant.ts'
import { isRefreshDue, LIMITED, metricsReason, REACHABLE, SHORT, WARNINGS } from './conditions.ts'
import type { VA, VAStatus } from './variant-autoscaling.ts'

/** Present only while there is something to say. */
const ABOVE_DEFAULT = 'AboveDefaultMaximum'

/** A decision's reason stays in the status this long before a note that the model is waiting replaces it. */
const REASON_STANDS_MS = 60_000

export function conditionOf(va: VA, type: string): Condition | undefined {
  return va.status?.conditions?.find((condition) => condition.type === type)
}

export function lastDecisionIn(va: VA): LastDecision {
  return {
    decided: va.status?.desiredOptimizedAlloc?.numReplicas,
    isMeasured: conditionOf(va, 'MetricsAvailable')?.reason === 'MetricsFound',
    isShortOfGpus: GPU_LIMITS.includes(conditionOf(va, LIMITED)?.reason ?? ''),
    isShortOfCapacity: conditionOf(va, SHORT) !== undefined,
  }
}

/** WVA's CRD defaults `maxReplicas` to 2, which then cannot be told from a 2 that the user wrote. */
export function mayHaveDefaultMaximum(va: VA): boolean {
  if (va.spec.maxReplicas !== DEFAULT_MAX) return va.spec.maxReplicas === undefined
  const { decided } = lastDecisionIn(va)
  const wasAlwaysAbove = va.metadata.generation === 1 && (decided ?? 0) > DEFAULT_MAX
  return decided === undefined || wasAlwaysAbove || conditionOf(va, ABOVE_DEFAULT) !== undefined
}

function without(status: VAStatus, types: readonly string[]): VAStatus {
  return { ...status, conditions: status.conditions?.filter(({ type }) => !types.includes(type)) }
}

function withConditions(va: VA, status: VAStatus, updates: readonly ConditionUpdate[], now: Date): VAStatus {
  const { generation: observedGeneration } = va.metadata
  const conditions = updates.reduce(
    (list, update) => setCondition(list, { ...update, observedGeneration }, now),
    status.conditions,
  )
  return { ...status, conditions }
}

/** The status with what is known of the target, and all else left alone. */
export function withResolution(va: VA, { target, problem }: Resolution, now: Date): VAStatus {
  const update = target
    ? {
        status: true,
        reason: 'TargetFound',
        message: `${target.kind} ${target.name} exists${isScaledToZero({ target }) ? ', with 0 replicas' : ''}`,
      }
    : { status: false, reason: 'TargetNotFound', message: problem }
  // No cycle writes the status of a variant at zero, so these conditions would go stale.
  const stored =
    target && isScaledToZero({ target }) ? without(va.status ?? {}, [LIMITED, SHORT, REACHABLE]) : (va.status ?? {})
  const resolved = withConditions(va, stored, [{ type: 'TargetResolved', ...update }], now)
  if (!target) return resolved
  if (va.spec.maxReplicas !== DEFAULT_MAX || target.specReplicas <= DEFAULT_MAX || !mayHaveDefaultMaximum(va))
    return without(resolved, [ABOVE_DEFAULT])
  const message = `maxReplicas is ${DEFAULT_MAX}, which may be a default, and the workload was already larger. It stops growth and cuts nothing. Set another maximum, or scale the workload down`
  return withConditions(
    va,
    resolved,
    [{ type: ABOVE_DEFAULT, status: true, reason: 'LargerWhenDeclared', message }],
    now,
  )
}

/** The status of a variant that was just scaled from zero. */
export function withScaleFromZero(
  va: VA,
  accelerator: string,
  { replicas, reason }: { readonly replicas: number; readonly reason: Reason },
  now: Date,
): VAStatus {
  const message = reason.describe()
  const updates = [
    { type: 'MetricsAvailable', status: true, reason: 'ScaleFromZero', message },
    { type: 'OptimizationReady', status: true, reason: 'ScaleFromZeroMode', message },
  ]
  return {
    ...withConditions(va, without(va.status ?? {}, [LIMITED, SHORT, REACHABLE]), updates, now),
    desiredOptimizedAlloc: { numReplicas: replicas, accelerator, lastRunTime: timestamp(now) },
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
  const warnings = WARNINGS.map(({ type, status, field }) => ({ type, status, why: outcome[field] }))
  const made = warnings.flatMap(({ why, ...rest }) =>
    why ? { ...rest, reason: why.code, message: why.describe() } : [],
  )
  const unsaid = warnings.flatMap(({ type, why }) => (why ? [] : type))
  const next: VAStatus = {
    ...withConditions(va, without(resolved, unsaid), [...updates, ...made], now),
    desiredOptimizedAlloc: {
      ...(numReplicas === undefined ? {} : { numReplicas }),
      accelerator: variant.target.accelerator,
      lastRunTime,
    },
    // The `variant` function turns this true as it publishes the value.
    actuation: { applied: isSame && stored.actuation?.applied === true },
  }
  if (isDeepStrictEqual(next, stored) && !isRefreshDue(va, lastRunTime, now)) return stored
  return { ...next, desiredOptimizedAlloc: { ...next.desiredOptimizedAlloc, lastRunTime: timestamp(now) } }
}

function conditionsFor(va: VA, outcome: Outcome, isRecent: boolean): ConditionUpdate[] {
  const described = outcome.reason.describe()
  if (outcome.replicas === undefined) {
    const [metrics, optimization] = [metricsReason(outcome), failureReason(outcome)]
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
