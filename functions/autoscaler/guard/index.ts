import { hash } from 'node:crypto'
import { groupBy } from 'ebbtide'
import type { GpuBudget } from '../allocate/gpu-budget.ts'
import type { Config } from '../config/config.ts'
import { BUILT_IN } from '../config/thresholds.ts'
import {
  AT_ZERO,
  type Decision,
  OUT_OF_BOUNDS,
  type Outcome,
  type Outcomes,
  replicasToStore,
} from '../model/decision.ts'
import type { Learning, Section } from '../model/memory.ts'
import { Reason, reasons } from '../model/reason.ts'
import { type ObservedModel, orZero } from '../model/sample.ts'
import { type Supply, usablePart, withUnusable } from '../model/supply.ts'
import {
  claimOf,
  clamp,
  isInShadow,
  isScaledToZero,
  modelKey,
  roleKey,
  safetyNet,
  type Variant,
} from '../model/variant.ts'
import { policyNamed } from '../policies/index.ts'
import { awaitedBy, noteUnapplied, unapplied } from './awaited.ts'
import { withinBounds } from './bounds.ts'
import { fallbacks, moveBack, startFallbacks, wasStartedAsFallback } from './fallbacks.ts'
import { keepWhatWasNeeded, needs, noteNeed, pendingScaleDowns, stabilizeScaleDown } from './flapping.ts'
import { keepLastReplica } from './last-replica.ts'
import { keepThroughGaps } from './missing-data.ts'
import { reportObstacles, saturations } from './obstacles.ts'
import { pressureOn, withoutPressure } from './pressure.ts'
import { noteReadiness, readyCounts, undisturbed } from './readiness.ts'
import type { Decided, Rule, Situation } from './rule.ts'
import { nextCheapestFirst, passTolerance, pressedLosesNothing, saturatedGrows } from './saturation.ts'
import { holdThroughReplacements, idleNeverGrows, ignoreCopiedSurge } from './steady.ts'
import { dropUnneededStuck, podless } from './stuck.ts'

/** Applied in order, so a later rule wins. */
const RULES: readonly Rule[] = [
  keepThroughGaps,
  withinBounds,
  idleNeverGrows,
  holdThroughReplacements,
  ignoreCopiedSurge,
  pressedLosesNothing,
  keepWhatWasNeeded,
  stabilizeScaleDown,
  saturatedGrows,
  nextCheapestFirst,
  startFallbacks,
  passTolerance,
  noteNeed,
  moveBack,
  keepLastReplica,
  reportObstacles,
  dropUnneededStuck,
]

export const GUARD_SECTIONS: readonly Section[] = [
  readyCounts,
  unapplied,
  needs,
  pendingScaleDowns,
  fallbacks,
  saturations,
  podless,
]

const because = reasons({
  BelowMinimum: () => 'Started, as it was at zero and minReplicas is above that',
})

const ROUNDING = 1e-9

/** A variant as policies and rules see it: only its usable replicas, and any growth that is still pending. */
export function shownToPolicies<V extends Variant>(variant: V, supply: Supply, learning: Learning): V {
  const usable = usablePart(variant, supply)
  const [awaited, mayEmpty] = [awaitedBy(usable, learning), wasStartedAsFallback(variant, learning)]
  const leastStep = Math.floor(variant.target.specReplicas * supply.tolerance + ROUNDING) + 1
  return awaited === undefined && !mayEmpty && leastStep === 1 ? usable : { ...usable, awaited, mayEmpty, leastStep }
}

export interface Guarded {
  /** Also those at zero, by model and name. */
  readonly variants: readonly { readonly declared: Variant; readonly variant: Variant; readonly supply: Supply }[]
  readonly models: readonly ObservedModel[]
  readonly config: Config
  readonly budget: GpuBudget | undefined
  readonly learning: Learning
}

/** Runs after every policy, and enforces the rules that none may break. Its counts are for `spec.replicas`. */
export function guard(outcomes: Outcomes, cycle: Guarded): Outcomes {
  const models = new Map(cycle.models.map((model) => [modelKey(model), model]))
  const samplesOf = new Map(
    cycle.models.flatMap(({ members }) => members.map((each) => [each.variant.id, each.samples])),
  )
  const claimants = groupBy(cycle.variants, ({ declared }) => claimOf(declared))
  const guarded = new Map<string, Outcome>()
  for (const [key, all] of groupBy(cycle.variants, ({ declared }) => roleKey(declared))) {
    const role = all
      .map((each): Decided => {
        const { id } = each.variant
        const decision = startingPoint(each.variant, outcomes.get(id), cycle.config)
        return { ...each, samples: samplesOf.get(id) ?? [], decision }
      })
      .sort((a, b) => a.variant.cost - b.variant.cost)
    const isAlone = ({ declared }: Decided): boolean => claimants.get(claimOf(declared))?.length === 1
    const isMisconfigured = ({ variant }: Decided): boolean => {
      const outcome = outcomes.get(variant.id)
      return outcome?.replicas === undefined && outcome?.cause === 'config'
    }
    const open = role.filter((each) => isAlone(each) && !isMisconfigured(each))
    const first = open.find(({ declared }) => !isScaledToZero(declared))?.variant
    const situation = first && situationOf(key, first, open, models.get(modelKey(first)), cycle)
    const rules = open.some(({ decision }) => decision.isIdle) ? [reportObstacles] : RULES
    const ruled = situation ? rules.reduce<readonly Decided[]>((current, rule) => rule(current, situation), open) : []
    for (const before of role) {
      const after = ruled.find(({ variant }) => variant === before.variant) ?? before
      const outcome = outcomeOf(before, after, outcomes.get(before.variant.id))
      noteUnapplied(before, (outcome && replicasToStore(outcome)) ?? 0, cycle.learning)
      if (outcome && (isAlone(before) || !isScaledToZero(before.declared))) guarded.set(before.variant.id, outcome)
    }
  }
  return guarded
}

function startingPoint(variant: Variant, outcome: Outcome | undefined, config: Config): Decision {
  if (outcome?.replicas !== undefined) return outcome
  const policy = config.policyOf(variant)
  if (!outcome) return { replicas: variant.min, policy, reason: AT_ZERO, gap: undefined }
  const { reason } = outcome
  const replicas = clamp(variant.decided || variant.target.current, variant)
  return { replicas, policy, reason, gap: variant.target.pending < variant.target.current ? reason : undefined }
}

function situationOf(
  key: string,
  first: Variant,
  role: readonly Decided[],
  model: ObservedModel | undefined,
  { config, budget, learning }: Guarded,
): Situation {
  // In shadow, queues and Pods that come and go are the other scaler's doing.
  const isShadow = isInShadow(first)
  const samples = role.flatMap((each) => (isShadow ? each.samples.map(withoutPressure) : each.samples))
  const variants = role.map(({ variant }) => variant)
  const readiness = isShadow ? undisturbed(variants) : noteReadiness(key, variants, samples, learning)
  const thresholds = config.thresholds(first)
  const load = {
    samples,
    // The endpoint picker queues requests by the state of the decode replicas, so its queue says nothing of prefill.
    queued: first.target.role === 'prefill' || isShadow ? 0 : orZero(model?.reading.queuedRequests),
    readyIfNew: readiness.hasNewReplica ? readiness.ready : undefined,
  }
  const { name, settings, delaysShrinking = false } = policyNamed(config.policyOf(first))
  let settingsHash: string | undefined
  return {
    key,
    pressure: pressureOn(load, thresholds instanceof Reason ? BUILT_IN : thresholds, config.queueing(first).targets),
    readiness,
    budget,
    learning,
    delaysShrinking,
    settingsHash() {
      settingsHash ??= hash('sha256', JSON.stringify([name, settings.resolve(config, first)]), 'base64url').slice(0, 8)
      return settingsHash
    },
  }
}

function outcomeOf(
  before: Decided,
  { decision, dropped = 0 }: Decided,
  given: Outcome | undefined,
): Outcome | undefined {
  const { declared, variant, supply } = before
  const wanted = decision.isIdle ? 0 : withUnusable(decision.replicas, variant, supply) - dropped
  const replicas = clamp(wanted, declared)
  if (!given) {
    if (replicas === 0 || supply.isPaused) return undefined
    return { ...decision, replicas, reason: decision.replicas > variant.min ? decision.reason : because.BelowMinimum() }
  }
  if (given.replicas === undefined && decision.replicas === before.decision.replicas && dropped === 0) {
    const { limit, shortage, noWayBack } = decision
    // With every replica stuck, the lack of metrics is only a symptom.
    const reason = limit && given.cause === 'samples' && variant.target.current === 0 ? limit : given.reason
    const told = limit || shortage || noWayBack ? { ...given, reason, limit, shortage, noWayBack } : given
    // Without metrics an earlier decision is kept, but a first one is never invented.
    return declared.decided === undefined ? told : { ...told, kept: safetyNet(declared) }
  }
  return replicas === wanted
    ? replicas === decision.replicas
      ? decision
      : { ...decision, replicas }
    : { ...decision, replicas, reason: OUT_OF_BOUNDS }
}
