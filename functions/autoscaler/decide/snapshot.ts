import type { Config } from '../config/config.ts'
import type { Inventory } from '../facts/inventory.ts'
import type { Readings } from '../facts/readings.ts'
import type { Variant } from '../facts/variant.ts'
import type { Memory, Moment, Notes } from './memory.ts'
import type { Verdicts } from './verdict.ts'

/** Everything that one cycle decides from. */
export interface Snapshot extends Moment {
  /** Parked ones too, in any order. */
  readonly variants: readonly Variant[]
  readonly config: Config
  readonly readings: Readings
  /** The workload of each pod that stands for a replica, by `namespace/pod`. */
  readonly workloads: ReadonlyMap<string, string>
  /** Without one, GPUs limit nothing. */
  readonly inventory?: Inventory | undefined
  readonly memory: Memory
}

/** A cycle under way: the snapshot with its variants in order, and the two things that its steps write. */
export interface Round extends Snapshot {
  readonly verdicts: Verdicts
  readonly notes: Notes
}
