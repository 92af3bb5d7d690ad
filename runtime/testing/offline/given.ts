import type { InputOf, Kind, StatusOf } from '../../api/kind.ts'
import { type Metadata, ownerReferenceTo } from '../../kube/objects.ts'

export type DeepPartial<T> = T extends readonly (infer Item)[]
  ? DeepPartial<Item>[]
  : T extends object
    ? { [Field in keyof T]?: DeepPartial<T[Field]> }
    : T

/** An object that a test puts before a function. It needs only the fields that the function looks at. */
export interface GivenObject {
  readonly apiVersion: string
  readonly kind: string
  readonly metadata: Partial<Metadata> & { readonly name: string }
  readonly [field: string]: unknown
}

type Fields<K extends Kind> = DeepPartial<Omit<InputOf<K>, 'metadata'> & { status: StatusOf<K> }> &
  Pick<GivenObject, 'metadata'>

/**
 * An object for a test, which the compiler checks against its kind. Its namespace is `default` unless it says. With a
 * `controller`, itself made by `given`, it is that object's child.
 */
export function given<K extends Kind>(
  kind: K,
  fields: Fields<K>,
  { controller }: { readonly controller?: GivenObject } = {},
): GivenObject & Fields<K> {
  const { metadata } = fields
  const namespace = kind.namespaced ? (metadata.namespace ?? 'default') : undefined
  const uid = uidOf(kind.kind, { ...metadata, namespace })
  const owner = controller && { ...controller, metadata: { resourceVersion: '1', uid: '', ...controller.metadata } }
  const owners = owner && { ownerReferences: [ownerReferenceTo(owner, { controller: true, blockOwnerDeletion: true })] }
  const placed = { ...metadata, ...(namespace && { namespace }), uid, ...owners }
  return { apiVersion: kind.apiVersion, kind: kind.kind, ...fields, metadata: placed } as GivenObject & Fields<K>
}

/** An object that has no UID gets one that is the same in every run. */
export function uidOf(kind: string, { uid, namespace, name }: GivenObject['metadata']): string {
  return uid ?? [kind.toLowerCase(), namespace, name].filter(Boolean).join('-')
}
