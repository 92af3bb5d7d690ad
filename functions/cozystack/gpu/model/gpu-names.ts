import { byteOrder, type ObjectOf } from 'ebbtide'
import type { Class, Inventory } from '../../api/gpu.ts'
import type { KubeVirt } from '../../api/kubevirt.ts'
import { resourceOf } from './device.ts'

export interface NameSources {
  readonly classes: ReadonlyMap<string, Class>
  readonly inventories: ReadonlyMap<string, Inventory>
  readonly kubeVirt: ObjectOf<typeof KubeVirt> | undefined
}

const NVIDIA = /^10de:/i

/** Every resource name that is a GPU, sorted. */
export function gpuNames({ classes, inventories, kubeVirt }: NameSources, configured: readonly string[]): string[] {
  const { pciHostDevices = [], mediatedDevices = [] } = kubeVirt?.spec?.configuration?.permittedHostDevices ?? {}
  const permitted = [
    ...mediatedDevices,
    ...pciHostDevices.filter(({ pciVendorSelector = '' }) => NVIDIA.test(pciVendorSelector)),
  ]
  const names = [
    ...[...classes.values()].map(resourceOf),
    ...configured,
    ...[...inventories.values()].flatMap(({ status }) => status?.resourceNames ?? []),
    ...permitted.map(({ resourceName = '' }) => resourceName),
  ]
  return [...new Set(names.filter(Boolean))].sort(byteOrder)
}

/** With no table, KubeVirt's settings permit everything. */
export function isPermitted(resource: string, kubeVirt: NameSources['kubeVirt']): boolean {
  const table = kubeVirt?.spec?.configuration?.permittedHostDevices
  if (!table) return true
  return [...(table.pciHostDevices ?? []), ...(table.mediatedDevices ?? [])].some(
    ({ resourceName }) => resourceName === resource,
  )
}
