import { byteOrder, timestamp } from 'ebbtide'
import type { Amount, ContainerPolicy } from '../../api/tortoise.ts'
import type { Requests, State } from './state.ts'

export const RESOURCES = ['cpu', 'memory'] as const
export type Resource = (typeof RESOURCES)[number]
export type Scaling = 'Off' | 'Horizontal' | 'Vertical'

/** One resource of one container: the unit that has a policy, a phase and a request. */
export interface Pair {
  readonly container: string
  readonly resource: Resource
}

interface Entry {
  readonly containerName: string
}

export function entryFor<T extends Entry>(list: readonly T[] | undefined, container: string): T | undefined {
  return list?.find(({ containerName }) => containerName === container)
}

export function byContainer<T extends Entry>(list: readonly T[]): T[] {
  return list.toSorted((a, b) => byteOrder(a.containerName, b.containerName))
}

/** A map by resource, without those for which there is no value. */
export function perResource<T>(value: (resource: Resource) => T | undefined): Record<string, T> {
  const values: Record<string, T> = {}
  for (const resource of RESOURCES) {
    const found = value(resource)
    if (found !== undefined) values[resource] = found
  }
  return values
}

export function scalingOf(policy: readonly ContainerPolicy[], { container, resource }: Pair): Scaling {
  return entryFor(policy, container)?.policy?.[resource] ?? 'Off'
}

export function pairsOf(list: readonly Entry[]): Pair[] {
  const containers = new Set(list.map(({ containerName }) => containerName))
  return [...containers].flatMap((container) => RESOURCES.map((resource) => ({ container, resource })))
}

export function pairsScaled(policy: readonly ContainerPolicy[], scaling: Scaling): Pair[] {
  return pairsOf(policy).filter((pair) => scalingOf(policy, pair) === scaling)
}

export function hasHorizontal(policy: readonly ContainerPolicy[] = []): boolean {
  return pairsScaled(policy, 'Horizontal').length > 0
}

export function requestOf(requests: Requests, { container, resource }: Pair): Amount | undefined {
  return entryFor(requests, container)?.resource[resource]
}

export function withRequest(requests: Requests, { container, resource }: Pair, amount: Amount): Requests {
  return requests.map((entry) =>
    entry.containerName === container ? { ...entry, resource: { ...entry.resource, [resource]: amount } } : entry,
  )
}

export function pairPhaseOf(
  { pairPhases }: State,
  { container, resource }: Pair,
): { phase: string; lastTransitionTime?: string } | undefined {
  return entryFor(pairPhases, container)?.resourcePhases[resource]
}

/** The horizontal pairs that have gathered enough for the HPA to be tuned. */
export function readyPairs(state: State): Pair[] {
  return pairsScaled(state.policy, 'Horizontal').filter(
    (pair) => (pairPhaseOf(state, pair)?.phase ?? 'Working') === 'Working',
  )
}

/** Restarts each pair's clock, even if it is in that phase already. */
export function withPairPhase(
  state: State,
  pairs: readonly Pair[],
  phase: 'GatheringData' | 'Working' | 'Off',
  now: number,
): State {
  const pairPhases = structuredClone(state.pairPhases)
  for (const { container, resource } of pairs) {
    const stamped = { phase, lastTransitionTime: timestamp(now) }
    const entry = entryFor(pairPhases, container)
    if (entry) entry.resourcePhases[resource] = stamped
    else pairPhases.push({ containerName: container, resourcePhases: { [resource]: stamped } })
  }
  return { ...state, pairPhases }
}
