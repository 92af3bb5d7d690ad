import type { KindRef } from './kind-ref.ts'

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

export interface ObjectRef {
  readonly name: string
  readonly namespace?: string | undefined
}

/** The owner that controls the object, if any. */
export function controllerOf(metadata: Pick<Metadata, 'ownerReferences'>): OwnerReference | undefined {
  return metadata.ownerReferences?.find((owner) => owner.controller)
}

export function describeObject(kind: Pick<KindRef, 'kind'>, { namespace, name }: Partial<ObjectRef>): string {
  if (name === undefined) return namespace ? `${kind.kind} in ${namespace}` : kind.kind
  return `${kind.kind} ${namespace ? `${namespace}/` : ''}${name}`
}
