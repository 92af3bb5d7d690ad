/* Against the real Deployment and HPA controllers. An HPA syncs every 15 s, so these run side by side. */
import { fileURLToPath } from 'node:url'
import { Deployment, HorizontalPodAutoscaler, Pod } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import { afterAll, beforeAll, test } from 'vitest'
import { VariantAutoscaling } from '../../../functions/autoscaler/api/variant-autoscaling.ts'
import autoscaler from '../../../functions/autoscaler/index.ts'
import { condition, useSandbox } from '../../support/sandbox.ts'
import { serveExternalMetrics } from './external-metrics.ts'
import { crds, decisionOf, useFleet } from './fleet.ts'
import { shipped } from './shipped-queries.ts'

/** By workload: its new Pods do not turn ready while it is `loading` or `unschedulable`. */
const starts = new Map()
const sandbox = useSandbox({
  async runPod({ metadata }, _address, stopped) {
    const state = () => starts.get(metadata.labels?.app)
    if (state() === 'unschedulable') {
      const message = '0/3 nodes are available: 3 Insufficient nvidia.com/gpu. preemption: 0/3 nodes are available'
      const conditions = [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message }]
      await sandbox.kube.patch(Pod, metadata, { status: { conditions } }, 'status')
    }
    if (metadata.annotations?.image === 'misspelt') {
      const state = { waiting: { reason: 'ImagePullBackOff' } }
      const containerStatuses = [{ name: 'vllm', image: 'vllm', imageID: '', ready: false, restartCount: 0, state }]
      await sandbox.kube.patch(Pod, metadata, { status: { containerStatuses } }, 'status')
      await waitFor('its deletion', () => stopped.aborted, '5m')
    }
    await waitFor('its turn to start', () => stopped.aborted || !state() || state() === metadata.name, '5m')
  },
})
const fleet = useFleet(sandbox, {
  ruleFiles: [fileURLToPath(new URL('../../../monitoring/autoscaler-alerts.yaml', import.meta.url))],
})

const SLOW = { timeout: 300_000 }
const namespace = 'default'
const at = (name) => ({ namespace, name })
const running = []

beforeAll(async () => {
  running.push(await serveExternalMetrics(sandbox, fleet.client))
  const entry = (name, policy) => `model_id: ${name}\nnamespace: ${namespace}\npolicy: ${policy}`
  // Cycles are seconds apart here. Followed for minutes, the rise of a rate in its first window would look like a trend.
  // A scrape that is missed takes a quarter from a rate here, and so from a first capacity, which needs room for that.
  const forecast = `${entry('forecast', 'forecast')}\nstartupTime: 1s\ntargetUtilization: 1`
  await fleet.configure(namespace, { default: '', a: entry('token', 'token'), b: forecast })
  const timing = {
    RUN_SCHEDULES: 'true',
    GLOBAL_OPT_INTERVAL: '2s',
    SATURATION_WINDOW: '4s',
    NODE_PROVISIONING_TIME: '3s',
  }
  const operator = await sandbox.run(autoscaler, {
    crds,
    settings: { ...fleet.settings, ...timing, POD_NAMESPACE: namespace, WATCH_NAMESPACE: namespace },
  })
  running.push({ close: () => operator.stop() })
  await fleet.prometheus.scrape(operator.urls.metrics, { namespace: 'system' })
})
afterAll(() => Promise.all(running.map(({ close }) => close())))

const workload = (name) => sandbox.kube.get(Deployment, at(name))
const va = (name) => sandbox.kube.get(VariantAutoscaling, at(name))
const specOf = async (name) => (await workload(name)).spec.replicas
const until = (what, holds) => waitFor(what, holds, '2m')

/** With the HPA of the example, and its window of four minutes unless another is given. */
async function serve(name, replicas, load, { window = 240, isExact = false, ...spec } = {}) {
  await fleet.deploy(namespace, name, replicas)
  await fleet.report(namespace, name, { model: spec.modelID ?? name, ...load }, { withRates: true, isExact })
  await fleet.declare(namespace, name, { maxReplicas: 8, ...spec })
  await until(
    'its gauge',
    async () => (await fleet.client.query(`wva_desired_replicas{variant_name="${name}"}`)).series[0],
  )
  const hpa = JSON.parse(
    JSON.stringify(shipped('examples/autoscaler/hpa.yaml')[1])
      .replaceAll('llama-l4', name)
      .replaceAll('"llm"', `"${namespace}"`),
  )
  hpa.spec.behavior.scaleDown.stabilizationWindowSeconds = window
  await sandbox.apply(hpa)
}

/** Until the HPA has read this value of the gauge for each Pod. */
const hpaHasRead = (name, perPod) =>
  until('the HPA to read the gauge', async () => {
    const { status } = await sandbox.kube.get(HorizontalPodAutoscaler, at(name))
    return status.currentMetrics?.[0]?.external?.current.averageValue === perPod
  })

const FLAT = { kv: 0.6, finished: 2, blocks: 4000, avgIn: 1000, avgOut: 300 }
const SATURATED = { kv: 0.97, queue: 30 }

test.concurrent.for(['percentage', 'token', 'forecast'])(
  'a rollout at a flat load changes no count under %s',
  SLOW,
  async (name, { expect }) => {
    await serve(name, 4, FLAT, { isExact: true })
    await hpaHasRead(name, '1')
    starts.set(name, 'loading')
    const strategy = { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
    await sandbox.kube.patch(Deployment, at(name), {
      spec: { strategy, template: { metadata: { annotations: { image: 'next' } } } },
    })
    // Four replicas over five Pods. Had the surge Pod counted, it would read 1 and then feed the next surge.
    await hpaHasRead(name, '800m')
    for (let replaced = 0; replaced < 4; replaced++) {
      const surge = await until('a surge Pod', async () =>
        (await sandbox.kube.list(Pod, { namespace, labelSelector: `app=${name}` })).find(({ status }) => !status.podIP),
      )
      starts.set(name, surge.metadata.name)
      await until('it to be ready', async () => (await sandbox.kube.get(Pod, surge.metadata)).status.podIP)
      await fleet.report(namespace, name, FLAT, { withRates: true, isExact: true })
    }
    await hpaHasRead(name, '1')
    expect([await specOf(name), decisionOf(await va(name))]).toEqual([4, 4])
    expect(await sandbox.events(namespace, name)).toEqual([])
  },
)

test.concurrent('a saturated model grows on its old image while a rollout cannot pull', SLOW, async ({ expect }) => {
  await serve('typo', 4, FLAT)
  await hpaHasRead('typo', '1')
  const strategy = { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  await sandbox.kube.patch(Deployment, at('typo'), {
    spec: { strategy, template: { metadata: { annotations: { image: 'misspelt' } } } },
  })
  await hpaHasRead('typo', '800m')
  starts.set('typo', 'loading')
  await fleet.report(namespace, 'typo', SATURATED)
  await until('the HPA to act', async () => (await specOf('typo')) === 5)
  await hpaHasRead('typo', '834m')
  expect(decisionOf(await va('typo'))).toBe(5)
  starts.delete('typo')
  await until('a fifth old Pod', async () => (await workload('typo')).status.readyReplicas >= 5)
})

test.concurrent(
  "a spike inside the HPA's window withdraws the decrease, and grows the model",
  SLOW,
  async ({ expect }) => {
    await serve('spike', 4, FLAT)
    await hpaHasRead('spike', '1')
    await fleet.report(namespace, 'spike', { kv: 0.1 })
    await hpaHasRead('spike', '750m')
    expect(await specOf('spike')).toBe(4)
    starts.set('spike', 'loading')
    await fleet.report(namespace, 'spike', SATURATED)
    expect(await until('the HPA to act', async () => (await specOf('spike')) !== 4 && specOf('spike'))).toBe(5)
  },
)

test.concurrent(
  'in a stock-out the more expensive variant grows, and it goes only once the cheap replica serves',
  SLOW,
  async ({ expect }) => {
    const model = { modelID: 'stock-out', window: 0 }
    const report = (load) =>
      Promise.all(['spot', 'on-demand'].map((name) => fleet.report(namespace, name, { model: model.modelID, ...load })))
    const hasReady = (name, count) =>
      until(`${count} of ${name}`, async () => (await workload(name)).status.readyReplicas === count)
    await serve('on-demand', 1, FLAT, { ...model, variantCost: '10' })
    await serve('spot', 1, FLAT, { ...model, variantCost: '3' })
    starts.set('spot', 'unschedulable').set('on-demand', 'loading')
    await report(SATURATED)
    await until('on-demand to grow', async () => (await specOf('on-demand')) === 2)
    expect(await specOf('spot')).toBe(2)
    expect(condition(await va('spot'), 'ScalingLimited')).toMatchObject({
      reason: 'Unschedulable',
      message: 'Its Pods cannot be scheduled: Insufficient nvidia.com/gpu.',
    })

    // At this load the policy alone would keep three replicas, and four too.
    await report({ kv: 0.6 })
    await until(
      'the saturation to pass',
      async () =>
        (await fleet.client.query('max_over_time(vllm:num_requests_waiting{model_name="stock-out"}[5s]) > 0')).series
          .length === 0,
    )
    starts.delete('on-demand')
    await hasReady('on-demand', 2)
    await report({ kv: 0.6 })
    await hpaHasRead('on-demand', '1')
    expect(decisionOf(await va('on-demand'))).toBe(2)
    starts.delete('spot')
    await hasReady('spot', 2)
    await report({ kv: 0.6 })
    await until('on-demand to shrink', async () => (await specOf('on-demand')) === 1)
    expect(await specOf('spot')).toBe(2)
    expect(condition(await va('spot'), 'ScalingLimited')).toBeUndefined()
  },
)

test.concurrent(
  'a model that is short of capacity fires the shipped alert, and no other model does',
  SLOW,
  async ({ expect }) => {
    await fleet.deploy(namespace, 'short', 1)
    await fleet.report(namespace, 'short', SATURATED)
    await fleet.declare(namespace, 'short', { maxReplicas: 1 })
    const query = 'ALERTS{alertname="ModelShortOfCapacity",alertstate="firing"}'
    const firing = await waitFor(
      'the alert',
      async () => (await fleet.client.query(query)).series.find(({ labels }) => labels.variant_name === 'short'),
      '5m',
    )
    expect(firing.labels).toMatchObject({ exported_namespace: namespace, severity: 'critical' })
    expect(
      (await fleet.client.query(`${query.slice(0, -1)},variant_name=~"percentage|token|forecast"}`)).series,
    ).toEqual([])
    expect(condition(await va('short'), 'ShortOfCapacity').message).toContain('at its maximum of 1')
  },
)
