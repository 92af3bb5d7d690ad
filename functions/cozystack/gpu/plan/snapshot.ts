import type { ObjectOf } from 'ebbtide'
import type { ConfigMap } from 'ebbtide/kinds'
import type { Workload, WorkloadMonitor } from '../../api/workloads.ts'
import type { OrderRules } from '../model/budgets.ts'
import type { NameSources } from '../model/gpu-names.ts'
import type { Holders } from '../model/holdings.ts'
import type { Machine } from '../model/machines.ts'
import type { Host } from '../model/nodes.ts'
import type { GpuSettings } from '../settings.ts'

/** When each running grace period began, in milliseconds since the epoch. */
export interface Graces {
  /** By `resource@node`. */
  readonly degradedSince: ReadonlyMap<string, number>
  /** By `namespace/device/vmi`. */
  readonly attachedSince: ReadonlyMap<string, number>
}

/** Everything that one pass decides from. With GPUs disabled, the parts about nodes and tenants are empty. */
export interface Snapshot extends Holders, NameSources, Graces, Pick<OrderRules, 'budgets' | 'entitled'> {
  readonly isEnabled: boolean
  readonly settings: GpuSettings
  readonly hosts: ReadonlyMap<string, Host>
  readonly machines: readonly Machine[]
  readonly monitors: readonly ObjectOf<typeof WorkloadMonitor>[]
  readonly workloads: readonly ObjectOf<typeof Workload>[]
  readonly settingsMap: ObjectOf<typeof ConfigMap> | undefined
}
