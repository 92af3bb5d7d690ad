export { NutanixCluster, type NutanixClusterObject } from './cluster.ts'
export { NutanixFailureDomain } from './failure-domain.ts'
export type { Id, Placement } from './fields.ts'
export {
  type DataDisk,
  type MachineSpec,
  NutanixMachine,
  type NutanixMachineObject,
  NutanixMachineTemplate,
} from './machine.ts'
