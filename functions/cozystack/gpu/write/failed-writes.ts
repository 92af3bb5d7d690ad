import { isHeld, isHeldOn } from '../model/device.ts'
import { addressOf, usageRecordName } from '../names.ts'
import type { Change } from '../plan/change.ts'

/**
 * Tracks failed device writes, and rules out the planned changes that depend on them. The rest go ahead, so that no
 * tenant can stop the binder with one device: room that was planned for such a device merely stays empty.
 */
export class FailedWrites {
  /** A VM's devices are all in one namespace, so a failure affects no other. */
  readonly #namespaces = new Set<string>()
  /** Where room that was to be freed is still taken. */
  readonly #nodes = new Set<string | undefined>()
  readonly #usageRecords = new Set<string>()

  /** Call for each change that failed or was left out. */
  note(change: Change): void {
    if (change.action !== 'set-device' && change.action !== 'set-metadata') return
    if (change.object.kind !== 'GPUDevice') return
    const { namespace, name } = change.object.metadata
    this.#namespaces.add(namespace)
    if (change.action !== 'set-device') return
    this.#usageRecords.add(addressOf({ namespace, name: usageRecordName(name) }))
    const home = change.object.status?.nodeName
    if (isHeld(change.object) && !isHeldOn(change, home)) this.#nodes.add(home)
  }

  rulesOut(change: Change): boolean {
    if (change.action === 'release' || change.action === 'set-status') return false
    if (change.action === 'set-device' && change.books && this.#nodes.has(change.status.nodeName)) return true
    const { namespace = '', name = '' } = change.action === 'put' ? change.wanted.metadata : change.object.metadata
    const { kind } = change.action === 'put' ? change.kind : change.object
    if (kind === 'Workload') return this.#usageRecords.has(addressOf({ namespace, name }))
    return (kind === 'GPUDevice' || kind === 'VirtualMachineInstance') && this.#namespaces.has(namespace)
  }
}
