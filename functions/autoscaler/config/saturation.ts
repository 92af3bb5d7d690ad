import { duration, positiveDuration } from 'ebbtide'
import { z } from 'zod'
import { fields, type MapData, overlay, type ParsedMap, parseMap, unknownFields } from './entries.ts'

export interface Thresholds {
  /** A replica at or above this share of its KV cache is saturated. */
  readonly kvCacheThreshold: number
  /** A replica with this many waiting requests is saturated. */
  readonly queueLengthThreshold: number
  readonly kvSpareTrigger: number
  readonly queueSpareTrigger: number
}

interface ForecastSettings {
  /** The share of a replica's greatest throughput to plan for. */
  readonly targetUtilization: number
  /** Demand must stay low for this many milliseconds before replicas go. */
  readonly scaleDownDelay: number
  /** Milliseconds until a new replica is ready, assumed until one has been timed. */
  readonly startupTime: number
}

const Analyzer = z.looseObject({
  name: fields.text,
  enabled: fields.boolean,
  score: fields.number,
  scaleUpThreshold: fields.number,
  scaleDownBoundary: fields.number,
})

const Entry = z.object({
  model_id: fields.text,
  namespace: fields.text,
  kvCacheThreshold: fields.number,
  queueLengthThreshold: fields.number,
  kvSpareTrigger: fields.number,
  queueSpareTrigger: fields.number,
  scaleUpThreshold: fields.number,
  scaleDownBoundary: fields.number,
  priority: fields.number,
  policy: fields.of(z.enum(['forecast', 'default'], 'expected forecast or default')),
  targetUtilization: fields.number,
  scaleDownDelay: fields.of(duration),
  startupTime: fields.of(positiveDuration),
  analyzerName: fields.text,
  enableLimiter: fields.boolean,
  analyzers: fields.of(z.array(Analyzer, 'expected a list')),
})

export interface Saturation extends Thresholds, ForecastSettings {
  /** `default` leaves the model to the installation's mode. */
  readonly policy: 'forecast' | 'default'
  readonly scaleUpThreshold: number
  readonly scaleDownBoundary: number
  readonly priority: number
  readonly analyzerName: string
  readonly enableLimiter: boolean
  readonly analyzers: readonly z.output<typeof Analyzer>[]
}

const BUILT_IN: Saturation = {
  kvCacheThreshold: 0.8,
  queueLengthThreshold: 5,
  kvSpareTrigger: 0.1,
  queueSpareTrigger: 3,
  scaleUpThreshold: 0.85,
  scaleDownBoundary: 0.7,
  priority: 1,
  policy: 'default',
  targetUtilization: 0.9,
  // An HPA holds replicas for minutes more.
  scaleDownDelay: 30_000,
  startupTime: 120_000,
  analyzerName: '',
  enableLimiter: false,
  analyzers: [],
}

const ANALYZER_NAMES = ['saturation', 'queueing-model']

const DELAY_WITHOUT_HPA_MS = 240_000

export function parseSaturationMap(data: MapData, actsDirectly = false): ParsedMap<Saturation> {
  return parseMap(data, Entry, {
    builtIn: actsDirectly ? { ...BUILT_IN, scaleDownDelay: DELAY_WITHOUT_HPA_MS } : BUILT_IN,
    merge(under, entry, { warn }) {
      const { scaleUpThreshold, scaleDownBoundary, priority, analyzerName, analyzers = [] } = entry
      if (analyzerName && !ANALYZER_NAMES.includes(analyzerName))
        warn(`analyzerName ${analyzerName} is unknown and ignored; use ${ANALYZER_NAMES.join(' or ')}, or leave it out`)
      for (const item of analyzers) {
        for (const message of unknownFields(item, Analyzer)) warn(`analyzers: ${message}`)
        if (item.name !== 'saturation')
          warn(`analyzers: an item named "${item.name ?? ''}" does nothing; use saturation`)
      }
      // For these three, 0 means the same as leaving them out.
      const unset = {
        scaleUpThreshold: scaleUpThreshold || undefined,
        scaleDownBoundary: scaleDownBoundary || undefined,
        priority: priority || undefined,
      }
      const merged = overlay(under, { ...entry, ...unset })
      return faultIn(merged) ?? merged
    },
  })
}

function faultIn(config: Saturation): string | undefined {
  const { kvCacheThreshold, kvSpareTrigger, queueLengthThreshold, queueSpareTrigger, priority, analyzers } = config
  const isShare = (value: number): boolean => value >= 0 && value <= 1
  const bands = [config, ...analyzers].map((source) => ({
    up: source.scaleUpThreshold || config.scaleUpThreshold,
    down: source.scaleDownBoundary || config.scaleDownBoundary,
  }))
  const rules: [holds: boolean, otherwise: string][] = [
    [isShare(kvCacheThreshold), 'kvCacheThreshold must be from 0 to 1'],
    [isShare(kvSpareTrigger), 'kvSpareTrigger must be from 0 to 1'],
    [kvCacheThreshold >= kvSpareTrigger, 'kvCacheThreshold must not be below kvSpareTrigger'],
    [queueLengthThreshold >= 0, 'queueLengthThreshold must not be negative'],
    [queueSpareTrigger >= 0, 'queueSpareTrigger must not be negative'],
    [config.targetUtilization > 0 && config.targetUtilization <= 1, 'targetUtilization must be above 0 and at most 1'],
    [config.scaleDownDelay >= 0 && config.scaleDownDelay <= 3_600_000, 'scaleDownDelay must be from 0s to 1h'],
    [priority >= 0, 'priority must not be negative'],
    [analyzers.every(({ score = 0 }) => score >= 0), 'score must not be negative'],
    [bands.every(({ up }) => isShare(up)), 'scaleUpThreshold must be above 0 and at most 1'],
    [bands.every(({ down }) => isShare(down)), 'scaleDownBoundary must be above 0 and at most 1'],
    [bands.every(({ up, down }) => up > down), 'scaleUpThreshold must be above scaleDownBoundary'],
  ]
  return rules.find(([holds]) => !holds)?.[1]
}

/** What the token analyzer goes by. */
export interface TokenThresholds extends Pick<Thresholds, 'kvCacheThreshold' | 'queueLengthThreshold'> {
  readonly scaleUpThreshold: number
  readonly scaleDownBoundary: number
}

function saturationItems({ analyzers }: Saturation): readonly z.output<typeof Analyzer>[] {
  return analyzers.length === 0
    ? [{}]
    : analyzers.filter(({ name, enabled = true }) => enabled && name === 'saturation')
}

export function tokenThresholds(config: Saturation): TokenThresholds {
  const [item] = saturationItems(config)
  return {
    kvCacheThreshold: config.kvCacheThreshold,
    queueLengthThreshold: config.queueLengthThreshold,
    scaleUpThreshold: item?.scaleUpThreshold || config.scaleUpThreshold,
    scaleDownBoundary: item?.scaleDownBoundary || config.scaleDownBoundary,
  }
}

/** A model's claim on scarce GPUs. */
export function scoreOf(config: Saturation, required: number): number {
  return config.priority * saturationItems(config).reduce((sum, { score }) => sum + required * (score || 1), 0)
}
