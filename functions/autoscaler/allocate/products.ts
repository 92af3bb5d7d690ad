import { type Hardware, UNRESOLVED } from '../model/variant.ts'

/* Each labeller spells a GPU its own way: NVIDIA-L4, nvidia-l4 and l4 are one product. */

const BRANDS = new Set(['nvidia', 'tesla', 'geforce', 'amd', 'instinct', 'intel'])

function wordsOf(product: string): string[] {
  return product
    .toLowerCase()
    .split(/[^a-z0-9]+/)
    .filter((word) => word && !BRANDS.has(word))
}

interface Named {
  readonly products: readonly string[]
}

function matching<P extends Named>(
  pools: readonly P[],
  product: string,
  fits: (wanted: readonly string[], named: readonly string[]) => boolean,
): P[] {
  const wanted = wordsOf(product)
  return pools.filter(({ products }) => products.some((name) => fits(wanted, wordsOf(name))))
}

const isWithin = (some: readonly string[], all: readonly string[]): boolean => some.every((word) => all.includes(word))

function productsOf({ accelerator, products = [accelerator] }: Hardware): readonly string[] {
  return products
}

/** The pools that a product's name fits: its own if it is a full name, and several for a short one such as `A100`. */
export function poolsFor<P extends Named>(pools: readonly P[], hardware: Hardware): P[] {
  if (hardware.accelerator === UNRESOLVED) return [...pools]
  const found = productsOf(hardware).flatMap((product) => {
    const exact = matching(pools, product, (wanted, named) => wanted.join() === named.join())
    // A node selector admits only its exact value. A name from anywhere else may be short for several.
    return hardware.products && exact.length > 0 ? exact : matching(pools, product, isWithin)
  })
  // Nodes that do not say what they have may have any.
  return found.length > 0 ? [...new Set(found)] : pools.filter(({ products }) => products.length === 0)
}

/** Quotas are written with short names, so here it is the quota's name that must fit. The most exact one counts. */
export function quotasFor<P extends Named>(quotas: readonly P[], hardware: Hardware): P[] {
  if (hardware.accelerator === UNRESOLVED) return quotas.length === 1 ? [...quotas] : []
  const length = ({ products }: P): number => products.join().length
  const fitting = matching(quotas, productsOf(hardware)[0] ?? '', (wanted, named) => isWithin(named, wanted))
  return (fitting.length > 0 ? fitting.sort((a, b) => length(b) - length(a)) : poolsFor(quotas, hardware)).slice(0, 1)
}
