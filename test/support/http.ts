import { once } from 'node:events'
import { createServer } from 'node:http'
import { onTestFinished } from 'vitest'
import { seriesIn } from './series.ts'

/** A loopback server. Returns its URL and the way to stop it. */
export async function openServer(handle) {
  const server = createServer(handle)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => void server.close().closeAllConnections() }
}

/** A loopback server until the end of the test. Returns its URL. */
export async function serve(handle) {
  const { url, close } = await openServer(handle)
  onTestFinished(close)
  return url
}

export async function scrape({ urls }, name) {
  const response = await fetch(`${urls.metrics}/metrics`)
  if (!response.ok) throw new Error(`/metrics answered ${response.status}: ${await response.text()}`)
  return seriesIn(await response.text(), name)
}

/** Posts a CloudEvent in binary mode. */
export async function postEvent(url, data, headers = {}) {
  const attributes = {
    'ce-specversion': '1.0',
    'ce-id': crypto.randomUUID(),
    'ce-source': '/test',
    'ce-type': 'example.test',
  }
  const response = await fetch(url, {
    method: 'POST',
    headers: { ...attributes, 'content-type': 'application/json', ...headers },
    body: typeof data === 'string' ? data : JSON.stringify(data),
  })
  return { status: response.status, text: await response.text(), headers: response.headers }
}
