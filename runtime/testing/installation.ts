import type { FunctionSet } from '../api/function-set.ts'
import { kindsFor } from '../api/kinds-used.ts'
import { SettingValues } from '../api/setting-values.ts'
import { selectFunctions } from '../host/selection.ts'
import { crdsOf } from '../manifests/crd.ts'
import type { Manifest, Placement } from '../manifests/manifest.ts'
import { rbacOf } from '../manifests/rbac.ts'
import { audienceOf, installationName, namesOf } from '../protocol/names.ts'
import type { ControlPlane } from '../sandbox/control-plane.ts'
import { applyManifests, tokenFor, waitForPermissions } from '../sandbox/install.ts'
import { admitAsOwners } from '../sandbox/owners.ts'

export type SettingTexts = Readonly<Record<string, string>>

export interface InstallOptions {
  /** By variable name: the set's own settings and the runtime's. `POD_NAMESPACE` is `SET-system` by default. */
  readonly settings?: SettingTexts
  /** CustomResourceDefinitions to install in place of those that the set declares. */
  readonly crds?: readonly Manifest[] | undefined
}

/** The variables with which an installed set's bridge and functions each run under their own ServiceAccount. */
export interface Installed {
  readonly bridge: SettingTexts
  readonly functions: SettingTexts
}

export function placementOf(set: FunctionSet, settings: SettingTexts): Placement {
  return {
    installation: installationName(set.name, settings.CONTROLLER_INSTANCE),
    namespace: settings.POD_NAMESPACE || `${set.name}-system`,
    watchNamespace: settings.WATCH_NAMESPACE || undefined,
  }
}

export function selectedBy(set: FunctionSet, settings: SettingTexts = {}): FunctionSet {
  return selectFunctions(set, new SettingValues({ env: settings, defaults: set.defaults }))
}

/** Installs a set's namespace, CRDs, ServiceAccounts and RBAC, so that a missing permission fails here first. */
export async function install(
  plane: ControlPlane,
  whole: FunctionSet,
  { settings = {}, crds }: InstallOptions,
): Promise<Installed> {
  const set = selectedBy(whole, settings)
  const placement = placementOf(set, settings)
  const { namespace, watchNamespace = namespace, installation } = placement
  const given = { ...set.defaults, ...settings }
  const rbac = rbacOf(set, placement, {
    authentication: true,
    issuedCertificate: !given.WEBHOOK_CERT_PATH,
    secureMetrics: given.METRICS_SECURE === 'true',
    leaderLease: given.LEADER_ELECTION_ID,
  })
  const namespaces = [...new Set([namespace, watchNamespace])].map((name) => ({
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name },
  }))
  await applyManifests(plane, [...namespaces, ...(crds ?? crdsOf(set, placement)), ...rbac])
  await waitForPermissions(plane.kube, rbac)

  const names = namesOf(installation, namespace)
  const as = async (name: string): Promise<SettingTexts> => {
    const token = await tokenFor(plane.kube, { namespace, name })
    const kubeconfig = await plane.writeKubeconfig(`${namespace}.${name}.kubeconfig`, { token }, namespace)
    return { KUBECONFIG: kubeconfig, POD_NAMESPACE: namespace }
  }
  const owners = [...set.functions.values()].flatMap((declared) => [
    ...(declared.form === 'object' && declared.owns?.length ? [declared.primary] : []),
    ...kindsFor(declared, 'finalizers'),
  ])
  await admitAsOwners(plane, owners, { namespace, name: names.functions })
  const callerToken = await tokenFor(plane.kube, { namespace, name: names.bridge }, audienceOf(set.name))
  return {
    functions: {
      ...(await as(names.functions)),
      BIND_HOST: '127.0.0.1',
      PORT: '0',
      BRIDGE_ACCOUNT: `${namespace}/${names.bridge}`,
      ...settings,
    },
    bridge: {
      ...(await as(names.bridge)),
      TOKEN_FILE: await plane.workspace.write(`${namespace}.${names.bridge}.token`, callerToken),
      ...Object.fromEntries(
        ['HEALTH_PROBE', 'EVENTS', 'METRICS', 'WEBHOOK'].map((name) => [`${name}_BIND_ADDRESS`, '127.0.0.1:0']),
      ),
      METRICS_SECURE: 'false',
      WEBHOOK_HOSTS: '127.0.0.1',
      ...settings,
    },
  }
}
