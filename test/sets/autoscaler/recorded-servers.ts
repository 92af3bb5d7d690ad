import { normalFrom, seeded } from '../../../functions/autoscaler/tools/simulate/random.ts'

/* Hours of scrapes from engines with known speeds. The engine shares no code with the simulator's. */

const SCRAPE_MS = 15_000
const BOUNDS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, Infinity]

/** Poisson arrivals in ms from 0. The rate, for a second, and the mean lengths are functions of the hour. */
export function traffic({ hours, rate, prompt = () => 900, output = () => 150, seed = 1 }) {
  const random = seeded(seed)
  const length = (mean) => Math.max(2, Math.round(mean * Math.exp(0.6 * normalFrom(random) - 0.18)))
  const requests = []
  for (let at = 0; at < hours * 3.6e6; at += (-1000 * Math.log(random())) / rate(at / 3.6e6))
    requests.push({ at, prompt: length(prompt(at / 3.6e6)), output: length(output(at / 3.6e6)) })
  return requests
}

/** What one engine shows at each scrape. */
export function runEngine(requests, speeds, hours) {
  const { iterationMs, prefillMsPerToken, attentionMsPerToken, kvTokens, hitRate = 0, maxSequences = 256 } = speeds
  const totals = { finished: 0, prompt: 0, output: 0, started: 0, ttft: 0, gaps: 0, gapTime: 0, queried: 0, hits: 0 }
  const buckets = { prompt: BOUNDS.map(() => 0), output: BOUNDS.map(() => 0) }
  const scrapes = []
  let [now, next, arrived, batch] = [0, 0, 0, []]
  const held = () => batch.reduce((tokens, each) => tokens + each.prompt + each.done, 0)
  const passTo = (time) => {
    for (let at = scrapes.length * SCRAPE_MS; at < time && at <= hours * 3.6e6; at += SCRAPE_MS) {
      while (requests[arrived]?.at <= at) arrived++
      const gauges = { running: batch.length, waiting: batch.length < maxSequences ? 0 : arrived - next }
      scrapes.push({ at, ...totals, ...gauges, kv: held() / kvTokens, buckets: structuredClone(buckets) })
    }
    now = time
  }
  while (now <= hours * 3.6e6) {
    if (batch.length === 0) passTo(Math.max(now, requests[next]?.at ?? Infinity))
    let computed = batch.length
    for (; requests[next]?.at <= now && batch.length < maxSequences; next++) {
      const { prompt } = requests[next]
      batch.push({ ...requests[next], done: 0 })
      computed += prompt * (1 - hitRate)
      totals.queried += prompt
      totals.hits += prompt * hitRate
    }
    const ms = iterationMs + prefillMsPerToken * computed + attentionMsPerToken * held()
    passTo(now + ms)
    for (const each of batch) {
      const isFirst = each.done++ === 0
      totals[isFirst ? 'started' : 'gaps']++
      totals[isFirst ? 'ttft' : 'gapTime'] += (isFirst ? now - each.at : ms) / 1000
      if (each.done < each.output) continue
      totals.finished++
      for (const side of ['prompt', 'output']) {
        totals[side] += each[side]
        for (const [index, bound] of BOUNDS.entries()) if (each[side] <= bound) buckets[side][index]++
      }
    }
    batch = batch.filter(({ done, output }) => done < output)
  }
  return scrapes
}

const mean = (name, sum, count) => [
  [`${name}_sum`, sum],
  [`${name}_count`, count],
]
const histogram = (name, scrape, side) => [
  ...mean(name, scrape[side], scrape.finished),
  ...BOUNDS.map((bound, index) => [
    `${name}_bucket`,
    scrape.buckets[side][index],
    { le: bound === Infinity ? '+Inf' : `${bound}.0` },
  ]),
]

/** Each server's series, as [name, value, labels]. */
export const SERIES = {
  vllm: (s, { kvTokens }) => [
    ['vllm:num_requests_running', s.running],
    ['vllm:num_requests_waiting', s.waiting],
    ['vllm:kv_cache_usage_perc', s.kv],
    ['vllm:cache_config_info', 1, { block_size: 16, num_gpu_blocks: kvTokens / 16, model_name: '' }],
    ['vllm:request_success_total', Math.ceil(s.finished / 2), { finished_reason: 'stop' }],
    ['vllm:request_success_total', Math.floor(s.finished / 2), { finished_reason: 'length' }],
    ['vllm:prefix_cache_queries_total', s.queried],
    ['vllm:prefix_cache_hits_total', s.hits],
    ...histogram('vllm:request_prompt_tokens', s, 'prompt'),
    ...histogram('vllm:request_generation_tokens', s, 'output'),
    ...mean('vllm:time_to_first_token_seconds', s.ttft, s.started),
    ...mean('vllm:inter_token_latency_seconds', s.gapTime, s.gaps),
  ],
  sglang: (s, { kvTokens }) => [
    ['sglang_num_running_reqs', s.running],
    ['sglang_num_queue_reqs', s.waiting],
    ['sglang_token_usage', s.kv],
    ['sglang_max_total_num_tokens', kvTokens],
    ['sglang_num_requests_total', s.finished],
    ['sglang_prompt_tokens_total', s.prompt],
    ['sglang_generation_tokens_total', s.output],
    ...mean('sglang_time_to_first_token_seconds', s.ttft, s.started),
    ...mean('sglang_inter_token_latency_seconds', s.gapTime, s.gaps),
  ],
  trtllm: (s, { kvTokens }) => [
    ['trtllm_num_requests_running', s.running],
    ['trtllm_num_scheduled_requests', s.running],
    ['trtllm_num_requests_waiting', s.waiting],
    ['trtllm_kv_cache_utilization', s.kv],
    ['trtllm_kv_cache_max_blocks', kvTokens / 32],
    ['trtllm_kv_cache_tokens_per_block', 32],
    ['trtllm_request_success_total', s.finished],
    ['trtllm_prompt_tokens_total', s.prompt],
    ['trtllm_generation_tokens_total', s.output],
    ...mean('trtllm_time_to_first_token_seconds', s.ttft, s.started),
    ...mean('trtllm_time_per_output_token_seconds', s.gapTime, s.gaps),
  ],
  tgi: (s) => [
    ['tgi_batch_current_size', s.running],
    ['tgi_queue_size', s.waiting],
    ['tgi_request_success', s.finished],
    ...mean('tgi_request_input_length', s.prompt, s.finished),
    ...mean('tgi_request_generated_tokens', s.output, s.finished),
    ...mean('tgi_request_mean_time_per_token_duration', s.gapTime, s.gaps),
  ],
  llamaCpp: (s) => [
    ['llamacpp:requests_processing', s.running],
    ['llamacpp:requests_deferred', s.waiting],
    ['llamacpp:prompt_tokens_total', s.prompt],
    ['llamacpp:tokens_predicted_total', s.gaps + s.started],
    ['llamacpp:tokens_predicted_seconds_total', s.gapTime],
  ],
  triton: (s, { kvTokens }) => [
    ...Object.entries({ scheduled: s.running, active: s.running, waiting: s.waiting, max: 64 }).map(([type, value]) => [
      'nv_trt_llm_request_metrics',
      value,
      { model: 'tensorrt_llm', request_type: type },
    ]),
    ...Object.entries({ fraction: s.kv, max: kvTokens / 32, tokens_per: 32 }).map(([type, value]) => [
      'nv_trt_llm_kv_cache_block_metrics',
      value,
      { model: 'tensorrt_llm', kv_cache_block_type: type },
    ]),
    ...['tensorrt_llm', 'ensemble'].map((model) => ['nv_inference_request_success', s.finished, { model }]),
  ],
}

/** Lines for Prometheus to scrape, each with its own time. */
export function exposition(server, labels, scrapes, speeds, startMs) {
  return scrapes.flatMap((scrape) =>
    SERIES[server](scrape, speeds).map(([name, value, own]) => {
      const pairs = Object.entries({ ...labels, ...own }).map(([key, text]) => `${key}=${JSON.stringify(`${text}`)}`)
      return `${name}{${pairs}} ${value} ${startMs + scrape.at}\n`
    }),
  )
}
