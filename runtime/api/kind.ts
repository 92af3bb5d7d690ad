import type { z } from 'zod'
import type { Draft, KubeObject, Metadata, TypedKind } from '../kube/objects.ts'
import type { ChangeFilter } from '../protocol/description.ts'

export type Scope = 'Namespaced' | 'Cluster'

export interface PrinterColumn {
  readonly name: string
  readonly jsonPath: string
  readonly type?: 'string' | 'integer' | 'number' | 'boolean' | 'date'
  /** Above 0, the column shows only with `-o wide`. */
  readonly priority?: number
}

/** A CEL rule that the API server checks on every write. */
export interface ValidationRule {
  readonly rule: string
  readonly message?: string
  readonly messageExpression?: string
  readonly fieldPath?: string
}

/** What `resource` knows beyond the names: enough to parse objects and to write a CustomResourceDefinition. */
export interface ResourceDefinition {
  readonly spec: z.ZodType | undefined
  readonly status: z.ZodType | undefined
  readonly statusSubresource: boolean
  readonly rules: readonly ValidationRule[]
  readonly selectableFields: readonly string[]
  /** The status has `conditions` and `observedGeneration`, which the runtime keeps. */
  readonly ready: boolean
  /** The set installs the CustomResourceDefinition. */
  readonly crd: boolean
  readonly shortNames: readonly string[]
  readonly categories: readonly string[]
  readonly columns: readonly PrinterColumn[]
  readonly scale: { readonly spec: string; readonly status: string; readonly selector?: string } | undefined
}

/** A type of Kubernetes object. `Id` lets the compiler tell a declared kind from an undeclared one. */
export interface Kind<Stored extends KubeObject = KubeObject, Input = unknown, Id extends string = string>
  extends TypedKind<Stored, Input> {
  readonly id: Id
  readonly wake?: ChangeFilter
  readonly isOptional?: boolean
  readonly isAwaited?: boolean
  readonly definition?: ResourceDefinition
  /**
   * This kind, for a declaration, with another rule for which changes trigger the function. `'spec'` ignores changes to
   * status alone, and is the default for a key's own object; `'always'` is the default for all else that it reads.
   */
  wakes(wake: ChangeFilter): Kind<Stored, Input, Id>
  /** This kind, for a declaration, read as having no objects while its CustomResourceDefinition is not installed. */
  optional(): Kind<Stored, Input, Id>
  /** This kind, for a declaration, keeping the bridge unready while its CustomResourceDefinition is not installed. */
  awaited(): Kind<Stored, Input, Id>
}

/** The type of a kind's stored objects. */
export type ObjectOf<K extends Kind> = NonNullable<K['types']>['stored']

/** The type of an object of this kind that is about to be written. */
export type InputOf<K extends Kind> = NonNullable<K['types']>['input'] & Draft

/** The status of an object of this kind, once it has one. */
export type StatusOf<K extends Kind> = ObjectOf<K> extends { status?: infer Status } ? NonNullable<Status> : never

type Header = 'apiVersion' | 'kind' | 'metadata'

export type StoredForm<Fields, S extends Scope, Name extends string> = Omit<Fields, Header> & {
  apiVersion: string
  kind: Name
  metadata: S extends 'Namespaced' ? Metadata & { namespace: string } : Metadata
}

export type InputForm<Fields> = Omit<Fields, Header | 'status'> & Draft

export interface KindOptions<S extends Scope> {
  /** The name in URLs. By default the kind in lower case, made plural by the common English rules. */
  readonly plural?: string
  /** `'Namespaced'` by default. */
  readonly scope?: S
  /**
   * For another project's kind: versions to use, in this order, where the cluster does not serve the one that is named,
   * such as `['v1beta1']`. The kind's type must fit them all. An object's `apiVersion` says which was served.
   */
  readonly fallbackVersions?: readonly string[]
}

export function makeKind<Stored extends KubeObject, Input, Id extends string>(
  apiVersion: string,
  name: string,
  options: KindOptions<Scope>,
  definition?: ResourceDefinition,
): Kind<Stored, Input, Id> {
  if (!/^([a-z0-9]([-a-z0-9.]*[a-z0-9])?\/)?[a-z]([-a-z0-9]*[a-z0-9])?$/.test(apiVersion)) {
    throw new TypeError(`"${apiVersion}" is not an API version such as apps/v1 or example.com/v1alpha1`)
  }
  if (!/^[A-Z][A-Za-z0-9]*$/.test(name)) throw new TypeError(`"${name}" is not a kind name such as Deployment`)
  const plural = options.plural ?? pluralOf(name.toLowerCase())
  if (!/^[a-z]([-a-z0-9]*[a-z0-9])?$/.test(plural)) throw new TypeError(`"${plural}" is not a lower-case plural`)
  return {
    id: `${apiVersion}/${name}` as Id,
    apiVersion,
    kind: name,
    plural,
    namespaced: options.scope !== 'Cluster',
    ...(options.fallbackVersions?.length && {
      fallbacks: fallbacksOf(apiVersion, options.fallbackVersions, definition),
    }),
    definition,
    wakes(wake) {
      return { ...this, wake }
    },
    awaited() {
      return { ...this, isAwaited: true }
    },
    optional() {
      return { ...this, isOptional: true }
    },
  }
}

function fallbacksOf(apiVersion: string, versions: readonly string[], definition?: ResourceDefinition): string[] {
  if (definition?.crd)
    throw new TypeError('fallbackVersions is for a kind that another project defines: add crd: false')
  const misfit = versions.find((version) => !/^[a-z]([-a-z0-9]*[a-z0-9])?$/.test(version))
  if (misfit !== undefined) throw new TypeError(`"${misfit}" in fallbackVersions is not a version such as v1beta1`)
  return versions.map((version) => apiVersion.replace(/[^/]+$/, version))
}

function pluralOf(word: string): string {
  if (/(s|x|z|ch|sh)$/.test(word)) return `${word}es`
  return /[^aeiou]y$/.test(word) ? `${word.slice(0, -1)}ies` : `${word}s`
}

/**
 * Names a kind that someone else defines, with a TypeScript type and no checks at run time. To have its objects
 * parsed, use `resource` with `crd: false`.
 *
 * @example
 * ```ts
 * const Certificate = kind<{ spec: { secretName: string } }>()('cert-manager.io/v1', 'Certificate')
 * ```
 */
export function kind<Fields = Record<string, unknown>>(): <
  ApiVersion extends string,
  Name extends string,
  S extends Scope = 'Namespaced',
>(
  apiVersion: ApiVersion,
  name: Name,
  options?: KindOptions<S>,
) => Kind<StoredForm<Fields, S, Name>, InputForm<Fields>, `${ApiVersion}/${Name}`> {
  // Two calls, because TypeScript cannot take one type argument and infer the others.
  return (apiVersion, name, options = {}) => makeKind(apiVersion, name, options)
}
