import { isDeepStrictEqual } from 'node:util'
import type { Kind } from '../../api/kind.ts'
import { PermanentError } from '../../api/outcome.ts'
import type { DeleteOptions } from '../../api/verbs.ts'
import { ApiError, hasStatus, KindNotServedError } from '../../kube/errors.ts'
import { listsIn, mergePatch } from '../../kube/merge-patch.ts'
import type { KubeObject, NewObject } from '../../kube/objects.ts'
import { isSecretKind } from '../../kube/secret-values.ts'
import { asJson, copyOf, isJsonObject, type JsonObject } from '../../util/json.ts'
import { fieldOf, originsOf, passOnOrigins } from '../../util/rebase.ts'
import { writeDespiteEdits } from './busy-primary.ts'
import { type Edit, readAgain, sendEdit, storedFormOf } from './lossless-patch.ts'
import { withoutOwnAnnotations } from './own-annotations.ts'
import { parseLeniently, parseObject, sourceOf, splitStatus } from './parse-object.ts'
import { parsed } from './reader.ts'
import type { Run } from './run.ts'

export async function create(run: Run, named: Kind, object: NewObject, dryRun = false): Promise<KubeObject> {
  return createAs(run, run.declared('create', named), object, dryRun)
}

/** @param kind As the function declared it. */
export async function createAs(run: Run, kind: Kind, object: NewObject, dryRun = false): Promise<KubeObject> {
  const metadata = { ...object.metadata, namespace: run.locate(kind, { name: '', ...object.metadata }).namespace }
  run.secrets.note(kind, object)
  const stored = await run.kube.create(kind, withoutOwnAnnotations({ ...object, metadata }), { dryRun })
  if (!dryRun) run.ledger.wrote(kind.id, stored.metadata)
  return parsed(kind, stored)
}

export async function patch(run: Run, object: KubeObject, given: object): Promise<KubeObject> {
  return patchAs(run, run.declared('patch', object), object, given)
}

/** @param kind As the function declared it. */
export async function patchAs(run: Run, kind: Kind, object: KubeObject, given: object): Promise<KubeObject> {
  const held = typeof given === 'function' ? copyOf(object) : object
  const origins = originsOf(object, held)
  if (typeof given === 'function' && given(held) instanceof Promise) {
    throw new TypeError('the function given to c.patch must not be async')
  }
  const edited = typeof given === 'function' ? held : given
  const wanted = typeof given === 'function' ? mergePatch(object, held) : (asJson(given) as JsonObject)
  if (!wanted) return object
  const changes = withoutOwnAnnotations(wanted)
  if (isSecretKind(kind)) run.secrets.note(kind, changes)
  const hidesFields = kind.definition !== undefined && listsIn(changes).length > 0
  const stored = hidesFields ? (storedFormOf(run, object) ?? (await readAgain(run, kind, object, 'get'))) : object
  // Parsed afresh, because the function may have changed the object that it holds.
  const seen = hidesFields ? parseLeniently(kind, stored) : object
  const edit = { changes, seen, edited, origins: movedTo(seen, object, origins) }
  const written = await writeEdit(run, kind, stored, edit)
  if (run.primary?.is(written)) run.primary.advanceTo(written)
  return viewOf(run, kind, written)
}

/**
 * Maps where each list item came from in `object` to the same item in `seen`. Items of a list that differs between the
 * two are dropped.
 */
function movedTo(seen: unknown, object: unknown, origins: Edit['origins']): Edit['origins'] {
  const inSeen = originsOf(seen, object)
  return new Map(
    [...origins].flatMap(([item, { list, index }]) => {
      const origin = inSeen.get(list[index])
      return origin ? [[item, origin] as const] : []
    }),
  )
}

/** Parses a write's result. An object that is being finalized may fail its schema, so it is parsed leniently. */
function viewOf(run: Run, kind: Kind, stored: KubeObject): KubeObject {
  const isFinalizing = stored.metadata.deletionTimestamp !== undefined && run.primary?.is(stored)
  return isFinalizing ? parseLeniently(kind, stored) : parsed(kind, stored)
}

export async function remove(run: Run, object: KubeObject, { propagationPolicy }: DeleteOptions = {}): Promise<void> {
  const kind = run.declared('delete', object)
  const { metadata } = object
  const { uid, resourceVersion } = metadata
  const result = await run.kube.delete(kind, metadata, { uid, resourceVersion, propagationPolicy })
  // The deletion triggers the key, because authors write "delete it, and go on once it has gone".
  if (result !== 'absent') run.ledger.deleted(kind.id, metadata, { triggers: true })
}

export async function scale(run: Run, object: KubeObject, replicas: number): Promise<void> {
  const kind = run.declared('scale', object)
  const { resourceVersion } = object.metadata
  const changes = { metadata: { resourceVersion }, spec: { replicas } }
  const { metadata } = await run.kube
    .patch(kind, object.metadata, changes, 'scale')
    .catch(explainNotFound(run, kind, object, 'scale'))
  run.ledger.wrote(kind.id, metadata, resourceVersion)
}

export async function saveStatus(run: Run, object: KubeObject, status: object): Promise<KubeObject> {
  const kind = run.declared('status', object)
  const held = fieldOf(object, 'status')
  // The runtime may have written the primary since the function was handed it, to add a finalizer or record a child.
  const known = run.primary?.is(object) ? run.primary.object : withStoredStatus(kind, object, status)
  const current = known ?? (await readAgain(run, kind, object, 'get'))
  const stored = await writeStatus(run, kind, current, status, { held, isFence: true })
  return stored.metadata === object.metadata && stored === current ? object : viewOf(run, kind, stored)
}

/** The object with its status as it is stored, if that can be told without a request. */
function withStoredStatus(kind: Kind, object: KubeObject, next: object): KubeObject | undefined {
  const held = fieldOf(object, 'status')
  if (!isJsonObject(held)) return object
  // Without a schema the status is its own stored form, unless it was changed in place.
  if (!kind.definition) return held === next ? undefined : object
  const status = sourceOf(held)
  return status && Object.assign({ ...object }, { status })
}

interface StatusWrite {
  /** The status as the function holds it, from which the new one may take list items. */
  readonly held: unknown
  /** Fail if the spec was edited meanwhile, because the function goes on to act on the status that it saved. */
  readonly isFence?: boolean
}

/** @param object With its status as it is stored. */
export async function writeStatus(
  run: Run,
  kind: Kind,
  object: KubeObject,
  status: object,
  { held, isFence }: StatusWrite,
): Promise<KubeObject> {
  const checked = kind.definition?.status?.safeParse(status)
  if (checked?.success === false) {
    const { problem } = parseObject(kind, { ...object, status })
    throw new PermanentError('InvalidStatus', `${run.name} made a status that fails its schema: ${problem}`)
  }
  // Fields outside the schema are another writer's, and are never patched. On another project's kind, so are those
  // that fail it.
  const { valid, invalid } = splitStatus(kind, object)
  const seen = kind.definition?.crd ? { ...valid, ...invalid } : valid
  const edited = checked?.data ?? status
  const changes = mergePatch(seen, edited)
  if (!changes) return object
  const unseenList = Object.keys(changes).find((name) => Array.isArray(fieldOf(invalid, name)))
  if (unseenList && !kind.definition?.crd) {
    const why = `the stored status.${unseenList} fails the schema, and writing it would erase its items: widen the schema`
    throw new PermanentError('InvalidStatus', why)
  }
  const origins = originsOf(valid, held)
  passOnOrigins(origins, status, edited)
  const edit = { changes: { status: changes }, seen: { status: seen }, edited: { status: edited }, origins }
  const write = (version: KubeObject): Promise<KubeObject> => writeEdit(run, kind, version, edit, 'status')
  if (!run.primary?.is(object)) return write(object)
  return writeDespiteEdits(run.kube, kind, run.primary, {
    write,
    stillHolds(latest, read) {
      const isSameSpec = (latest.metadata.generation ?? Number.NaN) === read.metadata.generation
      return (isSameSpec || !isFence) && isDeepStrictEqual(fieldOf(latest, 'status'), fieldOf(read, 'status'))
    },
    merge: (read, stored) => ({ ...read, status: fieldOf(stored, 'status') }),
  })
}

async function writeEdit(
  run: Run,
  kind: Kind,
  object: KubeObject,
  edit: Edit,
  subresource?: 'status',
): Promise<KubeObject> {
  const stored = await sendEdit(run, kind, object, edit, subresource).catch(
    explainNotFound(run, kind, object, subresource),
  )
  run.ledger.wrote(kind.id, stored.metadata, object.metadata.resourceVersion)
  return stored
}

/** A merge patch of the runtime's own, which holds only if the object is still the version given. */
export async function patchMetadata(run: Run, kind: Kind, object: KubeObject, metadata: object): Promise<KubeObject> {
  const { resourceVersion } = object.metadata
  const stored = await run.kube
    .patch(kind, object.metadata, { metadata: { ...metadata, resourceVersion } })
    .catch(explainNotFound(run, kind, object))
  run.ledger.wrote(kind.id, stored.metadata, resourceVersion)
  return stored
}

/**
 * An object that was deleted since it was read has changed like any other. A missing subresource looks the same at
 * first.
 */
function explainNotFound(
  run: Run,
  kind: Kind,
  { metadata }: KubeObject,
  subresource?: string,
): (error: unknown) => Promise<never> {
  return async (error) => {
    if (!hasStatus(error, 404)) throw error
    if (subresource && (await run.kube.get(kind, metadata))?.metadata.uid === metadata.uid) {
      throw new Error(`${kind.id} has no ${subresource} subresource: add it to its CustomResourceDefinition`)
    }
    throw error instanceof KindNotServedError ? error : new ApiError(409, 'Conflict', error.message)
  }
}
