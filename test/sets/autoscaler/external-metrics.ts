import { once } from 'node:events'
import { createServer } from 'node:https'
import { kind } from 'ebbtide'
import { Service } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'

const ApiService = kind()('apiregistration.k8s.io/v1', 'APIService', { scope: 'Cluster' })
const [GROUP, VERSION] = ['external.metrics.k8s.io', 'v1beta1']

/** In place of prometheus-adapter: serves the external metrics API on loopback, so that real HPAs read real Prometheus. */
export async function serveExternalMetrics({ kube, plane }, prometheus) {
  async function answer({ pathname, searchParams }) {
    const groupVersion = `${GROUP}/${VERSION}`
    const [, metricName] = /\/namespaces\/[^/]+\/(\w+)$/.exec(pathname) ?? []
    if (!metricName) return { kind: 'APIResourceList', apiVersion: 'v1', groupVersion, resources: [] }
    const matchers = searchParams.get('labelSelector').replace(/=([^,]*)/g, '="$1"')
    const { series } = await prometheus.query(`${metricName}{${matchers}}`)
    const items = series.map(({ value }) => ({ metricName, timestamp: new Date(), value: String(value) }))
    return { kind: 'ExternalMetricValueList', apiVersion: groupVersion, metadata: {}, items }
  }
  const server = createServer(plane.tls, async (request, response) => {
    if (!request.url.startsWith(`/apis/${GROUP}`)) return void response.writeHead(404).end()
    const body = await answer(new URL(request.url, 'https://localhost')).catch(() => undefined)
    response.writeHead(body ? 200 : 503, { 'content-type': 'application/json' }).end(JSON.stringify(body))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const service = { namespace: 'default', name: 'external-metrics' }
  await kube.create(Service, { metadata: service, spec: { type: 'ExternalName', externalName: 'localhost' } })
  const { metadata } = await kube.create(ApiService, {
    metadata: { name: `${VERSION}.${GROUP}` },
    spec: {
      ...{ group: GROUP, version: VERSION, groupPriorityMinimum: 100, versionPriority: 100 },
      service: { ...service, port: server.address().port },
      insecureSkipTLSVerify: true,
    },
  })
  await waitFor('the external metrics API', async () =>
    (await kube.get(ApiService, metadata)).status?.conditions?.some(({ status }) => status === 'True'),
  )
  return { close: () => void server.close().closeAllConnections() }
}
