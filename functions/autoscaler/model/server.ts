import type { Reason } from './reason.ts'
import type { Variant } from './variant.ts'

/** What model servers export, under one name each. */
export const METRICS = [
  'waiting',
  'running',
  'kvUsage',
  'kvTokens',
  'finished',
  'promptTokens',
  'generatedTokens',
  'promptLength',
  'outputLength',
  'startedPromptLength',
  'timeToFirstToken',
  'timeBetweenTokens',
  'prefixHits',
] as const
export type Metric = (typeof METRICS)[number]

/** What is the same for every server of one kind. */
export interface ServerTraits {
  readonly name: string
  /** The usual name of each metric's series. A metric that the server does not export is absent. */
  readonly series: Readonly<Partial<Record<Metric, string>>>
  /** The names of its histograms of latency, without `_bucket`. */
  readonly histograms: Readonly<Partial<Record<'timeToFirstToken' | 'timeBetweenTokens', string | undefined>>>
  /** Without one, series are matched to variants by their Pod alone. */
  readonly modelLabel: string | undefined
  /** Its limit on running requests is a series, and no flag. */
  readonly reportsLimit: boolean
  /** Its gauges move only when a request ends. */
  readonly gaugesFreeze: boolean
  /** A counter appears only with the first request. */
  readonly countersStartLate: boolean
  /** What to do if the server's series are missing. */
  readonly howToEnable: string | undefined
}

/** What a replica's flags allow, over all its engines. */
export interface Limits {
  /** Data-parallel engines, each with a queue and a KV cache of its own. */
  readonly engines: number
  /** Requests that run at once. */
  readonly maxSequences: number
  /** Tokens computed in one step. */
  readonly maxBatchedTokens: number
  /** The size of the KV cache in tokens, or 0 when the server sizes it by itself. */
  readonly kvTokens: number
  /** Equal for two servers whose other flags give them the same cache on the same GPUs. */
  readonly cacheLayout: string
}

/** The model server that a variant runs, and how it is started. */
export interface ServerSetup extends ServerTraits {
  /** What identified the server. */
  readonly toldBy: 'label' | 'command' | 'image' | 'default'
  readonly limits: Limits
  /** The aliases and LoRA adapters that clients may ask for in place of the model id. */
  readonly servedNames: readonly string[]
  /** The other Pods of a LeaderWorkerSet's group export engines of their own, and no copies of the leader's. */
  readonly workersHaveEngines: boolean
  /** The defaults that are assumed for flags which could not be read. */
  readonly assumptions: readonly Reason[]
  /** What the user should correct. */
  readonly problems: readonly Reason[]
}

/** The series that users should look for when one of the two signals that every policy needs is missing. */
export function seriesFor({ series }: ServerTraits, signal: 'kv' | 'queue'): string {
  return (signal === 'kv' ? (series.kvUsage ?? series.running) : series.waiting) ?? signal
}

export interface ServedVariant extends Variant {
  readonly server: ServerSetup
}
