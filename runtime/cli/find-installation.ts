import type { Environment } from '../host/environment.ts'
import { clusterSettings } from '../host/settings/cluster.ts'
import { RoleBinding, ServiceAccount } from '../kinds.ts'
import { hasStatus } from '../kube/errors.ts'
import type { KindRef } from '../kube/kind-ref.ts'
import { LEASE } from '../kube/lease.ts'
import type { KubeObject } from '../kube/objects.ts'
import { formatFieldSelector } from '../kube/paths.ts'
import { namesOf } from '../protocol/names.ts'
import { UsageError } from '../util/errors.ts'

/** An object that only the installation's namespace would have. */
export type Sign = readonly [kind: KindRef, name: string]

export class NotInstalledError extends Error {
  override readonly name = 'NotInstalledError'
}

/**
 * The namespace that a set is installed in: the one given, or the one with its ServiceAccount, RBAC or Leases. A run
 * that looked for state and Leases anywhere else would not see the installation's.
 */
export async function findInstallation(environment: Environment, more: readonly Sign[]): Promise<string | undefined> {
  const { installation, namespace, settings, env } = environment
  // Inside a Pod, its namespace counts as if it had been given.
  const isInPod = env.KUBERNETES_SERVICE_HOST && !settings.of(clusterSettings).kubeconfig
  if (isInPod || 'POD_NAMESPACE' in settings.given([clusterSettings])) return namespace
  const namespaces = await namespacesWith(environment, more).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error
    const kinds = [...new Set(signsOf(environment, more).map(([{ plural }]) => plural))].join(', ')
    throw new UsageError(
      `you may not look for where ${installation} keeps its state and Leases: give --namespace, or get list on ${kinds} in all namespaces`,
    )
  })
  if (namespaces.length <= 1) return namespaces[0]
  throw new UsageError(`${installation} is installed in ${namespaces.join(', ')}: choose one with --namespace`)
}

/** As `findInstallation`, for a command that has nothing to do without one. */
export async function requireInstallation(environment: Environment, more: readonly Sign[]): Promise<string> {
  const namespace = await findInstallation(environment, more)
  if (namespace === undefined) throw notInstalled(environment, `the cluster at ${environment.cluster.server.origin}`)
  return namespace
}

export function notInstalled({ installation }: Environment, where: string): NotInstalledError {
  return new NotInstalledError(
    `no installation of ${installation} was found in ${where}: check --kubeconfig, --namespace and --controller-instance`,
  )
}

/** The namespaces that show a sign of the installation: among all, or only `namespace`. */
export async function namespacesWith(
  environment: Environment,
  more: readonly Sign[],
  namespace?: string,
): Promise<string[]> {
  const holding = async ([kind, name]: Sign): Promise<string[]> => {
    const fieldSelector = formatFieldSelector({ 'metadata.name': name })
    const found = await environment.kube.list<KubeObject>(kind, { namespace, fieldSelector, metadataOnly: true })
    return found.flatMap(({ metadata }) => metadata.namespace ?? [])
  }
  const found = await Promise.all(signsOf(environment, more).map(holding))
  return [...new Set(found.flat())].sort()
}

function signsOf({ installation, namespace }: Environment, more: readonly Sign[]): Sign[] {
  const { functions, leaderLease } = namesOf(installation, namespace)
  return [[ServiceAccount, functions], [RoleBinding, `${installation}-run`], [LEASE, leaderLease], ...more]
}
