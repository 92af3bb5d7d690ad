import { duration, positiveDuration } from 'ebbtide'
import { z } from 'zod'
import * as value from './values.ts'

const { between, mapOf, number, positive, quantity, whole } = value

const Keys = z.object({
  RangeOfMinMaxReplicasRecommendationHours: whole
    .refine((hours) => hours > 0 && 24 % hours === 0, 'expected 1, 2, 3, 4, 6, 8, 12 or 24')
    .default(1),
  GatheringDataPeriodType: z.enum(['weekly', 'daily'], 'expected weekly or daily').default('weekly'),
  TimeZone: value.timeZone.default('Asia/Tokyo'),
  TortoiseUpdateInterval: positiveDuration.prefault('15s'),
  MinReplicasRecommendationMultiplier: positive.default(0.5),
  MaxReplicasRecommendationMultiplier: positive.default(2),
  ReplicaReductionFactor: number.default(0.95),
  MinimumMinReplicas: whole.default(3),
  MaximumMinReplicas: whole.default(10),
  MaximumMaxReplicas: whole.default(100),
  PreferredMaxReplicas: whole.default(30),
  MinimumTargetResourceUtilization: whole.default(65),
  MaximumTargetResourceUtilization: whole.default(90),
  HPATargetUtilizationMaxIncrease: between(whole, 1, 100).default(5),
  HPATargetUtilizationUpdateInterval: duration.prefault('24h'),
  HPAExternalMetricExclusionRegex: value.pattern.optional(),
  MinimumCPURequest: quantity.prefault('50m'),
  MaximumCPURequest: quantity.prefault('10'),
  MinimumMemoryRequest: quantity.prefault('50Mi'),
  MaximumMemoryRequest: quantity.prefault('10Gi'),
  MinimumCPURequestPerContainer: mapOf(quantity).default({}),
  MinimumMemoryRequestPerContainer: mapOf(quantity).default({}),
  BufferRatioOnVerticalResource: number.default(0.1),
  MaxAllowedScalingDownRatio: between(number, 0, 1).default(0.8),
  ResourceLimitMultiplier: mapOf(whole.min(1, 'expected a whole number from 1')).default({}),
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

export function isConfigKey(key: string): boolean {
  return Object.hasOwn(Keys.shape, key)
}

/** Throws an error that names every key at fault. A key without a value has its default. */
export function parseConfig(document: object): Config {
  const parsed = Keys.safeParse(Object.fromEntries(Object.entries(document).filter(([, given]) => given !== null)))
  if (!parsed.success) {
    throw new Error(parsed.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; '))
  }
  const faults = replicaFaults(parsed.data)
  if (faults.length > 0) throw new Error(faults.join('; '))
  return parsed.data
}

type ReplicaKey = 'MinimumMinReplicas' | 'MaximumMinReplicas' | 'MaximumMaxReplicas' | 'PreferredMaxReplicas'

function replicaFaults(config: Config): string[] {
  const order = (lower: ReplicaKey, relation: 'below' | 'at most', upper: ReplicaKey): string[] => {
    const holds = relation === 'below' ? config[lower] < config[upper] : config[lower] <= config[upper]
    return holds ? [] : [`${lower} (${config[lower]}) must be ${relation} ${upper} (${config[upper]})`]
  }
  return [
    ...order('MinimumMinReplicas', 'below', 'MaximumMinReplicas'),
    ...order('MaximumMinReplicas', 'at most', 'MaximumMaxReplicas'),
    ...order('MinimumMinReplicas', 'below', 'PreferredMaxReplicas'),
    ...order('PreferredMaxReplicas', 'below', 'MaximumMaxReplicas'),
  ]
}
