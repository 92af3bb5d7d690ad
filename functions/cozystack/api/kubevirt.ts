import { kind, type ObjectOf } from 'ebbtide'

export const VirtualMachineInstance = kind<{
  spec?: { domain?: { devices?: { gpus?: unknown[] } } }
  status?: { phase?: string; nodeName?: string; activePods?: Record<string, string> }
}>()('kubevirt.io/v1', 'VirtualMachineInstance')

export const VirtualMachineInstanceMigration = kind<{ spec?: { vmiName?: string } }>()(
  'kubevirt.io/v1',
  'VirtualMachineInstanceMigration',
)

export const VirtualMachine = kind<{
  spec?: { running?: boolean; runStrategy?: string; template?: { metadata?: { annotations?: Record<string, string> } } }
}>()('kubevirt.io/v1', 'VirtualMachine')

export const KubeVirt = kind<{
  spec?: {
    configuration?: {
      permittedHostDevices?: {
        pciHostDevices?: { resourceName?: string; pciVendorSelector?: string }[]
        mediatedDevices?: { resourceName?: string }[]
      }
    }
  }
}>()('kubevirt.io/v1', 'KubeVirt')

export type Vmi = ObjectOf<typeof VirtualMachineInstance>
