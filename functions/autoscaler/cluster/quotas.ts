import { type ObjectOf, Quantity } from 'ebbtide'
import type { ResourceQuota } from 'ebbtide/kinds'
import type { PodTemplateSpec } from 'ebbtide/types/core/v1'
import type { Target } from '../model/variant.ts'

export type Quota = ObjectOf<typeof ResourceQuota>

/** In thousandths, so that parts of a CPU stay whole numbers. */
function amountOf(quantity: string | undefined): number {
  return Number(Quantity.parse(quantity ?? '0')?.milliValue ?? 0)
}

/** What these Pods are charged, by the names in a ResourceQuota. */
export function quotaUseOf(
  pods: readonly { readonly count: number; readonly template: PodTemplateSpec }[],
): Record<string, number> {
  const use: Record<string, number> = {}
  for (const { count, template } of pods) {
    const add = (name: string, quantity: string): void => {
      use[name] = (use[name] ?? 0) + count * amountOf(quantity)
    }
    add('pods', '1')
    const { containers = [], initContainers = [] } = template.spec ?? {}
    for (const { resources } of [...containers, ...initContainers.filter((each) => each.restartPolicy === 'Always')]) {
      const { limits = {}, requests } = resources ?? {}
      for (const [name, quantity] of Object.entries(limits)) add(`limits.${name}`, quantity)
      for (const [name, quantity] of Object.entries({ ...limits, ...requests })) add(`requests.${name}`, quantity)
    }
  }
  return use
}

export interface QuotaRoom {
  readonly replicas: number
  readonly quota: string
  readonly resource: string
}

/** How many more replicas the tightest quota admits. A quota with scopes is noticed only once it refuses a Pod. */
export function roomIn(quotas: readonly Quota[], { quotaUse = {} }: Target): QuotaRoom | undefined {
  const rooms = quotas
    .filter(({ spec }) => !spec?.scopes?.length && !spec?.scopeSelector)
    .flatMap(({ metadata, status }) =>
      Object.entries(status?.hard ?? {}).flatMap(([resource, hard]) => {
        const names = [resource, `requests.${resource}`, resource.replace(/^count\//, '')]
        const each = names.map((name) => quotaUse[name]).find(Number.isFinite)
        // The API server does not enforce a quota on the limits of an extended resource.
        if (!each || /^limits\..*\//.test(resource)) return []
        const free = Math.max(0, amountOf(hard) - amountOf(status?.used?.[resource]))
        return { replicas: Math.floor(free / each), quota: metadata.name, resource }
      }),
    )
  return rooms.sort((a, b) => a.replicas - b.replicas)[0]
}
