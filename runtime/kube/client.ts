import { parseExactly, stringifyExactly } from '../util/exact-integers.ts'
import { isJsonObject, type JsonObject } from '../util/json.ts'
import { LIMITS, TooLargeError } from '../util/limits.ts'
import { isKnownUnserved } from './discovery.ts'
import { errorFromResponse, hasStatus, KindNotServedError } from './errors.ts'
import { type KindRef, kindId } from './kind-ref.ts'
import {
  type Draft,
  describeObject,
  type KubeObject,
  type NewObject,
  type ObjectRef,
  type PropagationPolicy,
  type TypedKind,
} from './objects.ts'
import { collectionPath, isAddressable, objectPath, withQuery } from './paths.ts'
import { checkSecretData } from './secret-data.ts'
import { isSecretKind } from './secret-values.ts'
import { inServedVersion } from './served-version.ts'
import { type ApiRequest, type Transport, until } from './transport.ts'

export interface ListQuery {
  readonly namespace?: string | undefined
  readonly labelSelector?: string | undefined
  readonly fieldSelector?: string | undefined
  readonly metadataOnly?: boolean
  readonly pageSize?: number
  readonly allowStale?: boolean | undefined
}

export interface Listed<T> {
  readonly items: T[]
  readonly resourceVersion: string
  /** The version that was served. */
  readonly apiVersion: string
}

interface DeleteRequest {
  readonly uid?: string
  readonly resourceVersion?: string
  readonly propagationPolicy?: PropagationPolicy | undefined
}

interface FirstPage {
  readonly items: readonly unknown[] | null
  readonly metadata: { readonly resourceVersion: string }
}

type Kind<T> = TypedKind<T, unknown>

const PAGE_SIZE = 500
const MAX_LIST_RESTARTS = 3
/**
 * By default, deleting these orphans their Pods. Other kinds get no propagation policy, as it would override an
 * `orphan` finalizer.
 */
const ORPHAN_BY_DEFAULT = new Set(['batch/v1/Job', 'v1/ReplicationController'])
const APPLY_PATCH = 'application/apply-patch+yaml'
const METADATA_LIST = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json'

/** Kubernetes requests as plain JSON: every field is sent and returned as it is, typed or not. */
export class KubeClient {
  readonly send: Transport
  readonly #fieldManager: string

  constructor(send: Transport, fieldManager: string) {
    this.send = send
    this.#fieldManager = fieldManager
  }

  /** This client, cut off once `signal` aborts. */
  until(signal: AbortSignal): KubeClient {
    return new KubeClient(until(signal, this.send), this.#fieldManager)
  }

  /** This client, on the connection that is kept for the leader Lease. */
  forLease(): KubeClient {
    return new KubeClient((request) => this.send({ ...request, isForLease: true }), this.#fieldManager)
  }

  /** `undefined` when the object does not exist. Throws `KindNotServedError` when its kind does not. */
  async get<T = KubeObject>(kind: Kind<T>, ref: ObjectRef): Promise<T | undefined> {
    if (!isAddressable(kind, ref)) return undefined
    return this.#get<T>(kind, ref, JSON.parse)
  }

  /** The object with its 64-bit integers unrounded, in a form that is only good for writing back. */
  getExactly(kind: KindRef, ref: ObjectRef): Promise<KubeObject | undefined> {
    return this.#get<KubeObject>(kind, ref, parseExactly)
  }

  #get<T>(kind: KindRef, ref: ObjectRef, parse: (text: string) => unknown): Promise<T | undefined> {
    const action = `get ${describeObject(kind, ref)}`
    return inServedVersion(kind, (version) =>
      this.request<T>(action, { method: 'GET', path: objectPath(version, ref) }, version, parse),
    ).catch(absentIfNotFound)
  }

  async list<T = KubeObject>(kind: Kind<T>, query: ListQuery = {}): Promise<T[]> {
    return (await this.collect(kind, query, (item) => item)).items
  }

  /**
   * Lists page by page, keeping only what `keep` makes of each object, so that large objects are never all in memory.
   * The result is one consistent snapshot: if its continue token expires, the list starts over.
   */
  collect<T, Kept>(kind: Kind<T>, query: ListQuery, keep: (item: T) => Kept): Promise<Listed<Kept>> {
    return inServedVersion(kind, (version) => this.#collect(version, query, keep))
  }

  async #collect<T, Kept>(kind: KindRef, query: ListQuery, keep: (item: T) => Kept): Promise<Listed<Kept>> {
    const { namespace, labelSelector, fieldSelector, metadataOnly, pageSize = PAGE_SIZE } = query
    const path = withQuery(collectionPath(kind, namespace), { labelSelector, fieldSelector })
    // The API server compresses only an answer of more than 128 KiB.
    const headers = { 'accept-encoding': 'gzip', ...(metadataOnly && { accept: METADATA_LIST }) }
    const action = `list ${describeObject(kind, { namespace })}`
    let items: Kept[] = []
    let token: string | undefined
    let limit = pageSize
    const parse = (text: string): unknown => {
      if (text.length < LIMITS.listPageBytes / 4) limit = Math.min(pageSize, limit * 2)
      return JSON.parse(text)
    }
    for (let restarts = 0; ; ) {
      let page: { items: JsonObject[] | null; metadata: { continue?: string; resourceVersion: string } }
      try {
        const maxBytes = limit > 1 ? LIMITS.listPageBytes : undefined
        // The cache ignores the limit, so an answer that proved too large is not asked of it again.
        const resourceVersion = query.allowStale && !token && limit === pageSize ? '0' : undefined
        const paged = withQuery(path, { limit, continue: token, resourceVersion })
        const request = { method: 'GET', path: paged, headers, maxBytes } as const
        page = await this.request(action, request, kind, parse)
      } catch (error) {
        // The API server pages by count alone, so a page that proves too large is asked for again with fewer objects.
        if (error instanceof TooLargeError && limit > 1) {
          limit = Math.ceil(limit / 8)
          continue
        }
        if (!token || !hasStatus(error, 410) || ++restarts > MAX_LIST_RESTARTS) throw error
        items = []
        token = undefined
        continue
      }
      for (const item of page.items ?? []) {
        // Items of built-in kinds come without these two.
        item.apiVersion = kind.apiVersion
        item.kind = kind.kind
        items.push(keep(item as T))
      }
      token = page.metadata.continue
      if (!token) return { items, resourceVersion: page.metadata.resourceVersion, apiVersion: kind.apiVersion }
    }
  }

  /** The version that a list of this kind would have now. */
  async currentVersion(kind: KindRef, namespace: string | undefined): Promise<string> {
    return (await this.#firstPage(kind, namespace)).metadata.resourceVersion
  }

  async hasAny(kind: KindRef, namespace: string | undefined): Promise<boolean> {
    return Boolean((await this.#firstPage(kind, namespace)).items?.length)
  }

  #firstPage(kind: KindRef, namespace: string | undefined): Promise<FirstPage> {
    const action = `list ${describeObject(kind, { namespace })}`
    return inServedVersion(kind, (version) => {
      const path = withQuery(collectionPath(version, namespace), { limit: 1 })
      return this.request<FirstPage>(action, { method: 'GET', path, headers: { accept: METADATA_LIST } }, version)
    })
  }

  create<T = KubeObject, Input = Draft>(
    kind: TypedKind<T, Input>,
    object: NewObject<NoInfer<Input>>,
    { dryRun = false } = {},
  ): Promise<T> {
    return inServedVersion(kind, (version) => {
      const path = withQuery(collectionPath(version, object.metadata.namespace), { dryRun: dryRun ? 'All' : undefined })
      return this.#write<T>(
        'create',
        version,
        object.metadata,
        'POST',
        path,
        'application/json',
        typed(version, object),
      )
    })
  }

  /** Server-side apply, taking over any field that it sets. */
  apply<T = KubeObject, Input = Draft>(kind: TypedKind<T, Input>, object: NoInfer<Input> & Draft): Promise<T> {
    return inServedVersion(kind, (version) => {
      const path = withQuery(objectPath(version, object.metadata), { force: true })
      return this.#write<T>('apply', version, object.metadata, 'PATCH', path, APPLY_PATCH, typed(version, object))
    })
  }

  /** A JSON merge patch. Put `metadata.resourceVersion` in it to make it conditional. */
  patch<T = KubeObject>(kind: Kind<T>, ref: ObjectRef, patch: object, subresource?: 'status' | 'scale'): Promise<T> {
    return this.#patch(kind, ref, subresource, 'application/merge-patch+json', patch)
  }

  /** Replaces top-level fields whole. Give `metadata` with its `resourceVersion` to make that conditional. */
  replaceFields(kind: KindRef, ref: ObjectRef, fields: JsonObject, subresource?: 'status'): Promise<KubeObject> {
    const operations = Object.entries(fields).map(([name, value]) => ({
      op: 'add',
      path: `/${name.replaceAll('~', '~0').replaceAll('/', '~1')}`,
      value,
    }))
    return this.#patch(kind, ref, subresource, 'application/json-patch+json', operations)
  }

  #patch<T>(kind: KindRef, ref: ObjectRef, subresource: string | undefined, type: string, body: object): Promise<T> {
    const verb = subresource ? `write the ${subresource} of` : 'patch'
    return inServedVersion(kind, (version) =>
      this.#write<T>(verb, version, ref, 'PATCH', objectPath(version, ref, subresource), type, body),
    )
  }

  /** `lingers` when finalizers or a grace period keep the object for now. */
  async delete(
    kind: KindRef,
    ref: ObjectRef,
    { propagationPolicy, ...preconditions }: DeleteRequest = {},
  ): Promise<'removed' | 'lingers' | 'absent'> {
    const request = {
      method: 'DELETE',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({
        preconditions,
        propagationPolicy: propagationPolicy ?? (ORPHAN_BY_DEFAULT.has(kindId(kind)) ? 'Background' : undefined),
      }),
    } as const
    const action = `delete ${describeObject(kind, ref)}`
    type Answer = Partial<KubeObject> & { spec?: { finalizers?: unknown[] } }
    const answer = await inServedVersion(kind, (version) =>
      this.request<Answer>(action, { ...request, path: objectPath(version, ref) }, version),
    ).catch(absentIfNotFound)
    if (!answer) return 'absent'
    const { metadata, spec } = answer
    // A Namespace keeps its finalizers in its spec.
    const isHeld = metadata?.finalizers?.length || metadata?.deletionGracePeriodSeconds || spec?.finalizers?.length
    return isHeld ? 'lingers' : 'removed'
  }

  /** Any other call. `action` completes "could not …" in its errors. */
  async request<T = JsonObject>(
    action: string,
    request: ApiRequest,
    kind?: KindRef,
    parse: (text: string) => unknown = JSON.parse,
  ): Promise<T> {
    const response = await this.send(request)
    const text = await response.body.text()
    // The API server checks permissions first, so it also answers 403 for a kind that it does not serve.
    if (response.status === 403 && kind && request.method === 'GET' && (await isKnownUnserved(this.send, kind)))
      throw new KindNotServedError(kind)
    if (response.status >= 300) throw errorFromResponse(action, kind, response.status, text)
    let body: unknown
    try {
      body = parse(text)
    } catch {
      // Reported below: the parser's own message would quote the body.
    }
    if (!isJsonObject(body)) throw new Error(`could not ${action}: the answer is not a JSON object`)
    return body as T
  }

  async #write<T>(
    verb: string,
    kind: KindRef,
    ref: Partial<ObjectRef>,
    method: 'POST' | 'PATCH',
    path: string,
    contentType: string,
    body: object,
  ): Promise<T> {
    if (isSecretKind(kind)) checkSecretData(body)
    const request = {
      method,
      path: withQuery(path, { fieldManager: this.#fieldManager }),
      headers: { 'content-type': contentType },
      body: contentType === APPLY_PATCH ? asYamlSafeJson(body) : stringifyExactly(body),
    }
    return this.request<T>(`${verb} ${describeObject(kind, ref)}`, request, kind)
  }
}

/** An apply is parsed as YAML, which refuses these characters or takes them for line breaks unless they are escaped. */
function asYamlSafeJson(body: object): string {
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`
  const json = JSON.stringify(body).replace(/[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g, escaped)
  if (!json.includes('\\ud')) return json
  // YAML also refuses half of a surrogate pair, which the API server's JSON parser reads as U+FFFD.
  return json.replace(/(\\\\)|\\ud[89a-f]../g, (_, backslash?: string) => backslash ?? '\\ufffd')
}

function typed({ apiVersion, kind }: KindRef, object: object): object {
  return { ...object, apiVersion, kind }
}

function absentIfNotFound(error: unknown): undefined {
  if (hasStatus(error, 404) && !(error instanceof KindNotServedError)) return undefined
  throw error
}
