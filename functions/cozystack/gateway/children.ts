import { controllerOf, type KubeObject, type ObjectOf, type ReconcileContext } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import type { Child } from './certificates.ts'
import { Certificate, Gateway, HTTPRoute, Issuer, type Tenant, type TenantGateway, TLSRoute } from './kinds.ts'
import { misconfigured } from './listeners.ts'

export const MANAGED = { 'cozystack.io/managed-by': 'cozystack-controller' }

/** cert-manager is not needed in the mode `existingSecret`. */
export const CHILD_KINDS = [Gateway, HTTPRoute, Issuer.optional().wakes('spec'), Certificate.optional().wakes('spec')]

export const WRITES = {
  create: CHILD_KINDS,
  patch: [...CHILD_KINDS, Namespace],
  delete: [Issuer, Certificate],
  status: [HTTPRoute, TLSRoute],
} as const

type ChildKind = (typeof CHILD_KINDS)[number]

export type Run = ReconcileContext<typeof TenantGateway, typeof Namespace | typeof TLSRoute, ChildKind, typeof WRITES>

export function isOwnedBy({ metadata }: Tenant, object: KubeObject): boolean {
  return controllerOf(object.metadata)?.uid === metadata.uid
}

/** Creates a child, or replaces its whole spec. Applying it would leave the fields that others added. */
export async function putChild<K extends ChildKind>(
  c: Run,
  tenant: Tenant,
  kind: K,
  { name, labels: extra, annotations: given, spec }: Child<ObjectOf<K>['spec']>,
  listed?: ObjectOf<K>,
): Promise<ObjectOf<K>> {
  const labels = { ...MANAGED, ...extra }
  const annotated = (stored?: Readonly<Record<string, string>>): Record<string, string> =>
    Object.fromEntries(
      Object.entries({ ...stored, ...given }).flatMap(([key, text]) => (text === undefined ? [] : [[key, text]])),
    )
  const stored = listed ?? (await c.get(kind, name))
  if (!stored) {
    const { apiVersion, metadata } = tenant
    const owner = { apiVersion, kind: tenant.kind, name: metadata.name, uid: metadata.uid }
    const ownerReferences = [{ ...owner, controller: true, blockOwnerDeletion: true }]
    return c.create<ChildKind>(kind, { metadata: { name, labels, annotations: annotated(), ownerReferences }, spec })
  }
  if (!isOwnedBy(tenant, stored)) {
    throw misconfigured(`the ${kind.kind} ${tenant.metadata.namespace}/${name} exists and is not this TenantGateway's`)
  }
  return c.patch(stored, (copy) => {
    Object.assign(copy, { spec })
    if (copy.kind !== 'Gateway') return
    copy.metadata.labels = { ...copy.metadata.labels, ...labels }
    const annotations = annotated(copy.metadata.annotations)
    if (copy.metadata.annotations || Object.keys(annotations).length > 0) copy.metadata.annotations = annotations
  })
}
