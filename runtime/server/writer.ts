import type { Kind } from '../author/kind.ts'
import { PermanentError } from '../author/outcome.ts'
import { ApiError, hasStatus, KindNotServedError } from '../kube/errors.ts'
import { mergePatch } from '../kube/merge-patch.ts'
import type { KubeObject, NewObject } from '../kube/objects.ts'

import { parseObject, splitStatus } from './parse-object.ts'
import { parsed } from './reader.ts'
import type { Run } from './run.ts'

export async function create(run: Run, named: Kind, object: NewObject): Promise<KubeObject> {
  const kind = run.declared('create', named)
  const metadata = { ...object.metadata, namespace: run.locate(kind, { name: '', ...object.metadata }).namespace }
  const stored = await run.kube.create(kind, { ...object, metadata })
  run.wrote(kind, stored)
  return parsed(kind, stored)
}

export async function patch(run: Run, object: KubeObject, given: object): Promise<KubeObject> {
  const kind = run.declared('patch', object)
  const changes = typeof given === 'function' ? changesBy(given as Edit, object) : given
  return changes ? parsed(kind, await patchStored(run, kind, object, changes)) : object
}

type Edit = (copy: KubeObject) => unknown

function changesBy(edit: Edit, object: KubeObject): object | undefined {
  const copy = structuredClone(object)
  if (edit(copy) instanceof Promise) throw new TypeError('the function given to c.patch must not be async')
  return mergePatch(object, copy)
}

export async function remove(run: Run, object: KubeObject): Promise<void> {
  const kind = run.declared('delete', object)
  const { metadata } = object
  const { uid, resourceVersion } = metadata
  const result = await run.kube.delete(kind, metadata, { uid, resourceVersion })
  // Not kept from waking the key: "delete it, and go on once it has gone" is how such code is written.
  if (result !== 'absent') run.ledger.deleted(kind.id, metadata, { wakes: true })
}

export async function scale(run: Run, object: KubeObject, replicas: number): Promise<void> {
  const kind = run.declared('scale', object)
  const { resourceVersion } = object.metadata
  const changes = { metadata: { resourceVersion }, spec: { replicas } }
  const { metadata } = await run.kube
    .patch(kind, object.metadata, changes, 'scale')
    .catch(explainNotFound(run, kind, object, 'scale'))
  run.ledger.wrote(kind.id, metadata, resourceVersion)
}

export async function saveStatus(run: Run, object: KubeObject, status: object): Promise<KubeObject> {
  const kind = run.declared('status', object)
  // The runtime may have written the primary since the function was handed it, to add a finalizer or record a child.
  const current = run.primary?.metadata.uid === object.metadata.uid ? run.primary : object
  const stored = await writeStatus(run, kind, current, status)
  return stored === object ? object : parsed(kind, stored)
}

export async function writeStatus(run: Run, kind: Kind, object: KubeObject, status: object): Promise<KubeObject> {
  const checked = kind.definition?.status?.safeParse(status)
  if (checked?.success === false) {
    const { problem } = parseObject(kind, { ...object, status })
    throw new PermanentError('InvalidStatus', `${run.name} made a status that fails its schema: ${problem}`)
  }
  // Fields outside the schema are another writer's, and are never patched.
  const { valid, invalid } = splitStatus(kind, object)
  const changes = mergePatch({ ...valid, ...invalid }, checked?.data ?? status)
  return changes ? patchStored(run, kind, object, { status: changes }, 'status') : object
}

/** A merge patch that holds only if the object is still the version given. */
export async function patchStored(
  run: Run,
  kind: Kind,
  object: KubeObject,
  changes: { readonly metadata?: object; readonly status?: object },
  subresource?: 'status',
): Promise<KubeObject> {
  const { resourceVersion } = object.metadata
  const body = { ...changes, metadata: { ...changes.metadata, resourceVersion } }
  const stored = await run.kube
    .patch(kind, object.metadata, body, subresource)
    .catch(explainNotFound(run, kind, object, subresource))
  run.wrote(kind, stored, resourceVersion)
  return stored
}

/** An object that was deleted since it was read has changed like any other. A missing subresource looks the same at first. */
function explainNotFound(
  run: Run,
  kind: Kind,
  { metadata }: KubeObject,
  subresource?: string,
): (error: unknown) => Promise<never> {
  return async (error) => {
    if (!hasStatus(error, 404)) throw error
    if (subresource && (await run.kube.get(kind, metadata))?.metadata.uid === metadata.uid) {
      throw new Error(`${kind.id} has no ${subresource} subresource: add it to its CustomResourceDefinition`)
    }
    throw error instanceof KindNotServedError ? error : new ApiError(409, 'Conflict', error.message)
  }
}
