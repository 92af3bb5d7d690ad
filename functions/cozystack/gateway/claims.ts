import { isDeepStrictEqual } from 'node:util'
import { byteOrder, type ConditionUpdate, groupBy, setCondition } from 'ebbtide'
import { isHostname } from '../names.ts'
import { GATEWAY_GROUP, type ParentRef, type Route, type RouteParent, type Tenant } from './kinds.ts'

const CONTROLLER = 'gateway.cozystack.io/tenantgateway-controller'
const SOLVER_LABEL = 'acme.cert-manager.io/http01-solver'

export interface Claims {
  /** Those that get an HTTPS listener and a Certificate, in order. */
  readonly hostnames: readonly string[]
  /** The `Accepted` condition of each route that claims a hostname. */
  readonly verdicts: ReadonlyMap<Route, ConditionUpdate>
}

function attaches(ref: ParentRef, route: Route, { metadata }: Tenant): boolean {
  return (
    (ref.group || GATEWAY_GROUP) === GATEWAY_GROUP &&
    (ref.kind ?? 'Gateway') === 'Gateway' &&
    (ref.namespace ?? route.metadata.namespace) === metadata.namespace &&
    ref.name === metadata.name
  )
}

function attachingRefs(route: Route, tenant: Tenant): ParentRef[] {
  return route.spec?.parentRefs?.filter((ref) => attaches(ref, route, tenant)) ?? []
}

function hostnamesOf({ spec }: Route): string[] {
  return [...new Set(spec?.hostnames?.map((hostname) => hostname.toLowerCase()))].sort(byteOrder)
}

/** The platform's own namespaces come first, so that no tenant takes a hostname from them. */
function precedence(a: string, b: string): number {
  return Number(b.startsWith('cozy-')) - Number(a.startsWith('cozy-')) || byteOrder(a, b)
}

/** The hostname of each passthrough listener, by its service. */
export function passthroughsOf({ spec }: Tenant): Map<string, string> {
  return new Map(spec.tlsPassthroughServices?.map((service) => [service, `${service}.${spec.apex}`]))
}

/** @param routes Those of the namespaces that may attach. */
export function settleClaims(tenant: Tenant, routes: readonly Route[]): Claims {
  const passthrough = new Set(passthroughsOf(tenant).values())
  const claimants = routes.filter(
    (route) =>
      route.metadata.labels?.[SOLVER_LABEL] !== 'true' &&
      attachingRefs(route, tenant).length > 0 &&
      hostnamesOf(route).length > 0,
  )
  // An HTTPRoute can never have a passthrough hostname, so it must not take one from a TLSRoute either.
  const isBarred = (route: Route, hostname: string): boolean => route.kind === 'HTTPRoute' && passthrough.has(hostname)
  const bids = claimants.flatMap((route) =>
    hostnamesOf(route)
      .filter((hostname) => isHostname(hostname) && !isBarred(route, hostname))
      .map((hostname) => ({ hostname, namespace: route.metadata.namespace })),
  )
  const contests = groupBy(
    bids.sort((a, b) => precedence(a.namespace, b.namespace)),
    ({ hostname }) => hostname,
  )

  const verdictOn = (route: Route): ConditionUpdate => {
    const { namespace, generation: observedGeneration } = route.metadata
    const unsupported = hostnamesOf(route).filter((hostname) => !isHostname(hostname))
    const lost = hostnamesOf(route).filter(
      (hostname) =>
        isHostname(hostname) && (isBarred(route, hostname) || contests.get(hostname)?.[0]?.namespace !== namespace),
    )
    const faults = [
      lost.length > 0 && `another namespace or a passthrough listener has ${lost.join(', ')}`,
      unsupported.length > 0 && `HTTP-01 cannot give a certificate for ${unsupported.join(', ')}`,
    ].filter(Boolean)
    const reason = lost.length > 0 ? 'HostnameConflict' : unsupported.length > 0 ? 'UnsupportedValue' : 'Accepted'
    const message = faults.join('; ') || 'every hostname of the route is served'
    return { type: 'Accepted', status: faults.length === 0, reason, message, observedGeneration }
  }
  return {
    hostnames: [...contests.keys()].filter((hostname) => !passthrough.has(hostname)).sort(byteOrder),
    verdicts: new Map(claimants.map((route) => [route, verdictOn(route)])),
  }
}

/** A route's `status.parents`, with this gateway's entries set, in place, and those for claims that have ended dropped. */
export function parentsOf(
  route: Route,
  tenant: Tenant,
  verdict: ConditionUpdate | undefined,
  now: Date,
): RouteParent[] {
  const unanswered = new Set(verdict ? attachingRefs(route, tenant) : [])
  const entry = (parentRef: ParentRef, earlier?: RouteParent): RouteParent[] =>
    verdict
      ? [{ parentRef, controllerName: CONTROLLER, conditions: setCondition(earlier?.conditions, verdict, now) }]
      : []
  const kept = (route.status?.parents ?? []).flatMap((parent) => {
    if (parent.controllerName !== CONTROLLER || !attaches(parent.parentRef, route, tenant)) return [parent]
    const ref = [...unanswered].find((each) => isDeepStrictEqual(each, parent.parentRef))
    return ref && unanswered.delete(ref) ? entry(ref, parent) : []
  })
  return [...kept, ...[...unanswered].flatMap((ref) => entry(ref))]
}
