import { groupOf, type KindRef } from './kind-ref.ts'
import type { KubeObject, TypedKind } from './objects.ts'

export interface ConversionClient {
  readonly caBundle?: string
  readonly url?: string
  readonly service?: { readonly namespace: string; readonly name: string }
}

/** What the bridge reads of a CustomResourceDefinition. */
export interface StoredDefinition extends KubeObject {
  readonly spec: {
    readonly versions: readonly {
      readonly name: string
      readonly served: boolean
      readonly storage: boolean
      readonly subresources?: { readonly status?: object }
    }[]
    readonly conversion?: { readonly webhook?: { readonly clientConfig?: ConversionClient } }
  }
  readonly status?: { readonly storedVersions?: readonly string[] }
}

export const DEFINITION: TypedKind<StoredDefinition> = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
  namespaced: false,
}

export function crdName({ apiVersion, plural }: KindRef): string {
  return `${plural}.${groupOf(apiVersion)}`
}

/** `v1` of `example.com/v1`. */
export function versionOf(apiVersion: string): string {
  return apiVersion.slice(apiVersion.indexOf('/') + 1)
}

/** Moves entries of `managedFields` to a kind's version. Their managers keep the fields that have the same name there. */
export function inVersion<Entry>(
  { apiVersion }: KindRef,
  entries: readonly Entry[],
  isMoved: (entry: Entry) => boolean,
): Entry[] {
  return entries.map((entry) => (isMoved(entry) ? { ...entry, apiVersion } : entry))
}

/** Whether the API server asks one of these hosts to convert. Several installations can share a CRD, which names one. */
export function convertsAt({ spec }: StoredDefinition, hosts: readonly string[]): boolean {
  const { service, url } = spec.conversion?.webhook?.clientConfig ?? {}
  const host = service ? `${service.name}.${service.namespace}.svc` : url && new URL(url).hostname
  return hosts.includes(host ?? '')
}
