import type { Limits } from '../../model/server.ts'
import type { Flags, Spellings } from '../launch/flags.ts'

export interface Series {
  /** A colon in it also matches an underscore, as some exporters and scrapes write it. */
  readonly name: string
  /** Only the series with these label values. */
  readonly labels?: Readonly<Record<string, string>> | undefined
  /** Brings the value to the unit that is expected: seconds, or a share from 0 to 1. */
  readonly scale?: number | undefined
  /** A gauge to multiply this one by. */
  readonly times?: Series
  /** Only where this other series exists with the same value of a label. */
  readonly beside?: { readonly series: Series; readonly label: string }
}

/** The names that one value has had, newest first. Each Pod is read under the first that it has. */
export type Source = readonly (string | Series)[]

/** The rate of one counter over that of another. */
export interface Ratio {
  readonly of: Source
  readonly over: Source
  /** The histogram of the same value, if there is one. */
  readonly histogram?: Source
}

/** The mean of a histogram. */
export function meanOf(...histograms: Source): Ratio {
  const part = (suffix: string, isScaled: boolean): Series[] =>
    histograms
      .map(seriesOf)
      .map((each) => ({ ...each, name: each.name + suffix, scale: isScaled ? each.scale : undefined }))
  return { of: part('_sum', true), over: part('_count', false), histogram: histograms }
}

export function seriesOf(given: string | Series): Series {
  return typeof given === 'string' ? { name: given } : given
}

/** Only the first two are required. Policies make do with what there is, and `explain` says how. */
export interface Metrics {
  readonly waiting: Source
  readonly running: Source
  /** From 0 to 1. */
  readonly kvUsage?: Source | undefined
  readonly kvTokens?: Source | CacheInfo | undefined
  /** Counters. */
  readonly finished?: Source | undefined
  readonly promptTokens?: Source | undefined
  readonly generatedTokens?: Source | undefined
  /** Tokens in a request. By default, the counter of tokens over that of finished requests. */
  readonly promptLength?: Ratio | undefined
  readonly outputLength?: Ratio | undefined
  /** For a server that also counts a prompt at its first token, which is sooner than at its end. */
  readonly startedPromptLength?: Ratio
  readonly timeToFirstToken?: Ratio | undefined
  readonly timeBetweenTokens?: Ratio | undefined
  readonly prefixHits?: (Ratio & { readonly orGauge?: Source }) | undefined
  /** 0 while an engine sleeps, with its weights off the GPU. */
  readonly awake?: Source
  /** For a server whose limit on running requests is a gauge, and no flag. */
  readonly maxRunning?: Source
  /** For a server that admits requests before it can run them. They wait, though `waiting` may not count them. */
  readonly unscheduled?: { readonly admitted: Source; readonly scheduled: Source }
}

/** A series that has the size of the KV cache in its labels. */
export interface CacheInfo {
  readonly info: Source
  readonly labels: readonly string[]
  /** From the label sets of one Pod. `'unknown'` when they are there and cannot tell it. */
  tokensOf(labelSets: readonly Readonly<Record<string, string>>[]): number | 'unknown' | undefined
}

/** What a server's flags say. The limits are for one engine. */
export interface Launch extends Partial<Limits> {
  readonly maxSequences: number
  readonly servedNames?: readonly string[]
  readonly workersHaveEngines?: boolean
}

/** All that the autoscaler knows of one model server. `index.ts` lists them. */
export interface ModelServer {
  /** Also the value of the label `llm-d.ai/engine-type` that chooses it. */
  readonly name: string
  /** Other values of that label. */
  readonly otherNames?: readonly string[]
  /** Programs or Python modules that start it, each with the words that must follow. */
  readonly commands: readonly string[]
  /** Parts of its images' names. */
  readonly images: readonly string[]
  /** Parts of a name that rule an image out. */
  readonly exceptImages?: readonly string[]
  readonly metrics: Metrics
  /** The label that holds the model id, if the series have one. */
  readonly modelLabel?: string | undefined
  /** Series that differ in these are separate engines, and are added up. Series that differ in others are copies. */
  readonly engineLabels?: readonly string[] | undefined
  /** Further labels that split a counter, and are added up. */
  readonly counterLabels?: readonly string[] | undefined
  /** What is absent until its first request. */
  readonly startsLate?: 'counters' | 'everything' | undefined
  /** Its gauges move only when a request ends, so an idle server goes on showing the last request. */
  readonly gaugesFreeze?: boolean
  /** For a server whose metrics are off by default. It continues "Its metrics need …". */
  readonly howToEnable?: string
  /** Where it serves them, if that is not `/metrics` on its `--port`, which is 8000 by default. */
  readonly scrape?: { readonly port: number; readonly path?: string; readonly portFlag?: string }
  /** The flag that names a YAML file of further flags. */
  readonly configFlag?: Spellings
  /** @param accelerator The GPU product that the workload asks for, on which defaults may depend. */
  readFlags(flags: Flags, accelerator: string): Launch
}
