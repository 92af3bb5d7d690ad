import { type ObjectOf, resource } from 'ebbtide'
import { quantity } from 'ebbtide/schemas'
import { z } from 'zod'

const quantities = z.record(z.string(), quantity)
const time = z.string().meta({ format: 'date-time' })
const containerName = z.string()

const scaleTargetRef = z.object({ apiVersion: z.string().optional(), kind: z.string(), name: z.string() })

const containerPolicy = z.object({
  containerName,
  policy: z.record(z.string(), z.enum(['Off', 'Horizontal', 'Vertical'])).optional(),
})

const scalingRules = z.object({
  policies: z.array(z.object({ type: z.string(), value: z.int32(), periodSeconds: z.int32() })).optional(),
  selectPolicy: z.string().optional(),
  stabilizationWindowSeconds: z.int32().optional(),
  tolerance: quantity.optional(),
})

const spec = z
  .object({
    targetRefs: z.object({
      scaleTargetRef: scaleTargetRef.describe('The Deployment to right-size, in the same namespace.'),
      horizontalPodAutoscalerName: z.string().optional().describe('An existing HPA to tune in place of a new one.'),
    }),
    updateMode: z
      .enum(['Off', 'Auto', 'Emergency'])
      .optional()
      .describe('Off, the default, only recommends. Auto applies. Emergency raises minReplicas to maxReplicas.'),
    deletionPolicy: z
      .enum(['DeleteAll', 'NoDelete'])
      .optional()
      .describe('Whether the HPA and VPA that were made for this Tortoise go with it. NoDelete by default.'),
    autoscalingPolicy: z
      .array(containerPolicy)
      .optional()
      .describe('How the cpu and memory of each container are scaled. Inferred when empty.'),
    resourcePolicy: z
      .array(
        z.object({
          containerName,
          minAllocatedResources: quantities.optional(),
          maxAllocatedResources: quantities.optional(),
        }),
      )
      .optional()
      .describe('Bounds on the recommended requests.'),
    maxReplicas: z.int32().optional().describe("A cap on the HPA's maxReplicas."),
    horizontalPodAutoscalerBehavior: z
      .object({ scaleUp: scalingRules.optional(), scaleDown: scalingRules.optional() })
      .optional()
      .describe("The HPA's spec.behavior."),
  })
  .meta({ mayBeAbsent: true })

const readings = z.record(z.string(), z.object({ quantity: quantity.optional(), updatedAt: time.optional() }))

const slot = z.object({
  from: z.int(),
  to: z.int(),
  weekday: z.string().optional(),
  timezone: z.string(),
  value: z.int32(),
  updatedAt: time.optional(),
})

const condition = z.object({
  type: z.string(),
  status: z.string(),
  reason: z.string().optional(),
  message: z.string().optional(),
  lastUpdateTime: time.optional(),
  lastTransitionTime: time.optional(),
})

const status = z.object({
  tortoisePhase: z.string().describe('Initializing, GatheringData, PartlyWorking, Working, Emergency or BackToNormal.'),
  autoscalingPolicy: z.array(containerPolicy).describe('The policy in force.'),
  containerResourcePhases: z.array(
    z.object({
      containerName,
      resourcePhases: z.record(z.string(), z.object({ phase: z.string(), lastTransitionTime: time.optional() })),
    }),
  ),
  targets: z.object({
    horizontalPodAutoscaler: z.string().optional(),
    scaleTargetRef,
    verticalPodAutoscalers: z.array(z.object({ name: z.string(), role: z.enum(['Updater', 'Monitor']) })),
  }),
  conditions: z.object({
    containerResourceRequests: z
      .array(z.object({ containerName, resource: quantities }))
      .optional()
      .describe('The requests that new Pods receive.'),
    containerRecommendationFromVPA: z
      .array(z.object({ containerName, recommendation: readings, maxRecommendation: readings }))
      .optional(),
    tortoiseConditions: z
      .array(condition)
      .meta({ listKeys: ['type'] })
      .optional(),
  }),
  recommendations: z.object({
    horizontal: z
      .object({
        targetUtilizations: z
          .array(z.object({ containerName, targetUtilization: z.record(z.string(), z.int32()) }))
          .optional(),
        minReplicas: z.array(slot).optional(),
        maxReplicas: z.array(slot).optional(),
      })
      .optional(),
    vertical: z
      .object({
        containerResourceRecommendation: z
          .array(z.object({ containerName, RecommendedResource: quantities }))
          .optional(),
      })
      .optional(),
  }),
})

export const Tortoise = resource('autoscaling.mercari.com/v1beta3', 'Tortoise', {
  spec,
  status,
  ready: false,
  columns: [
    { name: 'MODE', jsonPath: '.spec.updateMode' },
    { name: 'PHASE', jsonPath: '.status.tortoisePhase' },
  ],
})

export type Tortoise = ObjectOf<typeof Tortoise>
export type Spec = z.output<typeof spec>
export type Status = z.output<typeof status>
export type ContainerPolicy = z.output<typeof containerPolicy>
export type Slot = z.output<typeof slot>
export type Condition = z.output<typeof condition>
export type Amount = z.output<typeof quantity>

export function modeOf({ updateMode }: Spec): NonNullable<Spec['updateMode']> {
  return updateMode ?? 'Off'
}

export function attachedHpaOf({ targetRefs }: Spec): string | undefined {
  return targetRefs.horizontalPodAutoscalerName || undefined
}
