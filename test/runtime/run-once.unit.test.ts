import {
  eventType,
  functionSet,
  gauge,
  kind,
  mutator,
  onEvent,
  perNamespace,
  podExec,
  podLogs,
  reconciler,
  schedule,
  settings,
  state,
  validator,
} from 'ebbtide'
import { ConfigMap, Deployment, Pod, Secret } from 'ebbtide/kinds'
import { given, reviewOnce, runOnce } from 'ebbtide/testing'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { keepChildren, Widget, widgets } from './widget.ts'

const widget = given(Widget, { metadata: { name: 'w' }, spec: { children: ['new'] } })
const summary = ({ writes }) => writes.map(({ verb, kind, name }) => `${verb} ${kind} ${name}`)

describe('runOnce', () => {
  test.each(['v1', 'v1beta1'])('serves a kind with fallback versions in that of its objects: %s', async (version) => {
    const Route = kind()('routes.example.com/v1', 'Route', { fallbackVersions: ['v1beta1'] })
    const apiVersion = `routes.example.com/${version}`
    const note = reconciler(Route, {
      reconcile: async (_, c) => c.done({ status: { listed: (await c.list(Route)).map((it) => it.apiVersion) } }),
    })
    const objects = [{ ...given(Route, { metadata: { name: 'r' } }), apiVersion }]
    const run = await runOnce(functionSet('routes', { note }), 'note', { objects })
    expect([run.statusOf(Route), run.writesTo(Route).length]).toEqual([{ listed: [apiVersion] }, 1])
  })

  test("records a reconciler's finalizer, children, pruning and status, in order", async () => {
    const set = widgets({ owns: [ConfigMap], reconcile: keepChildren, finalize() {} })
    const maps = [
      given(ConfigMap, { metadata: { name: 'old' } }, { controller: widget }),
      given(ConfigMap, { metadata: { name: 'other' } }),
    ]
    const run = await runOnce(set, 'widget', { objects: [widget, ...maps], now: '2031-02-03T04:05:06Z' })
    expect(summary(run)).toEqual(['patch Widget w', 'apply ConfigMap new', 'delete ConfigMap old', 'status Widget w'])
    expect(run.writesTo(ConfigMap)[0].body).toMatchObject({
      metadata: { ownerReferences: [{ name: 'w' }] },
      data: { size: '1' },
    })
    expect(run.statusOf(Widget)).toMatchObject({
      note: 'size 1',
      conditions: [{ status: 'True', lastTransitionTime: '2031-02-03T04:05:06Z' }],
    })
  })

  test('reports a failure as the cluster would see it', async () => {
    const run = await runOnce(widgets({ reconcile: (_, c) => c.get(Secret, 's') }), 'widget', { objects: [widget] })
    expect(run).toMatchObject({
      outcome: 'permanent',
      error: expect.stringContaining('add it to reads'),
      events: [{ type: 'Warning', reason: 'UndeclaredKind', about: 'w' }],
    })
  })

  test('finalizes an object that is being deleted, and runs gone for one that is not given', async () => {
    const set = widgets({
      reconcile() {},
      finalize: (w, c) => c.event(w, { reason: 'Bye', message: 'bye' }),
      gone: (key, c) => c.log.info(key, 'gone'),
    })
    const metadata = {
      name: 'w',
      deletionTimestamp: '2030-01-01T00:00:00Z',
      finalizers: ['ebbtide.dev/widgets.widget'],
    }
    const run = await runOnce(set, 'widget', { objects: [given(Widget, { metadata })] })
    expect([run.events[0].reason, run.writes[0].body]).toEqual(['Bye', { metadata: { finalizers: [] } }])
    expect(await runOnce(set, 'widget', { key: 'default/w' })).toMatchObject({
      gone: true,
      logs: expect.arrayContaining([expect.objectContaining({ msg: 'gone' })]),
    })
  })

  test('answers lists by namespace, labels and fields, and a Secret with its data', async () => {
    const found = {}
    const reconcile = async (_, c) => {
      found.pods = (await c.list(Pod, { labels: 'app in (a,b)', fields: { 'spec.nodeName': 'n1' } })).map(
        ({ metadata }) => metadata.name,
      )
      found.data = (await c.get(Secret, 's')).data
    }
    const pod = (name, namespace, app, nodeName) =>
      given(Pod, { metadata: { name, namespace, labels: { app } }, spec: { nodeName } })
    const objects = [
      ...[
        pod('hit', 'x', 'a', 'n1'),
        pod('label', 'x', 'c', 'n1'),
        pod('node', 'x', 'a', 'n2'),
        pod('namespace', 'y', 'a', 'n1'),
      ],
      given(Secret, { metadata: { namespace: 'x', name: 's' }, stringData: { k: 'v' } }),
    ]
    await runOnce(functionSet('s', { f: perNamespace([Pod], { reads: [Secret], reconcile }) }), 'f', { objects })
    expect(found).toEqual({ pods: ['hit'], data: { k: btoa('v') } })
  })

  test("gives a schedule its settings and state, and keeps the runtime's own writes out", async () => {
    const Runs = state('runs', { version: 1, entry: z.number() })
    const [Scaled, level] = [eventType('test.scaled.v1', z.object({ to: z.number() })), gauge('level', 'help', [])]
    const tick = schedule('1m', {
      ...{
        reads: [Deployment, ConfigMap],
        writes: { scale: [Deployment] },
        state: [Runs],
        emits: [Scaled],
        metrics: [level],
        exclusive: true,
      },
      settings: settings({ step: { name: 'STEP', schema: z.coerce.number() } }),
      async run(c) {
        const [[app], runs] = [await c.list(Deployment), await c.state(Runs)]
        const to = (await c.getScale(app)).specReplicas + c.settings.step
        await c.scale(app, to)
        await runs.set('count', runs.get('count') + 1).save()
        c.emit(Scaled, { data: { to } })
        c.gauge(level, {}, to)
        return c.done({ after: '5s' })
      },
    })
    const objects = [given(Deployment, { metadata: { name: 'app' }, spec: { replicas: 2 } })]
    const run = await runOnce(functionSet('s', { tick }), 'tick', {
      objects,
      settings: { STEP: '3' },
      state: [[Runs, { count: 1 }]],
    })
    expect(run).toMatchObject({
      ...{
        error: undefined,
        requeueAfterMs: 5000,
        gauges: [{ value: 5 }],
        emitted: [{ type: 'test.scaled.v1', data: { to: 5 } }],
      },
      writes: [{ verb: 'scale', name: 'app', body: { spec: { replicas: 5 } } }],
    })
    expect(await run.stateOf(Runs)).toEqual({ count: 2 })
  })

  test('hands an event to onEvent', async () => {
    const handle = ({ data }, c) => c.enqueue('widget', { namespace: 'default', name: data.name })
    const set = widgets(
      { reconcile() {} },
      { pushed: onEvent('test.pushed.v1', { data: z.object({ name: z.string() }), handle }) },
    )
    expect((await runOnce(set, 'pushed', { event: { data: { name: 'w' } } })).enqueue).toMatchObject([
      { function: 'widget', name: 'w' },
    ])
  })

  test.each([(c) => c.exec('p', ['ls']), (c) => c.logs('p')])('says that a Pod needs a cluster (%#)', async (call) => {
    const set = widgets({ pods: [podExec, podLogs], reconcile: (_, c) => call(c) })
    expect((await runOnce(set, 'widget', { objects: [widget] })).error).toContain('needs a cluster')
  })

  test.each([
    ['choose one of widget', 'other', [widget]],
    ['needs a key, or a Widget among the objects', 'widget', []],
    ['does not use v1/Secret', 'widget', [widget, given(Secret, { metadata: { name: 's' } })]],
    ['Widget default/w is given twice', 'widget', [widget, widget]],
  ])('refuses a test that cannot mean what it says: %s', (message, name, objects) =>
    expect(runOnce(widgets({ reconcile() {} }), name, { objects })).rejects.toThrow(message),
  )
})

test("reviewOnce gives a denial, warnings and a mutator's changes", async () => {
  const set = functionSet('gate', {
    grow: validator(Widget, {
      validate: ({ spec }, c) =>
        spec.size < c.oldObject?.spec.size ? c.deny(`${c.userInfo.username} may not shrink it`) : c.warn('fine'),
    }),
    label: mutator(Widget, {
      mutate: (object) => ({ ...object, metadata: { ...object.metadata, labels: { seen: 'yes' } } }),
    }),
  })
  const oldObject = given(Widget, { metadata: { name: 'w' }, spec: { size: 2 } })
  expect(await reviewOnce(set, 'grow', { object: widget })).toMatchObject({ allowed: true, warnings: ['fine'] })
  expect(await reviewOnce(set, 'grow', { object: widget, oldObject, userInfo: { username: 'ann' } })).toMatchObject({
    allowed: false,
    message: 'ann may not shrink it',
  })
  expect((await reviewOnce(set, 'label', { object: widget })).object).toEqual({
    ...widget,
    metadata: { ...widget.metadata, labels: { seen: 'yes' } },
  })
})
