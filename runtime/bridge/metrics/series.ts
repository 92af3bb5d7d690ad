import { isDeepStrictEqual } from 'node:util'
import type { MetricDescription } from '../../protocol/description.ts'
import type { Sample } from '../../protocol/result.ts'
import { MultiMap } from '../../util/collections.ts'

export type Gauge = Sample & { readonly held?: boolean }

const idOf = ({ name, labels }: Sample): string => JSON.stringify([name, labels])

interface GaugeLink {
  readonly counter: string
  readonly gauge: string
  readonly labels: readonly string[]
}

/** The gauges and counters that functions reported, each held under the key that reported it. */
export class SeriesStore {
  readonly #gauges = new Map<string, readonly Gauge[]>()
  /** Several keys may add to one series. It must not go down when one of them goes, so it goes with the last. */
  readonly #counters = new Map<string, { total: Sample; readonly owners: Set<string> }>()
  readonly #countedBy = new MultiMap<string>()
  /** Told whenever a key's gauges to save differ from before. */
  onGaugesChanged: (owner: string) => void = () => {}
  /** For the counters that go with a gauge: the keys that report each subject, and the series that count it. */
  readonly #links: readonly GaugeLink[]
  readonly #reporters = new MultiMap<string>()
  readonly #dependents = new MultiMap<string>()
  readonly #unsaved: ReadonlySet<string>

  constructor(metrics: readonly MetricDescription[] = []) {
    this.#unsaved = new Set(metrics.flatMap(({ name, saved }) => (saved === false ? name : [])))
    this.#links = metrics.flatMap(({ type, name, goesWith }) =>
      goesWith && type === 'counter' ? { counter: name, gauge: goesWith.name, labels: goesWith.labels } : [],
    )
  }

  /** By `FUNCTION KEY`. */
  get gauges(): ReadonlyMap<string, readonly Sample[]> {
    return this.#gauges
  }

  gaugesToSave(owner: string): readonly Sample[] {
    return this.#savedAmong(this.#gauges.get(owner) ?? [])
  }

  #savedAmong(gauges: readonly Gauge[]): readonly Gauge[] {
    return this.#unsaved.size === 0 ? gauges : gauges.filter(({ name }) => !this.#unsaved.has(name))
  }

  *counters(): Generator<Sample> {
    for (const { total } of this.#counters.values()) yield total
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
      if (functionNames.includes(owner.slice(0, owner.indexOf(' ')))) this.#set(owner, samples)
    }
  }

  /** @param gauges Replace the key's gauges, apart from held ones that are not among them; `undefined` leaves all. */
  record(functionName: string, key: string, gauges: readonly Gauge[] | undefined, increments: readonly Sample[]): void {
    const owner = `${functionName} ${key}`
    if (gauges) {
      const held = this.#gauges.get(owner)?.filter((old) => old.held && !gauges.some((set) => idOf(set) === idOf(old)))
      this.#replace(owner, [...gauges, ...(held ?? [])])
    }
    for (const sample of increments) {
      const id = idOf(sample)
      const { total, owners = new Set<string>() } = this.#counters.get(id) ?? {}
      this.#counters.set(id, {
        total: { ...sample, value: (total?.value ?? 0) + sample.value },
        owners: owners.add(owner),
      })
      this.#countedBy.add(owner, id)
      for (const subject of this.#subjectsOf('counter', [sample])) this.#dependents.add(subject, id)
    }
  }

  #replace(owner: string, gauges: readonly Gauge[]): void {
    const before = this.#gauges.get(owner) ?? []
    if (isDeepStrictEqual(before, gauges)) return
    this.#set(owner, gauges)
    if (!isDeepStrictEqual(this.#savedAmong(before), this.#savedAmong(gauges))) this.onGaugesChanged(owner)
  }

  #set(owner: string, gauges: readonly Gauge[]): void {
    const before = this.#subjectsOf('gauge', this.#gauges.get(owner) ?? [])
    if (gauges.length > 0) this.#gauges.set(owner, gauges)
    else this.#gauges.delete(owner)
    for (const subject of before) this.#reporters.delete(subject, owner)
    for (const subject of this.#subjectsOf('gauge', gauges)) this.#reporters.add(subject, owner)
    for (const subject of before.filter((each) => [...this.#reporters.get(each)].length === 0)) {
      for (const id of [...this.#dependents.get(subject)]) this.#forget(id)
    }
  }

  #subjectsOf(side: 'counter' | 'gauge', samples: readonly Sample[]): string[] {
    return this.#links.flatMap((link) =>
      samples
        .filter(({ name }) => name === link[side])
        .map(({ labels }) => JSON.stringify([link.counter, link.labels.map((label) => labels[label])])),
    )
  }

  #forget(id: string): void {
    const counter = this.#counters.get(id)
    if (!counter) return
    for (const owner of counter.owners) this.#countedBy.delete(owner, id)
    for (const subject of this.#subjectsOf('counter', [counter.total])) this.#dependents.delete(subject, id)
    this.#counters.delete(id)
  }

  drop(functionName: string, key: string): void {
    const owner = `${functionName} ${key}`
    this.#replace(owner, [])
    for (const id of [...this.#countedBy.get(owner)]) {
      this.#countedBy.delete(owner, id)
      const owners = this.#counters.get(id)?.owners
      if (owners?.delete(owner) && owners.size === 0) this.#forget(id)
    }
  }
}
