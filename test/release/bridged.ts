import { Agent, request } from 'undici'
import { onTestFinished } from 'vitest'
import { bridgeTo } from '../../runtime/host/start-bridge.ts'
import { holding } from './holding.ts'

export const PATH_SECRET = '0123456789abcdef'.repeat(2)

const LISTENERS = {
  HEALTH_PROBE_BIND_ADDRESS: '127.0.0.1:0',
  EVENTS_BIND_ADDRESS: '127.0.0.1:0',
  WEBHOOK_BIND_ADDRESS: '127.0.0.1:0',
  WEBHOOK_HOSTS: '127.0.0.1',
  WEBHOOK_PATH_SECRET: PATH_SECRET,
  METRICS_BIND_ADDRESS: '127.0.0.1:0',
  METRICS_SECURE: 'false',
}

export const UNANSWERED = { status: 503, headers: {}, body: '' }

/** A real bridge over those objects, with every listener open. `ask` trusts the certificate that it issued. */
export async function bridged(set, objects, deliver) {
  const { environment, writes } = await holding(set, objects, LISTENERS)
  const bridge = await bridgeTo(environment, (...call) => deliver(environment, ...call))
  onTestFinished(bridge.stop)
  const issued = writes.find((write) => write.request.startsWith('POST secrets'))?.body.data['tls.crt']
  const dispatcher = new Agent({ connect: { ca: issued && Buffer.from(issued, 'base64') } })
  onTestFinished(() => dispatcher.close())
  const ask = async (method, url, body) => (await request(url, { method, body, dispatcher })).body.text()
  return { environment, urls: bridge.urls, ask }
}
