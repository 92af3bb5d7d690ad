import { type Context, gauge, groupBy } from 'ebbtide'
import { type Model, variantStatusIn } from '../api/model-autoscaler.ts'
import { attainmentOf, costPerHour, figuresByRole, type Result } from '../model/result.ts'
import type { Variant } from '../model/variant.ts'

/* A ModelAutoscaler's own series. They are the same in every mode, and no HPA reads them. */

const MODEL = ['namespace', 'autoscaler', 'controller_instance'] as const
const [VARIANT, ROLE] = [[...MODEL, 'variant_name'] as const, [...MODEL, 'role'] as const]

export const mode = gauge('model_autoscaler_mode', '1 for the mode that is in force', [...MODEL, 'mode'])
const ready = gauge('model_autoscaler_ready', '1 while its condition Ready is true', MODEL)
const objective = gauge(
  'model_autoscaler_objective_ratio',
  'The share of requests that are to meet the objective',
  MODEL,
)
export const desired = gauge('model_autoscaler_desired_replicas', 'The decision, also in shadow', VARIANT)
export const replicas = gauge(
  'model_autoscaler_replicas',
  "The replicas in the spec of the variant's workload",
  VARIANT,
)
const hold = gauge('model_autoscaler_hold', '1 for what keeps the variant from the size that demand calls for', [
  ...VARIANT,
  'reason',
])

/** These follow the object, whichever process wrote its status. */
export const STATUS_GAUGES = [mode, ready, objective, desired, replicas, hold]

/** The cycle that reports these may not run again for long after the object is deleted. */
const MOVING = { saved: false, goesWith: mode }

const demand = gauge(
  'model_autoscaler_demand_requests_per_second',
  'The capacity to have, headroom included',
  ROLE,
  MOVING,
)
const capacity = gauge(
  'model_autoscaler_capacity_requests_per_second',
  'What the ready replicas can serve',
  ROLE,
  MOVING,
)
export const requests = gauge(
  'model_autoscaler_requests_per_second',
  'Requests that were judged by the objective',
  MODEL,
  MOVING,
)
export const missed = gauge(
  'model_autoscaler_missed_requests_per_second',
  'Those of them that missed it',
  MODEL,
  MOVING,
)
const attainment = gauge(
  'model_autoscaler_attainment_ratio',
  'The share that met it, over about the last hour',
  MODEL,
  MOVING,
)
const cost = gauge('model_autoscaler_cost_per_hour', 'Of the replicas that run or are loading', VARIANT, MOVING)

/** These are what the last cycle measured. */
export const CYCLE_GAUGES = [demand, capacity, requests, missed, attainment, cost]

type Reporter = Pick<
  Context<never, Record<never, never>, { readonly instance: string | undefined }>,
  'gauge' | 'settings'
>

export function reportStatus(c: Reporter, model: Model, variants: readonly Variant[]): void {
  const { metadata, spec, status } = model
  if (!status?.mode) return
  const labels = { namespace: metadata.namespace, autoscaler: metadata.name, controller_instance: c.settings.instance }
  c.gauge(mode, { ...labels, mode: status.mode }, 1)
  c.gauge(
    ready,
    labels,
    Number(status.conditions?.some((each) => each.type === 'Ready' && each.status === 'True') ?? 0),
  )
  c.gauge(objective, labels, spec.objective.attainment)
  for (const { name, target } of variants) {
    const own = { ...labels, variant_name: name }
    const { desiredReplicas, hold: reason } = variantStatusIn(model, name) ?? {}
    c.gauge(replicas, own, target.specReplicas)
    if (desiredReplicas !== undefined) c.gauge(desired, own, desiredReplicas)
    if (reason) c.gauge(hold, { ...own, reason }, 1)
  }
}

export function reportMeasured(c: Reporter, results: readonly Result[]): void {
  const set = <Label extends string>(
    metric: ReturnType<typeof gauge<Label>>,
    labels: object,
    value = Number.NaN,
  ): void => {
    if (Number.isFinite(value)) c.gauge(metric, labels, value)
  }
  const declared = results.filter(({ declaration }) => declaration.model)
  for (const [{ metadata }, own] of groupBy(declared, ({ declaration }) => declaration.object)) {
    const labels = {
      namespace: metadata.namespace,
      autoscaler: metadata.name,
      controller_instance: c.settings.instance,
    }
    for (const [role, figures] of figuresByRole(own)) {
      set(demand, { ...labels, role }, figures.demand)
      set(capacity, { ...labels, role }, figures.supply)
    }
    const attained = attainmentOf(own)
    set(requests, labels, attained.requests)
    if (attained.requests !== undefined) set(missed, labels, attained.missed)
    set(attainment, labels, attained.recent)
    for (const result of own) set(cost, { ...labels, variant_name: result.declaration.name }, costPerHour(result))
  }
}
