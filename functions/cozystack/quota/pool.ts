import { type Context, type KeyedFunction, mapConcurrently, perNamespace } from 'ebbtide'
import { Namespace, ResourceQuota } from 'ebbtide/kinds'
import { type Amounts, maximumOf, parseAmounts, spell } from '../amounts.ts'
import { AT_ONCE, writeEach } from '../batch.ts'
import { PLATFORM_LABEL } from '../names.ts'
import { quotaSettings } from '../settings.ts'
import { lineageOf } from '../tenant-tree.ts'
import { ALLOCATED_QUOTA, budgetIn, digestOf, isManaged, MANAGED, planOn, type Quota } from './plan.ts'
import { allocate, isWithin } from './pools.ts'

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
    const { budget, pool, shares } = planOn(namespace.metadata)
    const hasNewBudget = digestOf(budgetIn(own)) !== budget
    if (hasNewBudget || (!pool && own.some(isManaged))) c.enqueue('tenant-quota')
    if (hasNewBudget || !shares) return
    const available = parseAmounts(shares.available)
    // The plan was edited, which has woken the planner.
    if (!isWithin(available, parseAmounts(budgetIn(own)), c.settings.bufferPercent)) return

    const below = shares.members.filter((member) => member !== name && lineageOf(member).includes(name))
    const lists = await mapConcurrently(below, AT_ONCE, (member) => c.list(ResourceQuota, { namespace: member }))
    const quotas = new Map([[name, own], ...below.map((member, index) => [member, lists[index] ?? []] as const)])
    const usage = new Map([...quotas].map(([member, list]) => [member, usageIn(list)]))
    await writeEach(allocate(available, usage), async ([member, hard]) => {
      const stored = quotas.get(member)?.find(({ metadata }) => metadata.name === ALLOCATED_QUOTA)
      if (stored || (await c.get(Namespace, member))) await writeQuota(c, member, hard, stored)
    })
  },
})

/** Each quota of a namespace counts the same Pods, so a sum would count them twice. */
function usageIn(quotas: readonly Quota[]): Amounts {
  return maximumOf(quotas.map(({ status }) => parseAmounts(status?.used)))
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
