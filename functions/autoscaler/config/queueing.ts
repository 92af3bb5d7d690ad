import { z } from 'zod'
import { fields, type MapData, type ParsedMap, parseMap } from './entries.ts'

/** In milliseconds. */
export interface Latencies {
  readonly ttft: number
  readonly itl: number
}

export interface Queueing {
  /** Without explicit targets, an iteration may take this many times as long as on an idle server. */
  readonly sloMultiplier: number
  readonly tuningEnabled: boolean
  readonly targets: Latencies | undefined
}

export const BUILT_IN_QUEUEING: Queueing = { sloMultiplier: 3, tuningEnabled: true, targets: undefined }

const Entry = z.object({
  model_id: fields.text,
  namespace: fields.text,
  sloMultiplier: fields.number,
  tuningEnabled: fields.boolean,
  targetTTFT: fields.number,
  targetITL: fields.number,
})

export interface QueueingMap extends ParsedMap<Queueing> {
  /** In the global map, this is what selects the queueing policy. */
  readonly hasValidDefault: boolean
}

export function parseQueueingMap(data: MapData): QueueingMap {
  const map = parseMap(data, Entry, {
    builtIn: BUILT_IN_QUEUEING,
    merge(under, entry, { isDefault, warn }): Queueing | string {
      const { tuningEnabled = under.tuningEnabled, targetTTFT: ttft = 0, targetITL: itl = 0 } = entry
      const merged = { sloMultiplier: entry.sloMultiplier || under.sloMultiplier, tuningEnabled, targets: undefined }
      if (merged.sloMultiplier <= 1) return 'sloMultiplier must be above 1'
      if (ttft === 0 && itl === 0) return merged
      if (isDefault) {
        warn("targetTTFT and targetITL are ignored here: set them in a model's own entry")
        return merged
      }
      if (ttft < 0 || itl < 0) return 'targetTTFT and targetITL must not be negative'
      return ttft > 0 && itl > 0
        ? { ...merged, targets: { ttft, itl } }
        : 'set both targetTTFT and targetITL, or neither'
    },
  })
  return { ...map, hasValidDefault: map.base !== BUILT_IN_QUEUEING }
}
