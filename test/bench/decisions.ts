import { once } from 'node:events'
import { createServer } from 'node:http'
import { mapConcurrently } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import { prometheus } from 'ebbtide/prometheus'
import { waitFor } from 'ebbtide/testing'
import { VariantAutoscaling } from '../../functions/autoscaler/api/variant-autoscaling.ts'
import autoscaler from '../../functions/autoscaler/index.ts'
import { startSandboxWithPlane } from '../../runtime/testing/sandbox.ts'
import { addVariant, evaluate, namespace, PODS_EACH } from './evaluation.ts'
import { median } from './rivals/arena.ts'

const SIZE = Number(process.env.VARIANTS ?? 1000)
const ROUNDS = 3

/** A cycle in which every variant's decision changes, with a sink for its events and without one. */
export default async () => {
  const sandbox = await startSandboxWithPlane({ controllers: false })
  const series = []
  let events = 0
  const listener = createServer((request, response) => {
    if (request.method === 'GET') return response.end(`${series.join('\n')}\n`)
    events++
    request.resume().once('end', () => response.writeHead(202).end())
  })
  try {
    await once(listener.listen(0, '127.0.0.1'), 'listening')
    const address = `127.0.0.1:${listener.address().port}`
    const scrape = { job_name: 'vllm', scrape_interval: '15s', scrape_timeout: '14s' }
    const server = await sandbox.prometheus({
      scrapeConfigs: [{ ...scrape, static_configs: [{ targets: [address] }] }],
    })
    const settings = { PROMETHEUS_BASE_URL: server.url.href, PROMETHEUS_CA_CERT_PATH: server.caFile }
    const installed = await sandbox.install(autoscaler, { settings: { ...settings, POD_NAMESPACE: namespace } })
    const { BRIDGE_ACCOUNT: _, ...env } = installed.functions
    const data = { default: 'kvCacheThreshold: 0.8' }
    await sandbox.kube.create(ConfigMap, { metadata: { namespace, name: 'wva-saturation-scaling-config' }, data })
    const names = Array.from({ length: SIZE }, (_each, index) => `v${index}`)
    await mapConcurrently(names, 16, (name) => addVariant(sandbox.kube, name, series))
    const client = prometheus(server)
    const count = async () => (await client.query('count(vllm:num_requests_waiting)')).series[0]?.value
    await waitFor('Prometheus to scrape', async () => (await count()) === SIZE * PODS_EACH, '5m').finally(client.close)

    const sides = [
      { times: [], functions: await sandbox.launch(['serve', 'autoscaler'], env) },
      { times: [], functions: await sandbox.launch(['serve', 'autoscaler'], { ...env, K_SINK: `http://${address}` }) },
    ]
    for (const { functions } of sides) await evaluate(functions)
    let replicas = PODS_EACH
    for (let round = 0; round < ROUNDS; round++) {
      for (const { times, functions } of sides) {
        const spec = { minReplicas: ++replicas, maxReplicas: replicas }
        await mapConcurrently(names, 16, (name) =>
          sandbox.kube.patch(VariantAutoscaling, { namespace, name }, { spec }),
        )
        const start = performance.now()
        await evaluate(functions)
        times.push(performance.now() - start)
      }
    }
    const [withoutMs, withMs] = sides.map(({ times }) => median(times))
    return { withoutMs, withMs, ratio: withMs / withoutMs, eventsPerCycle: events / ROUNDS }
  } finally {
    listener.close().closeAllConnections()
    await sandbox.stop()
  }
}
