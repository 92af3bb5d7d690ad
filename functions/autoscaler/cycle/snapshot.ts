import type { Inventory } from '../cluster/inventory.ts'
import type { Config } from '../config/config.ts'
import type { Owners } from '../metrics/samples.ts'
import type { Memory, Tick } from '../model/memory.ts'
import type { Readings } from '../model/sample.ts'
import type { ServedVariant } from '../model/server.ts'
import type { Supply } from '../model/supply.ts'

/** Everything that one cycle decides from. */
export interface Snapshot extends Tick, Owners {
  /** Also those scaled to zero, in any order. */
  readonly variants: readonly ServedVariant[]
  readonly config: Config
  readonly readings: Readings
  /** By variant id. A variant without an entry has no obstacle. */
  readonly supplies?: ReadonlyMap<string, Supply> | undefined
  /** Without one, the nodes' GPUs limit nothing. */
  readonly inventory?: Inventory | undefined
  readonly memory: Memory
}
