import type { ObjectReconciler } from '../../api/functions.ts'
import type { Kind } from '../../api/kind.ts'
import { PermanentError } from '../../api/outcome.ts'
import type { ApplyOptions } from '../../api/verbs.ts'
import { ApiError, hasStatus, isConflict } from '../../kube/errors.ts'
import { groupOf } from '../../kube/kind-ref.ts'
import {
  controllerOf,
  type Draft,
  describeObject,
  type KubeObject,
  type Metadata,
  type ObjectRef,
} from '../../kube/objects.ts'
import { withoutStringData } from '../../kube/secret-data.ts'
import { isSecretKind } from '../../kube/secret-values.ts'
import { formatParent, PARENT_ANNOTATION, parseParent } from '../../protocol/names.ts'
import type { ChildHint } from '../../protocol/run-event.ts'
import { OUTLIVES_ANNOTATION, withoutOwnAnnotations } from '../run/own-annotations.ts'
import { absentIfOptional, getStored, parsed } from '../run/reader.ts'
import type { Run } from '../run/run.ts'
import { patchMetadata } from '../run/writer.ts'
import { takeOverFields } from './adoption.ts'
import { ensureWitness, isOrphaning, removeWitness } from './orphan-witness.ts'
import type { Parent } from './parent.ts'
import { childId, type ReadAhead } from './read-ahead.ts'

/**
 * A version that no object has. Apply ignores it when it creates, and conflicts on it when the object exists, which
 * makes an apply that can only create.
 */
const ONLY_IF_ABSENT = '1'
/** A child's own controller may write its status between our read and our apply, which is no reason to fail a run. */
const APPLY_TRIES = 3
/** What these hold cannot be made again, and "apply it unless it exists" is how code for them is written. */
const KEPT_WHEN_READ = ['v1/Secret', 'v1/PersistentVolumeClaim']

/** What is known of the children before the function runs. All of it can be stale, and the hints can be forged. */
export interface PrefetchedChildren {
  readonly hints: readonly ChildHint[] | undefined
  readonly reads: ReadAhead
}

/** The state that a child is believed to be in. Without a UID, that it is absent. */
interface Guess {
  readonly uid: string | undefined
  readonly resourceVersion: string
}

/** Applies and prunes one parent's children during one run. */
export class Children {
  readonly #run: Run
  readonly #parent: Parent
  readonly #owned: readonly Kind[]
  readonly #hints: readonly ChildHint[] | undefined
  readonly #hinted: ReadonlySet<string> | undefined
  readonly #readAhead: ReadAhead
  readonly #applied = new Set<string>()
  readonly #kept = new Set<string>()
  #witnessed: Promise<void> | undefined

  constructor(run: Run, declaration: ObjectReconciler, parent: Parent, { hints, reads }: PrefetchedChildren) {
    this.#run = run
    this.#parent = parent
    this.#owned = declaration.owns ?? []
    this.#hints = hints
    this.#hinted = hints && new Set(hints.map((hint) => childId(hint.kind, hint)))
    this.#readAhead = reads
  }

  async apply(named: Kind, object: Draft, options: ApplyOptions): Promise<KubeObject> {
    const run = this.#run
    const kind = run.declared('own', named)
    const ref = run.locate(kind, object.metadata)
    const id = childId(kind.id, ref)
    const isFirst = !this.#applied.has(id)
    this.#applied.add(id)
    const { onlyIfAbsent, outlivesParent = false } = options
    run.secrets.note(kind, object)
    const content = withoutOwnAnnotations(isSecretKind(kind) ? withoutStringData(object) : object)
    if (!outlivesParent && !this.#canReferToParent(ref)) {
      await this.#parent.recordChild({ kind: kind.id, ...ref })
      this.#witnessed ??= ensureWitness(run, this.#parent.object)
      await this.#witnessed
    }
    const desired = {
      ...content,
      metadata: this.#withOwner({ ...content.metadata, namespace: ref.namespace }, outlivesParent),
    }
    const guess = isFirst && !onlyIfAbsent && !outlivesParent ? await this.#guess(id) : undefined
    const stored = guess && (await this.#applyOnGuess(kind, desired, guess))
    if (stored) return parsed(kind, stored)
    for (let tries = 1; ; tries++) {
      try {
        return parsed(kind, await this.#applyOnce(kind, desired, options))
      } catch (error) {
        if (!isConflict(error) || error instanceof ChildDeletedError || tries === APPLY_TRIES) throw error
      }
    }
  }

  /** Notes that the function read an object by name. */
  noteRead(kind: Kind, ref: ObjectRef): void {
    if (KEPT_WHEN_READ.includes(kind.id)) this.#kept.add(childId(kind.id, ref))
  }

  async #guess(id: string): Promise<Guess | undefined> {
    if (this.#hinted?.has(id) === false) return { uid: undefined, resourceVersion: ONLY_IF_ABSENT }
    const child = await this.#readAhead.get(id)
    return child && this.#isOurs(child) ? { uid: child.uid, resourceVersion: child.resourceVersion } : undefined
  }

  /**
   * Spares waiting for a read. The write holds only if the guess does, and `undefined` leaves a refusal to the usual
   * way, which finds out whose the object is.
   */
  async #applyOnGuess(kind: Kind, desired: Draft, guess: Guess): Promise<KubeObject | undefined> {
    const run = this.#run
    const metadata = { ...desired.metadata, ...guess }
    const basedOn = guess.uid === undefined ? undefined : guess.resourceVersion
    if (basedOn) run.ledger.reading(kind.id, metadata)(basedOn)
    try {
      const stored = await run.kube.apply(kind, { ...desired, metadata })
      // Absence was never read, so it counts as a read only once it has proved true.
      if (!basedOn) run.ledger.reading(kind.id, metadata)
      run.wrote(kind, stored, basedOn)
      return stored
    } catch (error) {
      if (hasStatus(error, 400, 403, 404, 409, 422)) return undefined
      throw error
    }
  }

  async #applyOnce(kind: Kind, desired: Draft, options: ApplyOptions): Promise<KubeObject> {
    const { adopt = false, onlyIfAbsent, outlivesParent = false } = options
    const run = this.#run
    let existing = await getStored(run, kind, desired.metadata)
    if (existing && !this.#isOurs(existing.metadata) && !this.#outlivesUs(existing.metadata)) {
      this.#refuseUnlessAdoptable(kind, existing.metadata, adopt)
      if (!onlyIfAbsent) existing = await takeOverFields(run, kind, existing)
    }
    if (existing && onlyIfAbsent) return this.#markOnly(kind, existing, outlivesParent)
    // The UID matters: given only a version, apply would bring back a child that was deleted meanwhile.
    const { uid, resourceVersion = ONLY_IF_ABSENT } = existing?.metadata ?? {}
    try {
      const stored = await run.kube.apply(kind, { ...desired, metadata: { ...desired.metadata, uid, resourceVersion } })
      run.wrote(kind, stored, resourceVersion)
      return stored
    } catch (error) {
      if (hasStatus(error, 409, 422) && /uid mismatch|metadata\.uid/.test(error.message)) {
        throw new ChildDeletedError(409, 'Conflict', `${describeObject(kind, desired.metadata)} was deleted meanwhile`)
      }
      throw error
    }
  }

  /** Makes an existing object say whose it is, and leaves the rest of it alone. */
  async #markOnly(kind: Kind, existing: KubeObject, outlivesParent: boolean): Promise<KubeObject> {
    if (outlivesParent ? this.#outlivesUs(existing.metadata) : this.#isOurs(existing.metadata)) return existing
    const { ownerReferences = null, annotations } = this.#withOwner(
      withoutOwnAnnotations(existing).metadata,
      outlivesParent,
    )
    const cleared = { [PARENT_ANNOTATION]: null, [OUTLIVES_ANNOTATION]: null }
    return patchMetadata(this.#run, kind, existing, { ownerReferences, annotations: { ...cleared, ...annotations } })
  }

  #refuseUnlessAdoptable(kind: Kind, metadata: Metadata, adopt: boolean): void {
    const controller = controllerOf(metadata)
    const parent = parseParent(metadata.annotations?.[PARENT_ANNOTATION])
    const owner = controller ?? (parent && { kind: parent.kind, name: parent.name, uid: parent.uid })
    if (!owner && adopt) return
    const why = owner
      ? `belongs to ${owner.kind} ${owner.name} (UID ${owner.uid})`
      : 'has no controller: delete it, or apply it with { adopt: true }'
    // Permanent, as the key is subscribed to that object and wakes when it goes.
    throw new PermanentError('ChildConflict', `${describeObject(kind, metadata)} already exists and ${why}`)
  }

  /** Deletes the children that this run has not applied. */
  async prune(): Promise<void> {
    await this.#deleteAll(this.#hints ?? (await this.#listChildren()))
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
    this.#applied.clear()
    this.#kept.clear()
    return this.#pruneRecorded()
  }

  async #orphan(child: ChildHint): Promise<void> {
    const kind = this.#owned.find(({ id }) => id === child.kind)
    const stored = kind && (await getStored(this.#run, kind, child))
    if (!kind || !stored || !this.#isOurs(stored.metadata)) return
    await patchMetadata(this.#run, kind, stored, { annotations: { [PARENT_ANNOTATION]: null } })
  }

  async #pruneRecorded(): Promise<boolean> {
    const recorded = this.#parent.recordedChildren()
    const gone = await this.#deleteAll(recorded)
    if (gone.length > 0) await this.#parent.forgetChildren(gone)
    return gone.length === recorded.length
  }

  /** Returns those that no longer exist as children of ours. */
  async #deleteAll(candidates: readonly ChildHint[]): Promise<ChildHint[]> {
    const run = this.#run
    const gone: ChildHint[] = []
    for (const candidate of candidates) {
      const kind = this.#owned.find(({ id }) => id === candidate.kind)
      const id = childId(candidate.kind, candidate)
      if (this.#applied.has(id) || this.#kept.has(id)) continue
      // Hints and records can be stale or forged, so the child itself is asked whose it is.
      const metadata = kind && (await getStored(run, kind, candidate))?.metadata
      if (!kind || !metadata || !this.#isOurs(metadata) || this.#isAnotherControllers(metadata)) {
        gone.push(candidate)
      } else if (!metadata.deletionTimestamp) {
        const { uid, resourceVersion } = metadata
        const result = await run.kube.delete(kind, metadata, { uid, resourceVersion })
        // One that lingers is removed later by someone else, and the key should hear of that.
        if (result !== 'absent') run.ledger.deleted(kind.id, metadata, { wakes: result === 'lingers' })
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
          .filter(({ metadata }) => this.#isOurs(metadata))
          .map(({ metadata: { namespace, name } }) => ({ kind: kind.id, namespace, name }))
      })
    return (await Promise.all(lists)).flat()
  }

  /** An owner reference cannot leave a namespace. */
  #canReferToParent(child: ObjectRef): boolean {
    const { namespace } = this.#parent.object.metadata
    return namespace === undefined || namespace === child.namespace
  }

  #isOurs(child: Metadata): boolean {
    const owner = this.#canReferToParent(child)
      ? controllerOf(child)
      : parseParent(child.annotations?.[PARENT_ANNOTATION])
    return owner?.uid === this.#parent.object.metadata.uid
  }

  /** By name and not by UID, so that a parent which is made again gets back what the earlier one left. */
  #outlivesUs(child: Metadata): boolean {
    const { apiVersion, kind, metadata } = this.#parent.object
    const named = parseParent(child.annotations?.[OUTLIVES_ANNOTATION])
    if (!named || controllerOf(child)) return false
    const isSameKind =
      named.kind.endsWith(`/${kind}`) && groupOf(named.kind.slice(0, -kind.length - 1)) === groupOf(apiVersion)
    return isSameKind && named.namespace === metadata.namespace && named.name === metadata.name
  }

  /** A parent of someone else's kind, such as an Ingress, is also the parent of what other controllers make for it. */
  #isAnotherControllers({ managedFields }: Metadata): boolean {
    const { host, declaration } = this.#run
    const isOwnKind = declaration.form === 'object' && declaration.primary.definition?.crd === true
    return !isOwnKind && !managedFields?.some(({ manager }) => manager?.startsWith(`${host.set.name}/`))
  }

  #withOwner(child: Draft['metadata'], outlivesParent: boolean): Draft['metadata'] {
    const { apiVersion, kind, metadata: parent } = this.#parent.object
    const others = child.ownerReferences?.filter(({ uid }) => uid !== parent.uid)
    // A copy of the parent's finalizer would hold the child for ever.
    const finalizers = child.finalizers?.filter((name) => !this.#parent.isOwnFinalizer(name))
    if (!outlivesParent && this.#canReferToParent(child)) {
      const owner = { apiVersion, kind, name: parent.name, uid: parent.uid, controller: true, blockOwnerDeletion: true }
      return { ...child, finalizers, ownerReferences: [...(others ?? []), owner] }
    }
    const marker = formatParent({ ...parent, kind: `${apiVersion}/${kind}` })
    const annotations = { ...child.annotations, [outlivesParent ? OUTLIVES_ANNOTATION : PARENT_ANNOTATION]: marker }
    return { ...child, finalizers, ownerReferences: others, annotations }
  }
}

/** Not retried within the run: the parent may be on its way out too, and a fresh run would see that. */
class ChildDeletedError extends ApiError {}
