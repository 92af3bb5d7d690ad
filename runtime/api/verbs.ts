import type { KubeObject, NewObject, ObjectRef } from '../kube/objects.ts'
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

export interface ApplyOptions {
  /** Takes over an object of that name that has no controller. */
  readonly adopt?: boolean
  /** Creates the child once. One that exists is kept and returned as it is. */
  readonly onlyIfAbsent?: boolean
  /** The child is never pruned, and stays when its parent is deleted. A later parent of the same name gets it back. */
  readonly outlivesParent?: boolean
}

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
  options: ListOptions,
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
