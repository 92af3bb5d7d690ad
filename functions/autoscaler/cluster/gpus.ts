import { Quantity } from 'ebbtide'
import type { PodSpec, PodTemplateSpec } from 'ebbtide/types/core/v1'
import { type Hardware, UNRESOLVED } from '../model/variant.ts'

type Labels = Readonly<Record<string, string | undefined>>

/** Whole GPUs, time-sliced ones and MIG slices. */
const GPU_RESOURCE = /^(nvidia|amd|intel)\.com\/(gpu(\.[\w.-]+)?|mig-[\w.-]+)$/

/** The node labels that name a GPU product: those of the vendors' operators, and then those of the clouds. */
const PRODUCT_LABELS = [
  'nvidia.com/gpu.product',
  'amd.com/gpu.product-name',
  'amd.com/gpu.product',
  'intel.com/gpu.product',
  'cloud.google.com/gke-accelerator',
  'karpenter.k8s.aws/instance-gpu-name',
  'eks.amazonaws.com/instance-gpu-name',
  'karpenter.azure.com/sku-gpu-name',
]

export function isGpuResource(name: string): boolean {
  return GPU_RESOURCE.test(name)
}

export function countOf(quantity: string | undefined): number {
  return quantity === undefined ? 0 : Number(Quantity.parse(quantity)?.value ?? 0)
}

/** The GPUs that a Pod's regular containers ask for, by resource. A limit without a request is a request. */
export function gpusOf(spec: PodSpec | undefined): Map<string, number> {
  const gpus = new Map<string, number>()
  for (const { resources } of spec?.containers ?? []) {
    for (const [name, quantity] of Object.entries({ ...resources?.limits, ...resources?.requests })) {
      const count = isGpuResource(name) ? countOf(quantity) : 0
      if (count > 0) gpus.set(name, (gpus.get(name) ?? 0) + count)
    }
  }
  return gpus
}

/** On AWS the name leaves out the memory, which a second label has in MiB. */
function withMemory(product: string, key: string, labels: Labels): string {
  const mebibytes = key.endsWith('instance-gpu-name') ? Number(labels[key.replace(/name$/, 'memory')]) : 0
  return mebibytes > 0 ? `${product}-${Math.round(mebibytes / 1024)}GB` : product
}

/** What a node's labels call one of its GPU resources, the most exact name first. */
export function productsOn(labels: Labels, resource: string): string[] {
  const [vendor] = resource.split('/')
  const isOtherVendors = (key: string): boolean =>
    /^(nvidia|amd|intel)\.com\//.test(key) && !key.startsWith(`${vendor}/`)
  const keys = new Set([`${resource}.product`, ...PRODUCT_LABELS.filter((key) => !isOtherVendors(key))])
  return [...keys].flatMap((key) => (labels[key] ? withMemory(labels[key], key, labels) : []))
}

/** The GPU products that a Pod's node selector, or else its affinity, asks for. */
export function productsWanted(
  { spec }: PodTemplateSpec,
  labelled: string | undefined,
): Pick<Hardware, 'accelerator' | 'products'> {
  const { nodeSelector = {}, affinity } = spec ?? {}
  for (const key of PRODUCT_LABELS) {
    const product = nodeSelector[key]
    if (product) return { accelerator: product, products: [withMemory(product, key, nodeSelector)] }
  }
  const { requiredDuringSchedulingIgnoredDuringExecution: required, preferredDuringSchedulingIgnoredDuringExecution } =
    affinity?.nodeAffinity ?? {}
  const [needed = [], preferred = []] = [
    required?.nodeSelectorTerms,
    preferredDuringSchedulingIgnoredDuringExecution?.map(({ preference }) => preference),
  ].map((terms = []) =>
    terms
      .flatMap(({ matchExpressions = [] }) => matchExpressions)
      .flatMap(({ key, operator, values = [] }) => (operator === 'In' && PRODUCT_LABELS.includes(key) ? values : [])),
  )
  const products = needed.length > 0 ? needed : preferred
  return products[0] ? { accelerator: products[0], products } : { accelerator: labelled || UNRESOLVED }
}
