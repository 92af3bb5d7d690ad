import { groupBy } from 'ebbtide'
import type { Variant } from '../facts/variant.ts'
import { sum } from './capacity.ts'
import { DAY_MS, hasLearned, type Moment, type Notes, subjectOf } from './memory.ts'

const HISTORY_LENGTH = 10

function historyKey({ modelID, target }: Variant, avgOut: number): string {
  const length = avgOut < 100 ? 'short' : avgOut < 500 ? 'medium' : 'long'
  return `${target.accelerator}/${target.gpus}/${length}/${modelID}`
}

function twinKey({ modelID, target: { accelerator, gpus, engine } }: Variant): string {
  return JSON.stringify([modelID, accelerator, gpus, { ...engine, maxSequences: undefined }])
}

/**
 * What the token analyzer knows and finds out in one cycle. A repeated tick is shown what the first one started from,
 * and what it finds is not kept, so it decides the same and learns nothing twice.
 */
export class TokenLearning {
  readonly #notes: Notes
  readonly #moment: Moment
  readonly #variants: readonly Variant[]
  readonly #histories = new Map<string, number[]>()
  readonly #capacities = new Map<Variant, number>()
  #twins: Map<string, Variant[]> | undefined

  /** @param variants The whole fleet, parked variants too, by model and name. */
  constructor(notes: Notes, variants: readonly Variant[], moment: Moment) {
    this.#notes = notes
    this.#variants = variants
    this.#moment = moment
  }

  /** The tokens at which such replicas have begun to queue, if any has. */
  saturatesAt(variant: Variant, avgOut: number): number | undefined {
    const values = this.#history(historyKey(variant, avgOut))
    return values.length === 0 ? undefined : Math.trunc(sum(values, (value) => value) / values.length)
  }

  noteSaturation(variant: Variant, avgOut: number, usedTokens: number): void {
    const key = historyKey(variant, avgOut)
    this.#histories.set(key, [...this.#history(key), usedTokens].slice(-HISTORY_LENGTH))
  }

  /** 0 when none was learned. */
  capacityOf(variant: Variant): number {
    const stored = this.#notes.capacities.get(variant.id)
    const known = stored && (hasLearned(stored, this.#moment) ? stored.before : stored.tokens)
    return this.#capacities.get(variant) ?? known ?? 0
  }

  noteCapacity(variant: Variant, tokens: number): void {
    this.#capacities.set(variant, tokens)
  }

  /** The learned capacity of the first variant, in any namespace, that runs the same model in the same way, or 0. */
  twinOf(variant: Variant): number {
    this.#twins ??= groupBy(this.#variants, twinKey)
    const twin = this.#twins.get(twinKey(variant))?.find((other) => this.capacityOf(other) > 0)
    return twin ? this.capacityOf(twin) : 0
  }

  /** Writes what was found out to the notes. Call it once, after the last model. */
  commit(): void {
    const { histories, capacities } = this.#notes
    const { now } = this.#moment
    for (const [key, values] of this.#histories) {
      const stored = histories.get(key)
      if (!stored || !hasLearned(stored, this.#moment))
        histories.set(key, { at: now, values, before: stored?.values ?? [] })
    }
    for (const [variant, tokens] of this.#capacities) {
      const stored = capacities.get(variant.id)
      // An unchanged value is renewed daily, so that a steady fleet writes nothing and yet forgets nothing.
      if (stored && (hasLearned(stored, this.#moment) || (stored.tokens === tokens && now - stored.at < DAY_MS)))
        continue
      capacities.set(variant.id, { at: now, subject: subjectOf(variant), tokens, before: stored?.tokens ?? 0 })
    }
  }

  #history(key: string): readonly number[] {
    const stored = this.#notes.histories.get(key)
    return (
      this.#histories.get(key) ?? (stored && (hasLearned(stored, this.#moment) ? stored.before : stored.values)) ?? []
    )
  }
}
