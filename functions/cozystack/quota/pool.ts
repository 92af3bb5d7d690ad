import { type ContextOf, type KeyedFunction, mapConcurrently, perNamespace } from 'ebbtide'
import { Namespace, ResourceQuota } from 'ebbtide/kinds'
import { PLATFORM_LABEL } from '../api/names.ts'
import { lineageOf } from '../api/tenant-tree.ts'
import { quotaSettings } from '../settings.ts'
import { type Amounts, parseAmounts, spell } from '../util/amounts.ts'
import { AT_ONCE, writeEach } from '../util/batch.ts'
import {
  ALLOCATED_QUOTA,
  budgetIn,
  digestOf,
  isManaged,
  limitsIn,
  MANAGED,
  planOn,
  type Quota,
  usageIn,
} from './plan/annotation.ts'
import { exceededIn, isWithin, quotasUnder } from './plan/pools.ts'
import { type PlanOf, readPlans } from './read.ts'

const LABELS = { [MANAGED.label]: MANAGED.value, [PLATFORM_LABEL]: '' }

const uses = {
  reads: [Namespace, ResourceQuota],
  writes: { create: [ResourceQuota], patch: [ResourceQuota], delete: [ResourceQuota] },
  settings: quotaSettings,
}

/** Asks for a new plan when a namespace no longer fits the last one. On a pool's root, it shares the pool out. */
export const quotaPool: KeyedFunction = perNamespace([ResourceQuota], {
  ...uses,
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

async function writeQuota(
  c: ContextOf<typeof uses>,
  namespace: string,
  hard: Amounts,
  stored: Quota | undefined,
): Promise<void> {
  const identity = { namespace, name: ALLOCATED_QUOTA, labels: LABELS }
  // A scope would exempt Pods from the quota, and cannot be patched away.
  await c.createOrPatch(ResourceQuota, identity, { stored: stored ?? null, replace: true }, (quota) => {
    quota.spec = { hard: spell(hard, stored?.spec?.hard) }
  })
}
