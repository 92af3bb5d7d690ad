import type { Kind } from '../../api/kind.ts'
import { kindsFor } from '../../api/kinds-used.ts'
import type { KubeObject, ObjectRef } from '../../kube/objects.ts'
import { isSecretKind } from '../../kube/secret-values.ts'
import { type ChildHint, childId, type RunRequest } from '../../protocol/run-event.ts'
import type { Run } from '../run/run.ts'
import type { ChildCache, KnownChild } from './child-cache.ts'

/** Bounds the burst of requests, and the waste in a run that applies only some of its children. */
const MAX_READ_AHEAD = 8

/** What one run can tell of its children without reading each as it comes to it. */
export class KnownChildren {
  readonly #run: Run
  readonly #cache: ChildCache
  readonly #hints: ReadonlyMap<string, ChildHint> | undefined
  readonly #watches: NonNullable<RunRequest['watches']>
  /** By `childId`. `undefined` stands for a child that is absent or could not be read. */
  #readAhead: Promise<ReadonlyMap<string, Promise<KnownChild | undefined>>> | undefined

  constructor(run: Run, cache: ChildCache, { children, watches }: Pick<RunRequest, 'children' | 'watches'>) {
    this.#run = run
    this.#cache = cache
    this.#hints = children && new Map(children.map((hint) => [childId(hint.kind, hint), hint]))
    // A dry run's answers show changes that were not stored, under the version that is.
    this.#watches = (!run.host.dryRun && watches) || {}
  }

  /** The bridge has not seen it, which is no proof that it does not exist. */
  isNew(kind: Kind, ref: ObjectRef): boolean {
    return this.#hints?.has(childId(kind.id, ref)) === false
  }

  /** The child as the bridge last saw it, or as it was a moment ago. It subscribes to nothing, and cannot fail. */
  async recall(kind: Kind, ref: ObjectRef): Promise<KnownChild | undefined> {
    const id = childId(kind.id, ref)
    const hint = this.#hints?.get(id)
    if (!hint) return undefined
    this.#readAhead ??= this.#fill().then(() => this.#startReads())
    const known = await ((await this.#readAhead).get(id) ?? this.#cached(id, hint))
    return known && this.#run.ledger.agrees(kind.id, known.object.metadata) ? known : undefined
  }

  /** Takes what the API server has just answered. */
  note(kind: Kind, object: KubeObject, request?: string): KnownChild {
    const epoch = this.#watches[kind.id]?.epoch
    return epoch ? this.#cache.put(kind, epoch, { object, request }) : { object, request }
  }

  #cached(id: string, { kind, version }: ChildHint): KnownChild | undefined {
    const epoch = this.#watches[kind]?.epoch
    return epoch && version ? this.#cache.get(id, epoch, version) : undefined
  }

  #missing(): ChildHint[] {
    const isCached = ([id, { kind, version }]: [string, ChildHint]): boolean =>
      version !== undefined && this.#cache.has(id, this.#watches[kind]?.epoch ?? '', version)
    return [...(this.#hints ?? [])].flatMap((entry) => (isCached(entry) ? [] : entry[1]))
  }

  async #fill(): Promise<void> {
    const { declaration, key, host } = this.#run
    const lists = kindsFor(declaration, 'own').flatMap((kind) => {
      const { epoch, list } = this.#watches[kind.id] ?? {}
      // A list of Secrets would bring everybody's into this process.
      if (!epoch || !list || isSecretKind(kind) || !this.#missing().some((hint) => hint.kind === kind.id)) return []
      return this.#cache.fill(kind, epoch, list === 'namespace' ? key.namespace : host.watchNamespace)
    })
    await Promise.all(lists)
  }

  /** So that applying the children need not wait for one read after another. */
  #startReads(): Map<string, Promise<KnownChild | undefined>> {
    const { declaration, kube } = this.#run
    const reads = new Map<string, Promise<KnownChild | undefined>>()
    for (const hint of this.#missing().slice(0, MAX_READ_AHEAD)) {
      const kind = kindsFor(declaration, 'own').find(({ id }) => id === hint.kind)
      if (!kind) continue
      const read = kube.get(kind, hint).then(
        (child) => child && this.note(kind, child),
        () => undefined,
      )
      reads.set(childId(kind.id, hint), read)
    }
    return reads
  }
}
