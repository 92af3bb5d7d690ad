import type { Fleet } from './fleet.ts'
import type { Workload } from './workload.ts'

/** An HPA that follows a variant's gauge, with an `AverageValue` of 1. Like KEDA, it can go to zero. */
export class Hpa {
  readonly workload: Workload
  readonly #fleet: Fleet
  #scraped: number
  #recent: { at: number; replicas: number }[]

  constructor(workload: Workload, fleet: Fleet) {
    this.workload = workload
    this.#fleet = fleet
    this.#scraped = workload.spec
    this.#recent = [{ at: 0, replicas: workload.spec }]
  }

  scrape(): void {
    this.#scraped = this.workload.decided ?? this.#scraped
  }

  /** The replicas that it sets. */
  sync(now: number): number {
    const { hpaScaleDownWindow, hpaTolerance } = this.#fleet
    const { spec, replicas, variant } = this.workload
    // It divides by the Pods that exist, those of a rollout's surge among them.
    const isTolerated = Math.abs(this.#scraped - replicas.length) <= hpaTolerance * replicas.length
    const recommended = isTolerated ? Math.min(replicas.length, variant.maxReplicas) : this.#scraped
    this.#recent = [
      ...this.#recent.filter(({ at }) => now - at < hpaScaleDownWindow),
      { at: now, replicas: recommended },
    ]
    return spec && Math.max(recommended, Math.min(spec, Math.max(...this.#recent.map((each) => each.replicas))))
  }
}
