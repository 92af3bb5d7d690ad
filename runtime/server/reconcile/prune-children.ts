import type { Kind } from '../../api/kind.ts'
import { kindsFor } from '../../api/kinds-used.ts'
import { isSameGroupKind } from '../../kube/kind-ref.ts'
import type { Metadata, ObjectRef } from '../../kube/objects.ts'
import { PARENT_ANNOTATION } from '../../protocol/names.ts'
import type { ChildHint } from '../../protocol/run-event.ts'
import { absentIfOptional, getStored } from '../run/reader.ts'
import type { Run } from '../run/run.ts'
import { patchMetadata } from '../run/writer.ts'
import { isOrphaning, removeWitness } from './orphan-witness.ts'
import { isChildOf } from './ownership.ts'
import type { Parent } from './parent.ts'
import { childId } from './read-ahead.ts'

/**
 * Reading one of these by name keeps it: its data cannot be made again, and authors write "apply it unless it exists".
 */
const KEPT_WHEN_READ = ['v1/Secret', 'v1/PersistentVolumeClaim']

/** Deletes those of one parent's children that a run no longer wants. */
export class ChildPruner {
  readonly #run: Run
  readonly #parent: Parent
  readonly #owned: readonly Kind[]
  readonly #hints: readonly ChildHint[] | undefined
  readonly #kept = new Set<string>()

  /** @param hints The children that the bridge knows of. Without them, the children are listed. */
  constructor(run: Run, parent: Parent, hints: readonly ChildHint[] | undefined) {
    this.#run = run
    this.#parent = parent
    this.#owned = kindsFor(run.declaration, 'own')
    this.#hints = hints
  }

  keep(kind: Kind, ref: ObjectRef): void {
    this.#kept.add(childId(kind.id, ref))
  }

  /** Notes that the function read an object by name. */
  noteRead(kind: Kind, ref: ObjectRef): void {
    if (KEPT_WHEN_READ.includes(kind.id)) this.keep(kind, ref)
  }

  async prune(): Promise<void> {
    await this.#deleteUnkept(this.#hints ?? (await this.#listChildren()))
    await this.#pruneRecorded()
  }

  /** Deletes or orphans the children that the garbage collector cannot know of. `true` when none of them is left. */
  async releaseRecorded(): Promise<boolean> {
    const [run, parent] = [this.#run, this.#parent]
    const recorded = parent.recordedChildren()
    const mayHaveWitness =
      recorded.length > 0 || (this.#owned.length > 0 && run.key.namespace && !run.host.watchNamespace)
    if (mayHaveWitness && (await isOrphaning(run, parent.object))) {
      for (const child of recorded) await this.#orphan(child)
      // Before the witness goes, or a run after a crash would take this for an ordinary delete.
      if (recorded.length > 0) await parent.forgetChildren(recorded)
      await removeWitness(run, parent.object)
      return true
    }
    this.#kept.clear()
    return this.#pruneRecorded()
  }

  /**
   * Deletes the children of a parent that stays, but is no longer selected. Secrets and volume claims beside it are left
   * to go with it, since a label is easily mistyped. `true` when no recorded child is left.
   */
  async releaseAll(): Promise<boolean> {
    this.#kept.clear()
    // The hints may lack a child of the last run, and no later run would prune it.
    const children = await this.#listChildren()
    await this.#deleteUnkept(children.filter(({ kind }) => !KEPT_WHEN_READ.includes(kind)))
    if (this.#parent.recordedChildren().length > 0) await removeWitness(this.#run, this.#parent.object)
    return this.#pruneRecorded()
  }

  /** A record keeps the version that it was written with. */
  #kindOf({ kind }: ChildHint): Kind | undefined {
    return this.#owned.find(({ id }) => id === kind) ?? this.#owned.find((each) => isSameGroupKind(kind, each))
  }

  async #orphan(child: ChildHint): Promise<void> {
    const kind = this.#kindOf(child)
    const stored = kind && (await getStored(this.#run, kind, child))
    if (!kind || !stored || !isChildOf(this.#parent.object, stored.metadata)) return
    await patchMetadata(this.#run, kind, stored, { annotations: { [PARENT_ANNOTATION]: null } })
  }

  async #pruneRecorded(): Promise<boolean> {
    const recorded = this.#parent.recordedChildren()
    const gone = await this.#deleteUnkept(recorded)
    if (gone.length > 0) await this.#parent.forgetChildren(gone)
    return gone.length === recorded.length
  }

  /** Returns those that no longer exist as children of this parent. */
  async #deleteUnkept(candidates: readonly ChildHint[]): Promise<ChildHint[]> {
    const run = this.#run
    const gone: ChildHint[] = []
    for (const candidate of candidates) {
      const kind = this.#kindOf(candidate)
      if (kind && this.#kept.has(childId(kind.id, candidate))) continue
      // Hints and records can be stale or forged, so the child itself is asked whose it is.
      const metadata = kind && (await getStored(run, kind, candidate))?.metadata
      if (!kind || !metadata || !isChildOf(this.#parent.object, metadata) || this.#isAnotherControllers(metadata)) {
        gone.push(candidate)
      } else if (!metadata.deletionTimestamp) {
        const { uid, resourceVersion } = metadata
        const result = await run.kube.delete(kind, metadata, { uid, resourceVersion })
        // One that lingers is removed later by someone else, and that must trigger the key.
        if (result !== 'absent') run.ledger.deleted(kind.id, metadata, { triggers: result === 'lingers' })
        if (result !== 'lingers') gone.push(candidate)
      }
    }
    return gone
  }

  async #listChildren(): Promise<ChildHint[]> {
    const { kube, key, host } = this.#run
    const query = { namespace: key.namespace ?? host.watchNamespace, metadataOnly: true }
    const lists = this.#owned
      .filter((kind) => kind.namespaced || !key.namespace)
      .map(async (kind) => {
        const objects = await kube.list(kind, query).catch(absentIfOptional(kind, []))
        return objects
          .filter(({ metadata }) => isChildOf(this.#parent.object, metadata))
          .map(({ metadata: { namespace, name } }) => ({ kind: kind.id, namespace, name }))
      })
    return (await Promise.all(lists)).flat()
  }

  /**
   * With a parent of another project's kind, such as an Ingress, other controllers' children have the same owner as
   * ours.
   */
  #isAnotherControllers({ managedFields }: Metadata): boolean {
    const { host, declaration } = this.#run
    const isOwnKind = declaration.form === 'object' && declaration.primary.definition?.crd === true
    return !isOwnKind && !managedFields?.some(({ manager }) => manager?.startsWith(`${host.set.name}/`))
  }
}
