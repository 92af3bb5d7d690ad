import { writeFile } from 'node:fs/promises'
import { Deployment, Namespace } from 'ebbtide/kinds'
import { fixedClock } from 'ebbtide/testing'
import { describe, expect, test } from 'vitest'
import { VariantAutoscaling } from '../../../functions/autoscaler/api/variant-autoscaling.ts'
import autoscaler from '../../../functions/autoscaler/index.ts'
import { ebbtide, temporaryDirectory } from '../../support/cli.ts'
import { scrape, serve } from '../../support/http.ts'
import { faultProxy } from '../../support/proxy.ts'
import { condition, useSandbox } from '../../support/sandbox.ts'
import { crds, decisionOf, desired, SATURATION_MAP, useFleet } from './fleet.ts'

const sandbox = useSandbox()
const fleet = useFleet(sandbox)

describe('variant', () => {
  test('resolves its target in either order of creation, and notices when it goes', async () => {
    const { namespace, va, at, ...operator } = await fleet.autoscale()
    await fleet.deploy(namespace, 'early', 2)
    await Promise.all([fleet.declare(namespace, 'early'), fleet.declare(namespace, 'late')])
    await operator.settled()
    expect(condition(await va('early'), 'TargetResolved')).toMatchObject({
      status: 'True',
      reason: 'TargetFound',
      observedGeneration: 1,
    })
    expect(condition(await va('late'), 'TargetResolved')).toMatchObject({ status: 'False', reason: 'TargetNotFound' })
    expect(await desired(operator)).toEqual({ early: 2 })

    await fleet.deploy(namespace, 'late', 1)
    await sandbox.kube.delete(Deployment, at('early'))
    await operator.settled()
    expect(condition(await va('late'), 'TargetResolved').status).toBe('True')
    expect(condition(await va('early'), 'TargetResolved').status).toBe('False')
    expect(await desired(operator)).toEqual({ late: 1 })
  })

  test('has exactly one series for each gauge, through a change of accelerator, and none once deleted', async () => {
    const { namespace, at, ...operator } = await fleet.autoscale({ settings: { CONTROLLER_INSTANCE: 'blue' } })
    await fleet.deploy(namespace, 'v', 2)
    await fleet.declare(namespace, 'v', { minReplicas: 3 }, { labels: { 'wva.llmd.ai/controller-instance': 'blue' } })
    await fleet.declare(namespace, 'green', { scaleTargetRef: { kind: 'Deployment', name: 'v' } })
    await fleet.deploy(namespace, 'v', 2, { 'nvidia.com/gpu.product': 'L4' })
    await operator.cycle()
    const labels = { variant_name: 'v', namespace, accelerator_type: 'L4', controller_instance: 'blue' }
    expect(await scrape(operator, 'wva_desired_replicas')).toEqual([{ ...labels, value: 3 }])
    expect(await scrape(operator, 'wva_current_replicas')).toEqual([{ ...labels, value: 2 }])
    expect(await scrape(operator, 'wva_desired_ratio')).toEqual([{ ...labels, value: 1.5 }])
    expect((await operator.va('green')).status).toBeUndefined()

    await sandbox.kube.delete(VariantAutoscaling, at('v'))
    await operator.settled()
    expect(await desired(operator)).toEqual({})
  })

  test('publishes 0 for a variant at zero that has no decision', async () => {
    const { namespace, ...operator } = await fleet.autoscale()
    await Promise.all([fleet.deploy(namespace, 'v', 0), fleet.declare(namespace, 'v', { minReplicas: 0 })])
    await operator.cycle()
    expect(await desired(operator)).toEqual({ v: 0 })
    expect((await operator.va('v')).status.desiredOptimizedAlloc).toBeUndefined()
  })
})

describe('evaluate', () => {
  test('grows the cheap variant, shrinks the expensive one, and never scales a workload itself', async () => {
    const { namespace, va, at, ...operator } = await fleet.autoscale()
    const quoted = 'org/"model" \\ v1.*'
    await Promise.all([
      fleet.serve(namespace, 'busy-cheap', 1, { kv: 0.75 }, { modelID: quoted, variantCost: '5' }),
      fleet.serve(namespace, 'busy-expensive', 1, { kv: 0.75 }, { modelID: quoted, variantCost: '40' }),
      fleet.serve(namespace, 'idle-cheap', 2, { kv: 0.1 }, { modelID: 'idle', variantCost: '5' }),
      fleet.serve(namespace, 'idle-expensive', 2, { kv: 0.1 }, { modelID: 'idle', variantCost: '40' }),
    ])
    await operator.cycle()
    expect(await desired(operator)).toEqual({
      'busy-cheap': 2,
      'busy-expensive': 1,
      'idle-cheap': 2,
      'idle-expensive': 1,
    })
    const grown = await va('busy-cheap')
    expect(grown.status).toMatchObject({
      desiredOptimizedAlloc: { numReplicas: 2, accelerator: 'H100' },
      actuation: { applied: true },
    })
    expect(condition(grown, 'MetricsAvailable')).toMatchObject({ status: 'True', reason: 'MetricsFound' })
    expect(condition(grown, 'OptimizationReady')).toMatchObject({ status: 'True', reason: 'SaturationOnlyMode' })
    expect((await sandbox.kube.get(Deployment, at('busy-cheap'))).spec.replicas).toBe(1)

    const before = await sandbox.kube.list(VariantAutoscaling, { namespace })
    await operator.cycle()
    expect(await sandbox.kube.list(VariantAutoscaling, { namespace })).toEqual(before)
    const counted = { namespace, reason: 'percentage', value: 1 }
    expect(new Set(await scrape(operator, 'wva_replica_scaling_total'))).toEqual(
      new Set([
        { ...counted, variant_name: 'busy-cheap', direction: 'up' },
        { ...counted, variant_name: 'idle-expensive', direction: 'down' },
      ]),
    )
    expect(await sandbox.events(namespace, 'busy-cheap')).toMatchObject([{ reason: 'ScaledUp', count: 1 }])
    expect(await sandbox.events(namespace, 'idle-expensive')).toMatchObject([{ reason: 'ScaledDown', count: 1 }])
  })

  test('writes an unchanged status only when lastRunTime is minutes old', async () => {
    const clock = fixedClock('2030-01-01T00:00:00Z')
    const { namespace, va, cycle } = await fleet.autoscale({ clock })
    await fleet.serve(namespace, 'v', 1, { kv: 0.5 })
    await cycle()
    const first = await va('v')
    clock.advance('2m59s')
    await cycle()
    expect(await va('v')).toEqual(first)
    clock.advance('2m1s')
    await cycle()
    const { status } = await va('v')
    expect(status.desiredOptimizedAlloc.lastRunTime).toBe('2030-01-01T00:05:00Z')
    expect(status.conditions).toEqual(first.status.conditions)
  })

  test('waits two minutes for a decision to be applied, though every cycle runs in a new process', async () => {
    const { namespace, va, ...operator } = await fleet.autoscale()
    await fleet.serve(namespace, 'v', 2, { kv: 0.5 })
    await operator.cycle()
    await sandbox.kube.patch(
      VariantAutoscaling,
      { namespace, name: 'v' },
      { status: { desiredOptimizedAlloc: { numReplicas: 4 } } },
      'status',
    )
    const settings = { ...fleet.settings, POD_NAMESPACE: namespace, WATCH_NAMESPACE: namespace }
    const { functions } = await sandbox.install(autoscaler, { crds, settings })
    const decideAt = async (time) => {
      await operator.settled()
      expect(await ebbtide(['invoke', 'autoscaler/evaluate', '--now', `2030-01-01T${time}Z`], functions)).toMatchObject(
        { code: 0 },
      )
      return decisionOf(await va('v'))
    }
    expect([await decideAt('00:00:00'), await decideAt('00:01:59'), await decideAt('00:02:00')]).toEqual([4, 4, 2])
    await operator.settled()
    expect(await desired(operator)).toEqual({ v: 2 })
  })

  test('one broken model affects no other', async () => {
    const { namespace, va, ...operator } = await fleet.autoscale()
    await fleet.configure(namespace, {
      default: '',
      typo: `model_id: healthy\nnamespace: ${namespace}\nkvCacheThreshold: high`,
    })
    await Promise.all([
      fleet.serve(namespace, 'healthy', 1, { kv: 0.9 }),
      fleet.serve(namespace, 'nan', 2, { kv: 'NaN' }),
      fleet.serve(namespace, 'misnamed', 2, { kv: 0.1, model: 'something-else' }),
      fleet.serve(namespace, 'shared', 2, { kv: 0.1 }),
      fleet.declare(namespace, 'twin', { scaleTargetRef: { kind: 'Deployment', name: 'shared' } }),
      fleet.declare(namespace, 'job', { scaleTargetRef: { kind: 'Job', name: 'healthy' } }),
    ])
    await operator.cycle()
    expect(await desired(operator)).toEqual({ healthy: 2, nan: 2, misnamed: 2, shared: 2, twin: 2 })
    expect(condition(await va('nan'), 'MetricsAvailable')).toMatchObject({
      status: 'False',
      reason: 'MetricsMissing',
      message: expect.stringContaining('NaN'),
    })
    expect(condition(await va('misnamed'), 'OptimizationReady')).toMatchObject({
      reason: 'MetricsUnavailable',
      message: expect.stringMatching(/"misnamed".*Its pods serve "something-else"/),
    })
    expect(condition(await va('twin'), 'OptimizationReady')).toMatchObject({
      reason: 'InvalidConfiguration',
      message: expect.stringContaining('shared'),
    })
    expect(decisionOf(await va('nan'))).toBeUndefined()
    expect((await va('job')).status).toEqual({ conditions: [expect.objectContaining({ reason: 'TargetNotFound' })] })
    expect(await sandbox.events(namespace, SATURATION_MAP)).toMatchObject([
      { type: 'Warning', message: expect.stringMatching(/typo.*kvCacheThreshold/) },
    ])
  })

  test('nothing shrinks while some variants cannot be read', async () => {
    const proxy = await faultProxy(sandbox)
    const { namespace, va, trigger, explain } = await fleet.autoscale({ proxy })
    await fleet.serve(namespace, 'v', 2, { kv: 0.1 })
    const heal = proxy.intercept(
      (call) => call.isList && call.path.endsWith('horizontalpodautoscalers') && call.answer(500),
    )
    trigger('evaluate')
    await expect.poll(() => explain('evaluate').lastRun?.outcome).toBe('done')
    expect([decisionOf(await va('v')), condition(await va('v'), 'MetricsAvailable').message]).toEqual([
      2,
      expect.stringContaining('could not be read'),
    ])
    heal()
    trigger('evaluate')
    await expect.poll(async () => decisionOf(await va('v'))).toBe(1)
  })

  test('without a valid ConfigMap there is no decision, and the condition names the map', async () => {
    const { namespace, va, cycle } = await fleet.autoscale({ settings: { SATURATION_CONFIG_MAP_NAME: 'absent' } })
    await fleet.serve(namespace, 'v', 1, { kv: 0.9 })
    await cycle()
    expect(decisionOf(await va('v'))).toBeUndefined()
    expect(condition(await va('v'), 'OptimizationReady')).toMatchObject({
      reason: 'InvalidConfiguration',
      message: expect.stringContaining('absent'),
    })
  })

  test("across namespaces: a fixed number of requests, each namespace's own thresholds, and excluded ones left alone", async () => {
    const labels = { 'wva.llmd.ai/controller-instance': 'wide' }
    const settings = { ...fleet.settings, CONTROLLER_INSTANCE: 'wide', POD_NAMESPACE: await sandbox.namespace() }
    const proxy = await faultProxy(sandbox)
    const env = await proxy.through((await sandbox.install(autoscaler, { crds, settings })).functions)
    await fleet.configure(settings.POD_NAMESPACE, { default: '' })
    const addModel = async () => {
      const namespace = await sandbox.namespace()
      await fleet.serve(namespace, 'v', 1, { kv: 0.5 })
      await fleet.declare(namespace, 'v', {}, { labels })
      return { namespace, name: 'v' }
    }
    const evaluate = async () => {
      proxy.calls.length = 0
      const queriesBefore = await fleet.queriesAnswered()
      expect(await ebbtide(['invoke', 'autoscaler/evaluate'], env)).toMatchObject({ code: 0 })
      return {
        reads: proxy.calls.filter(({ method, path }) => method === 'GET' && !path.includes('/events/')).length,
        queries: (await fleet.queriesAnswered()) - queriesBefore,
      }
    }
    const [plain] = await Promise.all([addModel(), addModel()])
    const small = await evaluate()
    const [strict, excluded] = await Promise.all(Array.from({ length: 6 }, addModel))
    await fleet.configure(strict.namespace, { default: 'kvCacheThreshold: 0.5' })
    await sandbox.kube.patch(
      Namespace,
      { name: excluded.namespace },
      { metadata: { annotations: { 'wva.llmd.ai/exclude': 'true' } } },
    )
    expect(await evaluate()).toEqual(small)
    expect(small.queries).toBeGreaterThan(0)
    const decisions = await Promise.all(
      [plain, strict, excluded].map(async (ref) => decisionOf(await sandbox.kube.get(VariantAutoscaling, ref))),
    )
    expect(decisions).toEqual([1, 2, undefined])
  })
})

describe('when Prometheus lets it down', () => {
  const vector = (result, more) =>
    JSON.stringify({ status: 'success', data: { resultType: 'vector', result }, ...more })
  const queryOf = (request) => new URL(request.url, 'http://x').searchParams.get('query')
  /** Answers with what the real Prometheus says, and `more`. */
  const relay = async (request, response, more = {}) => {
    const { series } = await fleet.client.query(queryOf(request))
    response.end(
      vector(
        series.map(({ labels, value }) => ({ metric: labels, value: [0, String(value)] })),
        more,
      ),
    )
  }

  test('a warning, a partial result or a failed optional query shrinks nothing; advice on style does not matter', async () => {
    let answer = relay
    const url = await serve((request, response) => answer(request, response))
    const { namespace, va, cycle } = await fleet.autoscale({
      settings: { PROMETHEUS_BASE_URL: url, PROMETHEUS_ALLOW_HTTP: 'true' },
    })
    await fleet.configure(namespace, { default: 'analyzerName: saturation' })
    await fleet.serve(namespace, 'v', 2, { kv: 0.1, blocks: 4000, avgIn: 1000, avgOut: 300 }, {}, { withRates: true })
    const adding = (more) => (request, response) => relay(request, response, more)
    const refusing = (request, response) =>
      queryOf(request).includes('flow_control') ? response.writeHead(422).end('too costly') : relay(request, response)
    for (const [how, replicas, message] of [
      [adding({ warnings: ['a store is down'] }), 2, 'a store is down'],
      [adding({ isPartial: true }), 2, 'partial'],
      [refusing, 2, 'too costly'],
      [adding({ warnings: ['PromQL info: metric might not be a counter'] }), 1, 'Metrics are complete'],
    ]) {
      answer = how
      await cycle()
      const stored = await va('v')
      expect([decisionOf(stored), condition(stored, 'MetricsAvailable').message]).toEqual([
        replicas,
        expect.stringContaining(message),
      ])
    }
  })

  test('the last decision stands, the condition says why, and it recovers', async () => {
    // A fake in front of the real Prometheus, which cannot be made to fail in these ways.
    let fault: ((response: unknown) => unknown) | undefined
    const url = await serve(async (request, response) => {
      return fault ? fault(response) : relay(request, response)
    })
    const settings = { PROMETHEUS_BASE_URL: url, PROMETHEUS_ALLOW_HTTP: 'true', PROMETHEUS_QUERY_TIMEOUT: '2s' }
    const { namespace, va, ...operator } = await fleet.autoscale({ settings })
    await fleet.serve(namespace, 'v', 2, { kv: 0.9 })
    const recover = async () => {
      fault = undefined
      await expect
        .poll(() => operator.cycle().then(async () => condition(await va('v'), 'MetricsAvailable').reason))
        .toBe('MetricsFound')
    }
    await recover()
    const faults = [
      [(response) => response.destroy(), 'PrometheusError', 'other side closed'],
      [() => {}, 'PrometheusError', 'did not finish within 2s'],
      [
        (response) => response.writeHead(422).end('{"status":"error","error":"too many samples"}'),
        'PrometheusError',
        'too many samples',
      ],
      [(response) => response.end('<html>Sign in</html>'), 'PrometheusError', 'not valid JSON'],
      [(response) => response.end(vector([])), 'MetricsMissing', 'Prometheus has no'],
    ]
    for (const [inject, reason, cause] of faults) {
      fault = inject
      await operator.cycle()
      expect(condition(await va('v'), 'MetricsAvailable')).toMatchObject({
        status: 'False',
        reason,
        message: expect.stringContaining(cause),
      })
      expect([decisionOf(await va('v')), await desired(operator)]).toEqual([3, { v: 3 }])
    }
    await fleet.declare(namespace, 'v', { maxReplicas: 2 })
    await operator.cycle()
    expect([decisionOf(await va('v')), await desired(operator)]).toEqual([2, { v: 2 }])
    await recover()
  })

  test('a certificate from another CA or for another name is refused, unless checking is turned off', async () => {
    const untrusted = { PROMETHEUS_CA_CERT_PATH: '', PROMETHEUS_QUERY_TIMEOUT: '2s' }
    const strict = await fleet.autoscale({ settings: untrusted })
    const misnamed = await fleet.autoscale({
      settings: { PROMETHEUS_SERVER_NAME: 'other.invalid', PROMETHEUS_QUERY_TIMEOUT: '2s' },
    })
    const lax = await fleet.autoscale({
      settings: { PROMETHEUS_CA_CERT_PATH: '', PROMETHEUS_TLS_INSECURE_SKIP_VERIFY: 'true' },
    })
    await Promise.all(
      [strict, misnamed, lax].map(({ namespace, cycle }) => fleet.serve(namespace, 'v', 1, { kv: 0.9 }).then(cycle)),
    )
    expect(condition(await strict.va('v'), 'MetricsAvailable')).toMatchObject({
      reason: 'PrometheusError',
      message: expect.stringMatching(/self.signed/),
    })
    expect(condition(await misnamed.va('v'), 'MetricsAvailable').message).toContain('other.invalid')
    expect(decisionOf(await lax.va('v'))).toBe(2)
  })

  test('its token is read from the file for each cycle, and its path prefix is kept', async () => {
    // Prometheus checks no bearer tokens itself: a proxy in front of it does, here as in a cluster.
    let accepted = 'first'
    const url = await serve((request, response) =>
      request.url.startsWith('/prom/api/v1/query?') && request.headers.authorization === `Bearer ${accepted}`
        ? relay(request, response)
        : response.writeHead(401).end(),
    )
    const tokenFile = `${await temporaryDirectory()}/token`
    await writeFile(tokenFile, 'first\n')
    const settings = {
      PROMETHEUS_BASE_URL: `${url}/prom/`,
      PROMETHEUS_ALLOW_HTTP: 'true',
      PROMETHEUS_TOKEN_PATH: tokenFile,
    }
    const { namespace, va, cycle } = await fleet.autoscale({ settings })
    await fleet.serve(namespace, 'v', 1, { kv: 0.5 })
    const reason = () => cycle().then(async () => condition(await va('v'), 'MetricsAvailable').reason)
    expect(await reason()).toBe('MetricsFound')
    accepted = 'second'
    expect(await reason()).toBe('PrometheusError')
    await writeFile(tokenFile, 'second\n')
    expect(await reason()).toBe('MetricsFound')
  })
})
