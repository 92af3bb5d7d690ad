import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { configFrom, configMap, serverIn } from '../../../../test/sets/autoscaler/snapshots.ts'
import { SERVERS_MAP_NAME } from '../../config/model-servers.ts'
import { POD_SIGNALS } from '../../model/sample.ts'
import { queriesFor } from '../queries.ts'
import { MODEL_SERVERS } from './index.ts'
import { vllm } from './vllm.ts'

const run = (line, more = {}) => ({ command: line.split(' '), ...more })
const described = (reasons) => reasons.map((reason) => reason.describe())

describe('a server is told', () => {
  test.each([
    ['vllm', 'vllm serve m'],
    ['vllm', 'python3 -m vllm.entrypoints.openai.api_server'],
    ['vllm', 'python -m dynamo.vllm'],
    ['sglang', 'python3 -m sglang.launch_server --model-path /models/vllm'],
    ['sglang', '/usr/local/bin/sglang serve'],
    ['sglang', 'python3 -m dynamo.sglang'],
    ['trtllm-serve', 'trtllm-serve serve m'],
    ['trtllm-serve', 'python3 -m dynamo.trtllm'],
    ['triton-tensorrt-llm', 'mpirun -n 1 --allow-run-as-root /opt/tritonserver/bin/tritonserver'],
    ['triton-tensorrt-llm', 'python3 /app/scripts/launch_triton_server.py'],
    ['tgi', 'text-generation-launcher'],
    ['llama.cpp', '/app/llama-server -c 4096'],
  ])('as %s from %s, whatever the image', (name, line) => {
    expect(serverIn([run(line, { image: 'vllm-and-sglang' })])).toMatchObject({ name, toldBy: 'command' })
  })

  test.each([
    ['vllm', 'vllm/vllm-openai:v0.11.0'],
    ['vllm', 'example.com/serving:vllm-0.9'],
    ['sglang', 'example.com:5000/vllm-team/sglang@sha256:abc'],
    ['trtllm-serve', 'nvidia/tensorrt-llm/release:1.0'],
    ['triton-tensorrt-llm', 'nvidia/tritonserver:25.06-trtllm-python-py3'],
    ['vllm', 'nvidia/tritonserver:25.06-vllm-python-py3'],
    ['vllm', 'llm-d/llm-d-cuda:v0.4.0'],
    ['tgi', 'huggingface/text-generation-inference:3.3'],
    ['llama.cpp', 'ggml-org/llama.cpp:server'],
  ])('as %s from the image %s', (name, image) => {
    expect(serverIn([{ image, args: ['--model', '/opt/tritonserver'] }])).toMatchObject({ name, toldBy: 'image' })
  })

  test('from the command that starts it, and not from one that mentions another', () => {
    const text = 'pip install vllm; pkill llama-server; python3 -m sglang.launch_server --tp 2'
    expect(serverIn([{ command: ['sh', '-c', text] }]).name).toBe('sglang')
  })

  test("past a sidecar, whose flags are not the server's", () => {
    const sidecar = { image: 'proxy', args: ['--vllm-port=8200', '--parallel', '99'] }
    for (const server of [run('llama-server -np 2'), { image: 'llama.cpp', args: ['-np', '2'] }])
      expect(serverIn([server, sidecar])).toMatchObject({ name: 'llama.cpp', limits: { maxSequences: 2 } })
  })

  test('by its label before all else, and a label that names none is reported', () => {
    const containers = [run('./start.sh --max-running-requests 7', { image: 'vllm' })]
    expect(serverIn(containers, { serverLabel: 'SGLang' })).toMatchObject({
      name: 'sglang',
      toldBy: 'label',
      limits: { maxSequences: 7 },
    })
    expect(serverIn(containers, { serverLabel: 'triton' }).name).toBe('triton-tensorrt-llm')
    const { name, problems } = serverIn(containers, { serverLabel: 'sglnag' })
    expect([name, described(problems)]).toEqual(['vllm', [expect.stringMatching(/"sglnag".*sglang/)]])
  })

  test('as vLLM by default, which is said to be assumed', () => {
    const { name, assumptions } = serverIn([{ image: 'ours' }])
    expect([name, assumptions[0].code]).toEqual(['vllm', 'ServerAssumed'])
  })
})

test.each([
  ['NVIDIA-B200', 16_384, 1024],
  ['nvidia-gb200', 16_384, 1024],
  ['AMD_Instinct_MI300X_OAM', 16_384, 1024],
  ['NVIDIA-H100-80GB-HBM3', 8192, 1024],
  ['nvidia-h200-141gb', 8192, 1024],
  ['H100', 8192, 1024],
  ['NVIDIA-GH200-480GB', 8192, 1024],
  ['NVIDIA-H100-80GB-HBM3-MIG-3g.40gb', 2048, 256],
  ['NVIDIA-A100-SXM4-80GB', 2048, 256],
  ['nvidia-a100-80gb', 2048, 256],
  ['NVIDIA-L40S', 2048, 256],
  ['NVIDIA-GB10', 2048, 256],
  ['unresolved', 2048, 256],
])('on %s, vLLM computes %d tokens a step for %d sequences', (accelerator, maxBatchedTokens, maxSequences) => {
  const { limits, assumptions } = serverIn([run('vllm serve m')], { accelerator })
  expect(limits).toMatchObject({ maxBatchedTokens, maxSequences })
  expect(described(assumptions)).toEqual([
    `--max-num-batched-tokens is not found in the Pod's spec, so ${maxBatchedTokens} is assumed`,
    `--max-num-seqs is not found in the Pod's spec, so ${maxSequences} is assumed`,
  ])
})

test.each([
  ['vllm serve m --performance-mode throughput', { maxSequences: 512, maxBatchedTokens: 4096 }],
  ['vllm serve m --performance-mode throughput --max-num-seqs 9', { maxSequences: 9, maxBatchedTokens: 4096 }],
  ['vllm serve m --no-enable-chunked-prefill --max-model-len 32K', { maxBatchedTokens: 32_768 }],
  ['vllm serve m --max-num-batched-tokens 128', { maxSequences: 128 }],
  ['vllm serve m -dp 8 --max-num-seqs 10 --num-gpu-blocks-override 5', { engines: 8, maxSequences: 80, kvTokens: 640 }],
  ['vllm serve m -dp=8 -dpl 4 --data-parallel-hybrid-lb', { engines: 4 }],
  ['vllm serve m -dp 8 --data-parallel-rank 0', { engines: 1 }],
  [
    'vllm serve m -tp 4 --block-size 32 --kv-cache-dtype --enforce-eager',
    { engines: 1, cacheLayout: '0.9,,32,auto,4,1' },
  ],
  [
    'sglang serve --dp 2 --max-running-requests 10 --chunked-prefill-size -1',
    { maxSequences: 20, maxBatchedTokens: 32_768 },
  ],
  ['sglang serve --dp-size 2 --enable-dp-attention --max-running-requests 10', { engines: 2, maxSequences: 10 }],
  ['trtllm-serve m --max_batch_size 64 --max_num_tokens 4096', { maxSequences: 64, maxBatchedTokens: 4096 }],
  ['text-generation-launcher', { maxSequences: 128 }],
  ['text-generation-launcher --max-concurrent-requests 512 --max-batch-size 32', { maxSequences: 32 }],
  ['llama-server -np -1 -b 512', { maxSequences: 4, maxBatchedTokens: 512 }],
])('%s allows %j', (line, limits) => {
  expect(serverIn([run(line)]).limits).toMatchObject(limits)
})

test('TGI and llama-server also read variables, over which a flag wins', () => {
  const env = [
    { name: 'MAX_BATCH_SIZE', value: '8' },
    { name: 'LLAMA_ARG_N_PARALLEL', value: '6' },
  ]
  const lines = ['text-generation-launcher', 'llama-server', 'llama-server --parallel 2']
  expect(lines.map((line) => serverIn([run(line, { env })]).limits.maxSequences)).toEqual([8, 6, 2])
})

test.each([
  [
    'vllm serve m --served-model-name a b --lora-modules sql=/x {"name":"chat","path":"/y"} {bad --port 1',
    ['a', 'b', 'sql', 'chat'],
  ],
  [
    'sglang serve --served-model-name a --lora-paths sql=/x {"lora_name":"chat"}',
    ['sql', 'chat', 'a', 'a:sql', 'a:chat'],
  ],
  ['llama-server --alias a,b', ['a', 'b']],
])('%s serves %j', (line, names) => {
  expect(serverIn([run(line)]).servedNames).toEqual(names)
})

test.each([
  ['one engine', [{ num_gpu_blocks: '100', block_size: '16', kv_cache_size_tokens: 'None' }], 1600],
  [
    'blocks that are summed already',
    ['0', '1'].map((engine) => ({ engine, num_gpu_blocks: '200', block_size: '16' })),
    3200,
  ],
  [
    'a port for each engine',
    ['0', '1'].map((engine) => ({ engine, instance: engine, num_gpu_blocks: '100', block_size: '16' })),
    3200,
  ],
  [
    'a second scrape through a proxy',
    ['a', 'b'].map((instance) => ({ engine: '0', instance, kv_cache_size_tokens: '900' })),
    900,
  ],
  [
    'a stated size for each engine',
    ['0', '1'].map((engine) => ({ engine, kv_cache_size_tokens: '900', num_gpu_blocks: '7', block_size: '4' })),
    1800,
  ],
  [
    'a restart with another size',
    ['50', '100'].map((blocks) => ({ engine: '0', num_gpu_blocks: blocks, block_size: '16' })),
    800,
  ],
  [
    'a Mamba model with no stated size',
    [{ num_gpu_blocks: '100', block_size: '528', mamba_block_size: '4096' }],
    'unknown',
  ],
  [
    'a sliding window with no stated size',
    [{ num_gpu_blocks: '100', block_size: '16', sliding_window: '1024' }],
    'unknown',
  ],
  ['tiny blocks with no stated size', [{ num_gpu_blocks: '100', block_size: '4' }], 'unknown'],
  ['nothing set', [{ num_gpu_blocks: 'None', block_size: '16' }], undefined],
])("vLLM's cache size is right for %s", (_case, labelSets, tokens) => {
  expect(vllm.metrics.kvTokens.tokensOf(labelSets)).toBe(tokens)
})

test('with every server in one fleet, each value takes one query and the proof of idleness two, and none is longer than proxies allow a URL', () => {
  const scope = { namespace: 'model-serving', windowMs: 60_000, retentionsMs: [600_000] }
  for (const name of [...POD_SIGNALS, 'recent', 'inFlight', 'queuedRequests'])
    expect(queriesFor(MODEL_SERVERS, scope)(name), name).toHaveLength(name === 'recent' ? 2 : 1)

  const parts = queriesFor(MODEL_SERVERS, {
    ...scope,
    retentionsMs: [1, 2, 3, 4, 5].map((hours) => hours * 3_600_000),
  })('recent')
  expect(parts.join().match(/"retention"/g)).toHaveLength(2 * 5 * MODEL_SERVERS.length)
  expect(Math.max(...parts.map((part) => encodeURIComponent(part).length))).toBeLessThan(8000)
})

describe('a server that the user describes', () => {
  const SERIES = 'series:\n  waiting: acme_waiting\n  running: acme_running\n'
  const describeServer = (text, name = 'acme', namespace = 'system') =>
    configFrom([configMap(SERVERS_MAP_NAME, { [name]: text }, namespace)])

  test('is told from the Pod before a built-in one, and has its flag read', () => {
    const { servers, problems } = describeServer(
      `images: acme/VLLM\nmaxSequences: 8\nmaxSequencesFlag: --slots\n${SERIES}`,
    )
    expect(problems).toEqual([])
    const of = (args) => serverIn([{ image: 'acme/vllm:1', args }], { servers })
    expect([of([]), of(['--slots=3'])]).toMatchObject(
      [8, 3].map((maxSequences) => ({ name: 'acme', limits: { maxSequences } })),
    )
  })

  test('is told by a command that is given with its path', () => {
    const { servers } = describeServer(`commands: /opt/acme/serve  run\nmaxSequences: 8\n${SERIES}`)
    expect(serverIn([run('/opt/acme/serve run')], { servers }).name).toBe('acme')
  })

  test("is valid in the manual's example", () => {
    const [, example] = /```yaml\n(.*?)```/s.exec(readFileSync('docs/reference/autoscaler/model-servers.md', 'utf8'))
    const { metadata, data } = parse(example)
    expect(configFrom([configMap(metadata.name, data)])).toMatchObject({
      problems: [],
      servers: [{ name: 'nim', counterLabels: ['finished_reason'] }, ...MODEL_SERVERS],
    })
  })

  test("counts only in the autoscaler's own namespace", () => {
    expect(describeServer(`maxSequences: 8\n${SERIES}`, 'acme', 'tenant').servers).toEqual(MODEL_SERVERS)
  })

  test.each([
    ['acme', 'maxSequences: 8', 'series: expected at least the series for waiting and running'],
    ['acme', 'maxSequences: 8\nseries: {waiting: a}', 'series.running.0: expected a series'],
    ['acme', SERIES, 'maxSequences is needed'],
    ['acme', `maxSequences: 1.5\n${SERIES}`, 'whole number'],
    ['acme', `${SERIES}  kvUsage: up or vector(1)`, 'series.kvUsage.0: expected a series'],
    ['acme', `${SERIES}  kvUsage: 'a{b="c"} or d{e="f"}'`, 'series.kvUsage.0: expected a series'],
    ['acme', `${SERIES}  kvUsage: 'a{b=~"c"}'`, 'series.kvUsage.0: expected a series'],
    ['acme', `${SERIES}  kvUsage: a / 0`, 'series.kvUsage.0: expected a series'],
    ['acme', `${SERIES}  kvUsage: sum`, 'series.kvUsage.0: expected a series'],
    ['acme', `${SERIES}  kvUsge: a`, 'kvUsge'],
    ['acme', `modelLabel: a)\n${SERIES}  kvUsage: a`, 'modelLabel: expected a label name'],
    ['TGI', `${SERIES}  kvUsage: a`, 'a server named TGI already'],
  ])('%s: %j is refused with its cause', (name, text, cause) => {
    const { servers, problems } = describeServer(text, name)
    expect([servers, problems]).toMatchObject([MODEL_SERVERS, [{ key: name, message: expect.stringContaining(cause) }]])
  })
})
