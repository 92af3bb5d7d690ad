import { Quantity } from 'ebbtide'
import type { PodSpec } from 'kubernetes-types/core/v1.js'

export const GPU_VENDORS = ['nvidia.com', 'amd.com', 'intel.com'] as const

export function countOf(quantity: string | undefined): number {
  return quantity === undefined ? 0 : Number(Quantity.parse(quantity)?.value ?? 0)
}

/** The GPUs that a pod's regular containers ask for. A limit without a request is a request. */
export function gpusOf(spec: PodSpec | undefined, vendors: readonly string[] = GPU_VENDORS): number {
  let total = 0
  for (const { resources } of spec?.containers ?? []) {
    for (const vendor of vendors)
      total += countOf(resources?.requests?.[`${vendor}/gpu`] ?? resources?.limits?.[`${vendor}/gpu`])
  }
  return total
}
