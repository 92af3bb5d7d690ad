import type { ObjectOf } from 'ebbtide'
import type { Node, Pod } from 'ebbtide/kinds'
import { countOf, gpusOf, isGpuResource, productsOn } from './gpus.ts'
import type { PodOwners } from './owners.ts'

/** The GPUs of one resource and one product. */
export interface GpuPool {
  readonly resource: string
  /** What its nodes' labels call the product. None, on nodes that have no such label. */
  readonly products: readonly string[]
  /** On nodes that take new Pods. */
  readonly gpus: number
  /** What unfinished Pods hold of those. */
  readonly held: number
}

export interface Inventory {
  readonly pools: readonly GpuPool[]
  /** The GPUs that each workload's replicas have on any of the nodes, by its address. */
  readonly placed: ReadonlyMap<string, number>
}

export const NO_GPU_POOLS = 'growth is to be limited to the free GPUs, but no node has any, so nothing is limited'

interface PodGpus {
  readonly id: string
  readonly node: string
  readonly gpus: ReadonlyMap<string, number>
}

/** Returns nothing for a Pod without GPUs, so that it need not be kept: a cluster's Pods do not all fit in memory. */
export function gpusHeldBy({ metadata, spec, status }: ObjectOf<typeof Pod>): PodGpus | undefined {
  if (!spec?.nodeName || status?.phase === 'Succeeded' || status?.phase === 'Failed') return undefined
  const gpus = gpusOf(spec)
  return gpus.size > 0 ? { id: `${metadata.namespace}/${metadata.name}`, node: spec.nodeName, gpus } : undefined
}

function takesPods({ metadata, spec, status }: ObjectOf<typeof Node>): boolean {
  const isDown = status?.conditions?.some(({ type, status: value }) => type === 'Ready' && value !== 'True')
  return !spec?.unschedulable && !isDown && !metadata.deletionTimestamp
}

export function inventoryOf(
  nodes: readonly ObjectOf<typeof Node>[],
  pods: readonly PodGpus[],
  owners?: PodOwners,
): Inventory {
  const pools = new Map<string, GpuPool & { gpus: number; held: number }>()
  const openPools = new Map<string, { held: number }>()
  for (const node of nodes) {
    const { labels = {}, name } = node.metadata
    for (const [resource, quantity] of Object.entries(node.status?.allocatable ?? {})) {
      if (!isGpuResource(resource)) continue
      const products = productsOn(labels, resource)
      if (products.length === 0 && countOf(quantity) === 0) continue
      const key = JSON.stringify([resource, products])
      const pool = pools.get(key) ?? { resource, products, gpus: 0, held: 0 }
      pools.set(key, pool)
      if (!takesPods(node)) continue
      pool.gpus += countOf(quantity)
      openPools.set(`${name} ${resource}`, pool)
    }
  }
  const names = new Set(nodes.map(({ metadata }) => metadata.name))
  const placed = new Map<string, number>()
  for (const { id, node, gpus } of pods.filter((pod) => names.has(pod.node))) {
    const workload = owners?.replicas.get(id) ?? owners?.workers.get(id)
    for (const [resource, count] of gpus) {
      const pool = openPools.get(`${node} ${resource}`)
      if (pool) pool.held += count
      if (workload) placed.set(workload, (placed.get(workload) ?? 0) + count)
    }
  }
  return { pools: [...pools.values()], placed }
}
