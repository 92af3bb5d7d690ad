import type { Device, Vmi } from '../kinds.ts'
import { isFinal, isLost, isTemplate, vmiOwnerOf } from '../model/device.ts'
import { addressOf } from '../names.ts'
import type { Board } from './board.ts'

/** Makes each device's phase follow its VMI, and frees those whose VMI has ended or never came. */
export function followVmis(board: Board): void {
  for (const device of board.devices()) {
    const vmi = board.vmiOf(device)
    if (!device.status?.attachedTo) dropUnusedTemplate(board, device)
    else if (vmi && !isFinal(vmi)) confirm(board, device, vmi)
    else if (vmi || !awaitsVmi(board, device)) detach(board, device)
  }
}

/** Whether a device's missing VMI may yet be stored, as the device was attached at admission only recently. */
export function awaitsVmi(board: Board, device: Device): boolean {
  const { attachedTo, bindRequest, phase } = device.status ?? {}
  if (!attachedTo || phase === 'Attached' || phase === 'Lost' || vmiOwnerOf(device.metadata)) return false
  const { timers, snapshot } = board
  const graceMs = snapshot.settings.attachmentGraceMs
  if (bindRequest) return !timers.isOver(Date.parse(bindRequest.requestedAt), graceMs)
  const key = `${addressOf(device.metadata)}/${attachedTo.vmi}`
  const since = snapshot.attachedSince.get(key) ?? timers.now
  // Kept until the attachment is seen to be gone: were the detach to fail, the grace must not start again.
  board.attachedSince.set(key, since)
  return !timers.isOver(since, graceMs)
}

function dropUnusedTemplate(board: Board, device: Device): void {
  const createdAt = Date.parse(device.metadata.creationTimestamp ?? '')
  if (isTemplate(device) && board.timers.isOver(createdAt, board.snapshot.settings.attachmentGraceMs))
    board.delete(device)
}

function confirm(board: Board, device: Device, { apiVersion, kind, metadata: { name, uid } }: Vmi): void {
  if (device.status?.phase === 'Bound') board.update(device, { phase: 'Attached' })
  else if (isLost(device) && hasRecovered(board, device)) board.wait(device, undefined, { phase: 'Attached' })
  const { ownerReferences = [] } = device.metadata
  if (isTemplate(device) && !vmiOwnerOf(device.metadata))
    board.setMetadata(device, { ownerReferences: [...ownerReferences, { apiVersion, kind, name, uid }] })
}

function hasRecovered(board: Board, device: Device): boolean {
  const host = board.snapshot.hosts.get(device.status?.nodeName ?? '')
  return host !== undefined && host.unreadySince === undefined && board.fitsAgain(device)
}

function detach(board: Board, device: Device): void {
  const phase = device.status?.phase === 'Attached' ? 'Bound' : device.status?.phase
  if (isTemplate(device)) board.delete(device)
  else board.update(device, { attachedTo: undefined, bindRequest: undefined, phase })
}
