import { type KeyedFunction, reconciler } from 'ebbtide'
import { type MachineSpec, NutanixMachineTemplate } from './api/index.ts'

function capacityOf({ vcpuSockets, vcpusPerSocket, memorySize, gpus = [] }: MachineSpec): Record<string, string> {
  return {
    cpu: String(BigInt(vcpuSockets) * BigInt(vcpusPerSocket)),
    memory: memorySize,
    ...(gpus.length > 0 && { 'nvidia.com/gpu': String(gpus.length) }),
  }
}

/** Tells the Cluster Autoscaler what a Node of a template would offer, so that it can scale a group from zero. */
export const machineTemplateReconciler: KeyedFunction = reconciler(NutanixMachineTemplate, {
  reconcile: ({ spec }, c) => c.done({ status: { capacity: capacityOf(spec.template.spec) } }),
})
