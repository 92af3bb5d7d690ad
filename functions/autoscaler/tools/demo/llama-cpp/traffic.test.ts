import { setImmediate as turn } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { Clients } from './clients.ts'
import { tokensIn } from './completion.ts'
import { Router } from './router.ts'

/** Requests that stay in flight until the test ends them. */
function heldRequests() {
  const held = []
  return { held, send: (port) => new Promise((resolve, reject) => held.push({ port, resolve, reject })) }
}

test('a request goes to the server with the fewest in flight, and a server drains before it goes', async () => {
  const [router, { held, send }] = [new Router(), heldRequests()]
  await expect(router.route(send)).rejects.toThrow('no server is ready')
  router.add(1)
  const [first] = [router.route(send), router.route(send)]
  router.add(2)
  void [router.route(send), router.route(send)]
  held[0].resolve()
  await first
  void router.route(send)
  expect(held.map(({ port }) => port)).toEqual([1, 1, 2, 2, 1])

  const drained = router.drain(1).then(() => 'drained')
  void router.route(send)
  held[1].resolve()
  expect([held.at(-1).port, await Promise.race([drained, turn('waiting')])]).toEqual([2, 'waiting'])
  held[4].resolve()
  await drained
})

test('each client has one request in flight, stops when it fails, and is counted to the end', async () => {
  const { held, send } = heldRequests()
  const clients = new Clients(send)
  clients.resize(2)
  clients.resize(2)
  held[0].resolve(5)
  held[1].reject(new Error('refused'))
  await turn()
  const finished = clients.finish()
  held[2].resolve(7)
  expect([await finished, held.length]).toEqual([{ completed: 2, tokens: 12, failures: ['refused'] }, 3])
})

test('tokens are counted only in a stream that is whole', () => {
  const stream = ['a', 'b', ''].map((text) => `data: ${JSON.stringify({ choices: [{ text }] })}\n\n`).join('')
  expect(tokensIn(`${stream}data: [DONE]\n\n`)).toBe(2)
  expect(() => tokensIn(`${stream}data: {"error":"full"}\n\n`)).toThrow('ended early, with: {"error":"full"}')
})
