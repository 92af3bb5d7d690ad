import { positiveDuration } from 'ebbtide'
import { z } from 'zod'
import { fields, type MapData, type ParsedMap, parseMap } from './entries.ts'

export const ZERO_MAP_NAME = 'wva-model-scale-to-zero-config'

export interface ScaleToZero {
  readonly isEnabled: boolean
  /** How long a model must have been idle. */
  readonly retentionMs: number
}

const Entry = z.object({
  model_id: fields.text,
  namespace: fields.text,
  enable_scale_to_zero: fields.boolean,
  retention_period: fields.text,
})

export function builtInScaleToZero(isEnabled: boolean): ScaleToZero {
  return { isEnabled, retentionMs: 10 * 60_000 }
}

/** Overrides are by model id alone. */
export function parseZeroMap(data: MapData, builtIn: ScaleToZero): ParsedMap<ScaleToZero> {
  return parseMap(data, Entry, {
    builtIn,
    ignoresNamespace: true,
    merge(under, { enable_scale_to_zero: isEnabled = under.isEnabled, retention_period: period }, { warn }) {
      const retentionMs = positiveDuration.safeParse(period?.trim()).data
      if (period !== undefined && retentionMs === undefined)
        warn(`retention_period ${period} is ignored: expected a duration above zero, such as 10m or 1h30m`)
      return { isEnabled, retentionMs: retentionMs ?? under.retentionMs }
    },
  })
}
