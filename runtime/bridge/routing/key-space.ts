import type { KindRef } from '../../kube/kind-ref.ts'
import type { ObjectRef } from '../../kube/objects.ts'
import { type FunctionDescription, keyKinds, type WatchedKind } from '../../protocol/description.ts'
import { keyFromId, keyId } from '../../protocol/key.ts'
import type { ObjectIndex } from '../watch/object-index.ts'
import { isSelected, type Tracked } from '../watch/tracked.ts'

/** A kind's index, once it has been listed. */
export type IndexOf = (kind: KindRef) => ObjectIndex | undefined

export const NAMESPACE: KindRef = { apiVersion: 'v1', kind: 'Namespace', plural: 'namespaces', namespaced: false }

/** A function that runs per namespace and names no kinds has a key for each Namespace, provided that it reads them. */
export function isForEveryNamespace({ keys }: FunctionDescription): boolean {
  return keys.form === 'namespace' && keys.kinds.length === 0
}

/** Which keys a function has right now, going by the watched objects. */
export class KeySpace {
  readonly #function: FunctionDescription
  readonly #indexOf: IndexOf

  constructor(description: FunctionDescription, indexOf: IndexOf) {
    this.#function = description
    this.#indexOf = indexOf
  }

  all(): Set<string> {
    const { keys } = this.#function
    if (keys.form === 'single' || keys.form === 'schedule') return new Set([keyId({})])
    if (isForEveryNamespace(this.#function)) {
      return new Set([...(this.#indexOf(NAMESPACE)?.refs() ?? [])].map(({ name }) => keyId({ namespace: name })))
    }
    const refs = keyKinds(keys).flatMap((kind) => [...(this.#indexOf(kind)?.refs(this.#counts(kind)) ?? [])])
    return new Set(refs.map((ref) => keyId(keys.form === 'object' ? ref : { namespace: ref.namespace })))
  }

  /** `false` only when that is certain, so never before the first list. */
  mayHave(key: string): boolean {
    const { keys } = this.#function
    if (keys.form === 'single' || keys.form === 'schedule') return true
    const ref = refOf(key)
    if (isForEveryNamespace(this.#function)) {
      const index = this.#indexOf(NAMESPACE)
      return !index || index.get({ name: ref.namespace ?? '' }) !== undefined
    }
    return keyKinds(keys).some((kind) => {
      const index = this.#indexOf(kind)
      const counts = this.#counts(kind)
      return !index || (keys.form === 'object' ? counts(index.get(ref)) : index.hasAnyIn(ref.namespace, counts))
    })
  }

  hasAny(kind: WatchedKind): boolean {
    return this.#indexOf(kind)?.refs(this.#counts(kind)).next().done === false
  }

  #counts(kind: WatchedKind): (object: Tracked | undefined) => boolean {
    return (object) => isSelected(object, kind, this.#function.name)
  }
}

function refOf(key: string): ObjectRef {
  return { name: '', ...keyFromId(key) }
}
