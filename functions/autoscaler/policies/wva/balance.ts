import type { Analysis, Balance } from '../../model/proposal.ts'
import { sum } from '../../model/sum.ts'
import type { Role } from '../../model/variant.ts'

/** One variant's part in a model's balance. */
export interface Load {
  readonly name: string
  readonly role: Role
  readonly current: number
  readonly pending: number
  readonly capacity: number
  readonly demand: number
}

export type Usage = Pick<Load, 'capacity' | 'demand'>

export interface Sizing {
  /** Grow when demand passes this share of capacity. */
  readonly up: number
  /** Shrink as long as demand stays within this share. */
  readonly down: number
  /** Demand that has reached no replica yet, for one role or for the whole model. */
  queued(role?: Role): number
}

/** Replicas that are still loading count against growth, and not towards what is spare. */
export function balanceLoads(loads: readonly Load[], { up, down, queued }: Sizing): Analysis {
  function balance(role?: Role): Balance & Pick<Analysis, 'supply' | 'demand'> {
    const own = role ? loads.filter((load) => load.role === role) : loads
    const demand = sum(own, (load) => load.demand) + queued(role)
    const supply = sum(own, ({ current, pending, capacity }) => (current - pending) * capacity)
    const expected = sum(own, ({ current, capacity }) => current * capacity)
    return { demand, supply, required: Math.max(0, demand / up - expected), spare: Math.max(0, supply - demand / down) }
  }
  const roles = [...new Set(loads.map(({ role }) => role))]
  return {
    ...balance(),
    capacity: new Map(loads.map(({ name, capacity }) => [name, capacity])),
    roles: roles.some((role) => role !== 'both') ? new Map(roles.map((role) => [role, balance(role)])) : undefined,
  }
}
