import {
  controllerOf,
  isConflict,
  type KeyedFunction,
  mapConcurrently,
  matchesSelector,
  messageOf,
  type ObjectOf,
  reconciler,
  setCondition,
} from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { AT_ONCE, Batch, isNamespaceGoing } from '../batch.ts'
import { certificatesOf, issuerName, issuerOf, TENANT_LABEL } from './certificates.ts'
import { CHILD_KINDS, isOwnedBy, MANAGED, putChild, type Run, WRITES } from './children.ts'
import { settleClaims } from './claims.ts'
import { HOLDERS, Holders } from './holders.ts'
import { Certificate, Gateway, HTTPRoute, Issuer, type Route, type Tenant, TenantGateway, TLSRoute } from './kinds.ts'
import { certificateName, listenersOf, redirectSpec, type Served } from './listeners.ts'
import { attachNamespaces, childApexesOf, releaseNamespaces } from './namespaces.ts'
import { parentsOf } from './parents.ts'
import { type Readiness, readinessOf } from './status.ts'

export const tenantGateway: KeyedFunction = reconciler(TenantGateway, {
  owns: CHILD_KINDS,
  reads: [Namespace, TLSRoute.optional(), TenantGateway.wakes('spec')],
  writes: WRITES,
  timeout: '2m',
  async reconcile(tenant, c) {
    const routeWrites = new Batch()
    try {
      await report(c, tenant, readinessOf(await converge(c, tenant, routeWrites)))
    } catch (error) {
      if (isNamespaceGoing(error)) return
      if (!isConflict(error)) await report(c, tenant, { reason: 'ReconcileError', message: messageOf(error) })
      throw error
    }
    routeWrites.throwIfFailed()
  },
  async gone({ namespace, name }, c) {
    // A Gateway that the delete orphaned still serves those namespaces.
    const gateway = await c.get(Gateway, name)
    if (namespace && (!gateway || controllerOf(gateway.metadata))) await releaseNamespaces(c, namespace)
  },
})

async function converge(c: Run, tenant: Tenant, routeWrites: Batch): Promise<ObjectOf<typeof Gateway>> {
  const { name, namespace } = tenant.metadata
  const { certMode, gatewayClassName } = tenant.spec
  // Before the claims, or a namespace that has just been released would keep its hostnames.
  const allowed = await attachNamespaces(c, tenant)
  const [routes, stored] = await Promise.all([routesIn(c, allowed), c.get(Gateway, name)])
  const children = certMode === 'http01' ? [] : await childApexesOf(c, tenant, allowed)
  const { routeConditions, unservedApexes, record, ...served } = settleClaims(
    tenant,
    routes,
    new Holders(stored),
    children,
  )
  if (unservedApexes.length > 0) {
    const names = unservedApexes.slice(0, 20).map((child) => child.namespace)
    const message = `the Gateway has no listener left for the hosts of ${names.join(', ')}`
    await c.event(tenant, { type: 'Warning', reason: 'TooManyListeners', message })
  }

  const spec = { gatewayClassName, listeners: listenersOf(tenant, served) }
  const wanted = { name, labels: { 'cozystack.io/gateway': namespace }, annotations: { [HOLDERS]: record }, spec }
  // Conditional on the version from which the hostnames' owners were read.
  const gateway = await putChild(c, tenant, Gateway, wanted, stored)
  await keepIssuer(c, tenant)
  // One refused Certificate must not hold up the other tenants' Certificates or route statuses.
  const certificateWrites = new Batch()
  await keepCertificates(c, tenant, served, certificateWrites)
  await routeWrites.each(routes, async (route) => {
    const parents = parentsOf(route, tenant, routeConditions.get(route), c.now())
    if (parents.length > 0 || route.status?.parents) await c.saveStatus(route, { ...route.status, parents })
  })
  const redirect = { name: `${name}-http-redirect`, labels: { [TENANT_LABEL]: name }, spec: redirectSpec(tenant) }
  await putChild(c, tenant, HTTPRoute, redirect)
  certificateWrites.throwIfFailed()
  return gateway
}

async function routesIn(c: Run, namespaces: readonly ObjectOf<typeof Namespace>[]): Promise<Route[]> {
  const lists = await mapConcurrently(namespaces, AT_ONCE, ({ metadata: { name: namespace } }) =>
    Promise.all([c.list(HTTPRoute, { namespace }), c.list(TLSRoute, { namespace })]),
  )
  return lists.flat(2)
}

async function keepIssuer(c: Run, tenant: Tenant): Promise<void> {
  const wanted = issuerOf(tenant)
  if (wanted) return void (await putChild(c, tenant, Issuer, wanted))
  const stored = await c.get(Issuer, issuerName(tenant))
  if (stored && isOwnedBy(tenant, stored)) await c.delete(stored)
}

async function keepCertificates(c: Run, tenant: Tenant, served: Served, batch: Batch): Promise<void> {
  const stored = new Map((await c.list(Certificate)).map((each) => [each.metadata.name, each]))
  for (const wanted of certificatesOf(tenant, served)) {
    await batch.attempt(() => putChild(c, tenant, Certificate, wanted, stored.get(wanted.name)))
    stored.delete(wanted.name)
  }
  for (const [name, other] of stored) {
    const isManaged = name === certificateName(tenant) || matchesSelector(MANAGED, other.metadata.labels)
    if (isManaged && isOwnedBy(tenant, other)) await batch.attempt(() => c.delete(other))
  }
}

async function report(c: Run, tenant: Tenant, { reason, message, listeners }: Readiness): Promise<void> {
  const observedGeneration = tenant.metadata.generation
  const ready = { type: 'Ready', status: reason === 'Reconciled', reason, message, observedGeneration }
  await c.saveStatus(tenant, {
    observedGeneration,
    listeners: listeners ?? tenant.status?.listeners,
    conditions: setCondition(tenant.status?.conditions, ready, c.now()),
  })
}
