import { isDeepStrictEqual } from 'node:util'
import { type ConditionUpdate, setCondition, timestamp } from 'ebbtide'
import { AT_ZERO } from '../../model/decision.ts'
import type { Reason } from '../../model/reason.ts'
import { attainmentOf, costPerHour, type Result } from '../../model/result.ts'
import { sum } from '../../model/sum.ts'
import { readyIn } from '../../model/variant.ts'
import { isTimeZone } from '../../model/week.ts'
import { isRefreshDue, metricsReason, WARNINGS } from '../conditions.ts'
import type { Model, ModelStatus, VariantStatus } from '../model-autoscaler.ts'
import { decidedStatus, TARGET_NOT_FOUND } from './variant.ts'
import { withWorkloads } from './workloads.ts'

/** A smaller move of the attainment waits for the next refresh, or every cycle would write every status. */
const NOTABLE_ATTAINMENT = 0.005

const WHEN_READY = {
  Active: { reason: 'Scaling', message: 'The model is scaled to its objective' },
  Shadow: { reason: 'Shadowing', message: 'Decisions are made, and none is applied' },
  Paused: { reason: 'Paused', message: 'Every workload stays as it is' },
}

type Why = Required<Pick<ConditionUpdate, 'reason'>> & { readonly message: string }

/** As the API server stores it: with no field that is `undefined`. */
export const asStored = (status: ModelStatus): ModelStatus => JSON.parse(JSON.stringify(status))

/** A ModelAutoscaler's status after a cycle. It is the stored one itself unless there is something to write. */
export function withResults(model: Model, results: readonly Result[], now: Date): ModelStatus {
  const stored = model.status ?? {}
  const byName = new Map(results.map((result) => [result.declaration.name, result]))
  const observed = withWorkloads(model, new Map([...byName].map(([name, each]) => [name, each.variant?.target])), now)
  const variants = (observed.variants ?? []).map((each) => {
    const result = byName.get(each.name)
    return { ...each, ...(result && decidedStatus(model, result, now)) }
  })
  const mode = results[0]?.declaration.model?.mode ?? model.spec.mode
  const problem = problemWith(model, results)
  const updates = [
    { type: 'Ready', status: !problem, ...(problem ?? WHEN_READY[mode]) },
    ...warningsIn(results),
    ...metricsIn(results),
  ]
  const { generation: observedGeneration } = model.metadata
  const attainment = attainmentOf(results).recent
  const names = results
    .find(({ variant }) => variant)
    ?.variant?.servedAs?.filter((each) => each !== model.spec.modelName)
  const next = asStored({
    ...observed,
    ...(problem ?? summaryOf(variants)),
    observedGeneration,
    mode,
    variants,
    desiredReplicas: sum(variants, ({ desiredReplicas = 0 }) => desiredReplicas),
    costPerHour: Number(sum(results, costPerHour).toFixed(4)),
    modelNames: names?.length ? names : stored.modelNames,
    conditions: updates.reduce(
      (list, update) => setCondition(list, { ...update, observedGeneration }, now),
      stored.conditions?.filter(({ type }) => updates.some((update) => update.type === type)),
    ),
  })
  const hasMoved = attainment !== undefined && !(Math.abs(attainment - (stored.attainment ?? 2)) < NOTABLE_ATTAINMENT)
  if (isDeepStrictEqual(next, stored) && !hasMoved && !isRefreshDue(model, stored.lastUpdateTime, now)) return stored
  const rounded = attainment !== undefined && { attainment: Math.floor(1e4 * attainment) / 1e4 }
  return { ...next, ...rounded, lastUpdateTime: timestamp(now) }
}

/** Why it is not doing all that its mode says. */
function problemWith({ spec }: Model, results: readonly Result[]): Why | undefined {
  const missing = results.find(({ variant }) => !variant)?.resolution.problem
  if (missing !== undefined) return { reason: TARGET_NOT_FOUND, message: missing }
  if (spec.mode === 'Paused') return undefined
  const taken = spec.mode === 'Active' && results.find(({ declaration }) => declaration.rival)?.declaration
  if (taken) return { reason: 'AnotherScaler', message: `${taken.name} is left alone, as ${taken.rival}` }
  const lost = spec.schedules?.find(({ timeZone }) => !isTimeZone(timeZone))
  if (lost) {
    const message = `The schedule ${lost.name} is ignored, as this release does not know the time zone ${lost.timeZone}`
    return { reason: 'UnknownTimeZone', message }
  }
  const unknown = results.find(({ areScalersUnknown }) => areScalersUnknown)
  if (unknown)
    return { reason: 'ScalersUnknown', message: 'HPAs or ScaledObjects could not be listed, so nothing is scaled' }
  const outcomes = results.flatMap(({ outcome }) => outcome ?? [])
  // A variant whose first replica is loading has no metrics, and that is no fault while another serves.
  const undecided = outcomes.find((outcome) => outcome.replicas === undefined)
  if (undecided && outcomes.every((outcome) => outcome.replicas === undefined || !outcome.figures)) {
    if (undecided.cause === 'samples' && !results.some(({ variant }) => variant && readyIn(variant.target) > 0))
      return { reason: 'NoReplicaReady', message: undecided.limit?.describe() ?? 'No replica is ready yet' }
    const reason = undecided.cause === 'policy' ? 'OptimizationFailed' : metricsReason(undecided)
    return { reason, message: undecided.reason.describe() }
  }
  return undefined
}

/** A gap comes with every new replica until its first scrapes, so it leaves the model ready. */
function metricsIn(results: readonly Result[]): ConditionUpdate[] {
  const gaps = results.map(({ outcome }) =>
    outcome?.replicas !== undefined && outcome.figures ? outcome.gap : undefined,
  )
  const gap = gaps.find(Boolean)
  const message = `The model will not shrink: ${gap?.describe()}`
  return gap ? [{ type: 'MetricsComplete', status: false, reason: gap.code, message }] : []
}

function warningsIn(results: readonly Result[]): ConditionUpdate[] {
  return WARNINGS.flatMap(({ type, status, field }) => {
    const found = results.flatMap(({ declaration: { name }, outcome }): [string, Reason][] => {
      const why = outcome?.[field]
      return why ? [[name, why]] : []
    })
    // Only a limit is one variant's own. The rest are the same for all of a role.
    const lines = found.map(([name, why]) => `${field === 'limit' ? `${name}: ` : ''}${why.describe()}`)
    return found[0] ? { type, status, reason: found[0][1].code, message: [...new Set(lines)].join('\n') } : []
  })
}

/** The reason of the variant that has most to tell. */
export function summaryOf(variants: readonly VariantStatus[]): Partial<Why> {
  const told =
    variants.find(({ replicas, desiredReplicas }) => replicas !== desiredReplicas) ??
    variants.find(({ hold, desiredReplicas }) => hold && desiredReplicas) ??
    variants.find(({ reason }) => reason !== AT_ZERO.code) ??
    variants[0]
  return { reason: told?.reason, message: variants.length > 1 ? `${told?.name}: ${told?.message}` : told?.message }
}
