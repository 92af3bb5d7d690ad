import type { Figures } from '../../model/decision.ts'
import type { Balance } from '../../model/proposal.ts'
import type { Flow, ObservedVariant } from '../../model/sample.ts'
import { sum } from '../../model/sum.ts'
import type { Target } from '../../model/variant.ts'
import type { Cycle } from '../policy.ts'
import { followTrend, forecastDemand } from './demand.ts'
import { planForObjective } from './objective/size.ts'
import { k } from './objective/tune.ts'
import * as learned from './learned.ts'
import { flowsOf, isGuess, isStalled } from './pace.ts'
import type { ForecastSettings } from './settings.ts'

interface Circumstances {
  /** Requests in the endpoint picker. */
  readonly queued: number
  /** No data is missing. */
  readonly isComplete: boolean
}

export interface RoleForecast extends Balance {
  readonly supply: number
  readonly demand: number
  readonly capacityOf: (member: ObservedVariant) => number
  readonly figures: Figures
  /** Not to grow, as their replicas do not start and another variant can grow. */
  readonly stalled: readonly ObservedVariant[]
}

/** What remains after shrinking must exceed the need by this factor, or noise would bring the replica back. */
const SHRINK_MARGIN = 1.05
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
export function sizeRole(
  settings: ForecastSettings,
  key: string,
  members: readonly ObservedVariant[],
  { queued, isComplete }: Circumstances,
  cycle: Cycle,
): RoleForecast {
  const [paces, demands] = [cycle.notes(learned.paces), cycle.notes(learned.demands)]
  const flows = members.flatMap(flowsOf)
  const startupMs = Math.max(...members.map(({ variant }) => paces.get(variant.id)?.startupMs ?? settings.startupTime))
  const trend = followTrend(settings, { flows, startupMs }, demands.get(key), cycle)
  ;(globalThis as any).obj = settings.timeToFirstToken
  const plan = settings.timeToFirstToken
    ? planForObjective(settings, key, members, trend, trend.leadMs, cycle)
    : { capacities: new Map(members.map((each) => [each, paces.get(each.variant.id)?.capacity ?? 0])), expected: trend.expected, lasting: trend.expected / settings.targetUtilization }
  const learnedBy = (member: ObservedVariant): number => plan.capacities.get(member) ?? 0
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
  const load = { flows, backlog, supply, startupMs, isComplete }
  const { rate, meanRate, expected, demand, recentPeak, mayShrink, history } = forecastDemand(
    settings,
    load,
    trend,
    plan,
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
  }
  const common = { supply, demand, capacityOf, figures, stalled }
  const samples = members.flatMap((member) => member.samples)
  if (known.length === 0 || flows.length === 0) {
    // With no known capacity, saturation still adds one replica, and only plain idleness removes any.
    const isSaturated = samples.some(
      ({ kv, queue }) => kv >= settings.kvCacheThreshold || queue >= settings.queueLengthThreshold,
    )
    const isIdle =
      mayShrink && recentPeak === 0 && flows.length > 0 && flows.every(({ meanRunning }) => meanRunning === 0)
    const one = Math.min(...members.map(capacityOf))
    return { ...common, required: isSaturated && coming === 0 ? one : 0, spare: isIdle && !isSaturated ? supply : 0 }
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
  const kept = needed * (settings.timeToFirstToken ? k('shrink', 1.05) : SHRINK_MARGIN) + (settings.timeToFirstToken ? k('hyst', 0) * Math.min(...known) : 0)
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
