import type { EventReport } from 'ebbtide'
import type { Amount } from '../../api/tortoise.ts'
import { amountLike, milli, roundedUp } from './amounts.ts'
import { targetOf } from './hpa-spec.ts'
import { peakOf } from './observe.ts'
import { entryFor, type Pair, pairsScaled, perResource, requestOf, scalingOf } from './pairs.ts'
import { conditionOf, type Facts, MINUTE, type State, timeOf, withCondition, withNotice } from './state.ts'
import { recommendationNotice, type Workload } from './utilization.ts'

const SCALED_UP = 'ScaledUpBasedOnPreferredMaxReplicas'
const GROWTH = 1.3
const GROW_AFTER = 30 * MINUTE

/** Recommends a request for each pair that has one. */
export function recommendRequests(before: State, facts: Facts, workload: Workload): State {
  const { state, grow } = watchReplicaCount(before, facts, workload)
  const notices: EventReport[] = []
  const recommend = (pair: Pair): Amount | undefined => {
    const stored = requestOf(state.requests, pair)
    const scaling = scalingOf(state.policy, pair)
    if (stored === undefined || scaling === 'Off') return stored
    const [request, peak] = [milli(stored), peakOf(state, pair)]
    if (peak === 0) return stored
    const wanted =
      scaling === 'Vertical'
        ? sizeVertical(request, peak, facts.config.BufferRatioOnVerticalResource)
        : grow
          ? Math.trunc(request * GROWTH)
          : sizeHorizontal(state, facts, workload, pair)
    // Pods that crash use little. They may still grow, since too little memory may be why they crash.
    if (wanted === undefined || (workload.isFailing && wanted <= request)) return stored
    const { lowest, cap } = boundsOf(request, pair, facts)
    const need = needOf(state, facts, workload, pair)
    // A cap stops growth. A request that is above it already comes down only as far as is safe.
    const kept = Math.min(request, Math.max(need, lowest))
    // Keeping a starved container below its template's request would be a cut too.
    const regained = wanted > request && need > cap ? milli(requestOf(workload.declared ?? [], pair)) : 0
    const bounded = Math.min(Math.max(wanted, lowest), Math.max(cap, kept, regained))
    const result = bounded === request ? request : roundedUp(pair.resource, bounded)
    if (Math.min(wanted, need) > Math.max(cap, result))
      notices.push(capNotice(pair, amountLike(stored, Math.max(cap, result)), amountLike(stored, peak)))
    if (result === request) return stored
    const amount = amountLike(stored, result)
    notices.push(recommendationNotice(pair, 'request', stored, amount))
    return amount
  }
  const recommended = state.policy.map(({ containerName }) => ({
    containerName,
    RecommendedResource: perResource((resource) => recommend({ container: containerName, resource })),
  }))
  return withNotice({ ...state, recommended }, ...notices)
}

/** Pods grow once for each half hour that there are more of them than is preferred. */
function watchReplicaCount(state: State, { config, now }: Facts, workload: Workload): { state: State; grow: boolean } {
  const { replicas, hpa } = workload
  if (!hpa || workload.isFailing) return { state, grow: false }
  const marked = (isAbove: boolean): State => {
    const message = `the replica count is ${isAbove ? 'at or above' : 'below'} PreferredMaxReplicas`
    return withCondition(state, SCALED_UP, isAbove, now, { reason: SCALED_UP, message })
  }
  if (replicas < config.PreferredMaxReplicas) return { state: marked(false), grow: false }
  const isEnabled = config.FeatureFlags.includes('VerticalScalingBasedOnPreferredMaxReplicas')
  if (!isEnabled || (hpa.minReplicas ?? 1) >= replicas) return { state, grow: false }
  const condition = conditionOf(state, SCALED_UP)
  if (condition?.status !== 'True') return { state: marked(true), grow: false }
  const grow = timeOf(condition.lastTransitionTime) + GROW_AFTER <= now
  return { state: grow ? marked(true) : state, grow }
}

/** `undefined` leaves the request as it is, even outside its bounds. */
function sizeVertical(request: number, peak: number, buffer: number): number | undefined {
  const ideal = peak * (1 + buffer)
  if (ideal > request) return Math.trunc(ideal * (1 + buffer))
  return (request / (1 + buffer)) * (1 - buffer) > ideal ? Math.trunc(ideal) : undefined
}

function sizeHorizontal(state: State, { config }: Facts, { replicas, hpa }: Workload, pair: Pair): number | undefined {
  const [request, peak, target] = [milli(requestOf(state.requests, pair)), peakOf(state, pair), targetOf(hpa, pair)]
  // Smaller Pods would mean more of them.
  if (replicas > Math.trunc(config.PreferredMaxReplicas * 0.8)) return undefined
  if (replicas <= config.MinimumMinReplicas) return Math.min(peak, request)
  const isAlone = pairsScaled(state.policy, 'Horizontal').length === 1
  if (isAlone || replicas === hpa?.minReplicas || target === undefined) return request
  const isOversized = target * 0.9 > (peak / request) * 100
  return isOversized ? Math.trunc((peak * 100) / target) : request
}

/** The least request that neither starves a container nor makes its HPA add Pods. */
function needOf(state: State, { config }: Facts, { hpa }: Workload, pair: Pair): number {
  const target = scalingOf(state.policy, pair) === 'Horizontal' ? targetOf(hpa, pair) : undefined
  return Math.trunc(peakOf(state, pair) * Math.max(1 + config.BufferRatioOnVerticalResource, target ? 100 / target : 0))
}

function capNotice({ container, resource }: Pair, cap: string, peak: string): EventReport {
  const series = `the ${resource} request of ${container}`
  return {
    type: 'Warning',
    reason: 'HitRequestCap',
    series,
    message: `${series} cannot grow past ${cap}, and its peak is ${peak}`,
  }
}

function boundsOf(
  request: number,
  { container, resource }: Pair,
  { spec, config }: Facts,
): { lowest: number; cap: number } {
  const [minimums, minimum, maximum] =
    resource === 'cpu'
      ? [config.MinimumCPURequestPerContainer, config.MinimumCPURequest, config.MaximumCPURequest]
      : [config.MinimumMemoryRequestPerContainer, config.MinimumMemoryRequest, config.MaximumMemoryRequest]
  const allowed = entryFor(spec.resourcePolicy, container)
  const lowest = Math.max(
    milli(allowed?.minAllocatedResources?.[resource]),
    (Object.hasOwn(minimums, container) ? minimums[container] : undefined) ?? minimum,
    Math.trunc(request * config.MaxAllowedScalingDownRatio),
  )
  return { lowest, cap: Math.min(maximum, milli(allowed?.maxAllocatedResources?.[resource]) || maximum) }
}
