import type { Environment } from '../host/environment.ts'
import { RoleBinding, ServiceAccount } from '../kinds.ts'
import { hasStatus } from '../kube/errors.ts'
import type { KindRef } from '../kube/kind-ref.ts'
import { LEASE } from '../kube/lease.ts'
import type { KubeObject } from '../kube/objects.ts'
import { formatFieldSelector } from '../kube/paths.ts'
import { namesOf } from '../protocol/names.ts'
import { UsageError } from '../util/errors.ts'

/**
 * The namespace that a set is installed in, found by its ServiceAccount, RBAC or Leases. A run that looked for state
 * and Leases anywhere else would not see the installation's.
 */
export async function findInstallation(
  { kube, installation, namespace: fallback }: Environment,
  runLease: string,
): Promise<string> {
  const names = namesOf(installation, fallback)
  const holding = async (kind: KindRef, name: string): Promise<string[]> => {
    const fieldSelector = formatFieldSelector({ 'metadata.name': name })
    const found = await kube.list<KubeObject>(kind, { fieldSelector, metadataOnly: true })
    return found.flatMap(({ metadata }) => metadata.namespace ?? [])
  }
  const found = await Promise.all([
    holding(ServiceAccount, names.functions),
    holding(RoleBinding, `${installation}-run`),
    holding(LEASE, names.leaderLease),
    holding(LEASE, runLease),
  ]).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error
    throw new UsageError(`you may not look for where ${installation} keeps its state and Leases: give --namespace`)
  })
  const namespaces = [...new Set(found.flat())].sort()
  if (namespaces.length <= 1) return namespaces[0] ?? fallback
  throw new UsageError(`${installation} is installed in ${namespaces.join(', ')}: choose one with --namespace`)
}
