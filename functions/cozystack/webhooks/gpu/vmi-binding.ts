import { randomUUID } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { type ContextOf, isConflict, messageOf, PermanentError, timestamp } from 'ebbtide'
import { type BindRequest, type Device, GPUDevice } from '../../api/gpu.ts'
import type { VirtualMachineInstance } from '../../api/kubevirt.ts'
import { commonNode } from '../../gpu/model/device.ts'
import { TEMPLATE_LABEL } from '../../gpu/names.ts'
import { gpuSettings } from '../../gpu/settings.ts'
import { type Member, unavailability } from './vmi-members.ts'

export const bindingUses = {
  reads: [GPUDevice],
  writes: { create: [GPUDevice], delete: [GPUDevice], status: [GPUDevice] },
  settings: gpuSettings,
}

type Binding = ContextOf<typeof bindingUses, typeof VirtualMachineInstance, 'admission'>

const POLL_MS = 100
/** The API server calls again when a later webhook changes the VMI, and gives a request a minute in all. */
const SAME_ADMISSION_MS = 60_000

/** Asks the binder, through the devices' status, to gather one VMI's devices on a node. */
export class VmiBinding {
  readonly #c: Binding
  readonly #members: readonly Member[]
  readonly #request: BindRequest
  /** The UIDs of the templates that this admission created, and the names of the devices that it attached. */
  readonly #created = new Set<string>()
  readonly #attached = new Set<string>()

  constructor(c: Binding, vmi: string, members: readonly Member[]) {
    this.#c = c
    this.#members = members
    this.#request = { id: randomUUID(), vmi, devices: members.map(({ name }) => name), requestedAt: timestamp(c.now()) }
  }

  /** On a refusal or an error, it takes back what it wrote. */
  async bind(giveUp: AbortSignal): Promise<void> {
    if (this.#isBoundAlready()) return
    try {
      for (const { name, spec } of this.#members.filter(({ stored }) => !stored)) {
        if (giveUp.aborted) throw refusal(`there was no time left to create GPUDevice ${name}`)
        const template = await this.#c.create(GPUDevice, {
          metadata: { name, labels: { [TEMPLATE_LABEL]: 'true' } },
          spec,
        })
        this.#created.add(template.metadata.uid)
      }
      while (!(await this.#isAnswered())) {
        if (giveUp.aborted)
          throw refusal(`the GPU binder did not answer in time for ${this.#request.devices.join(', ')}`)
        await delay(POLL_MS, undefined, { signal: this.#c.signal })
      }
    } catch (error) {
      await this.#undo()
      throw error
    }
  }

  #isBoundAlready(): boolean {
    const { vmi, devices } = this.#request
    const stored = this.#members.flatMap((member) => member.stored ?? [])
    // An `Attached` device belongs to an earlier VMI of this name, and is detached as soon as that one is gone.
    const isRecent = ({ status }: Device): boolean =>
      status?.phase === 'Bound' &&
      status.attachedTo?.vmi === vmi &&
      status.bindRequest?.vmi === vmi &&
      status.bindRequest.result === 'Succeeded' &&
      isDeepStrictEqual(status.bindRequest.devices, devices) &&
      this.#c.now().getTime() - Date.parse(status.bindRequest.requestedAt) < SAME_ADMISSION_MS
    return stored.length === devices.length && commonNode(stored) !== undefined && stored.every(isRecent)
  }

  async #isAnswered(): Promise<boolean> {
    const devices: Device[] = []
    for (const { name } of this.#members) devices.push(await this.#carryingRequest(name))
    const answers = devices.map(({ status }) => status?.bindRequest)
    const refused = answers.find((answer) => answer?.result === 'Refused')
    if (refused) throw refusal(refused.message ?? `the GPU binder refused ${this.#request.devices.join(', ')}`)
    if (!answers.every((answer) => answer?.result)) return false
    if (commonNode(devices) === undefined) throw refusal(`${this.#request.devices.join(', ')} are not held on one node`)
    return true
  }

  /** Checked on every poll: when a VM restarts, the binder may clear the request with the old VMI's attachment. */
  async #carryingRequest(name: string): Promise<Device> {
    const { id, vmi } = this.#request
    for (;;) {
      const device = await this.#c.get(GPUDevice, name)
      const fault = device ? unavailability(device, vmi) : 'it is gone'
      if (fault || !device) throw refusal(`GPUDevice ${name}: ${fault}`)
      if (device.status?.bindRequest?.id === id) return device
      // Recorded before the write, which may succeed even if its response is lost.
      if (!device.status?.attachedTo) this.#attached.add(name)
      const status = { ...device.status, attachedTo: { vmi }, bindRequest: this.#request }
      const saved = await this.#c.saveStatus(device, status).catch(undefinedOnConflict)
      if (saved) return saved
    }
  }

  async #undo(): Promise<void> {
    const undone = this.#members.map(async ({ name }) => {
      while (!(await this.#undoOne(name).then(() => true, undefinedOnConflict)));
    })
    for (const result of await Promise.allSettled(undone)) {
      if (result.status === 'rejected')
        this.#c.log.warn(
          { error: messageOf(result.reason) },
          'could not undo an attachment; the binder will after its grace',
        )
    }
  }

  async #undoOne(name: string): Promise<void> {
    let device = await this.#c.get(GPUDevice, name)
    // Leave a device that another admission has since claimed.
    if (device?.status?.bindRequest?.id === this.#request.id) {
      const attachedTo = this.#attached.has(name) ? undefined : device.status.attachedTo
      device = await this.#c.saveStatus(device, { ...device.status, attachedTo, bindRequest: undefined })
    }
    if (device && this.#created.has(device.metadata.uid) && !device.status?.bindRequest) await this.#c.delete(device)
  }
}

function refusal(message: string): PermanentError {
  return new PermanentError('Refused', message)
}

function undefinedOnConflict(error: unknown): undefined {
  if (isConflict(error)) return undefined
  throw error
}
