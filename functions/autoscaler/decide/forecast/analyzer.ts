import { groupBy } from 'ebbtide'
import type { Saturation } from '../../config/saturation.ts'
import { isLoad, orZero } from '../../facts/samples.ts'
import type { Role } from '../../facts/target.ts'
import { roleKey } from '../../facts/variant.ts'
import { type Analysis, type Balance, sum } from '../capacity.ts'
import { hasLearned } from '../memory.ts'
import type { Observed } from '../observe.ts'
import type { Round } from '../snapshot.ts'
import { flowsOf, learnPace } from './pace.ts'
import { expectedRate, TREND_MS } from './trend.ts'

type Figures = Readonly<Record<string, number>>

export interface Forecast {
  /** In requests a second. */
  readonly analysis: Analysis
  readonly gap: string | undefined
  readonly figures: ReadonlyMap<string, Figures>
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
}

/** Rates are means over the last minute, and so half a minute old. */
const METRIC_AGE_MS = 30_000
/** What remains after shrinking must exceed the need by this factor, or noise would bring the replica back. */
const SHRINK_MARGIN = 1.05
const MISSED_CYCLES = 3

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
  return { analysis: { ...balance, capacity, roles: roles.size > 1 ? roles : undefined }, gap, figures }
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
  const coming = capacityWith(({ pending }) => pending)

  const flows = members.flatMap(flowsOf)
  const rate = Math.max(
    0,
    sum(flows, ({ served, growth }) => served + growth),
  )
  const backlog = sum(flows, ({ waiting }) => waiting) + queued
  const startupMs = Math.max(...members.map(({ variant }) => paces.get(variant.id)?.startupMs ?? settings.startupTime))
  const aheadMs = startupMs + round.periodMs + METRIC_AGE_MS

  const stored = demands.get(key)
  const isRepeat = stored !== undefined && hasLearned(stored, round)
  const now = isRepeat ? stored.at : round.now
  const keptMs = Math.max(TREND_MS, settings.scaleDownDelay)
  const earlier = (stored?.points ?? []).filter(([at]) => at < now && now - at <= keptMs)
  const expected = expectedRate([...earlier, [now, rate]], aheadMs)
  const lasting = expected / settings.targetUtilization
  // Headroom drains a backlog too, so only a backlog that it cannot drain in time asks for more.
  const demand = Math.max(lasting, expected + backlog / (aheadMs / 1000))
  // Only time that was watched counts towards the delay: an outage must not pass for a quiet spell.
  const isUnbroken = stored !== undefined && now - stored.at <= MISSED_CYCLES * round.periodMs && gap === undefined
  const since = isUnbroken ? stored.since : now
  if (!isRepeat) demands.set(key, { at: now, since, points: [...earlier, [now, rate, lasting]] })
  const held = earlier.filter(([at]) => now - at < settings.scaleDownDelay)
  const recentPeak = Math.max(demand, ...held.map(([, , needed]) => needed))
  const mayShrink = now - since >= settings.scaleDownDelay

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
  const common = { supply, demand, capacityOf, figures }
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
  const kvInUse = sum(members, (member) => sum(flowsOf(member), ({ meanKv }) => meanKv) * capacityOf(member))
  const floor = Math.max(recentPeak * SHRINK_MARGIN, kvInUse / settings.targetUtilization)
  return {
    ...common,
    required: Math.max(0, demand - supply - coming),
    spare: mayShrink ? Math.max(0, supply - floor) : 0,
  }
}
