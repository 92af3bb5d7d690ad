import { groupBy, type KeyedFunction, type ObjectOf, singleton } from 'ebbtide'
import { Namespace, ResourceQuota } from 'ebbtide/kinds'
import { HelmRelease } from '../api/flux.ts'
import { namespaceOfTenant, TENANT_RELEASES } from '../api/tenant-tree.ts'
import { quotaSettings } from '../settings.ts'
import { parseAmounts } from '../util/amounts.ts'
import { Batch } from '../util/batch.ts'
import { budgetIn, isManaged, PLAN_ANNOTATION, planText, usageIn } from './plan/annotation.ts'
import { type Pool, poolsOf, writersOf } from './plan/pools.ts'

/** Works out the pools from the whole tenant tree. Changes of usage are left to `tenant-quota-pool`. */
export const quotaPlanner: KeyedFunction = singleton({
  reads: [HelmRelease.wakes('spec'), Namespace, ResourceQuota.wakes('never')],
  writes: { patch: [Namespace], delete: [ResourceQuota] },
  settings: quotaSettings,
  timeout: '2m',
  async run(c) {
    const [releases, namespaces, quotas] = await Promise.all([
      c.listMetadata(HelmRelease, { labels: TENANT_RELEASES }),
      c.list(Namespace),
      c.list(ResourceQuota),
    ])
    const quotasIn = groupBy(quotas, ({ metadata }) => metadata.namespace)
    const tenants = releases.map(namespaceOfTenant)
    const budgets = new Map(tenants.map((tenant) => [tenant, parseAmounts(budgetIn(quotasIn.get(tenant)))]))
    const usage = new Map(tenants.map((tenant) => [tenant, usageIn(quotasIn.get(tenant))]))
    const pools = poolsOf(budgets, c.settings.bufferPercent, usage)
    const poolOf = new Map(pools.map((pool) => [pool.root, pool]))
    const writers = writersOf(pools)
    const rootsByWriter = groupBy([...poolOf.keys()], (root) => writers.get(root))

    let hasWarned = false
    const warn = (about: ObjectOf<typeof Namespace>, reason: string, message: string): Promise<void> => {
      hasWarned = true
      return c.event(about, { type: 'Warning', reason, message, component: 'tenantquota-controller' })
    }
    const batch = new Batch()
    await batch.each(namespaces, async (namespace) => {
      const { name, annotations } = namespace.metadata
      const [budget, pool] = [budgetIn(quotasIn.get(name)), poolOf.get(name)]
      const unreadable = Object.keys(budget ?? {}).filter((resource) => budgets.get(name)?.has(resource) === false)
      if (unreadable.length > 0) {
        await warn(namespace, 'QuotaInvalid', `the budget of ${name} is too large to pool for ${unreadable.join(', ')}`)
      }
      if (pool && pool.excess.size > 0) {
        const excess = [...pool.excess].map(([resource, amount]) => `${resource}=${amount}`).join(', ')
        await warn(
          namespace,
          'QuotaOvercommitted',
          `the budgets of the tenants below ${name} exceed its own: ${excess}`,
        )
      }
      const nested = rootsByWriter.get(name)?.filter((root) => root !== name) ?? []
      const plan = planText({ budget, writer: writers.get(name), pool, nested })
      if (plan === annotations?.[PLAN_ANNOTATION]) return
      await c.patch(namespace, { metadata: { annotations: { [PLAN_ANNOTATION]: plan ?? null } } })
    })
    const unwanted = quotas.filter((quota) => isManaged(quota) && !writers.has(quota.metadata.namespace))
    await batch.each(unwanted, (quota) => c.delete(quota))
    batch.throwIfFailed()
    // Nothing triggers it when a warning's Event expires, or when usage falls back within a child's budget.
    const delegatedIn = (all: readonly Pool[]): number => all.flatMap(({ delegated }) => delegated).length
    const isOverrun = delegatedIn(pools) < delegatedIn(poolsOf(budgets, c.settings.bufferPercent))
    return c.done(hasWarned || isOverrun ? { after: c.settings.resyncMs } : {})
  },
})
