import type { GpuBudget } from '../allocate/gpu-budget.ts'
import type { Decision } from '../model/decision.ts'
import type { Learning } from '../model/memory.ts'
import type { Reason } from '../model/reason.ts'
import type { Sample } from '../model/sample.ts'
import { sum } from '../model/sum.ts'
import type { Supply } from '../model/supply.ts'
import type { Variant } from '../model/variant.ts'
import type { Pressure } from './pressure.ts'
import type { Readiness } from './readiness.ts'

/** One variant of a role. Rules count only usable replicas, in `variant` and in `decision` alike. */
export interface Decided {
  readonly variant: Variant
  /** The variant with all the replicas of its spec, and the bounds that the user wrote. */
  readonly declared: Variant
  readonly supply: Supply
  readonly samples: readonly Sample[]
  /** For a variant that no policy decided, such as one at zero, this starts as its last count. */
  readonly decision: Decision
  /** Stuck replicas to remove, while the usable ones stay. */
  readonly dropped?: number
}

/** What a role's variants have in common in one cycle. */
export interface Situation {
  /** `namespace/role/modelID`. */
  readonly key: string
  readonly pressure: Pressure
  readonly readiness: Readiness
  /** The GPUs that allocation has left free, if GPUs are limited. */
  readonly budget: GpuBudget | undefined
  readonly learning: Learning
  /** The policy has its own scale-down delay. */
  readonly delaysShrinking: boolean
  /** Changes with the policy and its settings. */
  settingsHash(): string
}

/** Corrects the decisions for one role of one model, whose variants come cheapest first. */
export type Rule = (role: readonly Decided[], situation: Situation) => readonly Decided[]

/** A rule that needs to see only one variant at a time. */
export function forEachVariant(correct: (decided: Decided, situation: Situation) => Decision): Rule {
  return (role, situation) =>
    role.map((each) => {
      const decision = correct(each, situation)
      return decision === each.decision ? each : { ...each, decision }
    })
}

export function changed(decided: Decided, replicas: number, reason: Reason): Decided {
  if (replicas === decided.decision.replicas) return decided
  return { ...decided, decision: { ...decided.decision, replicas, reason, isHeld: false, isLimited: false } }
}

/** Adds as many of `more` replicas as its maximum and the free GPUs allow. */
export function grown(decided: Decided, more: number, reason: Reason, budget: GpuBudget | undefined): Decided {
  const { variant, decision } = decided
  const wanted = Math.min(decision.replicas + more, variant.max)
  // Replicas that exist have their GPUs already.
  const had = Math.max(decision.replicas, Math.min(wanted, variant.target.current))
  const added = Math.max(0, budget?.take(variant.target, wanted - had) ?? wanted - had)
  return changed(decided, had + added, reason)
}

export function replaced(role: readonly Decided[], ...changes: Decided[]): Decided[] {
  return role.map((each) => changes.find(({ variant }) => variant === each.variant) ?? each)
}

/** Negative for a variant that shrinks. */
export function growthOf({ decision, variant }: Decided): number {
  return decision.replicas - variant.target.current
}

/** How many more replicas it can have than are decided. */
export function roomFor({ variant, decision }: Decided, budget: GpuBudget | undefined): number {
  return Math.max(0, Math.min(variant.max - decision.replicas, budget?.room(variant.target) ?? variant.max))
}

/** An earlier decision to grow was not applied in time, so a further one may not be either. */
export function isUnapplied({ variant: { decided = 0, awaited, target } }: Decided): boolean {
  return target.specReplicas > 0 && decided > target.current && awaited === undefined
}

/** The replicas that are loading, or are about to be made. */
export function onTheirWay(role: readonly Decided[]): number {
  return sum(role, (each) => each.variant.target.pending + (isUnapplied(each) ? 0 : Math.max(0, growthOf(each))))
}

/** What keeps the variant from growing to its `maxReplicas`, if anything does. */
export function obstacleTo(decided: Decided, budget: GpuBudget | undefined): Reason | undefined {
  const { variant, declared, supply, decision } = decided
  if (supply.stuck > 0 || (decision.replicas >= variant.max && supply.ceiling < declared.max)) return supply.obstacle
  return decision.replicas < variant.max && budget?.room(variant.target) === 0
    ? budget.shortageOf(variant.target)
    : undefined
}

/** Whether the role has replicas that should serve and cannot. Sleeping ones count only once a request waits. */
export function hasFailingReplicas(role: readonly Decided[], { queued }: Pressure): boolean {
  return role.some(({ supply }) => supply.stuck > 0 || (supply.asleep > 0 && queued > 0))
}
