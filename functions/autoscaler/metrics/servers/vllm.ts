import { groupBy } from 'ebbtide'
import { sum } from '../../model/sum.ts'
import type { Flags } from '../launch/flags.ts'
import { adapterNames } from './adapters.ts'
import { type CacheInfo, type Launch, type ModelServer, meanOf } from './server.ts'

type Defaults = Readonly<Record<'maxSequences' | 'maxBatchedTokens', number>>

/** The memory of the large GPUs whose product names often leave it out. */
const GIGABYTES: readonly (readonly [product: RegExp, gigabytes: number])[] = [
  [/\b(G?B[123]00|MI3[025][05]X)\b/i, 180],
  [/\b(G?H200|H[18]00|H20|A800|RTX.PRO.6000)/i, 80],
]

/** vLLM goes by the memory of one GPU, and makes an exception of the A100. */
function defaultsOn(accelerator: string): Defaults {
  const product = accelerator.replaceAll('_', '-')
  // The last figure, as a MIG slice's comes after its GPU's.
  // A GH200's name has the memory of its CPU.
  const stated = /GH200/i.test(product) ? undefined : [...product.matchAll(/(\d+)GB?\b/gi)].at(-1)?.[1]
  const gigabytes = Number(stated ?? GIGABYTES.find(([pattern]) => pattern.test(product))?.[1] ?? 0)
  if (gigabytes >= 160) return { maxSequences: 1024, maxBatchedTokens: 16_384 }
  if (gigabytes >= 70 && !/a100/i.test(product)) return { maxSequences: 1024, maxBatchedTokens: 8192 }
  return { maxSequences: 256, maxBatchedTokens: 2048 }
}

/** The engines that one server answers for. Where Pods are balanced from outside, that is only its own. */
function enginesIn(flags: Flags): number | undefined {
  if (flags.isGiven('data-parallel-rank', 'dpn')) return 1
  const local = flags.count('data-parallel-size-local', 'dpl')
  const all = flags.count('data-parallel-size', 'dp')
  return flags.isOn('data-parallel-hybrid-lb') ? (local ?? all) : (all ?? local)
}

export function readVllmFlags(flags: Flags, onGpu: Defaults): Launch {
  // The engine before V1 had the same defaults on every GPU, and chunked a prefill only when asked to.
  const isV0 = flags.text('$VLLM_USE_V1') === '0'
  const base = isV0 ? { maxSequences: 256, maxBatchedTokens: 2048 } : onGpu
  const factor = flags.text('performance-mode') === 'throughput' ? 2 : 1
  const isChunked = flags.isOn('enable-chunked-prefill') ?? !isV0
  const longestPrompt = isChunked ? 0 : (flags.count('max-model-len') ?? 0)
  const maxBatchedTokens = flags.countOr(
    ['max-num-batched-tokens'],
    Math.max(factor * base.maxBatchedTokens, longestPrompt),
  )
  const blockSize = flags.count('block-size') ?? 16
  return {
    maxSequences: flags.countOr(['max-num-seqs'], Math.min(factor * base.maxSequences, maxBatchedTokens)),
    maxBatchedTokens,
    engines: enginesIn(flags),
    kvTokens: (flags.count('num-gpu-blocks-override') ?? 0) * blockSize,
    cacheLayout: [
      Number(flags.text('gpu-memory-utilization') ?? 0.9),
      flags.count('kv-cache-memory-bytes'),
      blockSize,
      flags.text('kv-cache-dtype') ?? 'auto',
      flags.count('tensor-parallel-size', 'tp', 'tensor-parallel') ?? 1,
      flags.count('pipeline-parallel-size', 'pp') ?? 1,
    ].join(),
    servedNames: [...flags.list('served-model-name'), ...adapterNames(flags.list('lora-modules'))],
    // Tensor and pipeline ranks export nothing.
    workersHaveEngines: true,
  }
}

/** An unset label reads `None`. */
const countIn = (label = ''): number => (/^\d{1,12}$/.test(label) ? Number(label) : 0)

const cacheInfo: CacheInfo = {
  info: ['vllm:cache_config_info'],
  labels: [
    'instance',
    'engine',
    'kv_cache_size_tokens',
    'num_gpu_blocks',
    'block_size',
    'mamba_block_size',
    'sliding_window',
  ],
  tokensOf(labelSets) {
    const byEngine = new Map<string | undefined, number>()
    for (const frontend of groupBy(labelSets, ({ instance }) => instance).values()) {
      const engines = new Set(frontend.map(({ engine }) => engine)).size
      for (const labels of frontend) {
        const [stated, blockSize] = [countIn(labels.kv_cache_size_tokens), countIn(labels.block_size)]
        // A hybrid model's layers use blocks of several sizes, and the label has only the smallest.
        const mayBeHybrid =
          countIn(labels.mamba_block_size) + countIn(labels.sliding_window) > 0 || (blockSize > 1 && blockSize < 8)
        if (!stated && mayBeHybrid) return 'unknown'
        // The stated size is one engine's. The blocks are already summed over the engines of a frontend.
        const tokens = stated || (countIn(labels.num_gpu_blocks) * blockSize) / engines
        // A Pod that restarted with another cache size has two series for a while, and the smaller is safer.
        if (tokens > 0) byEngine.set(labels.engine, Math.min(byEngine.get(labels.engine) ?? tokens, tokens))
      }
    }
    return Math.round(sum([...byEngine.values()], (tokens) => tokens)) || undefined
  },
}

const prefixCache = (what: string): string[] =>
  ['vllm:prefix_cache', 'vllm:gpu_prefix_cache'].flatMap((stem) => [`${stem}_${what}_total`, `${stem}_${what}`])

const BETWEEN_TOKENS = ['vllm:inter_token_latency_seconds', 'vllm:time_per_output_token_seconds']

export const vllm: ModelServer = {
  name: 'vllm',
  commands: ['vllm serve', 'vllm.entrypoints', 'dynamo.vllm'],
  images: ['vllm', 'llm-d-cuda', 'llm-d-rocm', 'llm-d-xpu'],
  modelLabel: 'model_name',
  engineLabels: ['engine'],
  counterLabels: ['finished_reason'],
  metrics: {
    waiting: ['vllm:num_requests_waiting'],
    running: ['vllm:num_requests_running'],
    kvUsage: ['vllm:kv_cache_usage_perc', 'vllm:gpu_cache_usage_perc'],
    kvTokens: cacheInfo,
    awake: [{ name: 'vllm:engine_sleep_state', labels: { sleep_state: 'awake' } }],
    finished: ['vllm:request_success_total', 'vllm:request_success'],
    promptLength: meanOf('vllm:request_prompt_tokens'),
    outputLength: meanOf('vllm:request_generation_tokens'),
    timeToFirstToken: meanOf('vllm:time_to_first_token_seconds'),
    startedPromptLength: { of: ['vllm:prompt_tokens_total'], over: ['vllm:time_to_first_token_seconds_count'] },
    // An objective is about each request's mean, which older releases do not export.
    timeBetweenTokens: {
      ...meanOf(...BETWEEN_TOKENS),
      histogram: ['vllm:request_time_per_output_token_seconds', ...BETWEEN_TOKENS],
    },
    prefixHits: { of: prefixCache('hits'), over: prefixCache('queries'), orGauge: ['vllm:gpu_prefix_cache_hit_rate'] },
  },
  configFlag: ['config'],
  readFlags: (flags, accelerator) => readVllmFlags(flags, defaultsOn(accelerator)),
}
