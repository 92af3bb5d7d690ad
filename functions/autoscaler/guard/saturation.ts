import { type Reason, reasons } from '../model/reason.ts'
import { sum } from '../model/sum.ts'
import { clamp } from '../model/variant.ts'
import {
  changed,
  type Decided,
  grown,
  growthOf,
  hasFailingReplicas,
  isUnapplied,
  obstacleTo,
  onTheirWay,
  type Rule,
  replaced,
  roomFor,
  type Situation,
} from './rule.ts'

type Needed = { need: Reason }

const because = reasons({
  Pressed: () => 'Not shrinking while requests wait or the KV caches are full',
  StillNeeded: () => 'Up, as decided before: the model is still saturated',
  UpAsNextCheapest: ({ need }: Needed) => `Up, as the cheapest variant that can grow: ${need.describe()}`,
  UpDespiteFailure: ({ need }: Needed) => `Up one, in case only one Pod is at fault: ${need.describe()}`,
  PastTolerance: () => 'Up by enough to pass the tolerance of its HPA, as the model is saturated',
  OthersCannotGrow: () => 'the others cannot add what the load needs',
  MoreIsNeeded: () => 'demand is above what the replicas can take',
  NoneCanStart: () => 'no replica serves the model, or is about to',
  CheaperOneStarts: ({ variant }: { variant: string }) => `Unchanged while ${variant}, which costs less, starts`,
})

/** A role with waiting requests loses no replica, even if an earlier decision to shrink is still pending. */
export const pressedLosesNothing: Rule = (role, { pressure, budget }) => {
  if (!pressure.isPressed) return role
  return role.map((each) => {
    const { variant, decision } = each
    const kept = changed(each, Math.max(decision.replicas, clamp(variant.target.current, variant)), because.Pressed())
    const owed = pressure.saturation && !pressure.excuse ? (variant.awaited ?? 0) - kept.decision.replicas : 0
    return owed > 0 ? grown(kept, owed, because.StillNeeded(), budget) : kept
  })
}

/** Why the role needs one more replica than its policy has given it. */
function unmetNeed(role: readonly Decided[], { pressure }: Situation): Reason | undefined {
  if (pressure.saturation && !pressure.excuse && onTheirWay(role) === 0) return pressure.saturation
  if (hasFailingReplicas(role, pressure) && sum(role, ({ decision }) => decision.replicas) === 0)
    return because.NoneCanStart()
  // A policy that reports a shortage has counted the loading replicas, except those of variants without samples.
  const unsampled = role.filter(({ samples }) => samples.length === 0)
  return role.some(({ decision }) => decision.isShort) && !pressure.isIdle && onTheirWay(unsampled) === 0
    ? because.OthersCannotGrow()
    : undefined
}

/**
 * Grows a saturated role that its policy did not. Policies see no variant at zero, and some stop at the first without
 * GPUs.
 */
export const saturatedGrows: Rule = (role, situation) => {
  const { budget, readiness, pressure } = situation
  const need = unmetNeed(role, situation)
  if (!need || (readiness.isDisturbed && !pressure.isPressed && readiness.ready > 0)) return role
  const still = role.filter((each) => growthOf(each) === 0 && each.variant.target.pending === 0)
  const able = still.filter((each) => roomFor(each, budget) > 0)
  const next = able.find((each) => !isUnapplied(each)) ?? able[0]
  if (next) return replaced(role, grown(next, 1, because.UpAsNextCheapest({ need }), budget))
  const retried = still.find(
    ({ supply, declared: { target, max } }) =>
      supply.mayRetry && target.specReplicas < max && (budget?.take(target, 1) ?? 1) > 0,
  )
  return retried
    ? replaced(role, changed(retried, retried.decision.replicas + 1, because.UpDespiteFailure({ need })))
    : role
}

/**
 * Demand that the cheapest cannot take goes to the next cheapest, also if that is at zero. Where one object declares the
 * model, being at zero is a variant's usual rest, so the cheapest starts even with nothing in the way.
 */
export const nextCheapestFirst: Rule = (role, { budget }) => {
  const growing = role.findLast(
    (each) => each.decision.replicas > Math.max(each.variant.target.current, each.variant.min),
  )
  if (!growing) return role
  const isDiverted = role.some((each) => each.variant.cost < growing.variant.cost && obstacleTo(each, budget))
  if (!isDiverted && !growing.variant.model) return role
  const atZero = role.find(
    (each) =>
      each.variant.target.specReplicas === 0 && each.variant.cost < growing.variant.cost && roomFor(each, budget) > 0,
  )
  if (!atZero) return role
  const spare = growing.decision.replicas - Math.max(growing.variant.target.current, growing.variant.min)
  const need = isDiverted ? because.OthersCannotGrow() : because.MoreIsNeeded()
  const started = grown(atZero, spare, because.UpAsNextCheapest({ need }), budget)
  const moved = started.decision.replicas - atZero.decision.replicas
  for (let each = 0; each < moved; each++) budget?.giveBack(growing.variant.target)
  const replicas = growing.decision.replicas - moved
  const reason =
    replicas > growing.variant.target.current
      ? growing.decision.reason
      : because.CheaperOneStarts({ variant: atZero.variant.name })
  return replaced(role, started, changed(growing, replicas, reason))
}

/** Enlarges a step that the HPA would ignore: with a tolerance of 10 %, it does not go from 10 replicas to 11. */
export const passTolerance: Rule = (role, { pressure, budget }) => {
  if (!pressure.saturation) return role
  return role.map((each) => {
    const least = each.variant.leastStep ?? 1
    const growth = growthOf(each)
    return growth > 0 && growth < least ? grown(each, least - growth, because.PastTolerance(), budget) : each
  })
}
