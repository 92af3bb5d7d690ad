import { isDeepStrictEqual } from 'node:util'
import { groupBy, setCondition } from 'ebbtide'
import type { Device, DeviceStatus } from '../../api/gpu.ts'
import type { Vmi } from '../../api/kubevirt.ts'
import type { OrderRules, Refusal } from '../model/budgets.ts'
import { isDeleted, isHeld, isHeldOn, isReleased, oldestFirst, vmiOf } from '../model/device.ts'
import { Holdings } from '../model/holdings.ts'
import { setNamer } from '../model/machines.ts'
import { addressOf } from '../names.ts'
import { Capacity } from './capacity.ts'
import type { Change } from './change.ts'
import type { Snapshot } from './snapshot.ts'
import { Timers } from './timers.ts'

const WAITING = 'Waiting'

/** The snapshot as the steps of a pass have changed it so far, and the writes that would make it so. */
export class PassState {
  readonly snapshot: Snapshot
  readonly timers: Timers
  readonly holdings: Holdings
  readonly capacity: Capacity
  readonly rules: OrderRules
  readonly changes: Change[] = []
  readonly attachedSince = new Map<string, number>()
  /** By address, oldest first. */
  readonly #devices: Map<string, Device>
  readonly #setOf: (device: string) => string

  constructor(snapshot: Snapshot, now: number) {
    const devices = snapshot.devices.filter((device) => !isReleased(device)).sort(oldestFirst)
    this.snapshot = { ...snapshot, devices }
    this.timers = new Timers(now)
    this.holdings = new Holdings(this.snapshot)
    this.capacity = new Capacity(this.snapshot, this.holdings, this.timers)
    this.rules = { ...snapshot, holdings: this.holdings }
    this.#devices = new Map(devices.map((device) => [addressOf(device.metadata), device]))
    this.#setOf = setNamer(snapshot.machines)
  }

  get date(): Date {
    return new Date(this.timers.now)
  }

  /** Oldest first, as they are now. */
  devices(): Device[] {
    return [...this.#devices.values()]
  }

  device(namespace: string, name: string): Device | undefined {
    return this.#devices.get(addressOf({ namespace, name }))
  }

  /** The given devices, grouped by the set that each belongs to. */
  setsOf(devices: readonly Device[]): Device[][] {
    return [...groupBy(devices, ({ metadata }) => this.#setOf(addressOf(metadata))).values()]
  }

  vmiOf(device: Device): Vmi | undefined {
    return vmiOf(device, this.snapshot.vmis)
  }

  /** Sets fields of a device's status. `undefined` removes one. */
  update(given: Device, fields: DeviceStatus): void {
    const device = this.#current(given)
    const merged = Object.entries({ ...device.status, ...fields }).filter(([, value]) => value !== undefined)
    const status: DeviceStatus = Object.fromEntries(merged)
    if (isDeepStrictEqual(status, device.status ?? {})) return
    const books = isHeld({ status }) && !isHeldOn(device, status.nodeName)
    const last = this.changes.at(-1)
    const isSameWrite = last?.action === 'set-device' && last.object.metadata.uid === device.metadata.uid
    if (isSameWrite) this.changes[this.changes.length - 1] = { ...last, status, books: books || last.books }
    else this.changes.push({ action: 'set-device', object: device, status, books })
    this.#replace(device, { ...device, status })
  }

  /** Sets the condition `Waiting`, or with no cause removes it. */
  wait(given: Device, cause: Refusal | undefined, fields: DeviceStatus = {}): void {
    const { status, metadata } = this.#current(given)
    const update = cause && { ...cause, type: WAITING, status: true, observedGeneration: metadata.generation }
    const list = update
      ? setCondition(status?.conditions, update, this.date)
      : status?.conditions?.filter(({ type }) => type !== WAITING)
    this.update(given, { ...fields, conditions: list?.length === 0 && status?.conditions?.length ? undefined : list })
  }

  isWaiting(device: Device): boolean {
    return this.#current(device).status?.conditions?.some(({ type }) => type === WAITING) ?? false
  }

  setMetadata(given: Device, metadata: Pick<Device['metadata'], 'finalizers' | 'ownerReferences'>): void {
    const device = this.#current(given)
    this.changes.push({ action: 'set-metadata', object: device, metadata })
    this.#replace(device, { ...device, metadata: { ...device.metadata, ...metadata } })
  }

  /** Marks a device for deletion. It keeps its GPUs until it is released. */
  delete(given: Device): void {
    const device = this.#current(given)
    if (isDeleted(device)) return
    this.changes.push({ action: 'delete', object: device })
    this.#replace(device, { ...device, metadata: { ...device.metadata, deletionTimestamp: this.date.toISOString() } })
  }

  forget(device: Device): void {
    this.#replace(this.#current(device), undefined)
  }

  /** Would this device's node have room for it, were it held there again? */
  fitsAgain(device: Device): boolean {
    const [node, resource] = [device.status?.nodeName ?? '', this.holdings.resourceOf(device) ?? '']
    // While the device is Lost, its Pod's units count as direct requests, so count it as held for a moment to find out.
    const held: Device = { ...device, status: { ...device.status, phase: 'Attached' } }
    this.#replace(device, held)
    const fits = this.capacity.room(node, resource) >= 0
    this.#replace(held, device)
    return fits
  }

  #current(device: Device): Device {
    return this.#devices.get(addressOf(device.metadata)) ?? device
  }

  #replace(before: Device, after: Device | undefined): void {
    this.holdings.count(before, -1)
    if (after) this.holdings.count(after, 1)
    if (after) this.#devices.set(addressOf(before.metadata), after)
    else this.#devices.delete(addressOf(before.metadata))
    for (const node of new Set([before.status?.nodeName, after?.status?.nodeName]))
      if (node) this.capacity.refresh(node)
  }
}
