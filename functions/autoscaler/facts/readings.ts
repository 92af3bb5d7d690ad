import { type Prometheus, PrometheusError, promDuration, promString, type Series } from 'ebbtide/prometheus'

/** What Prometheus says of one pod. A value that it lacks is absent. */
export interface Reading {
  readonly namespace: string
  readonly pod: string
  readonly modelID: string
  kv?: number
  queue?: number
}

export type Readings =
  | { readonly pods: readonly Reading[]; readonly warnings: readonly string[]; readonly failure?: undefined }
  | { readonly failure: string }

export const METRICS = { kv: 'vllm:kv_cache_usage_perc', queue: 'vllm:num_requests_waiting' } as const

/** One query for each value, whatever the size of the fleet. */
export async function readFleetMetrics(
  prometheus: Prometheus,
  namespace: string | undefined,
  windowMs: number,
): Promise<Readings> {
  const matchers = namespace === undefined ? '' : `{namespace=${promString(namespace)}}`
  const peak = (metric: string): string =>
    `max by (namespace, model_name, pod, pod_name) (max_over_time(${metric}${matchers}[${promDuration(windowMs)}]))`
  try {
    const [kv, queue] = await Promise.all([prometheus.query(peak(METRICS.kv)), prometheus.query(peak(METRICS.queue))])
    return {
      pods: byPod({ kv: kv.series, queue: queue.series }),
      warnings: [...new Set([...kv.warnings, ...queue.warnings])],
    }
  } catch (error) {
    if (error instanceof PrometheusError) return { failure: error.message }
    throw error
  }
}

function byPod(results: Readonly<Record<keyof typeof METRICS, readonly Series[]>>): Reading[] {
  const readings = new Map<string, Reading>()
  for (const field of ['kv', 'queue'] as const) {
    for (const { labels, value } of results[field]) {
      const { namespace = '', model_name: modelID = '' } = labels
      const pod = labels.pod || labels.pod_name || ''
      const id = `${namespace}/${pod}/${modelID}`
      const reading = readings.get(id) ?? { namespace, pod, modelID }
      reading[field] = Math.max(reading[field] ?? value, value)
      readings.set(id, reading)
    }
  }
  return [...readings.values()]
}
