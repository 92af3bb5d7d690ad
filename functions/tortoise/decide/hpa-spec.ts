import { isDeepStrictEqual } from 'node:util'
import type {
  HorizontalPodAutoscalerBehavior as Behavior,
  HPAScalingRules,
  MetricSpec,
} from 'kubernetes-types/autoscaling/v2.js'
import type { HpaSpec } from '../kinds.ts'
import type { ContainerPolicy } from '../tortoise.ts'
import { byContainer, type Pair, pairsScaled } from './pairs.ts'
import type { Facts } from './state.ts'

const FIRST_TARGET = 70

const GENTLE_BEHAVIOR: Behavior = {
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
const SERVER_METRICS = [
  { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 80 } } },
]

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

/** An HPA with one metric for each horizontal pair and none for other resources, and the pairs that lacked one. */
export function withMetricsFor(policy: readonly ContainerPolicy[], hpa: HpaSpec): { hpa: HpaSpec; added: Pair[] } {
  const horizontal = pairsScaled(byContainer(policy), 'Horizontal')
  const added = horizontal.filter((pair) => !metricFor(hpa, pair))
  const kept = (hpa.metrics ?? []).filter((metric) =>
    metric.type === 'ContainerResource'
      ? horizontal.some((pair) => measures(metric, pair))
      : metric.type !== 'Resource',
  )
  const fresh = added.map(({ container, resource }) => ({
    type: 'ContainerResource',
    containerResource: { container, name: resource, target: { type: 'Utilization', averageUtilization: FIRST_TARGET } },
  }))
  return { hpa: { ...hpa, metrics: [...kept, ...fresh] }, added }
}

export function newHpa(facts: Facts): HpaSpec {
  return {
    // The HPA's controller cannot find a Deployment without its group.
    scaleTargetRef: { apiVersion: 'apps/v1', ...facts.spec.targetRefs.scaleTargetRef },
    minReplicas: facts.config.MinimumMinReplicas,
    maxReplicas: facts.config.MaximumMaxReplicas,
    behavior: behaviorFor(facts),
  }
}

/** An HPA that holds the replica count where it is. It cannot be without a metric. */
export function pinned(hpa: HpaSpec, replicas: number): HpaSpec {
  const count = Math.max(replicas, 1)
  return { ...hpa, metrics: SERVER_METRICS, minReplicas: count, maxReplicas: count }
}

export function behaviorFor({ spec, config }: Facts): Behavior {
  return completed(spec.horizontalPodAutoscalerBehavior ?? config.DefaultHPABehavior ?? GENTLE_BEHAVIOR)
}

function completed({ scaleUp, scaleDown }: Behavior): Behavior {
  const rules = (given: HPAScalingRules | undefined, server: HPAScalingRules): HPAScalingRules => ({
    policies: given?.policies?.length ? given.policies : server.policies,
    selectPolicy: given?.selectPolicy ?? 'Max',
    stabilizationWindowSeconds: given?.stabilizationWindowSeconds ?? server.stabilizationWindowSeconds,
  })
  return { scaleUp: rules(scaleUp, SERVER_SCALE_UP), scaleDown: rules(scaleDown, SERVER_SCALE_DOWN) }
}

export function isSameHpa(a: HpaSpec, b: HpaSpec): boolean {
  const comparable = (hpa: HpaSpec): HpaSpec => ({ ...hpa, behavior: hpa.behavior && completed(hpa.behavior) })
  return isDeepStrictEqual(comparable(a), comparable(b))
}
