import { validator } from 'ebbtide'
import { VirtualMachineInstance, VirtualMachineInstanceMigration } from '../../api/kubevirt.ts'
import { REFERENCE_LABEL } from '../../gpu/names.ts'
import { SCOPE } from './scope.ts'

export function migrationRefusal(vmi: string): string {
  return `the VMI ${vmi} cannot be live-migrated, as its GPUDevices are booked on the node where it runs: restart the VM to move it`
}

/** The target Pod of such a migration could be scheduled nowhere, so the migration would hang. */
export const refuseMigration = validator(VirtualMachineInstanceMigration, {
  ...SCOPE,
  // No label tells these migrations from those of other VMs, which an outage here must not stop. The webhook on
  // launcher Pods fails closed, and refuses the target Pod.
  failurePolicy: 'Ignore',
  reads: [VirtualMachineInstance],
  async validate({ spec }, c) {
    const vmi = spec?.vmiName ? await c.get(VirtualMachineInstance, spec.vmiName) : undefined
    return vmi?.metadata.labels?.[REFERENCE_LABEL] === 'true' ? c.deny(migrationRefusal(vmi.metadata.name)) : undefined
  },
})
