import { promDuration, promString } from 'ebbtide/prometheus'
import type { Signal } from '../model/sample.ts'

/* One query for each value, whatever the size of the fleet. */

/** The names that vLLM has used for each value, newest first. Each pod is read under the first one that it has. */
export const METRICS = {
  kv: ['vllm:kv_cache_usage_perc', 'vllm:gpu_cache_usage_perc'],
  queue: ['vllm:num_requests_waiting'],
  itl: ['vllm:inter_token_latency_seconds', 'vllm:time_per_output_token_seconds'],
  prefixCache: ['vllm:prefix_cache', 'vllm:gpu_prefix_cache'],
  successes: ['vllm:request_success_total', 'vllm:request_success'],
} as const

const RUNNING = 'vllm:num_requests_running'

export interface QueryScope {
  /** The one namespace that holds every variant, if there is one. */
  readonly namespace: string | undefined
  readonly windowMs: number
  /** The distinct retention periods of the models that may go to zero. */
  readonly retentionsMs: readonly number[]
}

export type QueryName = Signal | 'inFlight' | 'recent'

export function queriesFor({ namespace, windowMs, retentionsMs }: QueryScope): Record<QueryName, string> {
  const window = promDuration(windowMs)
  const scope = namespace === undefined ? [] : [`namespace=${promString(namespace)}`]
  const select = (metric: string, ...matchers: string[]): string => `${metric}{${[...scope, ...matchers].join(',')}}`
  const byPod = (forms: readonly string[]): string =>
    forms.map((form) => `max by (namespace, model_name, pod, pod_name) (${form})`).join(' or ')
  const peak = (metric: string): string => `max_over_time(${select(metric)}[${window}])`
  const over = (fn: string, metric: string): string => `${fn}(${select(metric)}[${window}])`
  const podSum = (form: string): string => `sum by (namespace, model_name, pod, pod_name) (${form})`
  // vLLM has one series for each reason to finish. A second scrape job must not double them.
  const finished = (fn: string): string =>
    METRICS.successes
      .map((metric) =>
        podSum(`max by (namespace, model_name, pod, pod_name, engine, finished_reason) (${over(fn, metric)})`),
      )
      .join(' or ')
  const unfinished = (fn: string): string => `${byPod([over(fn, RUNNING)])} + ${byPod([over(fn, METRICS.queue[0])])}`
  const ratio = (top: string, bottom: string, range: string): string =>
    `rate(${select(top)}[${range}]) / rate(${select(bottom)}[${range}])`
  const mean = (histogram: string, range: string): string => ratio(`${histogram}_sum`, `${histogram}_count`, range)

  /** An endpoint picker names the model in `target_model_name`, and leaves that empty unless it rewrote the name. */
  const fromPicker = (labels: string, of: (matcher: string) => string): string =>
    `label_replace(sum by (${labels}, target_model_name) (${of('target_model_name!=""')}), "model_name", "$1", "target_model_name", "(.*)")` +
    ` or on (${labels}, model_name) sum by (${labels}, model_name) (${of('target_model_name=""')})`
  const flowControl = (what: string): string =>
    fromPicker('namespace', (matcher) => select(`inference_extension_flow_control_queue_${what}`, matcher))
  const recentWithin = (ms: number): string => {
    const increases = METRICS.successes.map((metric) => `increase(${select(metric)}[${promDuration(ms)}])`)
    return `label_replace(sum by (namespace, model_name) (${increases.join(' or ')}), "retention", "${ms}", "", "")`
  }

  return {
    kv: byPod(METRICS.kv.map(peak)),
    queue: byPod(METRICS.queue.map(peak)),
    // This one has no model_name.
    kvTokens: `max by (namespace, pod, pod_name, num_gpu_blocks, block_size) (${select('vllm:cache_config_info')})`,
    avgIn: byPod([mean('vllm:request_prompt_tokens', '5m')]),
    avgOut: byPod([mean('vllm:request_generation_tokens', '5m')]),
    hitRate: byPod([
      ...METRICS.prefixCache.flatMap((stem) =>
        ['_total', ''].map((suffix) => ratio(`${stem}_hits${suffix}`, `${stem}_queries${suffix}`, '5m')),
      ),
      select('vllm:gpu_prefix_cache_hit_rate'),
    ]),
    ttft: byPod([mean('vllm:time_to_first_token_seconds', window)]),
    itl: byPod(METRICS.itl.map((histogram) => mean(histogram, window))),
    arrival: fromPicker(
      'namespace, pod_name',
      (matcher) =>
        `rate(${select('inference_extension_scheduler_attempts_total', 'status="success"', matcher)}[${window}])`,
    ),
    served: finished('rate'),
    growth: `(${unfinished('delta')}) / ${windowMs / 1000}`,
    lastArrivals: `(${finished('idelta')}) + ${unfinished('idelta')}`,
    lastInterval: byPod(METRICS.successes.map((metric) => `${over('idelta', metric)} / ${over('irate', metric)} > 0`)),
    meanKv: byPod(METRICS.kv.map((metric) => over('avg_over_time', metric))),
    meanRunning: byPod([over('avg_over_time', RUNNING)]),
    waiting: byPod([select(METRICS.queue[0])]),
    queuedRequests: flowControl('size'),
    queuedBytes: flowControl('bytes'),
    inFlight: `sum by (namespace, model_name) (${peak(RUNNING)})`,
    recent: retentionsMs.map(recentWithin).join(' or '),
  }
}
