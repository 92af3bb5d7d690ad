import { duration, positiveDuration } from 'ebbtide'
import { z } from 'zod'

const seconds = (schema: typeof duration): z.ZodType<number, string> => schema.transform((ms) => Math.ceil(ms / 1000))
const at = seconds(duration)
const lasting = { at, for: seconds(positiveDuration) }
const variant = z.string()

/** What happens to a simulated cluster besides its load. Times are in seconds. */
export const ClusterEvent = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('rollout'), at, variant }),
  z.strictObject({ type: z.literal('eviction'), at, variant, replicas: z.int().min(1) }),
  // New Pods are Unschedulable.
  z.strictObject({ type: z.literal('stockOut'), ...lasting, variant }),
  // An eviction and a stock-out together.
  z.strictObject({ type: z.literal('spotLoss'), ...lasting, variant, replicas: z.int().min(1) }),
  z.strictObject({ type: z.literal('quota'), ...lasting, variant, replicas: z.int().min(0) }),
  z.strictObject({ type: z.literal('prometheusOutage'), ...lasting, losesData: z.boolean().default(false) }),
])
export type ClusterEvent = z.output<typeof ClusterEvent>

export function isUnderWay(event: ClusterEvent, now: number): boolean {
  return 'for' in event ? now >= event.at && now < event.at + event.for : now === event.at
}
