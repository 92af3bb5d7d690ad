import { type ContextOf, despiteConflicts, groupBy, mapConcurrently, validator } from 'ebbtide'
import { Namespace, ResourceQuota } from 'ebbtide/kinds'
import { lineageOf } from '../api/tenant-tree.ts'
import { ALLOCATED_QUOTA, limitsIn, MANAGED, type Quota } from '../quota/plan/annotation.ts'
import { exceededIn, type Limit } from '../quota/plan/pools.ts'
import { isCurrent, isPending, type Reservation, Reservations, usageWith } from '../quota/plan/reservations.ts'
import { readPlans } from '../quota/read.ts'
import { parseAmounts, spell } from '../util/amounts.ts'
import { AT_ONCE } from '../util/batch.ts'

const uses = { reads: [Namespace, ResourceQuota], state: [Reservations] }
type GuardContext = ContextOf<typeof uses, typeof ResourceQuota, 'admission'>

/** The quota controller's writes report what exists already, and refusing them would only hide it. */
const ADMISSION_USER = 'system:apiserver'
const LABELS = { [MANAGED.label]: MANAGED.value }
/** Each API server admits five namespaces' requests at a time, and one of them wins each round. */
const MAX_TRIES = 30

/**
 * Keeps a pool's members from spending the same room at once, before their quotas have been lowered.
 *
 * The API server adds an object to its quota's `status.used` before it stores the object, and refuses the object if that
 * write fails. So this one review covers every resource that a quota can name, counted as Kubernetes counts it.
 */
export const quotaGuard = validator(ResourceQuota, {
  subresource: 'status',
  operations: ['UPDATE'],
  objectSelector: { matchLabels: LABELS },
  ...uses,
  // The API server gives a quota check 10 s in all.
  timeout: '6s',
  async validate({ metadata, status }, c) {
    const { namespace, oldObject } = c
    if (c.userInfo.username !== ADMISSION_USER || metadata.name !== ALLOCATED_QUOTA || !namespace || !oldObject) return
    const before = parseAmounts(oldObject.status?.used)
    const raised = new Map(
      [...parseAmounts(status?.used)].filter(([name, used]) => used.compare(before.get(name) ?? used.times(0)) > 0),
    )
    const [own] = raised.size > 0 ? await readPlans(c, [namespace]) : []
    const writer = own?.plan.pool
    if (!own || !writer) return
    const lineage = lineageOf(namespace)
    const limits = [own, ...(await readPlans(c, lineage.slice(1, lineage.indexOf(writer) + 1)))]
      .flatMap(({ root, plan }) => limitsIn(root, plan))
      .filter(({ members }) => members.length > 1 && members.includes(namespace))
      .map(({ members, available }) => ({
        members,
        available: new Map([...available].filter(([name]) => raised.has(name))),
      }))
      .filter(({ available }) => available.size > 0)
    if (limits.length === 0) return
    const wanted = { namespace, over: oldObject.metadata.resourceVersion, used: spell(raised), at: c.now().getTime() }
    const lacking = await despiteConflicts(() => reserve(c, writer, limits, wanted), { maxTries: MAX_TRIES })
    if (lacking.length > 0)
      return c.deny(`exceeded quota: the pool of ${writer} has too little ${lacking.join(', ')} left`)
  },
})

/** Stores the reservation, or returns the resources for which there is no room. */
async function reserve(
  c: GuardContext,
  writer: string,
  limits: readonly Limit[],
  wanted: Reservation,
): Promise<string[]> {
  // The order matters: a reservation that has been dropped shows in the quotas that are read after it.
  const ledger = await c.state(Reservations)
  const members = new Set(limits.flatMap((limit) => limit.members))
  const quotas = await readQuotas(c, [...members])
  const now = c.now().getTime()
  const isOpen = (each: Reservation): boolean =>
    isCurrent(each, now) && (!members.has(each.namespace) || isPending(each, quotas.get(each.namespace)))
  const open = [...(ledger.get(writer) ?? []).filter(isOpen), wanted]
  const openIn = groupBy(open, ({ namespace }) => namespace)
  const usage = new Map([...members].map((member) => [member, usageWith(quotas.get(member), openIn.get(member) ?? [])]))
  const lacking = [...new Set(limits.flatMap((limit) => exceededIn(limit, usage)))]
  if (lacking.length > 0) return lacking
  for (const [other, entries] of ledger) if (!entries.some((each) => isCurrent(each, now))) ledger.delete(other)
  await ledger.set(writer, open).save()
  return []
}

/** By namespace. For a large pool, one list of all is quicker than one for each member. */
async function readQuotas(c: GuardContext, members: readonly string[]): Promise<Map<string, Quota[]>> {
  const namespaces = members.length > AT_ONCE ? ['*'] : members
  const lists = await mapConcurrently(namespaces, AT_ONCE, (namespace) => c.list(ResourceQuota, { namespace }))
  return groupBy(lists.flat(), ({ metadata }) => metadata.namespace)
}
