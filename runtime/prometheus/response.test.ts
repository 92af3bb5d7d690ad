import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseQueryResponse, parseRangeResponse } from './response.ts'

test('any sample survives its text, NaN and the infinities included', () => {
  const asPrometheusWrites = (value) =>
    String(value)
      .replace(/^Infinity/, '+Inf')
      .replace('Infinity', 'Inf')
  fc.assert(
    fc.property(
      fc.double().map((value) => value + 0),
      (value) => {
        const result = [{ metric: { a: 'b' }, value: [0, asPrometheusWrites(value)] }]
        const { series } = parseQueryResponse(
          200,
          JSON.stringify({ status: 'success', data: { resultType: 'vector', result } }),
        )
        expect(series).toEqual([{ labels: { a: 'b' }, value }])
      },
    ),
    { examples: [[Number.NaN], [Number.POSITIVE_INFINITY], [Number.NEGATIVE_INFINITY]] },
  )
})

test('the times of a range come back to the millisecond', () => {
  const sample = fc.record({ atMs: fc.integer({ min: 0, max: 4e12 }), value: fc.integer() })
  fc.assert(
    fc.property(fc.array(sample), (samples) => {
      const result = [{ metric: {}, values: samples.map(({ atMs, value }) => [atMs / 1000, String(value)]) }]
      const body = JSON.stringify({ status: 'success', data: { resultType: 'matrix', result } })
      expect(parseRangeResponse(200, body).series).toEqual([{ labels: {}, samples }])
    }),
  )
})

test('any other answer is an error, and never an empty result', () => {
  fc.assert(
    fc.property(fc.constantFrom(200, 302, 500), fc.oneof(fc.json(), fc.string()), (status, body) => {
      expect(() => parseQueryResponse(status, body)).toThrow(/answer/)
      expect(() => parseRangeResponse(status, body)).toThrow(/answer/)
    }),
  )
})

test.each([
  ['scalar', [0, '1'], 'a scalar, not an instant vector: wrap the query in vector()'],
  ['matrix', [], 'a matrix, not an instant vector'],
  ['vector', [{ metric: {}, histogram: [0, { count: '1', sum: '2' }] }], 'native histogram'],
])('a %s without plain samples is an error that says what came instead', (resultType, result, message) => {
  const body = JSON.stringify({ status: 'success', data: { resultType, result } })
  expect(() => parseQueryResponse(200, body)).toThrow(message)
})

test.each([
  null,
  { value: [0, '1'] },
  { metric: [], value: [0, '1'] },
  { metric: { a: 1 }, value: [0, '1'] },
  { metric: {}, value: [0, 1] },
  { metric: {}, value: ['0', '1'] },
  { metric: {}, value: [0, '1', '2'] },
])('the sample %j after a good one is an error that says where it is', (sample) => {
  const result = [{ metric: {}, value: [0, '1'] }, sample]
  const body = JSON.stringify({ status: 'success', data: { resultType: 'vector', result } })
  expect(() => parseQueryResponse(200, body)).toThrow(/not an instant vector: data\.result\W1/)
})
