import { expect, test } from 'vitest'
import { countAbove, countSurelyAbove, merge, quantileOf } from './histogram.ts'

const INF = Number.POSITIVE_INFINITY
const exponential = [1, 2.5, 5, INF].map((upTo) => [upTo, 1000 * (1 - Math.exp(-upTo))])

test('a tail that falls exponentially is read exactly, also inside a bucket', () => {
  for (const limit of [0.5, 1, 2, 4]) expect(countAbove(exponential, limit)).toBeCloseTo(1000 * Math.exp(-limit))
  expect(countSurelyAbove(exponential, 2)).toBeCloseTo(1000 * Math.exp(-2.5))
})

test('past the last bound nothing is known to be in time, and nothing to be late', () => {
  expect(countAbove(exponential, 60)).toBeCloseTo(1000 * Math.exp(-5))
  expect(countSurelyAbove(exponential, 60)).toBe(0)
})

test('an empty histogram has none above', () => {
  expect([countAbove([], 2), countSurelyAbove([], 2), quantileOf([], 0.9)]).toEqual([0, 0, 0])
})

test('only histograms with the same bounds are added up', () => {
  const other = [2, INF].map((upTo) => [upTo, 7])
  expect(merge([exponential, other, exponential])).toEqual([exponential.map(([upTo, n]) => [upTo, 2 * n]), other])
})
