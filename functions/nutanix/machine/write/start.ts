import type { MachineFacts } from '../../api/capi.ts'
import type { Prism, Tagged } from '../../clients/prism/client.ts'
import { isPrismError } from '../../clients/prism/errors.ts'
import { addressesOf, type Vm } from '../../clients/prism/models.ts'
import { Failure, POLL_MS, RetryableError, WAIT_MS, type Wait } from '../../errors.ts'
import { hasMarker } from '../plan/record.ts'
import { ADDRESSED, PROJECT_ASSIGNED, PROVISIONED } from '../plan/status.ts'
import { refuseIfAnothers } from '../read/ownership.ts'
import { type MachineRun, REPEAT_MS } from './run.ts'

/** Powers on the bound VM and reports its addresses. `known` is that VM, if this run has read it and found it ours. */
export async function start(
  run: MachineRun,
  prism: Prism,
  machine: MachineFacts,
  id: string,
  known?: Tagged<Vm>,
): Promise<Wait> {
  const { operation } = run
  if (!known && prism.prefersLists && operation?.kind === 'powerOn' && run.object.status?.vmUUID === id) {
    if ((await prism.recentTasks()).some(({ extId }) => extId === operation.task)) return POLL_MS
    // A list can lag, so it is trusted only when it shows the VM as running.
    const listed = (await prism.vmsNamed(run.vmName)).find(({ extId }) => extId === id)
    if (listed?.powerState === 'ON' && listed.nics.length > 0 && run.owns(listed)) return publish(run, listed)
  }
  const vm = known ?? (await prism.vm(id))
  if (!vm) throw new RetryableError('VMNotFound', `the VM ${id} does not exist in Prism Central`)
  if (!run.owns(vm))
    throw new RetryableError('VMNameConflict', `the VM ${id} is named ${vm.name}, and is not this machine's`)
  if (!known && run.object.status?.vmUUID !== id) await refuseIfAnothers(run, vm)
  // A Machine with a provider id has run before, so whoever stopped its VM meant to.
  if (vm.powerState === 'ON' || machine.hasProviderId) return publish(run, vm)
  await run.bind(id)
  run.report('VMCreating')
  return powerOn(run, prism, vm)
}

async function powerOn(run: MachineRun, prism: Prism, vm: Tagged<Vm>): Promise<Wait> {
  const { operation } = run
  if (operation?.kind === 'powerOn') {
    const task = await prism.task(operation.task)
    if (task?.state === 'unfinished') return POLL_MS
    if (task?.state === 'succeeded' && run.since(operation.at) < REPEAT_MS) return WAIT_MS
    if (task?.state === 'failed') return failUnlessOn(prism, vm, `could not power on the VM: ${prism.errorOf(task)}`)
  }
  if ((await prism.recentTasksOn(vm.extId)).length > 0) return POLL_MS
  try {
    await run.saveOperation('powerOn', await prism.powerOn(vm))
    return POLL_MS
  } catch (error) {
    if (isPrismError(error, 'rejected')) return failUnlessOn(prism, vm, error.message)
    throw error
  }
}

/** An overlapping run may have got there first, with this run's request refused because of it. */
async function failUnlessOn(prism: Prism, { extId }: Vm, message: string): Promise<Wait> {
  const isBusy = (await prism.activeTasksOn(extId)).length > 0
  if (isBusy || (await prism.vm(extId))?.powerState === 'ON') return POLL_MS
  throw new Failure(message, 'FailedVMTask')
}

async function publish(run: MachineRun, vm: Vm): Promise<Wait> {
  await run.bind(vm.extId)
  run.conditions.met(PROVISIONED)
  // The run that found the project may have crashed before it set the condition.
  if (run.object.spec.project && hasMarker(vm, run.record)) run.conditions.met(PROJECT_ASSIGNED)
  const addresses = addressesOf(vm).map((address) => ({ type: 'InternalIP', address }))
  if (addresses.length === 0) {
    run.conditions.unmet(ADDRESSED, 'VMAddressesFailed', 'the VM has no IP address yet')
    return WAIT_MS
  }
  run.conditions.met(ADDRESSED)
  Object.assign(run.changes, { ready: true, addresses: [...addresses, { type: 'Hostname', address: vm.name }] })
  return undefined
}
