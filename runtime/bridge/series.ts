import { isDeepStrictEqual } from 'node:util'
import type { Sample } from '../protocol/result.ts'

/** The gauges and counters that functions reported, each held under the key that reported it. */
export class SeriesStore {
  readonly #gauges = new Map<string, readonly Sample[]>()
  readonly #counters = new Map<string, Map<string, Sample>>()
  /** Told whenever the gauges differ from before. */
  onGaugesChanged: () => void = () => {}

  /** By `FUNCTION KEY`. */
  get gauges(): ReadonlyMap<string, readonly Sample[]> {
    return this.#gauges
  }

  *counters(): Generator<Sample> {
    for (const series of this.#counters.values()) yield* series.values()
  }

  keysOf(functionName: string): string[] {
    const prefix = `${functionName} `
    return [...this.#gauges.keys()]
      .filter((owner) => owner.startsWith(prefix))
      .map((owner) => owner.slice(prefix.length))
  }

  /** Takes over an earlier leader's gauges, for the functions that still exist. */
  restore(saved: ReadonlyMap<string, readonly Sample[]>, functionNames: readonly string[]): void {
    for (const [owner, samples] of saved) {
      if (functionNames.includes(owner.slice(0, owner.indexOf(' ')))) this.#gauges.set(owner, samples)
    }
  }

  /** @param gauges Replace the key's gauges; `undefined` leaves them. */
  record(
    functionName: string,
    key: string,
    gauges: readonly Sample[] | undefined,
    increments: readonly Sample[],
  ): void {
    const owner = `${functionName} ${key}`
    if (gauges && !isDeepStrictEqual(this.#gauges.get(owner) ?? [], gauges)) {
      if (gauges.length > 0) this.#gauges.set(owner, gauges)
      else this.#gauges.delete(owner)
      this.onGaugesChanged()
    }
    for (const sample of increments) {
      const series = this.#counters.get(owner) ?? new Map<string, Sample>()
      const id = JSON.stringify([sample.name, sample.labels])
      series.set(id, { ...sample, value: (series.get(id)?.value ?? 0) + sample.value })
      this.#counters.set(owner, series)
    }
  }

  drop(functionName: string, key: string): void {
    this.record(functionName, key, [], [])
    this.#counters.delete(`${functionName} ${key}`)
  }
}
