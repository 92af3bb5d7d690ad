import { isDeepStrictEqual } from 'node:util'
import { groupBy, type Metadata } from 'ebbtide'
import { z } from 'zod'
import { checkOrders } from '../../gpu/model/budgets.ts'
import { isCounted, isHeld, perVmLimit, resourceOf } from '../../gpu/model/device.ts'
import { gpuNames, isPermitted } from '../../gpu/model/gpu-names.ts'
import type { Reference } from '../../gpu/model/references.ts'
import { DEVICES_ANNOTATION, MODE_LABEL } from '../../gpu/names.ts'
import { type Member, memberFor, type VmiFacts } from './vmi-members.ts'

export interface VmiRequest {
  readonly namespace: string
  readonly name: string
  readonly labels: Metadata['labels']
  readonly references: readonly Reference[]
  readonly spec: unknown
}

export interface GpuEntry {
  readonly name: string
  readonly deviceName: string
}

const Amounts = z.record(z.string(), z.unknown()).nullish()
const Devices = z.object({
  gpus: z.array(z.unknown()).nullish(),
  hostDevices: z.array(z.object({ deviceName: z.string().optional() })).nullish(),
})
const Domain = z.object({
  devices: Devices.nullish(),
  resources: z.object({ requests: Amounts, limits: Amounts }).nullish(),
})
const Spec = z.object({ domain: Domain.nullish() }).nullish()

/** The VMI's devices and its entries for `spec.domain.devices.gpus`, or why it is refused. */
export function checkVmi(
  request: VmiRequest,
  facts: VmiFacts,
  configuredNames: readonly string[],
): { members: Member[]; gpus: GpuEntry[] } | string {
  const members: Member[] = []
  for (const [index, reference] of request.references.entries()) {
    const member = memberFor(request.name, reference, index, facts)
    if (typeof member === 'string') return member
    members.push(member)
  }
  // Checked before any entry is built, as this is what bounds the counts.
  const listFault = faultInList(request, members, facts)
  if (listFault) return listFault
  const gpus = members.flatMap(({ spec, offered }, index) =>
    Array.from({ length: spec.count }, (_, unit) => ({
      name: `gpudev-${index}-${unit}`,
      deviceName: resourceOf(offered),
    })),
  )
  const orders = members.filter(({ stored }) => !stored || !isCounted(stored))
  const refusal =
    ownEntry(request.spec, gpus, gpuNames(facts, configuredNames)) ?? checkOrders(request.namespace, orders, facts)
  return refusal ?? { members, gpus }
}

function faultInList(
  { labels }: VmiRequest,
  members: readonly Member[],
  { kubeVirt, hosts }: VmiFacts,
): string | undefined {
  const [twice] = [...groupBy(members, ({ name }) => name)].find(([, same]) => same.length > 1) ?? []
  if (twice) return `GPUDevice ${twice} is listed twice`
  const byClass = [...groupBy(members, ({ offered }) => offered)]
  const mode = labels?.[MODE_LABEL]
  const [other] = byClass.find(([{ spec }]) => spec.mode !== (mode ?? spec.mode)) ?? []
  if (other) return `the VMI has ${MODE_LABEL}=${mode}, and GPUClass ${other.metadata.name} is ${other.spec.mode}`
  const virtual = byClass.flatMap(([{ metadata, spec }]) => (spec.mode === 'vgpu' ? metadata.name : []))
  if (virtual.length > 1) return `a VM can have one vGPU class, and this lists ${virtual.join(' and ')}`
  for (const [offered, own] of byClass) {
    const [className, resource] = [offered.metadata.name, resourceOf(offered)]
    const units = own.reduce((total, { spec }) => total + spec.count, 0)
    if (units > perVmLimit(offered))
      return `it asks for ${units}, and GPUClass ${className} allows ${perVmLimit(offered)} for one VM`
    if (!isPermitted(resource, kubeVirt))
      return `KubeVirt's permittedHostDevices lacks ${resource}, the resource of GPUClass ${className}`
    const largest = [...hosts.values()].reduce(
      (most, { allocatable }) => Math.max(most, allocatable.get(resource) ?? 0),
      0,
    )
    // Counted together, as they must share a node. Otherwise a long list would create thousands of devices, only to be
    // refused.
    let unheld = 0
    for (const { name, spec } of own.filter(({ stored }) => !(stored && isHeld(stored)))) {
      unheld += spec.count
      if (unheld > largest)
        return `with GPUDevice ${name} it asks for ${unheld}, and no node has more than ${largest} of GPUClass ${className}`
    }
  }
  return undefined
}

/** A VMI that names a GPU itself would get one that was never booked. */
function ownEntry(spec: unknown, gpus: readonly GpuEntry[], names: readonly string[]): string | undefined {
  const { data, error } = Spec.safeParse(spec)
  if (error) return `its spec is malformed at ${error.issues[0]?.path.join('.')}`
  const { devices, resources } = data?.domain ?? {}
  const advice = `ask for GPUs in the annotation ${DEVICES_ANNOTATION}`
  const foreign = devices?.gpus?.findIndex((entry) => !gpus.some((ours) => isDeepStrictEqual(ours, entry))) ?? -1
  if (foreign >= 0) return `spec.domain.devices.gpus[${foreign}] is the VMI's own: ${advice}`
  const named = [
    ...(devices?.hostDevices ?? []).map(({ deviceName = '' }) => deviceName),
    ...Object.keys({ ...resources?.requests, ...resources?.limits }),
  ].find((name) => names.includes(name))
  return named && `the VMI asks for ${named} as a host device or a resource: ${advice}`
}
