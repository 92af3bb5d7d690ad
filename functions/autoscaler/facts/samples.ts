import { byteOrder, controllerOf, groupBy, type Metadata } from 'ebbtide'
import { METRICS, type Reading } from './readings.ts'
import type { Variant } from './variant.ts'

/** One replica's load in one cycle. */
export interface Sample {
  readonly kv: number
  readonly queue: number
}

export interface Evidence {
  /** In the order of their pods' names. */
  readonly samples: readonly Sample[]
  /** What is wrong with the data, if anything. A variant with a gap may grow but not shrink. */
  readonly gap: string | undefined
}

const address = (namespace: string | undefined, kind: string, name: string): string => `${namespace}/${kind}/${name}`

export function targetAddress({ namespace, target }: Variant): string {
  return address(namespace, target.kind, target.name)
}

/** Finds each pod's workload through controller references alone. Labels can be shared, and so play no part. */
export function workloadsOfPods(pods: readonly Metadata[], replicaSets: readonly Metadata[]): Map<string, string> {
  const ownerOf = (metadata: Metadata): string | undefined => {
    const owner = controllerOf(metadata)
    return owner && address(metadata.namespace, owner.kind, owner.name)
  }
  const parents = new Map(replicaSets.map((set) => [address(set.namespace, 'ReplicaSet', set.name), ownerOf(set)]))
  return new Map(
    pods.flatMap((pod) => {
      const workload = parents.get(ownerOf(pod) ?? '')
      return workload ? [[`${pod.namespace}/${pod.name}`, workload]] : []
    }),
  )
}

/** Gives each variant the samples of its own pods that serve its own model. */
export function gatherEvidence(
  readings: readonly Reading[],
  workloads: ReadonlyMap<string, string>,
): (variant: Variant) => Evidence {
  const byWorkload = groupBy(readings, ({ namespace, pod }) => workloads.get(`${namespace}/${pod}`))
  return (variant) => {
    const ofPods = byWorkload.get(targetAddress(variant)) ?? []
    const own = ofPods.filter(({ modelID }) => modelID === variant.modelID).sort((a, b) => byteOrder(a.pod, b.pod))
    const usable = own.filter(({ kv = 0, queue = 0 }) => isLoad(kv) && isLoad(queue))
    return {
      samples: usable.map(({ kv = 0, queue = 0 }) => ({ kv, queue: Math.trunc(queue) })),
      gap: gapIn(variant, own, usable),
    }
  }
}

/** Reading NaN as 0 would take a broken exporter for an idle server. */
function isLoad(value: number): boolean {
  return Number.isFinite(value) && value >= 0
}

function gapIn(
  { modelID, namespace, target }: Variant,
  own: readonly Reading[],
  usable: readonly Reading[],
): string | undefined {
  if (own.length === 0) {
    return `Prometheus has no ${METRICS.kv} or ${METRICS.queue} with model_name ${JSON.stringify(modelID)} and namespace "${namespace}" from a pod of ${target.kind} ${target.name}`
  }
  const broken = own.find((reading) => !usable.includes(reading))
  if (broken) return `the pod ${broken.pod} reports NaN, an infinite or a negative load`
  const partial = own.find(({ kv, queue }) => kv === undefined || queue === undefined)
  if (partial)
    return `Prometheus has no ${METRICS[partial.kv === undefined ? 'kv' : 'queue']} from the pod ${partial.pod}`
  const ready = target.current - target.pending
  return usable.length < ready ? `only ${usable.length} of ${ready} ready replicas have metrics` : undefined
}
