import { groupBy } from 'ebbtide'
import { promDuration } from 'ebbtide/prometheus'
import type { ServedVariant } from '../model/server.ts'
import { targetAddress } from '../model/variant.ts'
import { type QueryScope, selector } from './promql.ts'
import type { Series } from './servers/server.ts'

/* The series of llm-d's endpoint picker (EPP). */

/** Newest first. A picker that has both reports the same requests under each. */
export const PICKER_PREFIXES = ['llm_d_epp_', 'inference_extension_'] as const

/** With the model and the pool or endpoint, these tell one series of one picker from another. */
const OWN_LABELS = 'instance,pod,pod_name,fairness_id,priority,port'

/** What a picker's series says of the requests that it counts. */
export interface Requested {
  /** The model that they ask for: a model id, an alias or a LoRA adapter. */
  readonly name: string
  /** The name of the picker's InferencePool. */
  readonly pool: string | undefined
}

/** `target_model_name` is the name after any rewriting. Some pickers leave it empty when there was none. */
export function requestedIn(labels: Readonly<Record<string, string | undefined>>): Requested {
  return { name: labels.target_model_name || labels.model_name || '', pool: labels.inference_pool }
}

export function pickerQueries({
  namespace,
  windowMs,
}: QueryScope): Record<'arrival' | 'queuedRequests' | 'queuedBytes', string> {
  function sumOf(
    metric: string,
    labels: string,
    read: (selector: string) => string,
    matching: Series['labels'] = {},
  ): string {
    const by = `namespace,${labels},model_name,target_model_name`
    const forms = PICKER_PREFIXES.map((prefix) =>
      read(selector({ name: prefix + metric, labels: matching }, namespace)),
    )
    // Each picker is read under one name, also while a rollout has old and new ones side by side.
    const series = forms.join(` or on(instance,${by})`)
    // Two Prometheus replicas, or two scrape jobs, each have a copy of a series.
    return `sum by(${by})(max by(${by},${OWN_LABELS})(${series}))`
  }
  // A flow's gauge can go below 0, and must not hide the queue of another.
  const queued = (what: string): string =>
    sumOf(`flow_control_queue_${what}`, 'inference_pool', (series) => `clamp_min(${series},0)`)
  const attempts = (series: string): string =>
    `label_replace(rate(${series}[${promDuration(windowMs)}]),"pod_name","$1","endpoint_name","(.+)")`
  return {
    arrival: sumOf('scheduler_attempts_total', 'pod_name', attempts, { status: 'success' }),
    queuedRequests: queued('size'),
    queuedBytes: queued('bytes'),
  }
}

/** Its workload may be another variant's too, and is then not a second model in their pool. */
const isOnlooker = ({ rival }: ServedVariant): boolean => rival !== undefined

/**
 * Tells which models some requests are for, among the variants of one namespace. A name that no flag shows, such as
 * that of an adapter loaded later, is for the model of its pool if that pool has only one.
 */
export function modelsAmong(
  variants: readonly ServedVariant[],
  poolOf: (variant: ServedVariant) => string | undefined,
): (requested: Requested) => string[] {
  const modelIDs = new Set(variants.map(({ modelID }) => modelID))
  const byLowerCase = groupBy([...modelIDs], (modelID) => modelID.toLowerCase())
  const aliases = variants.flatMap((variant) =>
    [...variant.server.servedNames, ...(variant.servedAs ?? [])].map((alias) => ({ alias, variant })),
  )
  const byAlias = groupBy(aliases, ({ alias }) => alias)
  const byPool = groupBy(variants, poolOf)
  const distinct = (some: readonly ServedVariant[]): string[] => [...new Set(some.map(({ modelID }) => modelID))]
  return ({ name, pool }) => {
    const isInPool = (variant: ServedVariant): boolean => !pool || (poolOf(variant) ?? pool) === pool
    const serving = (byAlias.get(name) ?? []).map(({ variant }) => variant).filter(isInPool)
    // A ModelAutoscaler may shadow the variants that have this model id.
    if (modelIDs.has(name)) return [name, ...distinct(serving.filter(({ model }) => model))]
    if (serving.length > 0) return distinct(serving)
    // Azure's Prometheus may return a label's value in any case.
    const [respelt, another] = byLowerCase.get(name.toLowerCase()) ?? []
    if (respelt && !another) return [respelt]
    const ofPool = (pool && byPool.get(pool)) || []
    const [onlookers, others] = [ofPool.filter(isOnlooker), ofPool.filter((each) => !isOnlooker(each))]
    const workloads = new Set(others.map(targetAddress))
    const apart = [...others, ...onlookers.filter((each) => !workloads.has(targetAddress(each)))]
    return distinct(apart).length === 1 ? distinct(ofPool) : []
  }
}
