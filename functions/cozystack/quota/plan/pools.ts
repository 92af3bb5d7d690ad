import { byteOrder, groupBy, type Quantity } from 'ebbtide'
import { lineageOf } from '../../api/tenant-tree.ts'
import { type Amounts, minimumOf, sumOf } from '../../util/amounts.ts'

/** What some namespaces may use between them, under one tenant's budget. */
export interface Limit {
  /** In order, that tenant's own among them. */
  readonly members: readonly string[]
  readonly available: Amounts
}

/** How a tenant's budget binds those below it. */
export interface Pool {
  readonly root: string
  /** One for each set of members. Resources can differ in their members, as a child's budget may name only some. */
  readonly limits: readonly Limit[]
  /** The resources that need no pool limit, as the descendants' own budgets already enforce it. */
  readonly delegated: readonly string[]
  /** By how much the budgets that are carved out of it exceed its own. */
  readonly excess: Amounts
}

type ByTenant = ReadonlyMap<string, Amounts>

const COUNTED = /^(pods|services|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$/

/**
 * The pools of the tenants that have a budget and a tenant below them.
 *
 * @param budgets By tenant namespace, empty for a tenant without one.
 */
export function poolsOf(budgets: ByTenant, bufferPercent: number, usage: ByTenant = new Map()): Pool[] {
  const tenants = [...budgets.keys()].sort(byteOrder)
  const pairs = tenants.flatMap((tenant) => lineageOf(tenant).map((above) => ({ tenant, above })))
  const subtrees = groupBy(pairs, ({ above }) => above)
  return tenants.flatMap((root) => {
    const subtree = subtrees.get(root)?.map(({ tenant }) => tenant) ?? []
    return subtree.length > 1 && budgets.get(root)?.size ? poolOf(root, subtree, budgets, usage, bufferPercent) : []
  })
}

function poolOf(root: string, subtree: readonly string[], budgets: ByTenant, usage: ByTenant, percent: number): Pool {
  const limits = new Map<string, { members: readonly string[]; available: Map<string, Quantity> }>()
  const delegated: string[] = []
  const excess = new Map<string, Quantity>()
  for (const [name, budget] of budgets.get(root) ?? []) {
    const limit = (members: readonly string[], amount: Quantity): void => {
      const entry = limits.get(members.join()) ?? { members, available: new Map() }
      limits.set(members.join(), entry)
      entry.available.set(name, amount)
    }
    const total = (of: ByTenant, some: readonly string[]): Quantity =>
      some.reduce((sum, tenant) => sum.plus(of.get(tenant)?.get(name) ?? budget.times(0)), budget.times(0))
    // Each tenant goes with the highest budget for this resource between it and the root, if there is one.
    const branches = groupBy(subtree, (tenant) => {
      const lineage = lineageOf(tenant)
      return lineage.slice(0, lineage.indexOf(root)).findLast((each) => budgets.get(each)?.has(name)) ?? root
    })
    const children = [...branches.keys()].filter((head) => head !== root)
    const carved = total(budgets, children)
    const available = scaled(name, remainder(budget, carved), percent)
    limit(branches.get(root) ?? [], available)
    if (carved.compare(budget) > 0) excess.set(name, carved.minus(budget))
    if (children.length === 0) continue
    // The separate budgets enforce the parent's only if they fit within it, and none is exceeded.
    const fits = ([head, members]: [string, string[]]): boolean =>
      total(usage, members).compare(head === root ? available : scaled(name, total(budgets, [head]), percent)) <= 0
    if (!excess.has(name) && [...branches].every(fits)) delegated.push(name)
    else limit(subtree, scaled(name, budget, percent))
  }
  return { root, limits: [...limits.values()], delegated, excess }
}

/**
 * For each namespace under a limit, the tenant whose run writes its quota. Pools that share a member have one writer, the
 * highest of their roots.
 */
export function writersOf(pools: readonly Pool[]): Map<string, string> {
  const writers = new Map<string, string>()
  for (const { root, limits } of pools.toSorted((a, b) => lineageOf(a.root).length - lineageOf(b.root).length)) {
    const writer = writers.get(root) ?? root
    for (const member of limits.flatMap(({ members }) => members)) writers.set(member, writer)
  }
  return writers
}

/** Whether a pool with this budget could have these limits. */
export function isWithin(limits: readonly Limit[], budget: Amounts, bufferPercent: number): boolean {
  const amounts = limits.flatMap(({ available }) => [...available])
  const fits = ([name, amount]: [string, Quantity]): boolean => {
    const most = budget.get(name)
    return most !== undefined && amount.compare(scaled(name, most, bufferPercent)) <= 0
  }
  return budget.size > 0 && new Set(amounts.map(([name]) => name)).size === budget.size && amounts.every(fits)
}

/** Each member's quota: the least that any of its limits leaves it. */
export function quotasUnder(limits: readonly Limit[], usage: ByTenant): Map<string, Amounts> {
  const shares = limits.flatMap((limit) => [...allocate(limit.available, usageUnder(limit, usage))])
  const byMember = groupBy(shares, ([member]) => member)
  return new Map([...byMember].map(([member, own]) => [member, minimumOf(own.map(([, amounts]) => amounts))]))
}

/** The resources of which a limit's members use more than it allows. */
export function exceededIn(limit: Limit, usage: ByTenant): string[] {
  const total = sumOf(usageUnder(limit, usage).values())
  return [...limit.available].filter(([name, most]) => (total.get(name)?.compare(most) ?? 0) > 0).map(([name]) => name)
}

function usageUnder({ members }: Limit, usage: ByTenant): ByTenant {
  return new Map(members.map((member) => [member, usage.get(member) ?? new Map()]))
}

/** What each member may use: all that the others do not. */
export function allocate(available: Amounts, usage: ReadonlyMap<string, Amounts>): Map<string, Amounts> {
  const total = sumOf(usage.values())
  const shareOf = (own: Amounts): Amounts =>
    new Map(
      [...available].map(([name, amount]) => {
        const all = total.get(name)
        return [name, remainder(amount, all && remainder(all, own.get(name)))]
      }),
    )
  return new Map([...usage].map(([member, own]) => [member, shareOf(own)]))
}

function remainder(amount: Quantity, taken: Quantity | undefined): Quantity {
  if (!taken) return amount
  return taken.compare(amount) < 0 ? amount.minus(taken) : amount.times(0)
}

function scaled(name: string, amount: Quantity, percent: number): Quantity {
  const milli = (amount.milliValue * BigInt(percent)) / 100n
  return amount.withMilliValue(takesWholeNumbers(name) ? milli - (milli % 1000n) : milli)
}

/** The API server refuses a fraction for counts of objects, and for what it takes for an extended resource. */
function takesWholeNumbers(name: string): boolean {
  const isExtended = name.includes('/') && !name.includes('kubernetes.io/') && !name.startsWith('requests.')
  return isExtended || COUNTED.test(name) || name.startsWith('services.')
}
