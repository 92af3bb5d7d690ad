import type { Metadata, ObjectRef } from '../../kube/objects.ts'
import type { Requirement } from '../../kube/selector.ts'
import { collapseReads, type Read, readId, type Write } from '../../protocol/result.ts'

/** A write that is left out of the reply only triggers the key once more. */
const MAX_WRITES = 2000

/** What one run read and wrote. The reads become the key's subscriptions; the writes are kept from triggering it. */
export class Ledger {
  readonly #reads = new Map<string, Read>()
  readonly #writes: Write[] = []

  get reads(): Read[] {
    return collapseReads([...this.#reads.values()])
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
    if (!this.#reads.has(readId(read))) this.#reads.set(readId(read), read)
    return (version) => {
      read.version = version
    }
  }

  listing(kind: string, namespace: string | undefined, selector: Requirement[]): void {
    const read: Read = { kind, namespace, selector: selector.length > 0 ? selector : undefined }
    this.#reads.set(readId(read), read)
  }

  /** For a create, or a write that was conditional on `basedOn`: no other writer's change can be in the new version. */
  wrote(kind: string, { namespace, name, resourceVersion }: Metadata, basedOn?: string): void {
    if (resourceVersion !== basedOn) this.#writes.push({ kind, namespace, name, version: resourceVersion })
  }

  deleted(kind: string, { namespace, name, uid }: Metadata, { triggers }: { readonly triggers: boolean }): void {
    this.#writes.push({ kind, namespace, name, removed: triggers ? undefined : uid })
  }
}
