import type { Kind } from '../../api/kind.ts'
import { PermanentError } from '../../api/outcome.ts'
import type { ApplyOptions } from '../../api/verbs.ts'
import { ApiError, hasStatus, InvalidFieldsError, isConflict } from '../../kube/errors.ts'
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
import { PARENT_ANNOTATION } from '../../protocol/names.ts'
import type { ChildHint } from '../../protocol/run-event.ts'
import { OUTLIVES_ANNOTATION, withoutOwnAnnotations } from '../run/own-annotations.ts'
import { getStored, parsed } from '../run/reader.ts'
import { replaceObject } from '../run/replace.ts'
import type { Run } from '../run/run.ts'
import { patchMetadata } from '../run/writer.ts'
import { takeOverFields } from './adoption.ts'
import { ensureWitness } from './orphan-witness.ts'
import { canReferTo, isChildOf, outlives, ownerOf, withParent } from './ownership.ts'
import type { Parent } from './parent.ts'
import { childId, type ReadAhead } from './read-ahead.ts'

/** What a child must be for a write to hold. Given a version and no UID, apply would bring back a deleted child. */
interface Precondition {
  readonly uid: string | undefined
  readonly resourceVersion: string
}

/** Apply has no "create only". But it ignores the version when it creates, and no stored object has this one. */
const ABSENT: Precondition = { uid: undefined, resourceVersion: '1' }
/** A child's own controller may write its status between our read and our apply, which is no reason to fail a run. */
const APPLY_TRIES = 3

/** Not retried within the run: the parent may be on its way out too, and a fresh run would see that. */
class ChildDeletedError extends ApiError {}

/** Applies one parent's children during one run. */
export class ChildApplier {
  readonly #run: Run
  readonly #parent: Parent
  readonly #hinted: ReadonlySet<string> | undefined
  readonly #readAhead: ReadAhead
  readonly #applied = new Set<string>()
  #witnessed: Promise<void> | undefined

  /** @param hints The children that the bridge knows of. They can be stale or forged. */
  constructor(run: Run, parent: Parent, hints: readonly ChildHint[] | undefined, readAhead: ReadAhead) {
    this.#run = run
    this.#parent = parent
    this.#hinted = hints && new Set(hints.map((hint) => childId(hint.kind, hint)))
    this.#readAhead = readAhead
  }

  async apply(kind: Kind, ref: ObjectRef, object: Draft, options: ApplyOptions): Promise<KubeObject> {
    const id = childId(kind.id, ref)
    const { onlyIfAbsent, outlivesParent = false } = options
    const mayGuess = !this.#applied.has(id) && !onlyIfAbsent && !outlivesParent
    this.#applied.add(id)
    this.#run.secrets.note(kind, object)
    const content = withoutOwnAnnotations(isSecretKind(kind) ? withoutStringData(object) : object)
    if (!outlivesParent && !canReferTo(this.#parent.object, ref)) await this.#recordInParent(kind, ref)
    // A copy of the parent's finalizer would hold the child for ever.
    const finalizers = content.metadata.finalizers?.filter((name) => !this.#parent.isOwnFinalizer(name))
    const metadata = { ...content.metadata, namespace: ref.namespace, finalizers }
    const desired = { ...content, metadata: withParent(this.#parent.object, metadata, outlivesParent) }
    const stored = mayGuess ? await this.#applyWithoutReading(kind, id, desired) : undefined
    if (stored) return parsed(kind, stored)
    for (let tries = 1; ; tries++) {
      try {
        return parsed(kind, await this.#readAndApply(kind, desired, options))
      } catch (error) {
        if (!isConflict(error) || error instanceof ChildDeletedError || tries === APPLY_TRIES) throw error
      }
    }
  }

  /** The garbage collector cannot know of a child in another namespace. */
  async #recordInParent(kind: Kind, ref: ObjectRef): Promise<void> {
    await this.#parent.recordChild({ kind: kind.id, ...ref })
    this.#witnessed ??= ensureWitness(this.#run, this.#parent.object)
    await this.#witnessed
  }

  /** Saves a round trip where the hints or the read-ahead tell the child's state. `undefined` if they do not, or are wrong. */
  async #applyWithoutReading(kind: Kind, id: string, desired: Draft): Promise<KubeObject | undefined> {
    const { ledger } = this.#run
    const known = await this.#readAhead.get(id)
    const ours = known && isChildOf(this.#parent.object, known) ? known : undefined
    if (!ours && this.#hinted?.has(id) !== false) return undefined
    if (ours) ledger.reading(kind.id, desired.metadata)(ours.resourceVersion)
    try {
      const stored = await this.#write(kind, desired, ours ?? ABSENT)
      // Absence was never read, so it counts as a read only once it has proved true.
      if (!ours) ledger.reading(kind.id, desired.metadata)
      return stored
    } catch (error) {
      if (hasStatus(error, 400, 403, 404, 409, 422)) return undefined
      throw error
    }
  }

  async #readAndApply(kind: Kind, desired: Draft, options: ApplyOptions): Promise<KubeObject> {
    const { adopt = false, onlyIfAbsent, outlivesParent = false, replace } = options
    const parent = this.#parent.object
    let existing = await getStored(this.#run, kind, desired.metadata)
    if (existing && !isChildOf(parent, existing.metadata) && !outlives(parent, existing.metadata)) {
      refuseUnlessAdoptable(kind, existing.metadata, adopt)
      if (!onlyIfAbsent) existing = await takeOverFields(this.#run, kind, existing)
    }
    if (existing && onlyIfAbsent) return this.#setParentOnly(kind, existing, outlivesParent)
    try {
      return await this.#write(kind, desired, existing?.metadata ?? ABSENT)
    } catch (refusal) {
      if (!existing || !replace || !(refusal instanceof InvalidFieldsError)) throw refusal
      const create = (): Promise<KubeObject> => this.#write(kind, desired, ABSENT)
      return replaceObject(this.#run, kind, { existing, wanted: desired, refusal, replace, create })
    }
  }

  async #write(kind: Kind, desired: Draft, { uid, resourceVersion }: Precondition): Promise<KubeObject> {
    const { kube, ledger } = this.#run
    try {
      const stored = await kube.apply(kind, { ...desired, metadata: { ...desired.metadata, uid, resourceVersion } })
      ledger.wrote(kind.id, stored.metadata, resourceVersion)
      return stored
    } catch (error) {
      if (hasStatus(error, 409, 422) && /uid mismatch|metadata\.uid/.test(error.message)) {
        throw new ChildDeletedError(409, 'Conflict', `${describeObject(kind, desired.metadata)} was deleted meanwhile`)
      }
      throw error
    }
  }

  /** Makes an existing object say whose it is, and leaves the rest of it alone. */
  async #setParentOnly(kind: Kind, existing: KubeObject, outlivesParent: boolean): Promise<KubeObject> {
    const parent = this.#parent.object
    // The garbage collector cannot follow a reference to a version that is no longer served.
    const isCurrent = (controllerOf(existing.metadata) ?? parent).apiVersion === parent.apiVersion
    if (isCurrent && (outlivesParent ? outlives : isChildOf)(parent, existing.metadata)) return existing
    const { metadata } = withoutOwnAnnotations(existing)
    const { ownerReferences = null, annotations } = withParent(parent, metadata, outlivesParent)
    const cleared = { [PARENT_ANNOTATION]: null, [OUTLIVES_ANNOTATION]: null }
    return patchMetadata(this.#run, kind, existing, { ownerReferences, annotations: { ...cleared, ...annotations } })
  }
}

function refuseUnlessAdoptable(kind: Kind, metadata: Metadata, adopt: boolean): void {
  const owner = ownerOf(metadata)
  if (!owner && adopt) return
  const why = owner
    ? `belongs to ${owner.kind} ${owner.name} (UID ${owner.uid})`
    : 'has no controller: delete it, or apply it with { adopt: true }'
  // Permanent, as the key is subscribed to that object and runs again when it goes.
  throw new PermanentError('ChildConflict', `${describeObject(kind, metadata)} already exists and ${why}`)
}
