import { crc32 } from 'node:zlib'
import type { Read } from '../../protocol/result.ts'
import { MultiMap } from '../../util/collections.ts'
import type { Change } from '../watch/tracked.ts'

const indexId = (kind: string, namespace = ''): string => `${kind} ${namespace}`

/** A small integer takes no memory of its own, as a name would. A list is filed under the empty name. */
const slotOf = (name = ''): number => crc32(name) | 0

/**
 * Which keys may have read an object, or a list that may hold it. A bridge has one entry here for every read. Two names
 * can share an entry, so all of a key's reads must be deleted together.
 */
export class Readers {
  /** For the reads of one kind in one namespace, or across them all. */
  readonly #indexes = new Map<string, MultiMap<number>>()

  get size(): number {
    return [...this.#indexes.values()].reduce((sum, index) => sum + index.size, 0)
  }

  add(key: string, { kind, namespace, name }: Read): void {
    const index = this.#indexes.get(indexId(kind, namespace)) ?? new MultiMap()
    if (index.size === 0) this.#indexes.set(indexId(kind, namespace), index)
    index.add(slotOf(name), key)
  }

  delete(key: string, { kind, namespace, name }: Read): void {
    const index = this.#indexes.get(indexId(kind, namespace))
    index?.delete(slotOf(name), key)
    if (index?.size === 0) this.#indexes.delete(indexId(kind, namespace))
  }

  of({ kind, namespace, name }: Change): string[] {
    const near = this.#indexes.get(indexId(kind, namespace))
    const everywhere = this.#indexes.get(indexId(kind))
    return [...(near?.get(slotOf(name)) ?? []), ...(near?.get(slotOf()) ?? []), ...(everywhere?.get(slotOf()) ?? [])]
  }
}
