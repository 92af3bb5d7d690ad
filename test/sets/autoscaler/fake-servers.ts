import { promString } from 'ebbtide/prometheus'

/*
 * Fakes of the model servers that need a GPU, and of llama-server. Each is written from its server's documented series,
 * and not from our description of it, so that a wrong name in either shows.
 */

/** Every server here has room for this many requests. */
export const SLOTS = 8

/** `load` has `running` and `waiting` requests, and `rate` finished a second, each of 400 and 100 tokens. */
function fake(container, seriesOf) {
  const metrics = ({ namespace, name }, load, seconds) => {
    const finished = load.rate * seconds
    const values = { ...load, finished, kv: load.running / SLOTS }
    const picker = { pod: 'epp', status: 'success', target_model_name: load.asked ?? load.model }
    // One endpoint picker, which reports each request under both its names.
    const picked = [
      ['llm_d_epp_scheduler_attempts_total', finished, { ...picker, endpoint_name: name }],
      ['inference_extension_scheduler_attempts_total', finished, { ...picker, pod_name: name }],
    ]
    return [...seriesOf(values), ...picked].map(([metric, value, labels = {}]) => {
      const all = Object.entries({ namespace, pod: name, ...labels }).map(
        ([label, text]) => `${label}=${promString(`${text}`)}`,
      )
      return `${load.underscores ? metric.replace(':', '_') : metric}{${all}} ${value}`
    })
  }
  return { container, metrics }
}

const histogram = (name, mean, count, labels = {}) => [
  [`${name}_sum`, mean * count, labels],
  [`${name}_count`, count, labels],
]
const halves = (of) => ['0', '1'].flatMap(of)

export const FAKE_SERVERS = {
  /** Two data-parallel engines, each with half of the load. */
  vllm: fake(
    { command: ['vllm', 'serve'], args: ['-dp', '2', '--max-num-seqs', `${SLOTS / 2}`] },
    ({ model, kv, running, waiting, finished }) =>
      halves((engine) => {
        const own = { engine, model_name: model }
        return [
          ['vllm:kv_cache_usage_perc', kv, own],
          ['vllm:num_requests_running', running / 2, own],
          ['vllm:num_requests_waiting', waiting / 2, own],
          ['vllm:cache_config_info', 1, { engine, num_gpu_blocks: 500, block_size: 4, kv_cache_size_tokens: 1800 }],
          ...['stop', 'length'].map((finished_reason) => [
            'vllm:request_success_total',
            finished / 4,
            { ...own, finished_reason },
          ]),
          ...histogram('vllm:request_prompt_tokens', 400, finished / 2, own),
          ...histogram('vllm:request_generation_tokens', 100, finished / 2, own),
          ...histogram('vllm:time_to_first_token_seconds', 0.06, finished / 2, own),
          ...histogram('vllm:inter_token_latency_seconds', 0.01, finished * 50, own),
        ]
      }),
  ),

  /** Two data-parallel ranks of two tensor ranks each, with priorities. It has no counter before its first request. */
  sglang: fake(
    {
      command: ['python3', '-m', 'sglang.launch_server'],
      args: ['--dp', '2', '--max-running-requests', `${SLOTS / 2}`],
    },
    ({ model, kv, running, waiting, finished, rate }) => [
      ...halves((dp_rank) =>
        halves((tp_rank) => {
          const own = { dp_rank, tp_rank, model_name: model }
          return [
            ['sglang:token_usage', kv, own],
            ['sglang:max_total_num_tokens', 1800, own],
            ['sglang:num_running_reqs', running / 2, own],
            ['sglang:num_queue_reqs', waiting / 2, own],
            ['sglang:num_queue_reqs', waiting / 4, { ...own, priority: 1 }],
          ]
        }),
      ),
      ...(rate > 0 ? ['true', 'false'] : []).flatMap((is_streaming) => {
        const own = { is_streaming, model_name: model }
        return [
          ['sglang:num_requests_total', finished / 2, own],
          ['sglang:prompt_tokens_total', finished * 200, own],
          ['sglang:generation_tokens_total', finished * 50, own],
          [
            'sglang:cached_tokens_total',
            finished * 50,
            { model_name: model, cache_source: is_streaming === 'true' ? 'device' : 'host' },
          ],
          ...histogram('sglang:time_to_first_token_seconds', 0.06, finished / 2, own),
          ...histogram('sglang:inter_token_latency_seconds', 0.01, finished * 50, own),
        ]
      }),
    ],
  ),

  tgi: fake(
    { image: 'huggingface/text-generation-inference', env: [{ name: 'MAX_BATCH_SIZE', value: `${SLOTS}` }] },
    ({ running, waiting, finished }) => [
      ['tgi_queue_size', waiting],
      ['tgi_batch_current_size', running],
      ['tgi_request_success', finished],
      ...histogram('tgi_request_input_length', 400, finished),
      ...histogram('tgi_request_generated_tokens', 100, finished),
      ...histogram('tgi_request_mean_time_per_token_duration', 0.01, finished),
    ],
  ),

  'trtllm-serve': fake(
    { command: ['trtllm-serve'], args: ['--max_batch_size', `${SLOTS}`] },
    ({ model, kv, running, waiting, finished }) =>
      [
        ['trtllm_num_requests_waiting', waiting],
        ['trtllm_num_requests_running', running],
        ['trtllm_kv_cache_utilization', kv],
        ['trtllm_kv_cache_max_blocks', 225],
        ['trtllm_kv_cache_tokens_per_block', 16],
        ['trtllm_request_success_total', finished, { finished_reason: 'stop' }],
        ['trtllm_prompt_tokens_total', finished * 400],
        ['trtllm_generation_tokens_total', finished * 100],
        ...histogram('trtllm_time_to_first_token_seconds', 0.06, finished),
        ...histogram('trtllm_time_per_output_token_seconds', 0.01, finished),
      ].map(([name, value, labels]) => [name, value, { ...labels, model_name: model }]),
  ),

  /** An ensemble. When idle, it goes on showing the last request as scheduled. */
  'triton-tensorrt-llm': fake({ command: ['tritonserver'] }, ({ kv, running, waiting, finished }) => {
    const own = { model: 'tensorrt_llm', version: 1 }
    const [active, scheduled] = [running + waiting, running || 1]
    return [
      ...Object.entries({ active, scheduled, waiting: active - scheduled, max: SLOTS }).map(([request_type, value]) => [
        'nv_trt_llm_request_metrics',
        value,
        { ...own, request_type },
      ]),
      ...Object.entries({ fraction: kv, max: 225, tokens_per: 16 }).map(([kv_cache_block_type, value]) => [
        'nv_trt_llm_kv_cache_block_metrics',
        value,
        { ...own, kv_cache_block_type },
      ]),
      ['nv_inference_request_success', finished, own],
      ['nv_inference_request_success', finished * 100, { model: 'postprocessing', version: 1 }],
      ...histogram('nv_inference_first_response_histogram_ms', 60, finished, own),
    ]
  }),

  'llama.cpp': fake(
    { image: 'ggml-org/llama.cpp:server', args: ['-np', `${SLOTS}`] },
    ({ running, waiting, finished }) => [
      ['llamacpp:requests_processing', running],
      ['llamacpp:requests_deferred', waiting],
      ['llamacpp:prompt_tokens_total', finished * 400],
      ['llamacpp:tokens_predicted_total', finished * 100],
      ['llamacpp:tokens_predicted_seconds_total', finished],
    ],
  ),
}

/** A server that Ebbtide does not know, and its description. */
export const ACME = {
  ...fake({ image: 'acme/engine:1' }, ({ model, kv, running, waiting, finished }) => [
    ['acme_requests', waiting, { served: model, state: 'queued' }],
    ['acme_requests', running, { served: model, state: 'busy' }],
    ['acme_cache_percent', 100 * kv, { served: model }],
    ['acme_done_total', finished, { served: model }],
  ]),
  description: `
images: acme/engine
modelLabel: served
maxSequences: ${SLOTS}
series:
  waiting: acme_requests{state="queued"}
  running: [acme_running, 'acme_requests{ state = "busy", }']
  kvUsage: acme_cache_percent / 100
  finished: acme_done_total
`,
}
