import { getHeapStatistics } from 'node:v8'
import { LRUCache } from 'lru-cache'
import type { Kind } from '../../api/kind.ts'
import { KubeClient } from '../../kube/client.ts'
import type { KubeObject } from '../../kube/objects.ts'
import { childId } from '../../protocol/run-event.ts'
import { DOCUMENT_LABEL } from '../../state/document.ts'
import { withDeadline } from '../../util/deadline.ts'
import { messageOf } from '../../util/errors.ts'
import { LIMITS, TooLargeError } from '../../util/limits.ts'
import type { Host } from '../run/host.ts'

/** A child as it was stored at one version. */
export interface KnownChild {
  readonly object: KubeObject
  /** The digest of an apply that is known to leave this version as it is. */
  readonly request?: string | undefined
}

interface Entry {
  readonly epoch: string
  readonly version: string
  /** As text, so that every reader gets a copy, and its size is known. */
  readonly json: string
  readonly request: string | undefined
}

const BYTES_AROUND_AN_ENTRY = 300
/** Runs wait for a list, and go on with what it has brought by then. */
const LIST_MS = 10_000
const MAX_LISTS = 10_000

/**
 * The children that one function server has seen. An entry is used only at a version that the bridge names, so it can
 * be missing but never wrong, and losing all of them costs only reads.
 */
export class ChildCache {
  readonly #host: Host
  readonly #entries = new LRUCache<string, Entry>({
    maxSize: Math.min(LIMITS.childCacheBytes, Math.floor(getHeapStatistics().heap_size_limit / 16)),
    sizeCalculation: ({ json }) => json.length + BYTES_AROUND_AN_ENTRY,
  })
  readonly #lists = new LRUCache<string, Promise<void>>({ maxSize: MAX_LISTS, sizeCalculation: () => 1 })

  constructor(host: Host) {
    this.#host = host
  }

  has(id: string, epoch: string, version: string): boolean {
    const entry = this.#entries.get(id)
    return entry?.epoch === epoch && entry.version === version
  }

  get(id: string, epoch: string, version: string): KnownChild | undefined {
    const entry = this.has(id, epoch, version) ? this.#entries.get(id) : undefined
    return entry && { object: JSON.parse(entry.json) as KubeObject, request: entry.request }
  }

  /** Returns the child with all that is known of that version. */
  put(kind: Kind, epoch: string, child: KnownChild): KnownChild {
    const { object, request } = child
    const [id, version] = [childId(kind.id, object.metadata), object.metadata.resourceVersion]
    if (!request && this.has(id, epoch, version)) return { object, request: this.#entries.get(id)?.request }
    this.#entries.set(id, { epoch, version, json: JSON.stringify(object), request })
    return child
  }

  /** Lists the objects that the set has applied, once in each epoch. It never fails: what is missing is read by name. */
  fill(kind: Kind, epoch: string, namespace: string | undefined): Promise<void> {
    const id = `${epoch} ${namespace ?? ''}`
    const filled =
      this.#lists.get(id) ??
      this.#list(kind, epoch, namespace).catch((error: unknown) =>
        this.#host.log.debug({ kind: kind.id, error: messageOf(error) }, 'some children will be read one by one'),
      )
    this.#lists.set(id, filled)
    return filled
  }

  async #list(kind: Kind, epoch: string, namespace: string | undefined): Promise<void> {
    const { send, set, clock } = this.#host
    const { maxSize } = this.#entries
    let bytes = 0
    const keep = (object: KubeObject): void => {
      const { metadata } = object
      if (!metadata.managedFields?.some(({ manager }) => manager?.startsWith(`${set.name}/`))) return
      this.put(kind, epoch, { object })
      bytes += this.#entries.info(childId(kind.id, metadata))?.size ?? 0
      // More would push out the children whose keys run first.
      if (bytes > 0.9 * maxSize) throw new TooLargeError('the list', maxSize)
    }
    await withDeadline({ clock, ms: LIST_MS, what: 'the list' }, (signal) =>
      new KubeClient(send, set.name)
        .until(signal)
        .collect(kind, { namespace, labelSelector: `!${DOCUMENT_LABEL}` }, keep),
    )
  }
}
