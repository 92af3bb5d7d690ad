import { type Context, type KeyedFunction, mapConcurrently, perNamespace } from 'ebbtide'
import { Namespace, ResourceQuota } from 'ebbtide/kinds'
import { type Amounts, parseAmounts, spell } from '../amounts.ts'
import { AT_ONCE, writeEach } from '../batch.ts'
import { PLATFORM_LABEL } from '../names.ts'
import { quotaSettings } from '../settings.ts'
import { lineageOf } from '../tenant-tree.ts'
import {
  ALLOCATED_QUOTA,
  budgetIn,
  digestOf,
  isManaged,
  limitsIn,
  MANAGED,
  type Plan,
  planOn,
  type Quota,
  usageIn,
} from './plan.ts'
import { exceededIn, isWithin, quotasUnder } from './pools.ts'

const LABELS = { [MANAGED.label]: MANAGED.value, [PLATFORM_LABEL]: '' }
const WRITES = { create: [ResourceQuota], patch: [ResourceQuota], delete: [ResourceQuota] } as const

/** Asks for a new plan when a namespace no longer fits the last one. On a pool's root, it shares the pool out. */
export const quotaPool: KeyedFunction = perNamespace([ResourceQuota], {
  reads: [Namespace],
  writes: WRITES,
  settings: quotaSettings,
  minInterval: '100ms',
  timeout: '2m',
  async reconcile(name, c) {
    const [namespace, own] = await Promise.all([c.get(Namespace, name), c.list(ResourceQuota)])
    if (!namespace) return
    const plan = planOn(namespace.metadata)
    const hasNewBudget = digestOf(budgetIn(own)) !== plan.budget
    if (hasNewBudget || (!plan.pool && own.some(isManaged))) c.enqueue('tenant-quota')
    if (hasNewBudget || plan.pool !== name) return
    // The plan was edited, which has triggered the planner.
    if (!isWithin(limitsIn(name, plan), parseAmounts(budgetIn(own)), c.settings.bufferPercent)) return

    const below = plan.nested?.filter((root) => lineageOf(root).includes(name)) ?? []
    const pools = [{ root: name, plan }, ...(await readPlans(c, below))]
    const limits = pools.flatMap((pool) => limitsIn(pool.root, pool.plan))
    const others = [...new Set(limits.flatMap(({ members }) => members))].filter((member) => member !== name)
    const lists = await mapConcurrently(others, AT_ONCE, (member) => c.list(ResourceQuota, { namespace: member }))
    const quotas = new Map([[name, own], ...others.map((member, index) => [member, lists[index] ?? []] as const)])
    const usage = new Map([...quotas].map(([member, list]) => [member, usageIn(list)]))
    // When members use what a child's budget promised, that child has less left, and needs a new plan.
    const hasOutgrown = ({ root, plan }: PlanOf): boolean =>
      limitsIn(root, plan).some((limit) => exceededIn(limit, usage).some((each) => plan.delegated?.includes(each)))
    if (pools.some(hasOutgrown)) c.enqueue('tenant-quota')
    await writeEach(quotasUnder(limits, usage), async ([member, hard]) => {
      const stored = quotas.get(member)?.find(({ metadata }) => metadata.name === ALLOCATED_QUOTA)
      if (stored || (await c.get(Namespace, member))) await writeQuota(c, member, hard, stored)
    })
  },
})

interface PlanOf {
  readonly root: string
  readonly plan: Plan
}

export async function readPlans(
  c: Pick<Context<typeof Namespace>, 'get'>,
  roots: readonly string[],
): Promise<PlanOf[]> {
  const namespaces = await mapConcurrently(roots, AT_ONCE, (root) => c.get(Namespace, root))
  return namespaces.flatMap((each) => (each ? { root: each.metadata.name, plan: planOn(each.metadata) } : []))
}

async function writeQuota(
  c: Context<never, typeof WRITES>,
  namespace: string,
  hard: Amounts,
  stored: Quota | undefined,
): Promise<void> {
  // A scope would exempt Pods from the quota, and cannot be patched away.
  const isScoped = stored?.spec?.scopes?.length || stored?.spec?.scopeSelector
  if (stored && !isScoped) {
    await c.patch(stored, (copy) => {
      copy.metadata.labels = { ...copy.metadata.labels, ...LABELS }
      copy.spec = { hard: spell(hard, stored.spec?.hard) }
    })
    return
  }
  if (stored) await c.delete(stored)
  const metadata = { namespace, name: ALLOCATED_QUOTA, labels: LABELS }
  await c.create(ResourceQuota, { metadata, spec: { hard: spell(hard) } })
}
