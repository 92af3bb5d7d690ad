import { byteOrder } from 'ebbtide'
import { type Prometheus, PrometheusError, type Series } from 'ebbtide/prometheus'
import {
  type ModelReading,
  POD_SIGNALS,
  type PodSignal,
  type Reading,
  type Readings,
  type Signal,
} from '../model/sample.ts'
import { modelKey } from '../model/variant.ts'
import { type QueryName, type QueryScope, queriesFor } from './queries.ts'

const REQUIRED = ['kv', 'queue'] as const
const FOR_ZERO = ['recent', 'inFlight', 'queuedRequests'] as const
const POD_VALUES = POD_SIGNALS.filter((signal) => signal !== 'kvTokens')
const MODEL_VALUES = ['queuedRequests', 'queuedBytes', 'inFlight', 'recent'] as const

type Ask = (name: QueryName) => Promise<readonly Series[]>

export async function readFleetMetrics(
  prometheus: Prometheus,
  signals: readonly Signal[],
  scope: QueryScope,
): Promise<Readings> {
  const queries = queriesFor(scope)
  const forAnalysis: readonly QueryName[] = [...REQUIRED, ...signals]
  const names = new Set([...forAnalysis, ...(scope.retentionsMs.length > 0 ? FOR_ZERO : [])])
  const failures = new Map<QueryName, string>()
  const warnings = new Set<string>()
  async function ask(name: QueryName): Promise<readonly Series[]> {
    if (!names.has(name)) return []
    try {
      const result = await prometheus.query(queries[name])
      for (const warning of result.warnings) warnings.add(`Prometheus warned: ${warning}`)
      return result.series
    } catch (error) {
      if (!(error instanceof PrometheusError)) throw error
      failures.set(name, error.message)
      return []
    }
  }
  const [pods, sizes, answers] = await Promise.all([
    readPods(ask),
    ask('kvTokens').then(cacheSizes),
    Promise.all(MODEL_VALUES.map(async (name) => [name, await ask(name)] as const)).then((all) => new Map(all)),
  ])
  const failure = REQUIRED.map((name) => failures.get(name)).find(Boolean)
  if (failure !== undefined) return { failure }
  for (const [name, message] of failures) {
    if (forAnalysis.includes(name)) warnings.add(`the query for ${name} failed: ${message}`)
  }
  // Idleness needs every one of its proofs, and their loss need not keep a model from ordinary shrinking.
  if (FOR_ZERO.some((name) => failures.has(name))) answers.delete('recent')
  for (const reading of pods)
    reading.kvTokens = sizes.size > 0 ? sizes.get(`${reading.namespace}/${reading.pod}`) : undefined
  return { pods, models: byModel(answers), warnings: [...warnings].sort(byteOrder) }
}

const podOf = ({ pod, pod_name }: Series['labels']): string => pod || pod_name || ''

/** Asks for all at once, and lets go of each answer as soon as those before it are in: each has a series for every pod. */
async function readPods(ask: Ask): Promise<Reading[]> {
  const readings = new Map<string, Reading>()
  let folded = Promise.resolve()
  for (const field of POD_VALUES)
    folded = Promise.all([ask(field), folded]).then(([series]) => foldInto(readings, field, series))
  await folded
  return [...readings.values()]
}

/** Only a required value adds a pod. */
function foldInto(readings: Map<string, Reading>, field: PodSignal, series: readonly Series[]): void {
  const mayAdd = field === 'kv' || field === 'queue'
  for (const { labels, value } of series) {
    const { namespace = '', model_name: modelID = '' } = labels
    const pod = podOf(labels)
    const id = `${namespace}/${pod}/${modelID}`
    let reading = readings.get(id)
    if (!reading && mayAdd) {
      reading = { namespace, pod, modelID }
      readings.set(id, reading)
    }
    if (reading) reading[field] = Math.max(reading[field] ?? value, value)
  }
}

/** In tokens, by `namespace/pod`. A pod that restarted with another size has two for a while; the smaller is safer. */
function cacheSizes(series: readonly Series[]): Map<string, number> {
  const positive = (label = ''): number => (/^\d{1,12}$/.test(label) ? Number(label) : 0)
  const sizes = new Map<string, number>()
  for (const { labels } of series) {
    const id = `${labels.namespace}/${podOf(labels)}`
    const tokens = positive(labels.num_gpu_blocks) * positive(labels.block_size)
    if (tokens > 0) sizes.set(id, Math.min(sizes.get(id) ?? tokens, tokens))
  }
  return sizes
}

function byModel(answers: ReadonlyMap<QueryName, readonly Series[]>): Map<string, ModelReading> {
  const models = new Map<string, ModelReading>()
  for (const field of MODEL_VALUES) {
    for (const { labels, value } of answers.get(field) ?? []) {
      const key = modelKey({ namespace: labels.namespace ?? '', modelID: labels.model_name ?? '' })
      const reading = models.get(key) ?? {}
      if (field === 'recent') reading.recent = { ...reading.recent, [labels.retention ?? '']: value }
      else reading[field] = value
      models.set(key, reading)
    }
  }
  return models
}
