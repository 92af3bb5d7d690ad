import { kind, type ObjectOf } from 'ebbtide'
import type { HorizontalPodAutoscaler } from 'ebbtide/kinds'
import type { Amount } from './tortoise.ts'

/* Other projects' kinds, with the fields that are used here. */

type Amounts = Record<string, Amount>

export const VerticalPodAutoscaler = kind<{
  spec?: {
    targetRef?: { apiVersion?: string; kind: string; name: string }
    updatePolicy?: { updateMode?: string }
    resourcePolicy?: { containerPolicies?: { containerName?: string; minAllowed?: Amounts }[] }
  }
  status?: {
    conditions?: { type: string; status: string }[]
    recommendation?: { containerRecommendations?: { containerName?: string; target?: Amounts; upperBound?: Amounts }[] }
  }
}>()('autoscaling.k8s.io/v1', 'VerticalPodAutoscaler')

export const ScaleOpsRecommendation = kind<{
  spec?: { automationExcluded?: boolean; optimize?: boolean; scaleOutOptimize?: boolean }
}>()('analysis.scaleops.sh/v1alpha1', 'Recommendation')
  .optional()
  .wakes('never')

export const ScaleOpsNamespace = kind<{
  spec?: { optimize?: boolean; rightsizeOptimize?: boolean; replicasOptimize?: boolean }
}>()('analysis.scaleops.sh/v1alpha1', 'AutomatedNamespace')
  .optional()
  .wakes('never')

export type Vpa = ObjectOf<typeof VerticalPodAutoscaler>
export type Hpa = ObjectOf<typeof HorizontalPodAutoscaler>
export type HpaSpec = NonNullable<Hpa['spec']>
