import { type KeyedFunction, reconciler } from 'ebbtide'
import { ConfigMap, Secret } from 'ebbtide/kinds'
import { Cluster, hasMoved, hasPauseAnnotation, ownerName, readCluster } from '../api/capi.ts'
import { CLUSTER_FINALIZER, holds } from '../api/finalizers.ts'
import { NutanixCluster, NutanixMachine } from '../api/index.ts'
import type { Connections } from '../clients/prism/connection.ts'
import { backOff, isInterruption, type Wait } from '../errors.ts'
import { nutanixSettings } from '../settings.ts'
import { clusterNameOf } from './namesakes.ts'
import { deleteCluster, releaseAll } from './write/delete.ts'
import { provision } from './write/provision.ts'
import { ClusterRun } from './write/run.ts'

export function clusterReconciler(connections: Connections): KeyedFunction {
  return reconciler(NutanixCluster, {
    reads: [Cluster.wakes('spec'), NutanixMachine.wakes('spec'), NutanixCluster.wakes('never'), Secret, ConfigMap],
    // Neither is ever deleted, but some clusters require the delete permission to remove an owner reference.
    writes: { patch: [NutanixCluster, Secret, ConfigMap], delete: [Secret, ConfigMap] },
    settings: nutanixSettings,
    timeout: '2m',
    finalizer: CLUSTER_FINALIZER.name,
    inheritedFinalizers: [CLUSTER_FINALIZER.twin],
    addsFinalizer: false,

    async reconcile(object, c) {
      const { metadata } = object
      const name = ownerName(metadata, 'Cluster')
      if (!name || hasPauseAnnotation(metadata)) return c.done()
      const cluster = await readCluster(c, name)
      if (!cluster) throw new Error(`its owner, the Cluster ${name}, does not exist`)
      if (cluster.isPaused) return c.done()
      const run = new ClusterRun(c, connections, object)
      if (!holds(metadata, CLUSTER_FINALIZER.name)) {
        await run.setFinalizers([...(metadata.finalizers ?? []), CLUSTER_FINALIZER.name])
      }
      try {
        await provision(run, name)
      } catch (error) {
        return c.done({ after: await recover(run, error) })
      }
      await run.save()
      return c.done()
    },

    async finalize(object, c) {
      const { metadata } = object
      const name = clusterNameOf(metadata)
      const cluster = await readCluster(c, name)
      const run = new ClusterRun(c, connections, object)
      if (hasMoved(metadata, cluster)) return releaseAll(run)
      if (cluster?.isPaused || hasPauseAnnotation(metadata)) return c.wait('Paused')
      return c.done({ after: await deleteCluster(run, name).catch((error: unknown) => recover(run, error)) })
    },
  })
}

async function recover(run: ClusterRun, error: unknown): Promise<Wait> {
  if (!isInterruption(error)) await run.save()
  return backOff(run.c, run.object, error)
}
