import type { Kind } from '../api/kind.ts'
import { errorFromResponse, KindNotServedError } from '../kube/errors.ts'
import { isSameGroupKind, kindId } from '../kube/kind-ref.ts'
import type { KubeObject } from '../kube/objects.ts'
import { SecretValues } from '../kube/secret-values.ts'
import { type ApiRequest, type Transport, WholeBody } from '../kube/transport.ts'
import type { Read } from '../protocol/result.ts'
import type { Host } from '../server/run/host.ts'
import { bodyOf, isOf, type RecordedWrite, targetOf, writeOf } from '../server/run/requests.ts'
import { CONFIG_MAP } from '../state/document.ts'

interface Seen {
  /** `undefined` for one that did not exist before the run. */
  readonly object: KubeObject | undefined
  readonly isWhole: boolean
}

/** Notes each object as a run first found it, and what the run wrote. */
export class Capture {
  readonly writes: RecordedWrite[] = []
  readonly secrets = new SecretValues()
  readonly #kinds: readonly Kind[]
  readonly #seen = new Map<string, Seen>()

  constructor(kinds: readonly Kind[]) {
    this.#kinds = kinds
  }

  around({ send, ...host }: Host): Transport {
    return async (request) => {
      const response = await send(request)
      const text = await response.body.text()
      const write = response.status < 300 ? writeOf(request, this.#kinds, host) : undefined
      if (write) this.writes.push(write)
      this.#note(request, response.status, text)
      return { status: response.status, body: new WholeBody(Buffer.from(text)) }
    }
  }

  /** Pruning lists the metadata of a whole namespace. What only it saw is of no use to a test. */
  objects(reads: readonly Read[]): KubeObject[] {
    const listed = [...new Set(reads.flatMap(({ kind, name }) => (name === undefined ? kind : [])))]
    return [...this.#seen.values()].flatMap(({ object, isWhole }) =>
      object && (isWhole || listed.some((id) => isSameGroupKind(id, object))) ? object : [],
    )
  }

  #note(request: ApiRequest, status: number, text: string): void {
    const target = targetOf(request)
    const kind = [...this.#kinds, CONFIG_MAP].find((each) => isOf(target, each))
    if (!kind || target.subresource || (status >= 300 && status !== 404)) return
    const keep = (ref: { namespace?: string; name?: string }, seen: Seen): void => {
      const id = `${kindId(kind)} ${ref.namespace}/${ref.name}`
      if (!this.#seen.get(id)?.isWhole) this.#seen.set(id, seen)
    }
    const absent = { object: undefined, isWhole: true }
    if (status === 404) {
      // A version that is not served says nothing of the object, which may be read in a fallback version next.
      if (!(errorFromResponse('read', kind, status, text) instanceof KindNotServedError)) keep(target, absent)
      return
    }
    const body = JSON.parse(text)
    if (request.method !== 'GET') {
      this.secrets.note(kind, bodyOf(request))
      if (status === 201) keep(body.metadata, absent)
      return
    }
    const isWhole = !request.headers?.accept?.includes('PartialObjectMetadata')
    const items: KubeObject[] = target.name === undefined ? (body.items ?? []) : [body]
    for (const item of items) {
      this.secrets.note(kind, item)
      const { apiVersion: _apiVersion, kind: _kind, ...fields } = item
      keep(item.metadata, { object: { apiVersion: target.apiVersion, kind: kind.kind, ...fields }, isWhole })
    }
  }
}
