import type { MachineSpec } from '../../api/index.ts'
import type { GpuProfile } from '../../clients/prism/models.ts'
import { Failure } from '../../errors.ts'

export interface Gpu {
  readonly name: string
  readonly deviceId: number | undefined
  readonly mode: 'VIRTUAL' | 'PASSTHROUGH_GRAPHICS' | 'PASSTHROUGH_COMPUTE'
  readonly vendor: string | undefined
}

const VENDORS = new Map([
  ['kNvidia', 'NVIDIA'],
  ['kIntel', 'INTEL'],
  ['kAmd', 'AMD'],
])

/** A profile stands for a model of card, so two entries may choose the same one. */
export function chooseGpu({ deviceID, name }: NonNullable<MachineSpec['gpus']>[number], profiles: GpuProfile[]): Gpu {
  if (deviceID === undefined && !name) throw new Failure('a GPU is given with neither a name nor a deviceID')
  for (const { physicalGpuConfig, virtualGpuConfig } of profiles) {
    const config = physicalGpuConfig ?? virtualGpuConfig
    if (!config || config.isInUse) continue
    if ((deviceID === undefined || config.deviceId !== deviceID) && (!name || config.deviceName !== name)) continue
    const passthrough = config.type === 'PASSTHROUGH_GRAPHICS' ? config.type : 'PASSTHROUGH_COMPUTE'
    return {
      name: config.deviceName,
      deviceId: config.deviceId ?? undefined,
      mode: physicalGpuConfig ? passthrough : 'VIRTUAL',
      vendor: VENDORS.get(config.vendorName),
    }
  }
  throw new Failure(`the cluster has no free GPU with ${name ? `the name "${name}"` : `the device id ${deviceID}`}`)
}
