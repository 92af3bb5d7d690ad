import type { Read } from '../protocol/result.ts'
import { MultiMap } from '../support/collections.ts'
import type { Change } from './tracked.ts'

/** The reads of one kind in one namespace, or across them all. A list is filed under an empty name. */
interface Shelf {
  readonly kind: string
  readonly namespace: string | undefined
  readonly keysByName: MultiMap<string>
}

const shelfId = (kind: string, namespace = ''): string => `${kind} ${namespace}`

/** Which keys have read an object, or a list that may hold it. A bridge has one entry here for every read. */
export class Readers {
  readonly #shelves = new Map<string, Shelf>()

  get size(): number {
    return [...this.#shelves.values()].reduce((sum, { keysByName }) => sum + keysByName.size, 0)
  }

  /** Returns the read to keep: an equal one that shares its kind's and its namespace's text with all the others. */
  add(key: string, read: Read): Read {
    const { kind, namespace, name } = read
    const shelf = this.#shelves.get(shelfId(kind, namespace)) ?? { kind, namespace, keysByName: new MultiMap() }
    if (shelf.keysByName.size === 0) this.#shelves.set(shelfId(kind, namespace), shelf)
    shelf.keysByName.add(name ?? '', key)
    return namespace ? { ...read, kind: shelf.kind, namespace: shelf.namespace } : { ...read, kind: shelf.kind }
  }

  delete(key: string, { kind, namespace, name }: Read): void {
    const shelf = this.#shelves.get(shelfId(kind, namespace))
    shelf?.keysByName.delete(name ?? '', key)
    if (shelf?.keysByName.size === 0) this.#shelves.delete(shelfId(kind, namespace))
  }

  of({ kind, namespace, name }: Change): string[] {
    const near = this.#shelves.get(shelfId(kind, namespace))?.keysByName
    const everywhere = this.#shelves.get(shelfId(kind))?.keysByName
    return [...(near?.get(name) ?? []), ...(near?.get('') ?? []), ...(everywhere?.get('') ?? [])]
  }
}
