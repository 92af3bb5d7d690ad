import { type EventReport, timestamp } from 'ebbtide'
import type { Condition, ContainerPolicy, Slot, Spec, Status } from '../../api/tortoise.ts'
import type { Config } from '../../config/config.ts'

export const MINUTE = 60_000
export const HOUR = 60 * MINUTE

export const PHASES = [
  'Initializing',
  'GatheringData',
  'PartlyWorking',
  'Working',
  'Emergency',
  'BackToNormal',
] as const

type Horizontal = NonNullable<Status['recommendations']['horizontal']>
type Vertical = NonNullable<Status['recommendations']['vertical']>
export type Requests = NonNullable<Status['conditions']['containerResourceRequests']>

/** A Tortoise's status, flat and with no list absent. Each decision takes one and returns the next. */
export interface State {
  readonly phase: string
  readonly policy: ContainerPolicy[]
  readonly pairPhases: Status['containerResourcePhases']
  readonly targets: Status['targets']
  /** What new Pods receive. */
  readonly requests: Requests
  readonly observed: NonNullable<Status['conditions']['containerRecommendationFromVPA']>
  readonly conditions: Condition[]
  readonly utilizations: NonNullable<Horizontal['targetUtilizations']>
  readonly minSlots: Slot[]
  readonly maxSlots: Slot[]
  readonly recommended: NonNullable<Vertical['containerResourceRecommendation']>
  /** Events to record once this state is stored. */
  readonly notices: readonly EventReport[]
}

/** What holds for the whole of a pass. */
export interface Facts {
  readonly spec: Spec
  readonly config: Config
  /** In milliseconds, and a whole second. */
  readonly now: number
  /** The mode is not `Off`, and nothing overrides it. */
  readonly isApplying: boolean
}

export function wholeSecond(time: Date): number {
  return Math.floor(time.getTime() / 1000) * 1000
}

export function stateOf(status: Partial<Status> = {}): State {
  const { conditions, recommendations } = status
  return {
    phase: status.tortoisePhase ?? '',
    policy: status.autoscalingPolicy ?? [],
    pairPhases: status.containerResourcePhases ?? [],
    targets: status.targets ?? { scaleTargetRef: { kind: '', name: '' }, verticalPodAutoscalers: [] },
    requests: conditions?.containerResourceRequests ?? [],
    observed: conditions?.containerRecommendationFromVPA ?? [],
    conditions: conditions?.tortoiseConditions ?? [],
    utilizations: recommendations?.horizontal?.targetUtilizations ?? [],
    minSlots: recommendations?.horizontal?.minReplicas ?? [],
    maxSlots: recommendations?.horizontal?.maxReplicas ?? [],
    recommended: recommendations?.vertical?.containerResourceRecommendation ?? [],
    notices: [],
  }
}

export function statusOf(state: State): Status {
  return {
    tortoisePhase: state.phase,
    autoscalingPolicy: state.policy,
    containerResourcePhases: state.pairPhases,
    targets: state.targets,
    conditions: {
      containerResourceRequests: state.requests,
      containerRecommendationFromVPA: state.observed,
      tortoiseConditions: state.conditions,
    },
    recommendations: {
      horizontal: { targetUtilizations: state.utilizations, minReplicas: state.minSlots, maxReplicas: state.maxSlots },
      vertical: { containerResourceRecommendation: state.recommended },
    },
  }
}

/** Recommendations are frozen in these phases, because the replica count says nothing about the load. */
export function isFrozen({ phase }: State): boolean {
  return phase === 'Emergency' || phase === 'BackToNormal'
}

export function withNotice(state: State, ...notices: EventReport[]): State {
  return { ...state, notices: [...state.notices, ...notices] }
}

/** An absent time is infinitely old. */
export function timeOf(text: string | undefined): number {
  const time = Date.parse(text ?? '')
  return Number.isNaN(time) ? Number.NEGATIVE_INFINITY : time
}

type ConditionType =
  | 'EffectiveModeOverridden'
  | 'ScaledUpBasedOnPreferredMaxReplicas'
  | 'HPATargetUtilizationUpdated'
  | 'VerticalRecommendationUpdated'
  | 'FailedToReconcile'
  | 'ContainersWithoutRecommendation'
  | 'ResizeLimited'

export function conditionOf({ conditions }: State, type: ConditionType): Condition | undefined {
  return conditions.find((condition) => condition.type === type)
}

/** Stamps both times even if nothing else changes: the cool-downs count from them. */
export function withCondition(
  state: State,
  type: ConditionType,
  holds: boolean,
  now: number,
  why: Pick<Condition, 'reason' | 'message'> = {},
): State {
  const at = timestamp(now)
  const next = { type, status: holds ? 'True' : 'False', ...why, lastUpdateTime: at, lastTransitionTime: at }
  const conditions = conditionOf(state, type)
    ? state.conditions.map((condition) => (condition.type === type ? next : condition))
    : [...state.conditions, next]
  return { ...state, conditions }
}

/** A condition that is there only while it holds, with a Warning when it arrives or says something new. */
export function withWarning(
  state: State,
  type: ConditionType,
  now: number,
  why: { readonly reason: string; readonly message: string } | undefined,
): State {
  if (!why) return { ...state, conditions: state.conditions.filter((condition) => condition.type !== type) }
  if (conditionOf(state, type)?.message === why.message) return state
  return withNotice(withCondition(state, type, true, now, why), { type: 'Warning', reason: type, message: why.message })
}
