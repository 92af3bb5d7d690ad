import type { ObjectRef } from '../../kube/objects.ts'
import { keyFromId, keyId } from '../../protocol/key.ts'
import { MultiMap } from '../../util/collections.ts'
import type { Change, Tracked } from './tracked.ts'

/** The objects of one kind as last seen, by namespace and by parent. */
export class ObjectIndex {
  /**
   * Names the list that the index was built from, while its watch works. Versions are unique only within one: a cluster
   * that is restored from a backup uses them again.
   */
  epoch: string | undefined
  readonly #kind: string
  readonly #byNamespace = new Map<string | undefined, Map<string, Tracked>>()
  readonly #byParent = new MultiMap<string>()

  constructor(kind: string) {
    this.#kind = kind
  }

  get size(): number {
    return [...this.#byNamespace.values()].reduce((sum, names) => sum + names.size, 0)
  }

  get({ namespace, name }: ObjectRef): Tracked | undefined {
    return this.#byNamespace.get(namespace)?.get(name)
  }

  hasAnyIn(namespace: string | undefined, counts: (object: Tracked) => boolean = () => true): boolean {
    for (const object of this.#byNamespace.get(namespace)?.values() ?? []) if (counts(object)) return true
    return false
  }

  *refs(counts: (object: Tracked) => boolean = () => true): Generator<ObjectRef> {
    for (const [namespace, names] of this.#byNamespace)
      for (const [name, object] of names) if (counts(object)) yield { namespace, name }
  }

  *countByNamespace(
    counts: (object: Tracked) => boolean,
  ): Generator<[namespace: string | undefined, { counted: number; all: number }]> {
    for (const [namespace, names] of this.#byNamespace)
      yield [namespace, { counted: [...names.values()].filter(counts).length, all: names.size }]
  }

  childrenOf(parentUid: string): ObjectRef[] {
    return [...this.#byParent.get(parentUid)].map((id) => ({ name: '', ...keyFromId(id) }))
  }

  /** Stores or removes one object, and says what changed. A new UID under an old name is a deletion and a creation. */
  put(ref: ObjectRef, after: Tracked | undefined): Change[] {
    const { namespace, name } = ref
    const before = this.get(ref)
    if (before && after && before.uid !== after.uid) return [...this.put(ref, undefined), ...this.put(ref, after)]
    if (before?.version === after?.version) return []
    if (before?.parent) this.#byParent.delete(before.parent.uid, keyId(ref))
    if (after?.parent) this.#byParent.add(after.parent.uid, keyId(ref))
    const names = this.#byNamespace.get(namespace) ?? new Map<string, Tracked>()
    if (after) names.set(name, after)
    else names.delete(name)
    if (names.size > 0) this.#byNamespace.set(namespace, names)
    else this.#byNamespace.delete(namespace)
    return [{ kind: this.#kind, namespace, name, before, after }]
  }

  /** Takes a complete list as the truth. */
  replace(listed: readonly (readonly [ObjectRef, Tracked])[]): Change[] {
    const present = new Set(listed.map(([ref]) => keyId(ref)))
    const vanished = [...this.refs()].filter((ref) => !present.has(keyId(ref)))
    return [
      ...vanished.flatMap((ref) => this.put(ref, undefined)),
      ...listed.flatMap(([ref, item]) => this.put(ref, item)),
    ]
  }
}
