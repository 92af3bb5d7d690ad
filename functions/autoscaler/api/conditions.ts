import type { KubeObject } from 'ebbtide'
import type { NoDecision } from '../model/decision.ts'

/* What the statuses of a VariantAutoscaling and a ModelAutoscaler have in common. */

export const LIMITED = 'ScalingLimited'
export const SHORT = 'ShortOfCapacity'
export const REACHABLE = 'ObjectiveReachable'

/** Each of these conditions is present only while an outcome has something to say in its field. */
export const WARNINGS = [
  { type: LIMITED, status: true, field: 'limit' },
  { type: SHORT, status: true, field: 'shortage' },
  { type: 'CanScaleFromZero', status: false, field: 'noWayBack' },
  { type: REACHABLE, status: false, field: 'outOfReach' },
] as const

/** The reason of the condition `MetricsAvailable`, when it is false. */
export function metricsReason({ cause }: NoDecision): string {
  return cause === 'prometheus' ? 'PrometheusError' : 'MetricsMissing'
}

/** After three to five minutes, by UID, so that a large fleet's refreshes do not all fall in one cycle. */
export function isRefreshDue({ metadata }: KubeObject, writtenAt: string | undefined, now: Date): boolean {
  const spread = (Number.parseInt(metadata.uid.slice(0, 2), 16) || 0) / 256
  return !(Math.abs(now.getTime() - Date.parse(writtenAt ?? '')) < (3 + 2 * spread) * 60_000)
}
