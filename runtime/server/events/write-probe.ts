import { z } from 'zod'
import type { ApiRequest, Transport } from '../../kube/transport.ts'
import { digest } from '../../util/digest.ts'
import { isJsonObject } from '../../util/json.ts'
import { fieldOf } from '../../util/rebase.ts'

/*
 * A write and a stored event cannot share a transaction. So before the write, the event is stored with a probe: which
 * fields the write sets, and a digest of what they hold. After a crash, fields that still hold the same mean that the
 * write never happened.
 */

export const WriteProbe = z.object({
  path: z.string(),
  fields: z.array(z.array(z.string())),
  /** Absent when the object could not be read. The write then counts as made, since an event must not be lost. */
  before: z.string().optional(),
  isApply: z.boolean().optional(),
})
export type WriteProbe = z.output<typeof WriteProbe>

const MOST_FIELDS = 50
const VERSION = ['metadata', 'resourceVersion']
/** The runtime's own reports and locks record nothing that an event could tell of. */
const NOT_A_RECORD = /^\/(api\/v1|apis\/coordination\.k8s\.io\/v1)\/namespaces\/[^/]+\/(events|leases)\b|[?&]dryRun=/

/** The path of the object that a request changes, or `undefined` if it changes none. */
export function objectWrittenBy({ method, path, body }: ApiRequest): string | undefined {
  if (method === 'GET' || NOT_A_RECORD.test(path)) return undefined
  const [bare = ''] = path.split('?')
  if (method !== 'POST')
    return bare.replace(/^(\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/[^/]+)?\/[^/]+\/[^/]+)\/(status|scale)$/, '$1')
  const name = fieldOf(fieldOf(JSON.parse(body ?? '{}'), 'metadata'), 'name')
  return `${bare}/${typeof name === 'string' ? encodeURIComponent(name) : ''}`
}

export function isApply({ headers }: ApiRequest): boolean {
  return headers?.['content-type']?.includes('apply-patch') === true
}

export async function probeFor(send: Transport, request: ApiRequest, objectPath: string): Promise<WriteProbe> {
  const [bare = ''] = request.path.split('?')
  const path = bare.endsWith('/scale') ? bare : objectPath
  const probe = { path, fields: fieldsSetBy(request, objectPath), isApply: isApply(request) }
  // An object whose name the API server will choose cannot be looked for.
  return objectPath.endsWith('/') ? probe : { ...probe, before: (await observe(send, probe)).digest }
}

/** The object as it is now, if the write was made. */
export async function findWrite(send: Transport, probe: WriteProbe): Promise<{ readonly object: unknown } | undefined> {
  if (probe.before === undefined) return { object: undefined }
  const now = await observe(send, probe)
  return now.digest === probe.before ? undefined : now
}

/** Whether a write that was answered with `object` left its fields as they were. */
export function changedNothing({ fields, before }: WriteProbe, object: unknown): boolean {
  return digestOf(fields, object) === before
}

function digestOf(fields: WriteProbe['fields'], object: unknown): string {
  return digest(JSON.stringify([['metadata', 'uid'], ...fields].map((field) => field.reduce(fieldOf, object))), 32)
}

function fieldsSetBy({ method, body }: ApiRequest, objectPath: string): string[][] {
  if (method === 'POST') return []
  if (method === 'DELETE') return [['metadata', 'deletionTimestamp']]
  const patch: unknown = JSON.parse(body ?? '{}')
  // A digest of a Secret's values would let a reader of the ConfigMap test guesses.
  if (!isJsonObject(patch) || /^\/api\/v1\/namespaces\/[^/]+\/secrets\//.test(objectPath)) return [VERSION]
  const leaves = (value: unknown, depth: number): string[][] =>
    isJsonObject(value) && depth > 0 && Object.keys(value).length > 0
      ? Object.entries(value).flatMap(([name, inner]) => leaves(inner, depth - 1).map((rest) => [name, ...rest]))
      : [[]]
  const all = leaves(patch, Number.POSITIVE_INFINITY)
  return (all.length > MOST_FIELDS ? leaves(patch, 2) : all).filter((field) => field.join() !== VERSION.join())
}

async function observe(
  send: Transport,
  { path, fields }: WriteProbe,
): Promise<{ readonly digest: string | undefined; readonly object: unknown }> {
  const { status, body } = await send({ method: 'GET', path })
  const text = await body.text()
  if (status === 403) return { digest: undefined, object: undefined }
  if (status !== 200 && status !== 404) throw new Error(`could not read ${path}: the API server answered ${status}`)
  const object: unknown = status === 200 ? JSON.parse(text) : undefined
  return { digest: digestOf(fields, object), object }
}
