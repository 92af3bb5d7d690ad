import type { Metadata } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import type { Reader } from '../scope.ts'
import { type Awaited, READINESS_RECORD, READY_LABEL } from './plan.ts'

const BY_NAME = { 'metadata.name': READINESS_RECORD }

/**
 * Reads the namespace's record, so that the changes which are awaited trigger the key. For `outage` the list is empty
 * until the last Pod goes, and other changes trigger nothing.
 */
export async function subscribeToReadiness(
  c: Reader<typeof ConfigMap>,
  awaited: Awaited,
): Promise<Metadata | undefined> {
  const [record] = await c.listMetadata(ConfigMap, {
    labels: awaited === 'outage' ? { [READY_LABEL]: 'false' } : READY_LABEL,
    fields: BY_NAME,
  })
  return record
}

/** The resourceVersion of the record of each namespace whose mesh is ready. */
export async function readReadyVersions(c: Reader<typeof ConfigMap>): Promise<Map<string, string>> {
  const records = await c.listMetadata(ConfigMap, {
    labels: { [READY_LABEL]: 'true' },
    fields: BY_NAME,
    allowStale: true,
  })
  return new Map(records.map(({ namespace, resourceVersion }) => [namespace, resourceVersion]))
}
