import type { Prometheus, RangeSeries } from 'ebbtide/prometheus'

/** Steps of time. Each is queried at its end, and looks back over itself. */
export interface Grid {
  readonly fromMs: number
  readonly stepMs: number
  readonly count: number
}

export type Labels = RangeSeries['labels']

/** Far below Prometheus's 11,000, so that a page for hundreds of Pods also fits the limits on time and size. */
const PAGE_STEPS = 1440

/** Runs range queries in pages, and keeps what Prometheus warned of. */
export class Scanner {
  readonly warnings = new Set<string>()
  readonly #client: Pick<Prometheus, 'queryRange'>

  constructor(client: Pick<Prometheus, 'queryRange'>) {
    this.#client = client
  }

  /** `visitorOf` is asked once for each series of each page, and what it returns hears that series' finite values. */
  async scan(
    promql: string,
    { fromMs, stepMs, count }: Grid,
    visitorOf: (labels: Labels) => ((step: number, value: number) => void) | undefined,
  ): Promise<void> {
    for (let first = 0; first < count; first += PAGE_STEPS) {
      const last = Math.min(count, first + PAGE_STEPS) - 1
      const range = { startMs: fromMs + (first + 1) * stepMs, endMs: fromMs + (last + 1) * stepMs, stepMs }
      const { series, warnings } = await this.#client.queryRange(promql, range)
      for (const warning of warnings) this.warnings.add(warning)
      for (const { labels, samples } of series) {
        const visit = visitorOf(labels)
        for (const { atMs, value } of visit ? samples : []) {
          // A caching frontend moves the steps back to multiples of their length.
          const step = Math.ceil((atMs - fromMs) / stepMs) - 1
          if (step >= first && step <= last && Number.isFinite(value)) visit?.(step, value)
        }
      }
    }
  }
}
