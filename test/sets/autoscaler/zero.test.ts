import { readFile, writeFile } from 'node:fs/promises'
import { Deployment, Pod } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import { expect, onTestFinished, test } from 'vitest'
import {
  AlphaInferencePool,
  InferencePool,
  LeaderWorkerSet,
  ScaledObject,
} from '../../../functions/autoscaler/api/kinds.ts'
import { ZERO_MAP_NAME } from '../../../functions/autoscaler/config/scale-to-zero.ts'
import { temporaryDirectory } from '../../support/cli.ts'
import { eventSink } from '../../support/event-sink.ts'
import { scrape } from '../../support/http.ts'
import { condition, useSandbox } from '../../support/sandbox.ts'
import { clusterOf } from './cluster.ts'
import { startPicker } from './fakes.ts'
import { desired, useFleet } from './fleet.ts'

const sandbox = useSandbox()
const fleet = useFleet(sandbox)
const { install, reasons, addNodes, ofInstance, addScaledObject } = clusterOf(sandbox)

const replicasOf = async (ref) => (await sandbox.kube.get(Deployment, ref)).spec.replicas

async function addPicker(options) {
  await install(options.poolKind ?? InferencePool)
  const picker = await startPicker(sandbox, options)
  onTestFinished(picker.close)
  await waitFor('the fake kubelet', async () => (await sandbox.kube.get(Pod, options)).status.podIP)
  await picker.open()
  return picker
}

const BRIEF = { SCALE_FROM_ZERO_REFRESH_INTERVAL: '1s' }

test('an idle model goes to zero, and a waiting request brings it back for good', async () => {
  const tokenFile = `${await temporaryDirectory()}/token`
  await writeFile(tokenFile, 'first\n')
  const sink = await eventSink()
  const settings = { ...BRIEF, WVA_SCALE_TO_ZERO: 'TRUE', EPP_METRICS_TOKEN_PATH: tokenFile, K_SINK: sink.url }
  const { namespace, va, at, ...operator } = await fleet.autoscale({ settings })
  const [picker] = await Promise.all([
    addPicker({ ...at('pool'), selector: { app: 'v' } }),
    fleet.configure(namespace, { default: 'retention_period: 3s' }, ZERO_MAP_NAME),
    fleet.serve(namespace, 'v', 1, { kv: 0, finished: 0 }, { minReplicas: 0 }),
    fleet.serve(namespace, 'used', 1, { kv: 0, finished: 1 }, { minReplicas: 0 }),
  ])
  await expect.poll(() => operator.cycle().then(() => desired(operator)), { interval: 500 }).toEqual({ v: 0, used: 1 })
  expect(picker.polls).toBe(0)

  // The test is the HPA.
  await fleet.deploy(namespace, 'v', 0)
  await expect.poll(() => picker.token).toBe('Bearer first')
  await writeFile(tokenFile, 'second')
  await expect.poll(() => picker.token).toBe('Bearer second')
  expect(await replicasOf(at('v'))).toBe(0)

  picker.queued.add('v')
  await expect.poll(() => desired(operator)).toEqual({ v: 1, used: 1 })
  expect(await replicasOf(at('v'))).toBe(1)
  expect(condition(await va('v'), 'MetricsAvailable')).toMatchObject({ status: 'True', reason: 'ScaleFromZero' })
  expect(condition(await va('v'), 'OptimizationReady').reason).toBe('ScaleFromZeroMode')
  await fleet.deploy(namespace, 'v', 1)
  await fleet.report(namespace, 'v', { kv: 0, finished: 0 })
  await operator.cycle()
  expect(await desired(operator)).toEqual({ v: 1, used: 1 })
  expect(await reasons(namespace, 'v')).toEqual(['ScaledToZero', 'ScaledUp'])
  expect(await scrape(operator, 'wva_replica_scaling_total')).toMatchObject([
    { direction: 'down', reason: 'scale-to-zero', value: 1 },
    { direction: 'up', reason: 'scale-from-zero', value: 1 },
  ])
  await expect.poll(() => operator.explain('wake').state).toBe('idle')
  expect(sink.events.map(({ data }) => data)).toMatchObject([
    { variant: 'v', from: 1, to: 0, reason: { code: 'Idle' }, policy: 'percentage' },
    { variant: 'v', from: 0, to: 1, reason: { code: 'ScaledFromZero' }, policy: 'scale-from-zero' },
  ])
})

test('only the cheapest variant that can get GPUs scales from zero, though another picker hangs', async () => {
  await Promise.all([ScaledObject, AlphaInferencePool].map(install))
  const settings = { ...BRIEF, ...(await addNodes('wake', { L4: 0, A100: 1, H100: 8 })) }
  const { namespace, at, ...operator } = await fleet.autoscale({ settings })
  const addAtZero = async (name, product, spec) => {
    await fleet.deploy(namespace, name, 0, { 'nvidia.com/gpu.product': `NVIDIA-${product}` })
    if (spec) await fleet.declare(namespace, name, { minReplicas: 0, ...spec }, ofInstance('wake'))
  }
  const [hung, picker] = await Promise.all([
    addPicker({ ...at('a-hung'), selector: { app: 'stuck' }, poolKind: AlphaInferencePool }),
    addPicker({ ...at('b-any'), selector: {}, poolKind: AlphaInferencePool }),
  ])
  hung.hangs = true
  await Promise.all([
    ...['L4', 'A100', 'H100'].map((product, cost) =>
      addAtZero(product.toLowerCase(), product, { modelID: 'm', variantCost: `${cost}` }),
    ),
    addAtZero('stuck', 'H100', {}),
    addAtZero('starved', 'L4', {}),
    addAtZero('keda', 'H100').then(() => addScaledObject({ ...at('keda'), ...ofInstance('wake') })),
  ])
  const runs = async (count) => {
    for (let seen = 0; seen < count; seen++) {
      const { lastRun } = operator.explain('wake')
      await expect.poll(() => operator.explain('wake').lastRun).not.toEqual(lastRun)
    }
  }
  await runs(1)
  for (const model of ['m', 'starved', 'keda']) picker.queued.add(model)
  const woken = { l4: 0, a100: 1, h100: 0, stuck: 0, starved: 0, keda: 1 }
  await expect.poll(() => desired(operator)).toEqual(woken)
  await runs(2)
  for (const [name, replicas] of Object.entries(woken))
    expect([name, await replicasOf(at(name))]).toEqual([name, replicas])
  expect(await reasons(namespace, 'starved')).toEqual(['ResourceConstrained'])
  expect(hung.polls).toBeGreaterThan(0)
})

test('the policy all starts every variant, but never shrinks one that has grown meanwhile', async () => {
  const { namespace, at, ...operator } = await fleet.autoscale({
    settings: { SCALE_FROM_ZERO_POLICY: 'all', SCALE_FROM_ZERO_REFRESH_INTERVAL: '3s' },
  })
  for (const name of ['a', 'b', 'grown'])
    await Promise.all([fleet.deploy(namespace, name, 0), fleet.declare(namespace, name, { modelID: 'm' })])
  await install(LeaderWorkerSet)
  const workerTemplate = { spec: { containers: [{ name: 'vllm', image: 'vllm' }] } }
  await sandbox.kube.create(LeaderWorkerSet, {
    metadata: at('g'),
    spec: { replicas: 0, leaderWorkerTemplate: { workerTemplate } },
  })
  await fleet.declare(namespace, 'g', { modelID: 'm', scaleTargetRef: { kind: 'LeaderWorkerSet', name: 'g' } })
  await operator.settled()
  const picker = await addPicker({ ...at('pool'), selector: {}, poolKind: AlphaInferencePool })
  operator.trigger('wake')
  await expect.poll(() => picker.polls).toBeGreaterThan(0)
  await sandbox.kube.patch(Deployment, at('grown'), { spec: { replicas: 3 } })
  picker.queued.add('m')
  await expect.poll(() => desired(operator)).toEqual({ a: 1, b: 1, g: 1, grown: 3 })
  await operator.settled()
  expect(await replicasOf(at('grown'))).toBe(3)
  expect((await sandbox.kube.get(LeaderWorkerSet, at('g'))).spec.replicas).toBe(1)
})

test('a request for an alias or an adapter starts its model, and one for another model does not', async () => {
  const { namespace, at, ...operator } = await fleet.autoscale({ settings: BRIEF })
  const picker = await addPicker({ ...at('pool'), selector: {}, poolKind: AlphaInferencePool })
  const flags = {
    aliased: ['--served-model-name', 'aliased', 'chat'],
    adapted: ['--lora-modules', 'sql=/sql'],
    other: [],
  }
  for (const [name, args] of Object.entries(flags)) {
    await fleet.deploy(namespace, name, 0, undefined, { container: { args } })
    await fleet.declare(namespace, name, { minReplicas: 0 })
  }
  for (const name of ['unknown', 'chat', 'sql']) picker.queued.add(name)
  await expect.poll(() => desired(operator)).toEqual({ aliased: 1, adapted: 1, other: 0 })
  const { polls } = picker
  await expect.poll(() => picker.polls).toBeGreaterThan(polls + 2)
  expect(await replicasOf(at('other'))).toBe(0)
})

test("a picker is polled over mutual TLS only once it is trusted, and any name in its queue starts its pool's one model", async () => {
  const { caFile, keyFile } = fleet.prometheus
  const [cert, key] = await Promise.all([readFile(caFile), readFile(keyFile)])
  const tokenFile = `${await temporaryDirectory()}/token`
  await writeFile(tokenFile, 'secret')
  const identity = { EPP_METRICS_CLIENT_CERT_PATH: caFile, EPP_METRICS_CLIENT_KEY_PATH: keyFile }
  const attempt = async (settings) => {
    const { namespace, at } = await fleet.autoscale({
      settings: { ...BRIEF, EPP_METRICS_TOKEN_PATH: tokenFile, ...identity, ...settings },
    })
    const picker = await addPicker({
      ...at('pool'),
      selector: { app: 'v' },
      tls: { cert, key, ca: cert, requestCert: true },
    })
    picker.queued.add('loaded-later')
    await fleet.deploy(namespace, 'v', 0)
    await fleet.declare(namespace, 'v', { minReplicas: 0 })
    const { reason, message } = await waitFor('an Event', async () => (await sandbox.events(namespace, 'v'))[0])
    return { reason, message, token: picker.token, replicas: await replicasOf(at('v')) }
  }
  const refused = (message) => ({
    reason: 'PickerUnreachable',
    message: expect.stringMatching(message),
    token: undefined,
    replicas: 0,
  })
  const trusting = { EPP_METRICS_CA_CERT_PATH: caFile }
  expect(
    await Promise.all([{}, trusting, { ...trusting, EPP_METRICS_SERVER_NAME: 'localhost' }].map(attempt)),
  ).toMatchObject([
    refused(/self.signed.*set EPP_METRICS_CA_CERT_PATH/),
    refused(/pool\.[\w-]+\.svc/),
    { reason: 'ScaledUp', token: 'Bearer secret', replicas: 1 },
  ])
})

test('a picker that cannot be polled is reported on the variant at zero', async () => {
  const { namespace, at } = await fleet.autoscale({ settings: BRIEF })
  const picker = await addPicker({ ...at('pool'), selector: { app: 'v' } })
  await picker.close()
  await fleet.deploy(namespace, 'v', 0)
  await fleet.declare(namespace, 'v', { minReplicas: 0 })
  await expect.poll(() => reasons(namespace, 'v')).toContain('PickerUnreachable')
})
