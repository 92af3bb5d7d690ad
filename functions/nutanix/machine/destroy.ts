import { messageOf } from 'ebbtide'
import type { MachineFacts } from '../capi.ts'
import { reasonOf } from '../conditions.ts'
import { isInterruption, RetryableError, WAIT_MS, type Wait } from '../faults.ts'
import type { Prism, Tagged } from '../prism/client.ts'
import { isTrouble } from '../prism/errors.ts'
import { type Vm, volumeGroupsOf } from '../prism/models.ts'
import { awaitRemains, outcomeOf } from './outcome.ts'
import { doubtAbout, type Home, isAnothers } from './ownership.ts'
import { type MachinePass, PROVISIONED, REPEAT_MS } from './pass.ts'
import { FIRST_SEEN, isUuid, marked } from './record.ts'

type Connect = () => Promise<Home & { readonly prism: Prism }>

/** Returns `undefined` only when Prism has shown that no VM of this machine is left, or can still appear. */
export async function destroy(pass: MachinePass, machine: MachineFacts | undefined, connect: Connect): Promise<Wait> {
  const shown = reasonOf(pass.object.status?.conditions, PROVISIONED)
  if (shown !== 'DeletionFailed' && shown !== 'VolumeGroupDetachFailed') pass.report('Deleting')
  try {
    return await findAndRemove(pass, machine, connect)
  } catch (error) {
    if (isInterruption(error) || mayHaveVm(pass, machine)) throw error
    pass.c.log.info({ error: messageOf(error) }, 'could not ask Prism Central, for a machine that never had a VM')
    return undefined
  }
}

/** A machine that never got as far as a create must not need Prism in order to go. */
function mayHaveVm({ record, boundVm, object }: MachinePass, machine: MachineFacts | undefined): boolean {
  if (record || boundVm || machine?.systemUuid) return true
  const { metadata, spec, status } = object
  if (metadata.annotations?.[FIRST_SEEN] !== undefined) return false
  return Boolean(spec.bootstrapRef || machine?.dataSecretName || status?.failureReason || status?.failureMessage)
}

async function findAndRemove(pass: MachinePass, machine: MachineFacts | undefined, connect: Connect): Promise<Wait> {
  const { record, boundVm } = pass
  const { prism, ...home } = await connect()
  const outcome = record && !boundVm ? await outcomeOf(pass, prism, record) : undefined
  if (outcome?.is === 'open') return WAIT_MS
  if (outcome?.is === 'made' && !(await isAnothers(pass, outcome.vm))) await pass.bind(outcome.vm.extId)

  // Before the search, so that an empty answer is known to be from after this time.
  const now = pass.c.now().getTime()
  const listed = new Set(record ? marked(await prism.vmsNamed(record.vmName), record).map(({ extId }) => extId) : [])
  // A create that failed may have left part of a VM.
  const noted = outcome?.is === 'failed' ? outcome.task.vmId : undefined
  // A recovery or a migration gives a VM a new id, which its Node then reports.
  const reported = isUuid(machine?.systemUuid) ? machine.systemUuid : undefined
  for (const id of new Set([reported, pass.boundVm, noted, ...listed])) {
    const vm = id ? await prism.vm(id) : undefined
    if (!vm) continue
    if (pass.owns(vm) || (id === reported && pass.vmNames.includes(vm.name))) {
      if (!(await isAnothers(pass, vm))) return remove(pass, prism, vm)
      listed.delete(vm.extId)
    } else if (id === pass.boundVm) {
      const message = `the VM ${id} is named ${vm.name}, and is not this machine's: it will not be deleted`
      throw new RetryableError('DeletionFailed', message)
    }
  }
  // The list and the read disagree, and either may be the one that lags.
  if (listed.size > 0) return WAIT_MS
  if (record && outcome?.is === 'failed') return awaitRemains(pass, record, now)
  return pass.operation?.kind === 'delete' ? undefined : removeUnrecorded(pass, prism, home)
}

/** CAPX may have made a VM and not stored its id. Or the id has changed, of a VM that has no marker or has lost it. */
async function removeUnrecorded(pass: MachinePass, prism: Prism, home: Home): Promise<Wait> {
  for (const name of pass.vmNames) {
    const [first, ...others] = await prism.vmsNamed(name)
    if (!first) continue
    const doubt = await doubtAbout(pass, prism, home, [first, ...others])
    if (doubt) {
      const ids = [first, ...others].map(({ extId }) => extId).join(', ')
      const message = `the VM ${name} (${ids}) is not known to be this machine's, as ${doubt}, and is left as it is`
      await pass.c.event(pass.object, { type: 'Warning', reason: 'VMLeft', message })
      continue
    }
    // Stored first, so that later runs follow this VM by its id until it has gone.
    pass.changes.vmUUID = first.extId
    await pass.save()
    const vm = await prism.vm(first.extId)
    return vm ? remove(pass, prism, vm) : WAIT_MS
  }
  return undefined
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
    throw isInterruption(error)
      ? error
      : new RetryableError('VolumeGroupDetachFailed', messageOf(error), { cause: error })
  }
  await pass.saveOperation('detach', task)
  return REPEAT_MS
}
