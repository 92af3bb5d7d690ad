/* init, history and doctor on ModelAutoscalers, and an installation that has none. */
import { kind } from 'ebbtide'
import { Deployment, HorizontalPodAutoscaler, Role, Service } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import { describe, expect, test } from 'vitest'
import { parseAllDocuments } from 'yaml'
import { ScaledObject } from '../../../functions/autoscaler/api/kinds.ts'
import { ModelAutoscaler } from '../../../functions/autoscaler/api/model-autoscaler.ts'
import { VariantAutoscaling } from '../../../functions/autoscaler/api/variant-autoscaling.ts'
import { ZERO_MAP_NAME } from '../../../functions/autoscaler/config/scale-to-zero.ts'
import autoscaler from '../../../functions/autoscaler/index.ts'
import { PodMonitor, Prometheus, ServiceMonitor } from '../../../functions/autoscaler/tools/init/context.ts'
import { ebbtide } from '../../support/cli.ts'
import { useSandbox } from '../../support/sandbox.ts'
import { clusterOf } from './cluster.ts'
import { define } from './fakes.ts'
import { crds, decisionOf, useFleet } from './fleet.ts'
import { FULL, LIGHT, modelsIn } from './models.ts'

const sandbox = useSandbox()
const fleet = useFleet(sandbox)
const { autoscale } = modelsIn(sandbox, fleet)
const { install } = clusterOf(sandbox)

describe('init', () => {
  /** What it prints, once the API server has taken each ModelAutoscaler. */
  async function init(argument, env = {}) {
    const result = await ebbtide(['autoscaler', 'init', argument], { KUBECONFIG: sandbox.kubeconfig, ...env })
    const objects = parseAllDocuments(result.stdout, { version: '1.1' }).flatMap((each) => each.toJS() ?? [])
    for (const object of objects.filter((each) => each.kind === 'ModelAutoscaler'))
      await sandbox.kube.create(ModelAutoscaler, object, { dryRun: true })
    return { ...result, objects }
  }
  const GUESSED = { timeToFirstToken: '2s', attainment: 0.95 }

  test('finds the model servers, and says how to scrape them where there are no PodMonitors', async () => {
    const namespace = await sandbox.namespace()
    await fleet.deploy(namespace, 'no', 3)
    await fleet.deploy(namespace, 'web', 0, {}, { container: { name: 'web', image: 'nginx' } })
    const { objects, stdout, code } = await init(`${namespace}/`)
    expect([code, objects]).toMatchObject([0, [{ metadata: { namespace, name: 'no' } }]])
    expect(objects[0].spec).toEqual({ objective: GUESSED, variants: [{ name: 'no', maxReplicas: 6 }] })
    expect(stdout).toContain('scrape /metrics on port 8000')
    expect((await init(`${namespace}/web`)).stdout).toContain('web is taken to run vllm')
    expect(await init(`${namespace}/nothing`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no workload'),
    })
    await fleet.deploy(await sandbox.namespace(), 'no', 0)
    expect(await init('no')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`${namespace}/deployment/no or`),
    })
  })

  test('adds a PodMonitor only for Pods that are not scraped', async () => {
    for (const each of [PodMonitor, ServiceMonitor, Prometheus]) await define(sandbox, each)
    const namespace = await sandbox.namespace()
    const at = (name) => ({ namespace, name })
    const sglang = {
      image: 'lmsysorg/sglang',
      args: ['--port', '9000'],
      ports: [{ name: 'http', containerPort: 9000 }],
    }
    await Promise.all([
      fleet.deploy(namespace, 'named', 1, undefined, { container: sglang }),
      ...['bare', 'seen', 'behind'].map((name) => fleet.deploy(namespace, name, 1)),
      sandbox.kube.create(Prometheus, {
        metadata: at('main'),
        spec: { podMonitorSelector: { matchLabels: { release: 'kps' } } },
      }),
      sandbox.kube.create(ServiceMonitor, {
        metadata: at('all'),
        spec: { selector: { matchLabels: { scrape: 'yes' } } },
      }),
      sandbox.kube.create(Service, {
        metadata: { ...at('behind'), labels: { scrape: 'yes' } },
        spec: { clusterIP: 'None', selector: { app: 'behind' } },
      }),
    ])
    await fleet.report(namespace, 'seen', LIGHT)
    const monitors = async (env) =>
      (await init(`${namespace}/`, env)).objects.filter((each) => each.kind === 'PodMonitor')
    const names = (all) => all.map(({ metadata }) => metadata.name)
    expect(names(await monitors(fleet.settings))).toEqual(['bare', 'behind', 'named'])
    const printed = await monitors()
    expect(names(printed)).toEqual(['bare', 'named', 'seen'])
    expect(printed[1]).toMatchObject({
      metadata: { labels: { release: 'kps' } },
      spec: { selector: { matchLabels: { app: 'named' } }, podMetricsEndpoints: [{ port: 'http', interval: '15s' }] },
    })
    expect(printed[0].spec.podMetricsEndpoints[0].relabelings[0].replacement).toBe('$1:8000')
    for (const monitor of printed) await sandbox.kube.create(PodMonitor, monitor)
    expect(await monitors()).toEqual([])
  })

  test('converts VariantAutoscalings, an HPA and a ScaledObject, each into a shadow', async () => {
    await install(ScaledObject)
    const namespace = await sandbox.namespace()
    const at = (name) => ({ namespace, name })
    const modelID = 'meta-llama/Llama-3.1-8B'
    const cron = { timezone: 'Asia/Tokyo', start: '0 8 * * 1-5', end: '0 18 * * 1-5', desiredReplicas: '4' }
    await Promise.all([
      ...['l4', 'h100', 'by-hpa', 'by-keda'].map((name) => fleet.deploy(namespace, name, 0)),
      fleet.declare(namespace, 'l4', { modelID, minReplicas: 0, variantCost: '0.8' }),
      fleet.declare(namespace, 'h100', { modelID, minReplicas: 0, maxReplicas: 3, variantCost: '6' }),
      fleet.configure(namespace, {
        default: 'policy: forecast\ntimeToFirstToken: 500ms\nattainment: 0.99\npriority: 3',
      }),
      fleet.configure(namespace, { default: 'enable_scale_to_zero: true\nretention_period: 15m' }, ZERO_MAP_NAME),
      sandbox.kube.create(HorizontalPodAutoscaler, {
        metadata: at('old'),
        spec: {
          scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'by-hpa' },
          minReplicas: 2,
          maxReplicas: 7,
        },
      }),
      sandbox.kube.create(ScaledObject, {
        metadata: at('by-keda'),
        spec: {
          scaleTargetRef: { name: 'by-keda' },
          maxReplicaCount: 9,
          cooldownPeriod: 120,
          triggers: [{ type: 'cron', metadata: cron }],
        },
      }),
    ])
    const specOf = async (name) => (await init(`${namespace}/${name}`)).objects[0].spec
    expect(await specOf('hpa/old')).toEqual({
      mode: 'Shadow',
      objective: GUESSED,
      variants: [{ name: 'by-hpa', minReplicas: 2, maxReplicas: 7 }],
    })
    expect(await specOf('by-keda')).toEqual({
      ...{
        mode: 'Shadow',
        objective: GUESSED,
        variants: [{ name: 'by-keda', maxReplicas: 9 }],
        scaleToZero: { after: '2m' },
      },
      schedules: [
        {
          ...{
            name: 'cron-1',
            timeZone: 'Asia/Tokyo',
            days: ['Mon', 'Tue', 'Wed', 'Thu', 'Fri'],
            start: '08:00',
            end: '18:00',
          },
          variants: [{ name: 'by-keda', minReplicas: 4 }],
        },
      ],
    })
    const { objects, stdout } = await init(`${namespace}/l4`)
    expect(objects[0].metadata.name).toBe('llama-3-1-8b')
    expect(objects[0].spec).toEqual({
      ...{ mode: 'Shadow', objective: { timeToFirstToken: '500ms', attainment: 0.99 }, priority: 3 },
      variants: [
        { name: 'h100', maxReplicas: 3, cost: 6 },
        { name: 'l4', maxReplicas: 5, cost: 0.8 },
      ],
      ...{ scaleToZero: { after: '15m' }, modelName: modelID },
    })
    expect(stdout).toContain('beside VariantAutoscaling h100 and VariantAutoscaling l4')
    await sandbox.kube.create(ModelAutoscaler, objects[0])
    expect(await init(`${namespace}/l4`)).toMatchObject({ objects: [], stderr: expect.stringContaining('already') })
  })
})

test('doctor has nothing against a scaler that is shadowed, and history lists the decisions with their units', async () => {
  const run = await autoscale()
  await Promise.all([
    run.serve('l4', 1, FULL),
    run.addHpa('l4'),
    fleet.prometheus.scrape(run.urls.metrics, { namespace: 'system' }),
  ])
  const variants = [{ name: 'l4', maxReplicas: 2 }]
  await run.declare('chat', { mode: 'Shadow', variants })
  const cli = (...args) => ebbtide(['autoscaler', ...args], run.env)
  const wiring = async () =>
    JSON.parse((await cli('doctor', '--json')).stdout).findings.filter(({ check }) => check === 'hpa')
  await expect.poll(wiring).toEqual([])
  await run.declare('chat', { variants })
  expect(await wiring()).toMatchObject([
    { check: 'hpa', problem: 'l4 is left alone, as HorizontalPodAutoscaler l4 scales it' },
  ])
  await sandbox.kube.delete(HorizontalPodAutoscaler, run.at('l4'))
  await run.cycle()

  // It needs no Prometheus.
  const { KUBECONFIG, POD_NAMESPACE } = run.env
  const history = (...args) => ebbtide(['autoscaler', 'history', ...args], { KUBECONFIG, POD_NAMESPACE })
  const { stdout } = await history('chat')
  expect(stdout).toMatch(
    /Shadow +l4 +1 → 2 +Up.*\n +arriving 2 requests\/s, .* one replica 2 requests\/s, waiting 20 requests, attainment 0.0 %/,
  )
  const { decisions, units } = JSON.parse((await history(`${run.namespace}/chat`, '--json')).stdout)
  expect(decisions.filter(({ from, to }) => from !== to)).toMatchObject([
    { mode: 'Shadow', from: 1, to: 2 },
    { mode: 'Active', from: 1, to: 2 },
  ])
  expect(Object.keys(decisions[0].figures).filter((name) => !units[name])).toEqual([])
  expect(await history('nothing')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no ModelAutoscaler nothing'),
  })
  const elsewhere = await ebbtide(['autoscaler', 'history', 'chat', '--namespace=default'], { KUBECONFIG })
  expect(elsewhere).toMatchObject({ code: 1, stderr: expect.stringContaining("give the autoscaler's --namespace") })
})

// Last, as it takes the CRD away.
test('with neither the CRD nor the permission it goes on as before; with the CRD alone it says so, and shrinks nothing', async () => {
  const Crd = kind()('apiextensions.k8s.io/v1', 'CustomResourceDefinition', { scope: 'Cluster' })
  const namespace = await sandbox.namespace()
  const settings = { ...fleet.settings, POD_NAMESPACE: namespace, WATCH_NAMESPACE: namespace, DIRECT_ACTUATION: 'true' }
  const installed = await sandbox.install(autoscaler, { crds, settings })
  const isOurs = (rule) => rule.apiGroups.includes('autoscaling.ebbtide.dev')
  for (const { metadata, rules } of await sandbox.kube.list(Role, { namespace }))
    await sandbox.kube.patch(Role, metadata, { rules: rules.filter((rule) => !isOurs(rule)) })
  const { metadata, spec } = await sandbox.kube.get(Crd, { name: 'modelautoscalers.autoscaling.ebbtide.dev' })
  await sandbox.kube.delete(Crd, metadata)
  await waitFor('the CRD to go', async () => !(await sandbox.kube.get(Crd, metadata)))

  await Promise.all([
    fleet.serve(namespace, 'v', 3, { kv: 0.05 }),
    fleet.configure(namespace, { default: 'kvCacheThreshold: 0.8' }),
  ])
  const functions = await sandbox.start(['serve', 'autoscaler'], installed.functions)
  const bridge = await sandbox.start(['bridge', 'autoscaler', `--sink=${functions.urls.functions}`], installed.bridge)
  await expect.poll(async () => (await fetch(`${bridge.urls.health}/readyz`)).status).toBe(200)
  const cycle = () => ebbtide(['invoke', 'autoscaler/evaluate'], installed.functions)
  expect(await cycle()).toMatchObject({ code: 0 })
  expect((await sandbox.kube.get(Deployment, { namespace, name: 'v' })).spec.replicas).toBe(2)

  await sandbox.kube.create(Crd, { metadata: { name: metadata.name }, spec })
  const doctor = async () => (await ebbtide(['autoscaler', 'doctor'], installed.functions)).stdout
  await expect.poll(doctor).toContain('ModelAutoscalers: they could not be listed')
  await expect.poll(async () => (await fetch(`${bridge.urls.health}/readyz`)).status).toBe(503)
  await fleet.serve(namespace, 'v', 2, { kv: 0.05 })
  expect(await cycle()).toMatchObject({ code: 0, stderr: expect.stringContaining('could not read modelautoscalers') })
  expect(decisionOf(await sandbox.kube.get(VariantAutoscaling, { namespace, name: 'v' }))).toBe(2)
})
