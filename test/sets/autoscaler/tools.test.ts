import { ConfigMap, Deployment, HorizontalPodAutoscaler } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { ebbtide } from '../../support/cli.ts'
import { condition, useSandbox } from '../../support/sandbox.ts'
import { vllmMetrics } from './fakes.ts'
import { RATE_WINDOW, SATURATION_MAP, useFleet } from './fleet.ts'

const sandbox = useSandbox()
const fleet = useFleet(sandbox)

const addHpa = (metadata) =>
  sandbox.kube.create(HorizontalPodAutoscaler, {
    metadata,
    spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: metadata.name }, maxReplicas: 2 },
  })

test('an outside event scales a target directly, unless an HPA drives it', async () => {
  const { namespace, at, va, urls, ...operator } = await fleet.autoscale({ settings: { DIRECT_ACTUATION: 'true' } })
  await Promise.all([
    addHpa(at('driven')),
    ...['free', 'driven'].map((name) => fleet.serve(namespace, name, 1, { kv: 0.95 })),
  ])
  const replicasOf = async (name) => (await sandbox.kube.get(Deployment, at(name))).spec.replicas
  await operator.settled()
  expect(await replicasOf('free')).toBe(1)

  const alertmanager = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{"alerts":[]}' }
  expect((await fetch(new URL('/evaluate', urls.events), alertmanager)).status).toBe(400)
  const headers = { 'ce-specversion': '1.0', 'ce-id': '1', 'ce-source': '/alerts', 'ce-type': 'com.example.alert' }
  expect((await fetch(new URL('/evaluate', urls.events), { method: 'POST', headers })).status).toBe(202)
  await expect.poll(() => replicasOf('free')).toBe(2)
  await operator.settled()
  expect(condition(await va('free'), 'DirectActuation').status).toBe('True')
  expect(condition(await va('driven'), 'DirectActuation')).toMatchObject({
    status: 'False',
    reason: 'TargetHasAutoscaler',
  })
  expect(await replicasOf('driven')).toBe(1)
})

test('explain and doctor read a live cluster, and write nothing', async () => {
  const namespace = await sandbox.namespace()
  await Promise.all([
    fleet.configure(namespace, {
      default: 'targetUtilization: 0.25',
      own: `model_id: v\nnamespace: ${namespace}\npolicy: forecast`,
      bad: 'kvCacheThreshold: high',
    }),
    fleet.serve(namespace, 'v', 1, { kv: 1, finished: 2 }, { maxReplicas: 3 }, { withRates: true }),
    fleet.serve(namespace, 'misnamed', 1, { kv: 0.5, model: 'other' }),
    addHpa({ namespace, name: 'v' }),
  ])
  const env = {
    ...fleet.settings,
    KUBECONFIG: sandbox.kubeconfig,
    POD_NAMESPACE: namespace,
    WATCH_NAMESPACE: namespace,
    SATURATION_WINDOW: RATE_WINDOW,
  }
  const [explained, examined] = await Promise.all([
    ebbtide(['autoscaler', 'explain', `${namespace}/v`, '--json'], env),
    ebbtide(['autoscaler', 'doctor'], env),
  ])
  expect(explained.code, explained.stderr).toBe(0)
  const [variant] = JSON.parse(explained.stdout).variants
  expect(variant).toMatchObject({
    policy: 'forecast',
    desired: 2,
    limit: 'HorizontalPodAutoscaler v allows at most 2 replicas',
    samples: [
      { meanKv: 1, growth: 0, meanRunning: 10, lastArrivals: expect.any(Number), lastInterval: expect.any(Number) },
    ],
  })
  expect(variant.figures.arrivalRate).toBeGreaterThan(0)
  expect(variant.thresholds.map(({ from }) => from)).toEqual([
    `${namespace}/${SATURATION_MAP}, key own`,
    `${namespace}/${SATURATION_MAP}, key default`,
    'built in',
    'built in',
  ])
  expect(examined.code).toBe(1)
  for (const text of [
    'prometheus: no findings',
    'Its pods serve "other"',
    'key bad',
    'nothing applies its decisions',
    'does not read wva_desired_replicas',
    'allows 1 to 2 replicas',
  ])
    expect(examined.stdout).toContain(text)
  expect(
    (await sandbox.kube.list(ConfigMap, { namespace })).filter(({ metadata }) =>
      metadata.name.startsWith('autoscaler'),
    ),
  ).toEqual([])
})

test('an objective that is out of reach shows in a condition or an Event, in explain and in doctor', async () => {
  const settings = { SATURATION_WINDOW: RATE_WINDOW }
  const { namespace, at, va, cycle } = await fleet.autoscale({ settings })
  const objective = (time) => fleet.configure(namespace, { default: `policy: forecast\ntimeToFirstToken: ${time}` })
  // Nearly idle replicas, on which every first token takes from 1 to 2.5 s.
  const metrics = (pod, load, seconds) => [
    ...vllmMetrics(pod, load, seconds),
    ...Object.entries({ '1.0': 0, 2.5: 1, '+Inf': 1 }).map(
      ([le, share]) =>
        `vllm:time_to_first_token_seconds_bucket{namespace="${namespace}",pod="${pod.name}",model_name="${load.model}",le="${le}"} ${share * load.finished * seconds}`,
    ),
  ]
  const [load, options] = [
    { kv: 0.02, finished: 50 },
    { withRates: true, metrics },
  ]
  await Promise.all([
    objective('500ms'),
    fleet.serve(namespace, 'v', 1, load, {}, options),
    fleet.deploy(namespace, 'annotated', 1).then(() => fleet.report(namespace, 'annotated', load, options)),
    addHpa({ ...at('annotated'), annotations: { 'llm-d.ai/managed': 'true', 'llm-d.ai/model-id': 'annotated' } }),
  ])
  await cycle()
  await cycle()
  const words = 'No number of replicas gives 95 % of requests a first token within 500ms'
  const message = expect.stringContaining(words)
  expect(condition(await va('v'), 'ObjectiveReachable')).toMatchObject({
    status: 'False',
    reason: 'FirstTokenOutOfReach',
    message,
  })
  const events = await sandbox.events(namespace, 'annotated')
  expect(events.filter(({ reason }) => reason === 'ObjectiveOutOfReach')).toMatchObject([{ type: 'Warning', message }])

  const where = { KUBECONFIG: sandbox.kubeconfig, POD_NAMESPACE: namespace, WATCH_NAMESPACE: namespace }
  const [explained, examined] = await Promise.all(
    [['explain', `${namespace}/v`], ['doctor']].map((args) =>
      ebbtide(['autoscaler', ...args], { ...fleet.settings, ...settings, ...where }),
    ),
  )
  expect(explained.stdout).toContain(`Objective: ${words}`)
  expect(explained.stdout).toMatch(/attainment 0, .*scatter [\d.]+, margin [\d.]+/)
  expect(examined.stdout).toContain(words)

  await objective('3s')
  await cycle()
  expect(condition(await va('v'), 'ObjectiveReachable')).toBeUndefined()
})

test('simulate runs one policy under an objective beside its rivals, with progress', async () => {
  const flags = '--scenario llm-d --slo 3s --itl 100ms --attainment 0.95 --policy forecast --warm-up 1m --curves --json'
  const { stdout, stderr } = await ebbtide(['autoscaler', 'simulate', ...flags.split(' ')])
  const { policies, floor, curves, advice } = JSON.parse(stdout)
  expect(Object.keys(policies)).toEqual(['forecast'])
  expect(policies.forecast.missedSloShare).toBeLessThan(0.05)
  expect(floor).toBeLessThan(0.01)
  for (const name of ['fixed', 'hpa', 'llmd', 'clairvoyant'])
    expect(curves[name][0]).toMatchObject({ missedSloShare: expect.any(Number), gpuHours: expect.any(Number) })
  expect(advice).toMatch(/^For 95 %, choose /)
  expect(stderr).toMatch(/Replayed (\d+) of \1\n/)
})

test('simulate prints every policy as JSON, and refuses wrong usage', async () => {
  const [good, bad] = await Promise.all(
    [
      ['--fleet', 'examples/autoscaler/fleet.yaml', '--json'],
      ['--scenario', 'none'],
    ].map((args) => ebbtide(['autoscaler', 'simulate', ...args])),
  )
  const { policies } = JSON.parse(good.stdout)
  expect(Object.keys(policies)).toEqual(['percentage', 'token', 'queueing', 'forecast', 'threshold'])
  expect(policies.forecast.gpuHours).toBeGreaterThan(0)
  expect(bad).toMatchObject({ code: 2, stderr: expect.stringContaining('--scenario: expected one of') })
})
