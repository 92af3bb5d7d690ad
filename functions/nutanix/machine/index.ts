import { type KeyedFunction, messageOf, reconciler } from 'ebbtide'
import { CLUSTER_NAME_LABEL, hasMoved, hasPauseAnnotation, ownerName, readCluster, readMachine } from '../api/capi.ts'
import { MACHINE_FINALIZER } from '../api/finalizers.ts'
import { NutanixMachine } from '../api/index.ts'
import { connect } from '../clients/connect.ts'
import type { Connections } from '../clients/prism/connection.ts'
import { PrismError } from '../clients/prism/errors.ts'
import { backOff, Failure, isInterruption, RetryableError, type Wait } from '../errors.ts'
import { isSettled } from './plan/next-step.ts'
import { readParentCluster, readRelated } from './read/related.ts'
import { uses } from './uses.ts'
import { deleteVm } from './write/delete.ts'
import { provision } from './write/provision.ts'
import { MachineRun } from './write/run.ts'

export function machineReconciler(connections: Connections): KeyedFunction {
  return reconciler(NutanixMachine.awaited(), {
    ...uses,
    timeout: '2m',
    finalizer: MACHINE_FINALIZER.name,
    inheritedFinalizers: [MACHINE_FINALIZER.inherited],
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

async function recover(run: MachineRun, error: unknown): Promise<Wait> {
  if (!isInterruption(error)) await run.save()
  return backOff(run.c, run.object, error)
}
