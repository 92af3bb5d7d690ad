import type { Metadata, ObjectRef } from '../../kube/objects.ts'
import type { Requirement } from '../../kube/selector.ts'
import { collapseReads, MAX_READS_PER_KIND, type Read, readId, type Write } from '../../protocol/result.ts'

/** A write that is left out of the reply only triggers the key once more. */
const MAX_WRITES = 2000

/** A list that keeps more objects than this triggers the key for all, which bounds the reply and the bridge's memory. */
const MAX_KEPT = 10_000

const idOf = (kind: string, { namespace, name }: ObjectRef): string => readId({ kind, namespace, name })

/** What one run read and wrote. The reads become the key's subscriptions; the writes are kept from triggering it. */
export class Ledger {
  readonly #reads = new Map<string, Read>()
  readonly #writes: Write[] = []
  /** The version in which the run last saw each object, or `undefined` for one that is absent or in doubt. */
  readonly #latest = new Map<string, string | undefined>()
  readonly #listed = new Set<string>()
  /** For each list, how often it was read without a report of what was kept, and the UIDs that were reported. */
  readonly #kept = new Map<string, { unreported: number; readonly uids: Set<string> }>()
  readonly #children = new Set<string>()

  /**
   * A child triggers its parent whether or not it was read. So the reads of very many are cut short, where others are
   * widened to a whole kind, every object of which would then trigger the key.
   */
  get reads(): Read[] {
    const among = (isChild: boolean): Read[] =>
      [...this.#reads].flatMap(([id, read]) => (this.#children.has(id) === isChild ? read : []))
    if (this.#reads.size <= MAX_READS_PER_KIND) return [...this.#reads.values()]
    return [...collapseReads(among(false)), ...among(true).slice(0, MAX_READS_PER_KIND)]
  }

  get writes(): Write[] {
    return this.#writes.slice(0, MAX_WRITES)
  }

  /**
   * Call it before the request, so that a read which fails still subscribes. Only the first read of an object gives
   * its version: the run may have acted on that one, whatever it saw later.
   */
  reading(kind: string, { namespace, name }: ObjectRef): (version: string | undefined) => void {
    const read: Read = { kind, namespace, name }
    const id = readId(read)
    if (!this.#reads.has(id)) this.#reads.set(id, read)
    return (version) => {
      read.version = version
      this.#latest.set(id, version)
    }
  }

  /**
   * Returns the way to narrow the subscription to the objects that the run kept. That holds only if every read of the
   * same list in this run does so.
   */
  listing(kind: string, namespace: string | undefined, selector: Requirement[]): (uids: readonly string[]) => void {
    const read: Read = { kind, namespace, selector: selector.length > 0 ? selector : undefined }
    const id = readId(read)
    this.#reads.set(id, read)
    this.#listed.add(readId({ kind, namespace }))
    const kept = this.#kept.get(id) ?? { unreported: 0, uids: new Set<string>() }
    this.#kept.set(id, kept)
    kept.unreported++
    return (uids) => {
      for (const uid of uids) kept.uids.add(uid)
      if (--kept.unreported === 0 && kept.uids.size <= MAX_KEPT) this.#reads.set(id, { ...read, kept: [...kept.uids] })
    }
  }

  /** For a create, or a write that was conditional on `basedOn`: no other writer's change can be in the new version. */
  wrote(kind: string, { namespace, name, resourceVersion }: Metadata, basedOn?: string): void {
    this.#latest.set(idOf(kind, { namespace, name }), resourceVersion)
    if (resourceVersion !== basedOn) this.#writes.push({ kind, namespace, name, version: resourceVersion })
  }

  deleted(kind: string, { namespace, name, uid }: Metadata, { triggers }: { readonly triggers: boolean }): void {
    this.#latest.set(idOf(kind, { namespace, name }), undefined)
    this.#writes.push({ kind, namespace, name, removed: triggers ? undefined : uid })
  }

  /** The object is known to be a child of the key's. */
  owns(kind: string, ref: ObjectRef): void {
    this.#children.add(idOf(kind, ref))
  }

  /** Whether the run can have seen the object in no other version than this one. */
  agrees(kind: string, metadata: Metadata): boolean {
    const id = idOf(kind, metadata)
    if (this.#latest.has(id)) return this.#latest.get(id) === metadata.resourceVersion
    return ![metadata.namespace, undefined].some((namespace) => this.#listed.has(readId({ kind, namespace })))
  }
}
