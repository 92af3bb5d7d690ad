import { once } from 'node:events'
import { createServer } from 'node:http'
import { mapConcurrently } from 'ebbtide'
import { ConfigMap, Deployment, Namespace, Pod, ReplicaSet } from 'ebbtide/kinds'
import { prometheus } from 'ebbtide/prometheus'
import { waitFor } from 'ebbtide/testing'
import { VariantAutoscaling } from '../../functions/autoscaler/api/variant-autoscaling.ts'
import autoscaler from '../../functions/autoscaler/index.ts'
import { queriesFor } from '../../functions/autoscaler/metrics/queries.ts'
import { vllm } from '../../functions/autoscaler/metrics/servers/vllm.ts'
import { COMMON_SIGNALS } from '../../functions/autoscaler/model/sample.ts'
import { encodeRun } from '../../runtime/protocol/run-event.ts'
import { startSandboxWithPlane } from '../../runtime/testing/sandbox.ts'
import { vllmMetrics } from '../sets/autoscaler/fakes.ts'
import { countRequests } from '../sets/autoscaler/request-counter.ts'
import { queriesCounted } from '../support/series.ts'
import { median, megabytesOf } from './rivals/arena.ts'

const SIZES = (process.env.VARIANTS ?? '10,1000,10000').split(',').map(Number)
export const PODS_EACH = 5
const ROUNDS = 7
export const namespace = 'fleet'

export default async () => ({ ...(await bySize()), unrelatedPods: await besideUnrelatedPods() })

/** What a cycle reads from the API server for 300 variants in 10 namespaces, before and after 5,000 other Pods join them. */
async function besideUnrelatedPods() {
  const sandbox = await startSandboxWithPlane({ controllers: false })
  try {
    const server = await sandbox.prometheus()
    const settings = {
      PROMETHEUS_BASE_URL: server.url.href,
      PROMETHEUS_CA_CERT_PATH: server.caFile,
      POD_NAMESPACE: namespace,
    }
    const { BRIDGE_ACCOUNT: _, ...env } = (await sandbox.install(autoscaler, { settings })).functions
    const times = (length, work) =>
      mapConcurrently(
        Array.from({ length }, (_each, index) => index),
        16,
        work,
      )
    await sandbox.kube.apply(Namespace, { metadata: { name: namespace } })
    await times(10, (index) => sandbox.kube.apply(Namespace, { metadata: { name: `team-${index}` } }))
    await times(300, (index) => addVariant(sandbox.kube, `v${index}`, [], `team-${index % 10}`))
    const counter = await countRequests(env.KUBECONFIG)
    const functions = await sandbox.launch(['serve', 'autoscaler'], { ...env, KUBECONFIG: counter.kubeconfig })
    const megabytesRead = async () => {
      await evaluate(functions)
      counter.answered.length = 0
      await evaluate(functions)
      return counter.answered.reduce((total, { bytes }) => total + bytes, 0) / 1e6
    }
    const aloneMb = await megabytesRead()
    await times(5000, (index) =>
      sandbox.kube.create(Pod, {
        metadata: { namespace: `team-${index % 10}`, name: `web-${index}`, labels: { app: `web-${index % 500}` } },
        spec: { containers: [{ name: 'web', image: 'web' }] },
      }),
    )
    const besideMb = await megabytesRead()
    counter.close()
    return { aloneMb, besideMb, share: 1 - aloneMb / besideMb }
  } finally {
    await sandbox.stop()
  }
}

/** A warm evaluation in the default policy, beside fetching and parsing the same lists and queries in this process. */
async function bySize() {
  const sandbox = await startSandboxWithPlane({ controllers: false })
  const series = []
  const exporter = createServer((_, response) => response.end(`${series.join('\n')}\n`))
  try {
    await once(exporter.listen(0, '127.0.0.1'), 'listening')
    const targets = [`127.0.0.1:${exporter.address().port}`]
    const server = await sandbox.prometheus({
      scrapeConfigs: [
        { job_name: 'vllm', scrape_interval: '15s', scrape_timeout: '14s', static_configs: [{ targets }] },
      ],
    })
    // Its queries wait behind the parsing of the lists, in this one thread.
    const client = prometheus({ ...server, timeoutMs: 120_000 })
    const settings = {
      PROMETHEUS_BASE_URL: server.url.href,
      PROMETHEUS_CA_CERT_PATH: server.caFile,
      POD_NAMESPACE: namespace,
    }
    const installed = await sandbox.install(autoscaler, { settings })
    await sandbox.kube.apply(Namespace, { metadata: { name: namespace } })
    await sandbox.kube.create(ConfigMap, {
      metadata: { namespace, name: 'wva-saturation-scaling-config' },
      data: { default: 'kvCacheThreshold: 0.8' },
    })
    const { BRIDGE_ACCOUNT: _, ...env } = installed.functions
    const queriesAnswered = () => queriesCounted(server, sandbox.plane.tls.cert)

    const figures = {}
    for (const [index, size] of SIZES.entries()) {
      const from = SIZES[index - 1] ?? 0
      await mapConcurrently(
        Array.from({ length: size - from }, (_, each) => `v${from + each}`),
        16,
        (name) => addVariant(sandbox.kube, name, series),
      )
      const scraped = async () =>
        (await client.query('count(vllm:num_requests_waiting)')).series[0]?.value === size * PODS_EACH
      await waitFor('Prometheus to scrape', scraped, '5m')

      const counter = await countRequests(env.KUBECONFIG)
      const recorded = await sandbox.launch(['serve', 'autoscaler'], { ...env, KUBECONFIG: counter.kubeconfig })
      // The first cycles of a large fleet run out of time while they write its statuses.
      await waitFor('a whole cycle', () => evaluate(recorded), '20m')
      counter.answered.length = 0
      const before = await queriesAnswered()
      await evaluate(recorded)
      const queries = (await queriesAnswered()) - before
      const lists = counter.answered.filter(
        ({ path, status }) => status === 200 && /limit=/.test(path) && !/continue=/.test(path),
      )
      await recorded.stop()
      counter.close()

      const functions = await sandbox.launch(['serve', 'autoscaler'], env)
      const queryFor = queriesFor([vllm], { namespace, windowMs: 60_000, retentionsMs: [] })
      const fetchAlone = () =>
        Promise.all([
          ...['kv', 'queue', ...COMMON_SIGNALS].map((signal) => client.query(...queryFor(signal))),
          ...lists.map((list) => fetchPages(sandbox.plane.kube, list)),
        ])
      const [ours, alone, writes] = [[], [], []]
      let versions = new Set()
      for (let round = -1; round < ROUNDS; round++) {
        for (const [times, work] of [
          [ours, () => evaluate(functions)],
          [alone, fetchAlone],
        ]) {
          const start = performance.now()
          const answers = await work()
          if (round >= 0) times.push(performance.now() - start)
          if (work !== fetchAlone) continue
          const latest = versionsOfVariants(answers.flat())
          if (round >= 0) writes.push([...latest].filter((version) => !versions.has(version)).length)
          versions = latest
        }
      }
      figures[size] = {
        ms: median(ours),
        fetchMs: median(alone),
        ratio: median(ours) / median(alone),
        queries,
        // Each status is refreshed every few minutes, so only rounds that last that long include any.
        statusWrites: median(writes),
        peakMb: megabytesOf(functions, 'VmHWM'),
      }
      console.error(
        `${size} variants: ${JSON.stringify({ ours: ours.map(Math.round), alone: alone.map(Math.round), writes })}`,
      )
      await functions.stop()
    }
    await client.close()
    return figures
  } finally {
    exporter.close().closeAllConnections()
    await sandbox.stop()
  }
}

export async function evaluate({ urls }) {
  const response = await fetch(`${urls.functions}/evaluate`, { method: 'POST', ...encodeRun('/bench', { key: {} }) })
  if (response.status !== 204) throw new Error(await response.text())
  return true
}

function versionsOfVariants(objects) {
  const variants = objects.filter(({ kind }) => kind === VariantAutoscaling.kind)
  return new Set(variants.map(({ metadata }) => metadata.resourceVersion))
}

async function fetchPages(kube, { path, accept }) {
  const items = []
  for (let token = ''; token !== undefined; ) {
    const page = await kube.request('list', {
      method: 'GET',
      path: `${path}&continue=${encodeURIComponent(token)}`,
      headers: { accept },
    })
    items.push(...(page.items ?? []))
    token = page.metadata.continue || undefined
  }
  return items
}

export async function addVariant(kube, name, series, home = namespace) {
  for (const pod of await addWorkload(kube, name, home)) series.push(...vllmMetrics(pod, { model: name, kv: 0.6 }, 0))
  await kube.create(VariantAutoscaling, {
    metadata: { namespace: home, name },
    spec: { scaleTargetRef: { kind: 'Deployment', name }, modelID: name, maxReplicas: 9 },
  })
}

/** A Deployment with its ReplicaSet and ready Pods, in a sandbox with no controllers. Gives the Pods' metadata. */
export async function addWorkload(kube, name, home = namespace) {
  const labels = { app: name }
  const containers = [{ name: 'vllm', image: 'vllm', resources: { limits: { 'nvidia.com/gpu': '1' } } }]
  const template = { metadata: { labels }, spec: { nodeSelector: { 'nvidia.com/gpu.product': 'H100' }, containers } }
  const spec = { replicas: PODS_EACH, selector: { matchLabels: labels }, template }
  const under = ({ apiVersion, kind, metadata }, child) => ({
    ...{ namespace: home, name: child, labels },
    ownerReferences: [{ apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true }],
  })
  const deployment = await kube.create(Deployment, { metadata: { namespace: home, name }, spec })
  await kube.patch(
    Deployment,
    deployment.metadata,
    { status: { replicas: PODS_EACH, readyReplicas: PODS_EACH } },
    'status',
  )
  const replicaSet = await kube.create(ReplicaSet, { metadata: under(deployment, `${name}-r`), spec })
  const pods = []
  for (let index = 0; index < PODS_EACH; index++)
    pods.push(
      (await kube.create(Pod, { metadata: under(replicaSet, `${name}-r-${index}`), spec: template.spec })).metadata,
    )
  return pods
}
