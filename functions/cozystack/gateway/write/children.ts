import { ApiError, isControlledBy, matchesSelector, type ObjectOf } from 'ebbtide'
import { Certificate, Issuer } from '../../api/cert-manager.ts'
import { HTTPRoute, type Listener, type Route } from '../../api/gateway-api.ts'
import type { Tenant } from '../../api/tenant-gateway.ts'
import { type Batch, isNamespaceGoing } from '../../util/batch.ts'
import { type Child, certificatesOf, issuerName, issuerOf } from '../plan/certificates.ts'
import { certificateName, type Served } from '../plan/listeners.ts'
import { isRedirect, redirectsOf } from '../plan/redirects.ts'
import type { GatewayContext, uses } from '../uses.ts'

const MANAGED = { 'cozystack.io/managed-by': 'cozystack-controller' }

type ChildKind = (typeof uses.owns)[number]

/** Sets a child's whole spec. Applying it would leave the fields that others added. */
export function putChild<K extends ChildKind>(
  c: GatewayContext,
  kind: K,
  { spec, ...identity }: Child<ObjectOf<K>['spec']>,
  stored?: ObjectOf<K> | null,
): Promise<ObjectOf<K>> {
  const labels = { ...MANAGED, ...identity.labels }
  return c.createOrPatch<K>(kind, { ...identity, labels }, { stored }, (child) => void Object.assign(child, { spec }))
}

export async function writeIssuer(c: GatewayContext, tenant: Tenant): Promise<void> {
  const wanted = issuerOf(tenant)
  if (wanted) return void (await putChild(c, Issuer, wanted))
  const stored = await c.get(Issuer, issuerName(tenant))
  if (stored && isControlledBy(stored, tenant)) await c.delete(stored)
}

export async function writeCertificates(
  c: GatewayContext,
  tenant: Tenant,
  served: Served,
  batch: Batch,
): Promise<void> {
  const stored = new Map((await c.list(Certificate)).map((each) => [each.metadata.name, each]))
  for (const wanted of certificatesOf(tenant, served)) {
    await batch.attempt(() => putChild(c, Certificate, wanted, stored.get(wanted.name) ?? null))
    stored.delete(wanted.name)
  }
  for (const [name, other] of stored) {
    const isManaged = name === certificateName(tenant) || matchesSelector(MANAGED, other.metadata.labels)
    if (isManaged && isControlledBy(other, tenant)) await batch.attempt(() => c.delete(other))
  }
}

export async function writeRedirects(
  c: GatewayContext,
  tenant: Tenant,
  listeners: readonly Listener[],
  routes: readonly Route[],
): Promise<void> {
  const { main, others } = redirectsOf(tenant, listeners)
  await putChild(c, HTTPRoute, main)
  for (const other of others) {
    await putChild(c, HTTPRoute, other).catch((error: unknown) => {
      if (!(error instanceof ApiError && [400, 403, 422].includes(error.status)) || isNamespaceGoing(error)) throw error
      const message = `plain HTTP is not redirected for hostnames outside the apex: ${error.message}`
      return c.event(tenant, { type: 'Warning', reason: 'RedirectRefused', message, series: other.name })
    })
  }
  const wanted = new Set([main, ...others].map(({ name }) => name))
  for (const route of routes) {
    const { name } = route.metadata
    const isSpare = name.startsWith(`${main.name}-`) && !wanted.has(name) && isRedirect(route, tenant)
    if (isSpare && route.kind === 'HTTPRoute') await c.delete(route)
  }
}
