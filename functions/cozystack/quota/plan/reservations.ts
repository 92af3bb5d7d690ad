import { state } from 'ebbtide'
import { z } from 'zod'
import { type Amounts, maximumOf, parseAmounts } from '../../util/amounts.ts'
import { ALLOCATED_QUOTA, type Quota, usageIn } from './annotation.ts'

/** A rise in a namespace's usage that was allowed, and that the API server may not have stored yet. */
const Reservation = z.object({
  namespace: z.string(),
  /** The version of the quota that the write replaces. Once it has another, the write has landed or never will. */
  over: z.string(),
  used: z.record(z.string(), z.string()),
  at: z.number(),
})
export type Reservation = z.output<typeof Reservation>

/** By the tenant that writes the members' quotas, so that all which could overshoot together are in one entry. */
export const Reservations = state('reservations', { version: 1, entry: z.array(Reservation) })

/** No request lasts longer in the API server. */
const LIFETIME_MS = 60_000

export function isCurrent({ at }: Reservation, now: number): boolean {
  return Math.abs(now - at) < LIFETIME_MS
}

export function isPending({ over }: Reservation, quotas: readonly Quota[] = []): boolean {
  return quotas.some(({ metadata }) => metadata.name === ALLOCATED_QUOTA && metadata.resourceVersion === over)
}

/** The most that a namespace may turn out to use. */
export function usageWith(quotas: readonly Quota[] | undefined, pending: readonly Reservation[]): Amounts {
  return maximumOf([usageIn(quotas), ...pending.map(({ used }) => parseAmounts(used))])
}
