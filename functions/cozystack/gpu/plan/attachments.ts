import { ownerReferenceTo } from 'ebbtide'
import type { Device } from '../../api/gpu.ts'
import type { Vmi } from '../../api/kubevirt.ts'
import { isFinal, isLost, isTemplate, vmiOwnerOf } from '../model/device.ts'
import { addressOf } from '../names.ts'
import type { PassState } from './state.ts'

/** Makes each device's phase follow its VMI, and frees those whose VMI has ended or never came. */
export function followVmis(state: PassState): void {
  for (const device of state.devices()) {
    const vmi = state.vmiOf(device)
    if (!device.status?.attachedTo) dropUnusedTemplate(state, device)
    else if (vmi && !isFinal(vmi)) confirm(state, device, vmi)
    else if (vmi || !awaitsVmi(state, device)) detach(state, device)
  }
}

/** Whether a device's missing VMI may yet be stored, as the device was attached at admission only recently. */
export function awaitsVmi(state: PassState, device: Device): boolean {
  const { attachedTo, bindRequest, phase } = device.status ?? {}
  if (!attachedTo || phase === 'Attached' || phase === 'Lost' || vmiOwnerOf(device.metadata)) return false
  const { timers, snapshot } = state
  const graceMs = snapshot.settings.attachmentGraceMs
  if (bindRequest) return !timers.isOver(Date.parse(bindRequest.requestedAt), graceMs)
  const key = `${addressOf(device.metadata)}/${attachedTo.vmi}`
  const since = snapshot.attachedSince.get(key) ?? timers.now
  // Kept until the attachment is seen to be gone: were the detach to fail, the grace must not start again.
  state.attachedSince.set(key, since)
  return !timers.isOver(since, graceMs)
}

function dropUnusedTemplate(state: PassState, device: Device): void {
  const createdAt = Date.parse(device.metadata.creationTimestamp ?? '')
  if (isTemplate(device) && state.timers.isOver(createdAt, state.snapshot.settings.attachmentGraceMs))
    state.delete(device)
}

function confirm(state: PassState, device: Device, vmi: Vmi): void {
  if (device.status?.phase === 'Bound') state.update(device, { phase: 'Attached' })
  else if (isLost(device) && hasRecovered(state, device)) state.wait(device, undefined, { phase: 'Attached' })
  const { ownerReferences = [] } = device.metadata
  if (isTemplate(device) && !vmiOwnerOf(device.metadata))
    state.setMetadata(device, { ownerReferences: [...ownerReferences, ownerReferenceTo(vmi)] })
}

function hasRecovered(state: PassState, device: Device): boolean {
  const host = state.snapshot.hosts.get(device.status?.nodeName ?? '')
  return host !== undefined && host.unreadySince === undefined && state.fitsAgain(device)
}

function detach(state: PassState, device: Device): void {
  const phase = device.status?.phase === 'Attached' ? 'Bound' : device.status?.phase
  if (isTemplate(device)) state.delete(device)
  else state.update(device, { attachedTo: undefined, bindRequest: undefined, phase })
}
