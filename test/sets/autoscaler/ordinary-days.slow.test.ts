/* What is gathered from a real API server, its controllers and Prometheus, one cycle at a time. */
import { writeFile } from 'node:fs/promises'
import { kind } from 'ebbtide'
import { ConfigMap, Deployment, Node, Pod, ResourceQuota, StatefulSet } from 'ebbtide/kinds'
import { fixedClock, waitFor } from 'ebbtide/testing'
import { describe, expect, onTestFinished, test } from 'vitest'
import { AlphaInferencePool, InferencePool, ScaledObject } from '../../../functions/autoscaler/api/kinds.ts'
import { VariantAutoscaling } from '../../../functions/autoscaler/api/variant-autoscaling.ts'
import { ZERO_MAP_NAME } from '../../../functions/autoscaler/config/scale-to-zero.ts'
import { readFleetMetrics } from '../../../functions/autoscaler/metrics/readings.ts'
import { vllm } from '../../../functions/autoscaler/metrics/servers/vllm.ts'
import { ebbtide, temporaryDirectory } from '../../support/cli.ts'
import { fakeCrd } from '../../support/fake-crd.ts'
import { openServer, scrape } from '../../support/http.ts'
import { condition, useSandbox } from '../../support/sandbox.ts'
import { clusterOf } from './cluster.ts'
import { define, startPicker } from './fakes.ts'
import { decisionOf, desired, RATE_WINDOW, useFleet } from './fleet.ts'

const sandbox = useSandbox()
const fleet = useFleet(sandbox)
const { install, reasons, ofInstance, annotationsFor, addScaledObject } = clusterOf(sandbox)

const SATURATED = { kv: 0.97, queue: 30 }
const DIRECT = { DIRECT_ACTUATION: 'true' }
const specOf = async (ref, of = Deployment) => (await sandbox.kube.get(of, ref)).spec.replicas
const annotate = (ref, annotations) => sandbox.kube.patch(ScaledObject, ref, { metadata: { annotations } })

function doctor(namespace, settings = {}) {
  const env = {
    ...fleet.settings,
    KUBECONFIG: sandbox.kubeconfig,
    POD_NAMESPACE: namespace,
    WATCH_NAMESPACE: namespace,
  }
  return ebbtide(['autoscaler', 'doctor'], { ...env, ...settings })
}

async function addPicker(options) {
  await install(options.poolKind ?? InferencePool)
  const picker = await startPicker(sandbox, options)
  onTestFinished(picker.close)
  await waitFor('the fake kubelet', async () => (await sandbox.kube.get(Pod, options)).status.podIP)
  await picker.open()
  return picker
}

describe('capacity that will not come', () => {
  test('a terminating Pod and sleeping ones are no spare room', async () => {
    const { namespace, ...operator } = await fleet.autoscale()
    await Promise.all([fleet.serve(namespace, 'drain', 3, SATURATED), fleet.serve(namespace, 'sleep', 3, SATURATED)])
    const pods = await sandbox.kube.list(Pod, { namespace, labelSelector: 'app=drain' })
    for (const { metadata } of pods)
      await sandbox.kube.patch(Pod, metadata, { metadata: { finalizers: ['example.com/drain'] } })
    await fleet.deploy(namespace, 'drain', 2)
    const going = (await sandbox.kube.list(Pod, { namespace, labelSelector: 'app=drain' })).findIndex(
      ({ metadata }) => metadata.deletionTimestamp,
    )
    await fleet.report(namespace, 'drain', (index) => (index === going ? { kv: 0.05, model: 'drain' } : SATURATED))
    await fleet.report(namespace, 'sleep', (index) => (index > 0 ? { kv: 0, awake: 0 } : { ...SATURATED, awake: 1 }))
    await operator.cycle()
    expect(await desired(operator)).toEqual({ drain: 3, sleep: 4 })
  })

  test('a Pod that has failed for good is no obstacle, and a variant at zero is no longer told of one', async () => {
    const { namespace, at, va, ...operator } = await fleet.autoscale({ clock: fixedClock(Date.now() + 3_600_000) })
    await fleet.serve(namespace, 'v', 2, SATURATED, { minReplicas: 0 })
    const pods = () => sandbox.kube.list(Pod, { namespace, labelSelector: 'app=v' })
    const hasReady = (count) =>
      waitFor(
        `${count} ready`,
        async () => (await sandbox.kube.get(Deployment, at('v'))).status.readyReplicas === count,
      )
    const setStatus = ({ metadata }, status) =>
      sandbox.kube.patch(Pod, { namespace, name: metadata.name }, { status }, 'status')
    const notReady = (time) => [{ type: 'Ready', status: 'False', lastTransitionTime: new Date(time).toISOString() }]
    const [ended, other] = await pods()
    await setStatus(ended, { phase: 'Failed', conditions: notReady(Date.now()), containerStatuses: [] })
    await waitFor('its successor', async () => (await pods()).filter(({ status }) => status.podIP).length === 3)
    await hasReady(2)
    await setStatus(other, { conditions: notReady(Date.now() + 3_600_000), containerStatuses: [] })
    await hasReady(1)
    await operator.cycle()
    expect(condition(await va('v'), 'ScalingLimited')).toBeUndefined()

    await setStatus(other, { conditions: notReady(Date.now()) })
    await operator.cycle()
    expect(condition(await va('v'), 'ScalingLimited')).toMatchObject({ reason: 'NeverReady' })
    await fleet.deploy(namespace, 'v', 0)
    await operator.cycle()
    expect(condition(await va('v'), 'ScalingLimited')).toBeUndefined()
  })

  test('a ResourceQuota gives one steady number, and is named by the status and by doctor', async () => {
    const { namespace, at, va, ...operator } = await fleet.autoscale({ settings: DIRECT })
    await sandbox.kube.create(ResourceQuota, {
      metadata: at('team'),
      spec: { hard: { 'requests.nvidia.com/gpu': '2' } },
    })
    await waitFor('its status', async () => (await sandbox.kube.get(ResourceQuota, at('team'))).status.used)
    await fleet.configure(namespace, { default: 'policy: token' })
    const load = { ...SATURATED, queue: 300, blocks: 4000, avgIn: 1000, avgOut: 200 }
    await fleet.serve(namespace, 'v', 1, load, {}, { withRates: true })
    await operator.cycle()
    expect(await specOf(at('v'))).toBe(2)
    await fleet.serve(namespace, 'v', 2, load)
    await operator.cycle()
    expect(await specOf(at('v'))).toBe(2)
    const message = 'The ResourceQuota team admits no more requests.nvidia.com/gpu'
    expect(condition(await va('v'), 'ScalingLimited')).toMatchObject({ reason: 'QuotaReached', message })
    expect(condition(await va('v'), 'OptimizationReady').message).toBe(message)
    expect(await scrape(operator, 'wva_short_of_capacity')).toMatchObject([{ value: 1 }])
    expect((await doctor(namespace, DIRECT)).stdout).toMatch(
      /capacity: needs attention\n.*short of capacity.*ResourceQuota team/,
    )
  })

  test('Pods that a scoped quota refuses send the demand to a variant at zero, which has no endpoint picker', async () => {
    const { namespace, at, va, ...operator } = await fleet.autoscale({ settings: DIRECT })
    await fleet.serve(namespace, 'cheap', 1, SATURATED, { modelID: 'm', variantCost: '1' })
    await fleet.serve(namespace, 'expensive', 0, {}, { modelID: 'm', minReplicas: 0 })
    await operator.cycle()
    await fleet.serve(namespace, 'cheap', 2, SATURATED, { modelID: 'm', variantCost: '1' })
    await sandbox.kube.create(ResourceQuota, {
      metadata: at('scoped'),
      spec: { hard: { pods: '2' }, scopes: ['NotTerminating'] },
    })
    await waitFor('its status', async () => (await sandbox.kube.get(ResourceQuota, at('scoped'))).status.used)
    await operator.cycle()
    await waitFor('the refusal', async () =>
      condition(await sandbox.kube.get(Deployment, at('cheap')), 'ReplicaFailure'),
    )
    await operator.cycle()
    expect([await specOf(at('cheap')), await specOf(at('expensive'))]).toEqual([3, 1])
    expect(condition(await va('cheap'), 'ScalingLimited').message).toBe(
      'Its Pods cannot be created: exceeded quota: scoped',
    )
  })

  test('a variant that is paused in KEDA is passed over, and doctor names the pause', async () => {
    await install(ScaledObject)
    const { namespace, at, ...operator } = await fleet.autoscale()
    await fleet.serve(namespace, 'b', 1, SATURATED, { modelID: 'a', variantCost: '20' })
    await fleet.deploy(namespace, 'a', 2)
    await fleet.report(namespace, 'a', SATURATED)
    await addScaledObject(at('a'))
    await annotate(at('a'), { 'autoscaling.keda.sh/paused-replicas': '2' })
    await operator.cycle()
    expect(await desired(operator)).toEqual({ a: 2, b: 2 })
    expect((await doctor(namespace)).stdout).toContain(
      'ScaledObject a is paused by autoscaling.keda.sh/paused-replicas',
    )
  })

  test("the limiter reads clouds' labels and MIG slices, and counts no cordoned node", async () => {
    const settings = { WATCH_NAMESPACE: '', CONTROLLER_INSTANCE: 'clouds', WVA_NODE_SELECTOR: 'instance=clouds' }
    const { namespace, ...operator } = await fleet.autoscale({ settings })
    const [gke, mig] = ['cloud.google.com/gke-accelerator', 'nvidia.com/mig-1g.10gb']
    const selectors = {
      t4: { [gke]: 'nvidia-tesla-t4' },
      h100: { 'karpenter.k8s.aws/instance-gpu-name': 'h100' },
      sliced: { 'nvidia.com/gpu.product': 'NVIDIA-A100-SXM4-80GB' },
    }
    const addNode = (name, labels, allocatable, spec = {}) =>
      sandbox.kube.create(Node, {
        metadata: { name, labels: { ...labels, instance: 'clouds' } },
        spec,
        status: { allocatable },
      })
    await addNode('t4', selectors.t4, { 'nvidia.com/gpu': '1' })
    await addNode('t4-cordoned', selectors.t4, { 'nvidia.com/gpu': '4' }, { unschedulable: true })
    await addNode('h100', selectors.h100, { 'nvidia.com/gpu': '8' })
    await addNode('sliced', selectors.sliced, { 'nvidia.com/gpu': '0', [mig]: '7' })
    await fleet.configure(namespace, { default: 'enableLimiter: true' })
    for (const [name, modelID, variantCost] of [
      ['t4', 'm', '3'],
      ['h100', 'm', '10'],
      ['sliced', 'n', '1'],
    ]) {
      await fleet.deploy(
        namespace,
        name,
        1,
        selectors[name],
        name === 'sliced' ? { container: { resources: { limits: { [mig]: '1' } } } } : {},
      )
      await fleet.declare(namespace, name, { modelID, variantCost }, ofInstance('clouds'))
      await fleet.report(namespace, name, { ...SATURATED, model: modelID })
    }
    await operator.cycle()
    expect(await desired(operator)).toEqual({ t4: 1, h100: 2, sliced: 2 })
  })
})

describe('bounds', () => {
  test('hold at zero, without metrics and while Prometheus is down', async () => {
    const down = await openServer((_request, response) => response.writeHead(400).end())
    onTestFinished(down.close)
    const settings = { ...DIRECT, PROMETHEUS_BASE_URL: down.url }
    const { namespace, at, va, ...operator } = await fleet.autoscale({ settings })
    const given = { zero: [0, { minReplicas: 2 }], low: [1, { minReplicas: 3 }], high: [6, { maxReplicas: 4 }] }
    await Promise.all(
      Object.entries(given).map(([name, [replicas, bounds]]) =>
        fleet.serve(namespace, name, replicas, { kv: 0 }, bounds),
      ),
    )
    await operator.cycle()
    expect(await Promise.all(Object.keys(given).map((name) => specOf(at(name))))).toEqual([2, 3, 4])
    expect(await desired(operator)).toEqual({ zero: 2, low: 3, high: 4 })
    expect(condition(await va('zero'), 'OptimizationReady').message).toContain('minReplicas')
  })

  test.each([undefined, 2])(
    'a maximum of %s cuts no fleet that was larger when it was declared, and stops its growth',
    async (maxReplicas) => {
      const { namespace, at, ...operator } = await fleet.autoscale({ settings: DIRECT })
      await fleet.deploy(namespace, 'v', 4)
      await fleet.declare(namespace, 'v', { maxReplicas })
      await operator.cycle()
      expect(await desired(operator)).toEqual({ v: 4 })
      await fleet.report(namespace, 'v', SATURATED)
      await operator.cycle()
      await fleet.declare(namespace, 'v', { maxReplicas, variantCost: '7' })
      await operator.cycle()
      expect([await specOf(at('v')), await desired(operator)]).toEqual([4, { v: 4 }])
      for (const lower of [3, 2]) {
        await fleet.declare(namespace, 'v', { maxReplicas: lower })
        await operator.cycle()
        expect(await specOf(at('v'))).toBe(lower)
      }
    },
  )
})

describe('zero', () => {
  test('a model stays until Prometheus has watched its whole retention period, and is told if nothing could start it', async () => {
    const clock = fixedClock()
    const { namespace, va, ...operator } = await fleet.autoscale({
      clock,
      settings: { WVA_SCALE_TO_ZERO: 'true', SATURATION_WINDOW: '2s' },
    })
    await fleet.configure(
      namespace,
      { default: 'retention_period: 1h', brief: 'model_id: brief\nretention_period: 6s' },
      ZERO_MAP_NAME,
    )
    await fleet.configure(namespace, {
      default: '',
      out: `model_id: out\nnamespace: ${namespace}\nscaleToZero: {enabled: false}`,
    })
    await Promise.all(
      ['young', 'brief', 'out'].map((name) =>
        fleet.serve(namespace, name, 1, { kv: 0, finished: 0 }, { minReplicas: 0 }),
      ),
    )
    await operator.cycle()
    expect(condition(await va('young'), 'CanScaleFromZero')).toMatchObject({
      status: 'False',
      reason: 'NoInferencePool',
    })
    expect(condition(await va('out'), 'CanScaleFromZero')).toBeUndefined()
    expect((await doctor(namespace, { WVA_SCALE_TO_ZERO: 'true' })).stdout).toContain(
      'young: No request could start it again',
    )
    clock.advance('90m')
    await expect
      .poll(() => operator.cycle().then(() => desired(operator)), { interval: 500 })
      .toEqual({ young: 1, brief: 0, out: 1 })
  })

  test('KEDA is kept from undoing a start until it reads the gauge, and a paused model is not started', async () => {
    await install(ScaledObject)
    const { namespace, at, ...operator } = await fleet.autoscale({
      settings: { SCALE_FROM_ZERO_REFRESH_INTERVAL: '1s' },
    })
    const picker = await addPicker({ ...at('pool'), selector: {}, poolKind: AlphaInferencePool })
    for (const name of ['woken', 'paused'])
      await Promise.all([fleet.deploy(namespace, name, 0), addScaledObject(at(name))])
    await annotate(at('paused'), { 'autoscaling.keda.sh/paused': 'true' })
    operator.trigger('wake')
    for (const name of ['woken', 'paused']) picker.queued.add(name)
    await expect.poll(() => specOf(at('woken'))).toBe(1)
    await expect.poll(() => reasons(namespace, 'paused')).toEqual(['ResourceConstrained'])
    expect(await specOf(at('paused'))).toBe(0)
    await sandbox.kube.delete(ScaledObject, at('paused'))

    const annotations = async () => (await sandbox.kube.get(ScaledObject, at('woken'))).metadata.annotations
    await operator.cycle()
    expect(await annotations()).toMatchObject({ 'autoscaling.keda.sh/paused-scale-in': 'true' })
    // The test is KEDA.
    await sandbox.kube.patch(
      ScaledObject,
      at('woken'),
      { status: { conditions: [{ type: 'Active', status: 'True' }] } },
      'status',
    )
    await operator.cycle()
    expect(await annotations()).toEqual(annotationsFor('woken'))
  })

  test("a tenant's picker gets the token only once it is trusted", async () => {
    const tokenFile = `${await temporaryDirectory()}/token`
    await writeFile(tokenFile, 'secret')
    const namespace = await sandbox.namespace()
    const pickers = []
    for (const name of ['trusted', 'stranger']) {
      pickers.push(await addPicker({ namespace, name, selector: { app: name } }))
      await fleet.serve(namespace, name, 0, {}, { minReplicas: 0 })
    }
    const trust = { EPP_METRICS_TOKEN_PATH: tokenFile, EPP_METRICS_TRUSTED_PICKERS: `${namespace}/trusted` }
    await fleet.autoscale({ settings: { ...trust, WATCH_NAMESPACE: namespace } })
    await expect.poll(() => pickers.every(({ polls }) => polls > 0)).toBe(true)
    expect(pickers.map(({ token }) => token)).toEqual(['Bearer secret', undefined])
  })
})

describe('other kinds', () => {
  const podsOf = (name) => ({
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name } }, spec: { containers: [{ name: 'vllm', image: 'vllm' }] } },
  })
  const isReady = (of, ref) =>
    waitFor('its Pod', async () => (await sandbox.kube.get(of, ref)).status?.readyReplicas === 1)

  test('a StatefulSet and a listed custom resource are scaled', async () => {
    const Server = kind()('example.com/v1', 'ModelServer')
    await define(sandbox, Server)
    const { namespace, at, ...operator } = await fleet.autoscale({
      settings: { ...DIRECT, SCALE_TARGET_KINDS: Server.id },
    })
    await sandbox.kube.create(StatefulSet, { metadata: at('set'), spec: podsOf('set') })
    const { metadata } = await sandbox.kube.create(Server, { metadata: at('custom'), spec: { replicas: 1 } })
    const ownerReferences = [
      { apiVersion: Server.apiVersion, kind: Server.kind, name: 'custom', uid: metadata.uid, controller: true },
    ]
    await sandbox.kube.create(Deployment, { metadata: { ...at('inner'), ownerReferences }, spec: podsOf('custom') })
    await Promise.all([isReady(StatefulSet, at('set')), isReady(Deployment, at('inner'))])
    for (const [name, { apiVersion, kind }] of Object.entries({ set: StatefulSet, custom: Server })) {
      await fleet.declare(namespace, name, { scaleTargetRef: { apiVersion, kind, name } })
      await fleet.report(namespace, name, SATURATED)
    }
    await operator.cycle()
    expect(await desired(operator)).toEqual({ set: 2, custom: 2 })
    expect([
      await specOf(at('set'), StatefulSet),
      await specOf(at('custom'), Server),
      await specOf(at('inner')),
    ]).toEqual([2, 2, 1])
  })

  test('so is a custom resource that owns only Pods, and is declared on a ScaledObject', async () => {
    const Runner = kind()('example.com/v1', 'ModelRunner')
    const scale = {
      specReplicasPath: '.spec.replicas',
      statusReplicasPath: '.status.replicas',
      labelSelectorPath: '.status.selector',
    }
    await Promise.all([define(sandbox, Runner, fakeCrd(Runner, { status: {}, scale })), install(ScaledObject)])
    const { namespace, at, ...operator } = await fleet.autoscale({ settings: { SCALE_TARGET_KINDS: Runner.id } })
    const { metadata } = await sandbox.kube.create(Runner, { metadata: at('r'), spec: { replicas: 1 } })
    await sandbox.kube.patch(Runner, at('r'), { status: { replicas: 1, selector: 'app=r' } }, 'status')
    const scaleTargetRef = { apiVersion: Runner.apiVersion, kind: Runner.kind, name: 'r' }
    const ownerReferences = [{ ...scaleTargetRef, uid: metadata.uid, controller: true }]
    const { template } = podsOf('r')
    await sandbox.kube.create(Pod, { ...template, metadata: { ...template.metadata, ...at('r-0'), ownerReferences } })
    await waitFor('its Pod', async () => (await sandbox.kube.get(Pod, at('r-0'))).status.podIP)
    await addScaledObject(at('r'))
    await sandbox.kube.patch(ScaledObject, at('r'), { spec: { scaleTargetRef } })
    await fleet.report(namespace, 'r', SATURATED)
    await operator.cycle()
    await expect.poll(() => desired(operator)).toEqual({ r: 2 })
  })
})

describe('one tenant', () => {
  test('with a huge model id or a refused status stops no other, and repeats no cycle', async () => {
    const { namespace, at, va, ...operator } = await fleet.autoscale()
    await Promise.all([
      fleet.serve(namespace, 'good', 1, SATURATED),
      fleet.serve(namespace, 'refused', 1, SATURATED),
      fleet.deploy(namespace, 'huge', 1).then(() => fleet.declare(namespace, 'huge', { modelID: 'x'.repeat(600_000) })),
    ])
    await operator.settled()
    const admission = { apiVersion: 'admissionregistration.k8s.io/v1', metadata: { name: 'refuse' } }
    const rule = {
      apiGroups: ['llmd.ai'],
      apiVersions: ['*'],
      operations: ['UPDATE'],
      resources: ['variantautoscalings/status'],
    }
    const spec = {
      matchConstraints: { resourceRules: [{ ...rule, resourceNames: ['refused'] }] },
      validations: [{ expression: 'false' }],
    }
    await sandbox.apply(
      { ...admission, kind: 'ValidatingAdmissionPolicy', spec },
      {
        ...admission,
        kind: 'ValidatingAdmissionPolicyBinding',
        spec: { policyName: 'refuse', validationActions: ['Deny'] },
      },
    )
    await waitFor('the policy', () =>
      sandbox.kube.patch(VariantAutoscaling, at('refused'), { status: {} }, 'status').then(
        () => false,
        () => true,
      ),
    )
    await operator.cycle()
    expect(await desired(operator)).toEqual({ good: 2, refused: 1, huge: 1 })
    expect(condition(await va('huge'), 'MetricsAvailable').reason).toBe('MetricsMissing')
    expect((await sandbox.kube.get(ConfigMap, at('autoscaler.learned'))).data['part.json']).toContain(
      `activity ${namespace}/good`,
    )
    expect(await reasons(namespace, 'refused')).toEqual(['WriteFailed'])
    expect(
      (await scrape(operator, 'ebbtide_runs_total')).filter((each) => each.function === 'evaluate' && each.value > 0),
    ).toMatchObject([{ outcome: 'done', value: 1 }])
  })

  test('that deletes a variant takes its series with it', async () => {
    const { namespace, at, va, ...operator } = await fleet.autoscale()
    await fleet.serve(namespace, 'v', 1, SATURATED)
    await operator.cycle()
    expect([decisionOf(await va('v')), await scrape(operator, 'wva_replica_scaling_total')]).toMatchObject([
      2,
      [{ value: 1 }],
    ])
    await sandbox.kube.delete(VariantAutoscaling, at('v'))
    await expect
      .poll(async () => (await fetch(`${operator.urls.metrics}/metrics`)).text())
      .not.toContain('variant_name="v"')
  })
})

describe('a hosted Prometheus', () => {
  test("has each picker's queue counted once, however many replicas of Prometheus have scraped it", async () => {
    const namespace = await sandbox.namespace()
    const lines = [1, 2].map(
      (priority) =>
        `inference_extension_flow_control_queue_size{namespace="${namespace}",target_model_name="m",priority="${priority}"} 3\n`,
    )
    const picker = await openServer((_request, response) => response.end(lines.join('')))
    onTestFinished(picker.close)
    for (const replica of ['a', 'b']) await fleet.prometheus.scrape(picker.url, { replica })
    await waitFor(
      'both',
      async () =>
        (await fleet.client.query(`inference_extension_flow_control_queue_size{namespace="${namespace}"}`)).series
          .length === 4,
    )
    const { queued } = await readFleetMetrics(fleet.client, [vllm], ['queuedRequests'], {
      namespace,
      windowMs: 3000,
      retentionsMs: [],
    })
    expect(queued).toMatchObject([{ value: 6 }])
  })

  test('is sent its headers, and every query that it refuses is reported', async () => {
    const tenants = new Set()
    const gateway = await openServer(async (request, response) => {
      tenants.add(`${request.headers['x-scope-orgid']} ${request.headers['x-other']}`)
      const query = new URL(request.url, 'http://localhost').searchParams.get('query')
      if (/request_success|sleep_state/.test(query))
        return void response.writeHead(422).end('{"status":"error","error":"too many samples"}')
      const result = (await fleet.client.query(query)).series.map(({ labels, value }) => ({
        metric: labels,
        value: [0, String(value)],
      }))
      response.end(JSON.stringify({ status: 'success', data: { resultType: 'vector', result } }))
    })
    onTestFinished(gateway.close)
    const settings = {
      PROMETHEUS_BASE_URL: gateway.url,
      PROMETHEUS_ALLOW_HTTP: 'true',
      PROMETHEUS_HEADERS: 'X-Scope-OrgID=a|b, X-Other: c,d',
    }
    const { namespace, va, ...operator } = await fleet.autoscale({ settings })
    await fleet.serve(namespace, 'capitals', 2, { kv: 0.1, model: 'org/capitals' }, { modelID: 'Org/Capitals' })
    await operator.cycle()
    expect([...tenants]).toEqual(['a|b c,d'])
    expect(await desired(operator)).toEqual({ capitals: 2 })
    expect(condition(await va('capitals'), 'MetricsAvailable').message).toMatch(
      /queries for asleep, served failed: .*too many samples/,
    )
  })

  test('that scrapes too seldom for the window is a finding of doctor', async () => {
    const namespace = await sandbox.namespace()
    await fleet.configure(namespace, { default: '' })
    await fleet.serve(namespace, 'v', 1, { kv: 0.5 }, {}, { withRates: true })
    const [seldom, often] = await Promise.all(
      ['2s', RATE_WINDOW].map((window) => doctor(namespace, { SATURATION_WINDOW: window })),
    )
    expect(seldom.stdout).toMatch(/scrapes the model servers every 1s.*\n.*set SATURATION_WINDOW to 4s/)
    expect(often.stdout).toContain('prometheus: no findings')
  })
})
