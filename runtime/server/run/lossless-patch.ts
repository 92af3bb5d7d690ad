import { isDeepStrictEqual } from 'node:util'
import type { Kind } from '../../api/kind.ts'
import { ApiError } from '../../kube/errors.ts'
import { applyMergePatch, listsIn, losesNulls } from '../../kube/merge-patch.ts'
import { describeObject, type KubeObject } from '../../kube/objects.ts'
import { mayBeRounded, stringifyExactly } from '../../util/exact-integers.ts'
import { isJsonObject, type JsonObject } from '../../util/json.ts'
import { fieldOf, type Origins, rebase } from '../../util/rebase.ts'
import { parseLeniently, sourceOf } from './parse-object.ts'
import type { Run } from './run.ts'

/** What a function did to an object. */
export interface Edit {
  /** The merge patch, made from the function's view. */
  readonly changes: JsonObject
  /** The object as the function was shown it. */
  readonly seen: unknown
  /** The values that the patch was made from. */
  readonly edited: unknown
  readonly origins: Origins
}

/** The stored form of an object that a function was given, if that is still at hand. */
export function storedFormOf(run: Run, object: KubeObject): KubeObject | undefined {
  const { uid, resourceVersion } = object.metadata
  const primary = run.primary?.object
  return primary?.metadata.uid === uid && primary.metadata.resourceVersion === resourceVersion
    ? primary
    : sourceOf(object)
}

/** Reads the version of an object that a function holds once more, or throws a conflict. */
export async function readAgain(
  run: Run,
  kind: Kind,
  { metadata }: KubeObject,
  how: 'get' | 'getExactly',
): Promise<KubeObject> {
  const stored = await run.kube[how](kind, metadata)
  if (stored?.metadata.resourceVersion === metadata.resourceVersion) return stored
  throw new ApiError(409, 'Conflict', `${describeObject(kind, metadata)} has changed since it was read`)
}

/**
 * Sends an edit, on condition of the object's version. A merge patch replaces a list whole, so each list in it first
 * gets back what the function could not see: fields outside its schema, and the last digits of 64-bit integers.
 */
export async function sendEdit(
  run: Run,
  kind: Kind,
  object: KubeObject,
  { changes, seen, edited, origins }: Edit,
  subresource?: 'status',
): Promise<KubeObject> {
  const { resourceVersion } = object.metadata
  const patchFor = (stored: KubeObject, view: unknown): JsonObject => {
    const patch = withWholeLists(changes, stored, view, edited, origins) as JsonObject
    return { ...patch, metadata: { ...(patch.metadata as object), resourceVersion } }
  }
  const send = (patch: JsonObject): Promise<KubeObject> => run.kube.patch(kind, object.metadata, patch, subresource)
  const draft = patchFor(object, seen)
  if (!listsIn(draft).some(mayBeRounded) && !losesNulls(draft)) return send(draft)
  const stored = await readAgain(run, kind, object, 'getExactly')
  // A function that changed its object in place has changed what `seen` was made from.
  const rounded: KubeObject = JSON.parse(stringifyExactly(stored))
  const patch = patchFor(stored, isDeepStrictEqual(rounded, object) ? seen : parseLeniently(kind, rounded))
  if (!losesNulls(patch)) return send(patch)
  const whole = applyMergePatch(stored, patch)
  const fields = Object.keys(patch).map((name) => [name, fieldOf(whole, name) ?? null])
  return run.kube.replaceFields(kind, object.metadata, Object.fromEntries(fields), subresource)
}

function withWholeLists(patch: unknown, stored: unknown, seen: unknown, edited: unknown, origins: Origins): unknown {
  if (Array.isArray(patch)) return Array.isArray(stored) ? rebase(stored, seen, edited, origins) : patch
  if (!isJsonObject(patch)) return patch
  const fields = Object.entries(patch).map(([name, value]) => [
    name,
    withWholeLists(value, fieldOf(stored, name), fieldOf(seen, name), fieldOf(edited, name), origins),
  ])
  return Object.fromEntries(fields)
}
