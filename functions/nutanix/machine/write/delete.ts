import { messageOf } from 'ebbtide'
import type { MachineFacts } from '../../api/capi.ts'
import { reasonOf } from '../../api/conditions.ts'
import type { Prism, Tagged } from '../../clients/prism/client.ts'
import { isPrismError } from '../../clients/prism/errors.ts'
import { type Vm, volumeGroupsOf } from '../../clients/prism/models.ts'
import { isInterruption, RetryableError, WAIT_MS, type Wait } from '../../errors.ts'
import { FIRST_SEEN, isUuid, marked } from '../plan/record.ts'
import { PROVISIONED } from '../plan/status.ts'
import { isAnothers, reasonNotToAdopt } from '../read/ownership.ts'
import type { ParentCluster } from '../read/related.ts'
import { awaitRemains, outcomeOf } from './outcome.ts'
import { type MachineRun, REPEAT_MS } from './run.ts'

type Connect = () => Promise<ParentCluster & { readonly prism: Prism }>

/** Returns `undefined` only when Prism has shown that no VM of this machine is left, or can still appear. */
export async function deleteVm(run: MachineRun, machine: MachineFacts | undefined, connect: Connect): Promise<Wait> {
  const shown = reasonOf(run.object.status, PROVISIONED)
  if (shown !== 'DeletionFailed' && shown !== 'VolumeGroupDetachFailed') run.report('Deleting')
  try {
    return await findAndRemove(run, machine, connect)
  } catch (error) {
    if (isInterruption(error) || mayHaveVm(run, machine)) throw error
    run.c.log.info({ error: messageOf(error) }, 'could not ask Prism Central, for a machine that never had a VM')
    return undefined
  }
}

/** A machine that never got as far as a create must not need Prism in order to go. */
function mayHaveVm({ record, boundVm, object }: MachineRun, machine: MachineFacts | undefined): boolean {
  if (record || boundVm || machine?.systemUuid) return true
  const { metadata, spec, status } = object
  if (metadata.annotations?.[FIRST_SEEN] !== undefined) return false
  return Boolean(spec.bootstrapRef || machine?.dataSecretName || status?.failureReason || status?.failureMessage)
}

async function findAndRemove(run: MachineRun, machine: MachineFacts | undefined, connect: Connect): Promise<Wait> {
  const { record, boundVm } = run
  const { prism, ...parent } = await connect()
  const outcome = record && !boundVm ? await outcomeOf(run, prism, record) : undefined
  if (outcome?.is === 'open') return WAIT_MS
  if (outcome?.is === 'made' && !(await isAnothers(run, outcome.vm))) await run.bind(outcome.vm.extId)

  // Before the search, so that an empty answer is known to be from after this time.
  const now = run.c.now().getTime()
  const listed = new Set(record ? marked(await prism.vmsNamed(record.vmName), record).map(({ extId }) => extId) : [])
  // A create that failed may have left part of a VM.
  const noted = outcome?.is === 'failed' ? outcome.task.vmId : undefined
  // A recovery or a migration gives a VM a new id, which its Node then reports.
  const reported = isUuid(machine?.systemUuid) ? machine.systemUuid : undefined
  for (const id of new Set([reported, run.boundVm, noted, ...listed])) {
    const vm = id ? await prism.vm(id) : undefined
    if (!vm) continue
    if (run.owns(vm) || (id === reported && run.vmNames.includes(vm.name))) {
      if (!(await isAnothers(run, vm))) return remove(run, prism, vm)
      listed.delete(vm.extId)
    } else if (id === run.boundVm) {
      const message = `the VM ${id} is named ${vm.name}, and is not this machine's: it will not be deleted`
      throw new RetryableError('DeletionFailed', message)
    }
  }
  // The list and the read disagree, and either may be the one that lags.
  if (listed.size > 0) return WAIT_MS
  if (record && outcome?.is === 'failed') return awaitRemains(run, record, now)
  return run.operation?.kind === 'delete' ? undefined : removeUnrecorded(run, prism, parent)
}

/** CAPX may have made a VM and not stored its id. Or the id has changed, of a VM that has no marker or has lost it. */
async function removeUnrecorded(run: MachineRun, prism: Prism, parent: ParentCluster): Promise<Wait> {
  for (const name of run.vmNames) {
    const [first, ...others] = await prism.vmsNamed(name)
    if (!first) continue
    const reason = await reasonNotToAdopt(run, prism, parent, [first, ...others])
    if (reason) {
      const ids = [first, ...others].map(({ extId }) => extId).join(', ')
      const message = `the VM ${name} (${ids}) is not known to be this machine's, as ${reason}, and is left as it is`
      await run.c.event(run.object, { type: 'Warning', reason: 'VMLeft', message })
      continue
    }
    // Stored first, so that later runs follow this VM by its id until it has gone.
    run.changes.vmUUID = first.extId
    await run.save()
    const vm = await prism.vm(first.extId)
    return vm ? remove(run, prism, vm) : WAIT_MS
  }
  return undefined
}

async function remove(run: MachineRun, prism: Prism, vm: Tagged<Vm>): Promise<number> {
  const { operation } = run
  const restMs = operation ? REPEAT_MS - run.since(operation.at) : 0
  if (operation && operation.kind !== 'powerOn') {
    const task = await prism.task(operation.task)
    if (task?.state === 'unfinished') return WAIT_MS
    if (task?.state === 'failed') {
      run.report(operation.kind === 'detach' ? 'VolumeGroupDetachFailed' : 'DeletionFailed', prism.errorOf(task))
      if (restMs > 0) return restMs
    }
  }
  if ((await prism.activeTasksOn(vm.extId)).length > 0) return WAIT_MS
  const groups = volumeGroupsOf(vm)
  if (groups.length > 0) return operation?.kind === 'detach' && restMs > 0 ? restMs : detach(run, prism, vm, groups)
  try {
    await run.saveOperation('delete', await prism.deleteVm(vm))
    run.c.log.info({ vm: vm.name, id: vm.extId }, 'asked for the VM to be deleted')
  } catch (error) {
    if (!isPrismError(error, 'missing')) throw error
  }
  return WAIT_MS
}

/** Volume groups hold the workloads' data. They are detached, and never deleted. */
async function detach(run: MachineRun, prism: Prism, vm: Vm, groups: readonly string[]): Promise<number> {
  let task = ''
  try {
    for (const group of groups) task = await prism.detach(group, vm)
  } catch (error) {
    throw isInterruption(error)
      ? error
      : new RetryableError('VolumeGroupDetachFailed', messageOf(error), { cause: error })
  }
  await run.saveOperation('detach', task)
  return REPEAT_MS
}
