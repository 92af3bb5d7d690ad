import { randomUUID } from 'node:crypto'
import { despiteConflicts, type StatusOf } from 'ebbtide'
import { ConditionUpdates, type Reason } from '../../api/conditions.ts'
import { meetsV1beta2 } from '../../api/contract.ts'
import { NutanixMachine, type NutanixMachineObject, type Placement } from '../../api/index.ts'
import type { Vm } from '../../clients/prism/models.ts'
import type { Failure } from '../../errors.ts'
import {
  boundVm,
  type CreateRecord,
  hasMarker,
  isInherited,
  OPERATION,
  type Operation,
  operationOf,
  PROVIDER_PREFIX,
  providerVm,
  RECORD,
  recordOf,
} from '../plan/record.ts'
import { inContractForm, PROVISIONED } from '../plan/status.ts'
import type { MachineContext } from '../uses.ts'

/** How long a finished task is given to show its effect, or its failure is left on show, before it is sent again. */
export const REPEAT_MS = 30_000
const SAVE_TRIES = 5

/** One run for one NutanixMachine: what is stored about it, and the only ways to change that. */
export class MachineRun {
  readonly c: MachineContext
  readonly conditions = new ConditionUpdates()
  readonly changes: StatusOf<typeof NutanixMachine> = {}
  readonly #machineName: string
  object: NutanixMachineObject

  constructor(c: MachineContext, object: NutanixMachineObject, machineName: string) {
    this.c = c
    this.object = object
    this.#machineName = machineName
  }

  get record(): CreateRecord | undefined {
    return recordOf(this.object.metadata)
  }

  get operation(): Operation | undefined {
    return operationOf(this.object.metadata)
  }

  get boundVm(): string | undefined {
    return boundVm(this.object)
  }

  get vmName(): string {
    return this.record?.vmName ?? this.#machineName
  }

  /** The record with nothing in flight. */
  restingRecord(): CreateRecord {
    const requestId = this.record?.requestId ?? randomUUID()
    return { version: 1, for: this.object.metadata.name, vmName: this.vmName, requestId }
  }

  /** What its VM may be called. Older releases of the Go provider named a VM after the NutanixMachine. */
  get vmNames(): string[] {
    return [...new Set([this.vmName, this.#machineName, this.object.metadata.name])]
  }

  /** Whether this machine's own records claim the VM. Another machine may have a stronger claim. */
  owns(vm: Vm): boolean {
    return hasMarker(vm, this.record) || (vm.extId === this.boundVm && this.vmNames.includes(vm.name))
  }

  since(time: string): number {
    return this.c.now().getTime() - Date.parse(time)
  }

  report(reason: Reason, message?: string): void {
    this.conditions.unmet(PROVISIONED, reason, message)
  }

  async save(): Promise<void> {
    const { status, metadata } = this.object
    const now = this.c.now()
    const next = { ...status, ...this.changes, ...this.conditions.appliedTo(status, now) }
    this.object = await this.c.saveStatus(this.object, inContractForm(next, Boolean(metadata.deletionTimestamp), now))
    // Only a stored status shows which contracts the CRD meets.
    if (!status && meetsV1beta2(this.object.status)) await this.save()
  }

  async fail({ reason, message }: Failure): Promise<void> {
    Object.assign(this.changes, { failureReason: 'CreateError', failureMessage: message })
    this.report(reason, message)
    await this.save()
    await this.c.event(this.object, { type: 'Warning', reason, message })
  }

  async patch(changes: { readonly metadata?: object; readonly spec?: object }): Promise<void> {
    this.object = await this.c.patch(this.object, changes)
  }

  /** `domain` goes into the spec with it, as under CAPX, so that the spec says where the VM was put. */
  saveRecord(record: CreateRecord, domain?: Placement): Promise<void> {
    // A merge patch would keep the `name` or `uuid` that the domain's cluster lacks.
    const spec = domain && { cluster: { name: null, uuid: null, ...domain.cluster }, subnet: domain.subnets }
    return this.patch({ metadata: this.#annotated(RECORD, record), ...(spec && { spec }) })
  }

  /** Stores what became of the create sent at `sentAt`. Only this run knows that, so a conflict must not lose it. */
  saveAnswer(sentAt: string, record: CreateRecord): Promise<void> {
    const mayRetry = async (): Promise<boolean> => {
      const current = await this.c.get(NutanixMachine, this.object.metadata.name)
      const stored = current && recordOf(current.metadata)
      if (!current || stored?.sentAt !== sentAt || stored.requestId !== record.requestId) return false
      this.object = current
      return true
    }
    return despiteConflicts(() => this.saveRecord(record), { maxTries: SAVE_TRIES, mayRetry })
  }

  saveOperation(kind: Operation['kind'], task: string): Promise<void> {
    const operation: Operation = { version: 1, kind, task, at: this.c.now().toISOString() }
    return this.patch({ metadata: this.#annotated(OPERATION, operation) })
  }

  /** From here on no create is sent. `status.vmUUID` follows when the status is next saved. */
  async bind(id: string): Promise<void> {
    if (providerVm(this.object) !== id || this.record?.sentAt || this.record?.task) {
      const metadata = this.#annotated(RECORD, this.restingRecord())
      await this.patch({ metadata, spec: { providerID: PROVIDER_PREFIX + id } })
    }
    this.changes.vmUUID = id
  }

  #annotated(name: string, value: object): object {
    const inherited = isInherited(this.object.metadata) ? { [RECORD]: null, [OPERATION]: null } : {}
    return { annotations: { ...inherited, [name]: JSON.stringify(value) } }
  }
}
