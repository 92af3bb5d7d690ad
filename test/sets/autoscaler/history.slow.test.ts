import { once } from 'node:events'
import { createServer } from 'node:http'
import { prometheus } from 'ebbtide/prometheus'
import { afterAll, beforeAll, expect, test, vi } from 'vitest'
import { parseFleet } from '../../../functions/autoscaler/tools/simulate/fleet.ts'
import { InputOptions, readInput } from '../../../functions/autoscaler/tools/simulate/input.ts'
import { ebbtide } from '../../support/cli.ts'
import { useSandbox } from '../../support/sandbox.ts'
import { exposition, runEngine, traffic } from './recorded-servers.ts'

const sandbox = useSandbox({ controllers: false })

const HOUR = 3_600_000
const END = Math.floor(Date.now() / 60_000) * 60_000 - 600_000
/** Unlike any built-in GPU, in size and in proportions. */
const FAST = { iterationMs: 10, prefillMsPerToken: 0.03, attentionMsPerToken: 0.00025, kvTokens: 128_000 }
const SLOW = { iterationMs: 30, prefillMsPerToken: 0.15, attentionMsPerToken: 0.0002, kvTokens: 64_000 }
const ODD_NAME = 'org/a"} or vector(1) # $& \\'
const wave = (low, high, hours) => (hour) => low + ((high - low) * (1 - Math.cos((2 * Math.PI * hour) / hours))) / 2

const lines = []
const truth = {}

/** Adds a model's history, which ends at `END`, with its requests dealt at random to engines of these labels. */
function record(key, server, speeds, engines, load, keep = () => true) {
  const requests = traffic(load)
  truth[key] = requests
  for (const [index, labels] of engines.entries()) {
    const own = requests.filter(({ at }) => Math.floor(at * 1000) % engines.length === index)
    const scrapes = runEngine(own, speeds, load.hours).filter(keep)
    lines.push(exposition(server, labels, scrapes, speeds, END - load.hours * HOUR).join(''))
  }
}

const pod = (model, name, more = {}) => ({ namespace: 'llm', pod: name, model_name: model, ...more })
const server = {}
const target = createServer((_, response) =>
  response.setHeader('content-type', 'text/plain; version=0.0.4').end(lines.splice(0).join('')),
)

beforeAll(async () => {
  // Prometheus takes nothing from much before the first sample that it sees.
  record('tgi', 'tgi', SLOW, [pod('', 'writer-0')], { hours: 26, rate: wave(0.02, 0.2, 13), output: () => 60 })
  const varied = { hours: 4, rate: wave(1, 7, 1.3), prompt: wave(300, 2500, 0.9), output: wave(60, 300, 2.1) }
  const pair = ['chat-7d9f8b6c5-x2x4z', 'chat-7d9f8b6c5-b7k9q']
  record(
    'chat',
    'vllm',
    { ...FAST, hitRate: 0.4 },
    pair.map((name) => pod('chat', name)),
    varied,
  )
  const daily = { hours: 4, rate: wave(1, 16, 2) }
  record(
    'steady',
    'sglang',
    FAST,
    [0, 1].map((dp_rank) => pod('steady', 'steady-0', { dp_rank })),
    daily,
  )
  record('flat', 'trtllm', SLOW, [pod('flat', 'flat-0')], { hours: 2, rate: () => 3 })
  record('small', 'vllm', SLOW, [pod('mixed', 'small-0')], { hours: 2, rate: wave(0.2, 2.5, 1) })
  record('large', 'vllm', FAST, [pod('mixed', 'large-0')], { hours: 2, rate: wave(0.5, 8, 1) })
  const burst = { hours: 1, rate: (hour) => (hour > 0.25 && hour < 0.5 ? 1.5 : 0.2), output: () => 256 }
  record('queue', 'llamaCpp', { ...SLOW, maxSequences: 4 }, [pod('', 'cpu-0')], { ...burst, hours: 3 })
  const hour = { hours: 1, rate: () => 1 }
  record('split', 'vllm', FAST, [pod('split', 'answers-0')], hour)
  const prompts = truth.split.map((request) => ({ ...request, output: 1 }))
  lines.push(exposition('vllm', pod('split', 'prompts-0'), runEngine(prompts, FAST, 1), FAST, END - HOUR).join(''))
  record('triton', 'triton', FAST, [pod('', 'triton-0')], hour)
  const addresses = ['a:8000', 'b:8000'].map((instance) => ({ instance, model_name: ODD_NAME }))
  record('bare', 'vllm', FAST, addresses, hour)
  record('gap', 'sglang', FAST, [pod('gap', 'gap-0')], hour, ({ at }) => at < HOUR / 3 || at > (2 * HOUR) / 3)
  // The second Pod is there for the middle third, and the first then restarts with its counters at 0.
  for (const [name, from, hours] of [
    ['a-0', 0, 2],
    ['a-1', 1, 1],
    ['a-0', 2.01, 0.99],
  ]) {
    const requests = traffic({ hours, rate: () => 1, seed: 2 + hours })
    truth.churn = [...(truth.churn ?? []), ...requests]
    const scrapes = runEngine(requests, FAST, hours)
    lines.push(
      exposition('sglang', pod('churn', name), scrapes, FAST, END - 3 * HOUR + Math.round(from * HOUR)).join(''),
    )
  }
  for (const namespace of ['one', 'two']) record('twice', 'sglang', FAST, [pod('twice', 'a-0', { namespace })], hour)
  for (const job of ['pods', 'services']) record('copies', 'sglang', FAST, [pod('copies', 'c-0', { job })], hour)

  await once(target.listen(0, '127.0.0.1'), 'listening')
  const static_configs = [{ targets: [`127.0.0.1:${target.address().port}`] }]
  const job = { job_name: 'history', honor_labels: true, static_configs, scrape_interval: '5s', scrape_timeout: '5s' }
  Object.assign(server, await sandbox.prometheus({ scrapeConfigs: [job] }))
  const client = prometheus({ url: server.url, caFile: server.caFile })
  await vi.waitUntil(async () => (await client.query('up == 1')).series.length > 0, { timeout: 120_000, interval: 200 })
  await client.close()
})
afterAll(() => target.close())

const read = (flags) =>
  readInput(
    InputOptions.parse({
      fromPrometheus: server.url.href,
      prometheusCaCertPath: server.caFile,
      to: new Date(END).toISOString(),
      ...flags,
    }),
    () => {},
  )
const mean = (values) => [...values].reduce((a, b) => a + b, 0) / values.length
const quantile = (values, share) => [...values].sort((a, b) => a - b)[Math.floor(share * values.length)]

function expectNear(value, wanted, share) {
  expect(Math.abs(value / wanted - 1), `${value} for ${wanted}`).toBeLessThanOrEqual(share)
}

function expectSpeeds(variant, speeds, share) {
  for (const name of ['iterationMs', 'prefillMsPerToken', 'attentionMsPerToken'])
    expectNear(variant[name], speeds[name], share)
  expect(variant.kvTokens).toBe(speeds.kvTokens)
}

test('a request that passes through a prefill and a decode replica counts once', async () => {
  const { load, fleet, taken } = await read({ model: 'split' })
  expectNear(load.at.length, truth.split.length, 0.02)
  expect(fleet.variants.map(({ name }) => name)).toEqual(['answers'])
  expect(taken.json.notes).toEqual([expect.stringContaining('Left out "prompts"')])
})

test("vLLM's history gives back its load, and the speeds that made it", async () => {
  const { load, fleet, taken } = await read({ model: 'chat' })
  expectNear(load.at.length, truth.chat.length, 0.01)
  expect([...load.at]).toEqual([...load.at].sort((a, b) => a - b))
  for (let from = 0; from < 4 * 3600; from += 1800) {
    const isWithin = (at) => at >= from && at < from + 1800
    const real = truth.chat.filter(({ at }) => isWithin(at / 1000))
    expectNear(load.at.filter(isWithin).length, real.length, 0.03)
    for (const side of ['prompt', 'output'])
      expectNear(mean(load[side].filter((_, i) => isWithin(load.at[i]))), mean(real.map((each) => each[side])), 0.06)
  }
  for (const share of [0.1, 0.5, 0.9])
    expectNear(
      quantile(load.prompt, share),
      quantile(
        truth.chat.map(({ prompt }) => prompt),
        share,
      ),
      0.12,
    )
  expect(fleet.variants).toMatchObject([{ name: 'chat', server: 'vllm', replicas: 2, prefixHitRate: 0.4 }])
  expectSpeeds(fleet.variants[0], FAST, 0.2)
  expect(taken.json).toMatchObject({ isDrawn: true, stepSeconds: 30, lengthsFrom: { prompt: 'histogram' } })
  expect(parseFleet(taken.json.fleetFile, 'printed')).toEqual(fleet)
})

test('the same seed draws the same requests, and another seed others', async () => {
  const [first, again, other] = await Promise.all(
    ['1', '1', '2'].map((seed) =>
      read({ model: 'flat', seed, from: new Date(END - HOUR).toISOString(), to: new Date(END).toISOString() }),
    ),
  )
  expect(again.load).toEqual(first.load)
  expect(other.load.at.length).toBe(first.load.at.length)
  expect(other.load.at).not.toEqual(first.load.at)
  expect(first.taken.json.spanSeconds).toBe(3600)
  expectNear(first.load.at.length, truth.flat.filter(({ at }) => at >= HOUR).length, 0.01)
})

test('with steady lengths prefill comes from the first token, and each engine is a replica', async () => {
  const { load, fleet, taken } = await read({ model: 'steady' })
  expectNear(load.at.length, truth.steady.length, 0.01)
  expect(fleet.variants).toMatchObject([{ server: 'sglang', replicas: 2 }])
  expectSpeeds(fleet.variants[0], FAST, 0.2)
  expect(taken.json.fits[0].toldBy.prefillMsPerToken).toBe('time to first token')
  expect(taken.lines.join()).toContain('an assumed log-normal spread')
})

test('a load that never changes cannot tell the speeds, and that is said', async () => {
  const { fleet, taken } = await read({ model: 'flat' })
  expect(taken.lines.join()).toMatch(/cannot tell iterationMs, .*attentionMsPerToken: the load varied too little/)
  expect(fleet.variants[0]).toMatchObject({ server: 'trtllm-serve', kvTokens: SLOW.kvTokens })
})

test('each workload of a model is a variant with its own speeds', async () => {
  const { load, fleet } = await read({ model: 'mixed' })
  expectNear(load.at.length, truth.small.length + truth.large.length, 0.01)
  const named = (wanted) => fleet.variants.find(({ name }) => name === wanted)
  expectNear(named('small').iterationMs, SLOW.iterationMs, 0.1)
  expectNear(named('large').iterationMs, FAST.iterationMs, 0.1)
})

test('an overloaded server shows the demand, and not the rate at which it finished requests', async () => {
  const { load, fleet, taken } = await read({ model: 'cpu' })
  const isInBurst = (at) => at > 900 && at < 1800
  expectNear(load.at.filter(isInBurst).length, truth.queue.filter(({ at }) => isInBurst(at / 1000)).length, 0.08)
  expect(fleet.variants[0]).toMatchObject({ server: 'llama.cpp', maxSequences: 4 })
  expect(taken.lines.join()).toContain('llama.cpp counts no requests')
})

test('more than a day is read in pages, with nothing lost between them', async () => {
  const { load, taken } = await read({ model: 'writer', from: '-30d' })
  expectNear(load.at.length, truth.tgi.length, 0.01)
  expect(taken.json.spanSeconds / taken.json.stepSeconds).toBeGreaterThan(3000)
  expect(taken.json.fits[0].toldBy).toEqual({
    iterationMs: 'time between tokens',
    prefillMsPerToken: 'assumption',
    attentionMsPerToken: 'assumption',
    kvTokens: 'assumption',
  })
})

test('a server with no lengths or times gives its rate and its cache, and the rest is assumed', async () => {
  const { load, fleet, taken } = await read({ model: 'triton' })
  expectNear(load.at.length, truth.triton.length, 0.02)
  expect(fleet.variants[0]).toMatchObject({ kvTokens: FAST.kvTokens, maxSequences: 64 })
  expect(taken.json.lengthsFrom).toEqual({ prompt: 'assumption', output: 'assumption' })
  expect(taken.lines.join()).toContain('cannot tell iterationMs, prefillMsPerToken, attentionMsPerToken')
})

test.each([
  ['targets with no pod label are added up, and a name stays text', ODD_NAME, 'bare'],
  ['Pods that come, go and restart lose no requests', 'churn', 'churn'],
  ['a Pod that two jobs scrape counts once', 'copies', 'copies'],
])('%s', async (_, model, key) => {
  expectNear((await read({ model })).load.at.length, truth[key].length, 0.02)
})

test('time with no scrapes is named', async () => {
  expectNear((await read({ model: 'gap' })).taken.json.unscrapedSeconds, 1200, 0.05)
})

test.each([
  [{}, /has the models .*"chat".*: choose one with --model/],
  [{ model: 'chot' }, /--model is "chot", but the models .*"chat"/],
  [{ model: 'twice' }, '"twice" is served in the namespaces "one", "two": choose one with --namespace'],
  [{ namespace: 'none' }, /no series of vllm, .* in the namespace "none"/],
  [{ from: '-40d' }, 'take at most 31 days'],
  [{ prometheusCaCertPath: undefined, prometheusQueryTimeout: '1s' }, /could not query Prometheus.*certificate/],
])('%j stops with the cause', async (flags, message) => {
  await expect(read(flags)).rejects.toThrow(message)
})

test("the command takes the autoscaler's variables, and says what it drew before it replays", async () => {
  const env = { PROMETHEUS_BASE_URL: server.url.href, PROMETHEUS_CA_CERT_PATH: server.caFile }
  const flags = ['--from-prometheus', '--model', 'twice', '--namespace', 'two', '--from', '-2h', '--json']
  const { code, stdout, stderr } = await ebbtide(['autoscaler', 'simulate', ...flags], env)
  expect(stderr).toContain('are drawn with --seed 1, and not recorded')
  expect(code).toBe(0)
  expectNear(JSON.parse(stdout).input.requests, truth.twice.length, 0.02)
})
