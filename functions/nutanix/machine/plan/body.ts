import type { BackedDisk, Parts } from './parts.ts'
import { type CreateRecord, MARKER_PREFIX } from './record.ts'

/* Fields that are `undefined` are left out when the body is sent. */

const typed = (name: string, fields: object): object => ({ $objectType: `vmm.v4.ahv.config.${name}`, ...fields })
const reference = (extId: string | undefined): object | undefined => (extId ? { extId } : undefined)
const unlessEmpty = <T>(items: readonly T[]): readonly T[] | undefined => (items.length > 0 ? items : undefined)

function device(busType: string, index: number, image: string | undefined, backing: object = {}): object {
  const dataSource = image && { reference: typed('ImageReference', { imageExtId: image }) }
  return { diskAddress: { busType, index }, backingInfo: typed('VmDisk', { ...backing, dataSource }) }
}

function dataDevice({ disk: { storageConfig }, busType, index, bytes, image, container }: BackedDisk): object {
  return device(busType, index, image, {
    diskSizeBytes: bytes,
    storageConfig: storageConfig && { isFlashModeEnabled: storageConfig.diskMode === 'Flash' },
    storageContainer: reference(container),
  })
}

function cloudInit({ vmName, requestId }: CreateRecord, userData: Buffer): object {
  return typed('CloudInit', {
    datasourceType: 'CONFIG_DRIVE_V2',
    metadata: Buffer.from(JSON.stringify({ hostname: vmName, uuid: requestId })).toString('base64'),
    cloudInitScript: typed('Userdata', { value: userData.toString('base64') }),
  })
}

/** The VM is made switched off, so that a second one, if there ever were one, would not join the cluster. */
export function bodyOf(record: CreateRecord, parts: Parts): object {
  const { dataDisks, bootstrapImage, userData, boot } = parts
  return {
    name: record.vmName,
    // Part of the create itself, so that no VM of ours ever exists without it.
    description: MARKER_PREFIX + record.requestId,
    numSockets: parts.sockets,
    numCoresPerSocket: parts.coresPerSocket,
    memorySizeBytes: parts.memoryBytes,
    hardwareClockTimezone: 'UTC',
    cluster: reference(parts.element),
    project: reference(parts.project),
    categories: parts.categories.map(reference),
    nics: parts.subnets.map((subnet) => ({ networkInfo: { subnet: reference(subnet) } })),
    disks: [
      device('SCSI', 0, parts.image, { diskSizeBytes: parts.systemDiskBytes }),
      ...dataDisks.filter(({ isCdRom }) => !isCdRom).map(dataDevice),
    ],
    cdRoms: unlessEmpty([
      ...(bootstrapImage ? [device('IDE', 0, bootstrapImage)] : []),
      ...dataDisks.filter(({ isCdRom }) => isCdRom).map(dataDevice),
    ]),
    gpus: unlessEmpty(parts.gpus),
    bootConfig: boot && typed(boot, { bootOrder: ['CDROM', 'DISK', 'NETWORK'] }),
    guestCustomization: userData && { config: cloudInit(record, userData) },
  }
}
