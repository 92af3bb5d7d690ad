import type { Draft, KubeObject, NewObject, ObjectRef, PropagationPolicy } from '../kube/objects.ts'
import type { Selector } from '../kube/selector.ts'
import type { InputOf, Kind, ObjectOf } from './kind.ts'

/*
 * The signatures of a context's verbs. As plain generic methods, the compiler would compare them without their bounds,
 * and let a helper that needs a kind be called by a function that has not declared it. `in` makes it check.
 */

export interface ListOptions {
  /** By default the key's namespace. `'*'`, or a key without one, means every namespace that the set watches. */
  readonly namespace?: string | undefined
  readonly labels?: Selector
  readonly fields?: Readonly<Record<string, string>>
  /** Takes the API server's cache, which may lag. Without it, the server may read every object to apply a selector. */
  readonly allowStale?: boolean
  /** Told of each object that fails its schema and is left out. By default that is logged. */
  readonly onInvalid?: (object: KubeObject, problem: string) => void
}

export interface CollectOptions extends ListOptions {
  /**
   * `'kept'` promises that an object which `keep` leaves out can never come to matter. Then only the kept objects
   * trigger the key, and a new one if the function's `isRelevant` says so.
   */
  readonly triggers?: 'all' | 'kept'
}

export interface DeleteOptions {
  /** By default the object's dependents are deleted after it, unless its own finalizers say otherwise. */
  readonly propagationPolicy?: PropagationPolicy
}

/** `true`, or how the old object is deleted. */
export type Replace = boolean | DeleteOptions

export interface ApplyOptions {
  /** Deletes the child and creates it anew, if a field that cannot be updated has changed. */
  readonly replace?: Replace
  /** Takes over an object of that name that has no controller. */
  readonly adopt?: boolean
  /** Creates the child once. One that exists is kept and returned as it is. */
  readonly onlyIfAbsent?: boolean
  /** The child is never pruned, and stays when its parent is deleted. A later parent of the same name gets it back. */
  readonly outlivesParent?: boolean
}

/** An object's name, and labels and annotations to merge into its own. `undefined` removes one. */
export interface Identity extends ObjectRef {
  readonly labels?: Readonly<Record<string, string | undefined>> | undefined
  readonly annotations?: Readonly<Record<string, string | undefined>> | undefined
}

export interface CreateOrPatchOptions<Stored> {
  /** The object's controller. For a kind in `owns`, it is by default the object that is being reconciled. */
  readonly controller?: KubeObject | undefined
  /** An owner that is not the controller. It is added to any others. */
  readonly owner?: KubeObject | undefined
  /** `true` takes over an object that has no controller, and `'always'` also one that has another. */
  readonly adopt?: boolean | 'always'
  /** For a new owner reference. By default, whether `owns` or `writes.finalizers` gives the permission to set it. */
  readonly blockOwnerDeletion?: boolean
  /** Deletes the object and creates it anew, if a field that cannot be updated has changed. Needs `writes.delete`. */
  readonly replace?: Replace
  /** The object as this run has read it, which saves reading it again. `null` if the run found that there is none. */
  readonly stored?: Stored | null | undefined
}

/** Changes a copy of the stored object, or fills in a new one that has only metadata. */
type Shape<K extends Kind> = (object: Partial<InputOf<K>> & Draft, stored: ObjectOf<K> | undefined) => void

export type CreateOrPatchArguments<K extends Kind> =
  [edit: Shape<K>] | [options: CreateOrPatchOptions<ObjectOf<K>>, edit: Shape<K>]

export type CreateOrPatch<in Allowed extends Kind> = <K extends Allowed>(
  kind: K,
  identity: Identity,
  ...rest: CreateOrPatchArguments<NoInfer<K>>
) => Promise<ObjectOf<K>>

/** A JSON merge patch: `null` removes a field, and a list is replaced whole. */
type MergePatch<T> = T extends readonly unknown[]
  ? T
  : T extends object
    ? { readonly [Field in keyof T]?: MergePatch<T[Field]> | null }
    : T

export type Get<in Allowed extends Kind> = <K extends Allowed>(
  kind: K,
  name: string | ObjectRef,
) => Promise<ObjectOf<K> | undefined>

export type List<in Allowed extends Kind> = <K extends Allowed>(
  kind: K,
  options?: ListOptions,
) => Promise<ObjectOf<K>[]>

export type Collect<in Allowed extends Kind> = <K extends Allowed, Kept>(
  kind: K,
  options: CollectOptions,
  keep: (object: ObjectOf<K>) => Kept | undefined,
) => Promise<Kept[]>

export type ListMetadata<in Allowed extends Kind> = <K extends Allowed>(
  kind: K,
  options?: ListOptions,
) => Promise<ObjectOf<K>['metadata'][]>

export type Create<in Allowed extends Kind> = <K extends Allowed>(
  kind: K,
  object: NewObject<InputOf<K>>,
  /** With `dryRun`, the API server checks and admits the object in full, and does not store it. */
  options?: { readonly dryRun?: boolean },
) => Promise<ObjectOf<K>>

export type Apply<in Allowed extends Kind> = <K extends Allowed>(
  kind: K,
  object: InputOf<K>,
  options?: ApplyOptions,
) => Promise<ObjectOf<K>>

export type Patch<in Allowed extends Kind> = <T extends ObjectOf<Allowed>>(
  object: T,
  patch: MergePatch<T> | ((copy: T) => void),
) => Promise<T>

export type SaveStatus<in Allowed extends Kind> = <T extends ObjectOf<Allowed> & { status?: unknown }>(
  object: T,
  status: NonNullable<T['status']>,
) => Promise<T>
