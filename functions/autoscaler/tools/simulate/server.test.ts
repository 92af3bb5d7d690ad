import { expect, test } from 'vitest'
import { Server } from './server.ts'

const HARDWARE = {
  ...{ iterationMs: 10, prefillMsPerToken: 1, decodeMsPerToken: 1, attentionMsPerToken: 0 },
  ...{ kvTokens: 150, maxSequences: 8, maxBatchedTokens: 50 },
}

function serving(requests, more = {}) {
  const [firstTokens, ends] = [[], []]
  const noteIn = (times) => (_request, at) => times.push(Math.round(at * 1000))
  const server = new Server({ ...HARDWARE, ...more }, { firstToken: noteIn(firstTokens), finished: noteIn(ends) })
  for (const request of requests) server.submit({ at: 0, ...request })
  return { server, firstTokens, ends }
}

test('a request waits for KV memory, and then takes its prefill and decode times', () => {
  const { server, firstTokens, ends } = serving(Array(2).fill({ prompt: 100, output: 5 }))
  expect([server.running, server.waiting, server.kv]).toEqual([1, 1, 100 / 150])
  server.advance(1)
  // Two chunks of 10 + 50 ms, then four more tokens of 10 + 1 ms.
  expect([firstTokens, ends]).toEqual([
    [120, 284],
    [164, 328],
  ])
})

test('the cache grows with the answer, so its gauge does not know how long that will be', () => {
  const kvAt = (seconds, output) => {
    const { server } = serving([{ prompt: 10, output }])
    server.advance(seconds)
    return server.kv
  }
  expect(kvAt(0.5, 60)).toBe(kvAt(0.5, 130))
  expect(kvAt(1, 130)).toBeGreaterThan(1.5 * kvAt(0.5, 130))
})

test('when the cache is full the latest request is preempted, and has only one first token', () => {
  const requests = Array(2).fill({ prompt: 20, output: 100 })
  const [tight, roomy] = [serving(requests), serving(requests, { kvTokens: 1000 })]
  tight.server.advance(1)
  expect([tight.server.running, tight.server.waiting]).toEqual([1, 1])
  for (const { server } of [tight, roomy]) server.advance(10)
  expect(tight.firstTokens).toEqual(roomy.firstTokens)
  expect(tight.ends[1]).toBeGreaterThan(roomy.ends[1] + 400)
})

test('a cached prefix is not computed', () => {
  const { server, firstTokens } = serving([{ prompt: 100, output: 1 }], { prefixHitRate: 0.6 })
  server.advance(1)
  expect(firstTokens).toEqual([10 + 40])
})
