import type { Inventory } from '../cluster/inventory.ts'
import type { Config } from '../config/config.ts'
import type { Memory, Tick } from '../model/memory.ts'
import type { Readings } from '../model/sample.ts'
import type { ServedVariant } from '../model/server.ts'

/** Everything that one cycle decides from. */
export interface Snapshot extends Tick {
  /** Also those scaled to zero, in any order. */
  readonly variants: readonly ServedVariant[]
  readonly config: Config
  readonly readings: Readings
  /** The workload of each Pod that stands for a replica, by `namespace/pod`. */
  readonly workloads: ReadonlyMap<string, string>
  /** Without one, GPUs limit nothing. */
  readonly inventory?: Inventory | undefined
  readonly memory: Memory
}
