import {
  CLUSTER_NAME_LABEL,
  type ClusterFacts,
  hasPauseAnnotation,
  ownerName,
  readCluster,
  readMachine,
} from '../../api/capi.ts'
import {
  NutanixCluster,
  type NutanixClusterObject,
  NutanixFailureDomain,
  type NutanixMachineObject,
  type Placement,
} from '../../api/index.ts'
import type { Related } from '../plan/next-step.ts'
import type { MachineContext } from '../uses.ts'

/** A machine's cluster. */
export interface ParentCluster {
  readonly clusterName: string
  readonly infrastructure: NutanixClusterObject
}

/** `undefined` while the machine is paused, or Cluster API has not linked it up yet. */
export async function readRelated(c: MachineContext, { metadata }: NutanixMachineObject): Promise<Related | undefined> {
  const name = ownerName(metadata, 'Machine')
  if (!name || hasPauseAnnotation(metadata)) return undefined
  const machine = await readMachine(c, name)
  if (!machine) throw new Error(`its owner, the Machine ${name}, does not exist`)
  const cluster = await readCluster(c, machine.clusterName)
  if (machine.isPaused || !cluster?.infrastructureName || cluster.isPaused) return undefined
  const infrastructure = await c.get(NutanixCluster, cluster.infrastructureName)
  return infrastructure && { machine, cluster, infrastructure }
}

/** The Machine's failure domain, if it names one that exists: among the cluster's own first, then as an object. */
export async function readDomain(
  c: MachineContext,
  { machine, infrastructure }: Related,
): Promise<Placement | undefined> {
  if (!machine.failureDomain) return undefined
  const inline = infrastructure.spec.failureDomains?.find(({ name }) => name === machine.failureDomain)
  if (inline) return { cluster: inline.cluster, subnets: inline.subnets }
  const domain = await c.get(NutanixFailureDomain, machine.failureDomain)
  return domain && { cluster: domain.spec.prismElementCluster, subnets: domain.spec.subnets }
}

/** Also when the Cluster has gone before its machines. */
export async function readParentCluster(
  c: MachineContext,
  cluster: ClusterFacts | undefined,
  clusterName: string | undefined,
): Promise<ParentCluster> {
  if (!clusterName) throw new Error(`there is no label ${CLUSTER_NAME_LABEL} to say which Prism Central has the VM`)
  const found = cluster?.infrastructureName
    ? await c.get(NutanixCluster, cluster.infrastructureName)
    : (await c.list(NutanixCluster)).find(({ metadata }) => ownerName(metadata, 'Cluster') === clusterName)
  if (found) return { clusterName, infrastructure: found }
  throw new Error(`the Cluster ${clusterName} has no NutanixCluster to say which Prism Central has the VM`)
}
