import { type Reason, reasons } from '../../../model/reason.ts'
import { IDLE_KV, type ObservedVariant, orZero } from '../../../model/sample.ts'
import { gapInPickerQueue } from '../../picker-queue.ts'
import type { Policy } from '../../policy.ts'
import { analyzeTokens } from './analyze.ts'
import { assumedFor, countsByRequests, withAssumedTokens } from './assumed.ts'
import { capacities, histories, TokenLearning } from './learning.ts'
import { bandInForce, type TokenSettings, tokenSettings, weightOf } from './settings.ts'

type Of = { variant: string }

const because = reasons({
  NoPromptLengths: ({ variant }: Of) => `a replica of ${variant} has requests waiting, but reports no prompt lengths`,
  NoTokenCounts: ({ variant }: Of) => `a replica of ${variant} is at work, but reports no token counts`,
  NoCacheSize: ({ variant }: Of) => `a replica of ${variant} no longer reports the size of its KV cache`,
})

/**
 * WVA's `analyzerName: saturation`: the tokens that a model holds or has waiting, against those that its replicas can
 * hold.
 */
export const token: Policy<TokenSettings> = {
  name: 'token',
  settings: tokenSettings,
  unit: 'tokens',
  signals: ['slots', 'avgIn', 'avgOut', 'hitRate', 'queuedRequests', 'queuedBytes'],
  learns: [histories, capacities],
  tunings: [0.45, 0.55, 0.65, 0.75, 0.85, 0.95].map((up) => ({
    scaleUpThreshold: up,
    scaleDownBoundary: Math.round(up * 100 - 15) / 100,
  })),
  missingFrom: ({ kvTokens, cannotTellCacheSize }, { series }) =>
    kvTokens > 0 || cannotTellCacheSize ? [] : [series.kvTokens],
  assumes: assumedFor,

  decide({ members: observed, reading }, settings, cycle) {
    const members = observed.map(withAssumedTokens)
    const queue = {
      requests: Math.trunc(orZero(reading.queuedRequests)),
      bytes: observed.some(countsByRequests) ? 0 : Math.trunc(orZero(reading.queuedBytes)),
    }
    return {
      analysis: analyzeTokens({ ...settings, ...bandInForce(settings) }, members, queue, cycle.shared(TokenLearning)),
      gap: gapInPickerQueue(reading) ?? gapInTokens(members, cycle.known(capacities)),
      weight: weightOf(settings),
    }
  },
}

/** The analysis has a fallback for each of these, and each fallback makes the demand look smaller or a replica larger. */
function gapInTokens(members: readonly ObservedVariant[], learned: ReadonlyMap<string, unknown>): Reason | undefined {
  const blind = members.find(({ samples }) => samples.some(({ queue, avgIn }) => queue > 0 && avgIn === 0))
  if (blind) return because.NoPromptLengths({ variant: blind.variant.name })
  const busy = members.find(({ samples }) =>
    samples.some(({ kv, avgIn, avgOut }) => kv > IDLE_KV && avgIn + avgOut === 0),
  )
  if (busy) return because.NoTokenCounts({ variant: busy.variant.name })
  const unsized = members.find(
    ({ variant, samples }) =>
      (learned.has(variant.id) || samples.some(({ kvTokens }) => kvTokens > 0)) &&
      samples.some(({ kv, kvTokens }) => kv > IDLE_KV && kvTokens === 0),
  )
  return unsized && because.NoCacheSize({ variant: unsized.variant.name })
}
