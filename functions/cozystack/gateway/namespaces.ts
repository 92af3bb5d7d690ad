import { byteOrder, type Context, mapConcurrently, type ObjectOf } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { AT_ONCE, writeEach } from '../batch.ts'
import { ATTACHED_BY, GATEWAY_LABEL, isDnsLabel, isHostname } from '../names.ts'
import type { ChildApex } from './claims.ts'
import { type Tenant, TenantGateway } from './kinds.ts'

const HOST_LABEL = 'namespace.cozystack.io/host'
const RELEASED = { metadata: { labels: { [GATEWAY_LABEL]: null }, annotations: { [ATTACHED_BY]: null } } }

type Stored = ObjectOf<typeof Namespace>
type Run = Pick<
  Context<typeof Namespace | typeof TenantGateway, { patch: [typeof Namespace] }>,
  'event' | 'get' | 'list' | 'listMetadata' | 'patch'
>

/**
 * Labels the namespaces that a gateway lists, and unlabels those that it no longer does. Returns all that may use it
 * now.
 */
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
    else await c.patch(namespace, RELEASED)
  }
  return [...allowed.values()]
}

/**
 * Releases the namespaces that a deleted gateway had attached. Its own namespace keeps the label, which the platform
 * may have set too, and the annotation, which shows that the wildcard key is no longer needed there.
 */
export async function releaseNamespaces(c: Run, home: string): Promise<void> {
  const labelled = await c.list(Namespace, { labels: { [GATEWAY_LABEL]: home } })
  // If another TenantGateway remains here, its own run releases the namespaces that it does not list.
  if ((await c.listMetadata(TenantGateway, { namespace: home })).length > 0) return
  const attached = labelled.filter(
    ({ metadata }) => metadata.name !== home && metadata.annotations?.[ATTACHED_BY] === home,
  )
  await writeEach(attached, (namespace) => c.patch(namespace, RELEASED))
}

async function isTaken(c: Run, { metadata }: Stored, home: string): Promise<boolean> {
  const holder = metadata.labels?.[GATEWAY_LABEL]
  // A label's value may not be a valid namespace name, and a list in such a namespace would fail.
  if (metadata.name === home || holder === home || !holder || !isDnsLabel(holder)) return false
  return (await c.listMetadata(TenantGateway, { namespace: holder })).length > 0
}

/** A tenant chooses its own host. One that is no hostname is left out, or the API server would refuse the whole Gateway. */
export async function childApexesOf(c: Run, tenant: Tenant, allowed: readonly Stored[]): Promise<ChildApex[]> {
  const apexes: ChildApex[] = []
  const oldestFirst = allowed
    .map(({ metadata }) => metadata)
    .sort((a, b) => byteOrder(a.creationTimestamp ?? '', b.creationTimestamp ?? '') || byteOrder(a.name, b.name))
  for (const metadata of oldestFirst) {
    const host = metadata.labels?.[HOST_LABEL]?.toLowerCase()
    if (!host || host === tenant.spec.apex || metadata.name === tenant.metadata.namespace) continue
    const message = `the label ${HOST_LABEL} of the namespace ${metadata.name} is not a hostname, and gets no listener`
    if (isHostname(host)) apexes.push({ namespace: metadata.name, hostname: host })
    else await c.event(tenant, { type: 'Warning', reason: 'InvalidHost', message })
  }
  return apexes
}
