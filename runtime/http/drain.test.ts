import { once } from 'node:events'
import { Agent, request } from 'node:http'
import { connect } from 'node:http2'
import { afterEach, expect, onTestFinished, test, vi } from 'vitest'
import { createLogger } from '../util/logger.ts'
import { createApp } from './app.ts'
import { selfSigned } from './certificates.ts'
import { listen } from './listen.ts'

const log = createLogger('silent')
afterEach(() => void vi.useRealTimers())

/** A listener as in a Pod, whose time to drain passes only when the test says so. */
async function open(answer = async () => {}, options = {}) {
  const app = createApp(log).post('/', (c) => answer().then(() => c.text('ok')))
  const { url, close } = await listen(app, { name: 'test', address: { host: '0.0.0.0', port: 0 }, log, ...options })
  const { port } = new URL(url)
  const agent = new Agent({ keepAlive: true, maxSockets: 1 })
  onTestFinished(() => agent.destroy())
  const post = async () => {
    const sent = request({ host: '127.0.0.1', port, method: 'POST', agent }).end()
    const [response] = await once(sent, 'response')
    await once(response.resume(), 'end')
    return { isReused: sent.reusedSocket, connection: response.headers.connection }
  }
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  return { port, post, close }
}

test('a closing listener answers the next request on a kept connection, and makes it the last', async () => {
  const { post, close } = await open()
  expect(await post()).toEqual({ isReused: false, connection: 'keep-alive' })
  const closed = close()
  expect(await post()).toEqual({ isReused: true, connection: 'close' })
  await closed
  await expect(post()).rejects.toThrow('ECONNREFUSED')
})

test('a request that is under way is the last on its connection', async () => {
  const closing = []
  const { post, close } = await open(async () => void closing.push(close()))
  expect(await post()).toMatchObject({ connection: 'close' })
  await Promise.all(closing)
})

test('a connection that stays idle is cut in the end', async () => {
  const { post, close } = await open()
  await post()
  const closed = close()
  vi.advanceTimersByTime(1000)
  await expect(closed).resolves.toBeUndefined()
})

test('an HTTP/2 caller is told to go away', async () => {
  const current = await selfSigned({
    hosts: ['localhost', '127.0.0.1'],
    notBefore: 0,
    notAfter: Date.now() + 3_600_000,
  })
  const { port, close } = await open(undefined, { http2: true, certificates: { current, onChange() {} } })
  const session = connect(`https://127.0.0.1:${port}`, { ca: current.cert })
  await once(session.request({ ':method': 'POST' }).end().resume(), 'end')
  const [[code]] = await Promise.all([once(session, 'goaway'), close()])
  expect(code).toBe(0)
})
