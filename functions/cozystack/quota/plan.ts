import type { Metadata, ObjectOf } from 'ebbtide'
import type { ResourceQuota } from 'ebbtide/kinds'
import { z } from 'zod'
import { type AmountTexts, spell } from '../amounts.ts'
import { sha256 } from '../names.ts'
import { sortedJson } from '../sorted-json.ts'
import type { Pool } from './pools.ts'

const BUDGET_QUOTA = 'tenant-quota'
export const ALLOCATED_QUOTA = 'tenant-quota-allocated'
export const MANAGED = { label: 'quota.cozystack.io/managed-by', value: 'tenant-quota-controller' } as const
export const PLAN_ANNOTATION = 'quota.cozystack.io/plan'

export type Quota = ObjectOf<typeof ResourceQuota>

/**
 * A namespace's part of the last plan. Every Pod changes a ResourceQuota, and a watch cannot tell that from a change of
 * budget; with this, the namespace alone can. It is kept on the Namespace, which a tenant cannot write.
 */
const Plan = z.object({
  version: z.literal(1),
  /** The digest of the budget that the plan was made from. */
  budget: z.string().optional(),
  /** The root of the pool that gives it a quota. */
  pool: z.string().optional(),
  /** On that root only. */
  shares: z.object({ members: z.array(z.string()), available: z.record(z.string(), z.string()) }).optional(),
})

export type Plan = z.output<typeof Plan>

/** One that cannot be read is empty: the planner replaces it. */
export function planOn({ annotations }: Metadata): Plan {
  try {
    return Plan.parse(JSON.parse(annotations?.[PLAN_ANNOTATION] ?? '{"version":1}'))
  } catch {
    return { version: 1 }
  }
}

/** The annotation's text, or `undefined` for a namespace that needs none. */
export function planText(namespace: string, budget: AmountTexts | undefined, pool?: Pool): string | undefined {
  const digest = digestOf(budget)
  if (!digest && !pool) return undefined
  const shares = pool?.root === namespace ? { members: [...pool.members], available: spell(pool.available) } : undefined
  return sortedJson({ version: 1, budget: digest, pool: pool?.root, shares } satisfies Plan)
}

export function digestOf(budget: AmountTexts = {}): string | undefined {
  return Object.keys(budget).length > 0 ? sha256(sortedJson(budget)).slice(0, 16) : undefined
}

export function budgetIn(quotas: readonly Quota[] = []): AmountTexts | undefined {
  return quotas.find(({ metadata }) => metadata.name === BUDGET_QUOTA)?.spec?.hard
}

/** A budget is never ours, whatever it is labelled: deleting it would lift the tenant's limits. */
export function isManaged({ metadata }: Quota): boolean {
  return metadata.labels?.[MANAGED.label] === MANAGED.value && metadata.name !== BUDGET_QUOTA
}
