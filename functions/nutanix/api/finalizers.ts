import type { Metadata } from 'ebbtide'

export interface Finalizer {
  readonly name: string
  /** Its name in other releases of the Go provider. */
  readonly inherited: string
}

const GROUP = 'infrastructure.cluster.x-k8s.io'

export const CLUSTER_FINALIZER: Finalizer = { name: `nutanixcluster.${GROUP}`, inherited: `${GROUP}/nutanixcluster` }
export const MACHINE_FINALIZER: Finalizer = { name: `nutanixmachine.${GROUP}`, inherited: `${GROUP}/nutanixmachine` }
export const CLAIM_FINALIZER: Finalizer = {
  name: `nutanixcluster/${GROUP}`,
  inherited: `${GROUP}/nutanixclustercredential`,
}
export const DOMAIN_FINALIZER: Finalizer = {
  name: `${GROUP}/nutanixfailuredomain`,
  inherited: `nutanixfailuredomain.${GROUP}`,
}

export function holds({ finalizers }: Metadata, name: string): boolean {
  return finalizers?.includes(name) ?? false
}

export function without({ finalizers = [] }: Metadata, ...names: string[]): string[] {
  return finalizers.filter((name) => !names.includes(name))
}
