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

test('a string holds no replacement character, which PromQL refuses, and no half of a character', () => {
  expect(promString(`\ufffd ${'😀'.slice(0, 1)} 😀 "\\\n`)).toBe(String.raw`"\ufffd \ufffd ${'😀'} \"\\\n"`)
})
