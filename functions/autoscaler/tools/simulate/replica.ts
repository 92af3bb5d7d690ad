import { FULL, STANDING_SHARE } from '../../metrics/server-queries.ts'
import { ASSUMED_OUTPUT_TOKENS } from '../../metrics/servers/traits.ts'
import type { Reading } from '../../model/sample.ts'
import type { ServerTraits } from '../../model/server.ts'
import { sum } from '../../model/sum.ts'
import type { FleetVariant } from './fleet.ts'
import { type Listener, type NO_TOTALS, Server } from './server.ts'

type Scrape = Readonly<typeof NO_TOTALS & { at: number; kv: number; running: number; waiting: number }>
type Field = keyof Scrape

export const SIMULATED = { namespace: 'simulated', modelID: 'model' }
export const WINDOW = 60
const LONG_WINDOW = 300

/** A pod: its server, and what Prometheus has scraped from it. */
export class Replica {
  readonly pod: string
  readonly variant: FleetVariant
  readonly revision: number
  readonly createdAt: number
  /** Never, until it has a node. */
  readyAt = Number.POSITIVE_INFINITY
  readonly server: Server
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
    this.server = new Server(variant, listener)
  }

  get hasNode(): boolean {
    return Number.isFinite(this.readyAt)
  }

  forgetScrapes(): void {
    this.#scrapes.length = 0
  }

  get lastWaiting(): number {
    return this.#scrapes.at(-1)?.waiting ?? 0
  }

  scrape(at: number): void {
    const { totals, kv, running, waiting } = this.server
    const { started, ttft, finished, prompt, output, arrived, tokens, tokenSeconds } = totals
    this.#scrapes.push({
      started,
      ttft,
      finished,
      prompt,
      output,
      arrived,
      tokens,
      tokenSeconds,
      at,
      kv,
      running,
      waiting,
    })
    while ((this.#scrapes[0]?.at ?? at) <= at - LONG_WINDOW) this.#scrapes.shift()
  }

  /** What the autoscaler's queries would answer, for a server that has these series. */
  read(now: number, interval: number, { name, series }: ServerTraits): Reading | undefined {
    const recent = this.#scrapes.filter(({ at }) => at > now - WINDOW)
    if (recent.length === 0) return undefined
    const peak = (field: Field): number => Math.max(...recent.map((scrape) => scrape[field]))
    const mean = (field: Field): number => sum(recent, (scrape) => scrape[field]) / recent.length
    const rise = (field: Field, over: readonly Scrape[] = recent): number =>
      (over.at(-1)?.[field] ?? 0) - (over[0]?.[field] ?? 0)
    // Prometheus extends a series by about one interval, so a young pod's rate is spread over the whole window.
    const perSecond = (change: number): number | undefined =>
      recent.length < 2 ? undefined : (change / rise('at')) * Math.min(1, (rise('at') + interval) / WINDOW)
    const hasCounter = Boolean(series.finished ?? series.generatedTokens)
    const finished = (over: readonly Scrape[]): number =>
      series.finished ? rise('finished', over) : rise('output', over) / ASSUMED_OUTPUT_TOKENS
    const unfinished = (over: readonly Scrape[]): number => rise('running', over) + rise('waiting', over)
    const lengthOf = (field: Field): number => rise(field, this.#scrapes) / finished(this.#scrapes)
    const fullness = series.kvUsage ? 'kv' : 'running'
    const fullOr = (running: number): number =>
      !series.kvUsage && recent.every(({ waiting }) => waiting > STANDING_SHARE * running) ? FULL : running
    const last = recent.slice(-2)
    return {
      namespace: SIMULATED.namespace,
      modelID: SIMULATED.modelID,
      pod: this.pod,
      server: name,
      kv: fullOr(peak(fullness)),
      queue: peak('waiting'),
      kvTokens: series.kvTokens ? this.variant.kvTokens : undefined,
      avgIn: (series.promptLength ?? series.promptTokens) ? lengthOf('prompt') : undefined,
      avgOut: (series.outputLength ?? series.generatedTokens) ? lengthOf('output') : undefined,
      ttft: series.timeToFirstToken ? rise('ttft') / rise('started') : undefined,
      itl: series.timeBetweenTokens ? rise('tokenSeconds') / rise('tokens') : undefined,
      arrival: perSecond(rise('arrived')),
      served: hasCounter ? perSecond(finished(recent)) : undefined,
      growth: perSecond(unfinished(recent)),
      meanKv: fullOr(mean(fullness)),
      meanRunning: mean('running'),
      waiting: this.lastWaiting,
      lastArrivals: hasCounter && last.length > 1 ? finished(last) + unfinished(last) : undefined,
      lastInterval: hasCounter && finished(last) > 0 ? interval : undefined,
    }
  }
}
