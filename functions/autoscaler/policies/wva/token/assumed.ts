import { type Reason, reasons } from '../../../model/reason.ts'
import type { ObservedVariant, Sample } from '../../../model/sample.ts'

/** One size for all requests, so that what is learned stays comparable as the traffic changes. */
const TOKENS_PER_REQUEST = 1000

type Assumed = { server: string; tokens: number }

const because = reasons({
  CacheSizeAssumed: ({ server, tokens }: Assumed) =>
    `${server} does not tell the size of this KV cache, so each request, running or waiting, counts as ${tokens} tokens`,
  LengthsAssumed: ({ server, tokens }: Assumed) =>
    `${server} reports no token counts, so each waiting request counts as ${tokens} tokens`,
})

/** Puts figures in place of those that the variant's server never reports. */
export function withAssumedTokens(member: ObservedVariant): ObservedVariant {
  const { series, limits } = member.variant.server
  const lengths = { avgIn: TOKENS_PER_REQUEST, avgOut: 0 }
  const kvTokens = limits.maxSequences * TOKENS_PER_REQUEST
  const samples = member.samples.map((sample): Sample => {
    if (sample.cannotTellCacheSize)
      return { ...sample, ...lengths, kvTokens, usedTokens: Math.round(sample.kv * kvTokens) }
    return series.promptLength ? sample : { ...sample, ...lengths }
  })
  return { ...member, samples }
}

/** Whether its token counts are assumed, so that real ones cannot be added to them. */
export function countsByRequests({ variant: { server }, samples }: ObservedVariant): boolean {
  return !server.series.kvTokens || !server.series.kvUsage || samples.some((sample) => sample.cannotTellCacheSize)
}

export function assumedFor(member: ObservedVariant): Reason[] {
  const { server } = member.variant
  const figures = { server: server.name, tokens: TOKENS_PER_REQUEST }
  if (countsByRequests(member)) return [because.CacheSizeAssumed(figures)]
  return server.series.promptLength ? [] : [because.LengthsAssumed(figures)]
}
