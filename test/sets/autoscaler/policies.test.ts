import { isDeepStrictEqual } from 'node:util'
import { ConfigMap, HorizontalPodAutoscaler, Pod, StatefulSet } from 'ebbtide/kinds'
import { fixedClock, waitFor } from 'ebbtide/testing'
import { expect, test } from 'vitest'
import { LeaderWorkerSet, ScaledObject, ServiceMonitor } from '../../../functions/autoscaler/api/kinds.ts'
import { decideCycle } from '../../../functions/autoscaler/cycle/decide.ts'
import { SECTIONS } from '../../../functions/autoscaler/cycle/learning.ts'
import { readFleetMetrics } from '../../../functions/autoscaler/metrics/readings.ts'
import { vllm } from '../../../functions/autoscaler/metrics/servers/vllm.ts'
import { COMMON_SIGNALS } from '../../../functions/autoscaler/model/sample.ts'
import { policyNamed } from '../../../functions/autoscaler/policies/index.ts'
import { loadLearned } from '../../../functions/autoscaler/store/learned.ts'
import { loadDocument } from '../../../runtime/state/document.ts'
import { scrape } from '../../support/http.ts'
import { condition, useSandbox } from '../../support/sandbox.ts'
import { clusterOf } from './cluster.ts'
import { decisionOf, desired, RATE_WINDOW, useFleet } from './fleet.ts'
import { shipped } from './shipped-queries.ts'
import { configFor, PERIOD_MS, snapshotOf } from './snapshots.ts'

const sandbox = useSandbox()
const { install, reasons, addNodes, ofInstance, annotationsFor, addScaledObject } = clusterOf(sandbox)
const fleet = useFleet(sandbox, { mutualTls: true })

const TOKENS = { blocks: 4000, avgIn: 1000, avgOut: 300 }
const WITH_RATES = { withRates: true }

test('token and queueing policies size a fleet of mixed vLLM versions, over mutual TLS', async () => {
  const clock = fixedClock()
  const { namespace, va, ...operator } = await fleet.autoscale({ clock, settings: { SATURATION_WINDOW: RATE_WINDOW } })
  const model = 'org/"mixed" \\ v1.*'
  const load = { ...TOKENS, model, kv: 0.75, ttft: 0.06, itl: 0.009, hitRate: 0.5, arrival: 1, queued: 25 }
  await Promise.all([
    fleet.deploy(namespace, 'v', 2),
    fleet.declare(namespace, 'v', { modelID: model, maxReplicas: 20 }),
  ])
  await fleet.report(namespace, 'v', (index) => ({ ...load, isOld: index === 0 }), WITH_RATES)
  const read = (policy) =>
    readFleetMetrics(fleet.client, [vllm], [...COMMON_SIGNALS, ...policyNamed(policy).signals], {
      namespace,
      windowMs: 3000,
      retentionsMs: [],
    })
  const near = (value) => expect.closeTo(value, 3)
  expect((await read('token')).pods).toMatchObject(Array(2).fill({ kv: 0.75, kvTokens: 64_000, hitRate: near(0.5) }))
  expect((await read('queueing')).pods).toMatchObject(
    Array(2).fill({ itl: near(0.009), arrival: expect.closeTo(1, 0) }),
  )

  await fleet.configure(namespace, { default: 'analyzerName: saturation' })
  await operator.cycle()
  // 96,000 tokens in use and 2 × 25 × 800 in the endpoint picker, at 85 % of 51,200 a replica.
  expect(await desired(operator)).toEqual({ v: 4 })
  expect(condition(await va('v'), 'OptimizationReady').reason).toBe('OptimizationSucceeded')

  // The replicas take 9 ms between tokens, and would take about 8.2 ms if idle.
  const queueing = {
    default: '',
    mine: `model_id: '${model}'\nnamespace: ${namespace}\ntargetTTFT: 500\ntargetITL: 8.5`,
  }
  await fleet.configure(namespace, queueing, 'wva-queueing-model-config')
  await operator.cycle()
  expect(decisionOf(await va('v'))).toBeGreaterThan(4)
  await fleet.configure(
    namespace,
    { ...queueing, mine: queueing.mine.replace('ITL: 8.5', 'ITL: 100') },
    'wva-queueing-model-config',
  )
  await operator.cycle()
  // The endpoint picker's queue makes it a saturated model, whatever its targets say.
  expect(decisionOf(await va('v'))).toBeGreaterThan(2)
  await fleet.report(namespace, 'v', (index) => ({ ...load, queued: 0, isOld: index === 0 }), WITH_RATES)
  await operator.cycle()
  expect(await desired(operator)).toEqual({ v: 1 })
})

test('learned state outlasts its process, ignores repeated and overlapping ticks, and when damaged or lost costs only the learning', async () => {
  const clock = fixedClock()
  const first = await fleet.autoscale({ clock, settings: { SATURATION_WINDOW: RATE_WINDOW } })
  const { namespace, va, at } = first
  await Promise.all([
    fleet.configure(namespace, { default: 'analyzerName: saturation' }),
    fleet.serve(namespace, 'v', 2, { ...TOKENS, kv: 0.3, queue: 5 }, {}, WITH_RATES),
  ])
  await first.cycle()
  const stored = () => sandbox.kube.get(ConfigMap, at('autoscaler.learned'))
  const before = [await stored(), await va('v')]
  const settings = { SATURATION_WINDOW: RATE_WINDOW, POD_NAMESPACE: namespace, WATCH_NAMESPACE: namespace }
  const second = await fleet.autoscale({ clock, settings })
  clock.advance('1s')
  await Promise.all([first.cycle(), second.cycle()])
  expect([await stored(), await va('v')]).toEqual(before)
  await first.stop()

  await fleet.report(namespace, 'v', { ...TOKENS, kv: 0.25 }, WITH_RATES)
  const decide = async () => {
    clock.advance('30s')
    await second.cycle()
    return decisionOf(await va('v'))
  }
  // Replicas queued at 30 % of their cache, so two at 25 % are not one too many.
  expect(await decide()).toBe(2)
  expect(await reasons(namespace, 'v')).not.toContain('LearnedStateLost')
  await sandbox.kube.patch(ConfigMap, at('autoscaler.learned'), { data: { 'part.json': '{"lay' } })
  expect(await decide()).toBe(1)
  await sandbox.kube.delete(ConfigMap, at('autoscaler.learned'))
  expect(await decide()).toBe(1)
  const losses = (await sandbox.events(namespace, 'v')).filter(({ reason }) => reason === 'LearnedStateLost')
  expect(losses.map(({ message }) => /unreadable|none is stored/.exec(message)?.[0]).sort()).toEqual([
    'none is stored',
    'unreadable',
  ])
})

test('growth stops at the GPUs that other workloads leave free, with the limiter and with fair share', async () => {
  const { namespace, ...operator } = await fleet.autoscale({ settings: await addNodes('limit', { H100: 4 }) })
  const containers = [{ name: 'train', image: 'train', resources: { limits: { 'nvidia.com/gpu': '1' } } }]
  await sandbox.kube.create(Pod, { metadata: { namespace, name: 'job' }, spec: { nodeName: 'limit-h100', containers } })
  await Promise.all(
    Object.entries({ hot: 0.99, warm: 0.75 }).map(async ([name, kv]) => {
      await fleet.serve(namespace, name, 1, { ...TOKENS, kv })
      await fleet.declare(namespace, name, {}, ofInstance('limit'))
    }),
  )
  for (const policy of ['', 'analyzerName: saturation']) {
    await fleet.configure(namespace, { default: `enableLimiter: true\n${policy}` })
    await operator.cycle()
    expect(await desired(operator)).toEqual({ hot: 2, warm: 1 })
  }
  expect(await sandbox.events(namespace, 'warm')).toMatchObject([{ type: 'Warning', reason: 'ResourceConstrained' }])
  await sandbox.kube.patch(Pod, { namespace, name: 'job' }, { status: { phase: 'Succeeded' } }, 'status')
  await operator.cycle()
  expect(await desired(operator)).toEqual({ hot: 2, warm: 2 })
})

test('a LeaderWorkerSet is found though its CRD arrives late, and each group is one replica', async () => {
  const { namespace, va, at, ...operator } = await fleet.autoscale()
  await fleet.declare(namespace, 'g', { scaleTargetRef: { kind: 'LeaderWorkerSet', name: 'g' } })
  await operator.cycle()
  expect(condition(await va('g'), 'TargetResolved').reason).toBe('TargetNotFound')

  // The test does the work of LeaderWorkerSet's controller.
  await install(LeaderWorkerSet)
  const spec = { containers: [{ name: 'vllm', image: 'vllm' }] }
  const group = await sandbox.kube.create(LeaderWorkerSet, {
    metadata: at('g'),
    spec: { replicas: 1, leaderWorkerTemplate: { size: 3, workerTemplate: { spec } } },
  })
  const addPods = async (name, replicas, { apiVersion, kind, metadata }) => {
    const labels = { app: 'g', set: name }
    await sandbox.kube.create(StatefulSet, {
      metadata: {
        ...at(name),
        ownerReferences: [{ apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true }],
      },
      spec: {
        replicas,
        podManagementPolicy: 'Parallel',
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec },
      },
    })
    return waitFor('its last pod', () => sandbox.kube.get(Pod, at(`${name}-${replicas - 1}`)))
  }
  await addPods('g-0', 2, await addPods('g', 1, group))
  await sandbox.kube.patch(LeaderWorkerSet, at('g'), { status: { replicas: 1, readyReplicas: 1 } }, 'status')
  await fleet.report(namespace, 'g', { kv: 0.9 })
  operator.trigger('evaluate')
  await expect.poll(() => desired(operator)).toEqual({ g: 2 })
  expect(await scrape(operator, 'wva_desired_replicas')).toMatchObject([{ accelerator_type: 'unresolved' }])
})

test('HPAs and ScaledObjects declare variants beside VariantAutoscalings', async () => {
  await install(ScaledObject)
  const { namespace, at, ...operator } = await fleet.autoscale()
  const addHpa = (name, target, annotations) =>
    sandbox.kube.create(HorizontalPodAutoscaler, {
      metadata: { ...at(name), annotations },
      spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: target }, maxReplicas: 5 },
    })
  const serve = (name, replicas, kv) =>
    fleet.deploy(namespace, name, replicas).then(() => fleet.report(namespace, name, { kv }))
  await Promise.all([serve('hpa', 1, 0.9), serve('keda', 2, 0.1), fleet.serve(namespace, 'va', 1, { kv: 0.5 })])
  await Promise.all([
    addHpa('hpa', 'hpa', annotationsFor('hpa')),
    addHpa('shadowed', 'va', annotationsFor('va')),
    addHpa('bad', 'elsewhere', { 'llm-d.ai/managed': 'true' }),
    addScaledObject(at('keda')),
  ])
  await operator.cycle()
  expect(await desired(operator)).toEqual({ hpa: 2, keda: 1, va: 1 })
  expect([await reasons(namespace, 'hpa'), await reasons(namespace, 'bad')]).toEqual([
    ['ScaledUp'],
    ['InvalidConfiguration'],
  ])

  await sandbox.kube.delete(HorizontalPodAutoscaler, at('hpa'))
  await operator.cycle()
  expect(await desired(operator)).toEqual({ keda: 1, va: 1 })
  expect((await sandbox.kube.get(ConfigMap, at('autoscaler.decisions'))).data['part.json']).not.toContain('/hpa')
})

test('the examples are accepted, and each declares a variant', async () => {
  await install(ScaledObject)
  const { namespace, at, ...operator } = await fleet.autoscale()
  const examples = ['hpa', 'keda'].flatMap((name) => shipped(`examples/autoscaler/${name}.yaml`))
  await sandbox.apply(...examples.map((each) => ({ ...each, metadata: { ...each.metadata, namespace } })))
  await Promise.all(['llama-l4', 'llama-h100'].map((name) => fleet.deploy(namespace, name, 1)))
  await expect.poll(() => desired(operator)).toEqual({ 'llama-l4': 1, 'llama-h100': 1 })
})

test('10,000 variants are decided from stored state exactly as from memory', async () => {
  const place = { namespace: await sandbox.namespace(), name: 'learned' }
  const load = () =>
    loadLearned(
      { state: (format) => loadDocument(sandbox.plane.kube, place, format), log: console, now: () => new Date(0) },
      SECTIONS,
      { interval: 30_000, timeZone: 'UTC' },
    )
  const cycleAt = (now, memory, usage) => {
    const given = Array.from({ length: 10_000 }, (_, index) => ({
      ...{ name: `v${index}`, modelID: `m${index >> 1}` },
      loads: Array(2).fill({ ...TOKENS, kvTokens: 64_000 + index, ...usage }),
    }))
    return decideCycle(snapshotOf(given, { config: configFor('token'), memory, now }))
  }
  const fresh = await load()
  const { memory } = cycleAt(0, fresh.memory, { kv: 0.3, queue: 5 })
  await fresh.save(memory)
  expect((await sandbox.kube.list(ConfigMap, { namespace: place.namespace })).length).toBeGreaterThan(3)

  const calm = { kv: 0.25, queue: 0 }
  const fromStore = cycleAt(PERIOD_MS, (await load()).memory, calm)
  expect(isDeepStrictEqual(fromStore, cycleAt(PERIOD_MS, memory, calm))).toBe(true)
  expect(new Set([...fromStore.outcomes.values()].map(({ replicas }) => replicas))).toEqual(new Set([2]))
})

test('deleting the ServiceMonitor is warned of', async () => {
  await install(ServiceMonitor)
  const { namespace, at } = await fleet.autoscale()
  const ref = at('workload-variant-autoscaler-controller-manager-metrics-monitor')
  await sandbox.kube.create(ServiceMonitor, {
    metadata: { ...ref, finalizers: ['example.com/keep'] },
    spec: { selector: {}, endpoints: [] },
  })
  await sandbox.kube.delete(ServiceMonitor, ref)
  await expect.poll(() => reasons(namespace, ref.name)).toEqual(['ServiceMonitorDeleted'])

  const own = at('autoscaler-bridge')
  await sandbox.kube.create(ServiceMonitor, { metadata: own, spec: { selector: {}, endpoints: [] } })
  await expect
    .poll(async () => JSON.stringify(await sandbox.kube.get(ConfigMap, at('autoscaler.monitors'))))
    .toContain(own.name)
  await sandbox.kube.delete(ServiceMonitor, own)
  await expect.poll(() => reasons(namespace, own.name)).toEqual(['ServiceMonitorDeleted'])
})
