import { timestamp } from 'ebbtide'
import type { HpaSpec } from '../../api/kinds.ts'
import { behaviorFor, measures, replicaLimitOf } from './hpa-spec.ts'
import { entryFor, type Pair, readyPairs } from './pairs.ts'
import { toWorking } from './phase.ts'
import { currentSlot } from './slots.ts'
import { conditionOf, type Facts, type State, timeOf, withCondition, withNotice } from './state.ts'

const TARGET_UPDATED = 'HPATargetUtilizationUpdated'

export interface Tuned {
  readonly state: State
  readonly hpa: HpaSpec
}

/**
 * Brings an HPA's targets and replica bounds towards the recommendations, once some pair is ready.
 *
 * @param running The replicas that only the Tortoise's own `maxReplicas` may cut.
 */
export function tuneHpa(state: State, facts: Facts, hpa: HpaSpec, running = 0): Tuned {
  return readyPairs(state).length > 0 ? tuneBounds(tuneTargets(state, facts, hpa), facts, running) : { state, hpa }
}

/** The parts of an HPA that follow the config and the spec, whatever has been learned. */
export function withHouseRules(hpa: HpaSpec, facts: Facts, users?: HpaSpec): HpaSpec {
  const excluded = facts.config.HPAExternalMetricExclusionRegex
  const metrics = hpa.metrics?.filter(({ external }) => !(external && excluded?.test(external.metric.name)))
  return { ...hpa, metrics, behavior: behaviorFor(facts, users?.behavior) }
}

export function recommendedTarget({ utilizations }: State, { container, resource }: Pair): number | undefined {
  return entryFor(utilizations, container)?.targetUtilization[resource]
}

/** The bounds that the time of day calls for, outside an emergency. */
export function proposedBounds(state: State, facts: Facts): { min: number; max: number; wantedMax: number } {
  const { spec, config, now } = facts
  const wantedMax = Math.min(currentSlot(state.maxSlots, now).value, replicaLimitOf(spec))
  return {
    min: Math.min(currentSlot(state.minSlots, now).value, config.MaximumMinReplicas),
    max: Math.min(wantedMax, config.MaximumMaxReplicas),
    wantedMax,
  }
}

function tuneTargets(state: State, { config, now, isApplying }: Facts, hpa: HpaSpec): Tuned {
  const last = conditionOf(state, TARGET_UPDATED)
  const checked = {
    ...state,
    conditions: state.conditions.map((each) => (each === last ? { ...each, lastUpdateTime: timestamp(now) } : each)),
  }
  const isWindowOpen = timeOf(last?.lastTransitionTime) + config.HPATargetUtilizationUpdateInterval < now
  if (!isWindowOpen) return { state: checked, hpa }
  const metrics = structuredClone(hpa.metrics)
  for (const pair of readyPairs(state)) {
    const target = metrics?.find((metric) => measures(metric, pair))?.containerResource?.target
    const recommended = recommendedTarget(state, pair)
    if (target?.averageUtilization === undefined || recommended === undefined) continue
    target.averageUtilization = Math.min(
      recommended,
      target.averageUtilization + config.HPATargetUtilizationMaxIncrease,
    )
  }
  const why = { reason: TARGET_UPDATED, message: "the HPA's targets were moved towards the recommendations" }
  return {
    state: isApplying ? withCondition(state, TARGET_UPDATED, true, now, why) : checked,
    hpa: { ...hpa, metrics },
  }
}

function tuneBounds({ state, hpa }: Tuned, facts: Facts, running: number): Tuned {
  const { min, max, wantedMax } = proposedBounds(state, facts)
  // A slot that has learned nothing yet gives no bound that the API server would take.
  const maxReplicas = Math.min(Math.max(max >= 1 ? max : hpa.maxReplicas, running), replicaLimitOf(facts.spec))
  const message = `${wantedMax} replicas may be needed, but MaximumMaxReplicas is ${max}`
  const warned =
    wantedMax > max ? withNotice(state, { type: 'Warning', reason: 'HitHardMaxReplicaLimit', message }) : state
  const withMinimum = (minimum: number, next: State = warned): Tuned => ({
    state: next,
    hpa: { ...hpa, maxReplicas, minReplicas: Math.max(1, Math.min(minimum, maxReplicas)) },
  })
  if (state.phase === 'Emergency') return withMinimum(maxReplicas)
  if (state.phase !== 'BackToNormal') return withMinimum(min)
  const reduced = Math.trunc((hpa.minReplicas ?? 1) * facts.config.ReplicaReductionFactor)
  return min > reduced ? withMinimum(min, toWorking(warned)) : withMinimum(reduced)
}
