import { ApiError, type ContextOf, isConflict, type KubeObject, messageOf, PermanentError } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import { type Device, GPUClass, GPUDevice, GPUNode } from '../../api/gpu.ts'
import { VirtualMachineInstance } from '../../api/kubevirt.ts'
import { Workload, WorkloadMonitor } from '../../api/workloads.ts'
import { isNamespaceGoing } from '../../util/batch.ts'
import type { Change, DeviceChange } from '../plan/change.ts'
import type { Plan } from '../plan/index.ts'
import { FailedWrites } from './failed-writes.ts'
import type { SharedRecord } from './record.ts'

/*
 * Why no GPU is booked twice. A Lease cannot stop a write that is already on its way, so before a pass books a device
 * it announces that in the shared record, by compare-and-swap on the version that it read before it read the devices.
 * Of two passes that overlap, one fails there. A later pass finds each announced booking in one of two states. If the
 * device's version has moved on, the write has landed, and is seen, or never can. If not, the write may yet land, and
 * the later pass voids it by touching the device before it books anything itself.
 */

export const WRITES = {
  create: [Workload, WorkloadMonitor, ConfigMap],
  patch: [GPUClass, GPUDevice, Workload, WorkloadMonitor, ConfigMap],
  delete: [GPUDevice, VirtualMachineInstance, Workload, WorkloadMonitor],
  status: [GPUClass, GPUDevice, GPUNode],
} as const

export type Writing = Pick<
  ContextOf<{ reads: typeof WRITES.create; writes: typeof WRITES }>,
  'createOrPatch' | 'create' | 'patch' | 'delete' | 'saveStatus' | 'event' | 'log'
>

export interface Written {
  readonly errors: readonly unknown[]
  /** Another pass should run at once. */
  readonly isUnfinished: boolean
  /** A write must be retried, even if no error was reported for it. */
  readonly hasFailedWrite: boolean
}

/** A label, as a tenant could fill the annotations to their size limit. */
const FENCE_LABEL = 'ebbtide.dev/voided-booking'
/** After this many, the pass starts again, so that a waiting VMI is answered in time even during a flood of orders. */
const MOST_CHANGES = 300

/** Makes the writes of one pass. */
export class PassWriter {
  readonly #c: Writing
  readonly #plan: Plan
  readonly #record: SharedRecord | undefined
  /** What this pass's writes have made of each object, by UID. */
  readonly #latest = new Map<string, KubeObject>()
  #announced: ReadonlyMap<string, string> = new Map()
  /** The bookings that got no answer, and may yet land. */
  readonly #inDoubt = new Map<string, string>()
  readonly #errors: unknown[] = []
  #holdsRecord = true
  #hasFailedWrite = false

  /** @param record Absent while GPUs are disabled, when nothing is booked. */
  constructor(c: Writing, plan: Plan, record: SharedRecord | undefined) {
    this.#c = c
    this.#plan = plan
    this.#record = record
  }

  /** @param devices As in the snapshot. */
  async writeAll(devices: readonly Device[]): Promise<Written> {
    const failedWrites = new FailedWrites()
    let [made, isUnfinished] = [0, false]
    await this.#onRecord(() => this.#prepare(devices))
    for (const [index, change] of this.#plan.changes.entries()) {
      if (made === MOST_CHANGES) {
        isUnfinished = true
        break
      }
      if (failedWrites.rulesOut(change) || !(await this.#attempt(change, index))) failedWrites.note(change)
      else {
        made++
        // The next pass uses what a release or a changed device frees, and our own writes do not trigger one.
        isUnfinished ||= change.action === 'release' || change.action === 'set-device'
      }
    }
    // A device whose booking was refused may also refuse the write that voids it, which would stop every later pass.
    if (this.#hasFailedWrite) await this.#onRecord(() => this.#saveBookings(new Map()))
    return { errors: this.#errors, isUnfinished, hasFailedWrite: this.#hasFailedWrite }
  }

  async #attempt(change: Change, index: number): Promise<boolean> {
    const booking = change.action === 'set-device' && change.books ? change : undefined
    if (booking) await this.#onRecord(() => this.#announce(booking, index))
    if (!this.#holdsRecord && change.action !== 'release') return false
    try {
      await this.#write(change)
      return true
    } catch (error) {
      this.#hasFailedWrite = true
      if (booking && !isConflict(error) && !isRefusal(error)) {
        const { uid, resourceVersion } = this.#current(booking.object).metadata
        this.#inDoubt.set(uid, resourceVersion)
      }
      await this.#report(change, error)
      return false
    }
  }

  /** A tenant's object that cannot be written is tried again in each pass. Failing the run would delay everyone's timers. */
  async #report(change: Change, error: unknown): Promise<void> {
    const { metadata } = change.action === 'put' ? change.wanted : change.object
    const { kind } = change.action === 'put' ? change.kind : change.object
    if (!isRefusal(error) || !metadata.namespace || kind === 'ConfigMap') return void this.#errors.push(error)
    const message = messageOf(error)
    this.#c.log.warn({ error: message }, `could not write ${kind} ${metadata.namespace}/${metadata.name}`)
    if (change.object) await this.#c.event(change.object, { type: 'Warning', reason: 'WriteRefused', message })
  }

  /** If a write of the shared record fails, another pass may be booking, so this one goes on only to release. */
  async #onRecord(work: () => Promise<void>): Promise<void> {
    if (!this.#holdsRecord) return
    await work().catch((error: unknown) => {
      this.#errors.push(error)
      this.#holdsRecord = false
    })
  }

  async #prepare(devices: readonly Device[]): Promise<void> {
    for (const device of devices) {
      const { uid, resourceVersion, labels } = device.metadata
      if (this.#record?.loaded.bookings.get(uid) !== resourceVersion) continue
      const mark = labels?.[FENCE_LABEL] === resourceVersion ? null : resourceVersion
      this.#keep(await this.#c.patch(device, { metadata: { labels: { [FENCE_LABEL]: mark } } }))
    }
    await this.#saveBookings(new Map())
  }

  async #announce({ object }: DeviceChange, from: number): Promise<void> {
    const { uid, resourceVersion } = this.#current(object).metadata
    if (this.#announced.get(uid) === resourceVersion) return
    const coming = this.#plan.changes
      .slice(from, from + MOST_CHANGES)
      .flatMap((change) =>
        change.action === 'set-device' && change.books ? this.#current(change.object).metadata : [],
      )
    await this.#saveBookings(new Map(coming.map((metadata) => [metadata.uid, metadata.resourceVersion])))
  }

  async #saveBookings(coming: ReadonlyMap<string, string>): Promise<void> {
    await this.#record?.save(this.#c, { ...this.#plan, bookings: new Map([...coming, ...this.#inDoubt]) })
    this.#announced = coming
  }

  async #write(change: Change): Promise<void> {
    const c = this.#c
    switch (change.action) {
      case 'set-device':
        return this.#keep(await c.saveStatus(this.#current(change.object), change.status))
      case 'set-status':
        return this.#keep(await c.saveStatus(this.#current(change.object), change.status))
      case 'set-metadata':
        return this.#keep(await c.patch(this.#current(change.object), { metadata: change.metadata }))
      case 'put':
        return this.#put(change)
      case 'delete':
        // Conditional, as a VMI that has changed may have been scheduled. The change triggers the binder again.
        return c.delete(this.#current(change.object)).catch((error: unknown) => {
          if (!isConflict(error) || change.object.kind !== 'VirtualMachineInstance') throw error
        })
      case 'release': {
        if (change.record) await c.delete(change.record)
        const object = this.#current(change.object)
        const finalizers = object.metadata.finalizers?.filter((name) => name !== change.finalizer)
        return this.#keep(await c.patch(object, { metadata: { finalizers } }))
      }
    }
  }

  async #put({ kind, wanted, object }: Extract<Change, { action: 'put' }>): Promise<void> {
    const { metadata, ...fields } = wanted
    const { namespace, name } = metadata
    try {
      // One that was not listed is looked for by name, as it may only have lost the label by which it is listed.
      await this.#c.createOrPatch(kind, { namespace, name }, { stored: object }, (copy) => {
        Object.assign(copy, fields)
        Object.assign(copy.metadata, metadata)
      })
    } catch (error) {
      if (!isNamespaceGoing(error)) throw error
    }
  }

  #current<T extends KubeObject>(object: T): T {
    return (this.#latest.get(object.metadata.uid) as T | undefined) ?? object
  }

  #keep(object: KubeObject): void {
    this.#latest.set(object.metadata.uid, object)
  }
}

/** The write was not made, and the cause lies with the object. */
function isRefusal(error: unknown): boolean {
  if (!(error instanceof ApiError)) return error instanceof PermanentError && error.reason === 'InvalidObject'
  return [400, 403, 413, 422].includes(error.status) || /request is too large|larger than max/.test(error.message)
}
