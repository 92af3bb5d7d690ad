import { type ClusterFacts, isControlPlane, type MachineFacts } from '../../api/capi.ts'
import { conditionOf, type Reason } from '../../api/conditions.ts'
import { meetsV1beta2 } from '../../api/contract.ts'
import { holds, MACHINE_FINALIZER } from '../../api/finalizers.ts'
import type { NutanixClusterObject, NutanixMachineObject } from '../../api/index.ts'
import { SUPPORTED, unsupportedIn } from '../../api/unsupported.ts'
import { boundVm, PROVIDER_PREFIX, providerVm } from './record.ts'

/** The objects around a NutanixMachine. */
export interface Related {
  readonly machine: MachineFacts
  readonly cluster: ClusterFacts
  readonly infrastructure: NutanixClusterObject
}

export type Step =
  | { readonly do: 'nothing' }
  | { readonly do: 'restore'; readonly providerID: string }
  | { readonly do: 'wait'; readonly reason: Reason }
  /** `secretName` is the bootstrap Secret to record first. */
  | { readonly do: 'create'; readonly secretName?: string }

export function nextStep(object: NutanixMachineObject, { machine, cluster }: Related): Step {
  const { metadata, spec, status } = object
  if (hasFailed(object)) return { do: 'nothing' }
  if (status?.ready) {
    const id = boundVm(object)
    return id && !providerVm(object) ? { do: 'restore', providerID: PROVIDER_PREFIX + id } : { do: 'nothing' }
  }
  if (!cluster.isInfrastructureReady) return { do: 'wait', reason: 'ClusterInfrastructureNotReady' }
  if (spec.bootstrapRef) return { do: 'create' }
  if (machine.dataSecretName) return { do: 'create', secretName: machine.dataSecretName }
  const awaitsControlPlane = !isControlPlane(metadata) && !cluster.isControlPlaneInitialized
  return { do: 'wait', reason: awaitsControlPlane ? 'ControlplaneNotInitialized' : 'BootstrapDataNotReady' }
}

/** Nothing is left to do. It then reads nothing, so that a change to its Cluster does not trigger every machine. */
export function isSettled(object: NutanixMachineObject): boolean {
  const { status, metadata } = object
  const isReported = conditionOf(status, SUPPORTED)?.message === unsupportedIn(object)
  const isProvisioned = status?.ready === true && (!meetsV1beta2(status) || status.initialization?.provisioned === true)
  const ready = conditionOf(status, 'Ready')?.status
  const isOver = hasFailed(object)
    ? ready === 'False'
    : isProvisioned && ready === 'True' && Boolean(providerVm(object))
  return isOver && isReported && holds(metadata, MACHINE_FINALIZER.name)
}

export function hasFailed({ status }: Pick<NutanixMachineObject, 'status'>): boolean {
  return Boolean(status?.failureReason || status?.failureMessage)
}
