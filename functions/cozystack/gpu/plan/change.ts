import type { InputOf, ObjectOf, StatusOf } from 'ebbtide'
import type { ConfigMap } from 'ebbtide/kinds'
import type { Class, Device, DeviceStatus, GPUClass, Inventory } from '../../api/gpu.ts'
import type { Vmi } from '../../api/kubevirt.ts'
import type { Workload, WorkloadMonitor } from '../../api/workloads.ts'

type Recorded = typeof Workload | typeof WorkloadMonitor | typeof ConfigMap

export interface DeviceChange {
  readonly action: 'set-device'
  readonly object: Device
  readonly status: DeviceStatus
  /** It takes room on a node or in a budget. */
  readonly books: boolean
}

/** One write. Its object is the one in the snapshot; the writer substitutes the version that earlier writes left. */
export type Change =
  | DeviceChange
  | { readonly action: 'set-status'; readonly object: Class | Inventory; readonly status: StatusOf<typeof GPUClass> }
  | {
      readonly action: 'set-metadata'
      readonly object: Class | Device
      readonly metadata: Pick<Device['metadata'], 'finalizers' | 'ownerReferences'>
    }
  | {
      readonly action: 'put'
      readonly kind: Recorded
      readonly wanted: InputOf<Recorded>
      readonly object: ObjectOf<Recorded> | undefined
    }
  | { readonly action: 'delete'; readonly object: Device | Vmi | ObjectOf<typeof Workload | typeof WorkloadMonitor> }
  /** Deletes the usage record, and only then takes off the finalizer. */
  | {
      readonly action: 'release'
      readonly object: Class | Device
      readonly finalizer: string
      readonly record?: ObjectOf<typeof Workload> | undefined
    }
