import { byteOrder, isControlledBy } from 'ebbtide'
import type { Listener, Route, RouteFields } from '../../api/gateway-api.ts'
import { isHostname } from '../../api/names.ts'
import type { Tenant } from '../../api/tenant-gateway.ts'
import { type Child, TENANT_LABEL } from './certificates.ts'
import { httpListenerRef } from './listeners.ts'

/** Gateway API's limit for one route. */
const MAX_HOSTNAMES = 16

export type Redirect = Child<NonNullable<RouteFields['spec']>>

/**
 * The routes that send plain HTTP to HTTPS. The platform's admission policy refuses a route without hostnames, and may
 * refuse those outside the apex, so these are in `others`, where a refusal costs nothing else.
 */
export function redirectsOf(tenant: Tenant, listeners: readonly Listener[]): { main: Redirect; others: Redirect[] } {
  const { name } = tenant.metadata
  const apex = tenant.spec.apex.toLowerCase()
  // The API server's defaults are written out, or they would look like drift.
  const filters = [{ type: 'RequestRedirect', requestRedirect: { scheme: 'https', statusCode: 301 } }]
  const matches = [{ path: { type: 'PathPrefix', value: '/' } }]
  const redirect = (suffix: string, hostnames?: string[]): Redirect => ({
    name: `${name}-http-redirect${suffix}`,
    labels: { [TENANT_LABEL]: name },
    spec: { parentRefs: [httpListenerRef(tenant)], ...(hostnames && { hostnames }), rules: [{ matches, filters }] },
  })
  // The mode `http01` works with any apex. A route without hostnames then redirects them all.
  if (!isHostname(`x.${apex}`)) return { main: redirect(''), others: [] }
  // In a route, a wildcard matches any number of labels.
  const outside = listeners
    .flatMap(({ hostname }) => (hostname && hostname !== apex && !hostname.endsWith(`.${apex}`) ? hostname : []))
    .sort(byteOrder)
  const others = Array.from({ length: Math.ceil(outside.length / MAX_HOSTNAMES) }, (_, index) =>
    redirect(`-${index + 1}`, outside.slice(index * MAX_HOSTNAMES, (index + 1) * MAX_HOSTNAMES)),
  )
  return { main: redirect('', [apex, `*.${apex}`]), others }
}

/** Anyone can copy an owner reference, so a route that could attach to another listener than `http` is not one. */
export function isRedirect(route: Route, tenant: Tenant): boolean {
  const { kind, metadata, spec } = route
  const isBeside = kind === 'HTTPRoute' && metadata.namespace === tenant.metadata.namespace
  const isOnHttp = spec?.parentRefs?.every(({ sectionName }) => sectionName === 'http') ?? true
  return isBeside && isOnHttp && isControlledBy(route, tenant)
}
