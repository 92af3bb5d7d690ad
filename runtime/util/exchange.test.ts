import { once } from 'node:events'
import { createServer } from 'node:http'
import { Client } from 'undici'
import { expect, onTestFinished, test } from 'vitest'
import { exchange } from './exchange.ts'

/** One connection to a server that answers with `serve`. */
async function connectTo(serve) {
  const paths = []
  const server = createServer((request, response) => {
    paths.push(request.url)
    serve(request, response)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const client = new Client(`http://127.0.0.1:${server.address().port}`)
  onTestFinished(() => client.destroy().then(() => server.close().closeAllConnections()))
  return { paths, get: (path, options = {}) => exchange(client, { method: 'GET', path }, options) }
}

test('an answer in many pieces comes back whole', async () => {
  const text = 'é'.repeat(500_000)
  const { get } = await connectTo((_, response) => response.writeHead(201, { 'x-mark': 'yes' }).end(text))
  const { status, headers, body } = await get('/')
  expect([status, headers['x-mark'], body.toString() === text]).toEqual([201, 'yes', true])
})

test('an answer that is cut short, or passes the limit, is an error', async () => {
  const { get } = await connectTo(({ url }, response) =>
    url === '/cut' ? response.write('half', () => response.destroy()) : response.write(Buffer.alloc(2 ** 21)),
  )
  await expect(get('/cut')).rejects.toMatchObject({ code: 'UND_ERR_SOCKET' })
  await expect(get('/endless', { limit: { bytes: 2 ** 20, what: 'it' } })).rejects.toThrow('it is larger than')
})

test('a request that is given up while it waits for a connection fails at once, and is never sent', async () => {
  const { get, paths } = await connectTo(({ url }, response) => url === '/held' || response.end())
  const [held, waiting] = [new AbortController(), new AbortController()]
  const [first, second] = [get('/held', held), get('/waiting', waiting)]
  await expect.poll(() => paths).toEqual(['/held'])
  waiting.abort(new Error('no longer wanted'))
  await expect(second).rejects.toThrow('no longer wanted')
  held.abort(new Error('too slow'))
  await expect(first).rejects.toThrow('too slow')
  await get('/next')
  expect(paths).toEqual(['/held', '/next'])
})
