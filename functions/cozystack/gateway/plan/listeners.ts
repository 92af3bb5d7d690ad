import { PermanentError } from 'ebbtide'
import { GATEWAY_GROUP, type Listener, type ParentRef } from '../../api/gateway-api.ts'
import { GATEWAY_LABEL, sha256 } from '../../api/names.ts'
import type { Tenant } from '../../api/tenant-gateway.ts'
import { NAME_LABEL } from './holders.ts'

/** What a gateway serves beyond its own spec. */
export interface Served {
  /** Those that get an HTTPS listener of their own, in order. */
  readonly hostnames: readonly string[]
  readonly childApexes: readonly string[]
  /** The namespace that has each claimed hostname. */
  readonly winners?: ReadonlyMap<string, string>
  /** The namespaces that each wildcard's listener does not admit. */
  readonly barred?: ReadonlyMap<string, readonly string[]>
}

export const MAX_LISTENERS = 64

/** The hostname of each passthrough listener, by its service. */
export function passthroughsOf({ spec }: Tenant): Map<string, string> {
  return new Map(spec.tlsPassthroughServices?.map((service) => [service, `${service}.${spec.apex}`]))
}

export function hostnameId(hostname: string): string {
  const lower = hostname.toLowerCase()
  return `${lower.split('.')[0]}-${sha256(lower).slice(0, 8)}`
}

/** The name of a Certificate and of its Secret: for one hostname, or else for the wildcards. */
export function certificateName({ metadata }: Tenant, hostname?: string): string {
  return `${metadata.name}-${hostname ? hostnameId(hostname) : 'gateway'}-tls`
}

export function httpListenerRef({ metadata }: Tenant): ParentRef {
  return { group: GATEWAY_GROUP, kind: 'Gateway', name: metadata.name, sectionName: 'http' }
}

/** The API server's defaults are written out, or they would look like drift. */
export function listenersOf(tenant: Tenant, served: Served): Listener[] {
  const { namespace } = tenant.metadata
  const values = [...new Set([namespace, 'cozy-cert-manager'])]
  const selector = { matchExpressions: [{ key: NAME_LABEL, operator: 'In', values }] }
  const routesFor = (hostname: string): NonNullable<Listener['allowedRoutes']> => {
    const winner = served.winners?.get(hostname)
    const matchLabels = { [GATEWAY_LABEL]: namespace, ...(winner && { [NAME_LABEL]: winner }) }
    const barred = served.barred?.get(hostname)
    const exceptions = barred && { matchExpressions: [{ key: NAME_LABEL, operator: 'NotIn', values: barred }] }
    return {
      namespaces: { from: 'Selector', selector: { matchLabels, ...exceptions } },
      kinds: ['HTTPRoute', 'TLSRoute'].map((kind) => ({ group: GATEWAY_GROUP, kind })),
    }
  }
  const listeners = [
    { name: 'http', port: 80, protocol: 'HTTP', allowedRoutes: { namespaces: { from: 'Selector', selector } } },
    ...terminated(tenant, served).map(([name, hostname, secret]) => {
      const tls = { mode: 'Terminate', certificateRefs: [{ group: '', kind: 'Secret', name: secret }] }
      return { name, port: 443, protocol: 'HTTPS', hostname, tls, allowedRoutes: routesFor(hostname) }
    }),
    ...[...passthroughsOf(tenant)].map(([service, hostname]) => {
      const tls = { mode: 'Passthrough' }
      return { name: `tls-${service}`, port: 443, protocol: 'TLS', hostname, tls, allowedRoutes: routesFor(hostname) }
    }),
  ]
  if (listeners.length <= MAX_LISTENERS) return listeners
  throw misconfigured(`the Gateway would need ${listeners.length} listeners, and can have ${MAX_LISTENERS}`)
}

function terminated(tenant: Tenant, served: Served): [name: string, hostname: string, secret: string][] {
  const { apex, certMode, wildcardSecretRef } = tenant.spec
  if (certMode === 'http01') {
    return served.hostnames.map((host) => [`https-${hostnameId(host)}`, host, certificateName(tenant, host)])
  }
  const secret = certMode === 'dns01' ? certificateName(tenant) : wildcardSecretRef?.name
  if (!secret) throw misconfigured('the mode existingSecret needs spec.wildcardSecretRef.name')
  const hostnames: [string, string][] = [
    ['https', `*.${apex}`],
    ['https-apex', apex],
    ...served.childApexes.map((child): [string, string] => [`https-child-${hostnameId(child)}`, `*.${child}`]),
    ...served.hostnames.map((host): [string, string] => [`https-${hostnameId(host)}`, host]),
  ]
  return hostnames.map(([name, hostname]) => [name, hostname, secret])
}

/** Permanent, as the run watches every object whose change could fix it. */
export function misconfigured(message: string): PermanentError {
  return new PermanentError('ReconcileError', message)
}
