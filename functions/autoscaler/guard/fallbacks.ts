import { z } from 'zod'
import { keptWhileInUse, type Learning, type Section } from '../model/memory.ts'
import { reasons } from '../model/reason.ts'
import { sum } from '../model/sum.ts'
import { readyIn, roleKey, type Variant } from '../model/variant.ts'
import {
  changed,
  type Decided,
  grown,
  growthOf,
  obstacleTo,
  type Rule,
  replaced,
  roomFor,
  type Situation,
} from './rule.ts'

/* A fallback is a replica of a more expensive variant that was started because a cheaper one could not grow. */

/** Once `to` has `until` ready replicas, `from` goes down to `down`. */
const Move = z.object({ from: z.string(), down: z.number(), to: z.string(), until: z.number() })
type Move = z.output<typeof Move>

const Entry = z.object({
  /** By variant name, its replicas before it had fallbacks. */
  bases: z.array(z.tuple([z.string(), z.number()])),
  move: Move.optional(),
})

/** By `namespace/role/modelID`. */
export const fallbacks: Section<z.output<typeof Entry>> = {
  name: 'fallbacks',
  schema: Entry,
  carryOver: keptWhileInUse(roleKey),
}

/** Replicas that only just carry the arrivals never clear their backlog. */
const HEADROOM = 1.25

type Other = { variant: string }

const because = reasons({
  InPlaceOfStuck: ({ variant }: Other) => `Up, in place of the replicas of ${variant} that cannot start`,
  MovingBack: ({ variant }: Other) => `Up, to take back the load that went to ${variant}, which costs more`,
  KeptForMove: ({ variant }: Other) => `Not shrinking, as it takes back the load that went to ${variant}`,
  MovedBack: ({ variant }: Other) => `Down, as ${variant} costs less and has its replicas again`,
})

export function wasStartedAsFallback(variant: Variant, { known }: Learning): boolean {
  const all = known(fallbacks)
  return (
    all.size > 0 &&
    (all.get(roleKey(variant))?.bases.some(([name, base]) => name === variant.name && base === 0) ?? false)
  )
}

/**
 * How many cheap replicas do the work of one expensive one. Where no capacity is known, their costs are the best guess.
 */
function worthOf(expensive: Decided, cheap: Decided): number {
  const [a, b] = [expensive.variant.target, cheap.variant.target]
  if (a.accelerator === b.accelerator && a.gpus === b.gpus) return 1
  const [big = 0, small = 0] = [expensive, cheap].map(
    ({ decision, samples }) => samples[0] && decision.figures?.capacityPerReplica,
  )
  return big > 0 && small > 0
    ? big / small
    : cheap.variant.cost > 0
      ? Math.floor(expensive.variant.cost / cheap.variant.cost)
      : 1
}

const cheaperThan = (expensive: Decided, role: readonly Decided[]): Decided[] =>
  role.filter(
    (each) =>
      each.variant.cost < expensive.variant.cost &&
      each.variant.cost * worthOf(expensive, each) <= expensive.variant.cost,
  )

/** Records new fallbacks, and replaces all stuck replicas at once: a policy may add only one in each start-up time. */
export const startFallbacks: Rule = (role, { key, learning, budget, pressure, readiness }) => {
  const known = learning.known(fallbacks).get(key)
  const bases = new Map(known?.bases)
  let isMadeUp = !pressure.saturation && readiness.ready > 0
  const ruled = role.map((each) => {
    const { name, min, target } = each.variant
    const base = Math.max(bases.get(name) ?? target.current, min)
    if (Math.max(each.decision.replicas, target.current + each.supply.stuck) <= base) bases.delete(name)
    if (growthOf(each) <= 0 || each.decision.replicas <= base) return each
    const blocked = role.filter((other) => other.variant.cost < each.variant.cost && obstacleTo(other, budget))
    if (blocked.length > 0 || target.specReplicas === 0) bases.set(name, bases.get(name) ?? target.current)
    const lost = Math.ceil(sum(blocked, (other) => other.supply.stuck / worthOf(each, other)))
    const [stuck] = blocked.filter(({ supply }) => supply.stuck > 0)
    if (isMadeUp || !stuck) return each
    isMadeUp = true
    // The stuck replicas may date from a larger peak, so add only what the present load needs.
    const { arriving = Number.NaN, fullRate = Number.NaN } = pressure
    const lacking = Math.ceil((HEADROOM * arriving) / fullRate) - sum(role, ({ decision }) => decision.replicas)
    const more = Math.min(base + lost - each.decision.replicas, Number.isNaN(lacking) ? lost : lacking)
    return more > 0 ? grown(each, more, because.InPlaceOfStuck({ variant: stuck.variant.name }), budget) : each
  })
  const kept = [...bases].filter(([name]) => role.some(({ variant }) => variant.name === name))
  if (kept.length > 0) learning.notes(fallbacks).set(key, { bases: kept, move: known?.move })
  else learning.notes(fallbacks).delete(key)
  return ruled
}

/** Moves load back to the cheap variant, which no policy does: starts its replicas, then removes the fallbacks. */
export const moveBack: Rule = (role, situation) => {
  const notes = situation.learning.notes(fallbacks)
  const entry = notes.get(situation.key)
  if (!entry) return role
  const move = nextMove(role, new Map(entry.bases), entry.move, situation)
  notes.set(situation.key, { ...entry, move })
  const [expensive, cheap] = [move?.from, move?.to].map((name) => role.find(({ variant }) => variant.name === name))
  if (!move || !expensive || !cheap || cheap.supply.stuck > 0) return role
  const lacking = Math.max(0, move.until - cheap.decision.replicas)
  const why = move.until > cheap.variant.target.current ? because.MovingBack : because.KeptForMove
  const back = grown(cheap, lacking, why({ variant: move.from }), situation.budget)
  const mayGo = readyIn(cheap.variant.target) >= move.until && !situation.pressure.isPressed && !expensive.decision.gap
  const replicas = mayGo ? Math.min(expensive.decision.replicas, move.down) : expensive.decision.replicas
  return replaced(role, back, changed(expensive, replicas, because.MovedBack({ variant: move.to })))
}

function nextMove(
  role: readonly Decided[],
  bases: ReadonlyMap<string, number>,
  earlier: Move | undefined,
  { pressure, readiness, budget }: Situation,
): Move | undefined {
  const pairs = role.toReversed().flatMap((expensive) => {
    const base = bases.get(expensive.variant.name)
    const extra = base === undefined ? 0 : expensive.decision.replicas - Math.max(base, expensive.variant.min)
    return extra > 0 ? cheaperThan(expensive, role).map((cheap) => ({ expensive, cheap, extra })) : []
  })
  const planned = (room: (cheap: Decided) => number, isAsked: boolean): Move[] =>
    pairs.flatMap(({ expensive, cheap, extra }) => {
      const worth = worthOf(expensive, cheap)
      const count = Math.min(extra, Math.floor(room(cheap) / worth))
      const step = Math.max(Math.ceil(count * worth), cheap.variant.leastStep ?? 1)
      const until = cheap.variant.target.current + (isAsked ? room(cheap) : Math.min(step, room(cheap)))
      return count > 0
        ? { from: expensive.variant.name, down: expensive.decision.replicas - count, to: cheap.variant.name, until }
        : []
    })

  const [expensive, cheap] = [earlier?.from, earlier?.to].map((name) =>
    role.find(({ variant }) => variant.name === name),
  )
  if (earlier && expensive && cheap && cheap.supply.stuck === 0 && expensive.variant.target.current > earlier.down) {
    const isReachable = earlier.until <= cheap.decision.replicas + Math.max(roomFor(cheap, budget), -growthOf(cheap))
    const isOutgrown =
      growthOf(expensive) > 0 || (pressure.saturation && !pressure.excuse && cheap.variant.target.pending === 0)
    if (isReachable && !isOutgrown) return earlier
  }
  // The stuck Pods start by themselves when capacity returns.
  const [awaited] = planned((each) => (growthOf(each) < 0 ? 0 : each.supply.stuck), true)
  const isCalm = role.every((each) => growthOf(each) === 0 && each.variant.target.pending === 0 && !each.decision.gap)
  // A policy that is about to shrink may remove the fallbacks with no replacement.
  const willShrink = role.some(({ decision }) => decision.reason.code === 'ScaleDownStabilized')
  if (awaited || !isCalm || willShrink || pressure.isPressed || readiness.isDisturbed) return awaited
  return planned((each) => roomFor(each, budget), false)[0]
}
