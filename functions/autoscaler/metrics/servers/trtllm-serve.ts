import { type ModelServer, meanOf } from './server.ts'

/** TensorRT-LLM's own server. */
export const trtllmServe: ModelServer = {
  name: 'trtllm-serve',
  commands: ['trtllm-serve', 'dynamo.trtllm'],
  images: ['tensorrt-llm', 'tensorrtllm'],
  modelLabel: 'model_name',
  engineLabels: ['dp_rank'],
  counterLabels: ['finished_reason'],
  startsLate: 'counters',
  gaugesFreeze: true,
  howToEnable:
    'return_perf_metrics and enable_iter_perf_stats to be true in its --config file, and a scrape of /prometheus/metrics',
  scrape: { port: 8000, path: '/prometheus/metrics' },
  metrics: {
    waiting: ['trtllm_num_requests_waiting'],
    running: ['trtllm_num_requests_running'],
    unscheduled: { admitted: ['trtllm_num_requests_running'], scheduled: ['trtllm_num_scheduled_requests'] },
    kvUsage: ['trtllm_kv_cache_utilization'],
    kvTokens: [{ name: 'trtllm_kv_cache_max_blocks', times: { name: 'trtllm_kv_cache_tokens_per_block' } }],
    finished: ['trtllm_request_success_total'],
    promptTokens: ['trtllm_prompt_tokens_total'],
    generatedTokens: ['trtllm_generation_tokens_total'],
    timeToFirstToken: meanOf('trtllm_time_to_first_token_seconds'),
    timeBetweenTokens: meanOf('trtllm_time_per_output_token_seconds'),
    prefixHits: { of: ['trtllm_prompt_cached_tokens_total'], over: ['trtllm_prompt_tokens_total'] },
  },
  configFlag: ['config', 'extra_llm_api_options', 'extra-engine-args'],
  readFlags: (flags) => ({
    maxSequences: flags.countOr(['max_batch_size'], 2048),
    maxBatchedTokens: flags.countOr(['max_num_tokens'], 8192),
    cacheLayout: [
      flags.text('free_gpu_memory_fraction', 'kv_cache_free_gpu_memory_fraction'),
      flags.count('tp_size', 'tensor_parallel_size') ?? 1,
      flags.count('pp_size', 'pipeline_parallel_size') ?? 1,
    ].join(),
    servedNames: flags.list('served_model_name'),
  }),
}
