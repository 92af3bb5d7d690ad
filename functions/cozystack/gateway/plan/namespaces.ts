import { byteOrder, type ObjectOf } from 'ebbtide'
import type { Namespace } from 'ebbtide/kinds'
import { ATTACHED_BY, isHostname } from '../../api/names.ts'
import type { Tenant } from '../../api/tenant-gateway.ts'
import type { ChildApex } from './claims.ts'

export const HOST_LABEL = 'namespace.cozystack.io/host'

export type StoredNamespace = ObjectOf<typeof Namespace>

export interface NamespaceFacts {
  /** Those whose gateway label names the TenantGateway's namespace. */
  readonly labelled: readonly StoredNamespace[]
  /** Its own and those that it lists, less any that another namespace's gateway has. */
  readonly listed: readonly StoredNamespace[]
  /** The TenantGateways of its namespace. */
  readonly siblings: readonly Tenant[]
}

/** The namespaces that may use the gateway, and those that are to lose its label. */
export function membersOf(
  { metadata }: Tenant,
  { labelled, listed, siblings }: NamespaceFacts,
): { allowed: StoredNamespace[]; released: StoredNamespace[] } {
  const names = new Set(listed.map((each) => each.metadata.name))
  const listedBySibling = new Set(siblings.flatMap(({ spec }) => spec.attachedNamespaces ?? []))
  const others = labelled.filter((each) => !names.has(each.metadata.name))
  // A label without the annotation is the platform's, by which a tenant inherits its parent's gateway.
  const stays = ({ metadata: { name, annotations } }: StoredNamespace): boolean =>
    annotations?.[ATTACHED_BY] !== metadata.namespace || listedBySibling.has(name)
  return { allowed: [...listed, ...others.filter(stays)], released: others.filter((each) => !stays(each)) }
}

/**
 * The hosts of the other namespaces, oldest first. A tenant chooses its own, and for one that is no hostname the API
 * server would refuse the whole Gateway.
 */
export function childApexesOf(
  { metadata: home, spec }: Tenant,
  allowed: readonly StoredNamespace[],
): { valid: ChildApex[]; invalid: ChildApex[] } {
  const all = (spec.certMode === 'http01' ? [] : allowed)
    .map(({ metadata }) => metadata)
    .sort((a, b) => byteOrder(a.creationTimestamp ?? '', b.creationTimestamp ?? '') || byteOrder(a.name, b.name))
    .map(({ name, labels }) => ({ namespace: name, hostname: labels?.[HOST_LABEL]?.toLowerCase() ?? '' }))
    .filter(({ namespace, hostname }) => hostname && hostname !== spec.apex && namespace !== home.namespace)
  return {
    valid: all.filter(({ hostname }) => isHostname(hostname)),
    invalid: all.filter(({ hostname }) => !isHostname(hostname)),
  }
}
