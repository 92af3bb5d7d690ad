import { z } from 'zod'

const status = z.enum(['firing', 'resolved'])

/** The body of Alertmanager's webhook, with the fields that are read here. */
export const Notification = z.object({
  version: z.literal('4'),
  /** `firing` if any alert of the group is, even one that `max_alerts` has cut from the list. */
  status,
  alerts: z.array(z.object({ status, labels: z.record(z.string(), z.string()) })),
})
export type Notification = z.output<typeof Notification>

export function isFiring({ status, alerts }: Notification): boolean {
  return status === 'firing' || alerts.some((alert) => alert.status === 'firing')
}
