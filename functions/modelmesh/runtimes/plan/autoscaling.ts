import { type InputOf, type Metadata, text } from 'ebbtide'
import type { HorizontalPodAutoscaler } from 'ebbtide/kinds'
import { ANNOTATION_PREFIX, type Runtime, type RuntimeSpec } from '../../api/index.ts'
import { LAST_APPLIED } from './deployment.ts'
import { replicasProblem } from './validate.ts'

export const HPA_LABELS = { component: 'predictor' }

/** A runtime's autoscaling annotations. A number is `undefined` where its text is not an integer. */
export interface Autoscaling {
  readonly class: string | undefined
  readonly metric: string
  readonly utilization: number | undefined
  readonly min: number | undefined
  readonly max: number | undefined
}

const DEFAULTS = { utilization: 80, replicas: 1 }

export function autoscalingOf({ annotations }: Partial<Metadata>): Autoscaling {
  const given = (name: string): string | undefined => annotations?.[ANNOTATION_PREFIX + name]
  const integer = (name: string, fallback: number): number | undefined =>
    text.integer.safeParse(given(name) ?? String(fallback)).data
  return {
    class: given('autoscalerClass'),
    metric: given('metrics') ?? 'cpu',
    utilization: integer('targetUtilizationPercentage', DEFAULTS.utilization),
    min: integer('min-scale', DEFAULTS.replicas),
    max: integer('max-scale', DEFAULTS.replicas),
  }
}

export function hpaOf({ metadata }: Runtime, name: string): InputOf<typeof HorizontalPodAutoscaler> {
  const {
    metric,
    utilization = DEFAULTS.utilization,
    min = DEFAULTS.replicas,
    max = DEFAULTS.replicas,
  } = autoscalingOf(metadata)
  const { [LAST_APPLIED]: _, ...annotations } = metadata.annotations ?? {}
  const labels = { ...metadata.labels, [`${ANNOTATION_PREFIX}inferenceservice`]: metadata.name, ...HPA_LABELS }
  return {
    metadata: { name, labels, annotations },
    spec: {
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name },
      minReplicas: min,
      maxReplicas: Math.max(min, max),
      metrics: [
        {
          type: 'Resource',
          resource: { name: metric, target: { type: 'Utilization', averageUtilization: utilization } },
        },
      ],
      behavior: {},
    },
  }
}

/** Why the webhook refuses a runtime, if it does. */
export function refusalOf({ metadata, spec }: { metadata: Partial<Metadata>; spec: RuntimeSpec }): string | undefined {
  const outOfRange = replicasProblem(spec)
  if (outOfRange || !spec.multiModel) return outOfRange
  const { class: given, metric, utilization = 0, min = 0, max } = autoscalingOf(metadata)
  const wrong = (name: string, expected: string): string =>
    `the annotation ${ANNOTATION_PREFIX}${name} is "${metadata.annotations?.[ANNOTATION_PREFIX + name]}": expected ${expected}`
  if (given !== undefined && given !== 'hpa' && given !== 'external')
    return wrong('autoscalerClass', 'hpa, external, or no such annotation')
  if (given === 'hpa' && metric !== 'cpu' && metric !== 'memory') return wrong('metrics', 'cpu or memory')
  if (utilization < 1 || utilization > 100) return wrong('targetUtilizationPercentage', 'an integer from 1 to 100')
  if (!given) return undefined
  if (spec.replicas !== undefined) return 'spec.replicas cannot be set together with an autoscaler: remove one of them'
  if (given === 'external') return undefined
  if (min < 1) return wrong('min-scale', 'an integer from 1')
  if (max === undefined) return wrong('max-scale', 'an integer')
  return min > max ? `min-scale (${min}) is above max-scale (${max}); each is 1 unless it is given` : undefined
}
