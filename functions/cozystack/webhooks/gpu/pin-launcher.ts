import { mutator } from 'ebbtide'
import { Pod } from 'ebbtide/kinds'
import type { Affinity } from 'ebbtide/types/core/v1'
import { GPUDevice } from '../../api/gpu.ts'
import { commonNode, isHeld, mayBelongTo, vmiOwnerOf } from '../../gpu/model/device.ts'
import { REFERENCE_LABEL } from '../../gpu/names.ts'
import { migrationRefusal } from './refuse-migration.ts'
import { SCOPE } from './scope.ts'

/** KubeVirt puts it on the Pod that a VMI is to migrate into. */
const MIGRATION_LABEL = 'kubevirt.io/migrationJobUID'

/** Keeps a VMI's Pod to the node of its devices. By affinity and not `nodeName`, so the scheduler still checks the rest. */
export const pinLauncher = mutator(Pod, {
  ...SCOPE,
  path: '/gpu/pin-virt-launcher',
  objectSelector: { matchLabels: { [REFERENCE_LABEL]: 'true', 'kubevirt.io': 'virt-launcher' } },
  reinvoke: true,
  reads: [GPUDevice],
  async mutate(pod, c) {
    const owner = vmiOwnerOf(pod.metadata)
    if (!owner || !pod.spec)
      return c.deny(`a Pod with the label ${REFERENCE_LABEL} must be owned by a VirtualMachineInstance`)
    if (pod.metadata.labels?.[MIGRATION_LABEL]) return c.deny(migrationRefusal(owner.name))
    const devices = (await c.list(GPUDevice)).filter(
      (device) => device.status?.attachedTo?.vmi === owner.name && mayBelongTo(device, owner.uid),
    )
    if (devices.length === 0) return c.deny(`no GPUDevice is attached to the VMI ${owner.name}`)
    const unheld = devices.find((device) => !isHeld(device))
    if (unheld) return c.deny(`GPUDevice ${unheld.metadata.name} of the VMI ${owner.name} holds no GPU`)
    const node = commonNode(devices)
    if (node === undefined) {
      const places = devices.map(({ metadata, status }) => `${metadata.name} on ${status?.nodeName}`)
      return c.deny(`the GPUDevices of the VMI ${owner.name} are on different nodes: ${places.join(', ')}`)
    }
    return { ...pod, spec: { ...pod.spec, affinity: pinnedTo(node, pod.spec.affinity) } }
  },
})

/** Node selector terms are ORed, so each needs the requirement. */
export function pinnedTo(node: string, affinity: Affinity | undefined): Affinity {
  const given = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms
  const nodeSelectorTerms = (given?.length ? given : [{}]).map((term) => {
    const { matchFields = [] } = term
    const isPinned = matchFields.some(
      ({ key, operator, values }) =>
        key === 'metadata.name' && operator === 'In' && values?.length === 1 && values[0] === node,
    )
    return isPinned
      ? term
      : { ...term, matchFields: [...matchFields, { key: 'metadata.name', operator: 'In', values: [node] }] }
  })
  const nodeAffinity = {
    ...affinity?.nodeAffinity,
    requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms },
  }
  return { ...affinity, nodeAffinity }
}
