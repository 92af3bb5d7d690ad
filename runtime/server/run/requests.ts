import { apiVersionsOf, type KindRef } from '../../kube/kind-ref.ts'
import type { ApiRequest } from '../../kube/transport.ts'
import { isJsonObject, type JsonObject } from '../../util/json.ts'
import { fieldOf } from '../../util/rebase.ts'
import type { Host } from './host.ts'

/* Reads a run's requests back into what they are about, for the tools that record them. */

export interface Target {
  readonly apiVersion: string
  readonly plural: string
  readonly namespace: string | undefined
  readonly name: string | undefined
  readonly subresource: string | undefined
  readonly query: URLSearchParams
}

export function targetOf({ path }: ApiRequest): Target {
  const { pathname, searchParams: query } = new URL(path, 'http://cluster')
  const [root, ...parts] = pathname.split('/').slice(1).map(decodeURIComponent)
  const apiVersion = parts.splice(0, root === 'api' ? 1 : 2).join('/')
  const isInNamespace = parts[0] === 'namespaces' && parts.length > 2 && parts[2] !== 'status'
  const [, namespace] = isInNamespace ? parts.splice(0, 2) : []
  const [plural = '', name, subresource] = parts
  return { apiVersion, plural, namespace, name, subresource, query }
}

export function isOf({ apiVersion, plural }: Target, kind: KindRef): boolean {
  return apiVersionsOf(kind).includes(apiVersion) && kind.plural === plural
}

export interface RecordedWrite<Body = JsonObject> {
  readonly verb: 'create' | 'apply' | 'patch' | 'status' | 'scale' | 'delete'
  readonly kind: string
  readonly namespace?: string | undefined
  readonly name?: string | undefined
  /** The object for a create or an apply, the merge patch for the others, and the options for a delete. */
  readonly body: Body
}

/** `undefined` for a read, and for what the runtime keeps beside a function's own objects. */
export function writeOf(
  request: ApiRequest,
  kinds: readonly KindRef[],
  host: Pick<Host, 'namespace' | 'installation'>,
): RecordedWrite | undefined {
  const target = targetOf(request)
  const kind = kinds.find((each) => isOf(target, each))
  if (request.method === 'GET' || !kind || target.query.has('dryRun')) return undefined
  const { metadata: sent, preconditions: _, ...fields } = bodyOf(request)
  const { uid: _uid, resourceVersion: _version, ...metadata } = isJsonObject(sent) ? sent : {}
  const name = target.name ?? (metadata.name as string | undefined)
  const isAtHome = target.namespace === host.namespace && ['ConfigMap', 'Lease'].includes(kind.kind)
  const isState = isAtHome && (name?.startsWith(`${host.installation}.`) || /^ebbtide-[-\w]+\./.test(name ?? ''))
  if (isState || name?.startsWith('ebbtide-witness-') || fieldOf(fields, 'reportingComponent')) return undefined
  const body = { ...(Object.keys(metadata).length > 0 && { metadata }), ...fields }
  return { verb: verbOf(request, target), kind: kind.kind, namespace: target.namespace, name, body }
}

export function verbOf({ method, headers }: ApiRequest, { subresource }: Target): RecordedWrite['verb'] {
  if (subresource === 'status' || subresource === 'scale') return subresource
  if (method === 'PATCH') return headers?.['content-type']?.includes('apply') ? 'apply' : 'patch'
  return method === 'DELETE' ? 'delete' : 'create'
}

/** The runtime's only JSON Patch sets top-level fields, and is read as an object of those. */
export function bodyOf({ body = '{}' }: ApiRequest): JsonObject {
  const parsed: JsonObject | { path: string; value: unknown }[] = JSON.parse(body)
  return Array.isArray(parsed) ? Object.fromEntries(parsed.map(({ path, value }) => [path.slice(1), value])) : parsed
}
