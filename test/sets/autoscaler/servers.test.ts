import { ConfigMap } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { InferencePool } from '../../../functions/autoscaler/api/kinds.ts'
import { parseServersMap, SERVERS_MAP_NAME } from '../../../functions/autoscaler/config/model-servers.ts'
import { ZERO_MAP_NAME } from '../../../functions/autoscaler/config/scale-to-zero.ts'
import { readFleetMetrics } from '../../../functions/autoscaler/metrics/readings.ts'
import { tgi } from '../../../functions/autoscaler/metrics/servers/tgi.ts'
import { trtllmServe } from '../../../functions/autoscaler/metrics/servers/trtllm-serve.ts'
import { vllm } from '../../../functions/autoscaler/metrics/servers/vllm.ts'
import { ebbtide } from '../../support/cli.ts'
import { openServer } from '../../support/http.ts'
import { useSandbox } from '../../support/sandbox.ts'
import { clusterOf } from './cluster.ts'
import { ACME, FAKE_SERVERS, SLOTS } from './fake-servers.ts'
import { vllmMetrics } from './fakes.ts'
import { desired, useFleet } from './fleet.ts'
import { configFor, decide, serverIn } from './snapshots.ts'

const sandbox = useSandbox()
/** Answers every scrape with nothing, as TGI does until its first request. */
let silent: Awaited<ReturnType<typeof openServer>>
const fleet = useFleet(sandbox, {
  async otherScrapes() {
    silent = await openServer((request, response) => response.writeHead(request.url === '/down' ? 503 : 200).end())
    const target = (pod) => ({
      targets: [new URL(silent.url).host],
      labels: { namespace: 'fresh', pod, __metrics_path__: `/${pod}` },
    })
    return [{ job_name: 'tgi', static_configs: [target('unused'), target('down')] }]
  },
})
afterAll(() => silent?.close())

const SERVERS = { ...FAKE_SERVERS, acme: ACME }
const POLICIES = ['percentage', 'token', 'queueing', 'forecast']
const WINDOW = '4s'
const nameOf = (state, server) => `${state}-${server.replace('.', '-')}`

const serve = (namespace, state, server, replicas, load, spec = {}) =>
  fleet.serve(
    namespace,
    nameOf(state, server),
    replicas,
    load,
    { maxReplicas: 50, ...spec },
    { ...SERVERS[server], withRates: true },
  )

async function explain(namespace, ...args) {
  const env = { ...fleet.settings, KUBECONFIG: sandbox.kubeconfig, SATURATION_WINDOW: WINDOW }
  const { code, stdout, stderr } = await ebbtide(['autoscaler', 'explain', ...args], {
    ...env,
    POD_NAMESPACE: namespace,
    WATCH_NAMESPACE: namespace,
  })
  expect(code, stderr).toBe(0)
  if (!args.includes('--json')) return stdout
  return Object.fromEntries(JSON.parse(stdout).variants.map((each) => [each.variant.split('/')[1], each]))
}

describe('one fleet of every server', () => {
  let namespace: string
  const under = async (policy, ...args) => {
    await fleet.configure(namespace, { default: `policy: ${policy}\nscaleDownDelay: 0s` })
    return explain(namespace, ...args)
  }

  beforeAll(async () => {
    namespace = await sandbox.namespace()
    const targets = (model) => `model_id: ${model}\nnamespace: ${namespace}\ntargetTTFT: 200\ntargetITL: 50`
    const models = Object.keys(SERVERS).flatMap((server) => ['busy', 'calm'].map((state) => nameOf(state, server)))
    await Promise.all([
      fleet.configure(namespace, { acme: ACME.description }, SERVERS_MAP_NAME),
      fleet.configure(
        namespace,
        Object.fromEntries(models.map((model) => [model, targets(model)])),
        'wva-queueing-model-config',
      ),
      ...Object.keys(SERVERS).flatMap((server) => [
        serve(namespace, 'busy', server, 1, { running: SLOTS, waiting: 12, rate: 2.5, asked: 'an-adapter' }),
        serve(namespace, 'calm', server, 2, { running: 0, waiting: 0, rate: 0.1, underscores: true }),
        serve(namespace, 'idle', server, 2, { running: 0, waiting: 0, rate: 0 }),
      ]),
    ])
  })

  test.each(POLICIES)('%s grows each one that is saturated, and shrinks each one that is idle', async (policy) => {
    const explained = await under(policy, '--json')
    // In a first cycle, queueing needs some traffic to fit its model to, and forecast has no capacity to weigh any by.
    const spare = policy === 'forecast' ? 'idle' : 'calm'
    for (const server of Object.keys(SERVERS)) {
      const [busy, quiet] = [explained[nameOf('busy', server)], explained[nameOf(spare, server)]]
      expect(busy.desired, `${server}: ${busy.rule}`).toSatisfy((desired) => desired > 1 && desired < 8)
      expect(quiet.desired, `${server}: ${quiet.rule}`).toBe(1)
    }
  })

  test('engines are added up, copies are not, and each signal is in the same unit', async () => {
    const [token, queueing, forecast] = [
      await under('token', '--json'),
      await under('queueing', '--json'),
      await under('forecast', '--json'),
    ]
    const near = (value) => expect.closeTo(value, 3)
    const lengths = { avgIn: near(400), avgOut: near(100) }
    const latencies = { ttft: near(0.06), itl: near(0.01) }
    const own = {
      vllm: { ...lengths, ...latencies, kvTokens: 3600 },
      sglang: { ...lengths, ...latencies, kvTokens: 3600, hitRate: near(0.25) },
      tgi: { ...lengths, itl: near(0.01) },
      'trtllm-serve': { ...lengths, ...latencies, kvTokens: 3600 },
      'triton-tensorrt-llm': { ttft: near(0.06), kvTokens: 3600 },
      'llama.cpp': { itl: near(0.01) },
      acme: {},
    }
    for (const [server, signals] of Object.entries(own)) {
      const name = nameOf('busy', server)
      const sample = { ...token[name].samples[0], ...queueing[name].samples[0], ...forecast[name].samples[0] }
      expect(sample, server).toMatchObject({
        server,
        kv: 1,
        queue: 12,
        waiting: 12,
        meanRunning: SLOTS,
        growth: 0,
        ...signals,
      })
      expect(forecast[name].server, server).toMatchObject({ name: server, maxSequences: SLOTS })
      // A slow scrape bends a rate over so short a window, but not to half or to double.
      const served = server === 'llama.cpp' ? (2.5 * 100) / 256 : 2.5
      for (const share of [sample.served / served, sample.arrival / 2.5])
        expect(share, server).toSatisfy((value) => value > 0.55 && value < 1.8)
    }
  })

  test('explain says what each server lacks, and what is used instead', async () => {
    const text = await under('forecast', `${namespace}/busy-llama-cpp`)
    expect(text).toContain('Server: llama.cpp, by image')
    expect(text).toContain('llama.cpp reports no KV cache use, so running requests over its limit of 8 stand for it')
    expect(text).toContain('every 256 generated tokens count as one')
    const [token, queueing] = [await under('token', '--json'), await under('queueing', '--json')]
    expect(token['busy-tgi'].assumed).toContainEqual(expect.stringContaining('does not tell the size of this KV cache'))
    expect(token['busy-triton-tensorrt-llm'].assumed).toContainEqual(expect.stringContaining('reports no token counts'))
    expect(queueing['busy-tgi'].assumed).toContainEqual(expect.stringContaining('tgi reports no time to first token'))
    expect(token['busy-vllm'].assumed).toEqual([
      "--max-num-batched-tokens is not found in the Pod's spec, so 8192 is assumed",
    ])
  })

  test('takes as many queries as one vLLM server does', async () => {
    const alone = await sandbox.namespace()
    await serve(alone, 'busy', 'vllm', 1, { running: 2, waiting: 0, rate: 1 })
    const queries = async (where, policy) => {
      await fleet.configure(where, { default: `policy: ${policy}` })
      // Latency targets take two more.
      await fleet.configure(where, { default: '' }, 'wva-queueing-model-config')
      const before = await fleet.queriesAnswered()
      await explain(where)
      return (await fleet.queriesAnswered()) - before
    }
    for (const [policy, count] of [
      ['percentage', 8],
      ['forecast', 16],
    ])
      expect([await queries(alone, policy), await queries(namespace, policy)]).toEqual([count, count])
  })
})

test('each server goes to zero when it is idle, and not while it finishes requests between scrapes', async () => {
  const { namespace, ...operator } = await fleet.autoscale({ settings: { SATURATION_WINDOW: WINDOW } })
  const states = { idle: { rate: 0 }, used: { rate: 1 }, slow: { rate: 0, running: 2 } }
  await Promise.all([
    fleet.configure(namespace, { acme: ACME.description }, SERVERS_MAP_NAME),
    ...Object.keys(SERVERS).flatMap((server) =>
      Object.entries(states).map(([state, load]) =>
        serve(namespace, state, server, 1, { running: 0, waiting: 0, ...load }, { minReplicas: 0 }),
      ),
    ),
  ])
  await fleet.configure(namespace, { default: 'enable_scale_to_zero: true\nretention_period: 4s' }, ZERO_MAP_NAME)
  const expected = Object.keys(SERVERS).flatMap((server) =>
    Object.keys(states).map((state) => [nameOf(state, server), state === 'idle' ? 0 : 1]),
  )
  await expect
    .poll(() => operator.cycle().then(() => desired(operator)), { interval: 500 })
    .toEqual(Object.fromEntries(expected))
})

test('a counter that first appears above 0 shows a request, though it never rises', async () => {
  const namespace = await sandbox.namespace()
  await fleet.deploy(namespace, 'v', 1)
  const metrics = ({ name }) => [`tgi_request_success{namespace="${namespace}",pod="${name}"} 1`]
  await fleet.report(namespace, 'v', {}, { metrics, withRates: true })
  const { activity } = await readFleetMetrics(fleet.client, [tgi], [], {
    namespace,
    windowMs: 4000,
    retentionsMs: [600_000],
  })
  expect(activity).toMatchObject([{ retention: '600000', value: 1 }])
})

/** Has Prometheus store these samples, which are a minute apart up to now, and reads them as this server's. */
async function readHistory(server, histories) {
  const namespace = await sandbox.namespace()
  const now = Date.now()
  const lines = Object.entries(histories).flatMap(([series, values]) =>
    values.map(
      (value, index) =>
        `${series.replace('{', `{namespace="${namespace}",`)} ${value} ${now - (values.length - 1 - index) * 60_000}`,
    ),
  )
  await fleet.deploy(namespace, 'v', 1)
  await fleet.report(namespace, 'v', {}, { metrics: () => lines })
  const { pods } = await readFleetMetrics(fleet.client, [server], [], {
    namespace,
    windowMs: 270_000,
    retentionsMs: [],
  })
  return Object.fromEntries(pods.map(({ pod, kv, queue }) => [pod, { kv, queue }]))
}

test('brief waits on one engine after another do not add up to a queue that never was', async () => {
  const engines = [0, 1, 2, 3].map((engine) => [
    `vllm:num_requests_waiting{pod="a",engine="${engine}"}`,
    [0, 1, 2, 3].map((scrape) => (scrape === engine ? 2 : 0)),
  ])
  expect(await readHistory(vllm, Object.fromEntries(engines))).toEqual({ a: { queue: 2 } })
})

test("trtllm-serve's last request is forgotten after ten still minutes, and a burst that has finished nothing is not", async () => {
  const still = (value) => Array(13).fill(value)
  const podWith = (pod, running, waiting, kv) => ({
    [`trtllm_request_success_total{pod="${pod}"}`]: still(7),
    [`trtllm_num_requests_running{pod="${pod}"}`]: running,
    [`trtllm_num_requests_waiting{pod="${pod}"}`]: waiting,
    [`trtllm_kv_cache_utilization{pod="${pod}"}`]: kv,
  })
  const burst = (value) => [...still(0), value]
  expect(
    await readHistory(trtllmServe, {
      ...podWith('idle', still(1), still(0), still(0.05)),
      ...podWith('burst', burst(8), still(0), burst(0.95)),
      ...podWith('hung', still(8), still(40), still(0.95)),
    }),
  ).toEqual({ idle: { kv: 0, queue: 0 }, burst: { kv: 0.95, queue: 0 }, hung: { kv: 0.95, queue: 40 } })
})

test('a standing queue shows that a TGI is full far below its limit, and a passing one does not', async () => {
  const podWith = (pod, waiting) => ({
    [`tgi_batch_current_size{pod="${pod}"}`]: [8, 8, 8],
    [`tgi_queue_size{pod="${pod}"}`]: waiting,
  })
  const { full, roomy } = await readHistory(tgi, { ...podWith('full', [4, 4, 4]), ...podWith('roomy', [0, 4, 1]) })
  const given = (reading) => [
    { name: 'a', server: serverIn([{ image: 'text-generation-inference' }]), loads: Array(3).fill(reading) },
  ]
  for (const policy of ['token', 'queueing']) {
    const replicas = (reading) => decide(given(reading), { config: configFor(policy) }).a.replicas
    expect([replicas(full) > 3, replicas(roomy)], policy).toEqual([true, 1])
  }
})

test('a Pod is read under the first name that it has, whatever labels the others have', async () => {
  const { servers } = parseServersMap({ acme: 'maxSequences: 8\nseries: {running: r, waiting: [first, second]}' })
  const histories = { 'first{pod="both"}': [1], 'second{pod="both",state="x"}': [9], 'second{pod="one"}': [9] }
  expect(await readHistory(servers[0], histories)).toEqual({ both: { queue: 1 }, one: { queue: 9 } })
})

test('a TGI that answers scrapes with nothing is unused, and one that does not answer is missing', async () => {
  const read = () =>
    readFleetMetrics(fleet.client, [tgi], [], { namespace: 'fresh', windowMs: 4000, retentionsMs: [4000] })
  await waitFor(
    'both to be scraped',
    async () => (await fleet.client.query('up{namespace="fresh"}')).series.length === 2,
  )
  await expect.poll(read).toMatchObject({
    pods: [{ pod: 'unused', kv: 0, queue: 0 }],
    activity: [
      { pod: 'unused', value: 0 },
      { pod: 'unused', value: 0, retention: '4000' },
      { pod: 'unused', isWatched: true, retention: '4000' },
    ],
  })
})

test("a file of flags is read from its ConfigMap, and the picker's queue counts once for each name of the model", async () => {
  const namespace = await sandbox.namespace()
  const container = {
    command: ['vllm', 'serve', '--config', '/etc/vllm/flags.yaml'],
    volumeMounts: [{ name: 'flags', mountPath: '/etc/vllm' }],
  }
  const queue = (prefix, name, size, pool = 'pool') =>
    `${prefix}_flow_control_queue_size{namespace="${namespace}",inference_pool="${pool}",model_name="${name}",target_model_name="${name}"} ${size}`
  const metrics = (...args) => [
    ...vllmMetrics(...args),
    ...['llm_d_epp', 'inference_extension'].map((prefix) => queue(prefix, 'v', 1)),
    queue('inference_extension', 'alias', 10, ''),
    queue('llm_d_epp', 'loaded-later', 100),
    queue('llm_d_epp', 'not-ours', 1000, 'other'),
  ]
  await clusterOf(sandbox).install(InferencePool)
  await Promise.all([
    fleet.configure(namespace, { default: 'policy: forecast' }),
    fleet.configure(namespace, { 'flags.yaml': 'max-num-seqs: 24\nserved-model-name: [v, alias]' }, 'flags'),
    sandbox.kube.create(InferencePool, {
      metadata: { namespace, name: 'pool' },
      spec: {
        selector: { matchLabels: { app: 'v' } },
        targetPorts: [{ number: 1 }],
        endpointPickerRef: { name: 'epp', port: { number: 1 } },
      },
    }),
    fleet.serve(
      namespace,
      'v',
      1,
      { kv: 0.5, finished: 1 },
      {},
      { container, volumes: [{ name: 'flags', configMap: { name: 'flags' } }], metrics },
    ),
  ])
  expect((await explain(namespace, '--json')).v).toMatchObject({
    server: { maxSequences: 24 },
    figures: { backlog: 111 },
  })

  await sandbox.kube.delete(ConfigMap, { namespace, name: 'flags' })
  expect((await explain(namespace, '--json')).v.assumed).toContain(
    'the flags in /etc/vllm/flags.yaml are not known: there is no ConfigMap flags with the key flags.yaml',
  )
})
