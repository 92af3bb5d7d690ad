import { expect, test } from 'vitest'
import { configFor, decide, serverIn, snapshotOf, variantFrom } from '../../../test/sets/autoscaler/snapshots.ts'
import { readingsByModel } from './models.ts'
import { observeModels } from './observe.ts'

const running = (line) => serverIn([{ command: line.split(' ') }])
const byModel = (given, answers, { workloads = {}, pools = {} } = {}) =>
  Object.fromEntries(
    readingsByModel(
      { queued: [], activity: [], ...answers },
      {
        variants: given.map((variant) => variantFrom({ current: 1, ...variant })),
        workloads: new Map(Object.entries(workloads)),
        pools: new Map(Object.entries(pools).map(([id, name]) => [id, { name }])),
      },
    ),
  )

test('a queue counts for the model of that id, alias or adapter, or else for the only model of its pool', () => {
  const given = [
    { name: 'a', modelID: 'a', server: running('vllm serve a --served-model-name a chat --lora-modules sql=/x') },
    { name: 'b', modelID: 'b', server: running('vllm serve b --lora-modules sql=/y') },
    { name: 'c', modelID: 'c' },
  ]
  const owners = (name, pool) => {
    const queued = [{ namespace: 'ns', signal: 'queuedRequests', value: 1, name, pool }]
    return Object.keys(byModel(given, { queued }, { pools: { a: 'own', b: 'shared', c: 'shared' } })).join()
  }
  expect([owners('c'), owners('chat'), owners('sql', 'shared'), owners('loaded-later', 'own')]).toEqual([
    'ns/c',
    'ns/a',
    'ns/b',
    'ns/a',
  ])
  expect([owners('loaded-later', 'shared'), owners('loaded-later'), owners('chat', 'shared')]).toEqual(['', '', ''])
})

const finished = (server, value, origin) => ({
  namespace: 'ns',
  pod: '',
  modelID: '',
  server,
  retention: '9',
  value,
  ...origin,
})
const watched = (activity) => activity.flatMap((each) => [each, { ...each, value: 1, isWatched: true }])

test('a count of 0 proves nothing unless Prometheus has watched the whole period', () => {
  const activity = [finished('vllm', 0, { modelID: 'M' })]
  expect(byModel([{ name: 'a' }], { activity })['ns/m'].recent).toEqual({})
  expect(byModel([{ name: 'a' }], { activity: watched(activity) })['ns/m'].recent).toEqual({ 9: 0 })
})

test("where series name no model, a Pod that is gone still counts, and another workload's does not", () => {
  const long = 'x'.repeat(60)
  const given = ['chat', 'chat-big', long].map((name) => ({ name, modelID: name, server: running('llama-server') }))
  const workloads = { 'ns/chat-5d-a': 'ns/Deployment/chat', 'ns/chat-big-7f-a': 'ns/Deployment/chat-big' }
  const counts = { 'chat-5d-a': 0, 'chat-5d-gone': 1, 'chat-big-7f-a': 10, [`${long.slice(0, 58)}abcde`]: 100 }
  const activity = Object.entries(counts).map(([pod, value]) => finished('llama.cpp', value, { pod }))
  expect(
    Object.values(byModel(given, { activity: watched(activity) }, { workloads })).map(({ recent }) => recent[9]),
  ).toEqual([1, 10, 100])
})

test("one server's counters do not prove that another is idle", () => {
  const given = [{ name: 'a' }, { name: 'b', server: running('sglang serve') }]
  const activity = ['vllm', 'sglang'].map((server) => finished(server, 0, { modelID: 'm' }))
  expect(byModel(given, { activity: watched(activity) })['ns/m'].recent).toEqual({ 9: 0 })
  expect(byModel(given, { activity: watched(activity).slice(0, 2) })['ns/m'].recent).toEqual({})
})

test.each([
  ['vllm serve m', { kv: 0.5, queue: 7, served: 3, avgIn: 100 }, 3],
  ['sglang serve --dp 3 --enable-dp-attention', { kv: 0.5, queue: 7, served: 1 }, 3],
  ['sglang serve --pp-size 2', { kv: 0.25, queue: 3, served: 1, avgIn: 100 }, 1],
])("the engines in a group's workers add to its leader's, and copies do not: %s", (line, reading, engines) => {
  const loads = [
    { kv: 0.25, queue: 3, served: 1, avgIn: 100, slots: 1 },
    { kv: 0.75, queue: 4, served: line.startsWith('vllm') ? 2 : undefined, avgIn: Number.NaN, slots: 2, pod: 'g-0-1' },
  ]
  const snapshot = snapshotOf([{ name: 'g', current: 1, server: running(line), loads }])
  snapshot.workloads.delete('ns/g-0-1')
  const [{ members }] = observeModels({ ...snapshot, workers: new Map([['ns/g-0-1', 'ns/Deployment/g']]) })
  expect(members).toMatchObject([{ readings: [reading], gap: undefined, variant: { server: { limits: { engines } } } }])
})

test("where tokens are assumed, a request in the endpoint picker's queue counts as one, however large", () => {
  const given = [{ name: 'a', max: 99, server: running('llama-server -np 4'), loads: [{ kv: 4, queue: 0 }] }]
  const replicas = (queuedBytes) =>
    decide(given, { config: configFor('token'), model: { queuedRequests: 4, queuedBytes } }).a.replicas
  expect([replicas(1600), replicas(256_000)]).toEqual([3, 3])
})

test.each([
  ['llama-server', /no llamacpp:requests_processing or llamacpp:requests_deferred from .* need --metrics$/],
  ['sglang serve', /no sglang:token_usage or sglang:num_queue_reqs with model_name "m" .* need --enable-metrics$/],
  ['./start', /If they do not run vllm, name their server in the label/],
])('a silent %s is told what to do', (line, message) => {
  expect(decide([{ name: 'a', current: 1, loads: [], server: running(line) }]).a.why).toMatch(message)
})
