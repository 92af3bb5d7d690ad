/* The ModelAutoscaler on a real API server, Deployment controller and Prometheus. */
import { ConfigMap, Deployment, HorizontalPodAutoscaler, Pod } from 'ebbtide/kinds'
import { fixedClock, waitFor } from 'ebbtide/testing'
import { describe, expect, onTestFinished, test } from 'vitest'
import { InferencePool } from '../../../functions/autoscaler/api/kinds.ts'
import { ModelAutoscaler } from '../../../functions/autoscaler/api/model-autoscaler.ts'
import { VariantAutoscaling } from '../../../functions/autoscaler/api/variant-autoscaling.ts'
import { startProgram, temporaryDirectory } from '../../support/cli.ts'
import { eventSink } from '../../support/event-sink.ts'
import { findKubectl } from '../../support/helm.ts'
import { scrape } from '../../support/http.ts'
import { condition, useSandbox } from '../../support/sandbox.ts'
import { clusterOf } from './cluster.ts'
import { startPicker } from './fakes.ts'
import { desired, useFleet } from './fleet.ts'
import { FULL, LIGHT, modelsIn, OBJECTIVE } from './models.ts'

const sandbox = useSandbox()
const fleet = useFleet(sandbox)
const { autoscale } = modelsIn(sandbox, fleet)
const { install, reasons, addNodes, ofInstance } = clusterOf(sandbox)

async function kubectl(args) {
  const result = await startProgram(await findKubectl(), [
    `--kubeconfig=${sandbox.kubeconfig}`,
    `--cache-dir=${await temporaryDirectory()}`,
    ...args,
  ]).done
  expect(result).toMatchObject({ code: 0 })
  return result
}

const variants = [{ name: 'l4', maxReplicas: 4 }]
const office = { name: 'office', timeZone: 'Europe/Paris', start: '08:00', end: '18:00' }

describe('the CRD', () => {
  const scheduled = (more, bounds = { minReplicas: 2 }) => ({
    schedules: [{ ...office, variants: [{ name: 'l4', ...bounds }], ...more }],
  })
  const create = (spec) =>
    sandbox.kube.create(
      ModelAutoscaler,
      { metadata: { namespace: 'default', name: 'chat' }, spec: { objective: OBJECTIVE, variants, ...spec } },
      { dryRun: true },
    )

  test.each([
    [{ objective: { timeToFirstToken: '2' } }, 'must be a duration from 1ms to 1h, such as 2s'],
    [{ objective: { timeToFirstToken: '0s' } }, 'must be a duration from 1ms'],
    [{ objective: { timeToFirstToken: '2 seconds' } }, 'such as 2s'],
    [{ objective: { ...OBJECTIVE, attainment: 95 } }, 'must be a share above 0 and below 1, such as 0.95'],
    [{ objective: { ...OBJECTIVE, attainment: 1 } }, 'below 1'],
    [{ objective: undefined }, 'spec.objective: Required value'],
    [{ mode: 'shadow' }, '"Active", "Shadow", "Paused"'],
    [{ variants: [] }, 'at least 1'],
    [{ variants: [{ name: 'l4' }] }, 'maxReplicas: Required value'],
    [{ variants: [{ name: 'deployment/l4', maxReplicas: 1 }] }, 'must be the name of a workload in this namespace'],
    [{ variants: [{ name: 'l4', kind: 'deployment', maxReplicas: 1 }] }, 'such as Deployment'],
    [{ variants: [{ name: 'l4', minReplicas: 3, maxReplicas: 2 }] }, 'minReplicas must not be above maxReplicas'],
    [{ variants: [...variants, ...variants] }, 'Duplicate value'],
    [{ variants: [...variants, { name: 'h100', maxReplicas: 1, cost: 4 }] }, 'give every variant a cost or none'],
    [{ variants: [{ ...variants[0], pin: { replicas: 1, until: 'tomorrow' } }] }, 'date-time'],
    [{ variants: [{ ...variants[0], minReplicas: 1 }], scaleToZero: {} }, 'scaleToZero needs minReplicas 0'],
    [{ scaleDownDelay: '2h' }, 'from 0s to 1h'],
    [scheduled({ timeZone: 'Europe/Parris' }), 'must be a time zone, such as Europe/Paris'],
    [scheduled({ timeZone: '+01:00' }), 'must be a time zone'],
    [scheduled({ start: '8am' }), 'must be a time of day, such as "08:30"'],
    [scheduled({ end: '08:00' }), 'start and end must differ'],
    [scheduled({ days: ['Monday'] }), '"Mon", "Tue"'],
    [scheduled({}, {}), 'give minReplicas, maxReplicas or both'],
    [scheduled({}, { minReplicas: 5 }), 'give both in the schedule'],
    [scheduled({}, { name: 'a100', minReplicas: 1 }), 'names a variant that is not in spec.variants'],
  ])('refuses %j', (spec, message) => expect(create(spec)).rejects.toThrow(message))

  test('fills in the defaults, and takes every field', async () => {
    expect((await create({})).spec).toEqual({
      objective: { timeToFirstToken: '2s', attainment: 0.95 },
      variants: [{ name: 'l4', kind: 'Deployment', minReplicas: 0, maxReplicas: 4 }],
      ...{ mode: 'Active', actuation: 'Direct', priority: 1 },
    })
    const whole = {
      objective: { timeToFirstToken: '1.5s', timeBetweenTokens: '50ms', attainment: 0.99 },
      variants: [
        { ...variants[0], cost: 0.8, role: 'decode', pin: { replicas: 9, until: '2030-01-01T08:00:00+01:00' } },
      ],
      ...scheduled({ days: ['Mon'], timeZone: 'UTC', start: '8:00', end: '24:00' }, { maxReplicas: 0 }),
      ...{ scaleToZero: {}, scaleDownDelay: '0s', maxGPUs: 8, priority: 10, modelName: 'org/chat' },
    }
    expect((await create(whole)).spec).toMatchObject({ ...whole, scaleToZero: { after: '10m' } })
  })
})

test('one object scales a model, and kubectl shows it and waits for it', async () => {
  const sink = await eventSink()
  const run = await autoscale({ settings: { K_SINK: sink.url } })
  await run.serve('l4', 1, FULL)
  await run.declare('chat', { variants: [{ name: 'l4', maxReplicas: 2, cost: 0.8 }] })
  expect(await run.replicas('l4')).toBe(2)
  await kubectl(['wait', '-n', run.namespace, 'modelautoscaler/chat', '--for=condition=Ready'])
  await run.serve('l4', 2, FULL)
  await run.cycle()

  const { stdout } = await kubectl(['get', '-n', run.namespace, 'modelautoscalers'])
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => line.split(/\s+/).slice(0, -1)),
  ).toEqual([
    ['NAME', 'MODE', 'READY', 'REPLICAS', 'DESIRED', 'ATTAINMENT', 'COST/HOUR', 'REASON'],
    ['chat', 'Active', 'True', '2', '2', '0', '1.6', 'AtMaximum'],
  ])
  expect((await run.model('chat')).status).toMatchObject({ readyReplicas: 2, modelNames: ['org/chat'] })
  expect(await desired(run)).toEqual({ l4: 2 })
  const series = { namespace: run.namespace, autoscaler: 'chat' }
  expect(await scrape(run, 'model_autoscaler_hold')).toEqual([
    { ...series, variant_name: 'l4', reason: 'AtMaximum', value: 1 },
  ])
  expect(await scrape(run, 'model_autoscaler_cost_per_hour')).toMatchObject([{ value: 1.6 }])
  const [[demand], [capacity]] = await Promise.all(
    ['demand', 'capacity'].map((name) => scrape(run, `model_autoscaler_${name}_requests_per_second`)),
  )
  expect(capacity.value).toBeCloseTo(4, 0)
  expect(demand.value).toBeGreaterThan(capacity.value)
  expect(await scrape(run, 'wva_kv_cache_tokens_capacity')).toMatchObject([{ model_name: 'org/chat', value: 3200 }])
  expect(await scrape(run, 'wva_required_capacity')).toMatchObject([{ unit: 'binary', value: 1 }])
  await expect
    .poll(() => sink.events.map(({ data }) => data))
    .toMatchObject([{ variant: 'l4', model: 'org/chat', to: 2 }])
  // Gauges that move with every cycle are not stored.
  await expect
    .poll(async () => [...(await sandbox.savedGauges(run.namespace, 'autoscaler')).keys()])
    .toContain(`model ${run.namespace}/chat`)
  expect(JSON.stringify([...(await sandbox.savedGauges(run.namespace, 'autoscaler'))])).not.toContain('per_second')
})

test('a steady model costs no writes, and its history goes with it', async () => {
  const run = await autoscale()
  await run.serve('l4', 1, LIGHT)
  await run.declare('chat', { variants })
  await run.cycle()
  const before = await run.model('chat')
  await run.cycle()
  expect((await run.model('chat')).metadata.resourceVersion).toBe(before.metadata.resourceVersion)

  const histories = async () =>
    (await sandbox.kube.list(ConfigMap, { namespace: run.namespace })).filter(({ metadata }) =>
      metadata.name.includes('history'),
    )
  expect(await histories()).toHaveLength(1)
  expect(before.metadata.finalizers).toBeUndefined()
  await sandbox.kube.delete(ModelAutoscaler, run.at('chat'))
  await expect.poll(histories).toEqual([])
  expect(await (await fetch(`${run.urls.metrics}/metrics`)).text()).not.toContain(`namespace="${run.namespace}"`)
})

test('a missing workload and missing metrics each say so, and a model at zero gets its first replica', async () => {
  const run = await autoscale()
  await run.declare('chat', { variants })
  expect(condition(await run.model('chat'))).toMatchObject({ status: 'False', reason: 'TargetNotFound' })
  await fleet.deploy(run.namespace, 'l4', 0)
  await run.cycle()
  expect(await run.replicas('l4')).toBe(1)
  await fleet.deploy(run.namespace, 'l4', 1)
  await run.cycle()
  expect(condition(await run.model('chat'))).toMatchObject({
    status: 'False',
    reason: 'MetricsMissing',
    message: expect.stringContaining('Check that its pods are scraped'),
  })
})

describe('another scaler', () => {
  test('is shadowed with no write to its workload, and handed over from once it has gone', async () => {
    const sink = await eventSink()
    const run = await autoscale({ settings: { K_SINK: sink.url } })
    await Promise.all([run.serve('l4', 1, FULL), run.addHpa('l4')])
    const { generation } = (await sandbox.kube.get(Deployment, run.at('l4'))).metadata
    for (const [mode, ready] of [
      ['Shadow', 'Shadowing'],
      ['Active', 'AnotherScaler'],
    ]) {
      await run.declare('chat', { mode, variants })
      await run.cycle()
      const model = await run.model('chat')
      expect(condition(model).reason).toBe(ready)
      expect(model.status).toMatchObject({ mode: 'Shadow', replicas: 1, desiredReplicas: 2 })
      expect(await desired(run)).toEqual({})
      expect(await scrape(run, 'model_autoscaler_desired_replicas')).toMatchObject([{ value: 2 }])
    }
    expect(condition(await run.model('chat')).message).toBe('l4 is left alone, as HorizontalPodAutoscaler l4 scales it')
    expect((await sandbox.kube.get(Deployment, run.at('l4'))).metadata.generation).toBe(generation)
    expect([await reasons(run.namespace, 'chat'), sink.events]).toEqual([['WouldScale'], []])

    await sandbox.kube.delete(HorizontalPodAutoscaler, run.at('l4'))
    await run.cycle()
    expect(await run.replicas('l4')).toBeGreaterThan(1)
    expect(condition(await run.model('chat'))).toMatchObject({ status: 'True', reason: 'Scaling' })
  })

  test('that is a VariantAutoscaling goes on as if it were not shadowed', async () => {
    const run = await autoscale({ settings: { DIRECT_ACTUATION: 'true' } })
    await Promise.all([run.serve('l4', 1, FULL), fleet.configure(run.namespace, { default: 'kvCacheThreshold: 0.8' })])
    await fleet.declare(run.namespace, 'l4', { modelID: FULL.model })
    await run.declare('chat', { mode: 'Shadow', variants: [{ name: 'l4', maxReplicas: 8, pin: { replicas: 7 } }] })
    expect(await run.replicas('l4')).toBe(2)
    expect(condition(await sandbox.kube.get(VariantAutoscaling, run.at('l4')), 'OptimizationReady').status).toBe('True')
    expect(await scrape(run, 'wva_desired_replicas')).toMatchObject([{ value: 2 }])
    expect((await run.model('chat')).status.desiredReplicas).toBe(7)
  })

  test('that has one variant leaves the others to be scaled, and the older of two ModelAutoscalers wins', async () => {
    const run = await autoscale()
    await Promise.all([run.serve('l4', 1, FULL), run.serve('h100', 1, FULL), run.addHpa('l4')])
    await run.declare('chat', { variants: [...variants, { name: 'h100', maxReplicas: 2 }] })
    await run.declare('later', { variants: [{ name: 'h100', maxReplicas: 9, pin: { replicas: 9 } }] })
    expect([await run.replicas('l4'), await run.replicas('h100')]).toEqual([1, 2])
    expect(await desired(run)).toEqual({ h100: 2 })
    expect(condition(await run.model('later')).message).toContain('ModelAutoscaler chat scales it')
  })

  test('that only shows by undoing decisions is given way to, until the spec changes', async () => {
    const run = await autoscale()
    await run.serve('l4', 1, LIGHT)
    const pinned = (replicas) => ({ variants: [{ ...variants[0], pin: { replicas } }] })
    await run.declare('chat', pinned(2))
    const seen = []
    for (let undone = 0; undone < 4; undone++) {
      await run.scale('l4', 1)
      await run.cycle()
      seen.push(await run.replicas('l4'))
    }
    expect(seen).toEqual([2, 2, 2, 1])
    expect(condition(await run.model('chat'))).toMatchObject({
      reason: 'AnotherScaler',
      message: expect.stringContaining('GitOps'),
    })
    await run.declare('chat', pinned(3))
    expect(await run.replicas('l4')).toBe(3)
  })
})

test('a pause keeps the workload and the gauges, and leaves a change by hand', async () => {
  const run = await autoscale()
  await run.serve('l4', 2, FULL)
  await run.declare('chat', { mode: 'Paused', variants })
  expect([await run.replicas('l4'), await desired(run)]).toEqual([2, { l4: 2 }])
  expect(await scrape(run, 'model_autoscaler_demand_requests_per_second')).toHaveLength(1)
  await run.scale('l4', 6)
  await run.cycle()
  expect([await run.replicas('l4'), await desired(run)]).toEqual([6, { l4: 6 }])
  expect((await run.model('chat')).status).toMatchObject({ mode: 'Paused', reason: 'Paused' })
  await run.declare('chat', { variants })
  expect(await run.replicas('l4')).toBe(4)
})

test('under GaugesOnly it writes to no workload, even one at zero, and a pause freezes the gauge', async () => {
  const run = await autoscale()
  await Promise.all([run.serve('l4', 1, FULL), fleet.deploy(run.namespace, 'cold', 0), run.addHpa('l4')])
  await run.declare('chat', { actuation: 'GaugesOnly', variants: [{ name: 'l4', maxReplicas: 2 }] })
  await run.declare('cold', { actuation: 'GaugesOnly', variants: [{ name: 'cold', maxReplicas: 2 }] })
  expect([await run.replicas('l4'), await run.replicas('cold'), await desired(run)]).toEqual([1, 0, { l4: 2, cold: 1 }])
  await run.declare('chat', { mode: 'Paused', actuation: 'GaugesOnly', variants })
  await run.scale('l4', 3)
  await run.cycle()
  expect(await desired(run)).toEqual({ l4: 1, cold: 1 })
})

test('with no tick at all, a schedule starts a model at zero early and ends on time, and a pin ends', async () => {
  const clock = fixedClock('2030-07-01T05:30:00Z')
  const run = await autoscale({ clock })
  await Promise.all(['l4', 'pinned'].map((name) => fleet.deploy(run.namespace, name, 0)))
  const night = { ...office, name: 'night', start: '18:00', end: '08:00', variants: [{ name: 'l4', maxReplicas: 0 }] }
  await run.declare('chat', {
    scaleToZero: {},
    variants: [{ ...variants[0], startupTime: '8m' }],
    schedules: [{ ...office, days: ['Mon'], variants: [{ name: 'l4', minReplicas: 3 }] }, night],
  })
  await run.declare('other', {
    variants: [{ name: 'pinned', maxReplicas: 1, pin: { replicas: 3, until: '2030-07-01T05:50:00Z' } }],
  })
  const after = async (time) => {
    clock.advance(time)
    await run.settled()
    return [await run.replicas('l4'), await run.replicas('pinned')]
  }
  // It is 07:30 in Paris, and 8 minutes of loading ask for a lead of 11.
  expect(await after('18m')).toEqual([0, 3])
  expect(await after('1m')).toEqual([3, 3])
  expect((await run.model('chat')).status.variants[0].message).toBe('At least 3, for the schedule office')
  expect(await after('1m')).toEqual([3, 1])
  expect(await after('10h9m')).toEqual([3, 1])
  expect(await after('1m')).toEqual([0, 1])
})

test('an idle model goes to zero and a request starts it, with no name declared', async () => {
  const run = await autoscale({ settings: { SCALE_FROM_ZERO_REFRESH_INTERVAL: '1s' } })
  await install(InferencePool)
  const picker = await startPicker(sandbox, { ...run.at('pool'), selector: { app: 'l4' } })
  onTestFinished(picker.close)
  await waitFor('the fake kubelet', async () => (await sandbox.kube.get(Pod, run.at('pool'))).status.podIP)
  await picker.open()
  await Promise.all([
    run.serve('l4', 1, { model: 'org/idle', kv: 0, finished: 0 }),
    run.serve('used', 1, { ...LIGHT, kv: 0 }),
  ])
  for (const name of ['used', 'l4'])
    await run.declare(name, { scaleToZero: { after: '3s' }, variants: [{ name, maxReplicas: 2 }] })
  await waitFor('zero', async () => {
    run.trigger('evaluate')
    return (await run.replicas('l4')) === 0
  })
  expect(await run.replicas('used')).toBe(1)
  expect(condition(await run.model('used'), 'CanScaleFromZero').status).toBe('False')

  picker.queued.add('org/idle')
  await expect.poll(() => run.replicas('l4')).toBe(1)
  await expect.poll(() => desired(run)).toMatchObject({ l4: 1 })
})

test('the last free GPU goes to the model with the higher priority, and the gauges show the pool', async () => {
  const settings = await addNodes('priorities', { H100: 3 })
  const run = await autoscale({ settings: { ...settings, LIMIT_TO_FREE_GPUS: 'true' } })
  await Promise.all(['a', 'b'].map((name) => run.serve(name, 1, FULL)))
  const declare = (name, spec) =>
    sandbox.kube.apply(ModelAutoscaler, {
      metadata: { ...run.at(name), ...ofInstance('priorities') },
      spec: { objective: OBJECTIVE, variants: [{ name, maxReplicas: 4 }], ...spec },
    })
  // Both are to be in one cycle.
  const annotations = { 'ebbtide.dev/suspend': 'true' }
  await sandbox.kube.apply(ConfigMap, {
    metadata: { ...run.at('autoscaler-priorities.schedule.evaluate'), annotations },
  })
  await Promise.all([declare('a', {}), declare('b', { priority: 10 })])
  await run.settled()
  expect((await run.model('a')).status.observedGeneration, 'no cycle while they are suspended').toBeUndefined()
  await run.cycle()
  expect([await run.replicas('a'), await run.replicas('b')]).toEqual([1, 2])
  expect(condition(await run.model('a'), 'ScalingLimited').reason).toBe('ShortOfGpus')
  expect(await scrape(run, 'wva_available_gpus')).toMatchObject([{ accelerator_type: 'NVIDIA-H100', value: 3 }])
  expect(await scrape(run, 'wva_gpu_discovery_up')).toMatchObject([{ value: 1 }])
  expect(await scrape(run, 'wva_decisions_limited_total')).toContainEqual(
    expect.objectContaining({ variant_name: 'a', value: 1 }),
  )
})
