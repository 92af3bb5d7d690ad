import { NutanixMachine } from '../../api/index.ts'
import { CATEGORY_KEY, type Prism } from '../../clients/prism/client.ts'
import type { Vm } from '../../clients/prism/models.ts'
import { findNamesake } from '../../cluster/namesakes.ts'
import { RetryableError } from '../../errors.ts'
import { type Claim, claimOf, strongerThan } from '../plan/claims.ts'
import { MARKER_PREFIX, SKEW_MS } from '../plan/record.ts'
import type { MachineRun } from '../write/run.ts'
import type { ParentCluster } from './related.ts'

/** Whether another NutanixMachine, in any namespace, has the stronger claim to the VM. Only the log says which. */
export async function isAnothers({ c, object }: MachineRun, vm: Vm): Promise<boolean> {
  const own = claimOf(object, vm)
  // Only a copy of the machine that created the VM can compete, and a copied record counts only under the same name.
  const fields: Record<string, string> = own.isCreator ? { 'metadata.name': object.metadata.name } : {}
  const invalid: Claim[] = []
  const valid = await c.collect(
    NutanixMachine,
    { namespace: '*', fields, onInvalid: (machine) => invalid.push(claimOf(machine, vm)) },
    (machine) => claimOf(machine, vm),
  )
  const rival = strongerThan(own, [...valid, ...invalid])
  if (rival) c.log.warn({ vm: vm.extId, machine: rival.address }, 'another NutanixMachine has the VM')
  return rival !== undefined
}

export async function refuseIfAnothers(run: MachineRun, vm: Vm): Promise<void> {
  if (await isAnothers(run, vm))
    throw new RetryableError('VMNameConflict', `the VM ${vm.extId} is another NutanixMachine's`)
}

/**
 * Why these VMs, which have the machine's name, are not known to be one that CAPX made for it. CAPX marks a VM only with
 * a category, and that holds the name of a cluster and not its namespace.
 */
export async function reasonNotToAdopt(
  run: MachineRun,
  prism: Prism,
  { clusterName, infrastructure }: ParentCluster,
  [vm, second]: readonly [Vm, ...Vm[]],
): Promise<string | undefined> {
  const { c, object } = run
  if (second) return 'several have the name'
  if (vm.description.startsWith(MARKER_PREFIX)) return 'another machine made it'
  const category = await prism.categoryId(CATEGORY_KEY, clusterName)
  if (!vm.categories.some(({ extId }) => extId === category)) return "it lacks the cluster's category"
  if (Date.parse(vm.createTime) < Date.parse(object.metadata.creationTimestamp ?? '') - SKEW_MS) {
    return 'it is older than the machine'
  }
  if (c.watchNamespace) return "--watch-namespace hides whether it is another namespace's"
  if (await isAnothers(run, vm)) return "it is another NutanixMachine's"
  const namesake = await findNamesake(c, infrastructure, clusterName)
  return namesake && `another namespace has a cluster named ${clusterName}`
}
