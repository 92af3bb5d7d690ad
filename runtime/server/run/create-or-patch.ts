import type { Kind } from '../../api/kind.ts'
import { kindsFor } from '../../api/kinds-used.ts'
import { PermanentError } from '../../api/outcome.ts'
import type { CreateOrPatchArguments, CreateOrPatchOptions, Identity } from '../../api/verbs.ts'
import { InvalidFieldsError } from '../../kube/errors.ts'
import { kindId } from '../../kube/kind-ref.ts'
import { controllerOf, type Draft, describeObject, type KubeObject, ownerReferenceTo } from '../../kube/objects.ts'
import { withoutStringData } from '../../kube/secret-data.ts'
import { isSecretKind } from '../../kube/secret-values.ts'
import { withoutOwnAnnotations } from './own-annotations.ts'
import { getStored, parsed } from './reader.ts'
import { replaceObject } from './replace.ts'
import type { Run } from './run.ts'
import { createAs, patchAs } from './writer.ts'

type Options = CreateOrPatchOptions<KubeObject>

export async function createOrPatch(
  run: Run,
  named: Kind,
  identity: Identity,
  ...rest: CreateOrPatchArguments<Kind>
): Promise<KubeObject> {
  const [given, edit] = rest.length === 1 ? [{} as Options, rest[0]] : rest
  const isOwned = kindsFor(run.declaration, 'own').some(({ id }) => id === named.id)
  const kind = run.declared('read', named)
  for (const use of isOwned ? [] : (['create', 'patch', ...(given.replace ? (['delete'] as const) : [])] as const))
    run.declared(use, named)
  const options = { ...given, controller: given.controller ?? (isOwned ? run.primary?.object : undefined) }
  const ref = run.locate(kind, identity)
  for (const to of [options.controller, options.owner]) {
    if (to?.metadata.namespace === undefined || to.metadata.namespace === ref.namespace) continue
    const what = `${describeObject(to, to.metadata)} cannot own ${describeObject(kind, ref)}`
    throw new PermanentError('InvalidOwner', `${what}: an owner reference cannot leave its namespace`)
  }
  const stored =
    options.stored === undefined
      ? await getStored(run, kind, ref).then((found) => found && parsed(kind, found))
      : options.stored
  if (stored && (stored.metadata.name !== ref.name || stored.metadata.namespace !== ref.namespace))
    throw new TypeError(`c.createOrPatch of ${describeObject(kind, ref)} was given another object as stored`)

  const shape = (object: Draft, before: KubeObject | undefined): Draft => {
    // First, so that the function never edits an object that turns out to be someone else's.
    setOwners(run, kind, object, options)
    for (const field of ['labels', 'annotations'] as const) mergeInto(object.metadata, field, identity[field])
    if ((edit(object, before) as unknown) instanceof Promise)
      throw new TypeError('the function given to c.createOrPatch must not be async')
    if (object.metadata.name !== ref.name || object.metadata.namespace !== ref.namespace)
      throw new TypeError('the function given to c.createOrPatch must not change the name or the namespace')
    // The API server never returns `stringData`, so it would differ on every run.
    if (isSecretKind(kind) && 'stringData' in object)
      Object.assign(object, withoutStringData(object), { stringData: undefined })
    return object
  }
  const fresh = (): Draft => shape({ metadata: { ...ref } }, undefined)
  if (!stored) return createAs(run, kind, fresh())
  try {
    return await patchAs(run, kind, stored, (copy: KubeObject) => void shape(copy, stored))
  } catch (refusal) {
    const { replace } = options
    if (!replace || !(refusal instanceof InvalidFieldsError)) throw refusal
    const wanted = withoutOwnAnnotations(fresh())
    const create = (): Promise<KubeObject> => createAs(run, kind, wanted)
    return replaceObject(run, kind, { existing: stored, wanted, refusal, replace, create })
  }
}

function mergeInto(metadata: Draft['metadata'], field: 'labels' | 'annotations', given: Identity['labels']): void {
  const entries = Object.entries({ ...metadata[field], ...given }).flatMap(([key, text]) =>
    text === undefined ? [] : [[key, text] as const],
  )
  // The API server does not store an empty map, so writing one would be repeated on every run.
  if (entries.length > 0 || metadata[field]) metadata[field] = Object.fromEntries(entries)
}

/** A reference that is there already keeps its flags, so that taking over another program's object writes nothing. */
function setOwners(run: Run, kind: Kind, { metadata }: Draft, options: Options): void {
  const { controller, owner, adopt } = options
  const what = describeObject(kind, metadata)
  const refer = (to: KubeObject, isController: boolean): void => {
    const { uid } = to.metadata
    const blockOwnerDeletion = options.blockOwnerDeletion ?? mayBlock(run, to)
    const others = metadata.ownerReferences?.filter((each) => each.uid !== uid && !(isController && each.controller))
    metadata.ownerReferences = [
      ...(others ?? []),
      ownerReferenceTo(to, { controller: isController, blockOwnerDeletion }),
    ]
  }
  // The garbage collector cannot follow a reference to a version that is no longer served.
  for (const reference of metadata.ownerReferences ?? []) {
    const to = [controller, owner].find((each) => each?.metadata.uid === reference.uid)
    if (to) reference.apiVersion = to.apiVersion
  }
  const current = controllerOf(metadata)
  if (controller && current?.uid !== controller.metadata.uid) {
    if (metadata.uid !== undefined && !(adopt === 'always' || (adopt && !current))) {
      const why = current
        ? `belongs to ${current.kind} ${current.name} (UID ${current.uid})`
        : 'has no controller: delete it, or write it with { adopt: true }'
      // Permanent, as the key is subscribed to that object and runs again when it goes.
      throw new PermanentError('ChildConflict', `${what} already exists and ${why}`)
    }
    refer(controller, true)
  }
  if (owner && !metadata.ownerReferences?.some(({ uid }) => uid === owner.metadata.uid)) refer(owner, false)
}

/** Whether the function has the permission that some clusters ask for before `blockOwnerDeletion` is set. */
function mayBlock({ declaration }: Run, owner: KubeObject): boolean {
  const parents = kindsFor(declaration, 'own').length > 0 ? kindsFor(declaration, 'key') : []
  return [...parents, ...kindsFor(declaration, 'finalizers')].some(({ id }) => id === kindId(owner))
}
