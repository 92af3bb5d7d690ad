import { mapConcurrently } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { HTTPRoute, type Route, TLSRoute } from '../api/gateway-api.ts'
import { GATEWAY_LABEL, isDnsLabel } from '../api/names.ts'
import { type Tenant, TenantGateway } from '../api/tenant-gateway.ts'
import { AT_ONCE } from '../util/batch.ts'
import type { NamespaceFacts, StoredNamespace } from './plan/namespaces.ts'
import type { GatewayContext, RoutesContext } from './uses.ts'

export async function readNamespaces(c: GatewayContext, { metadata, spec }: Tenant): Promise<NamespaceFacts> {
  const home = metadata.namespace
  const [labelled, siblings, listed] = await Promise.all([
    c.list(Namespace, { labels: { [GATEWAY_LABEL]: home } }),
    c.list(TenantGateway),
    mapConcurrently([...new Set([home, ...(spec.attachedNamespaces ?? [])])], AT_ONCE, async (name) => {
      const namespace = await c.get(Namespace, name)
      return !namespace || (await isTaken(c, namespace, home)) ? [] : [namespace]
    }),
  ])
  return { labelled, siblings, listed: listed.flat() }
}

async function isTaken(c: GatewayContext, { metadata }: StoredNamespace, home: string): Promise<boolean> {
  const holder = metadata.labels?.[GATEWAY_LABEL]
  // A label's value may not be a valid namespace name, and a list in such a namespace would fail.
  if (metadata.name === home || holder === home || !holder || !isDnsLabel(holder)) return false
  return (await c.listMetadata(TenantGateway, { namespace: holder })).length > 0
}

export async function readRoutes(c: RoutesContext, namespaces: readonly StoredNamespace[]): Promise<Route[]> {
  const lists = await mapConcurrently(namespaces, AT_ONCE, ({ metadata: { name: namespace } }) =>
    Promise.all([c.list(HTTPRoute, { namespace }), c.list(TLSRoute, { namespace })]),
  )
  return lists.flat(2)
}
