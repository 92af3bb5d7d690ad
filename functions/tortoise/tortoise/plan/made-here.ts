import type { KubeObject } from 'ebbtide'
import { z } from 'zod'

const FIELD_MANAGER = 'tortoise/tortoise'

const Entry = z.object({
  manager: z.literal(FIELD_MANAGER),
  fieldsV1: z.object({ 'f:spec': z.record(z.string(), z.unknown()) }),
})

/** Whether this set made an HPA or a VPA. A name proves nothing, but the API server records who set the target. */
export function isMadeHere({ metadata }: KubeObject, target: 'scaleTargetRef' | 'targetRef'): boolean {
  const entries: readonly unknown[] = metadata.managedFields ?? []
  return entries.some((entry) => Entry.safeParse(entry).data?.fieldsV1['f:spec'][`f:${target}`] !== undefined)
}
