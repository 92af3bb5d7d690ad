import { controllerOf, type Metadata, type ObjectOf } from 'ebbtide'
import type { ConfigMap, Secret } from 'ebbtide/kinds'
import { CLAIM_FINALIZER, holds, without } from '../../api/finalizers.ts'
import { NutanixCluster, type NutanixClusterObject } from '../../api/index.ts'
import type { Place } from '../../clients/connect.ts'
import { UnusableReference } from '../../errors.ts'
import type { ClusterContext } from '../uses.ts'

/*
 * A Secret or ConfigMap that a cluster names is the user's. A finalizer keeps it while VMs must still be deleted with it.
 * It gets no owner reference, by which the garbage collector would delete it with the cluster.
 */

type Claimable = typeof Secret | typeof ConfigMap

type Owner = NonNullable<Metadata['ownerReferences']>[number]

/** The NutanixClusters that need it. By name, since `clusterctl move` and a restore from backup both change the UID. */
const USERS = 'ebbtide.dev/v1-used-by'
/** `clusterctl move` takes along what has this label, whatever its value. The value tells ours from the user's. */
const MOVE = { label: 'clusterctl.cluster.x-k8s.io/move', value: 'nutanix-cluster' } as const

/** The owner reference that CAPX, the Go provider, sets. It is never a controller reference. */
const isOwnerClaim = ({ kind, apiVersion, controller }: Owner): boolean =>
  kind === 'NutanixCluster' && apiVersion.startsWith('infrastructure.cluster.x-k8s.io/') && !controller

function listedOn({ annotations }: Metadata): string[] {
  return annotations?.[USERS]?.split(',').filter(Boolean) ?? []
}

function usersOf(metadata: Metadata): string[] {
  const owners = metadata.ownerReferences?.filter(isOwnerClaim) ?? []
  return [...new Set([...listedOn(metadata), ...owners.map(({ name }) => name)])]
}

/** Changes metadata, in place, so that these clusters and no others hold the object. */
function holdFor(users: readonly string[], metadata: Metadata): void {
  const owners = metadata.ownerReferences?.filter((owner) => !isOwnerClaim(owner))
  if (owners) metadata.ownerReferences = owners
  if (users.length === 0) {
    metadata.finalizers &&= without(metadata, CLAIM_FINALIZER.name, CLAIM_FINALIZER.inherited)
    delete metadata.annotations?.[USERS]
    if (metadata.labels?.[MOVE.label] === MOVE.value) delete metadata.labels[MOVE.label]
    return
  }
  metadata.annotations = { ...metadata.annotations, [USERS]: users.join(',') }
  if (!holds(metadata, CLAIM_FINALIZER.name) && !metadata.deletionTimestamp) {
    metadata.finalizers = [...(metadata.finalizers ?? []), CLAIM_FINALIZER.name]
  }
  // A move deletes the original, so an object that another controller owns is not labelled for it.
  if (!controllerOf(metadata)) metadata.labels = { [MOVE.label]: MOVE.value, ...metadata.labels }
}

/** Keeps the object for as long as the cluster needs it, and has `clusterctl move` take it along. */
export async function claim(
  c: ClusterContext,
  cluster: NutanixClusterObject,
  kind: Claimable,
  place: Place,
): Promise<void> {
  const { name, namespace } = cluster.metadata
  const object: ObjectOf<Claimable> | undefined = await c.get(kind, place)
  if (!object)
    throw new UnusableReference(`the ${kind.kind} ${place.namespace}/${place.name} does not exist`, { isAbsent: true })
  if (place.namespace !== namespace) return
  const users = usersOf(object.metadata)
  // Release the earlier objects first, as nothing looks for them again until the cluster is deleted.
  if (!listedOn(object.metadata).includes(name)) await release(c, cluster, kind, place.name)
  await c.patch(object, ({ metadata }) => holdFor([...new Set([...users, name])], metadata))
}

/** Lets go of every object of the kind that the cluster holds, apart from `kept`. None is deleted. */
export async function release(
  c: ClusterContext,
  cluster: NutanixClusterObject,
  kind: Claimable,
  kept?: string,
): Promise<void> {
  const own = cluster.metadata.name
  // An owner reference without the finalizer is no claim: someone made that object to go with the cluster.
  const isClaimed = (metadata: Metadata): boolean =>
    listedOn(metadata).length > 0 || holds(metadata, CLAIM_FINALIZER.name) || holds(metadata, CLAIM_FINALIZER.inherited)
  const isHeld = (metadata: Metadata): boolean =>
    metadata.name !== kept && isClaimed(metadata) && usersOf(metadata).includes(own)
  for (const { name } of (await c.listMetadata(kind)).filter(isHeld)) {
    const object: ObjectOf<Claimable> | undefined = await c.get(kind, name)
    if (!object || !isHeld(object.metadata)) continue
    const others = usersOf(object.metadata).filter((user) => user !== own)
    // A cluster that was removed by force would otherwise hold the object for ever.
    const existing = others.length > 0 ? await c.listMetadata(NutanixCluster) : []
    const left = others.filter((user) => existing.some((each) => each.name === user))
    await c.patch(object, ({ metadata }) => holdFor(left, metadata))
  }
}
