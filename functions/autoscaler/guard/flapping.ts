import { z } from 'zod'
import { DAY_MS, hasLearned, isWatchedSince, keptFor, keptWhileInUse, type Section } from '../model/memory.ts'
import { reasons } from '../model/reason.ts'
import { sum } from '../model/sum.ts'
import { clamp, readyIn, roleKey } from '../model/variant.ts'
import { changed, type Decided, growthOf, type Rule, type Situation } from './rule.ts'

/* A policy extrapolates from noisy figures, and so may take a replica away that it soon needs back. */

const Need = z.object({
  at: z.number(),
  settings: z.string(),
  /** The replicas that the role has been found to need, by variant name, and the load at which it did. */
  floors: z.array(z.tuple([z.string(), z.number()])),
  rate: z.number().optional(),
  kv: z.number(),
  /** How often the role has shrunk below `floors` and had to grow back. */
  repeats: z.number(),
  /** A later decision went below `floors`. */
  isLeft: z.literal(true).optional(),
  /**
   * The load when it last went below `floors`. More replicas use less KV cache, which must not be mistaken for less
   * load again.
   */
  tried: z.object({ rate: z.number(), kv: z.number() }).optional(),
})
type Need = z.output<typeof Need>

/**
 * A scale-down from `from` replicas that is waiting out its stabilization window. `most` is each variant's highest
 * recommendation in it.
 */
const PendingScaleDown = z.object({
  since: z.number(),
  /** The last cycle that asked for it. */
  at: z.number().optional(),
  from: z.number(),
  most: z.array(z.tuple([z.string(), z.number()])),
})

/** Both by `namespace/role/modelID`. */
export const needs: Section<Need> = { name: 'needs', schema: Need, carryOver: keptFor(DAY_MS) }
export const pendingScaleDowns: Section<z.output<typeof PendingScaleDown>> = {
  name: 'pendingScaleDowns',
  schema: PendingScaleDown,
  carryOver: keptWhileInUse(roleKey),
}

const because = reasons({
  FewerWereTooFew: () => 'Steady: fewer replicas were too few for this load',
  ScaleDownStabilized: () => 'Not shrinking further until the load has stayed low for longer',
})

const FIRST_HOLD_MS = 3_600_000
const MOST_REPEATS = 2
/** The request rate must fall to this share before fewer replicas are tried. */
const LOWER_RATE = 0.85
const PLAINLY_LOWER_RATE = 0.5
/** A smaller rise of the request rate is not worth storing. */
const CLEAR_RISE = 1.05
/** Growth that no queue confirms is remembered as needed only up to this multiple of the ready replicas. */
const MOST_ON_TRUST = 1.25
/** Two noisy rates within this factor may be the same load. */
const SAME_LOAD = 1.5
const STABILIZATION_WINDOWS = 4
/** A scale-down that leaves the mean KV use below this is safe without waiting. */
const MARGINAL_KV = 0.3

function needOf({ key, learning, settingsHash }: Situation): Need | undefined {
  const known = learning.known(needs).get(key)
  return known && known.settings === settingsHash() ? known : undefined
}

function floorsOf({ floors }: Need): (each: Decided) => number {
  const byName = new Map(floors)
  return ({ variant }) => byName.get(variant.name) ?? 0
}

function stillHolds({ at, rate, kv, repeats, isLeft, tried }: Need, { pressure, learning }: Situation): boolean {
  const { now, windowMs } = learning
  const { arriving = Number.NaN } = pressure
  // A rate over one window scatters as a Poisson count does.
  const scatter = Math.sqrt((1000 * Math.abs(arriving)) / windowMs)
  const hasFewerRequests = arriving + (2 + repeats) * scatter < LOWER_RATE * (rate ?? 0)
  const hasSmallerRequests = pressure.kv <= Math.min(kv, tried?.kv ?? kv) / 2 ** (1 + repeats)
  return !isLeft && now - at < FIRST_HOLD_MS * 4 ** repeats && !hasFewerRequests && !hasSmallerRequests
}

/** Whether a scale-down goes below needed replicas on a small fall of the rate, which may be just one quiet window. */
function isBarelyReleased(role: readonly Decided[], situation: Situation): boolean {
  const need = needOf(situation)
  if (!need || need.isLeft || !need.rate || (situation.pressure.arriving ?? 0) < PLAINLY_LOWER_RATE * need.rate)
    return false
  const floorOf = floorsOf(need)
  return role.some((each) => each.decision.replicas < floorOf(each) && floorOf(each) <= each.variant.target.current)
}

/** The last decided count, capped at the replicas that the variant has. */
function lastDecided({ variant }: Decided): number {
  return clamp(Math.min(variant.decided ?? variant.max, variant.target.current), variant)
}

/** Does not go below replicas that were needed, until the load has fallen. */
export const keepWhatWasNeeded: Rule = (role, situation) => {
  const need = role.some((each) => growthOf(each) < 0) && needOf(situation)
  if (!need || !stillHolds(need, situation)) return role
  const floorOf = floorsOf(need)
  // Replicas that never started do not show what the load needs.
  if (role.some((each) => floorOf(each) > each.variant.target.current)) return role
  return role.map((each) => {
    const { variant, decision } = each
    const replicas = Math.max(decision.replicas, Math.min(floorOf(each), variant.max))
    return changed(each, replicas, replicas < variant.target.current ? decision.reason : because.FewerWereTooFew())
  })
}

/** Delays a scale-down while the metrics are unreliable. A risky one gets a stabilization window, as in an HPA. */
export const stabilizeScaleDown: Rule = (role, situation) => {
  const { key, learning, pressure, delaysShrinking, readiness } = situation
  const { now, windowMs, known, notes } = learning
  const from = sum(role, ({ variant }) => variant.target.current)
  const shrinking = role.filter((each) => each.decision.replicas < lastDecided(each))
  // A policy that sizes by traffic follows a dip all the way down in one step.
  const cutsDeep = !!pressure.arriving && shrinking.some(({ decision }) => decision.figures?.capacityPerReplica)
  const isMarginal = pressure.kv >= MARGINAL_KV * sum(role, ({ decision }) => decision.replicas)
  const isUnbuffered = shrinking.some(({ supply }) => supply.isDirect) && (cutsDeep || isMarginal)
  const isWatched = !delaysShrinking && shrinking.length > 0 && (isUnbuffered || isBarelyReleased(role, situation))
  const pending = known(pendingScaleDowns).get(key)
  const { at: seenAt = now } = pending ?? {}
  const before = isWatched && pending?.from === from && isWatchedSince(seenAt, learning) ? pending : undefined
  const at = before && hasLearned({ at: seenAt }, learning) ? seenAt : now
  const earlier = new Map(before?.most)
  const mostOf = ({ variant, decision }: Decided): number => Math.max(decision.replicas, earlier.get(variant.name) ?? 0)
  const since = before?.since ?? now
  if (isWatched)
    notes(pendingScaleDowns).set(key, { since, at, from, most: role.map((each) => [each.variant.name, mostOf(each)]) })
  else notes(pendingScaleDowns).delete(key)

  const isDoubtful = (readiness.isUndercounted && !!pressure.arriving) || (readiness.isBlind && isMarginal)
  const mustWait = isDoubtful || (isWatched && now - since < STABILIZATION_WINDOWS * windowMs)
  const allowed = (each: Decided): number => (mustWait ? lastDecided(each) : Math.min(mostOf(each), lastDecided(each)))
  // If different variants were spare at different times, none was for the whole window, so it starts again.
  if (!mustWait && shrinking.every((each) => allowed(each) === lastDecided(each))) notes(pendingScaleDowns).delete(key)
  return role.map((each) => {
    if (!shrinking.includes(each)) return each
    return changed(
      each,
      allowed(each),
      allowed(each) < lastDecided(each) ? each.decision.reason : because.ScaleDownStabilized(),
    )
  })
}

/**
 * Records the replicas that the load needed, and changes no decision. Runs after every rule that adds replicas for
 * load.
 */
export const noteNeed: Rule = (role, situation) => {
  const { key, learning, pressure, readiness } = situation
  if (readiness.isDisturbed || role.some(({ decision }) => decision.gap || decision.isIdle)) return role
  const next = nextNeed(role, needOf(situation), situation)
  if (next) learning.notes(needs).set(key, next)
  else if (pressure.isIdle) learning.notes(needs).delete(key)
  return role
}

function nextNeed(role: readonly Decided[], known: Need | undefined, situation: Situation): Need | undefined {
  const { pressure, learning } = situation
  const { arriving, served, kv, isPressed } = pressure
  // With a queue, the rate that the replicas served is the load that they were shown to carry.
  const rate = isPressed ? served : arriving
  const rises = role.some((each) => each.decision.replicas > Math.max(each.variant.decided ?? 0, lastDecided(each)))
  if (!rises) {
    if (!known || known.isLeft) return undefined
    const floorOf = floorsOf(known)
    if (role.some((each) => each.decision.replicas < floorOf(each)))
      return { ...known, isLeft: true, tried: { rate: arriving ?? 0, kv } }
    // The first window after a rise still averages in the earlier load, so update the rate until the replicas are
    // ready.
    const isAwaited = role.some((each) => readyIn(each.variant.target) < floorOf(each))
    return isAwaited && (rate ?? 0) > CLEAR_RISE * (known.rate ?? 0)
      ? { ...known, rate, kv: Math.max(kv, known.kv) }
      : undefined
  }
  const floors = role.map(({ variant: { name, target }, decision }): [string, number] => {
    const ready = readyIn(target)
    return [name, Math.min(decision.replicas, Math.max(ready + 1, isPressed ? 0 : Math.ceil(MOST_ON_TRUST * ready)))]
  })
  const isSame = known && JSON.stringify(floors) === JSON.stringify(known.floors)
  if (isSame && !known.isLeft) return undefined
  const repeats = isSame ? Math.min(MOST_REPEATS, known.repeats + 1) : 0
  const tried = (arriving ?? 0) < SAME_LOAD * (known?.tried?.rate ?? 0) ? known?.tried : undefined
  // An entry that outlasts a cycle must equal its stored form, which has no undefined fields.
  const optional = { ...(rate !== undefined && { rate }), ...(tried && { tried }) }
  return { at: learning.now, settings: situation.settingsHash(), floors, kv, repeats, ...optional }
}
