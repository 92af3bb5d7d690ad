import { controllerOf, type Metadata } from 'ebbtide'
import { addressOf, targetAddress, type Variant } from '../model/variant.ts'

/** Which workload owns each Pod. Terminating Pods are left out: they take no new requests, and are not in its count. */
export interface PodOwners {
  /** The workload of each replica's Pod, by `namespace/pod`. In a LeaderWorkerSet's group that is the leader alone. */
  readonly replicas: ReadonlyMap<string, string>
  /** The same for the other Pods of a LeaderWorkerSet's groups. */
  readonly workers: ReadonlyMap<string, string>
}

export interface OwnedObjects {
  readonly pods: readonly Metadata[]
  readonly replicaSets: readonly Metadata[]
  readonly statefulSets: readonly Metadata[]
}

/** Ties a Pod to the variant of this name where its owners do not. */
export const VARIANT_LABEL = 'llm-d.ai/variant'
const WORKER_INDEX = 'leaderworkerset.sigs.k8s.io/worker-index'
/** From a worker to its LeaderWorkerSet, by way of a StatefulSet, the leader Pod and another StatefulSet. */
const LONGEST_CHAIN = 4

/** Finds each Pod's target through controller references. Selectors can overlap, and so play no part. */
export function ownersOfPods(
  { pods, replicaSets, statefulSets }: OwnedObjects,
  variants: readonly Variant[],
): PodOwners {
  const controllers = new Map<string, string>()
  for (const [kind, objects] of Object.entries({ Pod: pods, ReplicaSet: replicaSets, StatefulSet: statefulSets })) {
    for (const object of objects) {
      const owner = controllerOf(object)
      const { namespace, name } = object
      if (owner) controllers.set(addressOf(namespace, kind, name), addressOf(namespace, owner.kind, owner.name))
    }
  }
  const targets = new Map(variants.map((each) => [each.target.runsThrough ?? targetAddress(each), targetAddress(each)]))
  const named = new Map(variants.map((each) => [`${each.namespace}/${each.name}`, targetAddress(each)]))

  const replicas = new Map<string, string>()
  const workers = new Map<string, string>()
  for (const { namespace, name, labels, deletionTimestamp } of pods) {
    if (deletionTimestamp) continue
    let isWorker = (labels?.[WORKER_INDEX] ?? '0') !== '0'
    let link = controllers.get(addressOf(namespace, 'Pod', name))
    for (let length = 1; link && !targets.has(link) && length < LONGEST_CHAIN; length++) {
      isWorker ||= link.startsWith(addressOf(namespace, 'Pod', ''))
      link = controllers.get(link)
    }
    const workload = targets.get(link ?? '') ?? named.get(`${namespace}/${labels?.[VARIANT_LABEL] ?? ''}`)
    if (workload) (isWorker ? workers : replicas).set(`${namespace}/${name}`, workload)
  }
  return { replicas, workers }
}
