import { byteOrder, type Context, mapConcurrently, type ObjectOf } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { AT_ONCE } from '../batch.ts'
import { GATEWAY_LABEL, isDnsLabel, isHostname } from '../names.ts'
import { type Tenant, TenantGateway } from './kinds.ts'

const HOST_LABEL = 'namespace.cozystack.io/host'
const ATTACHED_BY = 'cozystack.io/gateway-attached-by'

type Stored = ObjectOf<typeof Namespace>
type Run = Pick<
  Context<typeof Namespace | typeof TenantGateway, { patch: [typeof Namespace] }>,
  'event' | 'get' | 'list' | 'listMetadata' | 'patch'
>

/** Labels the namespaces that a gateway attaches, and releases those that it did. Returns all that may use it now. */
export async function attachNamespaces(c: Run, { metadata, spec }: Tenant): Promise<Stored[]> {
  const home = metadata.namespace
  const [labelled, siblings, listed] = await Promise.all([
    c.list(Namespace, { labels: { [GATEWAY_LABEL]: home } }),
    c.list(TenantGateway),
    mapConcurrently([...new Set([home, ...(spec.attachedNamespaces ?? [])])], AT_ONCE, (name) =>
      c.get(Namespace, name),
    ),
  ])
  const allowed = new Map<string, Stored>()
  for (const namespace of listed) {
    if (!namespace || (await isTaken(c, namespace, home))) continue
    await c.patch(namespace, (copy) => {
      copy.metadata.labels = { ...copy.metadata.labels, [GATEWAY_LABEL]: home }
      copy.metadata.annotations = { ...copy.metadata.annotations, [ATTACHED_BY]: home }
    })
    allowed.set(namespace.metadata.name, namespace)
  }
  const stillListed = new Set(siblings.flatMap((sibling) => sibling.spec.attachedNamespaces ?? []))
  for (const namespace of labelled) {
    const { name, annotations } = namespace.metadata
    if (allowed.has(name)) continue
    // A label without the annotation is the platform's, by which a tenant inherits its parent's gateway.
    if (annotations?.[ATTACHED_BY] !== home || stillListed.has(name)) allowed.set(name, namespace)
    else
      await c.patch(namespace, {
        metadata: { labels: { [GATEWAY_LABEL]: null }, annotations: { [ATTACHED_BY]: null } },
      })
  }
  return [...allowed.values()]
}

async function isTaken(c: Run, { metadata }: Stored, home: string): Promise<boolean> {
  const holder = metadata.labels?.[GATEWAY_LABEL]
  // A label can hold what no namespace can be called, and such a name cannot be listed in.
  if (metadata.name === home || holder === home || !holder || !isDnsLabel(holder)) return false
  return (await c.listMetadata(TenantGateway, { namespace: holder })).length > 0
}

/** A tenant chooses its own host. One that is no hostname is left out, or the API server would refuse the whole Gateway. */
export async function childApexesOf(c: Run, tenant: Tenant, allowed: readonly Stored[]): Promise<string[]> {
  const apexes = new Set<string>()
  for (const { metadata } of allowed) {
    const host = metadata.labels?.[HOST_LABEL]?.toLowerCase()
    if (!host || host === tenant.spec.apex || metadata.name === tenant.metadata.namespace) continue
    const message = `the label ${HOST_LABEL} of the namespace ${metadata.name} is not a hostname, and gets no listener`
    if (isHostname(host)) apexes.add(host)
    else await c.event(tenant, { type: 'Warning', reason: 'InvalidHost', message })
  }
  return [...apexes].sort(byteOrder)
}
