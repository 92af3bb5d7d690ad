import type { Metadata, ObjectOf } from 'ebbtide'
import type { ResourceQuota } from 'ebbtide/kinds'
import { z } from 'zod'
import { sha256 } from '../../api/names.ts'
import { lineageOf } from '../../api/tenant-tree.ts'
import { type Amounts, type AmountTexts, maximumOf, parseAmounts, spell } from '../../util/amounts.ts'
import { sortedJson } from '../../util/sorted-json.ts'
import type { Limit, Pool } from './pools.ts'

const BUDGET_QUOTA = 'tenant-quota'
export const ALLOCATED_QUOTA = 'tenant-quota-allocated'
export const MANAGED = { label: 'quota.cozystack.io/managed-by', value: 'tenant-quota-controller' } as const
export const PLAN_ANNOTATION = 'quota.cozystack.io/plan'

export type Quota = ObjectOf<typeof ResourceQuota>

const StoredLimit = z.object({ members: z.array(z.string()), available: z.record(z.string(), z.string()) })

/**
 * A namespace's part of the last plan. Every Pod changes a ResourceQuota, and a watch cannot tell that from a change of
 * budget; comparing with this can, without reading other namespaces. It is kept on the Namespace, which a tenant cannot
 * write.
 */
const Plan = z.object({
  version: z.literal(1),
  /** The digest of the budget that the plan was made from. */
  budget: z.string().optional(),
  /** The tenant whose run writes its quota. */
  pool: z.string().optional(),
  /** On the root of a pool: its first limit, and any others. */
  shares: StoredLimit.optional(),
  moreShares: z.array(StoredLimit).optional(),
  delegated: z.array(z.string()).optional(),
  /** On a writer: the roots of the other pools whose members' quotas it writes. */
  nested: z.array(z.string()).optional(),
})

export type Plan = z.output<typeof Plan>

/** A plan that cannot be read counts as empty, and the planner replaces it. */
export function planOn({ annotations }: Metadata): Plan {
  try {
    return Plan.parse(JSON.parse(annotations?.[PLAN_ANNOTATION] ?? '{"version":1}'))
  } catch {
    return { version: 1 }
  }
}

/** A namespace's place among the pools. */
export interface Place {
  readonly budget: AmountTexts | undefined
  readonly writer: string | undefined
  readonly pool: Pool | undefined
  readonly nested: readonly string[]
}

/** The annotation's text, or `undefined` for a namespace that needs none. */
export function planText({ budget, writer, pool, nested }: Place): string | undefined {
  const digest = digestOf(budget)
  if (!digest && !writer) return undefined
  const unlessEmpty = <T>(items: readonly T[] = []): T[] | undefined => (items.length > 0 ? [...items] : undefined)
  const [shares, ...more] = (pool?.limits ?? []).map(({ members, available }) => ({
    members: [...members],
    available: spell(available),
  }))
  return sortedJson({
    version: 1,
    budget: digest,
    pool: writer,
    shares,
    moreShares: unlessEmpty(more),
    delegated: unlessEmpty(pool?.delegated),
    nested: unlessEmpty(nested),
  } satisfies Plan)
}

/** A plan binds no namespace outside its root's subtree, whatever it says. */
export function limitsIn(root: string, { shares, moreShares = [] }: Plan): Limit[] {
  return (shares ? [shares, ...moreShares] : []).map(({ members, available }) => ({
    members: [root, ...new Set(members.filter((member) => member !== root && lineageOf(member).includes(root)))],
    available: parseAmounts(available),
  }))
}

/**
 * Each quota of a namespace counts the same Pods, so a sum would count them twice. Ours is believed first: the others go on
 * counting, for some minutes, a Pod that the pool refused.
 */
export function usageIn(quotas: readonly Quota[] = []): Amounts {
  const allocated = quotas.find(({ metadata }) => metadata.name === ALLOCATED_QUOTA)
  const highest = maximumOf(quotas.map(({ status }) => parseAmounts(status?.used)))
  return new Map([...highest, ...parseAmounts(allocated?.status?.used)])
}

export function digestOf(budget: AmountTexts = {}): string | undefined {
  return Object.keys(budget).length > 0 ? sha256(sortedJson(budget)).slice(0, 16) : undefined
}

export function budgetIn(quotas: readonly Quota[] = []): AmountTexts | undefined {
  return quotas.find(({ metadata }) => metadata.name === BUDGET_QUOTA)?.spec?.hard
}

/** A tenant's budget quota is never ours, whatever its labels: deleting it would lift the tenant's limits. */
export function isManaged({ metadata }: Quota): boolean {
  return metadata.labels?.[MANAGED.label] === MANAGED.value && metadata.name !== BUDGET_QUOTA
}
