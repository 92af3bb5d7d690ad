import { type Metadata, validator } from 'ebbtide'
import { GPUDevice } from '../../api/gpu.ts'
import { VirtualMachineInstance } from '../../api/kubevirt.ts'
import { isFinal, mayBelongTo, vmiOwnerOf } from '../../gpu/model/device.ts'
import { DEVICE_FINALIZER } from '../../gpu/names.ts'
import { SCOPE } from './scope.ts'

const isProtected = ({ finalizers }: Pick<Metadata, 'finalizers'>): boolean =>
  finalizers?.includes(DEVICE_FINALIZER) ?? false

/** A device that went while its VM ran would leave that VM's GPUs outside every budget and bill. */
export const guardDevice = validator(GPUDevice, {
  ...SCOPE,
  operations: ['UPDATE'],
  reads: [VirtualMachineInstance.optional()],
  async validate({ metadata }, c) {
    const { oldObject: stored } = c
    const name = stored?.status?.attachedTo?.vmi
    if (!stored || !name) return undefined
    const losesFinalizer = isProtected(stored.metadata) && !isProtected(metadata)
    // The binder treats a device that is owned by another VMI as one whose VMI has gone.
    const owner = vmiOwnerOf(metadata)?.uid
    const gainsOwner = owner !== undefined && owner !== vmiOwnerOf(stored.metadata)?.uid
    const vmi = losesFinalizer || gainsOwner ? await c.get(VirtualMachineInstance, name) : undefined
    if (!vmi || isFinal(vmi) || !mayBelongTo(stored, vmi.metadata.uid)) return undefined
    if (!losesFinalizer && owner === vmi.metadata.uid) return undefined
    return c.deny(`GPUDevice ${metadata.name} keeps its finalizer, and takes no other VMI as owner, while ${name} runs`)
  },
})
