import type { Reading } from '../../model/sample.ts'
import { sum } from '../../model/sum.ts'
import type { FleetVariant } from './fleet.ts'
import { type Listener, type NO_TOTALS, Server } from './server.ts'

type Scrape = Readonly<typeof NO_TOTALS & { at: number; kv: number; running: number; waiting: number }>
type Field = keyof Scrape

export const SIMULATED = { namespace: 'simulated', modelID: 'model' }
const WINDOW = 60
const LONG_WINDOW = 300

/** A pod: its server, and what Prometheus has scraped from it. */
export class Replica {
  readonly pod: string
  readonly variant: FleetVariant
  readonly readyAt: number
  readonly server: Server
  readonly #scrapes: Scrape[] = []

  constructor(pod: string, variant: FleetVariant, readyAt: number, listener: Listener) {
    this.pod = pod
    this.variant = variant
    this.readyAt = readyAt
    this.server = new Server(variant, listener)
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

  /** What the autoscaler's queries would answer. */
  read(now: number, interval: number): Reading | undefined {
    const recent = this.#scrapes.filter(({ at }) => at > now - WINDOW)
    if (recent.length === 0) return undefined
    const peak = (field: Field): number => Math.max(...recent.map((scrape) => scrape[field]))
    const mean = (field: Field): number => sum(recent, (scrape) => scrape[field]) / recent.length
    const rise = (field: Field, over: readonly Scrape[] = recent): number =>
      (over.at(-1)?.[field] ?? 0) - (over[0]?.[field] ?? 0)
    // Prometheus extends a series by about one interval, so a young pod's rate is spread over the whole window.
    const perSecond = (change: number): number | undefined =>
      recent.length < 2 ? undefined : (change / rise('at')) * Math.min(1, (rise('at') + interval) / WINDOW)
    return {
      namespace: SIMULATED.namespace,
      modelID: SIMULATED.modelID,
      pod: this.pod,
      kv: peak('kv'),
      queue: peak('waiting'),
      kvTokens: this.variant.kvTokens,
      avgIn: rise('prompt', this.#scrapes) / rise('finished', this.#scrapes),
      avgOut: rise('output', this.#scrapes) / rise('finished', this.#scrapes),
      ttft: rise('ttft') / rise('started'),
      itl: rise('tokenSeconds') / rise('tokens'),
      arrival: perSecond(rise('arrived')),
      served: perSecond(rise('finished')),
      growth: perSecond(rise('running') + rise('waiting')),
      meanKv: mean('kv'),
      meanRunning: mean('running'),
      waiting: this.lastWaiting,
      ...(recent.length > 1 && { lastArrivals: rise('arrived', recent.slice(-2)) }),
      ...(rise('finished', recent.slice(-2)) > 0 && { lastInterval: interval }),
    }
  }
}
