import type { KindRef } from './kind-ref.ts'

/** An entry of `metadata.ownerReferences`. */
export interface OwnerReference {
  apiVersion: string
  kind: string
  name: string
  uid: string
  controller?: boolean
  blockOwnerDeletion?: boolean
}

export interface ManagedFields {
  manager?: string
  operation?: string
  apiVersion?: string
  subresource?: string
  fieldsV1?: unknown
}

/** The metadata of a stored object. */
export interface Metadata {
  name: string
  generateName?: string
  namespace?: string
  uid: string
  resourceVersion: string
  generation?: number
  creationTimestamp?: string
  deletionTimestamp?: string
  deletionGracePeriodSeconds?: number
  labels?: Record<string, string>
  annotations?: Record<string, string>
  finalizers?: string[]
  ownerReferences?: OwnerReference[]
  managedFields?: ManagedFields[]
}

/** An object as the API server returned it. */
export interface KubeObject {
  apiVersion: string
  kind: string
  metadata: Metadata
}

/** An object about to be written. Its API version and kind are filled in. */
export interface Draft {
  metadata: Partial<Metadata> & { name: string }
}

/** An object about to be created, which may leave its name to the API server. */
export type NewObject<Input = unknown> = Omit<Input, 'metadata'> & {
  metadata: Partial<Metadata> & ({ name: string } | { generateName: string })
}

/** A kind that also tells the compiler what its objects look like. */
export interface TypedKind<Stored = KubeObject, Input = Draft> extends KindRef {
  /** Never set. It only carries the types. */
  readonly types?: { readonly stored: Stored; readonly input: Input }
}

/** What becomes of a deleted object's dependents: deleted after it, deleted before it, or kept. */
export type PropagationPolicy = 'Background' | 'Foreground' | 'Orphan'

export interface ObjectRef {
  readonly name: string
  readonly namespace?: string | undefined
}

/** The owner that controls the object, if any. */
export function controllerOf(metadata: Pick<Metadata, 'ownerReferences'>): OwnerReference | undefined {
  return metadata.ownerReferences?.find((owner) => owner.controller)
}

/** Whether `owner` is the object's controller. It goes by UID, so an earlier owner of the same name does not count. */
export function isControlledBy(object: { metadata: Pick<Metadata, 'ownerReferences'> }, owner: KubeObject): boolean {
  return controllerOf(object.metadata)?.uid === owner.metadata.uid
}

/** An entry for another object's `ownerReferences`. */
export function ownerReferenceTo(
  { apiVersion, kind, metadata: { name, uid } }: KubeObject,
  flags: Pick<OwnerReference, 'controller' | 'blockOwnerDeletion'> = {},
): OwnerReference {
  return { apiVersion, kind, name, uid, ...flags }
}

export function describeObject(kind: Pick<KindRef, 'kind'>, { namespace, name }: Partial<ObjectRef>): string {
  if (name === undefined) return namespace ? `${kind.kind} in ${namespace}` : kind.kind
  return `${kind.kind} ${namespace ? `${namespace}/` : ''}${name}`
}
