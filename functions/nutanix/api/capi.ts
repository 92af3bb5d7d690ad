import { type Context, kind, type Metadata } from 'ebbtide'

/* All that is known here of Cluster API's own kinds, so that a later contract changes this file alone. */

const GROUP = 'cluster.x-k8s.io'
export const CLUSTER_NAME_LABEL = `${GROUP}/cluster-name`

export const Cluster = kind<{
  spec?: { paused?: boolean; infrastructureRef?: { name?: string } }
  status?: {
    /** In v1beta2, in place of the two fields below. */
    initialization?: { infrastructureProvisioned?: boolean; controlPlaneInitialized?: boolean }
    infrastructureReady?: boolean
    conditions?: { type: string; status: string }[]
  }
}>()(`${GROUP}/v1beta2`, 'Cluster', { fallbackVersions: ['v1beta1'] })

export const Machine = kind<{
  spec?: { bootstrap?: { dataSecretName?: string }; failureDomain?: string; providerID?: string; version?: string }
  status?: { nodeInfo?: { systemUUID?: string } }
}>()(`${GROUP}/v1beta2`, 'Machine', { fallbackVersions: ['v1beta1'] })

export interface ClusterFacts {
  readonly name: string
  readonly isPaused: boolean
  /** Cluster API is 1.11 or later, and prefers the v1beta2 contract. */
  readonly isV1beta2: boolean
  readonly infrastructureName: string | undefined
  readonly isInfrastructureReady: boolean
  readonly isControlPlaneInitialized: boolean
}

export interface MachineFacts {
  readonly name: string
  readonly isPaused: boolean
  readonly clusterName: string | undefined
  readonly dataSecretName: string | undefined
  readonly failureDomain: string | undefined
  readonly hasProviderId: boolean
  /** The id of the VM, as its Node last reported it. */
  readonly systemUuid: string | undefined
  readonly version: string | undefined
}

export async function readCluster(
  c: Pick<Context<typeof Cluster>, 'get'>,
  name: string | undefined,
): Promise<ClusterFacts | undefined> {
  const cluster = name ? await c.get(Cluster, name) : undefined
  if (!cluster) return undefined
  const { metadata, spec, status } = cluster
  const initialized = status?.conditions?.find(({ type }) => type === 'ControlPlaneInitialized')
  return {
    name: metadata.name,
    isPaused: spec?.paused === true,
    isV1beta2: cluster.apiVersion === Cluster.apiVersion,
    infrastructureName: spec?.infrastructureRef?.name,
    isInfrastructureReady: (status?.initialization?.infrastructureProvisioned ?? status?.infrastructureReady) === true,
    isControlPlaneInitialized: status?.initialization?.controlPlaneInitialized ?? initialized?.status === 'True',
  }
}

export async function readMachine(
  c: Pick<Context<typeof Machine>, 'get'>,
  name: string | undefined,
): Promise<MachineFacts | undefined> {
  const machine = name ? await c.get(Machine, name) : undefined
  if (!machine) return undefined
  const { metadata, spec, status } = machine
  return {
    name: metadata.name,
    isPaused: hasPauseAnnotation(metadata),
    clusterName: metadata.labels?.[CLUSTER_NAME_LABEL],
    dataSecretName: spec?.bootstrap?.dataSecretName,
    failureDomain: spec?.failureDomain,
    hasProviderId: Boolean(spec?.providerID),
    systemUuid: status?.nodeInfo?.systemUUID?.toLowerCase(),
    version: spec?.version,
  }
}

export function ownerName({ ownerReferences }: Metadata, ownerKind: 'Cluster' | 'Machine'): string | undefined {
  return ownerReferences?.find(({ apiVersion, kind }) => kind === ownerKind && apiVersion.startsWith(`${GROUP}/`))?.name
}

export function hasPauseAnnotation({ annotations }: Metadata): boolean {
  return annotations?.[`${GROUP}/paused`] !== undefined
}

export function isControlPlane({ labels }: Metadata): boolean {
  return labels?.[`${GROUP}/control-plane-name`] !== undefined
}

/**
 * Whether `clusterctl move` is deleting the object, whose copy in another cluster now owns its VMs. An aborted move
 * leaves the annotation behind, so it counts only while the Cluster is paused or gone.
 */
export function hasMoved({ annotations }: Metadata, cluster: ClusterFacts | undefined): boolean {
  return annotations?.[`clusterctl.${GROUP}/delete-for-move`] !== undefined && (cluster?.isPaused ?? true)
}
