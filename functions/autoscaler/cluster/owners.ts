import { controllerOf, type Metadata } from 'ebbtide'
import { addressOf } from '../model/variant.ts'

export interface PodOwners {
  /** The workload of each pod that stands for a replica, by `namespace/pod`. In a group that is the leader alone. */
  readonly replicas: ReadonlyMap<string, string>
  /** The same for the other pods of a LeaderWorkerSet's groups. */
  readonly workers: ReadonlyMap<string, string>
}

export interface OwnedObjects {
  readonly pods: readonly Metadata[]
  readonly replicaSets: readonly Metadata[]
  readonly statefulSets: readonly Metadata[]
}

const WORKER_INDEX = 'leaderworkerset.sigs.k8s.io/worker-index'

/** Finds each pod's workload through controller references. Selectors can overlap, and so play no part. */
export function ownersOfPods({ pods, replicaSets, statefulSets }: OwnedObjects): PodOwners {
  const controllers = new Map<string, { kind: string; address: string }>()
  // Pods far outnumber the rest, and few of them are a link in another's chain.
  const links = {
    Pod: podsThatControl(pods, replicaSets, statefulSets),
    ReplicaSet: replicaSets,
    StatefulSet: statefulSets,
  }
  for (const [kind, objects] of Object.entries(links)) {
    for (const object of objects) {
      const owner = controllerOf(object)
      if (!owner) continue
      const address = addressOf(object.namespace, owner.kind, owner.name)
      controllers.set(addressOf(object.namespace, kind, object.name), { kind: owner.kind, address })
    }
  }
  const grandparentOf = (address: string): { kind: string; address: string } | undefined =>
    controllers.get(controllers.get(address)?.address ?? '')

  const replicas = new Map<string, string>()
  const workers = new Map<string, string>()
  for (const pod of pods) {
    const { namespace, name, labels } = pod
    const owner = controllerOf(pod)
    const above = owner && controllers.get(addressOf(namespace, owner.kind, owner.name))
    // The workers' StatefulSet belongs to their leader pod.
    const workload = above?.kind === 'Pod' ? grandparentOf(above.address) : above
    const isWorker = workload !== above || (labels?.[WORKER_INDEX] ?? '0') !== '0'
    if (workload) (isWorker ? workers : replicas).set(`${namespace}/${name}`, workload.address)
  }
  return { replicas, workers }
}

/** By name alone, so it may also give a namesake from another namespace. */
function podsThatControl(pods: readonly Metadata[], ...others: (readonly Metadata[])[]): Metadata[] {
  const names = new Set<string>()
  for (const objects of [pods, ...others]) {
    for (const object of objects) {
      const owner = controllerOf(object)
      if (owner?.kind === 'Pod') names.add(owner.name)
    }
  }
  return pods.filter(({ name }) => names.has(name))
}
