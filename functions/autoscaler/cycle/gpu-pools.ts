import { z } from 'zod'
import type { Inventory } from '../cluster/inventory.ts'
import { entriesOf, keptFor, type Memory, type Section } from '../model/memory.ts'

/* The GPU inventory needs a list of every Pod in the cluster, so the gauges show the last one that was read. */

const Pool = z.object({ resource: z.string(), product: z.string(), free: z.number() })
/** With no pools, the inventory could not be read. */
const Entry = z.object({ at: z.number(), pools: z.array(Pool).optional() })
export type GpuPools = z.output<typeof Entry>

const KEY = 'cluster'
const FRESH_MS = 5 * 60_000

export const gpuPools: Section<GpuPools> = { name: 'gpuPools', schema: Entry, carryOver: keptFor(2 * FRESH_MS) }

export function gpuPoolsIn(memory: Memory): GpuPools | undefined {
  return entriesOf(gpuPools, memory).get(KEY)
}

export function areGpuPoolsStale(memory: Memory, now: number): boolean {
  return now - (gpuPoolsIn(memory)?.at ?? Number.NEGATIVE_INFINITY) >= FRESH_MS
}

export function withGpuPools(memory: Memory, inventory: Inventory | undefined, at: number): Memory {
  const pools = inventory?.pools.map(({ resource, products: [product = ''], gpus, held }) => ({
    resource,
    product,
    free: Math.max(0, gpus - held),
  }))
  return { ...memory, [gpuPools.name]: new Map([[KEY, { at, ...(pools && { pools }) }]]) }
}
