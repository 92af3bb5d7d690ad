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
