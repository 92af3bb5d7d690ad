import type { Scale } from '../../api/context.ts'
import type { Kind } from '../../api/kind.ts'
import { PermanentError } from '../../api/outcome.ts'
import type { CollectOptions, ListOptions } from '../../api/verbs.ts'
import type { ListQuery } from '../../kube/client.ts'
import { hasStatus, KindNotServedError } from '../../kube/errors.ts'
import { describeObject, type KubeObject, type Metadata, type ObjectRef } from '../../kube/objects.ts'
import { formatFieldSelector, isAddressable, objectPath } from '../../kube/paths.ts'
import { formatRequirements, toRequirements } from '../../kube/selector.ts'
import { parseObject } from './parse-object.ts'
import type { Run } from './run.ts'

/** Reads an object as it is stored, and subscribes to it. */
export async function getStored(run: Run, kind: Kind, ref: ObjectRef): Promise<KubeObject | undefined> {
  if (!isAddressable(kind, ref)) return undefined
  const sawVersion = run.ledger.reading(kind.id, ref)
  const object = await run.kube.get(kind, ref).catch(absentIfOptional(kind, undefined))
  run.secrets.note(kind, object)
  sawVersion(object?.metadata.resourceVersion)
  return object
}

export async function get(run: Run, named: Kind, name: string | ObjectRef): Promise<KubeObject | undefined> {
  const kind = run.declared('read', named)
  const object = await getStored(run, kind, run.locate(kind, typeof name === 'string' ? { name } : name))
  return object && parsed(kind, object)
}

/** `undefined` when the object is gone, or its kind has no such subresource. */
export async function getScale(run: Run, object: KubeObject): Promise<Scale | undefined> {
  type Stored = { spec?: { replicas?: number }; status?: { replicas?: number; selector?: string } }
  const kind = run.declared('scale', object)
  const request = { method: 'GET', path: objectPath(kind, object.metadata, 'scale') } as const
  try {
    const { spec, status } = await run.kube.request<Stored>(
      `get the scale of ${describeObject(kind, object.metadata)}`,
      request,
    )
    return { specReplicas: spec?.replicas ?? 0, statusReplicas: status?.replicas ?? 0, selector: status?.selector }
  } catch (error) {
    if (hasStatus(error, 404)) return undefined
    throw error
  }
}

/**
 * Throws when the object fails its schema. That is permanent: the key is subscribed, so it runs again once the object
 * is fixed.
 */
export function parsed(kind: Kind, object: KubeObject): KubeObject {
  const result = parseObject(kind, object)
  if (result.problem === undefined) return result.object
  throw new PermanentError('InvalidObject', `${describeObject(kind, object.metadata)} is invalid: ${result.problem}`)
}

export async function list<Kept>(
  run: Run,
  named: Kind,
  options: CollectOptions = {},
  keep: (object: KubeObject) => Kept | undefined,
): Promise<Kept[]> {
  const kind = run.declared('read', named)
  const {
    onInvalid = ({ metadata }, problem) =>
      run.log.warn({ problem }, `left out invalid ${describeObject(kind, metadata)}`),
  } = options
  const uids: string[] = []
  const parseAndKeep = (object: KubeObject): Kept | undefined => {
    const result = parseObject(kind, object)
    const kept = result.problem === undefined ? keep(result.object) : undefined
    // An invalid object may matter once it is fixed.
    if (options.triggers === 'kept' && (kept !== undefined || result.problem !== undefined))
      uids.push(object.metadata.uid)
    if (result.problem !== undefined) return void onInvalid(object, result.problem)
    // Values are noted only for a Secret that is kept whole, or `collect` would hold those of every Secret in memory.
    if (kept === result.object) run.secrets.note(kind, object)
    return kept
  }
  const { query, narrow } = subscribe(run, kind, options)
  const { items } = await run.kube
    .collect(kind, query, parseAndKeep)
    .catch(absentIfOptional(kind, { items: [] as (Kept | undefined)[] }))
  // A stale list may lack an object that the bridge has already screened, and the bridge cannot see one enter by a field.
  if (options.triggers === 'kept' && !options.allowStale && !options.fields) narrow(uids)
  return items.filter((kept): kept is Kept => kept !== undefined)
}

export async function listMetadata(run: Run, named: Kind, options: ListOptions = {}): Promise<Metadata[]> {
  const kind = run.declared('read', named)
  const query = { ...subscribe(run, kind, options).query, metadataOnly: true }
  // Managed fields are most of the metadata's bulk.
  const slim = ({ metadata: { managedFields: _, ...rest } }: KubeObject): Metadata => rest
  const { items } = await run.kube.collect(kind, query, slim).catch(absentIfOptional(kind, { items: [] }))
  return items
}

function subscribe(run: Run, kind: Kind, options: ListOptions): { query: ListQuery; narrow(uids: string[]): void } {
  const chosen = options.namespace ?? run.key.namespace ?? '*'
  const namespace = kind.namespaced ? (chosen === '*' ? run.host.watchNamespace : chosen) : undefined
  const requirements = toRequirements(options.labels ?? {})
  // The bridge sees no fields, so the subscription is wider than the list.
  const narrow = run.ledger.listing(kind.id, namespace, requirements)
  const query = {
    namespace,
    labelSelector: formatRequirements(requirements),
    fieldSelector: formatFieldSelector(options.fields ?? {}),
    allowStale: options.allowStale,
  }
  return { query, narrow }
}

export function absentIfOptional<T>(kind: Kind, absent: T): (error: unknown) => T {
  return (error) => {
    if (kind.isOptional && error instanceof KindNotServedError) return absent
    throw error
  }
}
