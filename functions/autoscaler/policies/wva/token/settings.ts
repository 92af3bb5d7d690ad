import { fields } from '../../../config/entries.ts'
import { type AnalyzerItem, isShare, type Thresholds } from '../../../config/thresholds.ts'
import { sum } from '../../../model/sum.ts'
import { type PolicySettings, settingsInThresholds, shown } from '../../policy.ts'

/** Shares of the capacity: the model grows when demand passes the first, and shrinks as far as it stays in the second. */
export interface Band {
  readonly scaleUpThreshold: number
  readonly scaleDownBoundary: number
}

export type TokenSettings = Band & Thresholds

function enabledItems({ analyzers }: Thresholds): readonly AnalyzerItem[] {
  return analyzers.length === 0
    ? [{}]
    : analyzers.filter(({ name, enabled = true }) => enabled && name === 'saturation')
}

function bandOf(settings: Band, item: Partial<Band> = {}): Band {
  return {
    scaleUpThreshold: item.scaleUpThreshold || settings.scaleUpThreshold,
    scaleDownBoundary: item.scaleDownBoundary || settings.scaleDownBoundary,
  }
}

/** The first enabled item of `analyzers` wins over the entry's own fields. */
export function bandInForce(settings: TokenSettings): Band {
  return bandOf(settings, enabledItems(settings)[0])
}

/** What multiplies the model's claim on scarce GPUs. */
export function weightOf(settings: TokenSettings): number {
  return settings.priority * sum(enabledItems(settings), ({ score }) => score || 1)
}

export const tokenSettings: PolicySettings<TokenSettings> = settingsInThresholds<Band>({
  fields: { scaleUpThreshold: fields.numberOrUnset, scaleDownBoundary: fields.numberOrUnset },
  defaults: () => ({ scaleUpThreshold: 0.85, scaleDownBoundary: 0.7 }),
  rules(settings) {
    const holdsForAll = (rule: (band: Band) => boolean): boolean =>
      [{}, ...settings.analyzers].every((item) => rule(bandOf(settings, item)))
    return [
      [holdsForAll((band) => isShare(band.scaleUpThreshold)), 'scaleUpThreshold must be above 0 and at most 1'],
      [holdsForAll((band) => isShare(band.scaleDownBoundary)), 'scaleDownBoundary must be above 0 and at most 1'],
      [
        holdsForAll((band) => band.scaleUpThreshold > band.scaleDownBoundary),
        'scaleUpThreshold must be above scaleDownBoundary',
      ],
    ]
  },
  show(settings) {
    const { kvCacheThreshold, queueLengthThreshold, priority } = settings
    const band = bandInForce(settings)
    const shares = (['scaleUpThreshold', 'scaleDownBoundary'] as const).map((name) => ({
      name,
      value: band[name],
      field: band[name] === settings[name] ? name : 'analyzers',
    }))
    return [...shown({ kvCacheThreshold, queueLengthThreshold }), ...shares, ...shown({ priority })]
  },
})
