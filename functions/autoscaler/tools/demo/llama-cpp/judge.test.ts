import { expect, test } from 'vitest'
import { judge } from './judge.ts'

const traffic = { completed: 2, tokens: 200, failures: [] }

test.each([
  [{}, []],
  [{ history: [1, 2, 1] }, ['the Deployment did not grow to 3 replicas']],
  [{ history: [1, 2, 3, 2] }, ['the Deployment did not return to 1 replica']],
  [{ history: [3, 2, 1] }, ['the Deployment did not start with 1 replica']],
  [{ longestQueue: 0 }, ['Prometheus saw no request wait']],
  [{ traffic: { ...traffic, tokens: 0 } }, ['no token was streamed']],
  [{ traffic: { ...traffic, failures: ['a', 'b'] } }, ['2 of the requests failed, the first because a']],
])('a course with %j misses %j', (change, missed) => {
  expect(judge({ history: [1, 2, 3, 2, 1], longestQueue: 6, traffic, ...change })).toEqual(missed)
})
