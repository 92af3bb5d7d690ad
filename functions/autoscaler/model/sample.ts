import type { Buckets } from './histogram.ts'
import type { Reason } from './reason.ts'
import type { ServedVariant } from './server.ts'
import type { ModelRef } from './variant.ts'

/** What a policy can ask to know of each Pod, in the order in which `explain` shows it. Times are in seconds. */
export const POD_SIGNALS = [
  // Peaks over the window: the share of the KV cache in use, and the requests waiting. Every policy gets these two.
  'kv',
  'queue',
  // Means over five minutes: the tokens in a prompt and in an answer, and the share of prompt tokens that were cached.
  'avgIn',
  'avgOut',
  'hitRate',
  // Means over the window: the tokens in a prompt, and the time to the first token and between tokens.
  'recentIn',
  'ttft',
  'itl',
  // Rates over the window: requests from the endpoint picker, requests finished, and the rise of those unfinished.
  'arrival',
  'served',
  'growth',
  'meanKv',
  'meanRunning',
  // At the last scrape.
  'waiting',
  // Between the last two scrapes: the requests that arrived, and the time that passed.
  'lastArrivals',
  'lastInterval',
  // The size of the KV cache, and the requests that can run at once.
  'kvTokens',
  'slots',
  // 1 while its engines sleep.
  'asleep',
] as const
export type PodSignal = (typeof POD_SIGNALS)[number]

/** Each Pod's histograms of the time to the first token and between tokens, as rates over the window. */
export const HISTOGRAM_SIGNALS = ['ttftBuckets', 'itlBuckets'] as const
export type HistogramSignal = (typeof HISTOGRAM_SIGNALS)[number]
export type Histograms = { [Name in HistogramSignal]?: Buckets | undefined }

/** What a policy can ask to know of a whole model: what waits for it in the endpoint picker. */
export type ModelSignal = 'queuedRequests' | 'queuedBytes'
export type Signal = PodSignal | HistogramSignal | ModelSignal

/** The guard and the gauges need these, whatever the policy. */
export const COMMON_SIGNALS: readonly Signal[] = ['waiting', 'served', 'growth', 'asleep', 'queuedRequests', 'kvTokens']

/**
 * What Prometheus says of one Pod. A value that it lacks is absent. Until the server's limits have been applied to it,
 * `slots` may count engines, and `kv` and `meanKv` running requests; policies see it only after that.
 */
export interface Reading extends Partial<Record<PodSignal, number>>, Histograms {
  readonly namespace: string
  readonly pod: string
  /** Empty for a server whose series name no model. */
  readonly modelID: string
  /** The name of the model server whose series these are. */
  readonly server: string
  /** The server has no way to say it, so a missing `kvTokens` is no fault. */
  cannotTellCacheSize?: boolean
}

/** What Prometheus says of a model as a whole. */
export interface ModelReading extends Partial<Record<ModelSignal, number>> {
  /** The most requests that ran at once within the window. */
  inFlight?: number
  /** Requests that finished, or else tokens, by retention period in milliseconds. */
  recent?: Record<string, number>
}

export interface Measurements {
  /** The Pods that have `kv` or `queue`. */
  readonly pods: readonly Reading[]
  /** By `namespace/modelID`. */
  readonly models: ReadonlyMap<string, ModelReading>
  /** Why the values may be incomplete. */
  readonly warnings: readonly string[]
  /** Why no model can be proved idle in this cycle. */
  readonly idlenessFailure?: string | undefined
  readonly failure?: undefined
}

export type Readings = Measurements | { readonly failure: string }

/** One replica's load in one cycle, by signal. What is not known is 0. */
export interface Sample extends Readonly<Histograms> {
  readonly kv: number
  readonly queue: number
  readonly kvTokens: number
  readonly cannotTellCacheSize?: boolean | undefined
  readonly usedTokens: number
  readonly avgIn: number
  readonly avgOut: number
  readonly hitRate: number
  readonly ttft: number
  readonly itl: number
  readonly arrival: number
  /** Unlike the rest, these and the histograms are absent when they are not known. */
  readonly recentIn?: number | undefined
  readonly waiting?: number | undefined
  readonly served?: number | undefined
  readonly growth?: number | undefined
  /** Absent unless every part of it is known. */
  readonly flow?: Flow | undefined
}

/** How requests pass through a replica. */
export interface Flow {
  readonly served: number
  readonly growth: number
  readonly meanKv: number
  readonly meanRunning: number
  readonly waiting: number
  readonly lastArrivals?: number | undefined
  readonly lastInterval?: number | undefined
}

/** An active variant, and what is known of its load. */
export interface ObservedVariant {
  readonly variant: ServedVariant
  /** In the order of their Pods' names. */
  readonly samples: readonly Sample[]
  /** What the samples were made from, with any that could not be used. */
  readonly readings: readonly Reading[]
  /** What is wrong with its data, if anything. */
  readonly gap: Reason | undefined
  /** Set when no policy may decide it. `gap` then says why. */
  readonly refusal?: 'config' | 'prometheus'
}

/** The active variants that share a namespace and a model id, by name. */
export interface ObservedModel extends ModelRef {
  readonly members: readonly ObservedVariant[]
  readonly reading: ModelReading
}

/** Below this share of its KV cache a replica is idle: an idle server may keep a few blocks. */
export const IDLE_KV = 0.01

export function isLoad(value: number): boolean {
  return Number.isFinite(value) && value >= 0
}

/** For the means, NaN is ordinary: it is 0 over 0, from a replica that finished no request. */
export function orZero(value: number | undefined): number {
  return value !== undefined && isLoad(value) ? value : 0
}

/** Why none of these may shrink. A variant that has no ready replica yet is not missing any data. */
export function gapAmong(members: readonly ObservedVariant[]): Reason | undefined {
  const isLoading = ({ samples, variant: { target } }: ObservedVariant): boolean =>
    samples.length === 0 && target.pending === target.current
  return members.find((member) => member.gap !== undefined && !isLoading(member))?.gap
}
