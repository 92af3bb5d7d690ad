import { isUnderWay } from './events.ts'
import type { Fleet } from './fleet.ts'
import { Hpa } from './hpa.ts'
import type { Request } from './load.ts'
import type { Monitoring, Scaler } from './policies.ts'
import type { Replica } from './replica.ts'
import { type Router, routerFor } from './routing.ts'
import type { Listener } from './server.ts'
import { Workload } from './workload.ts'

/** A fleet with its router, Prometheus and HPAs, moved on one second at a time. */
export class Cluster {
  scalings = 0
  /** The requests that the endpoint picker holds while no replica is ready. */
  readonly held: Request[] = []
  readonly #fleet: Fleet
  readonly #scaler: Scaler
  readonly #router: Router
  readonly #isDirect: boolean
  readonly #workloads: Workload[]
  readonly #hpas: Hpa[]
  readonly #monitoring: Monitoring = { isDown: false, watchedSince: 0, busyAt: Number.NEGATIVE_INFINITY }
  #ready: Replica[] = []
  #draining: Replica[] = []
  #hasHadRequest = false

  constructor(fleet: Fleet, scaler: Scaler, isDirect: boolean, listener: Listener) {
    this.#fleet = fleet
    this.#scaler = scaler
    this.#router = routerFor(fleet.routing)
    this.#isDirect = isDirect
    this.#workloads = fleet.variants.map((variant) => new Workload(variant, fleet.events, listener))
    this.#hpas = this.#workloads.map((workload) => new Hpa(workload, fleet))
  }

  /** Every replica that holds GPUs: loading, serving or draining. */
  get replicas(): Replica[] {
    const all = this.#draining.slice()
    for (const { replicas } of this.#workloads) for (const each of replicas) if (each.hasNode) all.push(each)
    return all
  }

  route(request: Request): void {
    const best = this.#router(this.#ready)
    this.#hasHadRequest = true
    if (best) best.server.submit(request)
    else this.held.push(request)
  }

  tick(now: number): void {
    const { scrapeInterval, evaluationInterval, hpaSyncPeriod } = this.#fleet
    // The three loops are out of step, as they are in a cluster.
    const isDue = (period: number, phase: number): boolean => now % period === Math.floor(phase * period)
    for (const { server } of this.#ready) server.advance(now)
    for (const { server } of this.#draining) server.advance(now)
    this.#draining = this.#draining.filter(({ server }) => server.running > 0)
    const isUp = this.#isPrometheusUp(now)
    if (isUp && isDue(scrapeInterval, 0.5)) this.#scrape(now)
    if (isDue(evaluationInterval, 0)) {
      this.#scaler(this.#workloads, now, this.#monitoring)
      for (const each of this.#workloads)
        if (this.#isDirect || each.spec === 0) this.#scale(each, each.decided ?? each.spec)
    }
    if (isUp && !this.#isDirect && isDue(hpaSyncPeriod, 0.95))
      for (const hpa of this.#hpas) this.#scale(hpa.workload, hpa.sync(now))
    if (this.held.length > 0) this.#scaleFromZero()
    this.#ready = []
    for (const workload of this.#workloads) {
      this.#draining.push(...workload.reconcile(now).filter(({ hasNode }) => hasNode))
      for (const each of workload.replicas) if (each.readyAt <= now) this.#ready.push(each)
    }
    if (this.held.length === 0 || this.#ready.length === 0) return
    for (const { server } of this.#ready) server.advance(now)
    for (const request of this.held.splice(0)) this.route(request)
  }

  #isPrometheusUp(now: number): boolean {
    const outage = this.#fleet.events.find((event) => event.type === 'prometheusOutage' && isUnderWay(event, now))
    const monitoring = this.#monitoring
    monitoring.isDown = outage !== undefined
    if (outage?.type !== 'prometheusOutage') return true
    monitoring.watchedSince = now
    if (outage.losesData) {
      monitoring.busyAt = Number.NEGATIVE_INFINITY
      this.#hasHadRequest = false
      for (const replica of this.replicas) replica.forgetScrapes()
    }
    return false
  }

  #scrape(now: number): void {
    for (const replica of this.#ready) replica.scrape(now)
    for (const hpa of this.#hpas) hpa.scrape()
    if (this.#hasHadRequest || this.#ready.some(({ server }) => server.running > 0)) this.#monitoring.busyAt = now
    this.#hasHadRequest = false
  }

  #scaleFromZero(): void {
    if (this.#workloads.some(({ spec }) => spec > 0)) return
    const [cheapest] = this.#hpas.toSorted((a, b) => a.workload.variant.cost - b.workload.variant.cost)
    if (!cheapest) return
    cheapest.workload.decided = 1
    this.#scale(cheapest.workload, 1)
  }

  #scale(workload: Workload, wanted: number): void {
    if (wanted === workload.spec) return
    this.scalings++
    // KEDA's scale-in is paused after a scale from zero, until the new gauge has been read.
    if (workload.spec === 0) this.#hpas.find((hpa) => hpa.workload === workload)?.scrape()
    workload.spec = wanted
  }
}
