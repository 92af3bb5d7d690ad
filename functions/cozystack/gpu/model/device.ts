import { byteOrder, type Metadata, type OwnerReference } from 'ebbtide'
import type { Class, Device } from '../../api/gpu.ts'
import type { Vmi } from '../../api/kubevirt.ts'
import { addressOf, DEVICE_FINALIZER, TEMPLATE_LABEL } from '../names.ts'

/** It occupies its node. */
export function isHeld({ status }: Pick<Device, 'status'>): boolean {
  return status?.phase === 'Bound' || status?.phase === 'Attached'
}

export function isLost({ status }: Device): boolean {
  return status?.phase === 'Lost'
}

/** It counts against budgets. */
export function isCounted(device: Device): boolean {
  return isHeld(device) || isLost(device)
}

export function isHeldOn(device: Pick<Device, 'status'>, node: string | undefined): boolean {
  return isHeld(device) && device.status?.nodeName === node
}

/** The node on which all of them are held, if there is one. */
export function commonNode(devices: readonly Device[]): string | undefined {
  const node = devices[0]?.status?.nodeName
  return devices.every((device) => isHeldOn(device, node)) ? node : undefined
}

export function isTemplate({ metadata }: { readonly metadata: Pick<Metadata, 'labels'> }): boolean {
  return metadata.labels?.[TEMPLATE_LABEL] === 'true'
}

export function isDeleted({ metadata }: { readonly metadata: Metadata }): boolean {
  return metadata.deletionTimestamp !== undefined
}

/** Whether it holds no GPUs any more, though another finalizer may keep the object. */
export function isReleased(device: Device): boolean {
  return isDeleted(device) && !device.metadata.finalizers?.includes(DEVICE_FINALIZER)
}

export function vmiOwnerOf(metadata: Pick<Metadata, 'ownerReferences'>): OwnerReference | undefined {
  return metadata.ownerReferences?.find(
    ({ apiVersion, kind }) => apiVersion === 'kubevirt.io/v1' && kind === 'VirtualMachineInstance',
  )
}

/** A VMI that was recreated under the same name does not inherit the old one's devices. */
export function mayBelongTo(device: Device, vmiUid: string): boolean {
  return (vmiOwnerOf(device.metadata)?.uid ?? vmiUid) === vmiUid
}

export function vmiOf(device: Device, vmis: ReadonlyMap<string, Vmi>): Vmi | undefined {
  const name = device.status?.attachedTo?.vmi
  const vmi = name === undefined ? undefined : vmis.get(addressOf({ namespace: device.metadata.namespace, name }))
  return vmi && mayBelongTo(device, vmi.metadata.uid) ? vmi : undefined
}

export function isFinal({ status }: Vmi): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed'
}

export function isUnscheduled({ status }: Vmi): boolean {
  return !status?.nodeName && ['', 'Pending', 'Scheduling'].includes(status?.phase ?? '')
}

export function oldestFirst({ metadata: a }: Device, { metadata: b }: Device): number {
  return byteOrder(a.creationTimestamp ?? '', b.creationTimestamp ?? '') || byteOrder(addressOf(a), addressOf(b))
}

export function resourceOf({ spec }: Class): string {
  return spec.source.devicePlugin?.resourceName ?? ''
}

/** The most units of a class that one VM may take. */
export function perVmLimit({ spec }: Class): number {
  return spec.maxCount ?? (spec.mode === 'vgpu' ? 1 : Number.POSITIVE_INFINITY)
}
