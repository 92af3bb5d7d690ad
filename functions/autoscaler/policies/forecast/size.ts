import type { Figures } from '../../model/decision.ts'
import type { Balance } from '../../model/proposal.ts'
import type { Reason } from '../../model/reason.ts'
import type { Flow, ObservedVariant } from '../../model/sample.ts'
import { sum } from '../../model/sum.ts'
import type { Target } from '../../model/variant.ts'
import type { Cycle } from '../policy.ts'
import { followTrend, forecastDemand } from './demand.ts'
import * as learned from './learned.ts'
import { type Group, needAtUtilization } from './need.ts'
import { needForObjective } from './objective/need.ts'
import { flowsOf, isGuess, isStalled } from './pace.ts'
import type { ForecastSettings } from './settings.ts'

export interface RoleForecast extends Balance {
  readonly supply: number
  readonly demand: number
  readonly capacityOf: (member: ObservedVariant) => number
  readonly figures: Figures
  /** Not to grow, as their replicas do not start and another variant can grow. */
  readonly stalled: readonly ObservedVariant[]
  readonly outOfReach: Reason | undefined
}

/** While the capacity is a guess, the ready replicas are at most multiplied by this. */
const MOST_GROWTH_ON_GUESS = 10
const ROUNDING = 1e-9

/**
 * The stalled variants to skip. With no other variant that can grow, their replicas still count, as more would not
 * help.
 */
function passedOver(
  members: readonly ObservedVariant[],
  { startupTime }: ForecastSettings,
  cycle: Cycle,
): ObservedVariant[] {
  const stalled = members.filter(({ variant }) => {
    const pace = cycle.notes(learned.paces).get(variant.id)
    return pace && isStalled(pace, startupTime, cycle.now)
  })
  const canGrow = ({ variant }: ObservedVariant): boolean => variant.target.current < variant.max
  return members.some((member) => !stalled.includes(member) && canGrow(member)) ? stalled : []
}

/** The capacity to add to one role of a model, or to take from it. Its variants' paces must have been noted. */
export function sizeRole(settings: ForecastSettings, group: Group, cycle: Cycle): RoleForecast {
  const { key, members, queued, isComplete, isShadow } = group
  const [paces, demands] = [cycle.notes(learned.paces), cycle.notes(learned.demands)]
  const flows = members.flatMap(flowsOf)
  const startupMs = Math.max(...members.map(({ variant }) => paces.get(variant.id)?.startupMs ?? settings.startupTime))
  const trend = followTrend(settings, { flows, startupMs }, demands.get(key), cycle)
  const need = (settings.timeToFirstToken ? needForObjective : needAtUtilization)(settings, group, trend, cycle)
  const learnedBy = ({ variant }: ObservedVariant): number => need.capacities.get(variant.id) ?? 0
  const known = members.map(learnedBy).filter((capacity) => capacity > 0)
  // A variant that has not served yet is taken for the slowest one that has.
  const capacityOf = (member: ObservedVariant): number =>
    learnedBy(member) || (known.length > 0 ? Math.min(...known) : 1)
  const capacityWith = (count: (target: Target) => number): number =>
    sum(members, (member) => count(member.variant.target) * capacityOf(member))
  const supply = capacityWith(({ current, pending }) => current - pending)
  const stalled = passedOver(members, settings, cycle)
  const coming = sum(members, (member) =>
    stalled.includes(member) ? 0 : member.variant.target.pending * capacityOf(member),
  )

  const backlog = sum(flows, ({ waiting }) => waiting) + queued
  const load = { flows, backlog: isShadow ? 0 : backlog, supply, startupMs, isComplete }
  const { rate, meanRate, expected, demand, recentPeak, mayShrink, history } = forecastDemand(
    settings,
    load,
    trend,
    need,
    demands.get(key),
    cycle,
  )
  demands.set(key, history)

  const figures = {
    arrivalRate: rate,
    expectedRate: expected,
    backlog,
    startupSeconds: startupMs / 1000,
    demand,
    recentPeak,
    supply,
    loading: coming,
    ...need.figures,
  }
  const common = { supply, demand, capacityOf, figures, stalled, outOfReach: need.outOfReach }
  const samples = members.flatMap((member) => member.samples)
  if (known.length === 0 || flows.length === 0) {
    // With no known capacity, saturation still adds one replica, and only plain idleness removes any.
    // In shadow, one more replica does not relieve those that are sampled.
    const isAhead = isShadow && sum(members, ({ variant }) => variant.target.current) > samples.length
    const isSaturated = samples.some(
      ({ kv, queue }) => kv >= settings.kvCacheThreshold || queue >= settings.queueLengthThreshold,
    )
    const isIdle =
      mayShrink && recentPeak === 0 && flows.length > 0 && flows.every(({ meanRunning }) => meanRunning === 0)
    const one = Math.min(...members.map(capacityOf))
    return {
      ...common,
      required: isSaturated && coming === 0 && !isAhead ? one : 0,
      spare: isIdle && !isSaturated ? supply : 0,
    }
  }
  // Replicas that are full but finish nothing, as when they hang or requests grow long, are not spare.
  // The mean occupancy is as old as the mean rate, so it is discounted by a fall that the mean has yet to show.
  const fallen = rate < meanRate ? rate / meanRate : 1
  const occupancy = ({ meanKv, waiting }: Flow): number => (waiting > 0 ? meanKv : meanKv * fallen)
  const kvInUse = sum(members, (member) => sum(flowsOf(member), occupancy) * capacityOf(member))
  // Replicas that an HPA has yet to remove are not asked for again while the rest suffice: that would restart its window.
  const planned = sum(
    members,
    (member) =>
      Math.min(member.variant.decided ?? Number.POSITIVE_INFINITY, member.variant.target.current) * capacityOf(member),
  )
  const needed = Math.max(recentPeak, kvInUse)
  const kept = need.toKeep(needed)
  const floor = needed <= planned ? Math.min(kept, planned * (1 - ROUNDING)) : kept
  const isGuessed = members
    .flatMap(({ variant }) => paces.get(variant.id) ?? [])
    .every((pace) => pace.capacity === 0 || isGuess(pace, cycle))
  const most = MOST_GROWTH_ON_GUESS * Math.max(supply, ...known) * (1 - ROUNDING)
  return {
    ...common,
    required: Math.max(0, (isGuessed ? Math.min(demand, most) : demand) - supply - coming),
    spare: mayShrink ? Math.max(0, supply - floor) : 0,
  }
}
