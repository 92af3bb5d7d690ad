import { type Context, type KubeObject, type ObjectOf, PermanentError } from 'ebbtide'
import { Namespace, Node, Pod } from 'ebbtide/kinds'
import { HelmRelease } from '../api/flux.ts'
import { type Class, type Device, GPUClass, GPUDevice, GPUNode } from '../api/gpu.ts'
import { KubeVirt, VirtualMachineInstance, type Vmi } from '../api/kubevirt.ts'
import { TENANT_RELEASES } from '../api/tenant-tree.ts'
import { type Budgets, budgetOf, byTenant } from './model/budgets.ts'
import { claimOf, extendedResourcesOf, type PodClaim } from './model/claims.ts'
import { isReleased, resourceOf } from './model/device.ts'
import type { NameSources } from './model/gpu-names.ts'
import { type Frozen, holdingOf } from './model/invalid-devices.ts'
import { slimVmi } from './model/machines.ts'
import { type Host, hostOf } from './model/nodes.ts'
import { addressOf, KUBEVIRT, VGPU_LABEL } from './names.ts'

type Reader<
  Read extends
    | typeof GPUClass
    | typeof GPUDevice
    | typeof GPUNode
    | typeof KubeVirt
    | typeof VirtualMachineInstance
    | typeof HelmRelease
    | typeof Namespace
    | typeof Node
    | typeof Pod,
> = Pick<Context<Read>, 'get' | 'collect' | 'listMetadata'>
type Classes = ReadonlyMap<string, Class>

export const EVERYWHERE = { namespace: '*' } as const

function withoutManagers<T extends KubeObject>(object: T): T {
  const { managedFields: _, ...metadata } = object.metadata
  return { ...object, metadata }
}

function byName<T extends KubeObject>(objects: readonly T[]): Map<string, T> {
  return new Map(objects.map((object) => [object.metadata.name, object]))
}

/** An invalid class stops the pass, as skipping it could free GPUs that are in use. No tenant can write one. */
function stopBooking({ metadata }: KubeObject, problem: string): never {
  throw new PermanentError('InvalidObject', `GPUClass ${metadata.name} is invalid, so no GPU is booked: ${problem}`)
}

export async function readClasses(c: Reader<typeof GPUClass>): Promise<Classes> {
  return byName(await c.collect(GPUClass, { ...EVERYWHERE, onInvalid: stopBooking }, withoutManagers))
}

/** @param report Is told of each device that fails its schema. */
export async function readDevices(
  c: Reader<typeof GPUDevice>,
  report?: (device: KubeObject, problem: string) => void,
): Promise<{ devices: Device[]; frozen: Frozen[] }> {
  const frozen: Frozen[] = []
  const onInvalid = (object: KubeObject, problem: string): void => {
    report?.(object, problem)
    const holding = holdingOf(object)
    if (holding && !isReleased(holding)) frozen.push(holding)
  }
  return { devices: await c.collect(GPUDevice, { ...EVERYWHERE, onInvalid }, withoutManagers), frozen }
}

export async function readVmis(c: Reader<typeof VirtualMachineInstance>): Promise<Map<string, Vmi>> {
  const vmis = await c.collect(VirtualMachineInstance, EVERYWHERE, slimVmi)
  return new Map(vmis.map((vmi) => [addressOf(vmi.metadata), vmi]))
}

const resourcesOf = (classes: Classes): string[] => [...new Set([...classes.values()].map(resourceOf))]

/**
 * No selector finds Pods by what they ask for, so this reads them all. A Pod without a claim never gets one, as its
 * extended resources are immutable and it cannot run again once it has ended.
 */
export async function readClaims(c: Reader<typeof Pod>, classes: Classes): Promise<PodClaim[]> {
  const resources = resourcesOf(classes)
  if (resources.length === 0) return []
  return c.collect(Pod, { ...EVERYWHERE, triggers: 'kept' }, (pod) => claimOf(pod, resources))
}

/** Most Pods name no extended resource, and for those no class is read. */
export async function asksForGpus(c: Reader<typeof GPUClass>, pod: ObjectOf<typeof Pod>): Promise<boolean> {
  return extendedResourcesOf(pod).length > 0 && claimOf(pod, resourcesOf(await readClasses(c))) !== undefined
}

export async function readHosts(c: Reader<typeof Node>, classes: Classes): Promise<Map<string, Host>> {
  const all = [...classes.values()]
  return new Map(await c.collect(Node, {}, (node) => [node.metadata.name, hostOf(node, all)] as const))
}

export async function readBudgets(c: Reader<typeof HelmRelease>): Promise<Budgets> {
  return byTenant(await c.collect(HelmRelease, { ...EVERYWHERE, labels: TENANT_RELEASES }, budgetOf))
}

export async function readEntitled(c: Reader<typeof Namespace>): Promise<Set<string>> {
  const namespaces = await c.listMetadata(Namespace, { labels: { [VGPU_LABEL]: 'true' } })
  return new Set(namespaces.map(({ name }) => name))
}

export async function readInventories(
  c: Reader<typeof GPUNode | typeof KubeVirt>,
): Promise<Omit<NameSources, 'classes'>> {
  const [inventories, kubeVirt] = await Promise.all([
    c.collect(GPUNode, {}, withoutManagers),
    c.get(KubeVirt, KUBEVIRT),
  ])
  return { inventories: byName(inventories), kubeVirt }
}
