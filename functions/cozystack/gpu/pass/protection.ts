import type { Device } from '../kinds.ts'
import { isCounted, isDeleted, isFinal } from '../model/device.ts'
import { addressOf, CLASS_FINALIZER, DEVICE_FINALIZER, usageRecordName } from '../names.ts'
import { awaitsVmi } from './attachments.ts'
import type { Board } from './board.ts'

/** Adds finalizers to classes, and to the devices that hold GPUs or are about to. */
export function addFinalizers(board: Board): void {
  for (const object of board.snapshot.classes.values()) {
    const { finalizers = [] } = object.metadata
    if (!isDeleted(object) && !finalizers.includes(CLASS_FINALIZER))
      board.changes.push({ action: 'set-metadata', object, metadata: { finalizers: [...finalizers, CLASS_FINALIZER] } })
  }
  for (const device of board.devices()) if (isCounted(device) || device.status?.attachedTo) protect(board, device)
}

/** A separate step, so that a flood of new devices does not delay a waiting VMI. */
export function addFinalizersToOrders(board: Board): void {
  for (const device of board.devices()) protect(board, device)
}

function protect(board: Board, device: Device): void {
  const { finalizers = [] } = device.metadata
  if (!isDeleted(device) && !finalizers.includes(DEVICE_FINALIZER))
    board.setMetadata(device, { finalizers: [...finalizers, DEVICE_FINALIZER] })
}

/**
 * Removes the finalizers of deleted devices that no VM can be using, and then of deleted classes that no device needs.
 */
export function release(board: Board): void {
  const { snapshot, changes } = board
  const records = new Map(snapshot.workloads.map((record) => [addressOf(record.metadata), record]))
  // A device that this pass deletes is released by the next, which sees whether the delete worked.
  for (const device of snapshot.devices.filter(isDeleted)) {
    const vmi = board.vmiOf(device)
    if (vmi ? !isFinal(vmi) : snapshot.isEnabled && awaitsVmi(board, device)) continue
    const { namespace, name } = device.metadata
    const record = records.get(addressOf({ namespace, name: usageRecordName(name) }))
    changes.push({ action: 'release', object: device, finalizer: DEVICE_FINALIZER, record })
    board.forget(device)
  }
  // As in the snapshot, so that this holds even if a write above fails.
  const needed = new Set(
    [...snapshot.devices, ...(snapshot.frozen ?? [])].filter(isCounted).map(({ spec }) => spec.className),
  )
  for (const [name, object] of snapshot.classes) {
    if (isDeleted(object) && object.metadata.finalizers?.includes(CLASS_FINALIZER) && !needed.has(name))
      changes.push({ action: 'release', object, finalizer: CLASS_FINALIZER })
  }
}
