import type { Kind } from '../../api/kind.ts'
import { PermanentError } from '../../api/outcome.ts'
import type { ApplyOptions } from '../../api/verbs.ts'
import { isApplied } from '../../kube/applied-fields.ts'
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
import { PARENT_ANNOTATION, PARENT_LABEL } from '../../protocol/names.ts'
import { childId } from '../../protocol/run-event.ts'
import { digest } from '../../util/digest.ts'
import type { JsonObject } from '../../util/json.ts'
import { OUTLIVES_ANNOTATION, withoutOwnAnnotations } from '../run/own-annotations.ts'
import { getStored, parsed } from '../run/reader.ts'
import { replaceObject } from '../run/replace.ts'
import type { Run } from '../run/run.ts'
import { patchMetadata } from '../run/writer.ts'
import { takeOverFields } from './adoption.ts'
import type { KnownChild } from './child-cache.ts'
import type { DistantChildren } from './distant-children.ts'
import type { KnownChildren } from './known-children.ts'
import { canReferTo, isChildOf, outlives, ownerOf, withParent } from './ownership.ts'
import type { Parent } from './parent.ts'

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

/** One call of `c.apply`. */
interface Wanted {
  readonly kind: Kind
  readonly object: Draft
  /** The object as it is sent, apart from its precondition. */
  readonly json: string
  /** Equal for equal requests. */
  readonly request: string
  readonly options: ApplyOptions
}

/** Applies one parent's children during one run, and leaves out each apply that would change nothing. */
export class ChildApplier {
  readonly #run: Run
  readonly #parent: Parent
  readonly #known: KnownChildren
  readonly #distant: DistantChildren
  readonly #applied = new Set<string>()

  constructor(run: Run, parent: Parent, known: KnownChildren, distant: DistantChildren) {
    this.#run = run
    this.#parent = parent
    this.#known = known
    this.#distant = distant
  }

  async apply(kind: Kind, ref: ObjectRef, given: Draft, options: ApplyOptions): Promise<KubeObject> {
    const { outlivesParent = false } = options
    const id = childId(kind.id, ref)
    const mayGuess = !this.#applied.has(id) && !outlivesParent
    this.#applied.add(id)
    this.#run.secrets.note(kind, given)
    const content = withoutOwnAnnotations(isSecretKind(kind) ? withoutStringData(given) : given)
    if (!outlivesParent && !canReferTo(this.#parent.object, ref)) await this.#distant.expect(kind, ref)
    // A copy of the parent's finalizer would hold the child for ever.
    const finalizers = content.metadata.finalizers?.filter((name) => !this.#parent.isOwnFinalizer(name))
    const metadata = { ...content.metadata, namespace: ref.namespace, finalizers }
    const object = { ...content, metadata: withParent(this.#parent.object, metadata, outlivesParent) }
    const json = JSON.stringify({ ...object, apiVersion: kind.apiVersion })
    const wanted = { kind, object, json, request: digest(`${this.#run.fieldManager} ${json}`, 32), options }
    const stored = (mayGuess && (await this.#applyWithoutReading(wanted))) || (await this.#applyAfterReading(wanted))
    if (!outlivesParent) this.#run.ledger.owns(kind.id, ref)
    this.#run.secrets.note(kind, stored)
    return parsed(kind, stored)
  }

  /** Goes by what is known of the child, which every write checks. `undefined` if nothing is, or it proves wrong. */
  async #applyWithoutReading(wanted: Wanted): Promise<KubeObject | undefined> {
    const { kind, object, options } = wanted
    const { ledger } = this.#run
    try {
      if (this.#known.isNew(kind, object.metadata) && !options.onlyIfAbsent) {
        const created = await this.#write(wanted, ABSENT)
        // Absence was never read, so it counts as a read only once it has proved true.
        ledger.reading(kind.id, object.metadata)
        return created
      }
      const known = await this.#known.recall(kind, object.metadata)
      if (!known || !isChildOf(this.#parent.object, known.object.metadata)) return undefined
      ledger.reading(kind.id, object.metadata)(known.object.metadata.resourceVersion)
      return await this.#update(wanted, known)
    } catch (error) {
      if (hasStatus(error, 400, 403, 404, 409, 422)) return undefined
      throw error
    }
  }

  async #applyAfterReading(wanted: Wanted): Promise<KubeObject> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.#readAndApply(wanted)
      } catch (error) {
        if (!isConflict(error) || error instanceof ChildDeletedError || tries === APPLY_TRIES) throw error
      }
    }
  }

  async #readAndApply(wanted: Wanted): Promise<KubeObject> {
    const { kind, object, options } = wanted
    const { adopt = false, onlyIfAbsent, replace } = options
    const parent = this.#parent.object
    const create = (): Promise<KubeObject> => this.#write(wanted, ABSENT)
    let existing = await getStored(this.#run, kind, object.metadata)
    if (!existing) return create()
    if (!isChildOf(parent, existing.metadata) && !outlives(parent, existing.metadata)) {
      refuseUnlessAdoptable(kind, existing.metadata, adopt)
      if (!onlyIfAbsent) existing = await takeOverFields(this.#run, kind, existing)
    }
    try {
      return await this.#update(wanted, this.#known.note(kind, existing))
    } catch (refusal) {
      if (onlyIfAbsent || !replace || !(refusal instanceof InvalidFieldsError)) throw refusal
      return replaceObject(this.#run, kind, { existing, wanted: object, refusal, replace, create })
    }
  }

  async #update(wanted: Wanted, { object: existing, request }: KnownChild): Promise<KubeObject> {
    const { kind, json, options } = wanted
    if (options.onlyIfAbsent) return this.#setParentOnly(kind, existing, options.outlivesParent ?? false)
    const changesNothing =
      request === wanted.request || isApplied(JSON.parse(json) as JsonObject, existing, this.#run.fieldManager)
    return changesNothing && !this.#run.host.sendsEveryApply ? existing : this.#write(wanted, existing.metadata)
  }

  async #write(
    { kind, object: desired, request }: Wanted,
    { uid, resourceVersion }: Precondition,
  ): Promise<KubeObject> {
    const { kube, ledger } = this.#run
    try {
      const stored = await kube.apply(kind, { ...desired, metadata: { ...desired.metadata, uid, resourceVersion } })
      ledger.wrote(kind.id, stored.metadata, resourceVersion)
      return this.#known.note(kind, stored, request).object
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
    const { metadata } = withoutOwnAnnotations(existing)
    const { ownerReferences = null, annotations, labels } = withParent(parent, metadata, outlivesParent)
    const label = labels?.[PARENT_LABEL]
    const isSet = (outlivesParent ? outlives : isChildOf)(parent, existing.metadata)
    // The garbage collector cannot follow a reference to a version that is no longer served.
    const isCurrent = (controllerOf(existing.metadata) ?? parent).apiVersion === parent.apiVersion
    if (isSet && isCurrent && label === existing.metadata.labels?.[PARENT_LABEL]) return existing
    const cleared = { [PARENT_ANNOTATION]: null, [OUTLIVES_ANNOTATION]: null }
    return patchMetadata(this.#run, kind, existing, {
      ownerReferences,
      annotations: { ...cleared, ...annotations },
      labels: { [PARENT_LABEL]: label ?? null },
    })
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
