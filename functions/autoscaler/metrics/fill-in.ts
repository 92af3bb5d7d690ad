import { merge } from '../model/histogram.ts'
import { type Reason, reasons } from '../model/reason.ts'
import {
  HISTOGRAM_SIGNALS,
  IDLE_KV,
  isLoad,
  type ObservedVariant,
  type PodSignal,
  type Reading,
  type Signal,
} from '../model/sample.ts'
import type { Limits, ServerSetup } from '../model/server.ts'
import { sum } from '../model/sum.ts'
import { FROZEN_AFTER } from './idle-queries.ts'
import { forEngines } from './servers/setup.ts'
import { ASSUMED_OUTPUT_TOKENS } from './servers/traits.ts'

/*
 * Substitutes for the signals that a kind of server never exports. One that it should export, and lacks, stays missing.
 */

/** Where a server counts neither requests nor tokens, a request is taken to run for this long. */
const ASSUMED_REQUEST_SECONDS = 10

const ADDED_UP: readonly PodSignal[] = [
  'queue',
  'arrival',
  'served',
  'growth',
  'meanRunning',
  'waiting',
  'lastArrivals',
  'kvTokens',
  'slots',
]
const SHARES: readonly PodSignal[] = ['kv', 'meanKv']
/** NaN in these only means that a Pod has finished no request. */
const MEANS: readonly PodSignal[] = ['avgIn', 'avgOut', 'hitRate', 'recentIn', 'ttft', 'itl', 'lastInterval']

/** Only the Pods of a group that take requests have these. */
const AT_FRONTEND: readonly PodSignal[] = ['arrival', 'served', 'lastArrivals']

const UNUSED = { served: 0, growth: 0, meanKv: 0, meanRunning: 0, waiting: 0 }

const because = reasons({
  NoKvUsage: ({ server, limit }: { server: string; limit: number }) =>
    `${server} reports no KV cache use, so running requests over its limit of ${limit} stand for it`,
  RequestsFromTokens: ({ server, tokens }: { server: string; tokens: number }) =>
    `${server} counts no finished requests, so every ${tokens} generated tokens count as one`,
  RequestsFromRunning: ({ server, seconds }: { server: string; seconds: number }) =>
    `${server} counts no requests or tokens, so a request is assumed to run for ${seconds} s`,
  LimitUnreported: ({ limit }: { limit: number }) =>
    `no replica reports its limit on running requests, so ${limit} is assumed`,
  GaugesFreeze: ({ server }: { server: string }) =>
    `${server} goes on showing its last request, so its load counts as 0 once nothing has changed for ${FROZEN_AFTER}`,
  NoPrefixHits: ({ server }: { server: string }) => `${server} reports no prefix cache hits, so none are assumed`,
})

/** One reading for a group of Pods that each run some of a replica's engines. */
export function joinGroup(readings: readonly [Reading, ...Reading[]]): Reading {
  if (readings.length === 1) return readings[0]
  const joined: Reading = { ...readings[0] }
  for (const signal of [...ADDED_UP, ...SHARES, ...MEANS]) {
    const given = readings.flatMap((reading) => reading[signal] ?? [])
    const values = MEANS.includes(signal) ? given.filter(isLoad) : given
    // A part that is missing would make the whole look less loaded.
    const isKnown =
      MEANS.includes(signal) || AT_FRONTEND.includes(signal) ? values.length > 0 : values.length === readings.length
    joined[signal] = isKnown
      ? sum(values, (value) => value) / (ADDED_UP.includes(signal) ? 1 : values.length)
      : undefined
  }
  for (const signal of HISTOGRAM_SIGNALS)
    [joined[signal]] = merge(readings.flatMap(({ [signal]: each }) => (each ? [each] : [])))
  return joined
}

/** What the replicas themselves report wins over the flags, which may come from a variable or a file. */
export function limitsSeen({ limits, reportsLimit }: ServerSetup, readings: readonly Reading[]): Limits {
  const slots = readings.reduce((most, { slots = 0 }) => (isLoad(slots) ? Math.max(most, slots) : most), 0)
  if (slots === 0) return limits
  return reportsLimit ? { ...limits, maxSequences: slots } : forEngines(limits, slots)
}

export function fillIn(reading: Reading, { series, limits, countersStartLate }: ServerSetup): Reading {
  const filled = { ...reading }
  if (reading.slots) filled.slots = limits.maxSequences
  if (!series.kvUsage) {
    for (const signal of SHARES) {
      const running = reading[signal]
      if (running !== undefined && isLoad(running))
        filled[signal] = Math.min(1, (running * limits.engines) / limits.maxSequences)
    }
  }
  if (!series.kvUsage || !series.kvTokens) filled.cannotTellCacheSize = true
  if (!series.finished && !series.generatedTokens && reading.meanRunning !== undefined)
    filled.served = reading.meanRunning / ASSUMED_REQUEST_SECONDS
  const isUnused = countersStartLate && filled.served === undefined && filled.queue === 0 && (filled.kv ?? 1) <= IDLE_KV
  return isUnused ? { ...UNUSED, ...filled, served: 0 } : filled
}

/** What `fillIn` and the queries assume of this server, for a policy that asks for these signals. */
export function substitutesFor({ variant, readings }: ObservedVariant, signals: readonly Signal[]): Reason[] {
  const { name: server, series, limits, reportsLimit, gaugesFreeze } = variant.server
  const isLimitAssumed = reportsLimit && signals.includes('slots') && !readings.some(({ slots }) => slots)
  const requests = series.generatedTokens
    ? because.RequestsFromTokens({ server, tokens: ASSUMED_OUTPUT_TOKENS })
    : because.RequestsFromRunning({ server, seconds: ASSUMED_REQUEST_SECONDS })
  return [
    ...(series.kvUsage ? [] : [because.NoKvUsage({ server, limit: limits.maxSequences })]),
    ...(isLimitAssumed ? [because.LimitUnreported({ limit: limits.maxSequences })] : []),
    ...(gaugesFreeze ? [because.GaugesFreeze({ server })] : []),
    ...(series.finished || !signals.includes('served') ? [] : [requests]),
    ...(series.prefixHits || !signals.includes('hitRate') ? [] : [because.NoPrefixHits({ server })]),
  ]
}
