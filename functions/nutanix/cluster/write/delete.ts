import { messageOf } from 'ebbtide'
import { ConfigMap, Secret } from 'ebbtide/kinds'
import { CLUSTER_NAME_LABEL } from '../../api/capi.ts'
import { reasonOf } from '../../api/conditions.ts'
import { NutanixMachine } from '../../api/index.ts'
import { connect } from '../../clients/connect.ts'
import { CATEGORY_KEY } from '../../clients/prism/client.ts'
import { isInterruption, UnusableReference, WAIT_MS, type Wait } from '../../errors.ts'
import { findNamesake } from '../namesakes.ts'
import { release } from './claims.ts'
import { CATEGORY_CREATED, type ClusterRun } from './run.ts'

/** Cleans up after a deleted cluster. Returns `undefined` once nothing is left, or else the time to wait. */
export async function deleteCluster(run: ClusterRun, clusterName: string): Promise<Wait> {
  const { c, object } = run
  // The machines need the credentials in order to delete their VMs.
  const machines = await c.listMetadata(NutanixMachine)
  if (machines.some(({ labels }) => labels?.[CLUSTER_NAME_LABEL] === clusterName)) return WAIT_MS
  const reason = reasonOf(object.status, CATEGORY_CREATED)
  if (reason !== 'Deleting') {
    await removeCategories(run, clusterName, reason === 'True' || reason === 'DeletionFailed')
    // Stored while the Secret still exists, so that no later run needs it.
    run.conditions.unmet(CATEGORY_CREATED, 'Deleting')
    await run.save()
  }
  await releaseAll(run)
  return undefined
}

export async function releaseAll({ c, object }: ClusterRun): Promise<void> {
  await release(c, object, Secret)
  await release(c, object, ConfigMap)
}

/** @param wasCreated A cluster that never reached Prism must not need it in order to go. */
async function removeCategories(run: ClusterRun, clusterName: string, wasCreated: boolean): Promise<void> {
  const { c, connections, object } = run
  const categories = { [CATEGORY_KEY]: clusterName, [`kubernetes-io-cluster-${clusterName}`]: 'owned' }
  if (await findNamesake(c, object, clusterName)) return
  try {
    const prism = await connect(c, connections, object)
    for (const [key, value] of Object.entries(categories)) {
      const refusal = await prism.removeCategory(key, value)
      if (refusal) c.log.info({ key, value, error: refusal.message }, 'left a category that is in use or not ours')
    }
  } catch (error) {
    if (isInterruption(error)) throw error
    if (wasCreated && !(error instanceof UnusableReference && error.isAbsent)) {
      run.conditions.unmet(CATEGORY_CREATED, 'DeletionFailed', messageOf(error))
      throw error
    }
    c.log.warn({ error: messageOf(error) }, "could not remove the cluster's categories, and went on")
  }
}
