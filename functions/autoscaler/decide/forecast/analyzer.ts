import { groupBy } from 'ebbtide'
import type { Saturation } from '../../config/saturation.ts'
import { type Flow, isLoad, orZero } from '../../facts/samples.ts'
import type { Role } from '../../facts/target.ts'
import { roleKey } from '../../facts/variant.ts'
import { type Analysis, type Balance, sum } from '../capacity.ts'
import type { Observed } from '../observe.ts'
import type { Round } from '../snapshot.ts'
import { forecastDemand } from './demand.ts'
import { flowsOf, isGuess, isStalled, learnPace } from './pace.ts'

type Figures = Readonly<Record<string, number>>

export interface Forecast {
  /** In requests a second. */
  readonly analysis: Analysis
  readonly gap: string | undefined
  readonly figures: ReadonlyMap<string, Figures>
  /** The names of variants that are not to grow, as their replicas do not start and another variant can grow. */
  readonly stalled: ReadonlySet<string>
}

interface Circumstances {
  /** Requests in the endpoint picker. */
  readonly queued: number
  readonly gap: string | undefined
}

interface RoleForecast extends Balance {
  readonly supply: number
  readonly demand: number
  readonly capacityOf: (member: Observed) => number
  readonly figures: Figures
  readonly stalled: readonly Observed[]
}

/** What remains after shrinking must exceed the need by this factor, or noise would bring the replica back. */
const SHRINK_MARGIN = 1.05
/** While the capacity is a guess, the ready replicas are at most multiplied by this. */
const MOST_GROWTH_ON_GUESS = 10
const ROUNDING = 1e-9

/** Sizes each role of a model for the demand that is expected when a replica started now would be ready. */
export function analyzeForecast(
  settings: Saturation,
  members: readonly Observed[],
  given: Circumstances,
  round: Round,
): Forecast {
  const gap =
    given.gap ?? (isLoad(given.queued) ? gapInFlows(members) : 'the endpoint picker reports NaN for its queue')
  const { paces } = round.notes
  for (const member of members) paces.set(member.variant.id, learnPace(paces.get(member.variant.id), member, round))

  const roles = new Map<Role, RoleForecast>()
  const capacity = new Map<string, number>()
  const figures = new Map<string, Figures>()
  for (const [key, group] of groupBy(members, ({ variant }) => roleKey(variant))) {
    const forecast = forecastRole(settings, key, group, { queued: orZero(given.queued), gap }, round)
    for (const member of group) {
      roles.set(member.variant.target.role, forecast)
      capacity.set(member.variant.name, forecast.capacityOf(member))
      figures.set(member.variant.name, forecast.figures)
    }
  }
  const total = (field: 'required' | 'spare' | 'supply' | 'demand'): number =>
    sum([...roles.values()], (role) => role[field])
  const balance = {
    required: total('required'),
    spare: total('spare'),
    supply: total('supply'),
    demand: total('demand'),
  }
  const stalled = new Set([...roles.values()].flatMap((role) => role.stalled.map(({ variant }) => variant.name)))
  return { analysis: { ...balance, capacity, roles: roles.size > 1 ? roles : undefined }, gap, figures, stalled }
}

/** With no other variant to turn to, stalled replicas still count: asking for more of them would not help. */
function passedOver(members: readonly Observed[], { startupTime }: Saturation, { notes, now }: Round): Observed[] {
  const stalled = members.filter(({ variant }) => {
    const pace = notes.paces.get(variant.id)
    return pace && isStalled(pace, startupTime, now)
  })
  const canGrow = ({ variant }: Observed): boolean => variant.target.current < variant.max
  return members.some((member) => !stalled.includes(member) && canGrow(member)) ? stalled : []
}

function gapInFlows(members: readonly Observed[]): string | undefined {
  const blind = members.find(({ samples }) => samples.some(({ flow }) => !flow))
  return (
    blind && `a replica of ${blind.variant.name} has no rate of vllm:request_success_total or vllm:num_requests_running`
  )
}

function forecastRole(
  settings: Saturation,
  key: string,
  members: readonly Observed[],
  { queued, gap }: Circumstances,
  round: Round,
): RoleForecast {
  const { paces, demands } = round.notes
  const learnedBy = ({ variant }: Observed): number => paces.get(variant.id)?.capacity ?? 0
  const known = members.map(learnedBy).filter((capacity) => capacity > 0)
  // A variant that has not served yet is taken for the slowest one that has.
  const capacityOf = (member: Observed): number => learnedBy(member) || (known.length > 0 ? Math.min(...known) : 1)
  const capacityWith = (count: (target: Observed['variant']['target']) => number): number =>
    sum(members, (member) => count(member.variant.target) * capacityOf(member))
  const supply = capacityWith(({ current, pending }) => current - pending)
  const stalled = passedOver(members, settings, round)
  const coming = sum(members, (member) =>
    stalled.includes(member) ? 0 : member.variant.target.pending * capacityOf(member),
  )

  const flows = members.flatMap(flowsOf)
  const backlog = sum(flows, ({ waiting }) => waiting) + queued
  const startupMs = Math.max(...members.map(({ variant }) => paces.get(variant.id)?.startupMs ?? settings.startupTime))
  const load = { flows, backlog, supply, startupMs, isComplete: gap === undefined }
  const { rate, meanRate, expected, demand, recentPeak, mayShrink, history } = forecastDemand(
    settings,
    load,
    demands.get(key),
    round,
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
    // With nothing to size by, saturation still adds one replica, and only plain idleness takes any.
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
  const floor = needed <= planned ? Math.min(needed * SHRINK_MARGIN, planned * (1 - ROUNDING)) : needed * SHRINK_MARGIN
  const isGuessed = members
    .flatMap(({ variant }) => paces.get(variant.id) ?? [])
    .every((pace) => pace.capacity === 0 || isGuess(pace, round.now))
  const most = MOST_GROWTH_ON_GUESS * Math.max(supply, ...known) * (1 - ROUNDING)
  return {
    ...common,
    required: Math.max(0, (isGuessed ? Math.min(demand, most) : demand) - supply - coming),
    spare: mayShrink ? Math.max(0, supply - floor) : 0,
  }
}
