import { z } from 'zod'
import { AppMessage, errorTextOf } from './errors.ts'

/* The fields of Prism's answers that are used. Prism leaves out what is empty, and may add anything. */

const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '')

function many<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? [])
}

const extId = z.string().min(1)
export const Reference = z.object({ extId })
export const Named = z.object({ extId, name: text })
export type Named = z.output<typeof Named>

const Address = z.object({ value: text })
const Network = z.object({
  ipv4Config: z.object({ ipAddress: Address.nullish() }).nullish(),
  ipv4Info: z.object({ learnedIpAddresses: many(Address) }).nullish(),
})

export const Vm = Named.extend({
  description: text,
  createTime: text,
  powerState: text,
  categories: many(Reference),
  nics: many(z.object({ nicNetworkInfo: Network.nullish(), networkInfo: Network.nullish() })),
  disks: many(z.object({ backingInfo: z.object({ $objectType: text, volumeGroupExtId: text }).nullish() })),
})
export type Vm = z.output<typeof Vm>

export function addressesOf({ nics }: Vm): string[] {
  const addressesIn = (network: z.output<typeof Network> | null | undefined): string[] =>
    [network?.ipv4Config?.ipAddress, ...(network?.ipv4Info?.learnedIpAddresses ?? [])].flatMap((it) => it?.value || [])
  const all = nics.flatMap(({ nicNetworkInfo, networkInfo }) => {
    const current = addressesIn(nicNetworkInfo)
    // An SR-IOV NIC has `nicNetworkInfo`, but its addresses are only in the older field.
    return current.length > 0 ? current : addressesIn(networkInfo)
  })
  return [...new Set(all)]
}

export function volumeGroupsOf({ disks }: Vm): string[] {
  const all = disks.flatMap(({ backingInfo }) =>
    backingInfo?.$objectType === 'vmm.v4.ahv.config.ADSFVolumeGroupReference' ? backingInfo.volumeGroupExtId || [] : [],
  )
  return [...new Set(all)]
}

export const Task = z
  .object({
    extId,
    status: text,
    operation: text,
    createdTime: text,
    entitiesAffected: many(z.object({ extId: text, rel: text })),
    errorMessages: many(AppMessage),
    legacyErrorMessage: text,
  })
  .transform(({ errorMessages, legacyErrorMessage, ...task }) => {
    const { text, codes } = errorTextOf(errorMessages)
    const hasFailed = task.status === 'FAILED' || task.status === 'CANCELED'
    const isStale = codes.includes('VMM-30303') || codes.includes('VM_ETAG_MISMATCH')
    const state = task.status === 'SUCCEEDED' ? 'succeeded' : !hasFailed ? 'unfinished' : isStale ? 'stale' : 'failed'
    return {
      ...task,
      state: state as typeof state,
      error: text || legacyErrorMessage || `the task ended as ${task.status}`,
      vmId: task.entitiesAffected.find(({ rel }) => rel === 'vmm:ahv:config:vm')?.extId || undefined,
    }
  })
export type Task = z.output<typeof Task>

export const Category = z.object({ extId, key: text, value: text })
export const Element = Named.extend({ config: z.object({ clusterFunction: many(z.string()) }).nullish() })
export const Subnet = Named.extend({ subnetType: text, clusterReference: text, clusterReferenceList: many(z.string()) })
export const Image = Named.extend({ createTime: text })
export type Image = z.output<typeof Image>
export const Container = z.object({ containerExtId: text, name: text })

const Gpu = z.object({
  deviceId: z.number().nullish(),
  deviceName: text,
  vendorName: text,
  type: text,
  isInUse: z.boolean().nullish(),
})
export const GpuProfile = z.object({ physicalGpuConfig: Gpu.nullish(), virtualGpuConfig: Gpu.nullish() })
export type GpuProfile = z.output<typeof GpuProfile>

export const ProjectPage = z.object({
  entities: many(z.object({ metadata: z.object({ uuid: extId }), spec: z.object({ name: text }).nullish() })),
  metadata: z.object({ total_matches: z.number().nullish() }),
})
