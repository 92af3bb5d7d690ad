import { ConfigMap, HorizontalPodAutoscaler } from 'ebbtide/kinds'
import { fixedClock } from 'ebbtide/testing'
import { describe, expect, test } from 'vitest'
import { ScaledObject } from '../../../functions/autoscaler/api/kinds.ts'
import { VariantAutoscaling } from '../../../functions/autoscaler/api/variant-autoscaling.ts'
import { PAUSED_SCALE_IN, SCALED_FROM_ZERO_AT } from '../../../functions/autoscaler/cluster/pauses.ts'
import { Decisions } from '../../../functions/autoscaler/store/in-document.ts'
import { Learned } from '../../../functions/autoscaler/store/learned.ts'
import { installationName, SUSPEND_ANNOTATION, scheduleRecordName } from '../../../runtime/protocol/names.ts'
import { loadDocument } from '../../../runtime/state/document.ts'
import { ebbtide } from '../../support/cli.ts'
import { eventSink } from '../../support/event-sink.ts'
import { scrape } from '../../support/http.ts'
import { faultProxy } from '../../support/proxy.ts'
import { useSandbox } from '../../support/sandbox.ts'
import { clusterOf } from './cluster.ts'
import { decisionOf, desired, useFleet } from './fleet.ts'

const sandbox = useSandbox()
const fleet = useFleet(sandbox)
const { annotationsFor, install, reasons } = clusterOf(sandbox)

const addHpa = (metadata, annotations = annotationsFor(metadata.name)) =>
  sandbox.kube.create(HorizontalPodAutoscaler, {
    metadata: { ...metadata, annotations },
    spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: metadata.name }, maxReplicas: 5 },
  })

/** The autoscaler with the bridge's own ticks, on a clock that the test moves. */
async function ticking({ settings, start = '2030-01-07T00:00:00Z', ...options } = {}) {
  const clock = fixedClock(start)
  const operator = await fleet.autoscale({ clock, settings: { RUN_SCHEDULES: 'true', ...settings }, ...options })
  await operator.settled()
  const totalOf = async (metric) =>
    (await scrape(operator, metric)).reduce((sum, each) => sum + (each.function === 'evaluate' ? each.value : 0), 0)
  return {
    ...operator,
    isIdle: async () => (await totalOf('ebbtide_schedule_idle')) === 1,
    cycles: () => totalOf('ebbtide_runs_total'),
    async pass(time) {
      await operator.settled()
      clock.advance(time)
      await operator.settled()
    },
  }
}

describe('with nothing declared', () => {
  test('the cycles stop, start at once with a declaration, and tidy up after the last one', async () => {
    const { namespace, at, va, pass, isIdle, cycles, ...operator } = await ticking()
    await pass('10m')
    expect([await isIdle(), await cycles()]).toEqual([true, 1])

    await Promise.all(['v', 'h'].map((name) => fleet.deploy(namespace, name, 1)))
    for (const name of ['v', 'h']) await fleet.report(namespace, name, { kv: 0.95 })
    await fleet.declare(namespace, 'v')
    await expect.poll(async () => decisionOf(await va('v'))).toBe(2)
    await addHpa(at('h'))
    await pass('30s')
    expect([await isIdle(), await desired(operator)]).toEqual([false, { v: 2, h: 2 }])

    await sandbox.kube.delete(VariantAutoscaling, at('v'))
    await sandbox.kube.patch(HorizontalPodAutoscaler, at('h'), { metadata: { annotations: null } })
    await pass('30s')
    const keysIn = async (state) => [
      ...(await loadDocument(sandbox.kube, at(`autoscaler.${state.name}`), state)).keys(),
    ]
    expect([await isIdle(), await desired(operator), await keysIn(Decisions)]).toEqual([true, {}, []])
    // The replicas that a load was found to need are kept for a day, for a variant that comes back.
    expect((await keysIn(Learned)).filter((key) => !key.startsWith('needs ')).sort()).toEqual(['clock', 'started'])

    const before = await cycles()
    await sandbox.kube.patch(HorizontalPodAutoscaler, at('h'), { metadata: { annotations: annotationsFor('h') } })
    await operator.settled()
    expect([await isIdle(), await cycles()]).toEqual([false, before + 1])
  })

  test("a mistyped annotation is reported, and its neighbour's HPA triggers nothing", async () => {
    const { namespace, at, settled, explain } = await ticking()
    await addHpa(at('typo'), { 'llm-d.ai/managed': 'True' })
    await settled()
    expect(await reasons(namespace, 'typo')).toEqual(['InvalidConfiguration'])
    const { lastRun } = explain('annotated', namespace)
    await addHpa(at('shop'), {})
    await sandbox.kube.patch(HorizontalPodAutoscaler, at('shop'), { spec: { maxReplicas: 9 } })
    await settled()
    expect(explain('annotated', namespace).lastRun).toEqual(lastRun)
  })

  test('a list that is refused keeps the cycles going', async () => {
    const proxy = await faultProxy(sandbox)
    const { cycle, pass, isIdle } = await ticking({ proxy })
    const allow = proxy.intercept(
      (call) => call.isList && call.path.endsWith('/horizontalpodautoscalers') && call.answer(403),
    )
    await cycle()
    expect(await isIdle()).toBe(false)
    allow()
    await pass('30s')
    expect(await isIdle()).toBe(true)
  })

  test('our pause is taken off a ScaledObject before the cycles stop', async () => {
    await install(ScaledObject)
    const { at, cycle, pass, isIdle } = await ticking()
    const annotations = { [PAUSED_SCALE_IN]: 'true', [SCALED_FROM_ZERO_AT]: '2030-01-07T00:00:00Z' }
    const spec = { scaleTargetRef: { name: 'v' }, triggers: [{ type: 'prometheus', metadata: {} }] }
    await sandbox.kube.create(ScaledObject, { metadata: { ...at('v'), annotations }, spec })
    await cycle()
    expect(await isIdle()).toBe(false)
    await pass('5m')
    await pass('30s')
    expect([await isIdle(), (await sandbox.kube.get(ScaledObject, at('v'))).metadata.annotations]).toEqual([
      true,
      undefined,
    ])
  })
})

test('a cron expression runs in its time zone, and not at night', async () => {
  const settings = { GLOBAL_OPT_INTERVAL: '* 9-17 * * *', GLOBAL_OPT_TIME_ZONE: 'Asia/Tokyo' }
  const { namespace, pass, cycles, va } = await ticking({ settings, start: '2030-01-06T20:00:00Z' })
  await fleet.serve(namespace, 'v', 1, { kv: 0.95 })
  await pass('3h59m')
  expect(await cycles()).toBe(0)
  await pass('1m')
  expect([await cycles(), decisionOf(await va('v'))]).toEqual([1, 2])
})

test.each([undefined, 'blue', 'Not.A-Label'])('doctor says that the schedule of %s is suspended', async (instance) => {
  const settings = instance ? { CONTROLLER_INSTANCE: instance } : {}
  const { namespace, at } = await ticking({ settings })
  const env = { ...fleet.settings, ...settings, KUBECONFIG: sandbox.kubeconfig, POD_NAMESPACE: namespace }
  const record = at(scheduleRecordName(installationName('autoscaler', instance), 'evaluate'))
  const doctor = async () => (await ebbtide(['autoscaler', 'doctor'], { ...env, WATCH_NAMESPACE: namespace })).stdout
  expect(await doctor()).toContain('schedule: no findings')
  await sandbox.kube.patch(ConfigMap, record, { metadata: { annotations: { [SUSPEND_ANNOTATION]: 'true' } } })
  expect(await doctor()).toContain('evaluate: it is suspended')
})

describe('a decision is emitted', () => {
  test('once for each new count, wherever it is stored, and not when its write is refused', async () => {
    const [sink, proxy] = [await eventSink(), await faultProxy(sandbox)]
    const { namespace, at, cycle } = await fleet.autoscale({ proxy, settings: { K_SINK: sink.url } })
    await cycle()
    const loads = { v: 0.95, h: 0.95, steady: 0.5, refused: 0.95 }
    await Promise.all(Object.keys(loads).map((name) => fleet.deploy(namespace, name, 1)))
    await Promise.all(Object.entries(loads).map(([name, kv]) => fleet.report(namespace, name, { kv })))
    const allow = proxy.intercept((call) => call.path.includes('/refused/status') && call.answer(403))
    await Promise.all([addHpa(at('h')), ...['v', 'steady', 'refused'].map((name) => fleet.declare(namespace, name))])
    await cycle()
    await cycle()
    const told = () => sink.events.toSorted((a, b) => a.subject.localeCompare(b.subject))
    const grown = (name) => ({
      type: 'dev.ebbtide.autoscaler.decided.v1',
      source: '/ebbtide/autoscaler/evaluate',
      subject: `${namespace}/${name}`,
      data: {
        ...{ namespace, variant: name, model: name, from: 1, to: 2, policy: 'percentage' },
        reason: { code: expect.stringMatching(/^[A-Z]\w+$/), message: expect.stringContaining(' ') },
      },
    })
    expect(told()).toMatchObject(['h', 'v'].map(grown))
    allow()
    await cycle()
    expect(told()).toMatchObject(['h', 'refused', 'v'].map(grown))
  })

  test('with no request for it when there is no sink', async () => {
    const proxy = await faultProxy(sandbox)
    const { namespace, cycle, va } = await fleet.autoscale({ proxy })
    await fleet.serve(namespace, 'v', 1, { kv: 0.95 })
    await cycle()
    expect([decisionOf(await va('v')), proxy.calls.filter(({ path }) => path.includes('outbox'))]).toEqual([2, []])
  })
})
