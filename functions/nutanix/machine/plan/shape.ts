import { Quantity } from 'ebbtide'
import type { DataDisk, Id, MachineSpec } from '../../api/index.ts'
import { Failure } from '../../errors.ts'
import { isUuid } from './record.ts'

export interface PlacedDisk {
  readonly disk: DataDisk
  readonly isCdRom: boolean
  readonly busType: string
  readonly index: number
  readonly bytes: number
}

/** All of a VM that can be settled without asking Prism. */
export interface Shape {
  readonly sockets: number
  readonly coresPerSocket: number
  readonly memoryBytes: number
  readonly systemDiskBytes: number
  readonly boot: 'UefiBoot' | 'LegacyBoot' | undefined
  readonly dataDisks: readonly PlacedDisk[]
}

const MiB = 1024n * 1024n
const ADAPTERS = { Disk: ['SCSI', 'IDE', 'PCI', 'SATA', 'SPAPR'], CDRom: ['IDE', 'SATA'] }
/** The system disk's, and the bootstrap CD-ROM's. */
const RESERVED = ['SCSI 0', 'IDE 0']

/** The field that `type` picks. */
export function picked({ type, uuid, name }: Id): string | undefined {
  return (type === 'uuid' ? uuid : name) || undefined
}

function bytesOf(field: string, size: string | number, leastGiB: number, faults: string[]): number {
  const bytes = Number(((Quantity.parse(size)?.value ?? 0n) / MiB) * MiB)
  if (bytes < leastGiB * 2 ** 30) faults.push(`${field} is ${size}, and must be at least ${leastGiB}Gi`)
  else if (!Number.isSafeInteger(bytes)) faults.push(`${field} is ${size}, which is too large`)
  return bytes
}

export function shapeOf(spec: MachineSpec): Shape {
  const { vcpuSockets: sockets, vcpusPerSocket: coresPerSocket, bootType } = spec
  const faults: string[] = []
  const memoryBytes = bytesOf('memorySize', spec.memorySize, 2, faults)
  const systemDiskBytes = bytesOf('systemDiskSize', spec.systemDiskSize, 20, faults)
  const dataDisks = placeDisks(spec.dataDisks ?? [], faults)
  if (faults.length > 0) throw new Failure(faults.join('; '))
  const boot = bootType && ({ uefi: 'UefiBoot', legacy: 'LegacyBoot' } as const)[bootType]
  return { sockets, coresPerSocket, memoryBytes, systemDiskBytes, boot, dataDisks }
}

function placeDisks(disks: readonly DataDisk[], faults: string[]): PlacedDisk[] {
  const taken = new Set(RESERVED)
  const wishes = disks.map((disk, position): PlacedDisk => {
    const field = `dataDisks[${position}]`
    const plain = { deviceType: 'Disk', adapterType: 'SCSI', deviceIndex: 0 } as const
    const { deviceType, adapterType: busType = '', deviceIndex: index } = disk.deviceProperties ?? plain
    const bytes = bytesOf(`${field}.diskSize`, disk.diskSize, 1, faults)
    if (!ADAPTERS[deviceType].includes(busType)) {
      faults.push(`${field} is a ${deviceType}, whose adapterType must be one of ${ADAPTERS[deviceType].join(', ')}`)
    }
    if (index > 0 && taken.has(`${busType} ${index}`)) faults.push(`${field} wants ${busType} ${index}, which is taken`)
    if (index > 0) taken.add(`${busType} ${index}`)
    faults.push(...backingFaults(field, disk))
    return { disk, isCdRom: deviceType === 'CDRom', busType, index, bytes }
  })
  return wishes.map((wish) => {
    if (wish.index > 0) return wish
    let index = 0
    while (taken.has(`${wish.busType} ${index}`)) index++
    taken.add(`${wish.busType} ${index}`)
    return { ...wish, index }
  })
}

function backingFaults(field: string, { dataSource, storageConfig }: DataDisk): string[] {
  const container = storageConfig?.storageContainer
  return [
    dataSource && !picked(dataSource) && `${field}.dataSource has no ${dataSource.type}`,
    container?.type === 'name' && !container.name && `${field}.storageConfig.storageContainer has no name`,
    container?.type === 'uuid' &&
      !isUuid(container.uuid) &&
      `${field}.storageConfig.storageContainer has no valid uuid`,
  ].flatMap((fault) => fault || [])
}
