import { setTimeout as delay } from 'node:timers/promises'
import { mapConcurrently } from 'ebbtide'
import { Deployment, Namespace } from 'ebbtide/kinds'
import { startSandbox, waitFor } from 'ebbtide/testing'
import { InferencePool } from '../../functions/autoscaler/api/kinds.ts'
import { VariantAutoscaling } from '../../functions/autoscaler/api/variant-autoscaling.ts'
import autoscaler from '../../functions/autoscaler/index.ts'
import { define, startPicker } from '../sets/autoscaler/fakes.ts'
import { countRequests } from '../sets/autoscaler/request-counter.ts'

const AT_ZERO = 50
const PICKERS = 5
const PERIOD_MS = 100
const QUIET_MS = 45_000
const namespace = 'bench'

/**
 * The bridge and the functions run as two processes, with default settings and no cycles. First the functions' API
 * requests are counted while 50 variants stay at zero. Then a request is queued for each in turn, at a random moment of
 * the poll period, and timed until the API server has answered the write that scales its Deployment.
 */
export default async function wakeUp() {
  const sandbox = await startSandbox({ controllers: false })
  const closers = []
  try {
    const settings = { PROMETHEUS_BASE_URL: 'https://127.0.0.1:1', RUN_SCHEDULES: 'false' }
    const installed = await sandbox.install(autoscaler, { settings })
    await sandbox.kube.create(Namespace, { metadata: { name: namespace } })
    await define(sandbox, InferencePool)
    const pickers = []
    for (let index = 0; index < PICKERS; index++) {
      const picker = await startPicker(sandbox, { namespace, name: `pool-${index}`, selector: { pool: `${index}` } })
      closers.push(picker.close)
      await picker.open()
      pickers.push(picker)
    }
    const variants = Array.from({ length: AT_ZERO }, (_, index) => ({ name: `v${index}`, pool: index % PICKERS }))
    await mapConcurrently(variants, 8, (variant) => addAtZero(sandbox.kube, variant))

    const counter = await countRequests(installed.functions.KUBECONFIG)
    closers.push(counter.close)
    const functions = await sandbox.launch(['serve', 'autoscaler'], {
      ...installed.functions,
      KUBECONFIG: counter.kubeconfig,
    })
    await sandbox.launch(['bridge', 'autoscaler', `--sink=${functions.urls.functions}`], installed.bridge)
    await waitFor('every picker to be polled for a while', () => pickers.every(({ polls }) => polls > 50))

    const before = counter.answered.length
    await delay(QUIET_MS)
    const requestsPerSecond = (counter.answered.length - before) / (QUIET_MS / 1000)

    const latencies = []
    for (const { name, pool } of variants) {
      await delay(2 * PERIOD_MS + Math.random() * PERIOD_MS)
      const queuedAt = performance.now()
      pickers[pool].queued.add(name)
      const isScaling = ({ path, status }) => status === 200 && path.includes(`/deployments/${name}/scale`)
      latencies.push(
        (await waitFor(`${name} to scale from zero`, () => counter.answered.find(isScaling))).at - queuedAt,
      )
      pickers[pool].queued.delete(name)
    }
    latencies.sort((a, b) => a - b)
    const percentile = (share) => Math.round(latencies[Math.ceil(share * latencies.length) - 1])
    return {
      parked: AT_ZERO,
      p50Ms: percentile(0.5),
      p95Ms: percentile(0.95),
      maxMs: percentile(1),
      p95Periods: percentile(0.95) / PERIOD_MS,
      requestsPerSecond: Number(requestsPerSecond.toFixed(2)),
    }
  } finally {
    await sandbox.stop()
    for (const close of closers) close()
  }
}

async function addAtZero(kube, { name, pool }) {
  const metadata = { namespace, name }
  const labels = { app: name, pool: `${pool}` }
  const template = { metadata: { labels }, spec: { containers: [{ name: 'vllm', image: 'vllm' }] } }
  await kube.create(Deployment, { metadata, spec: { replicas: 0, selector: { matchLabels: labels }, template } })
  const scaleTargetRef = { kind: 'Deployment', name }
  await kube.create(VariantAutoscaling, { metadata, spec: { scaleTargetRef, modelID: name, minReplicas: 0 } })
}
