import type { Kind } from '../author/kind.ts'
import { PermanentError } from '../author/outcome.ts'
import { ApiError, hasStatus, KindNotServedError } from '../kube/errors.ts'
import { mergePatch } from '../kube/merge-patch.ts'
import type { Draft, KubeObject } from '../kube/objects.ts'
import { isJsonObject } from '../support/json.ts'
import { parseObject } from './parse-object.ts'
import { parsed } from './reader.ts'
import type { Run } from './run.ts'

export async function create(run: Run, named: Kind, object: Draft): Promise<KubeObject> {
  const kind = run.declared('create', named)
  const metadata = { ...object.metadata, ...run.locate(kind, object.metadata) }
  const stored = await run.kube.create(kind, { ...object, metadata })
  run.wrote(kind, stored)
  return parsed(kind, stored)
}

export async function patch(run: Run, object: KubeObject, changes: object): Promise<KubeObject> {
  const kind = run.declared('patch', object)
  return parsed(kind, await patchStored(run, kind, object, changes))
}

export async function remove(run: Run, object: KubeObject): Promise<void> {
  const kind = run.declared('delete', object)
  const { metadata } = object
  const { uid, resourceVersion } = metadata
  run.ledger.deleted(kind.id, metadata, await run.kube.delete(kind, metadata, { uid, resourceVersion }))
}

export async function scale(run: Run, object: KubeObject, replicas: number): Promise<void> {
  const kind = run.declared('scale', object)
  const { resourceVersion } = object.metadata
  const changes = { metadata: { resourceVersion }, spec: { replicas } }
  const { metadata } = await run.kube.patch(kind, object.metadata, changes, 'scale').catch(conflictIfGone)
  run.ledger.wrote(kind.id, metadata, resourceVersion)
}

export async function saveStatus(run: Run, object: KubeObject, status: object): Promise<KubeObject> {
  const kind = run.declared('status', object)
  // The runtime may have written the primary since the function was handed it, to add a finalizer or record a child.
  const current = run.primary?.metadata.uid === object.metadata.uid ? run.primary : object
  const stored = await writeStatus(run, kind, current, status)
  return stored === object ? object : parsed(kind, stored)
}

/** The status as the kind's schema sees it. Fields outside the schema are another writer's, and are never patched. */
export function statusOf(kind: Kind, object: KubeObject & { status?: unknown }): Record<string, unknown> {
  const status = kind.definition?.status?.safeParse(object.status).data ?? object.status
  return isJsonObject(status) ? status : {}
}

export async function writeStatus(run: Run, kind: Kind, object: KubeObject, status: object): Promise<KubeObject> {
  const checked = kind.definition?.status?.safeParse(status)
  if (checked?.success === false) {
    const { problem } = parseObject(kind, { ...object, status })
    throw new PermanentError('InvalidStatus', `${run.name} made a status that fails its schema: ${problem}`)
  }
  const changes = mergePatch(statusOf(kind, object), checked?.data ?? status)
  return changes ? patchStored(run, kind, object, { status: changes }, 'status') : object
}

/** A merge patch that holds only if the object is still the version given. */
export async function patchStored(
  run: Run,
  kind: Kind,
  { metadata }: KubeObject,
  changes: { readonly metadata?: object; readonly status?: object },
  subresource?: 'status',
): Promise<KubeObject> {
  const { resourceVersion } = metadata
  const body = { ...changes, metadata: { ...changes.metadata, resourceVersion } }
  const stored = await run.kube.patch(kind, metadata, body, subresource).catch(conflictIfGone)
  run.wrote(kind, stored, resourceVersion)
  return stored
}

/** An object that was deleted since it was read has changed like any other. */
function conflictIfGone(error: unknown): never {
  if (hasStatus(error, 404) && !(error instanceof KindNotServedError))
    throw new ApiError(409, 'Conflict', error.message)
  throw error
}
