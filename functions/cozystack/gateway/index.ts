import {
  controllerOf,
  isConflict,
  type KeyedFunction,
  messageOf,
  type ObjectOf,
  reconciler,
  setCondition,
} from 'ebbtide'
import { Gateway } from '../api/gateway-api.ts'
import { type Tenant, TenantGateway } from '../api/tenant-gateway.ts'
import { Batch, isNamespaceGoing } from '../util/batch.ts'
import { settleClaims } from './plan/claims.ts'
import { HOLDERS, Holders } from './plan/holders.ts'
import { listenersOf } from './plan/listeners.ts'
import { childApexesOf, HOST_LABEL, membersOf } from './plan/namespaces.ts'
import { type Readiness, readinessOf } from './plan/status.ts'
import { readNamespaces, readRoutes } from './read.ts'
import { type GatewayContext, uses } from './uses.ts'
import { putChild, writeCertificates, writeIssuer, writeRedirects } from './write/children.ts'
import { attach, release, releaseAll } from './write/namespaces.ts'
import { writeRouteStatuses } from './write/routes.ts'

export const tenantGateway: KeyedFunction = reconciler(TenantGateway, {
  ...uses,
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
    if (namespace && (!gateway || controllerOf(gateway.metadata)))
      await releaseAll(c, { metadata: { namespace, name } })
  },
})

async function converge(c: GatewayContext, tenant: Tenant, routeWrites: Batch): Promise<ObjectOf<typeof Gateway>> {
  const { name, namespace } = tenant.metadata
  const namespaces = await readNamespaces(c, tenant)
  const { allowed, released } = membersOf(tenant, namespaces)
  await attach(c, tenant, namespaces.listed)
  await release(c, tenant, released, routeWrites)

  const [routes, stored] = await Promise.all([readRoutes(c, allowed), c.get(Gateway, name)])
  const children = childApexesOf(tenant, allowed)
  for (const child of children.invalid) {
    const message = `the label ${HOST_LABEL} of the namespace ${child.namespace} is not a hostname, and gets no listener`
    await c.event(tenant, { type: 'Warning', reason: 'InvalidHost', message })
  }
  const claims = settleClaims(tenant, routes, new Holders(stored), children.valid)
  if (claims.unservedApexes.length > 0) {
    const names = claims.unservedApexes.slice(0, 20).map((child) => child.namespace)
    const message = `the Gateway has no listener left for the hosts of ${names.join(', ')}`
    await c.event(tenant, { type: 'Warning', reason: 'TooManyListeners', message })
  }

  const spec = { gatewayClassName: tenant.spec.gatewayClassName, listeners: listenersOf(tenant, claims) }
  const wanted = {
    name,
    labels: { 'cozystack.io/gateway': namespace },
    annotations: { [HOLDERS]: claims.record },
    spec,
  }
  // Conditional on the version from which the hostnames' owners were read.
  const gateway = await putChild(c, Gateway, wanted, stored ?? null)
  // A refused Certificate must not hold up the other tenants'. Nor may it, or the Issuer, leave the routes' statuses
  // describing the listeners that the Gateway had before.
  const certificateWrites = new Batch()
  await certificateWrites.attempt(async () => {
    await writeIssuer(c, tenant)
    await writeCertificates(c, tenant, claims, certificateWrites)
  })
  await writeRouteStatuses(c, tenant, routes, routeWrites, claims.routeConditions)
  await writeRedirects(c, tenant, spec.listeners, routes)
  certificateWrites.throwIfFailed()
  return gateway
}

async function report(c: GatewayContext, tenant: Tenant, { reason, message, listeners }: Readiness): Promise<void> {
  const observedGeneration = tenant.metadata.generation
  const ready = { type: 'Ready', status: reason === 'Reconciled', reason, message, observedGeneration }
  await c.saveStatus(tenant, {
    observedGeneration,
    listeners: listeners ?? tenant.status?.listeners,
    conditions: setCondition(tenant.status?.conditions, ready, c.now()),
  })
}
