import { type KeyedFunction, reconciler } from 'ebbtide'
import { hasMoved, hasPauseAnnotation, ownerName, readCluster } from '../api/capi.ts'
import { CLUSTER_FINALIZER, holds } from '../api/finalizers.ts'
import { NutanixCluster } from '../api/index.ts'
import type { Connections } from '../clients/prism/connection.ts'
import { backOff, isInterruption, type Wait } from '../errors.ts'
import { clusterNameOf } from './namesakes.ts'
import { uses } from './uses.ts'
import { deleteCluster, releaseAll } from './write/delete.ts'
import { provision } from './write/provision.ts'
import { ClusterRun } from './write/run.ts'

export function clusterReconciler(connections: Connections): KeyedFunction {
  return reconciler(NutanixCluster.awaited(), {
    ...uses,
    timeout: '2m',
    finalizer: CLUSTER_FINALIZER.name,
    inheritedFinalizers: [CLUSTER_FINALIZER.inherited],
    addsFinalizer: false,

    async reconcile(object, c) {
      const { metadata } = object
      const name = ownerName(metadata, 'Cluster')
      if (!name || hasPauseAnnotation(metadata)) return c.done()
      const cluster = await readCluster(c, name)
      if (!cluster) throw new Error(`its owner, the Cluster ${name}, does not exist`)
      if (cluster.isPaused) return c.done()
      const run = new ClusterRun(c, connections, object, cluster)
      if (!holds(metadata, CLUSTER_FINALIZER.name)) {
        await run.setFinalizers([...(metadata.finalizers ?? []), CLUSTER_FINALIZER.name])
      }
      let after: Wait
      try {
        after = await provision(run, name)
      } catch (error) {
        return c.done({ after: await recover(run, error) })
      }
      await run.save()
      return c.done({ after })
    },

    async finalize(object, c) {
      const { metadata } = object
      const name = clusterNameOf(metadata)
      const cluster = await readCluster(c, name)
      const run = new ClusterRun(c, connections, object, cluster)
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
