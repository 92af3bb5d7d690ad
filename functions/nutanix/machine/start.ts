import type { MachineFacts } from '../capi.ts'
import { Failure, POLL_MS, RetryableError, WAIT_MS, type Wait } from '../faults.ts'
import type { Prism, Tagged } from '../prism/client.ts'
import { isTrouble } from '../prism/errors.ts'
import { addressesOf, type Vm } from '../prism/models.ts'
import { refuseIfAnothers } from './ownership.ts'
import { type MachinePass, PROJECT_ASSIGNED, PROVISIONED, REPEAT_MS } from './pass.ts'
import { hasMarker } from './record.ts'

const ADDRESSED = 'VMAddressesAssigned'

/** Powers on the bound VM and reports its addresses. `known` is that VM, if this run has read it and found it ours. */
export async function start(
  pass: MachinePass,
  prism: Prism,
  machine: MachineFacts,
  id: string,
  known?: Tagged<Vm>,
): Promise<Wait> {
  const { operation } = pass
  if (!known && prism.prefersLists && operation?.kind === 'powerOn' && pass.object.status?.vmUUID === id) {
    if ((await prism.recentTasks()).some(({ extId }) => extId === operation.task)) return POLL_MS
    // A list can lag, so it is trusted only when it shows the VM as running.
    const listed = (await prism.vmsNamed(pass.vmName)).find(({ extId }) => extId === id)
    if (listed?.powerState === 'ON' && listed.nics.length > 0 && pass.owns(listed)) return publish(pass, listed)
  }
  const vm = known ?? (await prism.vm(id))
  if (!vm) throw new RetryableError('VMNotFound', `the VM ${id} does not exist in Prism Central`)
  if (!pass.owns(vm))
    throw new RetryableError('VMNameConflict', `the VM ${id} is named ${vm.name}, and is not this machine's`)
  if (!known && pass.object.status?.vmUUID !== id) await refuseIfAnothers(pass, vm)
  // A Machine with a provider id has run before, so whoever stopped its VM meant to.
  if (vm.powerState === 'ON' || machine.hasProviderId) return publish(pass, vm)
  await pass.bind(id)
  pass.report('VMCreating')
  return powerOn(pass, prism, vm)
}

async function powerOn(pass: MachinePass, prism: Prism, vm: Tagged<Vm>): Promise<Wait> {
  const { operation } = pass
  if (operation?.kind === 'powerOn') {
    const task = await prism.task(operation.task)
    if (task?.state === 'unfinished') return POLL_MS
    if (task?.state === 'succeeded' && pass.since(operation.at) < REPEAT_MS) return WAIT_MS
    if (task?.state === 'failed') return failUnlessOn(prism, vm, `could not power on the VM: ${prism.errorOf(task)}`)
  }
  if ((await prism.recentTasksOn(vm.extId)).length > 0) return POLL_MS
  try {
    await pass.saveOperation('powerOn', await prism.powerOn(vm))
    return POLL_MS
  } catch (error) {
    if (isTrouble(error, 'rejected')) return failUnlessOn(prism, vm, error.message)
    throw error
  }
}

/** An overlapping run may have got there first, with this run's request refused because of it. */
async function failUnlessOn(prism: Prism, { extId }: Vm, message: string): Promise<Wait> {
  const isBusy = (await prism.activeTasksOn(extId)).length > 0
  if (isBusy || (await prism.vm(extId))?.powerState === 'ON') return POLL_MS
  throw new Failure(message, 'FailedVMTask')
}

async function publish(pass: MachinePass, vm: Vm): Promise<Wait> {
  await pass.bind(vm.extId)
  pass.conditions.met(PROVISIONED)
  // The run that found the project may have crashed before it set the condition.
  if (pass.object.spec.project && hasMarker(vm, pass.record)) pass.conditions.met(PROJECT_ASSIGNED)
  const addresses = addressesOf(vm).map((address) => ({ type: 'InternalIP', address }))
  if (addresses.length === 0) {
    pass.conditions.unmet(ADDRESSED, 'VMAddressesFailed', 'the VM has no IP address yet')
    return WAIT_MS
  }
  pass.conditions.met(ADDRESSED)
  Object.assign(pass.changes, { ready: true, addresses: [...addresses, { type: 'Hostname', address: vm.name }] })
  return undefined
}
