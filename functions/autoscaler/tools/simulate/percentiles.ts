export type Percentiles = Readonly<Record<'p50' | 'p90' | 'p95' | 'p99', number>>

const EXACT_MS = 10_000
const STEPS = 1000
/** Reaches past a century. */
const BINS = EXACT_MS + 20 * STEPS

/** Durations, to the millisecond up to 10 s and within 0.1 % above that, in the same memory however many there are. */
export class Durations {
  readonly #counts = new Uint32Array(BINS)
  #total = 0

  add(seconds: number): void {
    const ms = 1000 * seconds
    const bin = Math.round(ms < EXACT_MS ? ms : Math.min(BINS - 1, EXACT_MS + STEPS * Math.log(ms / EXACT_MS)))
    this.#counts[bin] = (this.#counts[bin] ?? 0) + 1
    this.#total++
  }

  get percentiles(): Percentiles {
    return { p50: this.#at(0.5), p90: this.#at(0.9), p95: this.#at(0.95), p99: this.#at(0.99) }
  }

  #at(share: number): number {
    let left = Math.ceil(share * this.#total)
    const bin = this.#counts.findIndex((count) => {
      left -= count
      return left <= 0
    })
    return Math.round(bin < EXACT_MS ? bin : EXACT_MS * Math.exp((bin - EXACT_MS) / STEPS)) / 1000
  }
}
