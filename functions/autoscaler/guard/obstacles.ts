import { z } from 'zod'
import { keptWhileInUse, type Section } from '../model/memory.ts'
import { type Reason, reasons } from '../model/reason.ts'
import { roleKey } from '../model/variant.ts'
import {
  type Decided,
  growthOf,
  hasFailingReplicas,
  isUnapplied,
  obstacleTo,
  onTheirWay,
  type Rule,
  type Situation,
} from './rule.ts'

const Entry = z.object({ since: z.number() })

/** Since when each role has been saturated, by `namespace/role/modelID`. */
export const saturations: Section<z.output<typeof Entry>> = {
  name: 'saturations',
  schema: Entry,
  carryOver: keptWhileInUse(roleKey),
}

type Of = { variant: string }

const because = reasons({
  AtMaximum: ({ max }: { max: number }) => `Cannot grow, as it is at its maximum of ${max}`,
  AtAssumedMaximum: () => 'Cannot grow, as growth stops at 2 replicas unless maxReplicas is set higher',
  NotApplied: () => 'Its decision is not being applied: check its HPA or ScaledObject',
  ReplicasComing: () => 'Saturated, and waiting for the replicas that are on their way',
  OfVariant: ({ variant, why }: Of & { why: Reason }) => `${variant}: ${why.describe()}`,
  ShortOfCapacity: ({ need, causes }: { need: Reason; causes: Reason[] }) =>
    [`The model is short of capacity: ${need.describe()}`, ...causes.map((cause) => cause.describe())].join('. '),
  LikeOther: ({ variant, why }: Of & { why: Reason }) => `Unchanged, as is ${variant}. ${why.describe()}`,
  NothingServes: () => 'no replica serves it',
  NoRoomLeft: () => 'its replicas are full',
})

/** Saturation for longer is a shortage. It is about one start-up, and short enough for an alert within five minutes. */
const LONGEST_SATURATION_MS = 120_000
const MOST_CAUSES = 5

function whyNoMore(each: Decided, { budget }: Situation): Reason | undefined {
  const { variant, declared, decision } = each
  if (isUnapplied(each) && growthOf(each) > 0) return because.NotApplied()
  const obstacle = obstacleTo(each, budget)
  if (obstacle || decision.replicas < variant.max) return obstacle
  if (declared.whyMax) return declared.whyMax
  return declared.isMaxAssumed ? because.AtAssumedMaximum() : because.AtMaximum({ max: declared.max })
}

function shortageOf(role: readonly Decided[], situation: Situation): Reason | undefined {
  const { key, pressure, readiness, learning } = situation
  const need =
    readiness.ready === 0 && hasFailingReplicas(role, pressure)
      ? because.NothingServes()
      : pressure.excuse
        ? undefined
        : (pressure.saturation ??
          (pressure.isPressed && role.some(({ decision }) => decision.isShort) ? because.NoRoomLeft() : undefined))
  const known = learning.known(saturations).get(key)
  // A new replica has no queue yet, which does not show that the saturation is over.
  if (!need && !(readiness.hasNewReplica && pressure.isPressed)) learning.notes(saturations).delete(key)
  else if (!known && need) learning.notes(saturations).set(key, { since: learning.now })
  const hasLasted = known !== undefined && learning.now - known.since >= LONGEST_SATURATION_MS
  if (!need || (onTheirWay(role) > 0 && !hasLasted)) return undefined
  const causes = role.flatMap((each) => {
    const why = whyNoMore(each, situation)
    return why ? because.OfVariant({ variant: each.variant.name, why }) : []
  })
  return because.ShortOfCapacity({ need, causes: causes.slice(0, MOST_CAUSES) })
}

/** A policy's reason may refer to another variant's change, which a rule has since undone. */
function stillTrue(reason: Reason, role: readonly Decided[]): Reason {
  const { code, figures } = reason
  const named = (code === 'OtherGrows' || code === 'OtherShrinks') && 'variant' in figures && figures.variant
  const held = role.find((each) => each.variant.name === named && growthOf(each) === 0)
  return held ? because.LikeOther({ variant: held.variant.name, why: held.decision.reason }) : reason
}

/**
 * Changes no count. Policies know nothing of obstacles, so when one blocks a variant, it replaces the policy's reason.
 */
export const reportObstacles: Rule = (role, situation) => {
  const { pressure, budget } = situation
  const shortage = shortageOf(role, situation)
  const isWanting =
    pressure.saturation !== undefined || role.some((each) => each.decision.isShort || growthOf(each) > 0)
  return role.map((each) => {
    const { decision, supply } = each
    const obstacle = decision.isLimited ? decision.reason : obstacleTo(each, budget)
    const isStill = growthOf(each) === 0
    const isHeldBack = isWanting && (isStill || decision.isShort || decision.isLimited) && !pressure.excuse
    const limit = supply.stuck > 0 || isHeldBack ? obstacle : undefined
    // The policy's reason for not growing is true only if it saw the shortage.
    const isAware = decision.isShort || decision.isHeld || (decision.figures?.required ?? 0) > 0
    const coming = onTheirWay(role) > 0 ? because.ReplicasComing() : undefined
    const ofSaturation = pressure.saturation && (isAware ? undefined : (whyNoMore(each, situation) ?? coming))
    const reason = isStill
      ? (limit ?? pressure.excuse ?? ofSaturation ?? stillTrue(decision.reason, role))
      : decision.reason
    const { noWayBack } = supply
    if (reason === decision.reason && !limit && !shortage && !noWayBack) return each
    const isLimited = decision.isLimited || (limit !== undefined && limit !== supply.obstacle)
    const isHeld = decision.isHeld && reason === decision.reason
    return { ...each, decision: { ...decision, reason, isHeld, isLimited, limit, shortage, noWayBack } }
  })
}
