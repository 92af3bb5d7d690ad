import {
  AT_ZERO,
  FAILURE_REASONS,
  failureReason,
  GPU_LIMITS,
  holdOn,
  replicasToStore,
  SCALED_FROM_ZERO,
} from '../../model/decision.ts'
import type { Result } from '../../model/result.ts'
import { clamp, type Declaration, isInShadow, type LastDecision, mayWrite, type Variant } from '../../model/variant.ts'
import { SHORT } from '../conditions.ts'
import { type Model, type VariantStatus, variantStatusIn } from '../model-autoscaler.ts'
import { isContested, noteOverwrite } from './overwrites.ts'

export const TARGET_NOT_FOUND = 'TargetNotFound'

const UNMEASURED = [...FAILURE_REASONS, AT_ZERO.code, SCALED_FROM_ZERO.code, TARGET_NOT_FOUND]

/** A shadow's course is not the workload's, so neither continues from the other's decisions. */
export function lastDecisionFor(declaration: Declaration<Model>): LastDecision {
  const { object, name } = declaration
  const isSameCourse = (object.status?.mode === 'Shadow') === isInShadow(declaration)
  const { desiredReplicas, reason, hold = '' } = (isSameCourse && variantStatusIn(object, name)) || {}
  return {
    decided: desiredReplicas,
    isMeasured: reason !== undefined && !UNMEASURED.includes(reason),
    isShortOfGpus: GPU_LIMITS.includes(hold),
    isShortOfCapacity: object.status?.conditions?.some(({ type }) => type === SHORT),
  }
}

type Decided = Pick<VariantStatus, 'reason' | 'message' | 'hold'> & { readonly desiredReplicas: number }

function decisionIn({ outcome }: Result, variant: Variant, stored: VariantStatus | undefined): Decided {
  if (!outcome) return atZero(variant, stored)
  const { bound, limit, reason } = outcome
  const isFailure = outcome.replicas === undefined && !bound && reason !== limit
  return {
    desiredReplicas: replicasToStore(outcome) ?? variant.target.specReplicas,
    reason: isFailure ? failureReason(outcome) : (bound ?? reason).code,
    message: (bound ?? reason).describe(),
    hold: holdOn(outcome),
  }
}

function atZero(variant: Variant, stored: VariantStatus | undefined): Decided {
  const { model, max, whyMax, decided = 0 } = variant
  // A start that is only published must stand until something has applied it.
  const isStarting = model?.mode === 'Active' && !model.isDirect && stored?.reason === SCALED_FROM_ZERO.code && max > 0
  const bound = max === 0 ? whyMax : undefined
  const why = isStarting ? SCALED_FROM_ZERO : (bound ?? AT_ZERO)
  const desiredReplicas = isStarting ? clamp(decided, variant) : 0
  return { desiredReplicas, reason: why.code, message: why.describe(), hold: bound?.code }
}

/** The fields of one variant's status that a cycle sets. */
export function decidedStatus(model: Model, result: Result, now: Date): Omit<VariantStatus, 'name'> {
  const { declaration, resolution, variant } = result
  const stored = variantStatusIn(model, declaration.name)
  const blank = { desiredReplicas: undefined, hold: undefined, overwrites: undefined, decidedAtGeneration: undefined }
  const common = { ...blank, scaledBy: declaration.rival }
  if (!variant) return { ...common, reason: TARGET_NOT_FOUND, message: resolution.problem }
  const decided = decisionIn(result, variant, stored)
  const isSameSpec = model.status?.observedGeneration === model.metadata.generation
  if (!mayWrite(variant)) {
    const givesWay = isSameSpec && isContested(stored, now.getTime())
    return { ...common, ...decided, overwrites: givesWay ? stored?.overwrites : undefined }
  }
  const wasWritten = isSameSpec && model.status?.mode === 'Active' && !stored?.scaledBy
  return {
    ...common,
    ...decided,
    ...noteOverwrite(wasWritten ? stored : undefined, variant.target, decided.desiredReplicas, now),
  }
}
