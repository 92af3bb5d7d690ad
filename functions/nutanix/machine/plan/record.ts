import { byteOrder, type Metadata } from 'ebbtide'
import { z } from 'zod'
import type { MachineSpec, NutanixMachineObject } from '../../api/index.ts'
import type { Vm } from '../../clients/prism/models.ts'
import { RetryableError } from '../../errors.ts'

/* What identifies a VM is kept in annotations and the spec, because `clusterctl move` drops the status and the UID. */

export const RECORD = 'ebbtide.dev/vm-create'
export const OPERATION = 'ebbtide.dev/vm-op'
/** Marks a machine that no other provider has reconciled, which therefore has no VM without a record. */
export const FIRST_SEEN = 'ebbtide.dev/first-provider'
export const MARKER_PREFIX = 'capi-request:'
export const PROVIDER_PREFIX = 'nutanix://'
/** How far Prism's clock may be from ours. */
export const SKEW_MS = 5 * 60_000

const time = z.iso.datetime({ offset: true })
const version = z.literal(1)

const CreateRecord = z.object({
  version,
  for: z.string(),
  vmName: z.string().min(1),
  requestId: z.guid(),
  /** A create may have been sent at this time, and may have made a VM. */
  sentAt: time.optional(),
  /** Since then, no task that could be that create has been seen. */
  quietAt: time.optional(),
  notBefore: time.optional(),
  task: z.string().min(1).optional(),
  /** The digest of the ids that the create named. */
  ids: z.string().optional(),
})
export type CreateRecord = z.output<typeof CreateRecord>

const Operation = z.object({
  version,
  kind: z.enum(['powerOn', 'detach', 'delete']),
  task: z.string().min(1),
  at: time,
})
export type Operation = z.output<typeof Operation>

function jsonIn({ annotations }: Metadata, name: string): unknown {
  try {
    return JSON.parse(annotations?.[name] ?? '')
  } catch {
    return undefined
  }
}

/** The annotations were copied from another object, as a template or a clone does. */
export function isInherited(metadata: Metadata): boolean {
  const owner = z.object({ for: z.string() }).safeParse(jsonIn(metadata, RECORD)).data?.for
  return owner !== undefined && owner !== metadata.name
}

export function recordOf(metadata: Metadata): CreateRecord | undefined {
  if (metadata.annotations?.[RECORD] === undefined || isInherited(metadata)) return undefined
  const record = CreateRecord.safeParse(jsonIn(metadata, RECORD)).data
  if (record) return record
  const remedy = 'restore it, or remove it once you have checked in Prism Central that it made no VM'
  throw new RetryableError(
    'VMConfigInvalid',
    `the annotation ${RECORD} is unreadable or from a later release: ${remedy}`,
  )
}

/** For another machine's record, of which nothing else is needed. */
export function requestIdOf(metadata: Metadata): string | undefined {
  return isInherited(metadata) ? undefined : CreateRecord.safeParse(jsonIn(metadata, RECORD)).data?.requestId
}

/** The annotation only paces retries and reports progress, so an unreadable one counts as absent. */
export function operationOf(metadata: Metadata): Operation | undefined {
  return isInherited(metadata) ? undefined : Operation.safeParse(jsonIn(metadata, OPERATION)).data
}

export function isUuid(text: string | undefined): text is string {
  return z.guid().safeParse(text).success
}

/** Templates seed `providerID` with placeholders, which count as nothing. */
export function providerVm({
  spec: { providerID },
}: {
  readonly spec: Pick<MachineSpec, 'providerID'>
}): string | undefined {
  const id = providerID?.startsWith(PROVIDER_PREFIX) ? providerID.slice(PROVIDER_PREFIX.length) : undefined
  return isUuid(id) ? id.toLowerCase() : undefined
}

export function boundVm(object: NutanixMachineObject): string | undefined {
  const id = object.status?.vmUUID
  if (!id) return providerVm(object)
  if (isUuid(id)) return id.toLowerCase()
  throw new RetryableError('VMConfigInvalid', `status.vmUUID is ${JSON.stringify(id)}, which is not a UUID`)
}

export function hasMarker({ description }: Vm, record: CreateRecord | undefined): boolean {
  return record !== undefined && description === MARKER_PREFIX + record.requestId
}

/** The oldest first. */
export function marked(vms: readonly Vm[], record: CreateRecord | undefined): Vm[] {
  const age = ({ createTime }: Vm): number => Date.parse(createTime) || Number.MAX_SAFE_INTEGER
  return vms.filter((vm) => hasMarker(vm, record)).sort((a, b) => age(a) - age(b) || byteOrder(a.extId, b.extId))
}
