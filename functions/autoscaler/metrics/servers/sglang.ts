import { adapterNames } from './adapters.ts'
import { type ModelServer, meanOf } from './server.ts'

export const sglang: ModelServer = {
  name: 'sglang',
  commands: ['sglang.launch_server', 'sglang serve', 'dynamo.sglang'],
  images: ['sglang'],
  modelLabel: 'model_name',
  // A gauge's series for each priority come with a total, which is the largest of them. A counter's come with none.
  engineLabels: ['dp_rank'],
  counterLabels: ['is_streaming', 'cache_source', 'priority'],
  startsLate: 'counters',
  howToEnable: '--enable-metrics',
  scrape: { port: 30_000 },
  metrics: {
    waiting: ['sglang:num_queue_reqs'],
    running: ['sglang:num_running_reqs'],
    kvUsage: ['sglang:token_usage'],
    kvTokens: ['sglang:max_total_num_tokens'],
    finished: ['sglang:num_requests_total'],
    // Lengths come from these, as older builds have no histograms of them unless asked.
    promptTokens: ['sglang:prompt_tokens_total'],
    generatedTokens: ['sglang:generation_tokens_total'],
    timeToFirstToken: meanOf('sglang:time_to_first_token_seconds'),
    timeBetweenTokens: meanOf('sglang:inter_token_latency_seconds'),
    prefixHits: { of: ['sglang:cached_tokens_total'], over: ['sglang:prompt_tokens_total'] },
  },
  configFlag: ['config'],
  readFlags(flags) {
    const attentionRanks = flags.count('attn-dp-size', 'attention-data-parallel-size')
    const engines = attentionRanks ?? flags.count('dp-size', 'data-parallel-size', 'dp') ?? 1
    const stages = flags.count('pp-size', 'pipeline-parallel-size', 'pp') ?? 1
    // Under data-parallel attention the limit is for all ranks together. Left out, it is at least 2048 for each.
    const sharing = attentionRanks || flags.isOn('enable-dp-attention') ? engines : 1
    const adapters = adapterNames(flags.list('lora-paths'))
    const name = flags.text('served-model-name') ?? flags.text('model-path', 'model')
    return {
      engines,
      maxSequences: Math.ceil(flags.countOr(['max-running-requests'], 2048 * sharing) / sharing),
      maxBatchedTokens: flags.count('chunked-prefill-size') ?? flags.countOr(['max-prefill-tokens'], 16_384),
      kvTokens: flags.count('max-total-tokens'),
      cacheLayout: [
        flags.text('mem-fraction-static'),
        flags.text('kv-cache-dtype'),
        flags.count('tp-size', 'tensor-parallel-size', 'tp') ?? 1,
        stages,
      ].join(),
      servedNames: [...adapters, ...(name ? [name, ...adapters.map((adapter) => `${name}:${adapter}`)] : [])],
      // Each pipeline stage exports a copy.
      workersHaveEngines: engines > 1 && stages === 1,
    }
  },
}
