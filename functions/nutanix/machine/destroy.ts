import { messageOf } from 'ebbtide'
import { reasonOf } from '../conditions.ts'
import { isInterruption, Setback, WAIT_MS, type Wait } from '../faults.ts'
import type { Prism, Tagged } from '../prism/client.ts'
import { isTrouble } from '../prism/errors.ts'
import { type Vm, volumeGroupsOf } from '../prism/models.ts'
import { outcomeOf } from './outcome.ts'
import { type MachinePass, PROVISIONED, REPEAT_MS } from './pass.ts'
import { type CreateRecord, marked } from './record.ts'

/** Returns no wait only when Prism has shown that no VM of this machine is left, or can still appear. */
export async function destroy(pass: MachinePass, connect: () => Promise<Prism>): Promise<Wait> {
  const { record, boundVm } = pass
  if (!boundVm && !record?.sentAt && !record?.task) return undefined
  const shown = reasonOf(pass.object.status?.conditions, PROVISIONED)
  if (shown !== 'DeletionFailed' && shown !== 'VolumeGroupDetachFailed') pass.report('Deleting')
  const prism = await connect()
  const outcome = record && !boundVm ? await outcomeOf(pass, prism, record) : undefined
  if (outcome?.is === 'open') return WAIT_MS
  if (outcome?.is === 'made') await pass.bind(outcome.vm.extId)

  // Before the search, so that an empty answer is known to be from after this time.
  const now = pass.c.now().getTime()
  const listed = record ? marked(await prism.vmsNamed(record.vmName), record).map(({ extId }) => extId) : []
  // A create that failed may have left part of a VM.
  const noted = outcome?.is === 'failed' ? outcome.task.vmId : undefined
  for (const id of new Set([pass.boundVm, noted, ...listed])) {
    const vm = id ? await prism.vm(id) : undefined
    if (vm && pass.owns(vm)) return remove(pass, prism, vm)
    if (vm && id === pass.boundVm) {
      const message = `the VM ${id} is named ${vm.name}, and is not this machine's: it will not be deleted`
      throw new Setback('DeletionFailed', message)
    }
  }
  // The list and the read disagree, and either may be the one that lags.
  if (listed.length > 0) return WAIT_MS
  return record && outcome?.is === 'failed' ? awaitRemains(pass, record, now) : undefined
}

/** What a failed create left takes as long to show as a whole VM does. */
async function awaitRemains(pass: MachinePass, record: CreateRecord, searchedAt: number): Promise<Wait> {
  if (record.quietAt) return searchedAt - Date.parse(record.quietAt) < pass.c.settings.settleMs ? WAIT_MS : undefined
  await pass.saveRecord({ ...record, quietAt: pass.c.now().toISOString() })
  return WAIT_MS
}

async function remove(pass: MachinePass, prism: Prism, vm: Tagged<Vm>): Promise<number> {
  const { operation } = pass
  const restMs = operation ? REPEAT_MS - pass.since(operation.at) : 0
  if (operation && operation.kind !== 'powerOn') {
    const task = await prism.task(operation.task)
    if (task?.state === 'unfinished') return WAIT_MS
    if (task?.state === 'failed') {
      pass.report(operation.kind === 'detach' ? 'VolumeGroupDetachFailed' : 'DeletionFailed', prism.errorOf(task))
      if (restMs > 0) return restMs
    }
  }
  if ((await prism.activeTasksOn(vm.extId)).length > 0) return WAIT_MS
  const groups = volumeGroupsOf(vm)
  if (groups.length > 0) return operation?.kind === 'detach' && restMs > 0 ? restMs : detach(pass, prism, vm, groups)
  try {
    await pass.saveOperation('delete', await prism.deleteVm(vm))
    pass.c.log.info({ vm: vm.name, id: vm.extId }, 'asked for the VM to be deleted')
  } catch (error) {
    if (!isTrouble(error, 'missing')) throw error
  }
  return WAIT_MS
}

/** Volume groups hold the workloads' data. They are detached, and never deleted. */
async function detach(pass: MachinePass, prism: Prism, vm: Vm, groups: readonly string[]): Promise<number> {
  let task = ''
  try {
    for (const group of groups) task = await prism.detach(group, vm)
  } catch (error) {
    throw isInterruption(error) ? error : new Setback('VolumeGroupDetachFailed', messageOf(error), { cause: error })
  }
  await pass.saveOperation('detach', task)
  return REPEAT_MS
}
