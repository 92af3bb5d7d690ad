import type { Read } from '../../protocol/result.ts'
import { MultiMap } from '../../util/collections.ts'
import type { Change } from '../watch/tracked.ts'

/** The reads of one kind in one namespace, or across them all. A list is filed under an empty name. */
interface KindIndex {
  readonly kind: string
  readonly namespace: string | undefined
  readonly keysByName: MultiMap<string>
}

const indexId = (kind: string, namespace = ''): string => `${kind} ${namespace}`

/** Which keys have read an object, or a list that may hold it. A bridge has one entry here for every read. */
export class Readers {
  readonly #indexes = new Map<string, KindIndex>()

  get size(): number {
    return [...this.#indexes.values()].reduce((sum, { keysByName }) => sum + keysByName.size, 0)
  }

  /** Returns the read to keep: an equal one that shares its kind's and its namespace's text with all the others. */
  add(key: string, read: Read): Read {
    const { kind, namespace, name } = read
    const index = this.#indexes.get(indexId(kind, namespace)) ?? { kind, namespace, keysByName: new MultiMap() }
    if (index.keysByName.size === 0) this.#indexes.set(indexId(kind, namespace), index)
    index.keysByName.add(name ?? '', key)
    return namespace ? { ...read, kind: index.kind, namespace: index.namespace } : { ...read, kind: index.kind }
  }

  delete(key: string, { kind, namespace, name }: Read): void {
    const index = this.#indexes.get(indexId(kind, namespace))
    index?.keysByName.delete(name ?? '', key)
    if (index?.keysByName.size === 0) this.#indexes.delete(indexId(kind, namespace))
  }

  of({ kind, namespace, name }: Change): string[] {
    const near = this.#indexes.get(indexId(kind, namespace))?.keysByName
    const everywhere = this.#indexes.get(indexId(kind))?.keysByName
    return [...(near?.get(name) ?? []), ...(near?.get('') ?? []), ...(everywhere?.get('') ?? [])]
  }
}
