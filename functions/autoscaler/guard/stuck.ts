import { formatDuration } from 'ebbtide'
import { z } from 'zod'
import { keptWhileInUse, type Learning, type Section } from '../model/memory.ts'
import { reasons } from '../model/reason.ts'
import type { Supply } from '../model/supply.ts'
import type { Variant } from '../model/variant.ts'
import { fallbacks } from './fallbacks.ts'
import { growthOf, type Rule } from './rule.ts'

const Entry = z.object({ since: z.number() })

/** Since when each variant has had replicas without a Pod, by variant id. */
export const podless: Section<z.output<typeof Entry>> = {
  name: 'podless',
  schema: Entry,
  carryOver: keptWhileInUse(({ id }) => id),
}

/** Generous, as a StatefulSet creates a Pod only once the old one of that name has drained. */
const LONGEST_CREATION_MS = 5 * 60_000
/** The KV cache in use, in replicas, at which one replica is plenty. */
const LIGHT_LOAD = 0.25

const because = reasons({
  PodsNotCreated: () =>
    `Its Pods have not been created in ${formatDuration(LONGEST_CREATION_MS)}: see its workload's Events`,
  StuckNotNeeded: () => 'Down, as the load no longer needs the replicas that cannot start',
})

/** Counts replicas as stuck once they have had no Pod for long. Only a Deployment reports that its Pods are refused. */
export function withoutUncreated({ id, target }: Variant, supply: Supply, { known, notes, now }: Learning): Supply {
  const stuck = supply.uncreated
  if (!stuck) {
    notes(podless).delete(id)
    return supply
  }
  const { since = now } = known(podless).get(id) ?? {}
  notes(podless).set(id, { since })
  if (now - since < LONGEST_CREATION_MS) return supply
  return { ...supply, stuck, ceiling: target.specReplicas, obstacle: because.PodsNotCreated() }
}

/**
 * Removes stuck replicas at a light load. They normally go with a scale-down, but one usable replica or none never
 * scales down.
 */
export const dropUnneededStuck: Rule = (role, { key, learning, pressure, readiness }) => {
  const isTrusted = readiness.ready > 0 && !readiness.isDisturbed && !readiness.isUndercounted && !readiness.isBlind
  const isLight = pressure.kv < LIGHT_LOAD && !pressure.isPressed
  if (!isTrusted || !isLight || role.some((each) => each.decision.gap || each.decision.isShort || growthOf(each) > 0))
    return role
  const bases = new Map(learning.notes(fallbacks).get(key)?.bases)
  return role.map((each) => {
    const { variant, declared, supply, decision } = each
    // One Pod stays to show when capacity is back, or moving back from the fallbacks would request them all again.
    const hasFallback = role.some((other) => other.variant.cost > variant.cost && bases.has(other.variant.name))
    const least = Math.max(declared.min, supply.floor, variant.mayEmpty ? 0 : 1)
    const dropped = Math.min(supply.stuck - (hasFallback ? 1 : 0), declared.target.current - least)
    if (dropped <= 0 || growthOf(each) < 0) return each
    const limit = dropped < supply.stuck ? decision.limit : undefined
    return { ...each, dropped, decision: { ...decision, limit, reason: because.StuckNotNeeded(), isHeld: false } }
  })
}
