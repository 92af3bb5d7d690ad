import { promString } from 'ebbtide/prometheus'
import { sum } from '../../../model/sum.ts'
import { type Exporter, FIRST_TOKEN_BOUNDS } from '../../simulate/exporter.ts'
import type { Server } from '../../simulate/server.ts'
import { HARDWARE, MODEL } from './fleet.ts'

/** A simulated server's metrics under vLLM's names, in Prometheus's text format. */
export function expositionOf({ totals, kv, running, waiting }: Server, { firstTokens }: Exporter): string {
  const series = (name: string, value: number, more = ''): string =>
    `vllm:${name}{engine="0",model_name=${promString(MODEL)}${more}} ${value}\n`
  const mean = (name: string, total: number, count: number): string[] => [
    series(`${name}_sum`, total),
    series(`${name}_count`, count),
  ]
  const buckets = [...FIRST_TOKEN_BOUNDS, '+Inf'].map((bound, index) =>
    series(
      'time_to_first_token_seconds_bucket',
      sum(firstTokens.slice(0, index + 1), (count) => count),
      `,le="${bound}"`,
    ),
  )
  return [
    series('kv_cache_usage_perc', kv),
    series('num_requests_running', running),
    series('num_requests_waiting', waiting),
    series('cache_config_info', 1, `,kv_cache_size_tokens="${HARDWARE.kvTokens}"`),
    series('request_success_total', totals.finished),
    series('prompt_tokens_total', totals.prefilled),
    ...mean('request_prompt_tokens', totals.prompt, totals.finished),
    ...mean('request_generation_tokens', totals.output, totals.finished),
    ...mean('inter_token_latency_seconds', totals.tokenSeconds, totals.tokens),
    ...mean('time_to_first_token_seconds', totals.ttft, totals.started),
    ...buckets,
  ].join('')
}
