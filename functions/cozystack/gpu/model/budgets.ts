import { groupBy, type ObjectOf, Quantity } from 'ebbtide'
import { z } from 'zod'
import type { HelmRelease } from '../../api/flux.ts'
import type { Class, Device } from '../../api/gpu.ts'
import { lineageOf, namespaceOfTenant } from '../../api/tenant-tree.ts'
import { addressOf, classKey, TOTAL_KEY, VGPU_LABEL } from '../names.ts'
import { isDeleted, resourceOf } from './device.ts'
import type { Holdings } from './holdings.ts'

export interface Budget {
  readonly tenant: string
  readonly limits: ReadonlyMap<string, number>
  /** Why it does not parse. */
  readonly fault?: string
}

/** By tenant namespace. Two releases can name one namespace, and then both budgets hold. */
export type Budgets = ReadonlyMap<string, readonly Budget[]>

export interface Refusal {
  readonly reason: string
  readonly message: string
}

export interface OrderRules {
  readonly classes: ReadonlyMap<string, Class>
  readonly budgets: Budgets
  /** The namespaces that may order vGPUs. */
  readonly entitled: ReadonlySet<string>
  readonly holdings: Holdings
}

type Order = Device['spec']

const Quotas = z.record(z.string(), z.unknown()).nullish()

export function budgetOf({ metadata, spec }: ObjectOf<typeof HelmRelease>): Budget {
  const tenant = namespaceOfTenant(metadata)
  const limits = new Map<string, number>()
  const broken = (what: string): Budget => ({ tenant, limits, fault: `in HelmRelease ${addressOf(metadata)}, ${what}` })
  const quotas = Quotas.safeParse(spec?.values?.resourceQuotas)
  if (!quotas.success) return broken('resourceQuotas is not a map')
  for (const [key, value] of Object.entries(quotas.data ?? {})) {
    // Helm values unset a key with null.
    if (value === null) continue
    const limit = typeof value === 'string' || typeof value === 'number' ? Quantity.parse(value) : undefined
    if (!limit) return broken(`resourceQuotas has no quantity for ${JSON.stringify(key.slice(0, 100))}`)
    limits.set(key, Number(limit.milliValue) / 1000)
  }
  return { tenant, limits }
}

export function byTenant(budgets: readonly Budget[]): Budgets {
  return groupBy(budgets, ({ tenant }) => tenant)
}

/** The budgets that bind a namespace, nearest first. */
export function budgetsOver(namespace: string, budgets: Budgets): Budget[] {
  return lineageOf(namespace).flatMap((tenant) => budgets.get(tenant) ?? [])
}

/** Infinite without one. */
export function rawLimit({ limits }: Budget, resource: string): number {
  return Math.min(
    ...['', 'requests.', 'limits.'].map((prefix) => limits.get(prefix + resource) ?? Number.POSITIVE_INFINITY),
  )
}

export function classRefusal(name: string, found: Class | undefined): Refusal | undefined {
  if (!found) return { reason: 'ClassNotFound', message: `GPUClass ${name} does not exist` }
  return isDeleted(found) ? { reason: 'ClassDeleted', message: `GPUClass ${name} is being deleted` } : undefined
}

/** Why a namespace may not have one more GPUDevice. No message reveals how much other tenants use. */
export function checkOrder(namespace: string, order: Order, rules: OrderRules): Refusal | undefined {
  const ordered = rules.classes.get(order.className)
  const refusal = classRefusal(order.className, ordered)
  if (refusal || !ordered) return refusal
  const budgets = budgetsOver(namespace, rules.budgets)
  const broken = budgets.find(({ fault }) => fault)
  if (broken) {
    return { reason: 'BudgetsUnavailable', message: `the budgets of ${broken.tenant} do not parse: ${broken.fault}` }
  }
  if (ordered.spec.mode === 'vgpu' && !rules.entitled.has(namespace)) {
    const message = `GPUClass ${order.className} is a vGPU class, and ${namespace} lacks the label ${VGPU_LABEL}=true`
    return { reason: 'NotEntitled', message }
  }
  return budgets.map((budget) => checkBudget(budget, order, resourceOf(ordered), rules.holdings)).find(Boolean)
}

/** The first refusal among several orders, each counting the ones before it. */
export function checkOrders(
  namespace: string,
  orders: readonly { readonly name: string; readonly spec: Order }[],
  rules: OrderRules,
): string | undefined {
  const [first, ...rest] = orders
  if (!first) return undefined
  const refusal = checkOrder(namespace, first.spec, rules)
  if (refusal) return `GPUDevice ${first.name}: ${refusal.message} (${refusal.reason})`
  rules.holdings.countOrder(namespace, first.spec, 1)
  const later = checkOrders(namespace, rest, rules)
  rules.holdings.countOrder(namespace, first.spec, -1)
  return later
}

function checkBudget(
  budget: Budget,
  { className, count }: Order,
  resource: string,
  holdings: Holdings,
): Refusal | undefined {
  const { tenant, limits } = budget
  const over = (key: string, limit = Number.POSITIVE_INFINITY): Refusal | undefined =>
    holdings.usedBy(tenant, key) + count > limit
      ? {
          reason: 'Budget',
          message: `${count} more of GPUClass ${className} would exceed ${key}=${limit} in the budget of ${tenant}`,
        }
      : undefined
  const keys = [classKey(className), TOTAL_KEY]
  const raw = rawLimit(budget, resource)
  if (Number.isFinite(raw) && !keys.some((key) => limits.has(key))) {
    const message = `the budget of ${tenant} has ${resource}=${raw}, which allows no GPUDevice: add ${keys.join(' or ')}`
    return { reason: 'RawKey', message }
  }
  return keys.map((key) => over(key, limits.get(key))).find(Boolean) ?? over(resource, raw)
}
