import { z } from 'zod'
import { DAY_MS, keptFor, type Section } from '../model/memory.ts'
import { reasons } from '../model/reason.ts'
import { sum } from '../model/sum.ts'
import { clamp, readyIn } from '../model/variant.ts'
import { changed, type Decided, growthOf, type Rule, replaced, type Situation } from './rule.ts'

/* Load per replica rises faster than replicas fall, so a policy that extrapolates takes one away and then needs it back. */

const Shortfall = z.object({
  at: z.number(),
  settings: z.string(),
  /** The ready replicas that were too few, by variant name, and the load at which they were. */
  counts: z.array(z.tuple([z.string(), z.number()])),
  served: z.number().optional(),
  kv: z.number(),
  /** More have been ready since. */
  isOver: z.boolean(),
  /** How often the same replicas have proved too few again. */
  repeats: z.number(),
})
type Shortfall = z.output<typeof Shortfall>

/** `since`: the policy has wanted to shrink from `from` replicas ever since then. */
const Lull = z.object({ at: z.number(), isWary: z.boolean(), since: z.number().optional(), from: z.number() })

/** Both by `namespace/role/modelID`. */
export const shortfalls: Section<Shortfall> = { name: 'shortfalls', schema: Shortfall, carryOver: keptFor(DAY_MS) }
export const lulls: Section<z.output<typeof Lull>> = { name: 'lulls', schema: Lull, carryOver: keptFor(DAY_MS) }

const because = reasons({
  FewerWereTooFew: () => 'Steady: fewer replicas were too few for this load',
  WaitingOutLull: () => 'Steady until the load has stayed low for longer',
})

const FIRST_HOLD_MS = 3_600_000
const MOST_REPEATS = 2
/** The request rate must fall to this share before the same replicas are tried again. */
const LOWER_RATE = 0.85
const LULL_WINDOWS = 4
/** Shrinking to a mean KV use below this is no close call. */
const MARGINAL_KV = 0.3

const isWithin = ({ counts }: Shortfall, role: readonly Decided[], of: (each: Decided) => number): boolean => {
  const had = new Map(counts)
  return role.every((each) => of(each) <= (had.get(each.variant.name) ?? 0))
}

function shortfallOf({ key, learning, settingsHash }: Situation): Shortfall | undefined {
  const known = learning.known(shortfalls).get(key)
  return known && known.settings === settingsHash() ? known : undefined
}

function stillHolds({ at, served, kv, repeats }: Shortfall, { pressure, learning }: Situation): boolean {
  const { now, windowMs } = learning
  // A rate over one window scatters as a Poisson count does.
  const highest =
    pressure.served === undefined ? undefined : pressure.served + 2 * Math.sqrt((1000 * pressure.served) / windowMs)
  const hasFewerRequests = served !== undefined && highest !== undefined && highest < LOWER_RATE * served
  return now - at < FIRST_HOLD_MS * 4 ** repeats && !hasFewerRequests && pressure.kv >= kv / 2 ** (1 + repeats)
}

/** Does not go back to replicas that were too few, until the load has fallen. */
export const notBackToTooFew: Rule = (role, situation) => {
  const shortfall = role.some((each) => growthOf(each) < 0) && shortfallOf(situation)
  if (
    !shortfall ||
    !stillHolds(shortfall, situation) ||
    isWithin(shortfall, role, ({ variant }) => variant.target.current)
  )
    return role
  let kept = role
  while (isWithin(shortfall, kept, ({ decision }) => decision.replicas)) {
    const next = kept.find((each) => growthOf(each) < 0 && each.decision.replicas < each.variant.max)
    if (!next) break
    kept = replaced(kept, changed(next, next.decision.replicas + 1, because.FewerWereTooFew()))
  }
  return kept
}

/** A close call must hold for some windows, where nothing else makes it wait or it has been wrong before. */
export const waitOutLulls: Rule = (role, situation) => {
  const { key, learning, pressure, delaysShrinking, roster } = situation
  if (delaysShrinking || roster.isDisturbed) return role
  const { now, windowMs } = learning
  const known = learning.known(lulls).get(key)
  const from = sum(role, ({ variant }) => variant.target.current)
  const shrinking = role.filter((each) => each.decision.replicas < clamp(each.variant.target.current, each.variant))
  if (shrinking.length === 0) {
    const isWithdrawn = role.some(
      ({ variant, decision }) => (variant.decided || from) < Math.min(decision.replicas, variant.target.current),
    )
    if (isWithdrawn && !known?.isWary) learning.notes(lulls).set(key, { at: now, isWary: true, from })
    else if (known?.since !== undefined) learning.notes(lulls).set(key, { ...known, since: undefined })
    return role
  }
  const { isWary = false } = known ?? {}
  const isUnbuffered = isWary || shortfallOf(situation)?.repeats || shrinking.some(({ supply }) => supply.isDirect)
  if (!isUnbuffered || pressure.kv < MARGINAL_KV * sum(role, ({ decision }) => decision.replicas)) return role
  const since = (known?.from === from ? known.since : undefined) ?? now
  learning.notes(lulls).set(key, { at: isWary && known ? known.at : since, isWary, since, from })
  if (now - since >= LULL_WINDOWS * windowMs) return role
  const held = ({ variant }: Decided): number =>
    clamp(Math.min(variant.decided || from, variant.target.current), variant)
  return replaced(
    role,
    ...shrinking.map((each) => changed(each, Math.max(each.decision.replicas, held(each)), because.WaitingOutLull())),
  )
}

/** Changes no decision. Comes after every rule that adds replicas for the load. */
export const noteShortfall: Rule = (role, situation) => {
  const { key, learning, pressure, roster } = situation
  const known = shortfallOf(situation)
  const ready = ({ variant }: Decided): number => readyIn(variant.target)
  const isSame = known && isWithin(known, role, ready) && sum(known.counts, ([, count]) => count) === roster.ready
  const grows = role.some(({ decision, variant }) => decision.replicas > Math.max(variant.target.current, variant.min))
  const goesOn = isSame && !known.isOver
  if (roster.isDisturbed || !(grows || (goesOn && pressure.isPressed)) || role.some(({ decision }) => decision.gap)) {
    if (known && !known.isOver && !isWithin(known, role, ready))
      learning.notes(shortfalls).set(key, { ...known, isOver: true })
    return role
  }
  const { served, kv } = pressure
  learning.notes(shortfalls).set(
    key,
    goesOn
      ? // The first window of a rise still has the load from before it, and only a clear rise is worth a write.
        (served ?? 0) * LOWER_RATE ** 0.25 > (known.served ?? 0)
        ? { ...known, served, kv: Math.max(kv, known.kv) }
        : known
      : {
          at: learning.now,
          settings: situation.settingsHash(),
          counts: role.map((each) => [each.variant.name, ready(each)]),
          served,
          kv,
          isOver: false,
          repeats: isSame ? Math.min(MOST_REPEATS, known.repeats + 1) : 0,
        },
  )
  return role
}
