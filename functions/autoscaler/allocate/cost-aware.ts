import type { Balance } from '../model/proposal.ts'
import type { Role } from '../model/variant.ts'

/** A variant, with the capacity of one of its replicas. */
export interface Sized {
  readonly name: string
  readonly role: Role
  readonly cost: number
  readonly capacity: number
  readonly current: number
  readonly min: number
  readonly max: number
}

/** What a model lacks or can spare, and the variants to choose among. */
export interface Need<V extends Sized = Sized> extends Balance {
  readonly roles?: ReadonlyMap<Role, Balance> | undefined
  /** By name. */
  readonly variants: readonly V[]
}

export type Targets<V> = Map<V, number>

/** Adds the capacity that costs least, or removes the replicas that cost most. Each role goes by its own figures. */
export function optimizeCost<V extends Sized>(need: Need<V>): Targets<V> {
  const targets: Targets<V> = new Map(need.variants.map((variant) => [variant, variant.current]))
  for (const { required, spare, variants } of partsOf(need)) {
    if (required > 0) grow(required, variants, targets)
    else shrink(spare, variants, targets)
  }
  return targets
}

export function partsOf<V extends Sized>(need: Need<V>): Need<V>[] {
  if (!need.roles) return [need]
  return [...need.roles].map(([role, { required, spare }]) => ({
    required,
    spare,
    variants: need.variants.filter((variant) => variant.role === role),
  }))
}

/** Leaves out variants of unknown capacity, which are never resized. */
export function byValue<V extends Sized>(variants: readonly V[]): V[] {
  return variants.filter(({ capacity }) => capacity > 0).sort((a, b) => a.cost / a.capacity - b.cost / b.capacity)
}

function grow<V extends Sized>(required: number, variants: readonly V[], targets: Targets<V>): void {
  let remaining = required
  for (const variant of byValue(variants)) {
    const added = Math.min(Math.ceil(remaining / variant.capacity), variant.max - variant.current)
    if (added <= 0) continue
    targets.set(variant, variant.current + added)
    remaining -= added * variant.capacity
  }
}

export function shrink<V extends Sized>(spare: number, variants: readonly V[], targets: Targets<V>): void {
  const [cheapest] = variants.toSorted((a, b) => a.cost - b.cost)
  let remaining = spare
  for (const variant of variants.filter(({ capacity }) => capacity > 0).sort((a, b) => b.cost - a.cost)) {
    const isLast = variant === cheapest && variants.every((other) => other === variant || targets.get(other) === 0)
    const floor = Math.max(variant.min, isLast ? 1 : 0)
    const removed = Math.min(Math.floor(remaining / variant.capacity), variant.current - floor)
    if (removed <= 0) continue
    targets.set(variant, variant.current - removed)
    remaining -= removed * variant.capacity
  }
}
