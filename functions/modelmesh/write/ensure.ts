import { ApiError, controllerOf, type InputOf, type Kind, type KubeObject, type Metadata, type ObjectOf } from 'ebbtide'

/** The writes that a function must have declared for the kind that it passes here. */
interface Writer<K extends Kind> {
  create(kind: K, object: InputOf<K>): Promise<ObjectOf<K>>
  patch(object: ObjectOf<K>, edit: (copy: ObjectOf<K>) => void): Promise<ObjectOf<K>>
}

/**
 * Creates an object, or makes each top-level field, the labels and the annotations that `wanted` has exactly so.
 * Writes nothing when they are.
 *
 * @param owner Becomes the object's controller, in place of any other.
 */
export function ensure<K extends Kind>(
  c: NoInfer<Writer<K>>,
  kind: K,
  live: ObjectOf<K> | undefined,
  wanted: InputOf<K>,
  owner?: KubeObject,
): Promise<ObjectOf<K>> {
  const { metadata, ...fields } = wanted
  const write = (blockOwnerDeletion: boolean): Promise<ObjectOf<K>> => {
    const owned = owner ? { ownerReferences: ownersWith(live?.metadata, owner, blockOwnerDeletion) } : {}
    if (!live) return c.create(kind, { ...wanted, metadata: { ...metadata, ...owned } })
    return c.patch(live, (copy) => {
      overwrite(copy, fields)
      overwrite(copy.metadata, { ...metadata, ...owned })
    })
  }
  return write(true).catch((error: unknown) => {
    // Clusters that enforce owner-reference permissions require RBAC on the owner for this. Garbage collection works
    // without it.
    if (error instanceof ApiError && error.status === 403 && /blockOwnerDeletion/.test(error.message))
      return write(false)
    throw error
  })
}

/** The API server does not store an empty map, so writing one where there is none would be repeated on every run. */
function overwrite(target: object, wanted: object): void {
  for (const [field, value] of Object.entries(wanted)) {
    if (value !== undefined && (field in target || JSON.stringify(value) !== '{}'))
      Object.assign(target, { [field]: value })
  }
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
