import { isDeepStrictEqual } from 'node:util'
import type { HorizontalPodAutoscalerBehavior, HPAScalingRules, MetricSpec } from 'ebbtide/types/autoscaling/v2'
import type { HpaSpec } from '../../api/kinds.ts'
import type { ContainerPolicy, Spec } from '../../api/tortoise.ts'
import { milli } from './amounts.ts'
import { byContainer, type Pair, pairsScaled } from './pairs.ts'
import type { Facts } from './state.ts'

const FIRST_TARGET = 70

const GENTLE_BEHAVIOR: HorizontalPodAutoscalerBehavior = {
  scaleUp: { policies: [{ type: 'Percent', value: 100, periodSeconds: 60 }] },
  scaleDown: { policies: [{ type: 'Percent', value: 2, periodSeconds: 90 }] },
}

/* What the API server fills in. It is written out, so that an HPA which is as it should be compares equal. */
const DOUBLING = { type: 'Percent', value: 100, periodSeconds: 15 }
const SERVER_SCALE_UP = {
  stabilizationWindowSeconds: 0,
  policies: [{ type: 'Pods', value: 4, periodSeconds: 15 }, DOUBLING],
}
const SERVER_SCALE_DOWN = { policies: [DOUBLING] }

export function measures({ type, containerResource }: MetricSpec, { container, resource }: Pair): boolean {
  return (
    type === 'ContainerResource' && containerResource?.container === container && containerResource.name === resource
  )
}

export function metricFor(hpa: HpaSpec | undefined, pair: Pair): MetricSpec | undefined {
  return hpa?.metrics?.find((metric) => measures(metric, pair))
}

export function targetOf(hpa: HpaSpec | undefined, pair: Pair): number | undefined {
  return metricFor(hpa, pair)?.containerResource?.target.averageUtilization
}

/** Whether the HPA scales by a resource of the whole Pod. */
export function measuresPod(hpa: HpaSpec, resource: string): boolean {
  return hpa.metrics?.some((metric) => metric.resource?.name === resource) ?? false
}

/** A user's metric goes only where the spec's own policy scales that resource in another way. */
export function isOverruledBy({ autoscalingPolicy = [] }: Spec, metric: MetricSpec): boolean {
  const vertical = pairsScaled(autoscalingPolicy, 'Vertical')
  const scaled = [...vertical, ...pairsScaled(autoscalingPolicy, 'Horizontal')]
  return (
    vertical.some((pair) => measures(metric, pair)) || scaled.some(({ resource }) => resource === metric.resource?.name)
  )
}

/**
 * An HPA with one metric for each horizontal pair, and the pairs that lacked one.
 *
 * @param mayDrop Which of its other metrics of resources go.
 */
export function withMetricsFor(
  policy: readonly ContainerPolicy[],
  hpa: HpaSpec,
  mayDrop: (metric: MetricSpec) => boolean = () => true,
): { hpa: HpaSpec; added: Pair[] } {
  const horizontal = pairsScaled(byContainer(policy), 'Horizontal')
  const added = horizontal.filter((pair) => !metricFor(hpa, pair))
  const isSpare = (metric: MetricSpec): boolean =>
    ['Resource', 'ContainerResource'].includes(metric.type) && !horizontal.some((pair) => measures(metric, pair))
  const kept = (hpa.metrics ?? []).filter((metric) => !(isSpare(metric) && mayDrop(metric)))
  const fresh = added.map(({ container, resource }) => ({
    type: 'ContainerResource',
    containerResource: { container, name: resource, target: { type: 'Utilization', averageUtilization: FIRST_TARGET } },
  }))
  return { hpa: { ...hpa, metrics: [...kept, ...fresh] }, added }
}

export function newHpa(facts: Facts, replicas: number): HpaSpec {
  const { spec, config } = facts
  const maxReplicas = Math.min(Math.max(config.MaximumMaxReplicas, replicas), replicaLimitOf(spec))
  return {
    // The HPA's controller cannot find a Deployment without its group.
    scaleTargetRef: { apiVersion: 'apps/v1', ...spec.targetRefs.scaleTargetRef },
    minReplicas: Math.min(config.MinimumMinReplicas, maxReplicas),
    maxReplicas,
    behavior: behaviorFor(facts),
  }
}

/** A limit below 1 is none that the API server would take. */
export function replicaLimitOf({ maxReplicas = 0 }: Spec): number {
  return maxReplicas >= 1 ? maxReplicas : Number.POSITIVE_INFINITY
}

/** @param users The behaviour that a user gave an HPA of their own. */
export function behaviorFor(
  { spec, config }: Facts,
  users?: HorizontalPodAutoscalerBehavior,
): HorizontalPodAutoscalerBehavior {
  return completed(spec.horizontalPodAutoscalerBehavior ?? users ?? config.DefaultHPABehavior ?? GENTLE_BEHAVIOR)
}

function completed({ scaleUp, scaleDown }: HorizontalPodAutoscalerBehavior): HorizontalPodAutoscalerBehavior {
  const rules = (given: HPAScalingRules | undefined, server: HPAScalingRules): HPAScalingRules => ({
    ...given,
    policies: given?.policies?.length ? given.policies : server.policies,
    selectPolicy: given?.selectPolicy ?? 'Max',
    stabilizationWindowSeconds: given?.stabilizationWindowSeconds ?? server.stabilizationWindowSeconds,
  })
  return { scaleUp: rules(scaleUp, SERVER_SCALE_UP), scaleDown: rules(scaleDown, SERVER_SCALE_DOWN) }
}

function comparable(behavior: HorizontalPodAutoscalerBehavior | undefined, withTolerance = true): unknown {
  const byValue = ({ tolerance, ...rules }: HPAScalingRules): unknown => [
    rules,
    withTolerance && tolerance !== undefined && milli(tolerance),
  ]
  return behavior && Object.values(completed(behavior)).map(byValue)
}

/** Whether a stored behaviour is the one that was written. An API server without that feature drops `tolerance`. */
export function isSameBehavior(
  stored: HorizontalPodAutoscalerBehavior | undefined,
  written: HorizontalPodAutoscalerBehavior | undefined,
): boolean {
  const withTolerance = (stored?.scaleUp?.tolerance ?? stored?.scaleDown?.tolerance) !== undefined
  return isDeepStrictEqual(comparable(stored, withTolerance), comparable(written, withTolerance))
}

export function isSameHpa(a: HpaSpec, b: HpaSpec): boolean {
  return isDeepStrictEqual({ ...a, behavior: comparable(a.behavior) }, { ...b, behavior: comparable(b.behavior) })
}
