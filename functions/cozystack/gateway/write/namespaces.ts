import { Namespace } from 'ebbtide/kinds'
import { ATTACHED_BY, GATEWAY_LABEL } from '../../api/names.ts'
import { TenantGateway } from '../../api/tenant-gateway.ts'
import { Batch } from '../../util/batch.ts'
import type { StoredNamespace } from '../plan/namespaces.ts'
import type { Named } from '../plan/parents.ts'
import { readRoutes } from '../read.ts'
import type { RoutesContext } from '../uses.ts'
import { writeRouteStatuses } from './routes.ts'

const RELEASED = { metadata: { labels: { [GATEWAY_LABEL]: null }, annotations: { [ATTACHED_BY]: null } } }

export async function attach(c: RoutesContext, tenant: Named, namespaces: readonly StoredNamespace[]): Promise<void> {
  const home = tenant.metadata.namespace
  for (const namespace of namespaces) {
    await c.patch(namespace, ({ metadata }) => {
      metadata.labels = { ...metadata.labels, [GATEWAY_LABEL]: home }
      metadata.annotations = { ...metadata.annotations, [ATTACHED_BY]: home }
    })
  }
}

/** The routes' statuses go first, as no later run reads those namespaces. A failure there holds up no release. */
export async function release(
  c: RoutesContext,
  tenant: Named,
  namespaces: readonly StoredNamespace[],
  routeWrites: Batch,
): Promise<void> {
  await routeWrites.attempt(async () => writeRouteStatuses(c, tenant, await readRoutes(c, namespaces), routeWrites))
  for (const namespace of namespaces) await c.patch(namespace, RELEASED)
}

/**
 * For a deleted gateway. Its own namespace keeps the label, which the platform may have set too, and the annotation,
 * which shows that the wildcard key is no longer needed there.
 */
export async function releaseAll(c: RoutesContext, tenant: Named): Promise<void> {
  const home = tenant.metadata.namespace
  const labelled = await c.list(Namespace, { labels: { [GATEWAY_LABEL]: home } })
  const batch = new Batch()
  await batch.attempt(async () => writeRouteStatuses(c, tenant, await readRoutes(c, labelled), batch))
  // If another TenantGateway remains here, its own run releases the namespaces that it does not list.
  if ((await c.listMetadata(TenantGateway, { namespace: home })).length === 0) {
    const attached = labelled.filter(
      ({ metadata }) => metadata.name !== home && metadata.annotations?.[ATTACHED_BY] === home,
    )
    await batch.each(attached, (namespace) => c.patch(namespace, RELEASED))
  }
  batch.throwIfFailed()
}
