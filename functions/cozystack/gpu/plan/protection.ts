import type { Device } from '../../api/gpu.ts'
import { isCounted, isDeleted, isFinal } from '../model/device.ts'
import { addressOf, CLASS_FINALIZER, DEVICE_FINALIZER, usageRecordName } from '../names.ts'
import { awaitsVmi } from './attachments.ts'
import type { PassState } from './state.ts'

/** Adds finalizers to classes, and to the devices that hold GPUs or are about to. */
export function addFinalizers(state: PassState): void {
  for (const object of state.snapshot.classes.values()) {
    const { finalizers = [] } = object.metadata
    if (!isDeleted(object) && !finalizers.includes(CLASS_FINALIZER))
      state.changes.push({ action: 'set-metadata', object, metadata: { finalizers: [...finalizers, CLASS_FINALIZER] } })
  }
  for (const device of state.devices()) if (isCounted(device) || device.status?.attachedTo) protect(state, device)
}

/** A separate step, so that a flood of new devices does not delay a waiting VMI. */
export function addFinalizersToOrders(state: PassState): void {
  for (const device of state.devices()) protect(state, device)
}

function protect(state: PassState, device: Device): void {
  const { finalizers = [] } = device.metadata
  if (!isDeleted(device) && !finalizers.includes(DEVICE_FINALIZER))
    state.setMetadata(device, { finalizers: [...finalizers, DEVICE_FINALIZER] })
}

/**
 * Removes the finalizers of deleted devices that no VM can be using, and then of deleted classes that no device needs.
 */
export function release(state: PassState): void {
  const { snapshot, changes } = state
  const records = new Map(snapshot.workloads.map((record) => [addressOf(record.metadata), record]))
  // A device that this pass deletes is released by the next, which sees whether the delete worked.
  for (const device of snapshot.devices.filter(isDeleted)) {
    const vmi = state.vmiOf(device)
    if (vmi ? !isFinal(vmi) : snapshot.isEnabled && awaitsVmi(state, device)) continue
    const { namespace, name } = device.metadata
    const record = records.get(addressOf({ namespace, name: usageRecordName(name) }))
    changes.push({ action: 'release', object: device, finalizer: DEVICE_FINALIZER, record })
    state.forget(device)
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
