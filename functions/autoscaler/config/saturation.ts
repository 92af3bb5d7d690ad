import { z } from 'zod'
import { dropped, fields, overlay, type Problem, parseEntries } from './entries.ts'

export interface Thresholds {
  /** A replica at or above this share of its KV cache is saturated. */
  readonly kvCacheThreshold: number
  /** A replica with this many waiting requests is saturated. */
  readonly queueLengthThreshold: number
  readonly kvSpareTrigger: number
  readonly queueSpareTrigger: number
}

const Analyzer = z.object({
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
  analyzerName: fields.text,
  enableLimiter: fields.boolean,
  analyzers: fields.of(z.array(Analyzer, 'expected a list')),
})

export interface Saturation extends Thresholds {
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
  analyzerName: '',
  enableLimiter: false,
  analyzers: [],
}

export interface SaturationMap {
  readonly hasValidEntry: boolean
  /** The `default` entry over the built-in values. */
  readonly base: Saturation
  /** By `namespace/modelID`, each over `base`. */
  readonly overrides: ReadonlyMap<string, Saturation>
  readonly problems: readonly Problem[]
}

export function parseSaturationMap(data: Readonly<Record<string, string>> | undefined): SaturationMap {
  const problems: Problem[] = []
  const entries = parseEntries(data, Entry, problems)
  const merge = (key: string, under: Saturation, entry: z.output<typeof Entry>): Saturation | undefined => {
    const { scaleUpThreshold, scaleDownBoundary, priority } = entry
    // For these three, 0 means the same as leaving them out.
    const unset = {
      scaleUpThreshold: scaleUpThreshold || undefined,
      scaleDownBoundary: scaleDownBoundary || undefined,
      priority: priority || undefined,
    }
    const merged = overlay(under, { ...entry, ...unset })
    const fault = faultIn(merged)
    if (fault) problems.push(dropped(key, fault))
    return fault ? undefined : merged
  }
  const defaultEntry = entries.find(([key]) => key === 'default')?.[1]
  const base = defaultEntry && merge('default', BUILT_IN, defaultEntry)
  const overrides = new Map<string, Saturation>()
  for (const [key, entry] of entries) {
    if (key === 'default') continue
    const model = `${entry.namespace}/${entry.model_id}`
    if (!entry.model_id || !entry.namespace)
      problems.push(dropped(key, 'an override needs both model_id and namespace'))
    else if (overrides.has(model)) problems.push(dropped(key, 'an earlier key is for the same model'))
    else {
      const merged = merge(key, base ?? BUILT_IN, entry)
      if (merged) overrides.set(model, merged)
    }
  }
  return { hasValidEntry: base !== undefined || overrides.size > 0, base: base ?? BUILT_IN, overrides, problems }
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
    [priority >= 0, 'priority must not be negative'],
    [bands.every(({ up }) => isShare(up)), 'scaleUpThreshold must be above 0 and at most 1'],
    [bands.every(({ down }) => isShare(down)), 'scaleDownBoundary must be above 0 and at most 1'],
    [bands.every(({ up, down }) => up > down), 'scaleUpThreshold must be above scaleDownBoundary'],
  ]
  return rules.find(([holds]) => !holds)?.[1]
}

/** A namespace's own map replaces the global one whole, provided that it has a valid entry. */
export function saturationFor(
  model: { readonly namespace: string; readonly modelID: string },
  local: SaturationMap | undefined,
  global: SaturationMap | undefined,
): Saturation | undefined {
  const map = [local, global].find((candidate) => candidate?.hasValidEntry)
  return map && (map.overrides.get(`${model.namespace}/${model.modelID}`) ?? map.base)
}
