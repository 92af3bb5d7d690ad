import { isDeepStrictEqual } from 'node:util'
import { ApiError, controllerOf, type InputOf, type Kind, type KubeObject, type Metadata, type ObjectOf } from 'ebbtide'
import type { Json } from '../encoding.ts'
import { replacing } from './merge.ts'

/** The writes that a function must have declared for the kinds that it passes here. */
export interface Writer {
  create(kind: never, object: never): Promise<unknown>
  patch(object: never, patch: never): Promise<unknown>
}

/**
 * Creates an object, or makes each top-level field, the labels and the annotations that `wanted` has exactly so.
 * Writes nothing when they are.
 *
 * @param owner Becomes the object's controller, in place of any other.
 */
export async function ensure<K extends Kind>(
  c: Writer,
  kind: K,
  live: ObjectOf<K> | undefined,
  wanted: InputOf<K>,
  owner?: KubeObject,
): Promise<ObjectOf<K>> {
  const { metadata, ...fields } = wanted
  const write = async (blockOwnerDeletion: boolean): Promise<unknown> => {
    const owned = owner ? { ownerReferences: ownersWith(live?.metadata, owner, blockOwnerDeletion) } : {}
    if (!live) return c.create(kind as never, { ...fields, metadata: { ...metadata, ...owned } } as never)
    const [body, header] = [differences(live, fields), differences(live.metadata, { ...metadata, ...owned })]
    if (Object.keys({ ...body, ...header }).length === 0) return live
    return c.patch(live as never, { ...body, metadata: header } as never)
  }
  const stored = await write(true).catch((error: unknown) => {
    // Clusters that enforce owner-reference permissions ask for a right on the owner. Collection works without it.
    if (error instanceof ApiError && error.status === 403 && /blockOwnerDeletion/.test(error.message))
      return write(false)
    throw error
  })
  return stored as ObjectOf<K>
}

function differences(live: object, wanted: object): Json {
  const changed = Object.entries(JSON.parse(JSON.stringify(wanted))).flatMap(([field, value]) => {
    const stored = (live as Json)[field]
    return isDeepStrictEqual(stored ?? {}, value) ? [] : [[field, replacing(stored, value)]]
  })
  return Object.fromEntries(changed)
}

function ownersWith(
  live: Metadata | undefined,
  { apiVersion, kind, metadata: { name, uid } }: KubeObject,
  blockOwnerDeletion: boolean,
): Metadata['ownerReferences'] {
  if (live && controllerOf(live)?.uid === uid) return live.ownerReferences
  const others = live?.ownerReferences?.filter((each) => !each.controller && each.uid !== uid) ?? []
  return [...others, { apiVersion, kind, name, uid, controller: true, blockOwnerDeletion }]
}
