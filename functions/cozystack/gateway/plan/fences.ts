import { byteOrder } from 'ebbtide'
import type { Route } from '../../api/gateway-api.ts'
import type { Tenant } from '../../api/tenant-gateway.ts'
import { type Contest, isUnder } from './contests.ts'
import { hostnameId } from './listeners.ts'
import { attachingRefs } from './parents.ts'
import { isPlatform } from './shares.ts'

/*
 * A wildcard listener admits every namespace, and merges their routes for one hostname. So a hostname that two of them want
 * gets a listener of its own. Where it cannot, the wildcard listener has to stop admitting the loser.
 */

/** The namespaces that each wildcard listener does not admit, by its hostname. */
export type Barred = ReadonlyMap<string, readonly string[]>

/** False if a dedicated listener would cut off a route of the winning namespace that names the wildcard listener. */
export function mayHaveListener({ hostname, routes }: Contest, tenant: Tenant, wildcards: readonly string[]): boolean {
  const namesAnother = (route: Route): boolean => {
    const sections = attachingRefs(route, tenant).map(({ sectionName }) => sectionName)
    return !sections.includes(undefined) && !sections.includes(`https-${hostnameId(hostname)}`)
  }
  return wildcards.some((wildcard) => isUnder(hostname, wildcard)) && !routes.some(namesAnother)
}

/** @param open The contests for hostnames with no listener of their own. */
export function barredBy(open: readonly Contest[], tenant: Tenant, wildcards: readonly string[]): Barred {
  const isThreat = (route: Route): boolean =>
    !isPlatform(route.metadata.namespace) &&
    attachingRefs(route, tenant).some(({ sectionName }) => !sectionName || /^https($|-child-)/.test(sectionName))
  const contested = open.filter(({ rivals }) => rivals.length > 0)
  return new Map(
    wildcards.flatMap((wildcard) => {
      const threats = contested.flatMap(({ hostname, rivals }) => (isUnder(hostname, wildcard) ? rivals : []))
      const namespaces = new Set(threats.filter(isThreat).map(({ metadata }) => metadata.namespace))
      return namespaces.size > 0 ? [[wildcard, [...namespaces].sort(byteOrder)] as const] : []
    }),
  )
}

/** The wildcards above a hostname whose listeners do not admit the namespace. */
export function barsOn(barred: Barred, namespace: string, hostname: string): string[] {
  return [...barred].flatMap(([wildcard, all]) =>
    all.includes(namespace) && isUnder(hostname, wildcard) ? wildcard : [],
  )
}
