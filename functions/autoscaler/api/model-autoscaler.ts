import { conditions, duration, formatDuration, type ObjectOf, resource, type StatusOf } from 'ebbtide'
import { z } from 'zod'
import { MODES } from '../model/variant.ts'
import { DAYS } from '../model/week.ts'

const MOST_VARIANTS = 16
const MOST_SCHEDULES = 16
const MOST_REPLICAS = 10_000
const [MINUTE_MS, HOUR_MS] = [60_000, 3_600_000]

/* Checks are CEL rules where a pattern's message would not help. Lengths are limited, as a rule's cost must be. */

const rule = (condition: string, message: string): { rules: [{ rule: string; message: string }] } => ({
  rules: [{ rule: condition, message }],
})

function durationText(leastMs: number, mostMs: number, example: string): z.ZodString {
  const [least, most] = [leastMs, mostMs].map(formatDuration)
  const isWellFormed = "self.matches('^([0-9]{1,6}([.][0-9]{1,3})?(ms|s|m|h)){1,4}$')"
  return z
    .string()
    .max(32)
    .refine((text) => duration.safeParse(text).success)
    .meta(
      rule(
        `${isWellFormed} && duration(self) >= duration('${least}') && duration(self) <= duration('${most}')`,
        `must be a duration from ${least} to ${most}, such as ${example}`,
      ),
    )
}

const replicas = z.int32().min(0).max(MOST_REPLICAS)
const time = z.string().meta({ format: 'date-time' })
const name = z.string().min(1).max(253)
const timeOfDay = z
  .string()
  .max(16)
  .meta(rule("self.matches('^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$')", 'must be a time of day, such as "08:30"'))

const Objective = z.object({
  timeToFirstToken: durationText(1, HOUR_MS, '2s').describe(
    'The longest that a request should wait for its first token.',
  ),
  timeBetweenTokens: durationText(1, MINUTE_MS, '50ms')
    .optional()
    .describe("The longest mean time between a request's tokens."),
  attainment: z
    .number()
    .meta(rule('self > 0.0 && self < 1.0', 'must be a share above 0 and below 1, such as 0.95'))
    .default(0.95)
    .describe('The share of requests that are to meet these times.'),
})

const Variant = z
  .object({
    name: name
      .meta(
        rule("self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')", 'must be the name of a workload in this namespace'),
      )
      .describe('The workload, in the same namespace.'),
    kind: z
      .string()
      .max(63)
      .meta(rule("self.matches('^[A-Z][A-Za-z0-9]*$')", 'must be a kind, such as Deployment or StatefulSet'))
      .default('Deployment')
      .describe('Deployment, StatefulSet, LeaderWorkerSet, or a kind in SCALE_TARGET_KINDS.'),
    minReplicas: replicas.default(0).describe('Without scaleToZero, the model keeps one replica of each role anyway.'),
    maxReplicas: replicas.min(1).describe('The most replicas that it may have.'),
    cost: z
      .number()
      .min(0)
      .max(1e9)
      .optional()
      .describe('Of one replica for an hour, in any currency. By default its number of GPUs.'),
    role: z
      .enum(['prefill', 'decode', 'both'])
      .optional()
      .describe('Each role is sized by its own load. By default the Pod label llm-d.ai/role, or both.'),
    startupTime: durationText(1000, HOUR_MS, '5m')
      .optional()
      .describe('How long a new replica takes to be ready. Starts are also timed.'),
    pin: z
      .object({
        replicas: replicas.describe('It wins over the bounds and the schedules.'),
        until: z.iso.datetime({ offset: true }).optional().describe('When the pin ends. By default never.'),
      })
      .optional()
      .describe('Holds this variant at one size. The others make up for it.'),
  })
  .meta(rule('self.minReplicas <= self.maxReplicas', 'minReplicas must not be above maxReplicas'))

const ScheduledBounds = z
  .object({
    name: name.describe('One of spec.variants.'),
    minReplicas: replicas.optional().describe("In place of the variant's own."),
    maxReplicas: replicas.optional().describe("In place of the variant's own. 0 turns it off."),
  })
  .meta(rule('has(self.minReplicas) || has(self.maxReplicas)', 'give minReplicas, maxReplicas or both'))

const Schedule = z
  .object({
    name: z.string().min(1).max(63).describe('Shown in the reasons.'),
    timeZone: z
      .string()
      .max(64)
      .meta(
        rule(
          "self.matches('^[A-Z]') && self != 'Local' && timestamp('2030-01-01T00:00:00Z').getHours(self) >= 0",
          'must be a time zone, such as Europe/Paris or UTC',
        ),
      )
      .describe('An IANA time zone. Its daylight saving time is followed.'),
    days: z.array(z.enum(DAYS)).min(1).max(7).optional().describe('The days on which it starts. By default all.'),
    start: timeOfDay.describe('The replicas are ready by this time of day.'),
    end: timeOfDay.describe('If it is before start, it is on the next day.'),
    variants: z
      .array(ScheduledBounds)
      .min(1)
      .max(MOST_VARIANTS)
      .meta({ listKeys: ['name'] })
      .describe('The bounds that hold meanwhile.'),
  })
  .meta(rule('self.start != self.end', 'start and end must differ: a whole day is "00:00" to "24:00"'))

const forEachScheduled = (condition: string): string =>
  `!has(self.schedules) || self.schedules.all(s, s.variants.all(o, ${condition}))`
const scheduled = (field: string): string => `(has(o.${field}) ? o.${field} : v.${field})`

const Spec = z
  .object({
    objective: Objective.describe('What the model is scaled to meet, at the least cost.'),
    variants: z
      .array(Variant)
      .min(1)
      .max(MOST_VARIANTS)
      .meta({ listKeys: ['name'] })
      .describe('The workloads that serve the model and share its requests.'),
    mode: z
      .enum(MODES)
      .default('Active')
      .describe('Shadow decides and changes nothing. Paused keeps every workload as it is.'),
    actuation: z
      .enum(['Direct', 'GaugesOnly'])
      .default('Direct')
      .describe('GaugesOnly writes to no workload, and leaves wva_desired_replicas to an HPA or KEDA.'),
    scaleToZero: z
      .object({
        after: durationText(1000, 24 * HOUR_MS, '10m')
          .default('10m')
          .describe('How long the model must have had no request.'),
      })
      .optional()
      .describe('Lets an idle model go to zero replicas.'),
    scaleDownDelay: durationText(0, HOUR_MS, '4m')
      .optional()
      .describe('How long demand must stay low before replicas go: 4m, or 30s under GaugesOnly.'),
    schedules: z
      .array(Schedule)
      .max(MOST_SCHEDULES)
      .meta({ listKeys: ['name'] })
      .optional()
      .describe('Other bounds for times of the week. Where several hold, the highest of each bound wins.'),
    maxGPUs: z
      .int32()
      .min(1)
      .optional()
      .describe('The most GPUs for all variants together. Only minimums and pins go past it.'),
    priority: z
      .int32()
      .min(1)
      .max(1000)
      .default(1)
      .describe("Multiplies the model's claim on the free GPUs, where LIMIT_TO_FREE_GPUS shares those."),
    modelName: z
      .string()
      .min(1)
      .max(512)
      .optional()
      .describe('The name that clients ask for. Only for a model that has never run, in an InferencePool with others.'),
  })
  .meta({
    rules: [
      {
        rule: 'self.variants.all(v, has(v.cost)) || self.variants.all(v, !has(v.cost))',
        message: 'give every variant a cost or none, as they are compared',
        fieldPath: '.variants',
      },
      {
        rule: '!has(self.scaleToZero) || self.variants.all(v, v.minReplicas == 0)',
        message: 'scaleToZero needs minReplicas 0 on every variant. A schedule can set a minimum for busy hours',
        fieldPath: '.scaleToZero',
      },
      {
        rule: forEachScheduled('self.variants.exists(v, v.name == o.name)'),
        message: 'a schedule names a variant that is not in spec.variants',
        fieldPath: '.schedules',
      },
      {
        rule: forEachScheduled(
          `self.variants.all(v, v.name != o.name || ${scheduled('minReplicas')} <= ${scheduled('maxReplicas')})`,
        ),
        message: "a schedule puts a variant's minReplicas above its maxReplicas: give both in the schedule",
        fieldPath: '.schedules',
      },
    ],
  })

const count = z.int32().min(0)

const VariantStatus = z.object({
  name: z.string(),
  replicas: count.optional().describe("In the workload's spec."),
  readyReplicas: count.optional().describe('Of those, the ones that serve.'),
  desiredReplicas: count.optional().describe('The decision.'),
  reason: z.string().optional().describe('Why, as a word for programs.'),
  message: z.string().optional().describe('Why, for people.'),
  hold: z.string().optional().describe('What keeps it from the size that the demand calls for, if anything does.'),
  scaledBy: z.string().optional().describe('What else scales the workload, which is left to that.'),
  startupTime: z.string().optional().describe('How long its starts have taken.'),
  starting: z.object({ since: time, replicas: count }).optional().describe('The start that is being timed.'),
  decidedAtGeneration: z.int().optional().describe("The workload's generation, while the decision is not applied."),
  overwrites: z.object({ count, lastTime: time }).optional().describe('Recent changes of its replicas by others.'),
})

export const ModelAutoscaler = resource('autoscaling.ebbtide.dev/v1', 'ModelAutoscaler', {
  shortNames: ['mas'],
  // A cycle decides what is ready, and the runtime would set that from the object's own reconciler.
  ready: false,
  spec: Spec,
  status: z.object({
    observedGeneration: z.int().describe('The generation of the spec that the last decision was for.'),
    mode: z.enum(MODES).describe('The mode in force. It is Shadow while something else scales every workload.'),
    replicas: count.describe('Over all variants, as are the next two.'),
    readyReplicas: count.describe('Of those, the ones that serve.'),
    desiredReplicas: count.describe('The decision.'),
    attainment: z.number().describe('The share of requests that met the objective, over about the last hour.'),
    costPerHour: z.number().describe('Of the replicas that run or are loading.'),
    reason: z.string().describe('Why the model has this size, or is not ready.'),
    message: z.string().describe('The same for people.'),
    modelNames: z.array(z.string()).describe('The names under which its Pods were last seen to serve.'),
    lastUpdateTime: time.describe('When a cycle last wrote this status.'),
    variants: z
      .array(VariantStatus)
      .meta({ listKeys: ['name'] })
      .describe('In the order of the spec.'),
    conditions,
  }),
  columns: [
    { name: 'Mode', jsonPath: '.status.mode' },
    { name: 'Ready', jsonPath: ".status.conditions[?(@.type=='Ready')].status" },
    { name: 'Replicas', jsonPath: '.status.replicas', type: 'integer' },
    { name: 'Desired', jsonPath: '.status.desiredReplicas', type: 'integer' },
    { name: 'Attainment', jsonPath: '.status.attainment', type: 'number' },
    { name: 'Cost/hour', jsonPath: '.status.costPerHour', type: 'number' },
    { name: 'Reason', jsonPath: '.status.reason' },
    { name: 'Age', jsonPath: '.metadata.creationTimestamp', type: 'date' },
    { name: 'Message', jsonPath: '.status.message', priority: 1 },
  ],
})

export type Model = ObjectOf<typeof ModelAutoscaler>
export type ModelStatus = StatusOf<typeof ModelAutoscaler>
export type VariantSpec = Model['spec']['variants'][number]
export type ScheduleSpec = NonNullable<Model['spec']['schedules']>[number]
export type VariantStatus = z.output<typeof VariantStatus>

export function variantStatusIn({ status }: Model, variant: string): VariantStatus | undefined {
  return status?.variants?.find((each) => each.name === variant)
}

/** Milliseconds for a duration in a spec or a status. */
export function millisecondsIn(text: string | undefined): number | undefined {
  return duration.safeParse(text).data
}
