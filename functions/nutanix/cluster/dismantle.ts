import { messageOf } from 'ebbtide'
import { ConfigMap, Secret } from 'ebbtide/kinds'
import { CLUSTER_NAME_LABEL } from '../capi.ts'
import { reasonOf } from '../conditions.ts'
import { Absent, connect } from '../connect.ts'
import { isInterruption, WAIT_MS, type Wait } from '../faults.ts'
import { findNamesake } from '../namesakes.ts'
import { NutanixMachine } from '../resources.ts'
import { release } from './claims.ts'
import { CATEGORY_CREATED, CATEGORY_KEY, type ClusterPass } from './pass.ts'

/** Cleans up after a deleted cluster. Returns `undefined` once nothing is left, or else the time to wait. */
export async function dismantle(pass: ClusterPass, clusterName: string): Promise<Wait> {
  const { c, object } = pass
  // The machines need the credentials in order to delete their VMs.
  const machines = await c.listMetadata(NutanixMachine)
  if (machines.some(({ labels }) => labels?.[CLUSTER_NAME_LABEL] === clusterName)) return WAIT_MS
  const reason = reasonOf(object.status?.conditions, CATEGORY_CREATED)
  if (reason !== 'Deleting') {
    await removeCategories(pass, clusterName, reason === 'True' || reason === 'DeletionFailed')
    // Stored while the Secret still exists, so that no later run needs it.
    pass.conditions.unmet(CATEGORY_CREATED, 'Deleting')
    await pass.save()
  }
  await releaseAll(pass)
  return undefined
}

export async function releaseAll({ c, object }: ClusterPass): Promise<void> {
  await release(c, object, Secret)
  await release(c, object, ConfigMap)
}

/** @param wasCreated A cluster that never reached Prism must not need it in order to go. */
async function removeCategories(pass: ClusterPass, clusterName: string, wasCreated: boolean): Promise<void> {
  const { c, links, object } = pass
  const categories = { [CATEGORY_KEY]: clusterName, [`kubernetes-io-cluster-${clusterName}`]: 'owned' }
  if (await findNamesake(c, object, clusterName)) return
  try {
    const prism = await connect(c, links, object)
    for (const [key, value] of Object.entries(categories)) {
      const refusal = await prism.removeCategory(key, value)
      if (refusal) c.log.info({ key, value, error: refusal.message }, 'left a category that is in use or not ours')
    }
  } catch (error) {
    if (isInterruption(error)) throw error
    if (wasCreated && !(error instanceof Absent)) {
      pass.conditions.unmet(CATEGORY_CREATED, 'DeletionFailed', messageOf(error))
      throw error
    }
    c.log.warn({ error: messageOf(error) }, "could not remove the cluster's categories, and went on")
  }
}
