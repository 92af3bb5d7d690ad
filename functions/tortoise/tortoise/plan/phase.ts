import { modeOf, type Spec } from '../../api/tortoise.ts'
import {
  hasHorizontal,
  pairPhaseOf,
  pairsOf,
  pairsScaled,
  perResource,
  readyPairs,
  scalingOf,
  withPairPhase,
} from './pairs.ts'
import { emptySlots } from './slots.ts'
import { conditionOf, type Facts, HOUR, type State, timeOf, withNotice } from './state.ts'

const PERIODS = { daily: 24 * HOUR, weekly: 168 * HOUR } as const

/** One step of the phase machine, and then the emergency that the spec may ask for. */
export function advancePhase(state: State, facts: Facts): State {
  const next = step(state, facts)
  if (!wantsEmergency(next, facts.spec)) return next
  if (canEnterEmergency(next)) {
    const message = 'minReplicas is held at maxReplicas until updateMode is no longer Emergency'
    return withNotice({ ...next, phase: 'Emergency' }, { reason: 'EmergencyModeEnabled', message })
  }
  const message = hasHorizontal(next.policy)
    ? `an emergency cannot start in the phase ${next.phase}`
    : 'an emergency needs a resource that is scaled horizontally'
  return withNotice(next, { type: 'Warning', reason: 'EmergencyModeFailed', message })
}

export function wantsEmergency({ phase }: State, spec: Spec): boolean {
  return modeOf(spec) === 'Emergency' && phase !== 'Emergency'
}

export function canEnterEmergency({ phase, policy }: State): boolean {
  return hasHorizontal(policy) && ['Working', 'PartlyWorking', 'BackToNormal'].includes(phase)
}

export function toWorking(state: State): State {
  return withNotice(
    { ...state, phase: 'Working' },
    { reason: 'Working', message: 'every resource has recommendations' },
  )
}

/** A vertical pair needs no history: the VPA's first recommendation is enough. */
export function startVertical(state: State, { now }: Facts): State {
  const vertical = pairsScaled(state.policy, 'Vertical')
  const phase = vertical.length > 0 && state.phase === 'GatheringData' ? 'PartlyWorking' : state.phase
  return withPairPhase({ ...state, phase }, vertical, 'Working', now)
}

function step(state: State, facts: Facts): State {
  switch (state.phase) {
    case '':
      return initialize(state, facts)
    case 'Initializing':
      return hasFailedToInitialize(state) ? state : startGathering({ ...state, phase: 'GatheringData' }, facts)
    case 'Emergency':
      if (modeOf(facts.spec) === 'Emergency') return state
      return withNotice(
        { ...state, phase: 'BackToNormal' },
        { reason: 'Working', message: 'the emergency is over, and minReplicas comes down step by step' },
      )
    case 'BackToNormal':
      // Normally this phase ends once the HPA's minimum is back down. Without a ready pair that never happens.
      return readyPairs(state).length === 0 ? toWorking(state) : state
    default:
      return gather(state, facts)
  }
}

/** The VPA is recorded last. */
function hasFailedToInitialize(state: State): boolean {
  return conditionOf(state, 'FailedToReconcile')?.status === 'True' && state.targets.verticalPodAutoscalers.length === 0
}

function initialize(state: State, facts: Facts): State {
  const zeroes = perResource(() => ({ quantity: '0' }))
  const slots = emptySlots(facts.config)
  const initialized = {
    ...state,
    phase: 'Initializing',
    minSlots: slots,
    maxSlots: slots,
    targets: { ...state.targets, scaleTargetRef: facts.spec.targetRefs.scaleTargetRef },
    observed: state.policy.map(({ containerName }) => ({
      containerName,
      recommendation: zeroes,
      maxRecommendation: zeroes,
    })),
  }
  return withNotice(startGathering(initialized, facts), { reason: 'Initialized', message: 'starting to gather data' })
}

function startGathering(state: State, { now }: Facts): State {
  const pairs = pairsOf(state.policy)
  const off = pairs.filter((pair) => scalingOf(state.policy, pair) === 'Off')
  return withPairPhase(withPairPhase(state, pairs, 'GatheringData', now), off, 'Off', now)
}

function gather(state: State, { config, now }: Facts): State {
  const hasGaps = [...state.minSlots, ...state.maxSlots].some(({ value }) => value === 0)
  const clocked = withPairPhase(state, hasGaps ? pairsScaled(state.policy, 'Horizontal') : [], 'GatheringData', now)
  const pairs = pairsOf(clocked.pairPhases)
  const ripe = pairs.filter((pair) => {
    const { phase, lastTransitionTime } = pairPhaseOf(clocked, pair) ?? {}
    return phase === 'GatheringData' && timeOf(lastTransitionTime) + PERIODS[config.GatheringDataPeriodType] <= now
  })
  const next = withPairPhase(clocked, ripe, 'Working', now)
  const phases = new Set(pairs.map((pair) => pairPhaseOf(next, pair)?.phase))
  if (!phases.has('Working')) return phases.has('GatheringData') ? { ...next, phase: 'GatheringData' } : next
  if (!phases.has('GatheringData')) return next.phase === 'Working' ? next : toWorking(next)
  if (next.phase === 'PartlyWorking') return next
  const message = 'some resources have recommendations, and others are still gathering data'
  return withNotice({ ...next, phase: 'PartlyWorking' }, { reason: 'PartlyWorking', message })
}
