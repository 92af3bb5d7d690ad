import { conditions, type ObjectOf, resource, type StatusOf } from 'ebbtide'
import { z } from 'zod'

export const VariantAutoscaling = resource('llmd.ai/v1alpha1', 'VariantAutoscaling', {
  shortNames: ['va'],
  ready: false,
  spec: z
    .object({
      scaleTargetRef: z
        .object({ apiVersion: z.string().optional(), kind: z.string(), name: z.string() })
        .describe('The workload that serves this variant, in the same namespace.'),
      modelID: z.string().min(1).describe("The model's name, as in the model_name label of the server's metrics."),
      minReplicas: z.int32().min(0).default(1),
      maxReplicas: z
        .int32()
        .min(1)
        .optional()
        .describe('If it is left out, growth stops at 2 and no running replica is cut.'),
      // Checked by the API server only: a cost that cannot be read falls back to the default.
      variantCost: z
        .string()
        .meta({
          pattern: '^\\d+(\\.\\d+)?$',
          description: "The cost of one replica, compared among the model's variants.",
        })
        .default('10.0'),
    })
    .meta({
      rules: [
        {
          rule: '!has(self.maxReplicas) || self.minReplicas <= self.maxReplicas',
          message: 'minReplicas must not be above maxReplicas',
        },
      ],
    }),
  status: z.object({
    desiredOptimizedAlloc: z.object({
      numReplicas: z.int32().min(0).optional().describe('The decision. Absent until there is one.'),
      accelerator: z.string().optional(),
      lastRunTime: z.string().meta({ format: 'date-time' }).optional(),
    }),
    actuation: z.object({ applied: z.boolean().describe('The decision is published as wva_desired_replicas.') }),
    conditions,
  }),
  columns: [
    { name: 'Target', jsonPath: '.spec.scaleTargetRef.name' },
    { name: 'Model', jsonPath: '.spec.modelID' },
    { name: 'Min', jsonPath: '.spec.minReplicas', type: 'integer' },
    { name: 'Max', jsonPath: '.spec.maxReplicas', type: 'integer' },
    { name: 'Optimized', jsonPath: '.status.desiredOptimizedAlloc.numReplicas' },
    { name: 'MetricsReady', jsonPath: ".status.conditions[?(@.type=='MetricsAvailable')].status" },
    { name: 'Age', jsonPath: '.metadata.creationTimestamp', type: 'date' },
  ],
})

export type VA = ObjectOf<typeof VariantAutoscaling>
export type VAStatus = StatusOf<typeof VariantAutoscaling>
