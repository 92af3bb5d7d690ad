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
} from '../capi.ts'
import { connect } from '../connect.ts'
import { backOff, Failure, isInterruption, RetryableError, type Wait } from '../faults.ts'
import { holds, MACHINE_FINALIZER } from '../finalizers.ts'
import { PrismError } from '../prism/errors.ts'
import type { Links } from '../prism/link.ts'
import { NutanixCluster, NutanixFailureDomain, NutanixMachine, type NutanixMachineObject } from '../resources.ts'
import { nutanixSettings } from '../settings.ts'
import { reportSupport, SUPPORTED, unsupportedIn } from '../unsupported.ts'
import type { Family } from '../vm/parts.ts'
import { create } from './create.ts'
import { destroy } from './destroy.ts'
import type { Home } from './ownership.ts'
import { type MachineContext, MachinePass } from './pass.ts'
import { FIRST_SEEN, PROVIDER_PREFIX, providerVm } from './record.ts'

export function machineReconciler(links: Links): KeyedFunction {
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
      const family = isSettled(object) ? undefined : await readFamily(c, object)
      if (!family) return c.done()
      const pass = new MachinePass(c, object, family.machine.name)
      let after: Wait
      try {
        after = await provision(pass, links, family)
      } catch (error) {
        if (error instanceof Failure) return pass.fail(error)
        if (error instanceof PrismError) pass.report('PrismRequestFailed', error.message)
        if (error instanceof RetryableError) pass.report(error.reason, error.message)
        return c.done({ after: await recover(pass, error) })
      }
      await pass.save()
      return c.done({ after })
    },

    async finalize(object, c) {
      const { metadata } = object
      const machineName = ownerName(metadata, 'Machine')
      const machine = await readMachine(c, machineName)
      const clusterName = machine?.clusterName ?? metadata.labels?.[CLUSTER_NAME_LABEL]
      const cluster = await readCluster(c, clusterName)
      const pass = new MachinePass(c, object, machineName ?? metadata.name)
      if (hasMoved(metadata, cluster)) return c.done()
      if (cluster?.isPaused || machine?.isPaused || hasPauseAnnotation(metadata)) return c.wait('Paused')
      let after: Wait
      try {
        after = await destroy(pass, machine, async () => {
          const home = await homeOf(c, cluster, clusterName)
          return { ...home, prism: await connect(c, links, home.infrastructure) }
        })
      } catch (error) {
        const isDetach = error instanceof RetryableError && error.reason === 'VolumeGroupDetachFailed'
        pass.report(isDetach ? error.reason : 'DeletionFailed', messageOf(error))
        return c.done({ after: await recover(pass, error) })
      }
      if (after !== undefined) await pass.save()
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
async function readFamily(c: MachineContext, { metadata }: NutanixMachineObject): Promise<Family | undefined> {
  const name = ownerName(metadata, 'Machine')
  if (!name || hasPauseAnnotation(metadata)) return undefined
  const machine = await readMachine(c, name)
  if (!machine) throw new Error(`its owner, the Machine ${name}, does not exist`)
  const cluster = await readCluster(c, machine.clusterName)
  if (machine.isPaused || !cluster?.infrastructureName || cluster.isPaused) return undefined
  const infrastructure = await c.get(NutanixCluster, cluster.infrastructureName)
  return infrastructure && { machine, cluster, infrastructure }
}

async function provision(pass: MachinePass, links: Links, family: Family): Promise<Wait> {
  const { machine, cluster, infrastructure } = family
  const { metadata, spec, status } = pass.object
  if (!holds(metadata, MACHINE_FINALIZER.name)) {
    const isNew = !holds(metadata, MACHINE_FINALIZER.twin) && Object.keys(status ?? {}).length === 0
    const finalizers = [...(metadata.finalizers ?? []), MACHINE_FINALIZER.name]
    await pass.patch({ metadata: { finalizers, ...(isNew && { annotations: { [FIRST_SEEN]: 'ebbtide' } }) } })
  }
  reportSupport(pass.conditions, pass.object)
  if (hasFailed(pass.object)) return undefined
  if (status?.ready && pass.boundVm) {
    if (!providerVm(pass.object)) await pass.patch({ spec: { providerID: PROVIDER_PREFIX + pass.boundVm } })
    return undefined
  }
  if (status?.ready) return undefined
  if (!cluster.isInfrastructureReady) return void pass.report('ClusterInfrastructureNotReady')
  if (!spec.bootstrapRef) {
    const name = machine.dataSecretName
    const awaitsControlPlane = !isControlPlane(metadata) && !cluster.isControlPlaneInitialized
    if (!name) return void pass.report(awaitsControlPlane ? 'ControlplaneNotInitialized' : 'BootstrapDataNotReady')
    await pass.patch({
      spec: { bootstrapRef: { apiVersion: 'v1', kind: 'Secret', name, namespace: metadata.namespace } },
    })
  }
  const prism = await connect(pass.c, links, infrastructure).catch((error: unknown) => {
    throw new RetryableError('PrismClientInitFailed', messageOf(error))
  })
  return create(pass, prism, family)
}

async function recover(pass: MachinePass, error: unknown): Promise<Wait> {
  if (!isInterruption(error)) await pass.save()
  return backOff(pass.c, pass.object, error)
}

/** Also when the Cluster has gone before its machines. */
async function homeOf(
  c: MachineContext,
  cluster: ClusterFacts | undefined,
  clusterName: string | undefined,
): Promise<Home> {
  if (!clusterName) throw new Error(`there is no label ${CLUSTER_NAME_LABEL} to say which Prism Central has the VM`)
  const found = cluster?.infrastructureName
    ? await c.get(NutanixCluster, cluster.infrastructureName)
    : (await c.list(NutanixCluster)).find(({ metadata }) => ownerName(metadata, 'Cluster') === clusterName)
  if (found) return { clusterName, infrastructure: found }
  throw new Error(`the Cluster ${clusterName} has no NutanixCluster to say which Prism Central has the VM`)
}
