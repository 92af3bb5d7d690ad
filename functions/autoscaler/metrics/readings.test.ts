import { setImmediate } from 'node:timers/promises'
import { PrometheusError } from 'ebbtide/prometheus'
import { expect, test } from 'vitest'
import { queriesFor } from './queries.ts'
import { readFleetMetrics } from './readings.ts'
import { vllm } from './servers/vllm.ts'

const scope = { namespace: 'ns', windowMs: 60_000, retentionsMs: [] }
const series = (pod, value) => ({ labels: { namespace: 'ns', model_name: 'm', pod }, value })

test('a failed proof of idleness is reported, and is no reason to keep a model from shrinking', async () => {
  async function query(promql) {
    if (promql.includes('retention')) throw new PrometheusError('too costly')
    return { series: [series('a', 0)], warnings: [] }
  }
  expect(await readFleetMetrics({ query }, [vllm], [], { ...scope, retentionsMs: [1000] })).toMatchObject({
    idlenessFailure: 'too costly',
    activity: [],
    warnings: [],
  })
})

test.each([
  ['kv', 'queue', 'avgIn', 'ttft'],
  ['ttft', 'avgIn', 'queue', 'kv'],
])('answers in the order %s, %s, %s, %s give the same readings, field for field', async (...order) => {
  const answers = {
    kv: [series('a', 0.5), series('a', 0.25)],
    queue: [series('b', 2), series('a', 1)],
    avgIn: [series('a', 100), series('unloaded', 100)],
    ttft: [series('a', 3)],
  }
  const queries = queriesFor([vllm], scope)
  async function query(promql) {
    const turn = order.findIndex((name) => queries(name).includes(promql))
    for (let waited = 0; waited <= turn; waited++) await setImmediate()
    return { series: answers[order[turn]] ?? [], warnings: [] }
  }
  const { pods } = await readFleetMetrics({ query }, [vllm], ['avgIn', 'ttft'], scope)
  expect(JSON.stringify(pods)).toBe(
    JSON.stringify([
      { namespace: 'ns', pod: 'a', modelID: 'm', server: 'vllm', kv: 0.5, queue: 1, avgIn: 100, ttft: 3 },
      { namespace: 'ns', pod: 'b', modelID: 'm', server: 'vllm', queue: 2 },
    ]),
  )
})
