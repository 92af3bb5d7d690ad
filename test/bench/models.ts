import { once } from 'node:events'
import { createServer } from 'node:http'
import { mapConcurrently } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { prometheus } from 'ebbtide/prometheus'
import { waitFor } from 'ebbtide/testing'
import { ModelAutoscaler } from '../../functions/autoscaler/api/model-autoscaler.ts'
import autoscaler from '../../functions/autoscaler/index.ts'
import { startSandboxWithPlane } from '../../runtime/testing/sandbox.ts'
import { vllmMetrics } from '../sets/autoscaler/fakes.ts'
import { countRequests } from '../sets/autoscaler/request-counter.ts'
import { addWorkload, evaluate, namespace, PODS_EACH } from './evaluation.ts'
import { median, megabytesOf } from './rivals/arena.ts'

const SIZES = (process.env.MODELS ?? '100,1000').split(',').map(Number)
const ROUNDS = 5
const LOAD = { kv: 0.7, finished: 2, avgIn: 500, avgOut: 100, itl: 0.03, blocks: 1000 }
const schedule = (name) => ({
  name: 'day',
  timeZone: 'Europe/Paris',
  start: '08:00',
  end: '18:00',
  variants: [{ name, minReplicas: 2 }],
})

/** A warm cycle over ModelAutoscalers under load, each with a schedule, and every other one in shadow. */
export default async () => {
  const sandbox = await startSandboxWithPlane({ controllers: false })
  const [pods, startedAt] = [[], Date.now()]
  const exporter = createServer((_, response) => {
    const now = Date.now()
    const lines = pods.flatMap((pod) => vllmMetrics(pod, { ...LOAD, model: pod.labels.app }, (now - startedAt) / 1000))
    response.end(lines.map((line) => `${line} ${now}\n`).join(''))
  })
  try {
    await once(exporter.listen(0, '127.0.0.1'), 'listening')
    const static_configs = [{ targets: [`127.0.0.1:${exporter.address().port}`] }]
    const server = await sandbox.prometheus({
      scrapeConfigs: [{ job_name: 'vllm', scrape_interval: '15s', scrape_timeout: '14s', static_configs }],
    })
    const client = prometheus(server)
    const settings = {
      PROMETHEUS_BASE_URL: server.url.href,
      PROMETHEUS_CA_CERT_PATH: server.caFile,
      POD_NAMESPACE: namespace,
    }
    const { BRIDGE_ACCOUNT: _, ...env } = (await sandbox.install(autoscaler, { settings })).functions
    await sandbox.kube.apply(Namespace, { metadata: { name: namespace } })

    const figures = {}
    for (const [index, size] of SIZES.entries()) {
      const from = SIZES[index - 1] ?? 0
      const numbers = Array.from({ length: size - from }, (_each, at) => from + at)
      await mapConcurrently(numbers, 16, async (number) => {
        const name = `m${number}`
        pods.push(...(await addWorkload(sandbox.kube, name)))
        const variants = [{ name, maxReplicas: PODS_EACH }]
        const spec = { mode: number % 2 ? 'Shadow' : 'Active', objective: { timeToFirstToken: '2s' }, variants }
        await sandbox.kube.create(ModelAutoscaler, {
          metadata: { namespace, name },
          spec: { ...spec, schedules: [schedule(name)] },
        })
      })
      const query = 'count(count_over_time(vllm:num_requests_waiting[1m]) >= 4)'
      await waitFor(
        'a window of scrapes',
        async () => (await client.query(query)).series[0]?.value === size * PODS_EACH,
        '5m',
      )

      const counter = await countRequests(env.KUBECONFIG)
      const functions = await sandbox.launch(['serve', 'autoscaler'], { ...env, KUBECONFIG: counter.kubeconfig })
      const timed = async () => {
        counter.answered.length = 0
        const start = performance.now()
        await evaluate(functions)
        return { ms: performance.now() - start, requests: counter.answered.length }
      }
      const first = await timed()
      const rounds = []
      while (rounds.length < ROUNDS) rounds.push(await timed())
      const models = await sandbox.kube.list(ModelAutoscaler)
      figures[size] = {
        firstMs: first.ms,
        ms: median(rounds.map(({ ms }) => ms)),
        requests: median(rounds.map(({ requests }) => requests)),
        measured: models.filter(({ status }) => status?.attainment !== undefined).length,
        peakMb: megabytesOf(functions, 'VmHWM'),
      }
      await functions.stop()
      counter.close()
    }
    await client.close()
    return { ...figures, ratio: figures[SIZES.at(-1)].ms / figures[SIZES[0]].ms }
  } finally {
    exporter.close().closeAllConnections()
    await sandbox.stop()
  }
}
