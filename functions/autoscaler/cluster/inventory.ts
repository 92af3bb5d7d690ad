import type { ObjectOf } from 'ebbtide'
import type { Node, Pod } from 'ebbtide/kinds'
import { countOf, GPU_VENDORS, gpusOf } from './gpus.ts'
import type { PodOwners } from './owners.ts'

/** The cluster's GPUs, in pools named after their product. */
export interface Inventory {
  readonly pools: ReadonlyMap<string, number>
  /** What unfinished pods hold on the pools' nodes. `workload` is set for a pod that counts among its replicas. */
  readonly held: readonly { readonly pool: string; readonly gpus: number; readonly workload: string | undefined }[]
}

type PodFacts = Pick<ObjectOf<typeof Pod>, 'spec' | 'status'> & {
  readonly metadata: Pick<ObjectOf<typeof Pod>['metadata'], 'namespace' | 'name' | 'deletionTimestamp'>
}

/** `NVIDIA-A100-SXM4-80GB` is `A100`, and `Intel-Gaudi-2-96GB` is `Gaudi-2`. */
export function shortName(product: string): string {
  const [vendor = '', model, version] = product.split('-')
  if (model === undefined) return product
  return vendor.toLowerCase() === 'intel' && version !== undefined ? `${model}-${version}` : model
}

/** Only what `inventoryOf` reads of a pod, and nothing of one without GPUs: a cluster's pods do not fit in memory. */
export function gpuFactsOf({ metadata, spec, status }: ObjectOf<typeof Pod>): PodFacts | undefined {
  if (gpusOf(spec) === 0) return undefined
  const { namespace, name, deletionTimestamp } = metadata
  const containers = (spec?.containers ?? []).map(({ name, resources }) => ({ name, resources }))
  return {
    metadata: { namespace, name, deletionTimestamp },
    spec: { nodeName: spec?.nodeName, containers },
    status: { phase: status?.phase },
  }
}

export function inventoryOf(
  nodes: readonly ObjectOf<typeof Node>[],
  pods: readonly PodFacts[],
  owners?: PodOwners,
): Inventory {
  const pools = new Map<string, number>()
  const poolsOfNode = new Map<string | undefined, { vendor: string; pool: string }[]>()
  for (const { metadata, status } of nodes) {
    const own = GPU_VENDORS.flatMap((vendor) => {
      const alias = vendor === 'amd.com' ? metadata.labels?.['amd.com/gpu.product-name'] : undefined
      const product = metadata.labels?.[`${vendor}/gpu.product`] || alias
      return product ? { vendor, pool: shortName(product) } : []
    })
    for (const { vendor, pool } of own)
      pools.set(pool, (pools.get(pool) ?? 0) + countOf(status?.allocatable?.[`${vendor}/gpu`]))
    poolsOfNode.set(metadata.name, own)
  }
  const held = pods.flatMap(({ metadata, spec, status }) => {
    if (status?.phase === 'Succeeded' || status?.phase === 'Failed') return []
    const id = `${metadata.namespace}/${metadata.name}`
    // A terminating pod has left its workload's count, and still has its GPUs.
    const workload = metadata.deletionTimestamp ? undefined : (owners?.replicas.get(id) ?? owners?.workers.get(id))
    return (poolsOfNode.get(spec?.nodeName) ?? [])
      .map(({ vendor, pool }) => ({ pool, gpus: gpusOf(spec, [vendor]), workload }))
      .filter(({ gpus }) => gpus > 0)
  })
  return { pools, held }
}
