import type { Metadata } from 'ebbtide'

export interface Finalizer {
  readonly name: string
  /** What later releases of the Go provider call it. */
  readonly twin: string
}

const GROUP = 'infrastructure.cluster.x-k8s.io'

export const CLUSTER_FINALIZER: Finalizer = { name: `nutanixcluster.${GROUP}`, twin: `${GROUP}/nutanixcluster` }
export const MACHINE_FINALIZER: Finalizer = { name: `nutanixmachine.${GROUP}`, twin: `${GROUP}/nutanixmachine` }
export const CLAIM_FINALIZER: Finalizer = { name: `nutanixcluster/${GROUP}`, twin: `${GROUP}/nutanixclustercredential` }

export function holds({ finalizers }: Metadata, name: string): boolean {
  return finalizers?.includes(name) ?? false
}

export function without({ finalizers = [] }: Metadata, ...names: string[]): string[] {
  return finalizers.filter((name) => !names.includes(name))
}
