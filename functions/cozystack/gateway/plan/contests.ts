import { byteOrder, groupBy } from 'ebbtide'
import type { Route } from '../../api/gateway-api.ts'
import { isHostname } from '../../api/names.ts'
import type { Tenant } from '../../api/tenant-gateway.ts'
import type { Holders } from './holders.ts'
import { passthroughsOf } from './listeners.ts'
import { attachingRefs, wasAccepted } from './parents.ts'
import { isRedirect } from './redirects.ts'
import { isPlatform } from './shares.ts'

const SOLVER_LABEL = 'acme.cert-manager.io/http01-solver'

/** The namespace that has won a hostname, and the routes that ask for it. */
export interface Contest {
  readonly hostname: string
  readonly namespace: string
  /** That namespace's routes for it. */
  readonly routes: readonly Route[]
  /** The other namespaces' routes for it. */
  readonly rivals: readonly Route[]
}

export function isClaimant(route: Route, tenant: Tenant): boolean {
  return attachingRefs(route, tenant).length > 0 && !isSolver(route, tenant) && !isRedirect(route, tenant)
}

/**
 * Whether it is cert-manager's HTTP-01 solver. A tenant can set that label too, so it is ignored on a tenant's route
 * that could attach to a wildcard listener.
 */
function isSolver(route: Route, tenant: Tenant): boolean {
  const { labels, namespace } = route.metadata
  if (labels?.[SOLVER_LABEL] !== 'true') return false
  const isOnHttp = attachingRefs(route, tenant).every(({ sectionName }) => sectionName === 'http')
  return isOnHttp || tenant.spec.certMode === 'http01' || isPlatform(namespace)
}

export function hostnamesOf({ spec }: Route): string[] {
  return [...new Set(spec?.hostnames?.map((hostname) => hostname.toLowerCase()))].sort(byteOrder)
}

export function isUnder(hostname: string, wildcard: string): boolean {
  return wildcard.startsWith('*.') && hostname.endsWith(wildcard.slice(1))
}

/** The hostnames that a route asks for. */
export function bidsOf(route: Route, tenant: Tenant): string[] {
  const named = hostnamesOf(route)
  const passthroughs = [...passthroughsOf(tenant)]
  // An HTTPRoute can never have a passthrough hostname, so it must not take one from a TLSRoute either.
  if (route.kind === 'HTTPRoute') {
    const isOnApex = attachingRefs(route, tenant).some(({ sectionName }) => sectionName === 'https-apex')
    if (named.length === 0 && isOnApex && tenant.spec.certMode !== 'http01') return [tenant.spec.apex]
    return named.filter((hostname) => isHostname(hostname) && !passthroughs.some(([, other]) => other === hostname))
  }
  // A TLSRoute with no hostname, or a wildcard, takes that of each listener that it attaches to.
  const inherited = passthroughs.filter(
    ([service, hostname]) =>
      (named.length === 0 || named.some((each) => isUnder(hostname, each))) &&
      attachingRefs(route, tenant).some(({ sectionName }) => !sectionName || sectionName === `tls-${service}`),
  )
  return [...new Set([...named.filter(isHostname), ...inherited.map(([, hostname]) => hostname)])]
}

/** A hostname goes to the platform, else stays where it is, else goes to the oldest route. The oldest come first. */
export function contestsOf(tenant: Tenant, claimants: readonly Route[], holders: Holders): Contest[] {
  const oldestFirst = claimants.toSorted(
    (a, b) =>
      byteOrder(a.metadata.creationTimestamp ?? '', b.metadata.creationTimestamp ?? '') ||
      // Creation times are in whole seconds, so ties are common.
      Number(wasAccepted(b, tenant)) - Number(wasAccepted(a, tenant)) ||
      byteOrder(a.metadata.namespace, b.metadata.namespace) ||
      byteOrder(a.metadata.name, b.metadata.name),
  )
  const bids = oldestFirst.flatMap((route) => bidsOf(route, tenant).map((hostname) => ({ hostname, route })))
  return [...groupBy(bids, ({ hostname }) => hostname)].flatMap(([hostname, all]) => {
    const bidders = [...new Set(all.map(({ route }) => route.metadata.namespace))]
    const eligible = bidders.some(isPlatform) ? bidders.filter(isPlatform) : bidders
    const holder = holders.of(hostname)
    const namespace = eligible.find((each) => each === holder) ?? eligible[0]
    const sides = groupBy(
      all.map(({ route }) => route),
      ({ metadata }) => metadata.namespace === namespace,
    )
    return namespace ? { hostname, namespace, routes: sides.get(true) ?? [], rivals: sides.get(false) ?? [] } : []
  })
}
