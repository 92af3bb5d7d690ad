import { groupBy } from 'ebbtide'
import { z } from 'zod'
import {
  DAY_MS,
  hasLearned,
  keptFor,
  keptWhileUnchanged,
  type Section,
  subjectOf,
  WEEK_MS,
} from '../../../model/memory.ts'
import type { ServedVariant } from '../../../model/server.ts'
import { sum } from '../../../model/sum.ts'
import { idInKey, type Variant } from '../../../model/variant.ts'
import type { Cycle } from '../../policy.ts'

/* `at` is when an entry last learned, and `before` is what it held until then. */

const tokens = z.number().min(0)
const History = z.object({ at: z.number(), values: z.array(tokens), before: z.array(tokens) })
const Capacity = z.object({ at: z.number(), subject: z.string(), tokens, before: tokens })

/** The tokens in use on replicas that had a queue, by hardware, output length and model. */
export const histories: Section<z.output<typeof History>> = {
  name: 'histories',
  schema: History,
  carryOver: keptFor(DAY_MS),
}

/** The tokens that one replica can hold, by variant id. */
export const capacities: Section<z.output<typeof Capacity>> = {
  name: 'capacities',
  schema: Capacity,
  carryOver: keptWhileUnchanged(WEEK_MS),
}

const HISTORY_LENGTH = 10

function historyKey({ modelID, target }: Variant, avgOut: number): string {
  const length = avgOut < 100 ? 'short' : avgOut < 500 ? 'medium' : 'long'
  return `${target.accelerator}/${target.gpus}/${length}/${idInKey(modelID)}`
}

function twinKey({ modelID, target: { accelerator, gpus }, server: { limits } }: ServedVariant): string {
  return JSON.stringify([modelID, accelerator, gpus, limits.maxBatchedTokens, limits.kvTokens, limits.cacheLayout])
}

/**
 * The token policy's learned state in one cycle. A repeated tick gets the state that the first one started from, and
 * its updates are dropped, so it decides the same and learns nothing twice.
 */
export class TokenLearning {
  readonly #cycle: Cycle
  readonly #histories = new Map<string, number[]>()
  readonly #capacities = new Map<string, number>()
  #twins: Map<string, ServedVariant[]> | undefined

  constructor(cycle: Cycle) {
    this.#cycle = cycle
  }

  /** The tokens at which such replicas have begun to queue, if any has. */
  saturatesAt(variant: Variant, avgOut: number): number | undefined {
    const values = this.#history(historyKey(variant, avgOut))
    return values.length === 0 ? undefined : Math.trunc(sum(values, (value) => value) / values.length)
  }

  noteSaturation(variant: Variant, avgOut: number, usedTokens: number): void {
    const cycle = this.#cycle
    const key = historyKey(variant, avgOut)
    const values = [...this.#history(key), usedTokens].slice(-HISTORY_LENGTH)
    this.#histories.set(key, values)
    const stored = cycle.known(histories).get(key)
    if (!stored || !hasLearned(stored, cycle))
      cycle.notes(histories).set(key, { at: cycle.now, values, before: stored?.values ?? [] })
  }

  /** 0 when none was learned. */
  capacityOf({ id }: Variant): number {
    const stored = this.#cycle.known(capacities).get(id)
    const known = stored && (hasLearned(stored, this.#cycle) ? stored.before : stored.tokens)
    return this.#capacities.get(id) ?? known ?? 0
  }

  noteCapacity(variant: Variant, tokens: number): void {
    const cycle = this.#cycle
    this.#capacities.set(variant.id, tokens)
    const stored = cycle.known(capacities).get(variant.id)
    // An unchanged value is renewed daily, so that a steady fleet writes nothing and yet forgets nothing.
    const stands = stored && (hasLearned(stored, cycle) || (stored.tokens === tokens && cycle.now - stored.at < DAY_MS))
    const learned = { at: cycle.now, subject: subjectOf(variant), tokens, before: stored?.tokens ?? 0 }
    cycle.notes(capacities).set(variant.id, stands ? stored : learned)
  }

  /** The learned capacity of the first variant, in any namespace, that runs the same model in the same way, or 0. */
  twinOf(variant: ServedVariant): number {
    this.#twins ??= groupBy(this.#cycle.fleet, twinKey)
    const twin = this.#twins.get(twinKey(variant))?.find((other) => this.capacityOf(other) > 0)
    return twin ? this.capacityOf(twin) : 0
  }

  #history(key: string): readonly number[] {
    const stored = this.#cycle.known(histories).get(key)
    return (
      this.#histories.get(key) ?? (stored && (hasLearned(stored, this.#cycle) ? stored.before : stored.values)) ?? []
    )
  }
}
