import { type Context, counter, gauge, groupBy } from 'ebbtide'
import { GPU_LIMITS, type Outcome, type Outcomes } from '../model/decision.ts'
import type { ObservedModel, ObservedVariant } from '../model/sample.ts'
import { sum } from '../model/sum.ts'
import { isInShadow, UNRESOLVED } from '../model/variant.ts'
import { policyNamed } from '../policies/index.ts'
import { desiredReplicas } from './gauges.ts'

/* The series of load and GPUs that WVA 0.9's dashboards use. */

const VARIANT = ['variant_name', 'namespace', 'model_name', 'controller_instance'] as const
const MOVING = { saved: false }
/** The cycle that reports a variant's series may not run again for long after the variant is deleted. */
const OF_VARIANT = { ...MOVING, goesWith: desiredReplicas }

const utilization = gauge(
  'wva_saturation_utilization',
  "The demand over the capacity of the variant's role, or else the mean share of its KV caches in use",
  [...VARIANT, 'accelerator_type'],
  OF_VARIANT,
)
const required = gauge(
  'wva_required_capacity',
  'Tokens that its role lacks where the unit is continuous, and else 1 while it needs more',
  [...VARIANT, 'unit'],
  OF_VARIANT,
)
const spare = gauge(
  'wva_spare_capacity',
  'Tokens that its role can spare where the unit is continuous, and else the share of its capacity that is unused',
  [...VARIANT, 'unit'],
  OF_VARIANT,
)
const tokensUsed = gauge(
  'wva_kv_cache_tokens_used',
  "Tokens in the KV caches of the variant's replicas",
  VARIANT,
  OF_VARIANT,
)
const tokensHeld = gauge('wva_kv_cache_tokens_capacity', 'Tokens that those caches can hold', VARIANT, OF_VARIANT)
const availableGpus = gauge(
  'wva_available_gpus',
  'GPUs that no Pod holds, on nodes that take Pods',
  ['accelerator_vendor', 'accelerator_model', 'accelerator_type', 'controller_instance'],
  MOVING,
)
const discoveryUp = gauge(
  'wva_gpu_discovery_up',
  "1 while the nodes' GPUs are being read",
  ['controller_instance'],
  MOVING,
)
const limited = counter(
  'wva_decisions_limited_total',
  'Cycles in which a variant got fewer replicas for lack of GPUs',
  ['variant_name', 'namespace', 'limiter_name', 'controller_instance'],
  { goesWith: desiredReplicas },
)

export const LOAD_METRICS = [utilization, required, spare, tokensUsed, tokensHeld, availableGpus, discoveryUp, limited]

type Reporter = Pick<
  Context<never, Record<never, never>, { readonly instance: string | undefined }>,
  'gauge' | 'count' | 'settings'
>

export function reportLoad(c: Reporter, models: readonly ObservedModel[], outcomes: Outcomes): void {
  for (const member of models.flatMap(({ members }) => members)) {
    const { variant } = member
    const outcome = outcomes.get(variant.id)
    // Another variant may have the same workload and name.
    if (outcome && !variant.rival && !isInShadow(variant)) reportVariant(c, member, outcome)
  }
}

function reportVariant(c: Reporter, { variant, samples }: ObservedVariant, outcome: Outcome): void {
  const { name, namespace, modelID, model, servedAs, target } = variant
  const model_name = servedAs?.[0] ?? model?.name ?? modelID
  const labels = { variant_name: name, namespace, model_name, controller_instance: c.settings.instance }
  const limit = outcome.limit?.code ?? ''
  if ([...GPU_LIMITS, 'GpuBudgetReached'].includes(limit)) c.count(limited, { ...labels, limiter_name: limit })
  if (outcome.replicas === undefined || samples.length === 0) return

  const { demand = Number.NaN, supply = 0, required: lacking = 0, spare: surplus = 0 } = outcome.figures ?? {}
  const share = supply > 0 && demand >= 0 ? demand / supply : sum(samples, ({ kv }) => kv) / samples.length
  const isInTokens = policyNamed(outcome.policy).unit === 'tokens'
  const needsMore = lacking > 0 || outcome.isShort || outcome.replicas > target.specReplicas
  const withUnit = { ...labels, unit: isInTokens ? 'continuous' : 'binary' }
  const set: Reporter['gauge'] = (metric, given, value) => {
    if (Number.isFinite(value)) c.gauge(metric, given, value)
  }
  set(utilization, { ...labels, accelerator_type: target.accelerator }, share)
  set(required, withUnit, isInTokens ? lacking : Number(Boolean(needsMore)))
  set(spare, withUnit, isInTokens ? surplus : Math.max(0, 1 - share))
  if (samples.some(({ kvTokens, cannotTellCacheSize }) => !kvTokens || cannotTellCacheSize)) return
  set(
    tokensUsed,
    labels,
    sum(samples, ({ usedTokens }) => usedTokens),
  )
  set(
    tokensHeld,
    labels,
    sum(samples, ({ kvTokens }) => kvTokens),
  )
}

interface Pool {
  readonly resource: string
  readonly product: string
  readonly free: number
}

/** @param pools Absent when the nodes are not read, or could not be. */
export function reportGpus(c: Reporter, pools: readonly Pool[] | undefined): void {
  const { instance: controller_instance } = c.settings
  c.gauge(discoveryUp, { controller_instance }, Number(pools !== undefined))
  for (const own of groupBy(pools ?? [], ({ resource, product }) => `${resource} ${product}`).values()) {
    const { resource = '', product = '' } = own[0] ?? {}
    const [accelerator_vendor, kind] = resource.split('/')
    // A MIG slice is a type of its own.
    const accelerator_type = [product || UNRESOLVED, ...(kind === 'gpu' ? [] : [kind])].join(' ')
    const labels = { accelerator_vendor, accelerator_model: product, accelerator_type, controller_instance }
    c.gauge(
      availableGpus,
      labels,
      sum(own, ({ free }) => free),
    )
  }
}
