import { type ObjectOf, resource } from 'ebbtide'
import { quantity } from 'ebbtide/schemas'
import { z } from 'zod'

const quantities = z.record(z.string(), quantity)
const time = z.string().meta({ format: 'date-time' })
const containerName = z.string().describe("The container's name.")

const scaleTargetRef = z.object({
  apiVersion: z.string().optional().describe('Its API version, such as apps/v1.'),
  kind: z.string().describe('Its kind. Only Deployment is supported.'),
  name: z.string().describe('Its name.'),
})

const containerPolicy = z.object({
  containerName,
  policy: z
    .record(z.string(), z.enum(['Off', 'Horizontal', 'Vertical']))
    .optional()
    .describe('For cpu and memory, how it is scaled.'),
})

const scalingRules = z.object({
  policies: z
    .array(
      z.object({
        type: z.string().describe('What `value` counts: Pods or Percent.'),
        value: z.int32().describe('The largest change in one period.'),
        periodSeconds: z.int32().describe("The period's length."),
      }),
    )
    .optional()
    .describe('Limits on how fast the replicas change.'),
  selectPolicy: z
    .string()
    .optional()
    .describe('Max takes the loosest limit and Min the tightest. Disabled allows no change.'),
  stabilizationWindowSeconds: z.int32().optional().describe("How long the HPA's earlier results hold a change back."),
  tolerance: quantity.optional().describe('How far a metric may be from its target with no change, as a ratio.'),
})

const spec = z
  .object({
    targetRefs: z
      .object({
        scaleTargetRef: scaleTargetRef.describe('The Deployment to right-size, in the same namespace.'),
        horizontalPodAutoscalerName: z.string().optional().describe('An existing HPA to tune in place of a new one.'),
      })
      .describe('What it acts on.'),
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
          minAllocatedResources: quantities.optional().describe('The least that it requests, by resource.'),
          maxAllocatedResources: quantities.optional().describe('The most that it requests, by resource.'),
        }),
      )
      .optional()
      .describe('Bounds on the recommended requests.'),
    maxReplicas: z.int32().optional().describe("A cap on the HPA's maxReplicas."),
    horizontalPodAutoscalerBehavior: z
      .object({
        scaleUp: scalingRules.optional().describe('The rules for adding replicas.'),
        scaleDown: scalingRules.optional().describe('The rules for removing replicas.'),
      })
      .optional()
      .describe("The HPA's spec.behavior."),
  })
  .meta({ mayBeAbsent: true, description: 'The workload to right-size, and how.' })

const readings = z.record(
  z.string(),
  z.object({
    quantity: quantity.optional().describe('The amount.'),
    updatedAt: time.optional().describe('When it was recorded.'),
  }),
)

const slot = z.object({
  from: z.int().describe('The hour at which the slot starts.'),
  to: z.int().describe('The hour at which it ends.'),
  weekday: z.string().optional().describe('Its day, such as Monday. Without one, every day.'),
  timezone: z.string().describe('The time zone of its hours.'),
  value: z.int32().describe('The replicas for those hours. 0 until they have been observed.'),
  updatedAt: time.optional().describe('When the value was last recorded.'),
})

const condition = z.object({
  type: z.string().describe('What it is about.'),
  status: z.string().describe('Whether it holds: True, False or Unknown.'),
  reason: z.string().optional().describe('The cause, for programs.'),
  message: z.string().optional().describe('The cause, for people.'),
  lastUpdateTime: time.optional().describe('When it was last written.'),
  lastTransitionTime: time.optional().describe('When it last changed.'),
})

const status = z
  .object({
    tortoisePhase: z
      .string()
      .describe('Initializing, GatheringData, PartlyWorking, Working, Emergency or BackToNormal.'),
    autoscalingPolicy: z.array(containerPolicy).describe('The policy in force.'),
    containerResourcePhases: z
      .array(
        z.object({
          containerName,
          resourcePhases: z
            .record(
              z.string(),
              z.object({
                phase: z.string().describe('GatheringData, Working or Off.'),
                lastTransitionTime: time.optional().describe('When that phase began.'),
              }),
            )
            .describe('The phases of its cpu and memory.'),
        }),
      )
      .describe("How far each container's resources are from having recommendations."),
    targets: z
      .object({
        horizontalPodAutoscaler: z.string().optional().describe('The name of the HPA that it tunes.'),
        scaleTargetRef: scaleTargetRef.describe('The workload.'),
        verticalPodAutoscalers: z
          .array(
            z.object({
              name: z.string().describe("The VPA's name."),
              role: z.enum(['Updater', 'Monitor']).describe('A Monitor only recommends.'),
            }),
          )
          .describe('The VPAs that it reads.'),
      })
      .describe('The objects that it works with.'),
    conditions: z
      .object({
        containerResourceRequests: z
          .array(z.object({ containerName, resource: quantities.describe('Its requests, by resource.') }))
          .optional()
          .describe('The requests that new Pods receive.'),
        containerRecommendationFromVPA: z
          .array(
            z.object({
              containerName,
              recommendation: readings.describe("The VPA's target as last recorded, by resource."),
              maxRecommendation: readings.describe('The recent peak of that target, which the recommendations follow.'),
            }),
          )
          .optional()
          .describe('What the VPA says that each container uses.'),
        tortoiseConditions: z
          .array(condition)
          .meta({ listKeys: ['type'] })
          .optional()
          .describe('Its conditions, one of each type.'),
      })
      .describe('What it has observed and applied.'),
    recommendations: z
      .object({
        horizontal: z
          .object({
            targetUtilizations: z
              .array(
                z.object({
                  containerName,
                  targetUtilization: z
                    .record(z.string(), z.int32())
                    .describe('A percentage of the request, by resource.'),
                }),
              )
              .optional()
              .describe("The targets of the HPA's metrics."),
            minReplicas: z.array(slot).optional().describe("The HPA's minReplicas, by time slot."),
            maxReplicas: z.array(slot).optional().describe("The HPA's maxReplicas, by time slot."),
          })
          .optional()
          .describe('For the HPA.'),
        vertical: z
          .object({
            containerResourceRecommendation: z
              .array(
                z.object({ containerName, RecommendedResource: quantities.describe('Its requests, by resource.') }),
              )
              .optional()
              .describe("Each container's recommended requests."),
          })
          .optional()
          .describe('For the Pods.'),
      })
      .describe('What it recommends, whether or not that is applied.'),
  })
  .describe('What it has learned and done.')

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
