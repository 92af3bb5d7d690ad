import type { Context, Metadata, ObjectOf } from 'ebbtide'
import type { ConfigMap, Secret } from 'ebbtide/kinds'
import type { Place } from '../connect.ts'
import { CLAIM_FINALIZER, holds, without } from '../finalizers.ts'
import type { NutanixClusterObject } from '../resources.ts'

type Claimable = typeof Secret | typeof ConfigMap
type Claimer = Context<Claimable, { patch: Claimable[]; delete: Claimable[] }>
type Owner = NonNullable<Metadata['ownerReferences']>[number]

const isCluster = ({ kind, apiVersion }: Owner): boolean =>
  kind === 'NutanixCluster' && apiVersion.startsWith('infrastructure.cluster.x-k8s.io/')

// By name, since `clusterctl move` and a restore from backup both change the UID.
const isOwnedBy = ({ ownerReferences }: Metadata, cluster: NutanixClusterObject): boolean =>
  ownerReferences?.some((owner) => isCluster(owner) && owner.name === cluster.metadata.name) ?? false

/** Keeps the object for as long as the cluster needs it, and has `clusterctl move` take it along. */
export async function claim(c: Claimer, cluster: NutanixClusterObject, kind: Claimable, place: Place): Promise<void> {
  const { name, namespace, uid } = cluster.metadata
  const described = `the ${kind.kind} ${place.namespace}/${place.name}`
  const object = await c.get(kind, place)
  if (!object) throw new Error(`${described} does not exist`)
  if (place.namespace !== namespace) return
  const { metadata } = object
  const { ownerReferences: owners = [], finalizers = [] } = metadata
  const rival = owners.find((owner) => isCluster(owner) && owner.name !== name)
  if (rival) throw new Error(`${described} belongs to the NutanixCluster ${rival.name}, and clusters cannot share one`)
  const isOwned = owners.some((owner) => owner.uid === uid)
  const needsFinalizer = !holds(metadata, CLAIM_FINALIZER.name) && !metadata.deletionTimestamp
  if (isOwned && !needsFinalizer) return
  // First, because nothing looks for them again once the new claim is stored.
  await disownOthers(c, cluster, kind, place.name)
  const ours = { apiVersion: cluster.apiVersion, kind: cluster.kind, name, uid }
  await c.patch(object, {
    metadata: {
      ...(isOwned ? {} : { ownerReferences: [...owners.filter((owner) => !isCluster(owner)), ours] }),
      ...(needsFinalizer ? { finalizers: [...finalizers, CLAIM_FINALIZER.name] } : {}),
    },
  })
}

/** Deletes the object that the cluster names, if it owns it. Those that it named earlier are only let go. */
export async function release(
  c: Claimer,
  cluster: NutanixClusterObject,
  kind: Claimable,
  name: string | undefined,
): Promise<void> {
  await disownOthers(c, cluster, kind, name)
  let object: ObjectOf<Claimable> | undefined = name ? await c.get(kind, name) : undefined
  if (!object || !isOwnedBy(object.metadata, cluster)) return
  const finalizers = unclaimed(object.metadata)
  if (finalizers.length < (object.metadata.finalizers?.length ?? 0)) {
    object = await c.patch(object, { metadata: { finalizers } })
  }
  if (!object.metadata.deletionTimestamp) await c.delete(object)
}

function unclaimed(metadata: Metadata): string[] {
  return without(metadata, CLAIM_FINALIZER.name, CLAIM_FINALIZER.twin)
}

/** Or a Secret that was replaced by another would keep its finalizer for ever. */
async function disownOthers(
  c: Claimer,
  cluster: NutanixClusterObject,
  kind: Claimable,
  kept: string | undefined,
): Promise<void> {
  const isStale = (metadata: Metadata): boolean =>
    metadata.name !== kept && isOwnedBy(metadata, cluster) && holds(metadata, CLAIM_FINALIZER.name)
  for (const { name } of (await c.listMetadata(kind)).filter(isStale)) {
    const object = await c.get(kind, name)
    if (!object || !isStale(object.metadata)) continue
    const ownerReferences = object.metadata.ownerReferences?.filter((owner) => !isCluster(owner))
    await c.patch(object, { metadata: { finalizers: unclaimed(object.metadata), ownerReferences } })
  }
}
