import type { Fleet } from './fleet.ts'
import type { Group, Scaler } from './policies.ts'
import { Replica } from './replica.ts'
import type { Listener, Request } from './server.ts'

/** A fleet with its router, Prometheus and HPAs, moved on one second at a time. */
export class Cluster {
  scalings = 0
  readonly #fleet: Fleet
  readonly #scaler: Scaler
  readonly #isDirect: boolean
  readonly #listener: Listener
  readonly #groups: Group[]
  /** The gauge as last scraped, and the HPA's recent recommendations. */
  readonly #hpas = new Map<Group, { scraped: number; recent: { at: number; replicas: number }[] }>()
  #ready: Replica[] = []
  #draining: Replica[] = []
  #pods = 0

  constructor(fleet: Fleet, scaler: Scaler, isDirect: boolean, listener: Listener) {
    this.#fleet = fleet
    this.#scaler = scaler
    this.#isDirect = isDirect
    this.#listener = listener
    this.#groups = fleet.variants.map((variant) => ({ variant, replicas: [], decided: undefined }))
    for (const group of this.#groups) {
      const { replicas } = group.variant
      this.#grow(group, replicas, 0)
      this.#hpas.set(group, { scraped: replicas, recent: [{ at: 0, replicas }] })
    }
  }

  /** Every replica that holds GPUs: loading, serving or draining. */
  get replicas(): Replica[] {
    return this.#draining.concat(...this.#groups.map((group) => group.replicas))
  }

  /** To the replica with the fewest requests for the size of its cache. */
  route(request: Request): void {
    let best: Replica | undefined
    let least = Number.POSITIVE_INFINITY
    for (const replica of this.#ready) {
      const load = (replica.server.running + replica.server.waiting + 1) / replica.variant.kvTokens
      if (load >= least) continue
      best = replica
      least = load
    }
    if (!best) throw new Error('the simulated fleet has no ready replica')
    best.server.submit(request)
  }

  tick(now: number): void {
    const { scrapeInterval, evaluationInterval, hpaSyncPeriod } = this.#fleet
    // The three loops are out of step, as they are in a cluster.
    const isDue = (period: number, phase: number): boolean => now % period === Math.floor(phase * period)
    for (const { server } of this.#ready) server.advance(now)
    for (const { server } of this.#draining) server.advance(now)
    this.#draining = this.#draining.filter(({ server }) => server.running > 0)
    if (isDue(scrapeInterval, 0.5)) {
      for (const replica of this.#ready) replica.scrape(now)
      for (const [group, hpa] of this.#hpas) hpa.scraped = group.decided ?? hpa.scraped
    }
    if (isDue(evaluationInterval, 0)) {
      this.#scaler(this.#groups, now)
      if (this.#isDirect)
        for (const group of this.#groups) this.#scale(group, group.decided ?? group.replicas.length, now)
    }
    if (!this.#isDirect && isDue(hpaSyncPeriod, 0.95)) this.#syncHpas(now)
    this.#ready = []
    for (const { replicas } of this.#groups)
      for (const each of replicas) if (each.readyAt <= now) this.#ready.push(each)
  }

  #syncHpas(now: number): void {
    for (const [group, hpa] of this.#hpas) {
      hpa.recent = [
        ...hpa.recent.filter(({ at }) => now - at < this.#fleet.hpaScaleDownWindow),
        { at: now, replicas: hpa.scraped },
      ]
      const highest = Math.max(...hpa.recent.map(({ replicas }) => replicas))
      this.#scale(group, Math.max(hpa.scraped, Math.min(group.replicas.length, highest)), now)
    }
  }

  #scale(group: Group, wanted: number, now: number): void {
    if (wanted === group.replicas.length) return
    this.scalings++
    this.#grow(group, wanted, now + group.variant.loadTime)
    // The youngest go first, as in a ReplicaSet.
    this.#draining.push(...group.replicas.splice(wanted))
  }

  #grow({ variant, replicas }: Group, wanted: number, readyAt: number): void {
    while (replicas.length < wanted)
      replicas.push(new Replica(`${variant.name}-${this.#pods++}`, variant, readyAt, this.#listener))
  }
}
