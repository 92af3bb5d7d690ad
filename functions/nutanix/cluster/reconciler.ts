import { type KeyedFunction, reconciler } from 'ebbtide'
import { ConfigMap, Secret } from 'ebbtide/kinds'
import { Cluster, hasMoved, hasPauseAnnotation, ownerName, readCluster } from '../capi.ts'
import { backOff, isInterruption, type Wait } from '../faults.ts'
import { CLUSTER_FINALIZER, holds } from '../finalizers.ts'
import { clusterNameOf } from '../namesakes.ts'
import type { Links } from '../prism/link.ts'
import { NutanixCluster, NutanixMachine } from '../resources.ts'
import { nutanixSettings } from '../settings.ts'
import { dismantle, releaseAll } from './dismantle.ts'
import { ClusterPass } from './pass.ts'
import { provision } from './provision.ts'

export function clusterReconciler(links: Links): KeyedFunction {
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
      const pass = new ClusterPass(c, links, object)
      if (!holds(metadata, CLUSTER_FINALIZER.name)) {
        await pass.setFinalizers([...(metadata.finalizers ?? []), CLUSTER_FINALIZER.name])
      }
      try {
        await provision(pass, name)
      } catch (error) {
        return c.done({ after: await recover(pass, error) })
      }
      await pass.save()
      return c.done()
    },

    async finalize(object, c) {
      const { metadata } = object
      const name = clusterNameOf(metadata)
      const cluster = await readCluster(c, name)
      const pass = new ClusterPass(c, links, object)
      if (hasMoved(metadata, cluster)) return releaseAll(pass)
      if (cluster?.isPaused || hasPauseAnnotation(metadata)) return c.wait('Paused')
      return c.done({ after: await dismantle(pass, name).catch((error: unknown) => recover(pass, error)) })
    },
  })
}

async function recover(pass: ClusterPass, error: unknown): Promise<Wait> {
  if (!isInterruption(error)) await pass.save()
  return backOff(pass.c, pass.object, error)
}
