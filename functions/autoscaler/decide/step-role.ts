import type { Thresholds } from '../config/saturation.ts'
import type { Observed } from './observe.ts'
import { analyzePercentage, isMoving, type PercentageResult, type PercentageVariant } from './percentage.ts'
import type { Decision } from './verdict.ts'

export interface RoleState {
  /** Why the role may not shrink. */
  readonly gap: string | undefined
  readonly heldSince: number | undefined
  readonly now: number
}

export interface RoleStep {
  /** By variant id. */
  readonly decisions: ReadonlyMap<string, Decision>
  /** When the hold that the role is in, or is now entering, began. */
  readonly heldSince: number | undefined
}

/** An unschedulable pod, or an HPA that will not follow, would otherwise freeze a model for good. */
export const LONGEST_HOLD_MS = 15 * 60_000

/** Runs the percentage analyzer over the variants of one model and role, all of which have samples. */
export function stepRole(
  thresholds: Thresholds,
  observed: readonly Observed[],
  { gap, heldSince, now }: RoleState,
): RoleStep {
  const variants = observed.map(({ variant: { id, name, cost, min, max, decided, target }, samples }) => ({
    id,
    name,
    cost,
    min,
    max,
    samples,
    current: target.current,
    pending: target.pending,
    previousDesired: decided ?? 0,
  }))
  const skipHold = heldSince !== undefined && now - heldSince >= LONGEST_HOLD_MS
  const result = analyzePercentage(thresholds, variants, { skipHold, mayShrink: gap === undefined })
  const decisions = new Map(
    variants.map((variant): [string, Decision] => [
      variant.id,
      {
        replicas: result.targets.get(variant.name) ?? variant.current,
        why: explain(variant, result, thresholds, gap !== undefined),
        isHeld: result.waitingFor !== undefined,
        mode: 'percentage',
        gap,
      },
    ]),
  )
  if (result.waitingFor) return { decisions, heldSince: heldSince ?? now }
  const willHold = variants.some(
    ({ name, current, samples }) => result.targets.get(name) !== current || samples.length !== current,
  )
  return { decisions, heldSince: willHold ? now : undefined }
}

function explain(
  variant: PercentageVariant,
  result: PercentageResult,
  thresholds: Thresholds,
  hasGap: boolean,
): string {
  const { waitingFor, stepped, scaleUp, scaleDownSafe, targets } = result
  if (waitingFor) {
    return isMoving(waitingFor)
      ? `Waiting for ${waitingFor.name} to reach ${waitingFor.previousDesired} replicas`
      : `Waiting until ${waitingFor.name} has metrics from exactly its ${waitingFor.current} replicas`
  }
  if (stepped !== variant && targets.get(variant.name) !== variant.current)
    return 'Moved to within minReplicas and maxReplicas'
  if (scaleUp) {
    const pressure = pressureOf(result, thresholds)
    if (stepped === variant) return `Up one, as the cheapest variant that can grow: ${pressure}`
    return stepped
      ? `Unchanged while ${stepped.name} grows`
      : `Cannot grow, as every variant is at its maximum or still loading: ${pressure}`
  }
  if (stepped === variant) return 'Down one, as the dearest variant that can shrink: the rest can carry the load'
  if (stepped) return `Unchanged while ${stepped.name} shrinks`
  if (!scaleDownSafe) return 'Steady: there is enough headroom, but not enough to lose a replica'
  return hasGap ? 'Not shrinking while metrics are incomplete' : 'Steady: every variant is at its minimum'
}

function pressureOf(
  { unsaturated, avgSpareKv }: PercentageResult,
  { kvSpareTrigger, queueSpareTrigger }: Thresholds,
): string {
  if (unsaturated === 0) return 'every replica is saturated'
  return avgSpareKv < kvSpareTrigger
    ? `spare KV cache is below ${kvSpareTrigger}`
    : `spare queue room is below ${queueSpareTrigger}`
}
