import type { Kind } from '../../api/kind.ts'
import { applyMergePatch } from '../../kube/merge-patch.ts'
import { describeObject } from '../../kube/objects.ts'
import type { JsonObject } from '../../util/json.ts'
import { fieldOf } from '../../util/rebase.ts'
import type { Run } from '../run/run.ts'

/** The update of the whole object that a write of its Scale amounts to. */
export async function asUpdate(
  { kube, key, ledger }: Run,
  kind: Kind,
  scale: unknown,
): Promise<{ readonly object: JsonObject; readonly oldObject: JsonObject }> {
  const ref = { namespace: key.namespace, name: key.name ?? '' }
  // Recorded as a read, so that a denial's message is withheld from a caller who may not be the API server.
  ledger.reading(kind.id, ref)
  const stored = await kube.get(kind, ref)
  if (!stored) throw new Error(`${describeObject(kind, ref)} does not exist`)
  // A Scale leaves out a count of zero.
  const replicas = fieldOf(fieldOf(scale, 'spec'), 'replicas') ?? 0
  const path = kind.definition?.scale?.spec.split('.').slice(1) ?? []
  const patch = path.reduceRight((inner, name) => ({ [name]: inner }), replicas)
  return { object: applyMergePatch(stored, patch) as JsonObject, oldObject: { ...stored } }
}
