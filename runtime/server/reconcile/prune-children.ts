import type { Kind } from '../../api/kind.ts'
import { kindsFor } from '../../api/kinds-used.ts'
import type { KubeObject, Metadata, ObjectRef } from '../../kube/objects.ts'
import { PARENT_ANNOTATION, PARENT_LABEL } from '../../protocol/names.ts'
import { type ChildHint, childId } from '../../protocol/run-event.ts'
import { absentIfOptional, getStored } from '../run/reader.ts'
import type { Run } from '../run/run.ts'
import { patchMetadata } from '../run/writer.ts'
import type { Place } from './child-record.ts'
import { type DistantChildren, ownedKind } from './distant-children.ts'
import { isOrphaning, removeWitness } from './orphan-witness.ts'
import { canReferTo, isChildOf } from './ownership.ts'
import type { Parent } from './parent.ts'

/**
 * Reading one of these by name keeps it: its data cannot be made again, and authors write "apply it unless it exists".
 */
const KEPT_WHEN_READ = ['v1/Secret', 'v1/PersistentVolumeClaim']

/** Deletes those of one parent's children that a run no longer wants. */
export class ChildPruner {
  readonly #run: Run
  readonly #parent: Parent
  readonly #distant: DistantChildren
  readonly #owned: readonly Kind[]
  readonly #hints: readonly ChildHint[] | undefined
  readonly #kept = new Set<string>()

  /** @param hints The children that the bridge knows of. Without them, the children are listed. */
  constructor(run: Run, parent: Parent, distant: DistantChildren, hints: readonly ChildHint[] | undefined) {
    this.#distant = distant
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
    // An installation that records namespaces does not watch them, so its hints lack the children there.
    const unhinted = (await this.#distant.places()).filter(({ namespace }) => !this.#hints || namespace)
    await this.#deleteUnkept([
      ...(this.#hints ?? (await this.#listChildren())),
      ...(await this.#distant.list(unhinted)),
    ])
  }

  /** Deletes or orphans the children that the garbage collector cannot know of. `true` when none of them is left. */
  async releaseDistant(): Promise<boolean> {
    const [run, parent] = [this.#run, this.#parent]
    const record = parent.childRecord()
    const isRecorded = (record.version === 1 ? record.children : record.kinds).length > 0
    const children = record.version === 1 ? record.children : await this.#listDistant(record.kinds)
    const mayHaveWitness = isRecorded || (this.#owned.length > 0 && run.key.namespace && !run.host.watchNamespace)
    if (mayHaveWitness && (await isOrphaning(run, parent.object))) {
      // Before the witness goes, or a run after a crash would take this for an ordinary delete.
      for (const child of children) await this.#orphan(child)
      await removeWitness(run, parent.object)
      return true
    }
    this.#kept.clear()
    return this.#deleteUnkept(children)
  }

  /**
   * Deletes the children of a parent that stays, but is no longer selected. Secrets and volume claims beside it are left
   * to go with it, since a label is easily mistyped. `true` when no child in another namespace is left.
   */
  async releaseAll(): Promise<boolean> {
    this.#kept.clear()
    // The hints may lack a child of the last run, and no later run would prune it.
    const children = await this.#listChildren()
    await this.#deleteUnkept(children.filter(({ kind }) => !KEPT_WHEN_READ.includes(kind)))
    const places = await this.#distant.places()
    if (places.length === 0) return true
    await removeWitness(this.#run, this.#parent.object)
    const isDone = await this.#deleteUnkept(await this.#listDistant(places))
    if (isDone) await this.#parent.recordChildren([])
    return isDone
  }

  /** The hints also have a child whose label was removed. */
  async #listDistant(places: readonly Place[]): Promise<ChildHint[]> {
    const hinted = this.#hints?.filter((hint) => !canReferTo(this.#parent.object, hint)) ?? []
    return [...(await this.#distant.list(places)), ...hinted]
  }

  async #orphan(candidate: ChildHint): Promise<void> {
    const child = await this.#prove(candidate)
    const cleared = { annotations: { [PARENT_ANNOTATION]: null }, labels: { [PARENT_LABEL]: null } }
    if (child) await patchMetadata(this.#run, child.kind, child.object, cleared)
  }

  /** `true` when none of them is left as a child of this parent. */
  async #deleteUnkept(candidates: readonly ChildHint[]): Promise<boolean> {
    const run = this.#run
    let lingers = false
    for (const [id, candidate] of new Map(candidates.map((each) => [childId(each.kind, each), each]))) {
      const child = this.#kept.has(id) ? undefined : await this.#prove(candidate)
      if (!child) continue
      const { kind, object } = child
      const { uid, resourceVersion, deletionTimestamp } = object.metadata
      const result = deletionTimestamp ? undefined : await run.kube.delete(kind, candidate, { uid, resourceVersion })
      // One that lingers is removed later by someone else, and that must trigger the key.
      if (result && result !== 'absent')
        run.ledger.deleted(kind.id, object.metadata, { triggers: result === 'lingers' })
      lingers ||= !result || result === 'lingers'
    }
    return !lingers
  }

  /** Hints and labels can be stale or forged, so the child itself is asked whose it is. */
  async #prove(candidate: ChildHint): Promise<{ kind: Kind; object: KubeObject } | undefined> {
    const kind = ownedKind(this.#run, candidate.kind)
    const object = kind && (await getStored(this.#run, kind, candidate))
    const isOurs = object && isChildOf(this.#parent.object, object.metadata) && !this.#isAnotherWriters(object.metadata)
    return isOurs ? { kind, object } : undefined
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
   * ours. And whoever copies a child in another namespace copies the label and the annotation that name its parent.
   */
  #isAnotherWriters(metadata: Metadata): boolean {
    const { host, declaration } = this.#run
    const isOwnKind = declaration.form === 'object' && declaration.primary.definition?.crd === true
    if (isOwnKind && canReferTo(this.#parent.object, metadata)) return false
    return !metadata.managedFields?.some(({ manager }) => manager?.startsWith(`${host.set.name}/`))
  }
}
