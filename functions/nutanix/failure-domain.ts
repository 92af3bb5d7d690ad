import { type KeyedFunction, reconciler } from 'ebbtide'
import { Machine } from './api/capi.ts'
import { ConditionUpdates } from './api/conditions.ts'
import { DOMAIN_FINALIZER } from './api/finalizers.ts'
import { NutanixFailureDomain } from './api/index.ts'

const MAX_NAMED = 10

/** Keeps a NutanixFailureDomain while Machines are in it. It is optional, as CAPX before 1.7 has no such CRD. */
export const failureDomainReconciler: KeyedFunction = reconciler(NutanixFailureDomain.optional(), {
  reads: [Machine.wakes('spec')],
  finalizer: DOMAIN_FINALIZER.name,
  inheritedFinalizers: [DOMAIN_FINALIZER.inherited],

  // Only a cluster knows which Prism Central to look in, so each cluster checks the domains that it names.
  reconcile: (_domain, c) => c.done(),

  async finalize(domain, c) {
    const users = await c.collect(Machine, {}, ({ metadata, spec }) =>
      spec?.failureDomain === domain.metadata.name && !metadata.deletionTimestamp ? metadata.name : undefined,
    )
    if (users.length === 0) return c.done()
    const more = users.length > MAX_NAMED ? ` and ${users.length - MAX_NAMED} more` : ''
    const message = `these Machines are in it: ${users.slice(0, MAX_NAMED).join(', ')}${more}`
    const conditions = new ConditionUpdates()
    conditions.unmet('FailureDomainSafeForDeletion', 'FailureDomainInUse', message)
    return c.wait('FailureDomainInUse', { message, status: conditions.appliedTo(domain.status, c.now()) })
  },
})
