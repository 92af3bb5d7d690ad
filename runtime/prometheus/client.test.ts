import { expect, onTestFinished, test } from 'vitest'
import { serve } from '../../test/support/http.ts'
import { prometheus } from './client.ts'
import { promString } from './promql.ts'

test("the parameters of the server's URL go with every query", async () => {
  const targets = []
  const origin = await serve((request, response) => {
    targets.push(request.url)
    response.end('{"status":"success","data":{"resultType":"vector","result":[]}}')
  })
  const client = prometheus({ url: new URL(`${origin}/thanos/?namespace=a&partial_response=false`) })
  onTestFinished(client.close)
  await client.query('1 + up')
  expect(targets).toEqual(['/thanos/api/v1/query?query=1%20%2B%20up&namespace=a&partial_response=false'])
})

test('VictoriaMetrics is asked for the newest scrape, and headers go with every query', async () => {
  const asked = []
  const origin = await serve(({ url, headers }, response) => {
    const offset = new URL(url, 'http://x').searchParams.get('latency_offset')
    asked.push([offset, headers['x-scope-orgid']])
    const result = `[{"metric":{},"value":[0,"${offset ? 2 : 1}"]}]`
    response.end(
      `{"status":"success","data":{"resultType":"vector","result":${result}},"stats":{"seriesFetched": "1"}}`,
    )
  })
  for (const _run of [1, 2]) {
    const client = prometheus({ url: new URL(origin), headers: { 'x-scope-orgid': 'team' } })
    onTestFinished(client.close)
    expect((await client.query('up')).series[0].value).toBe(2)
  }
  expect(asked).toEqual([null, '1s', '1s'].map((offset) => [offset, 'team']))
})

test('a string holds no replacement character, which PromQL refuses, and no half of a character', () => {
  expect(promString(`\ufffd ${'😀'.slice(0, 1)} 😀 "\\\n`)).toBe(String.raw`"\ufffd \ufffd ${'😀'} \"\\\n"`)
})

test('a range query gives each series with its samples, and refuses an answer of another type', async () => {
  const targets = []
  const origin = await serve((request, response) => {
    const result = [
      {
        metric: { pod: 'a' },
        values: [
          [10.5, '1'],
          [40.5, '+Inf'],
        ],
      },
    ]
    const resultType = targets.push(request.url) === 1 ? 'matrix' : 'vector'
    response.end(JSON.stringify({ status: 'success', warnings: ['a store is down'], data: { resultType, result } }))
  })
  const client = prometheus({ url: new URL(`${origin}/?tenant=a`) })
  onTestFinished(client.close)
  const range = { startMs: 10_500, endMs: 40_500, stepMs: 15_000 }
  expect(await client.queryRange('1 + up', range)).toEqual({
    series: [
      {
        labels: { pod: 'a' },
        samples: [
          { atMs: 10_500, value: 1 },
          { atMs: 40_500, value: Infinity },
        ],
      },
    ],
    warnings: ['a store is down'],
  })
  expect(targets).toEqual(['/api/v1/query_range?query=1%20%2B%20up&start=10.5&end=40.5&step=15&tenant=a'])
  await expect(client.queryRange('up', range)).rejects.toThrow('is not a range of numbers')
})
