import type { KindRef } from './kind-ref.ts'
import { isNamespaceName, isObjectName } from './names.ts'
import { describeObject, type ObjectRef } from './objects.ts'

export type Query = Readonly<Record<string, string | number | boolean | undefined>>

/** Whether an object could have this name. The API server decodes `%2F`, so escaping alone would not keep it text. */
export function isAddressable(kind: KindRef, { namespace, name }: ObjectRef): boolean {
  return isObjectName(name) && (!kind.namespaced || isNamespaceName(namespace ?? ''))
}

export function collectionPath(kind: KindRef, namespace: string | undefined): string {
  const root = `/${kind.apiVersion.includes('/') ? 'apis' : 'api'}/${kind.apiVersion}`
  if (!kind.namespaced || namespace === undefined) return `${root}/${kind.plural}`
  if (!isNamespaceName(namespace)) throw new TypeError(`${JSON.stringify(namespace)} is not a valid namespace`)
  return `${root}/namespaces/${namespace}/${kind.plural}`
}

export function objectPath(kind: KindRef, ref: ObjectRef, subresource?: string): string {
  if (kind.namespaced && !ref.namespace) throw new TypeError(`${describeObject(kind, ref)} needs a namespace`)
  if (!isObjectName(ref.name ?? '')) throw new TypeError(`${JSON.stringify(ref.name)} cannot name a ${kind.kind}`)
  return `${collectionPath(kind, ref.namespace)}/${encodeURIComponent(ref.name)}${subresource ? `/${subresource}` : ''}`
}

export function withQuery(path: string, query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    value === undefined || value === '' ? [] : [`${name}=${encodeURIComponent(value)}`],
  )
  return pairs.length === 0 ? path : `${path}${path.includes('?') ? '&' : '?'}${pairs.join('&')}`
}

export function formatFieldSelector(fields: Readonly<Record<string, string>>): string {
  return Object.entries(fields)
    .map(([field, value]) => `${field}=${value.replace(/[\\,=]/g, '\\$&')}`)
    .join(',')
}
