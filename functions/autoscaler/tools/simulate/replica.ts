import { FULL, STANDING_SHARE } from '../../metrics/server-queries.ts'
import { ASSUMED_OUTPUT_TOKENS } from '../../metrics/servers/traits.ts'
import type { Histograms, Reading } from '../../model/sample.ts'
import type { ServerTraits } from '../../model/server.ts'
import { sum } from '../../model/sum.ts'
import { bucketsBetween, Exporter, FIRST_TOKEN_BOUNDS, PER_TOKEN_BOUNDS } from './exporter.ts'
import type { FleetVariant } from './fleet.ts'
import { type Listener, type NO_TOTALS, Server } from './server.ts'

type Field = keyof typeof NO_TOTALS | 'at' | 'kv' | 'running' | 'waiting'
type Scrape = Readonly<Record<Field, number> & Pick<Exporter, 'firstTokens' | 'perToken'>>

export const SIMULATED = { namespace: 'simulated', modelID: 'model' }
export const WINDOW = 60
const LONG_WINDOW = 300

/** Prometheus extends a series by about one interval, so a young Pod's rate is spread over the whole window. */
function rateFactor(seconds: number, interval: number): number {
  return Math.min(1, (seconds + interval) / WINDOW) / seconds
}

/** A Pod: its server, and what Prometheus has scraped from it. */
export class Replica {
  readonly pod: string
  readonly variant: FleetVariant
  readonly revision: number
  readonly createdAt: number
  /** Never, until it has a node. */
  readyAt = Number.POSITIVE_INFINITY
  readonly server: Server
  readonly #exporter: Exporter
  readonly #scrapes: Scrape[] = []

  constructor(
    pod: string,
    { variant, revision, createdAt }: Pick<Replica, 'variant' | 'revision' | 'createdAt'>,
    listener: Listener,
  ) {
    this.pod = pod
    this.variant = variant
    this.revision = revision
    this.createdAt = createdAt
    this.#exporter = new Exporter(listener)
    this.server = new Server(variant, this.#exporter)
  }

  get hasNode(): boolean {
    return Number.isFinite(this.readyAt)
  }

  forgetScrapes(): void {
    this.#scrapes.length = 0
  }

  get lastScrape(): Scrape | undefined {
    return this.#scrapes.at(-1)
  }

  scrape(at: number): void {
    const { totals, kv, running, waiting } = this.server
    const [firstTokens, perToken] = [this.#exporter.firstTokens.slice(), this.#exporter.perToken.slice()]
    const { started, ttft, prefilled, finished, prompt, output, arrived, tokens, tokenSeconds, preemptions } = totals
    // Spelt out, as a spread makes a day's replay a third slower.
    this.#scrapes.push({
      started,
      ttft,
      prefilled,
      finished,
      prompt,
      output,
      arrived,
      tokens,
      tokenSeconds,
      preemptions,
      at,
      kv,
      running,
      waiting,
      firstTokens,
      perToken,
    })
    while ((this.#scrapes[0]?.at ?? at) <= at - LONG_WINDOW) this.#scrapes.shift()
  }

  /** The rates of its histograms' buckets over the window. */
  histograms(now: number, interval: number): Histograms {
    const [first, last] = [this.#scrapes.find(({ at }) => at > now - WINDOW), this.lastScrape]
    if (!first || !last || first === last) return {}
    const factor = rateFactor(last.at - first.at, interval)
    return {
      ttftBuckets: bucketsBetween(first.firstTokens, last.firstTokens, FIRST_TOKEN_BOUNDS, factor),
      itlBuckets: bucketsBetween(first.perToken, last.perToken, PER_TOKEN_BOUNDS, factor),
    }
  }

  /** What the autoscaler's queries would answer, for a server that has these series. */
  read(
    now: number,
    interval: number,
    { name, series, histograms }: ServerTraits,
    wantsHistograms: boolean,
  ): Reading | undefined {
    const recent = this.#scrapes.filter(({ at }) => at > now - WINDOW)
    if (recent.length === 0) return undefined
    const peak = (field: Field): number => Math.max(...recent.map((scrape) => scrape[field]))
    const mean = (field: Field): number => sum(recent, (scrape) => scrape[field]) / recent.length
    const rise = (field: Field, over: readonly Scrape[] = recent): number =>
      (over.at(-1)?.[field] ?? 0) - (over[0]?.[field] ?? 0)
    const perSecond = (change: number): number | undefined =>
      recent.length < 2 ? undefined : change * rateFactor(rise('at'), interval)
    const hasCounter = Boolean(series.finished ?? series.generatedTokens)
    const finished = (over: readonly Scrape[]): number =>
      series.finished ? rise('finished', over) : rise('output', over) / ASSUMED_OUTPUT_TOKENS
    const unfinished = (over: readonly Scrape[]): number => rise('running', over) + rise('waiting', over)
    const lengthOf = (field: Field): number => rise(field, this.#scrapes) / finished(this.#scrapes)
    const fullness = series.kvUsage ? 'kv' : 'running'
    const fullOr = (running: number): number =>
      !series.kvUsage && recent.every(({ waiting }) => waiting > STANDING_SHARE * running) ? FULL : running
    const last = recent.slice(-2)
    const { ttftBuckets, itlBuckets } = wantsHistograms ? this.histograms(now, interval) : {}
    const hasLengths = series.promptLength ?? series.promptTokens
    const recentIn = series.startedPromptLength
      ? rise('prefilled') / rise('started')
      : rise('prompt') / finished(recent)
    return {
      namespace: SIMULATED.namespace,
      modelID: SIMULATED.modelID,
      pod: this.pod,
      server: name,
      kv: fullOr(peak(fullness)),
      queue: peak('waiting'),
      kvTokens: series.kvTokens ? this.variant.kvTokens : undefined,
      avgIn: hasLengths ? lengthOf('prompt') : undefined,
      recentIn: hasLengths ? recentIn : undefined,
      hitRate: series.prefixHits ? this.variant.prefixHitRate : undefined,
      ttftBuckets: histograms.timeToFirstToken ? ttftBuckets : undefined,
      itlBuckets: histograms.timeBetweenTokens ? itlBuckets : undefined,
      avgOut: (series.outputLength ?? series.generatedTokens) ? lengthOf('output') : undefined,
      ttft: series.timeToFirstToken ? rise('ttft') / rise('started') : undefined,
      itl: series.timeBetweenTokens ? rise('tokenSeconds') / rise('tokens') : undefined,
      arrival: perSecond(rise('arrived')),
      served: hasCounter ? perSecond(finished(recent)) : undefined,
      growth: perSecond(unfinished(recent)),
      meanKv: fullOr(mean(fullness)),
      meanRunning: mean('running'),
      waiting: this.lastScrape?.waiting,
      lastArrivals: hasCounter && last.length > 1 ? finished(last) + unfinished(last) : undefined,
      lastInterval: hasCounter && finished(last) > 0 ? interval : undefined,
    }
  }
}
