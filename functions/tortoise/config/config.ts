import { duration, positiveDuration, strayKeys } from 'ebbtide'
import { z } from 'zod'
import * as value from './values.ts'

const { between, count, mapOf, number, positive, quantity, whole } = value

const Keys = z.object({
  RangeOfMinMaxReplicasRecommendationHours: whole
    .refine((hours) => hours > 0 && 24 % hours === 0, 'expected 1, 2, 3, 4, 6, 8, 12 or 24')
    .default(1),
  GatheringDataPeriodType: z.enum(['weekly', 'daily'], 'expected weekly or daily').default('weekly'),
  TimeZone: value.timeZone.default('Asia/Tokyo'),
  TortoiseUpdateInterval: positiveDuration.prefault('15s'),
  MinReplicasRecommendationMultiplier: positive.default(0.5),
  MaxReplicasRecommendationMultiplier: positive.default(2),
  ReplicaReductionFactor: number
    .refine((factor) => factor >= 0 && factor < 1, 'expected a number from 0, and below 1')
    .default(0.95),
  MinimumMinReplicas: count.default(3),
  MaximumMinReplicas: whole.default(10),
  MaximumMaxReplicas: whole.default(100),
  PreferredMaxReplicas: whole.default(30),
  MinimumTargetResourceUtilization: count.default(65),
  MaximumTargetResourceUtilization: between(whole, 1, 100).default(90),
  HPATargetUtilizationMaxIncrease: between(whole, 1, 100).default(5),
  HPATargetUtilizationUpdateInterval: duration.prefault('24h'),
  HPAExternalMetricExclusionRegex: value.pattern.optional(),
  MinimumCPURequest: quantity.prefault('50m'),
  MaximumCPURequest: quantity.prefault('10'),
  MinimumMemoryRequest: quantity.prefault('50Mi'),
  MaximumMemoryRequest: quantity.prefault('10Gi'),
  MinimumCPURequestPerContainer: mapOf(quantity).default({}),
  MinimumMemoryRequestPerContainer: mapOf(quantity).default({}),
  BufferRatioOnVerticalResource: between(number, 0, 1).default(0.1),
  MaxAllowedScalingDownRatio: between(number, 0, 1).default(0.8),
  ResourceLimitMultiplier: mapOf(count).default({}),
  MinimumCPULimit: z.preprocess((given) => (given === '' ? 0 : given), quantity).default(0),
  IstioSidecarProxyDefaultCPU: quantity.prefault('100m'),
  IstioSidecarProxyDefaultMemory: quantity.prefault('200Mi'),
  FeatureFlags: value.names.default([]),
  DefaultHPABehavior: value.behavior.optional(),
  EmergencyModeGracePeriod: duration.prefault('5m'),
  GlobalDisableMode: value.boolean.default(false),
  ExcludedNamespaces: value.names.default([]),
})

/** The config file's keys. Durations are in milliseconds, and quantities in thousandths. */
export type Config = Readonly<z.output<typeof Keys>>

const FEATURE_FLAGS = ['VerticalScalingBasedOnPreferredMaxReplicas', 'GoMemLimitModificationEnabled']

const KNOWN_KEYS = {
  ...Object.fromEntries(Object.keys(Keys.shape).map((key) => [key, ''])),
  MinimumCPURequestPerContainer: {},
  MinimumMemoryRequestPerContainer: {},
  ResourceLimitMultiplier: { cpu: 1, memory: 1, 'ephemeral-storage': 1 },
  DefaultHPABehavior: value.BEHAVIOR_KEYS,
}

type Document = Record<string, unknown>

const straysIn = (document: Document): ReturnType<typeof strayKeys> => strayKeys(document, KNOWN_KEYS, 1)

/** Throws an error that names every key at fault. A key without a value has its default. */
export function parseConfig(document: Document): Config {
  const given = Object.entries(document).filter(([, each]) => each !== null)
  const issues = Keys.safeParse(Object.fromEntries(given)).error?.issues ?? []
  const unusable = new Set(issues.map(({ path }) => path[0]))
  const config = Keys.parse(Object.fromEntries(given.filter(([key]) => !unusable.has(key))))
  const faults = [
    ...straysIn(document).flatMap(({ isMisplaced, message }) => (isMisplaced ? message : [])),
    ...issues.map(({ path, message }) => `${path.join('.')}: ${message}`),
    ...ORDER.filter(([lower, , upper]) => !unusable.has(lower) && !unusable.has(upper)).flatMap((rule) =>
      orderFault(config, rule),
    ),
  ]
  if (faults.length > 0) throw new Error(faults.join('; '))
  return config
}

/** A line for each key and feature flag that has no effect. */
export function warningsOf(document: Document, { FeatureFlags }: Config): string[] {
  const flags = FeatureFlags.filter((flag) => !FEATURE_FLAGS.includes(flag))
  return [
    ...straysIn(document).map(({ message }) => message),
    ...flags.map((flag) => `FeatureFlags: ${flag} is not one of ${FEATURE_FLAGS.join(', ')}`),
  ]
}

type NumericKey = { [Key in keyof Config]-?: Config[Key] extends number ? Key : never }[keyof Config]
type Order = readonly [lower: NumericKey, relation: 'below' | 'at most', upper: NumericKey]

const ORDER: readonly Order[] = [
  ['MinimumMinReplicas', 'below', 'MaximumMinReplicas'],
  ['MaximumMinReplicas', 'at most', 'MaximumMaxReplicas'],
  ['MinimumMinReplicas', 'below', 'PreferredMaxReplicas'],
  ['PreferredMaxReplicas', 'below', 'MaximumMaxReplicas'],
  ['MinReplicasRecommendationMultiplier', 'at most', 'MaxReplicasRecommendationMultiplier'],
  ['MinimumTargetResourceUtilization', 'at most', 'MaximumTargetResourceUtilization'],
  ['MinimumCPURequest', 'at most', 'MaximumCPURequest'],
  ['MinimumMemoryRequest', 'at most', 'MaximumMemoryRequest'],
]

function orderFault(config: Config, [lower, relation, upper]: Order): string[] {
  const holds = relation === 'below' ? config[lower] < config[upper] : config[lower] <= config[upper]
  const shown = (key: NumericKey): string => `${key} (${key.endsWith('Request') ? config[key] / 1000 : config[key]})`
  return holds ? [] : [`${shown(lower)} must be ${relation} ${shown(upper)}`]
}
