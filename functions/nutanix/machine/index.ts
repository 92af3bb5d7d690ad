import { type KeyedFunction, messageOf, reconciler } from 'ebbtide'
import { ConfigMap, Secret } from 'ebbtide/kinds'
import {
  CLUSTER_NAME_LABEL,
  Cluster,
  type ClusterFacts,
  hasMoved,
  hasPauseAnnotation,
  isControlPlane,
  Machine,
  ownerName,
  readCluster,
  readMachine,
} from '../api/capi.ts'
import { holds, MACHINE_FINALIZER } from '../api/finalizers.ts'
import { NutanixCluster, NutanixFailureDomain, NutanixMachine, type NutanixMachineObject } from '../api/index.ts'
import { reportSupport, SUPPORTED, unsupportedIn } from '../api/unsupported.ts'
import { connect } from '../clients/connect.ts'
import type { Connections } from '../clients/prism/connection.ts'
import { PrismError } from '../clients/prism/errors.ts'
import { backOff, Failure, isInterruption, RetryableError, type Wait } from '../errors.ts'
import { nutanixSettings } from '../settings.ts'
import { FIRST_SEEN, PROVIDER_PREFIX, providerVm } from './plan/record.ts'
import type { ParentCluster } from './read/ownership.ts'
import type { Related } from './read/parts.ts'
import { create } from './write/create.ts'
import { deleteVm } from './write/delete.ts'
import { type MachineContext, MachineRun } from './write/run.ts'

export function machineReconciler(connections: Connections): KeyedFunction {
  return reconciler(NutanixMachine, {
    reads: [
      ...[Machine.wakes('spec'), Cluster, NutanixCluster.wakes('spec'), Secret, ConfigMap],
      NutanixFailureDomain.optional().wakes('spec'),
      // Other machines are read only to see who owns a VM. If they triggered this one, the runs would grow
      // quadratically.
      NutanixMachine.wakes('never'),
    ],
    writes: { patch: [NutanixMachine] },
    settings: nutanixSettings,
    timeout: '2m',
    finalizer: MACHINE_FINALIZER.name,
    inheritedFinalizers: [MACHINE_FINALIZER.twin],
    addsFinalizer: false,

    async reconcile(object, c) {
      const related = isSettled(object) ? undefined : await readRelated(c, object)
      if (!related) return c.done()
      const run = new MachineRun(c, object, related.machine.name)
      let after: Wait
      try {
        after = await provision(run, connections, related)
      } catch (error) {
        if (error instanceof Failure) return run.fail(error)
        if (error instanceof PrismError) run.report('PrismRequestFailed', error.message)
        if (error instanceof RetryableError) run.report(error.reason, error.message)
        return c.done({ after: await recover(run, error) })
      }
      await run.save()
      return c.done({ after })
    },

    async finalize(object, c) {
      const { metadata } = object
      const machineName = ownerName(metadata, 'Machine')
      const machine = await readMachine(c, machineName)
      const clusterName = machine?.clusterName ?? metadata.labels?.[CLUSTER_NAME_LABEL]
      const cluster = await readCluster(c, clusterName)
      const run = new MachineRun(c, object, machineName ?? metadata.name)
      if (hasMoved(metadata, cluster)) return c.done()
      if (cluster?.isPaused || machine?.isPaused || hasPauseAnnotation(metadata)) return c.wait('Paused')
      let after: Wait
      try {
        after = await deleteVm(run, machine, async () => {
          const parent = await readParentCluster(c, cluster, clusterName)
          return { ...parent, prism: await connect(c, connections, parent.infrastructure) }
        })
      } catch (error) {
        const isDetach = error instanceof RetryableError && error.reason === 'VolumeGroupDetachFailed'
        run.report(isDetach ? error.reason : 'DeletionFailed', messageOf(error))
        return c.done({ after: await recover(run, error) })
      }
      if (after !== undefined) await run.save()
      return c.done({ after })
    },
  })
}

/** Nothing is left to do. It then reads nothing, so that a change to its Cluster does not trigger every machine. */
function isSettled(object: NutanixMachineObject): boolean {
  const { status, metadata } = object
  const isReported = status?.conditions?.find(({ type }) => type === SUPPORTED)?.message === unsupportedIn(object)
  const isOver = hasFailed(object) || (status?.ready === true && providerVm(object) !== undefined)
  return isOver && isReported && holds(metadata, MACHINE_FINALIZER.name)
}

function hasFailed({ status }: NutanixMachineObject): boolean {
  return Boolean(status?.failureReason || status?.failureMessage)
}

/** `undefined` while the machine is paused, or Cluster API has not linked it up yet. */
async function readRelated(c: MachineContext, { metadata }: NutanixMachineObject): Promise<Related | undefined> {
  const name = ownerName(metadata, 'Machine')
  if (!name || hasPauseAnnotation(metadata)) return undefined
  const machine = await readMachine(c, name)
  if (!machine) throw new Error(`its owner, the Machine ${name}, does not exist`)
  const cluster = await readCluster(c, machine.clusterName)
  if (machine.isPaused || !cluster?.infrastructureName || cluster.isPaused) return undefined
  const infrastructure = await c.get(NutanixCluster, cluster.infrastructureName)
  return infrastructure && { machine, cluster, infrastructure }
}

async function provision(run: MachineRun, connections: Connections, related: Related): Promise<Wait> {
  const { machine, cluster, infrastructure } = related
  const { metadata, spec, status } = run.object
  if (!holds(metadata, MACHINE_FINALIZER.name)) {
    const isNew = !holds(metadata, MACHINE_FINALIZER.twin) && Object.keys(status ?? {}).length === 0
    const finalizers = [...(metadata.finalizers ?? []), MACHINE_FINALIZER.name]
    await run.patch({ metadata: { finalizers, ...(isNew && { annotations: { [FIRST_SEEN]: 'ebbtide' } }) } })
  }
  reportSupport(run.conditions, run.object)
  if (hasFailed(run.object)) return undefined
  if (status?.ready && run.boundVm) {
    if (!providerVm(run.object)) await run.patch({ spec: { providerID: PROVIDER_PREFIX + run.boundVm } })
    return undefined
  }
  if (status?.ready) return undefined
  if (!cluster.isInfrastructureReady) return void run.report('ClusterInfrastructureNotReady')
  if (!spec.bootstrapRef) {
    const name = machine.dataSecretName
    const awaitsControlPlane = !isControlPlane(metadata) && !cluster.isControlPlaneInitialized
    if (!name) return void run.report(awaitsControlPlane ? 'ControlplaneNotInitialized' : 'BootstrapDataNotReady')
    await run.patch({
      spec: { bootstrapRef: { apiVersion: 'v1', kind: 'Secret', name, namespace: metadata.namespace } },
    })
  }
  const prism = await connect(run.c, connections, infrastructure).catch((error: unknown) => {
    throw new RetryableError('PrismClientInitFailed', messageOf(error))
  })
  return create(run, prism, related)
}

async function recover(run: MachineRun, error: unknown): Promise<Wait> {
  if (!isInterruption(error)) await run.save()
  return backOff(run.c, run.object, error)
}

/** Also when the Cluster has gone before its machines. */
async function readParentCluster(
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
