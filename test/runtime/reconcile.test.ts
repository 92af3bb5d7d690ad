import {
  counter,
  functionSet,
  gauge,
  kind,
  PermanentError,
  perNamespace,
  reconciler,
  resource,
  schedule,
  settings,
  singleton,
  source,
  state,
  text,
} from 'ebbtide'
import { ConfigMap, Deployment, Namespace, Secret, Service } from 'ebbtide/kinds'
import { fixedClock } from 'ebbtide/testing'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'

import { LEASE } from '../../runtime/kube/lease.ts'
import { scrape } from '../support/http.ts'
import { faultProxy } from '../support/proxy.ts'
import { condition, gate, useSandbox } from '../support/sandbox.ts'
import { applyChildren, counted, keepChildren, objectsOf, operateSettled, Widget, widgets } from './widget.ts'

const sandbox = useSandbox({ controllers: false })

const operate = (set, options) => operateSettled(sandbox, set, options)

describe('children', () => {
  test('are owned, repaired and pruned, and a settled parent says so', async () => {
    const reconcile = counted(keepChildren)
    const { put, get, maps, remove, settled, at } = await operate(widgets({ owns: [ConfigMap], reconcile }))
    const { metadata } = await put('w', { children: ['a', 'b'] })
    await settled()
    expect(reconcile.runs).toHaveLength(1)
    expect((await get('a', ConfigMap)).metadata.ownerReferences).toMatchObject([
      { uid: metadata.uid, controller: true },
    ])
    expect((await get('w')).status).toMatchObject({
      note: 'size 1',
      observedGeneration: 1,
      conditions: [{ type: 'Ready', status: 'True', observedGeneration: 1 }],
    })

    await Promise.all([sandbox.kube.patch(ConfigMap, at('a'), { data: { size: 'drift' } }), remove('b', ConfigMap)])
    await settled()
    expect([(await get('a', ConfigMap)).data, (await get('b', ConfigMap)).data]).toEqual([{ size: '1' }, { size: '1' }])

    reconcile.runs.length = 0
    await put('w', { children: ['b'] })
    await settled()
    expect([await maps(), reconcile.runs.length]).toEqual([['b'], 1])
  })

  test('are pruned without a list, and a stranger with the same labels is left alone', async () => {
    const proxy = await faultProxy(sandbox)
    const { put, putMap, maps, settled } = await operate(widgets({ owns: [ConfigMap], reconcile: keepChildren }), {
      proxy,
    })
    await Promise.all([put('w', { children: ['a'] }), putMap('stranger')])
    await settled()
    proxy.calls.length = 0
    await put('w', { children: [] })
    await settled()
    expect(await maps()).toEqual(['stranger'])
    expect(proxy.calls.filter(({ isList }) => isList)).toEqual([])
  })

  test('are created without a read, which never overwrites a stranger of that name', async () => {
    const proxy = await faultProxy(sandbox)
    const { put, putMap, get, settled } = await operate(widgets({ owns: [ConfigMap], reconcile: keepChildren }), {
      proxy,
    })
    const stranger = await putMap('taken')
    await put('w', { children: ['free', 'taken'] })
    await settled()
    const methodsOn = (name) => proxy.calls.filter(({ path }) => path.endsWith(`/${name}`)).map(({ method }) => method)
    expect([methodsOn('free')[0], methodsOn('taken').slice(0, 2)]).toEqual(['PATCH', ['PATCH', 'GET']])
    expect(await get('taken', ConfigMap)).toEqual(stranger)
    expect(condition(await get('w')).reason).toBe('ChildConflict')
  })

  test('are read once, alongside their parent, and a read that fails there does not fail the run', async () => {
    const proxy = await faultProxy(sandbox)
    const reconcile = counted(keepChildren)
    const { put, get, settled } = await operate(widgets({ owns: [ConfigMap], reconcile }), { proxy })
    await put('w', { children: ['a', 'b'] })
    await settled()
    const reads = (name) => (call) => call.method === 'GET' && call.path.endsWith(`/${name}`)
    const both = Promise.all([
      proxy.once(reads('a'), (call) => call.relay()),
      proxy.once(reads('b'), (call) => call.answer(500)),
    ])
    const parent = proxy.once(reads('w'), (call) => both.then(() => call.relay()))
    proxy.calls.length = reconcile.runs.length = 0
    await Promise.all([put('w', { size: 2, children: ['a', 'b'] }), parent])
    const counts = () => ['a', 'b'].map((name) => proxy.calls.filter(reads(name)).length)
    await settled()
    expect([counts(), reconcile.runs.length]).toEqual([[1, 2], 1])
    expect([(await get('a', ConfigMap)).data, (await get('b', ConfigMap)).data]).toEqual([{ size: '2' }, { size: '2' }])
  })

  test('that change after that read are treated as they are by then', async () => {
    const proxy = await faultProxy(sandbox)
    const set = widgets({ owns: [ConfigMap], reconcile: keepChildren })
    const { put, get, remove, settled, at } = await operate(set, { proxy })
    const changes = {
      edited: () => sandbox.kube.patch(ConfigMap, at('edited'), { data: { theirs: '1' } }),
      deleted: () => remove('deleted', ConfigMap),
      orphaned: () => sandbox.kube.patch(ConfigMap, at('orphaned'), { metadata: { ownerReferences: null } }),
    }
    const children = Object.keys(changes)
    await put('w', { children })
    await settled()
    const changed = children.map((name) =>
      proxy.once(
        ({ method, path }) => method === 'PATCH' && path.endsWith(`/${name}`),
        (call) => changes[name]().then(() => call.relay()),
      ),
    )
    await put('w', { size: 2, children })
    await Promise.all(changed)
    await settled()
    const maps = await Promise.all(children.map((name) => get(name, ConfigMap)))
    expect(maps.map(({ data }) => data)).toEqual([{ size: '2', theirs: '1' }, { size: '2' }, { size: '1' }])
    expect(condition(await get('w')).reason).toBe('ChildConflict')
  })

  test('of a kind that is not watched are still pruned', async () => {
    const { put, maps, settled } = await operate(widgets({ owns: [ConfigMap.wakes('never')], reconcile: keepChildren }))
    await put('w', { children: ['a', 'b'] })
    await settled()
    await put('w', { children: ['a'] })
    await settled()
    expect(await maps()).toEqual(['a'])
  })

  test("are adopted only on request, and then lose the old manager's fields but not its finalizer", async () => {
    const { put, get, settled, at } = await operate(
      widgets({
        owns: [ConfigMap],
        async reconcile({ spec }, c) {
          await c.apply(ConfigMap, { metadata: { name: 'old' }, data: { ours: '1' } }, { adopt: spec.mode === 'adopt' })
          return c.ready()
        },
      }),
    )
    await sandbox.kube.create(ConfigMap, {
      metadata: { ...at('old'), finalizers: ['example.test/keep'] },
      data: { theirs: '1' },
    })
    await put('w')
    await settled()
    expect(condition(await get('w'))).toMatchObject({
      reason: 'ChildConflict',
      message: expect.stringContaining('adopt'),
    })
    await put('w', { mode: 'adopt' })
    await settled()
    const { data, metadata } = await get('old', ConfigMap)
    expect([data, metadata.finalizers, metadata.ownerReferences.length]).toEqual([
      { ours: '1' },
      ['example.test/keep'],
      1,
    ])
  })

  test('in another namespace are recorded first, repaired, pruned, and removed with the parent; a forged record removes nothing', async () => {
    const far = await sandbox.namespace()
    const Courier = resource('example.test/v1', 'Courier', { spec: z.object({ children: z.array(z.string()) }) })
    const courier = reconciler(Courier, {
      owns: [ConfigMap],
      async reconcile({ spec }, c) {
        await Promise.all(
          spec.children.map((name) => c.apply(ConfigMap, { metadata: { namespace: far, name }, data: { a: '1' } })),
        )
        return c.ready()
      },
    })
    const proxy = await faultProxy(sandbox)
    const { settled, at } = await operate(functionSet('far', { courier }), { proxy, settings: { WATCH_NAMESPACE: '' } })
    const there = objectsOf(sandbox, { namespace: far })
    await there.putMap('stranger')
    await sandbox.kube.apply(Courier, { metadata: at('c'), spec: { children: ['a', 'b'] } })
    await settled()
    expect(await there.maps()).toEqual(['a', 'b', 'stranger'])
    expect(proxy.writes()[0].path).toMatch(/couriers\/c$/)

    await there.remove('a', ConfigMap)
    await settled()
    await sandbox.kube.apply(Courier, { metadata: at('c'), spec: { children: ['a'] } })
    await settled()
    expect(await there.maps()).toEqual(['a', 'stranger'])

    const children = ['a', 'stranger'].map((name) => ({ kind: 'v1/ConfigMap', namespace: far, name }))
    const annotations = { 'children.ebbtide.dev/far.courier': JSON.stringify({ version: 1, children }) }
    await sandbox.kube.patch(Courier, at('c'), { metadata: { annotations } })
    await sandbox.kube.delete(Courier, at('c'))
    await settled()
    expect([await there.maps(), await sandbox.kube.get(Courier, at('c'))]).toEqual([['stranger'], undefined])
  })
})

describe('reads', () => {
  test('an absent object is a subscription too, and only what the last run read wakes the key', async () => {
    const reconcile = counted(async ({ spec }, c) =>
      (await c.get(Secret, spec.mode)) ? c.ready() : c.wait('SecretMissing'),
    )
    const { put, get, settled, at } = await operate(widgets({ reads: [Secret], reconcile }))
    await put('w', { mode: 'first' })
    await settled()
    expect(condition(await get('w'))).toMatchObject({ status: 'False', reason: 'SecretMissing' })
    await put('w', { mode: 'second' })
    await settled()
    await sandbox.kube.create(Secret, { metadata: at('first') })
    await settled()
    expect(reconcile.runs).toHaveLength(2)
    await sandbox.kube.create(Secret, { metadata: at('second') })
    await settled()
    expect(condition(await get('w')).status).toBe('True')
  })

  test('a list wakes its reader when an object enters or leaves it, and not for others', async () => {
    const reconcile = counted(async (_, c) =>
      c.ready({ note: `${(await c.listMetadata(ConfigMap, { labels: 'tier in (web)' })).length}` }),
    )
    const { put, putMap, get, settled } = await operate(widgets({ reads: [ConfigMap], reconcile }))
    const after = async (change) => {
      await change
      await settled()
      return [(await get('w')).status.note, reconcile.runs.length]
    }
    expect(await after(put('w'))).toEqual(['0', 1])
    expect(await after(putMap('m', {}, { labels: { tier: 'db' } }))).toEqual(['0', 1])
    expect(await after(putMap('m', {}, { labels: { tier: 'web' } }))).toEqual(['1', 2])
    expect(await after(putMap('m', {}, { labels: {} }))).toEqual(['0', 3])
  })

  test("another writer's change to status wakes a key only if it asks for that", async () => {
    const [quiet, alert] = [counted(() => {}), counted(() => {})]
    const set = widgets({ reconcile: quiet }, { alert: reconciler(Widget.wakes('always'), { reconcile: alert }) })
    const { put, settled, at } = await operate(set)
    await put('w')
    await settled()
    await sandbox.kube.patch(Widget, at('w'), { status: { note: 'hello' } }, 'status')
    await settled()
    expect([quiet.runs.length, alert.runs.length]).toEqual([1, 2])
  })

  test('a long list of reads collapses to the namespace, and still wakes', async () => {
    const reconcile = counted((_, c) =>
      Promise.all(Array.from({ length: 201 }, (_, index) => c.get(ConfigMap, `m${index}`))).then(() => {}),
    )
    const { put, putMap, settled, explain, namespace } = await operate(widgets({ reads: [ConfigMap], reconcile }))
    await put('w')
    await settled()
    expect(explain('widget', `${namespace}/w`).reads).toEqual([{ kind: 'v1/ConfigMap', namespace }])
    await putMap('m200')
    await settled()
    expect(reconcile.runs).toHaveLength(2)
  })

  test.each(['..', 'a/status', 'a%2Fb', '', 'a?watch=1', 'a b#c'])('the name %j stays text', async (name) => {
    const proxy = await faultProxy(sandbox)
    const reconcile = async ({ spec }, c) => c.ready({ note: String(await c.get(ConfigMap, spec.mode)) })
    const { put, putMap, get, settled } = await operate(widgets({ reads: [ConfigMap], reconcile }), { proxy })
    await Promise.all([putMap('a'), put('w', { mode: name })])
    await settled()
    expect((await get('w')).status.note).toBe('undefined')
    expect(proxy.calls.filter(({ path }) => /configmaps\/a(\/|$)/.test(decodeURIComponent(path)))).toEqual([])
  })

  test('an undeclared kind is refused before any request, with the way to mend it', async () => {
    const { put, get, settled } = await operate(widgets({ reconcile: (_, c) => c.get(Service, 'x') }))
    await put('w')
    await settled()
    expect(condition(await get('w'))).toMatchObject({
      reason: 'UndeclaredKind',
      message: expect.stringMatching(/v1\/Service.*reads/),
    })
  })
})

describe('results', () => {
  test('a delayed requeue fires when it is due, and the latest result replaces it', async () => {
    const clock = fixedClock()
    const reconcile = counted(({ spec }, c) => c.done(spec.size > 0 ? { after: `${spec.size}h` } : {}))
    const { put, settled, explain, namespace } = await operate(widgets({ reconcile }), { clock })
    const runsAfter = async (step) => {
      await step()
      await settled()
      return reconcile.runs.length
    }
    expect(await runsAfter(() => put('w', { size: 2 }))).toBe(1)
    expect(explain('widget', `${namespace}/w`).nextRun.at).toBe('2030-01-01T02:00:00.000Z')
    expect(await runsAfter(() => clock.advance('119m'))).toBe(1)
    expect(await runsAfter(() => clock.advance('1m'))).toBe(2)
    expect(await runsAfter(() => put('w', { size: 0 }))).toBe(3)
    expect(await runsAfter(() => clock.advance('24h'))).toBe(3)
  })

  test('a permanent error is reported once and not retried', async () => {
    const reconcile = counted(() => Promise.reject(new PermanentError('NoSuchZone', 'there is no zone x')))
    const { put, get, settled, namespace } = await operate(widgets({ reconcile }))
    await put('w')
    await settled()
    expect(reconcile.runs).toHaveLength(1)
    expect(condition(await get('w'))).toMatchObject({
      status: 'False',
      reason: 'NoSuchZone',
      message: 'there is no zone x',
    })
    expect(await sandbox.events(namespace, 'w')).toMatchObject([{ type: 'Warning', reason: 'NoSuchZone' }])
  })

  test('a repeated Event is counted, at most once a minute', async () => {
    const clock = fixedClock()
    const reconcile = (widget, c) => c.event(widget, { reason: 'Seen', message: 'hello' })
    const { put, settled, trigger, namespace } = await operate(widgets({ reconcile }), { clock })
    await put('w')
    for (const step of ['0s', '59s', '1s']) {
      await settled()
      clock.advance(step)
      trigger('widget', `${namespace}/w`)
    }
    await settled()
    expect(await sandbox.events(namespace, 'w')).toMatchObject([
      { type: 'Normal', count: 2, lastTimestamp: '2030-01-01T00:01:00Z' },
    ])
  })

  test('status saved mid-run outlasts a later failure, and the run can go on writing after it', async () => {
    const reconcile = async (widget, c) => {
      await c.saveStatus(widget, { ...widget.status, note: 'one' })
      await c.saveStatus(widget, { ...widget.status, note: 'two' })
      throw new PermanentError('Stop', 'stop')
    }
    const { put, get, settled } = await operate(widgets({ reconcile, finalize() {} }))
    await put('w')
    await settled()
    expect((await get('w')).status).toMatchObject({ note: 'two', conditions: [{ reason: 'Stop' }] })
  })

  test('a finalizer that waits keeps the object until it is done', async () => {
    const finalize = async (_, c) =>
      (await c.get(ConfigMap, 'busy')) ? c.wait('Draining') : { after: 'this is not ours to read' }
    const { put, putMap, get, remove, settled } = await operate(
      widgets({ reads: [ConfigMap], reconcile() {}, finalize }),
    )
    await Promise.all([put('w'), putMap('busy')])
    await settled()
    await remove('w')
    await settled()
    expect(condition(await get('w')).reason).toBe('Draining')
    await remove('busy', ConfigMap)
    await settled()
    expect(await get('w')).toBeUndefined()
  })

  test('plain writes do as they say, under the rights declared for them', async () => {
    const reconcile = async (_, c) => {
      const made =
        (await c.get(ConfigMap, 'made')) ??
        (await c.create(ConfigMap, { metadata: { name: 'made' }, data: { a: '1', b: '2' } }))
      await c.patch(made, { data: { a: null } })
      for (const doomed of await c.list(ConfigMap, { labels: { doomed: 'yes' } })) await c.delete(doomed)
      await c.scale(await c.get(Deployment, 'd'), 3)
    }
    const writes = { create: [ConfigMap], patch: [ConfigMap], delete: [ConfigMap], scale: [Deployment] }
    const { put, putMap, get, maps, settled, at } = await operate(
      widgets({ reads: [ConfigMap, Deployment], writes, reconcile }),
    )
    const template = { metadata: { labels: { a: 'b' } }, spec: { containers: [{ name: 'c', image: 'i' }] } }
    await sandbox.kube.create(Deployment, {
      metadata: at('d'),
      spec: { selector: { matchLabels: { a: 'b' } }, template },
    })
    await putMap('old', {}, { labels: { doomed: 'yes' } })
    await put('w')
    await settled()
    expect([await maps(), (await get('made', ConfigMap)).data, (await get('d', Deployment)).spec.replicas]).toEqual([
      ['made'],
      { b: '2' },
      3,
    ])
  })

  test('gauges are replaced by each run, counters add up, and both go with the object', async () => {
    const [size, runs] = [
      gauge('widget_size', 'Size', ['name', 'mode']),
      counter('widget_runs_total', 'Runs', ['name']),
    ]
    const reconcile = ({ metadata: { name }, spec }, c) => {
      c.gauge(size, { name, mode: spec.mode }, spec.size)
      c.count(runs, { name })
    }
    const operator = await operate(widgets({ metrics: [size, runs], reconcile }))
    const mode = 'a "quoted"\nline \\ and more'
    await operator.put('w', { size: 1 })
    await operator.settled()
    await operator.put('w', { size: 2, mode })
    await operator.settled()
    expect(await scrape(operator, 'widget_size')).toEqual([{ name: 'w', mode, value: 2 }])
    expect(await scrape(operator, 'widget_runs_total')).toEqual([{ name: 'w', value: 2 }])
    expect(await scrape(operator, 'ebbtide_runs_total')).toEqual([{ function: 'widget', outcome: 'done', value: 2 }])
    await operator.remove('w')
    await operator.settled()
    expect([await scrape(operator, 'widget_size'), await scrape(operator, 'widget_runs_total')]).toEqual([[], []])
  })

  test('two functions that keep undoing each other are slowed and reported', async () => {
    const insisting = (value) => ({
      reads: [ConfigMap],
      writes: { patch: [ConfigMap] },
      reconcile: async (_, c) => void (await c.patch(await c.get(ConfigMap, 'prize'), { data: { value } })),
    })
    const operator = await operate(widgets(insisting('mine'), { rival: reconciler(Widget, insisting('no, mine')) }))
    await operator.putMap('prize')
    await operator.put('w')
    await expect
      .poll(() => operator.logs.find(({ msg }) => msg.includes('never settles')))
      .toMatchObject({ level: 'warn', writes: [{ name: 'prize' }] })
    expect(await scrape(operator, 'ebbtide_slowed_runs_total')).not.toEqual([])
  })
})

describe('other keys', () => {
  test('`gone` runs once the object is gone', async () => {
    const gone = counted(() => {})
    const { put, remove, settled, at, explain, namespace } = await operate(widgets({ reconcile() {}, gone }))
    await put('w')
    await settled()
    await remove('w')
    await settled()
    expect([gone.runs, explain('widget', `${namespace}/w`).state]).toEqual([[at('w')], 'unknown'])
  })

  test('a namespace is a key while it has objects, and runs once more when the last goes', async () => {
    const seen = []
    const tally = perNamespace([Widget], {
      reconcile: async (namespace, c) => void seen.push([namespace, (await c.list(Widget)).length]),
    })
    const { put, remove, settled, namespace, explain } = await operate(functionSet('tally', { tally }))
    for (const step of [() => put('a'), () => put('b'), () => remove('a'), () => remove('b')])
      await step().then(() => settled())
    expect(seen).toEqual([1, 2, 1, 0].map((count) => [namespace, count]))
    expect(explain('tally', namespace).state).toBe('unknown')
  })

  test('with no kinds, every Namespace is a key and keeps its subscriptions', async () => {
    const seen = new Map()
    const greet = perNamespace([], {
      reads: [Namespace, ConfigMap],
      reconcile: async (namespace, c) => void seen.set(namespace, (await c.get(ConfigMap, 'greeting')) !== undefined),
    })
    const { putMap, settled, namespace } = await operate(functionSet('greeter', { greet }), {
      settings: { WATCH_NAMESPACE: '' },
    })
    await settled()
    expect([seen.get(namespace), seen.get('default')]).toEqual([false, false])
    const later = await sandbox.namespace()
    await putMap('greeting')
    await settled()
    expect([seen.get(namespace), seen.get(later)]).toEqual([true, false])
  })

  test('a key of an optional kind that is not served ends quietly, and is not taken for a deletion', async () => {
    const gone = counted(() => {})
    const absent = reconciler(kind()('absent.example.com/v1', 'Absent').optional(), { reconcile() {}, gone })
    const { trigger, settled, namespace, logs } = await operate(functionSet('absent', { absent }))
    trigger('absent', `${namespace}/a`)
    await settled()
    expect(logs.filter(({ msg }) => msg === 'ran')).toMatchObject([{ outcome: 'done' }])
    expect(gone.runs).toEqual([])
  })

  test('a singleton runs at start-up and on its reads, and can queue other keys', async () => {
    const reconcile = counted(() => {})
    const config = singleton({
      reads: [ConfigMap],
      async run(c) {
        for (const { metadata } of await c.list(ConfigMap)) c.enqueue('widget', metadata)
      },
    })
    const { put, putMap, settled, explain, namespace } = await operate(widgets({ reconcile }, { config }))
    expect(explain('config').lastRun.cause).toBe('the bridge started')
    await put('w')
    await settled()
    await putMap('w')
    await settled()
    expect(reconcile.runs).toHaveLength(2)
    expect(explain('widget', `${namespace}/w`).lastRun).toMatchObject({
      cause: 'config queued it',
      traceId: explain('config').lastRun.traceId,
    })
  })

  test('a cluster-scoped parent owns children in any namespace', async () => {
    const home = reconciler(Namespace, {
      owns: [ConfigMap],
      async reconcile({ metadata: { name, labels } }, c) {
        if (labels.furnished) await c.apply(ConfigMap, { metadata: { namespace: name, name: 'furniture' } })
        return c.done({ prune: true })
      },
    })
    const { settled } = await operate(functionSet('homes', { home }), { settings: { WATCH_NAMESPACE: '' } })
    const namespace = await sandbox.namespace({ labels: { furnished: 'yes' } })
    const { maps, remove } = objectsOf(sandbox, { namespace })
    await settled()
    await remove('furniture', ConfigMap)
    await settled()
    expect(await maps()).toEqual(['furniture'])
    await sandbox.kube.patch(Namespace, { name: namespace }, { metadata: { labels: { furnished: null } } })
    await settled()
    expect(await maps()).toEqual([])
  })

  test('a schedule takes its period from a setting, subscribes to nothing, and never overlaps', async () => {
    const clock = fixedClock()
    const config = settings({
      every: { name: 'SWEEP_EVERY', schema: z.string() },
      loud: { name: 'LOUD', schema: text.boolean, default: 'true' },
    })
    let hold: Promise<unknown> | undefined
    const run = counted((c) => c.list(ConfigMap).then(() => hold))
    const set = functionSet('sweeps', {
      sweep: schedule(({ every }) => every, { settings: config, reads: [ConfigMap], run }),
    })
    const { putMap, settled } = await operate(set, { clock, settings: { SWEEP_EVERY: '10m' } })
    await putMap('m')
    await settled()
    expect(run.runs.map((c) => c.settings)).toEqual([{ every: '10m', loud: true }])
    const { open, opened } = gate()
    hold = opened
    for (let tick = 0; tick < 3; tick++) clock.advance('10m')
    open()
    await settled()
    expect(run.runs).toHaveLength(2)
  })

  test('a source is started again after a failure, and its keys reach the function', async () => {
    const run = counted(() => {})
    const listen = counted(async (c) => {
      if (listen.runs.length === 1) throw new Error('the line is down')
      await c.send('sweep')
      await new Promise((resolve) => c.signal.addEventListener('abort', resolve))
    })
    const { explain, stop } = await operate(
      functionSet('sourced', { sweep: schedule('0 3 * * *', { run }), line: source({ listen }) }),
    )
    await expect.poll(() => explain('sweep').lastRun?.cause).toContain('/ebbtide/sourced/line')
    await stop()
    expect(listen.runs.map(({ signal }) => signal.aborted)).toEqual([true, true])
  })
})

describe('guards', () => {
  test('state outlasts the process that wrote it', async () => {
    const Visits = state('visits', { version: 1, entry: z.int() })
    const seen = []
    const run = async (c) => {
      const visits = await c.state(Visits)
      seen.push(visits.get('count'))
      await visits.set('count', (visits.get('count') ?? 0) + 1).save()
    }
    const set = functionSet('visitor', { visit: singleton({ state: [Visits], run }) })
    const { stop, namespace } = await operate(set)
    await stop()
    await operate(set, { namespace })
    expect(seen).toEqual([undefined, 1])
  })

  test('a keyed state has a document for each key, which goes with its last entry', async () => {
    const Notes = state('notes', { version: 1, entry: z.int(), keyed: true })
    const seen = []
    const run = async (c) => {
      const [kept, emptied] = [await c.state(Notes, 'a/b'), await c.state(Notes, 'A.b')]
      const isFirst = seen.push([kept.get('n'), emptied.get('n')]) === 1
      if (isFirst) await kept.set('n', 1).save()
      if (isFirst) emptied.set('n', 2)
      else emptied.delete('n')
      await emptied.save()
      await expect(async () => c.state(Notes)).rejects.toThrow('needs a key')
    }
    const set = functionSet('noter', { note: singleton({ state: [Notes], run }) })
    const { stop, namespace } = await operate(set)
    const documents = async () =>
      (await sandbox.kube.list(ConfigMap, { namespace })).filter(({ metadata }) => metadata.name.includes('notes'))
    await stop()
    expect(await documents()).toHaveLength(2)
    await operate(set, { namespace })
    expect(seen).toEqual([
      [undefined, undefined],
      [1, 2],
    ])
    expect(await documents()).toHaveLength(1)
  })

  test('an exclusive function does not run twice at once, even from two bridges', async () => {
    const { open, opened } = gate()
    const run = counted(() => opened)
    const set = functionSet('solo', { job: singleton({ exclusive: true, run }) })
    const first = await sandbox.operate(set)
    await expect.poll(() => run.runs.length).toBe(1)
    const second = await sandbox.operate(set, { namespace: first.namespace })
    await expect.poll(() => second.explain('job').lastError?.message).toContain('another run holds the Lease')
    expect(run.runs).toHaveLength(1)
    open()
    await second.settled()
    expect([run.runs.length, await sandbox.kube.list(LEASE, { namespace: first.namespace })]).toEqual([2, []])
  })

  test("a crashed run's Lease is taken over once it has expired", async () => {
    const namespace = await sandbox.namespace()
    const spec = { holderIdentity: 'dead', leaseDurationSeconds: 40, renewTime: '2020-01-01T00:00:00.000000Z' }
    await sandbox.kube.create(LEASE, { metadata: { namespace, name: 'solo.job' }, spec })
    const run = counted(() => {})
    await operate(functionSet('solo', { job: singleton({ exclusive: true, run }) }), { namespace })
    expect(run.runs).toHaveLength(1)
  })

  test('a run that outlives its deadline can write nothing more', async () => {
    const { open, opened } = gate()
    const late = gate()
    const reconcile = counted(async (widget, c) => {
      if (reconcile.runs.length > 1) return
      await opened
      late.open(await applyChildren(widget, c).catch((error) => error))
    })
    const { put, maps, explain, namespace } = await operate(widgets({ owns: [ConfigMap], timeout: '1s', reconcile }))
    await put('w', { children: ['a'] })
    await expect.poll(() => explain('widget', `${namespace}/w`).lastError?.message).toContain('within 1s')
    open()
    expect([(await late.opened).name, await maps()]).toEqual(['DeadlineError', []])
  })
})
