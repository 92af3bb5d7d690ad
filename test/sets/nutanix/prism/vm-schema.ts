import { z } from 'zod'

/* What a create may hold. Unknown fields, nulls and empty lists are refused. */

const object = z.strictObject
const typed = (name, fields) => object({ $objectType: z.literal(`vmm.v4.ahv.config.${name}`), ...fields })
const reference = object({ extId: z.guid() })
const some = (item) => z.array(item).min(1).optional()
const bootOrder = z.array(z.enum(['CDROM', 'DISK', 'NETWORK']))

const device = (buses) =>
  object({
    diskAddress: object({ busType: z.enum(buses), index: z.int().min(0) }),
    backingInfo: typed('VmDisk', {
      diskSizeBytes: z.int().min(1).optional(),
      dataSource: object({ reference: typed('ImageReference', { imageExtId: z.guid() }) }).optional(),
      storageConfig: object({ isFlashModeEnabled: z.boolean() }).optional(),
      storageContainer: reference.optional(),
    }),
  })

export const NewVm = object({
  name: z.string().min(1).max(80),
  description: z.string().max(1000).optional(),
  numSockets: z.int().min(1),
  numCoresPerSocket: z.int().min(1),
  memorySizeBytes: z.int().min(1),
  hardwareClockTimezone: z.string(),
  cluster: reference,
  project: reference.optional(),
  categories: some(reference),
  nics: some(object({ networkInfo: object({ subnet: reference }) })),
  disks: some(device(['SCSI', 'IDE', 'PCI', 'SATA', 'SPAPR'])),
  cdRoms: some(device(['IDE', 'SATA'])),
  gpus: some(
    object({
      name: z.string(),
      deviceId: z.int(),
      mode: z.enum(['VIRTUAL', 'PASSTHROUGH_GRAPHICS', 'PASSTHROUGH_COMPUTE']),
      vendor: z.enum(['NVIDIA', 'INTEL', 'AMD']).optional(),
    }),
  ),
  bootConfig: z.union([typed('UefiBoot', { bootOrder }), typed('LegacyBoot', { bootOrder })]).optional(),
  guestCustomization: object({
    config: typed('CloudInit', {
      datasourceType: z.literal('CONFIG_DRIVE_V2'),
      metadata: z.base64(),
      cloudInitScript: typed('Userdata', { value: z.base64() }),
    }),
  }).optional(),
}).refine(({ disks = [], cdRoms = [] }) => {
  const addresses = [...disks, ...cdRoms].map(({ diskAddress }) => `${diskAddress.busType} ${diskAddress.index}`)
  return new Set(addresses).size === addresses.length
}, 'two devices have one address')
