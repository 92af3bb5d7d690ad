import type { Kind } from '../../api/kind.ts'
import type { KubeObject } from '../../kube/objects.ts'
import { isJsonObject, type JsonObject } from '../../util/json.ts'
import type { Run } from '../run/run.ts'
import { patchMetadata } from '../run/writer.ts'

/**
 * Moves the fields of an object's earlier writers to our field manager. The apply that follows then removes what it
 * does not set; without this, those fields would stay for ever under managers that never come back.
 */
export async function takeOverFields(run: Run, kind: Kind, object: KubeObject): Promise<KubeObject> {
  const entries = object.metadata.managedFields ?? []
  const movable = entries.filter((entry) => !entry.subresource && entry.apiVersion === object.apiVersion)
  if (movable.length === 0) return object
  const fields = movable.reduce<JsonObject>((all, entry) => union(all, entry.fieldsV1), {})
  const ours = {
    manager: run.fieldManager,
    operation: 'Apply',
    apiVersion: object.apiVersion,
    fieldsType: 'FieldsV1',
    fieldsV1: withoutLifecycle(fields),
  }
  const managedFields = [ours, ...entries.filter((entry) => !movable.includes(entry))]
  return patchMetadata(run, kind, object, { managedFields })
}

function union(a: JsonObject, b: unknown): JsonObject {
  const merged = { ...a }
  for (const [name, value] of Object.entries(isJsonObject(b) ? b : {})) {
    const existing = merged[name]
    merged[name] = union(isJsonObject(existing) ? existing : {}, value)
  }
  return merged
}

/** Finalizers and other owners are not ours to drop. */
function withoutLifecycle(fields: JsonObject): JsonObject {
  const metadata = fields['f:metadata']
  if (!isJsonObject(metadata)) return fields
  const { 'f:finalizers': _finalizers, 'f:ownerReferences': _owners, ...kept } = metadata
  const { 'f:metadata': _metadata, ...rest } = fields
  return Object.keys(kept).length > 0 ? { ...rest, 'f:metadata': kept } : rest
}
