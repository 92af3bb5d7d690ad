import { once } from 'node:events'
import { writeFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'
import { SettingValues } from '../../runtime/api/setting-values.ts'
import { openEnvironment } from '../../runtime/host/environment.ts'
import { createLogger } from '../../runtime/util/logger.ts'
import { temporaryDirectory } from '../support/cli.ts'

const PATH = /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?/

/**
 * A set's surroundings in the namespace `system`, with a server that hands out these objects and notes each write.
 * It stores nothing: what a real API server does with writes is for other tests.
 */
export async function holding(set, objects = [], settings = {}) {
  const writes = []
  const server = createServer(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, 'http://localhost')
    const [, namespace, plural, name] = PATH.exec(pathname) ?? []
    const [label, value] = query.get('labelSelector')?.split('=') ?? []
    const items = objects.filter(
      ({ kind, metadata }) =>
        `${kind.toLowerCase()}s` === plural &&
        (!namespace || metadata.namespace === namespace) &&
        (!name || metadata.name === name) &&
        (!label || metadata.labels?.[label] === value),
    )
    const answer = (status, body) => response.writeHead(status).end(JSON.stringify(body))
    if (request.method !== 'GET') {
      const body = JSON.parse(await text(request))
      writes.push({ request: `${request.method} ${plural} ${name ?? body.metadata.name}`, body })
      const stored = items[0] ?? body
      const written = { ...stored, metadata: { ...stored.metadata, resourceVersion: `${1000 + writes.length}` } }
      return answer(200, request.method === 'DELETE' ? { kind: 'Status', status: 'Success' } : written)
    }
    if (query.has('watch')) return response.flushHeaders()
    if (!name) return answer(200, { metadata: { resourceVersion: '1' }, items })
    if (items[0]) return answer(200, items[0])
    answer(404, { kind: 'Status', code: 404, reason: 'NotFound', message: 'not found', details: { name } })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const KUBECONFIG = `${await temporaryDirectory()}/kubeconfig`
  await writeFile(KUBECONFIG, JSON.stringify(kubeconfigFor(`http://127.0.0.1:${server.address().port}`)))
  const values = new SettingValues({ env: { KUBECONFIG, POD_NAMESPACE: 'system', ...settings } })
  const environment = await openEnvironment(set, values, { env: {}, log: createLogger('silent') })
  onTestFinished(async () => {
    await environment.close()
    server.close().closeAllConnections()
  })
  return { environment, writes }
}

function kubeconfigFor(server) {
  return {
    'current-context': 'only',
    contexts: [{ name: 'only', context: { cluster: 'only', user: 'only' } }],
    clusters: [{ name: 'only', cluster: { server } }],
    users: [{ name: 'only', user: {} }],
  }
}
