import { byteOrder, groupBy, type Quantity } from 'ebbtide'
import { type Amounts, sumOf } from '../amounts.ts'
import { lineageOf } from '../tenant-tree.ts'

/** What a bounded tenant shares with those below it that have no budget of their own. */
export interface Pool {
  readonly root: string
  /** Tenant namespaces, the root among them, in order. */
  readonly members: readonly string[]
  readonly available: Amounts
  /** By how much the budgets that are carved out of it exceed its own. */
  readonly excess: Amounts
}

const COUNTED = /^(pods|services|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$/

/**
 * The pools that need quotas: those with a carve-out or a second member.
 *
 * @param budgets By tenant namespace, empty for a tenant without one.
 */
export function poolsOf(budgets: ReadonlyMap<string, Amounts>, bufferPercent: number): Pool[] {
  const budgetOf = (namespace: string): Amounts => budgets.get(namespace) ?? new Map()
  const isBounded = (namespace: string): boolean => budgetOf(namespace).size > 0
  const tenants = [...budgets.keys()].sort(byteOrder)
  const roots = tenants.filter(isBounded)
  const membersByRoot = groupBy(tenants, (tenant) => lineageOf(tenant).find(isBounded))
  const carvedByRoot = groupBy(roots, (root) => lineageOf(root).slice(1).find(isBounded))
  return roots.flatMap((root) => {
    const [members = [], children = []] = [membersByRoot.get(root), carvedByRoot.get(root)]
    if (children.length === 0 && members.length <= 1) return []
    const carved = sumOf(children.map(budgetOf))
    const [available, excess] = [new Map<string, Quantity>(), new Map<string, Quantity>()]
    for (const [name, budget] of budgetOf(root)) {
      const taken = carved.get(name)
      available.set(name, scaled(name, remainder(budget, taken), bufferPercent))
      if (taken && taken.compare(budget) > 0) excess.set(name, taken.minus(budget))
    }
    return { root, members, available, excess }
  })
}

/** Whether a pool with this budget could have that much to share. */
export function isWithin(available: Amounts, budget: Amounts, bufferPercent: number): boolean {
  const fits = ([name, limit]: [string, Quantity]): boolean =>
    (available.get(name)?.compare(scaled(name, limit, bufferPercent)) ?? 1) <= 0
  return budget.size > 0 && available.size === budget.size && [...budget].every(fits)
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
