import { readFileSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { json } from 'node:stream/consumers'
import { gauge, reconciler, resource, singleton } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import { fixedClock } from 'ebbtide/testing'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { crdOf } from '../../runtime/manifests/crd.ts'
import { scrape } from '../support/http.ts'
import { faultProxy } from '../support/proxy.ts'
import { condition, gate, useSandbox } from '../support/sandbox.ts'
import { servedVersionTests } from './served-versions.ts'
import { counted, keepChildren, objectsOf, widgets } from './widget.ts'

const sandbox = useSandbox({ controllers: false })

describe('served versions', () => servedVersionTests(sandbox))

async function operate(set, { prepare, ...options } = {}) {
  const proxy = await faultProxy(sandbox)
  prepare?.(proxy)
  const operator = await sandbox.operate(set, { proxy, ...options })
  await operator.settled()
  const on = (plural, field) => proxy.calls.filter((call) => call[field] && call.path.endsWith(plural))
  const watches = (plural = 'widgets') => on(plural, 'isWatch')
  return {
    ...operator,
    ...objectsOf(sandbox, operator),
    proxy,
    watches,
    lists: (plural = 'widgets') => on(plural, 'isList'),
    async cutWatches(plural) {
      await expect.poll(() => watches(plural).some(({ isOpen }) => isOpen)).toBe(true)
      for (const { response } of watches(plural)) response.destroy()
    },
  }
}

const keeper = () => widgets({ owns: [ConfigMap], reconcile: keepChildren })
const isWidgetWatch = ({ isWatch, path }) => isWatch && path.endsWith('widgets')

describe('a watch', () => {
  test('whose socket stays open but silent is replaced, and the change is handled', async () => {
    const silence = (call) => Object.assign(call, { keepOpen: true }).relay(() => undefined)
    const { put, get, settled, watches } = await operate(keeper(), {
      settings: { WATCH_TIMEOUT: '1s' },
      prepare: (proxy) => void proxy.once(isWidgetWatch, silence).catch(() => {}),
    })
    await put('w')
    await settled()
    expect(condition(await get('w')).status).toBe('True')
    expect(Object.fromEntries(watches()[0].query)).toMatchObject({ allowWatchBookmarks: 'true', timeoutSeconds: '2' })
  })

  test('that is quiet, and one that is busy, are neither dropped nor listed again', async () => {
    const operator = await operate(keeper(), { settings: { WATCH_TIMEOUT: '2s' } })
    let edits = 0
    await expect
      .poll(() => operator.putMap('busy', { edit: String(++edits) }).then(() => operator.watches().length))
      .toBeGreaterThan(2)
    expect([operator.lists().length, operator.lists('configmaps').length]).toEqual([1, 1])
    expect(await scrape(operator, 'ebbtide_watch_failures_total')).toEqual([])
  })

  test('that is ahead of an API server that was down, as after a restore, is replaced by a list', async () => {
    const fromTheFuture = async (call) => {
      const list = await json(await call.upstream())
      call.response.writeHead(200).end(JSON.stringify({ ...list, metadata: { resourceVersion: '999999999' } }))
      return true
    }
    const { put, get, lists } = await operate(keeper(), {
      prepare(proxy) {
        void proxy.once(({ isList, path }) => isList && path.endsWith('widgets'), fromTheFuture)
        void proxy.once(isWidgetWatch, (call) => call.answer(503))
      },
    })
    await put('w')
    await expect.poll(async () => condition(await get('w'))?.status).toBe('True')
    expect(lists()).toHaveLength(2)
  })

  const stream = (text) => (call) => Boolean(call.response.writeHead(200).end(text))
  test.each([
    [
      'a 410 event',
      2,
      stream(`${JSON.stringify({ type: 'ERROR', object: { code: 410, reason: 'Expired', message: 'too old' } })}\n`),
    ],
    ['HTTP 410', 2, (call) => call.answer(410)],
    ['HTTP 500', 1, (call) => call.answer(500)],
    ['HTTP 429', 1, (call) => call.answer(429, 'slow down', { 'retry-after': '1' })],
    ['an instant close', 1, stream('')],
    ['a cut in mid-line', 1, stream('{"type":"ADDED","object":{"metad')],
    ['a line of junk', 1, stream('<html>\n')],
  ])(
    'that ends with %s recovers, with %i lists in all and never two watches at once',
    async (_fault, listCount, inject) => {
      let mostOpen = 0
      const { put, get, settled, lists } = await operate(keeper(), {
        prepare(proxy) {
          proxy.intercept(() => {
            mostOpen = Math.max(mostOpen, proxy.calls.filter((call) => isWidgetWatch(call) && call.isOpen).length)
          })
          void proxy.once(isWidgetWatch, inject)
        },
      })
      await put('w')
      await settled()
      expect([condition(await get('w')).status, lists().length, mostOpen]).toEqual(['True', listCount, 1])
    },
  )

  test('that keeps failing makes the bridge unready until it recovers', async () => {
    const operator = await operate(keeper())
    const readiness = async () => (await fetch(`${operator.urls.health}/readyz`)).text()
    expect(await readiness()).toBe('ok\n')
    const heal = operator.proxy.intercept((call) => isWidgetWatch(call) && call.answer(403, 'widgets is forbidden'))
    await operator.cutWatches()
    await expect.poll(readiness).toContain('widgets is forbidden')
    expect(await scrape(operator, 'ebbtide_watch_healthy')).toContainEqual({ kind: 'example.test/v1/Widget', value: 0 })
    expect((await fetch(`${operator.urls.health}/healthz`)).status).toBe(200)
    heal()
    await expect.poll(readiness).toBe('ok\n')
  })
})

test('a rotated token file is read again after one 401, by requests and watches alike', async () => {
  const proxy = await faultProxy(sandbox)
  const namespace = await sandbox.namespace()
  const set = keeper()
  const settings = { POD_NAMESPACE: namespace, WATCH_NAMESPACE: namespace }
  const installed = await sandbox.install(set, { settings })
  const real = [installed.bridge, installed.functions].map(
    (env) => JSON.parse(readFileSync(env.KUBECONFIG, 'utf8')).users[0].user.token,
  )
  let accepted = 'old'
  // The proxy plays the authenticator, and swaps an accepted token for the right account's real one.
  proxy.intercept((call) => {
    if (call.headers.authorization === `Bearer ${accepted}`)
      return call.relay(undefined, { authorization: `Bearer ${real[call.isWatch ? 0 : 1]}` })
    call.status = 401
    return call.answer(401)
  })
  const tokenFile = await sandbox.plane.workspace.write('rotating', 'old\n')
  const KUBECONFIG = await sandbox.plane.writeKubeconfig('rotating.kubeconfig', { tokenFile }, namespace, proxy.url)
  const operator = await sandbox.operate(set, { namespace, settings: { KUBECONFIG } })
  await expect.poll(() => proxy.calls.filter(({ isWatch, status }) => isWatch && status === 200).length).toBe(2)

  const { put, get } = objectsOf(sandbox, operator)
  await put('before')
  await operator.settled()

  await writeFile(tokenFile, 'new\n')
  accepted = 'new'
  for (const { isWatch, response } of proxy.calls) if (isWatch) response.destroy()
  await put('w', { children: ['a'] })
  await operator.settled()
  expect(condition(await get('w')).status).toBe('True')
  expect(proxy.calls.filter(({ status, isWatch }) => status === 401 && !isWatch)).toHaveLength(1)
  expect(await scrape(operator, 'ebbtide_runs_total')).toEqual([{ function: 'widget', outcome: 'done', value: 2 }])
})

test('what happened while the watches were down is caught up with, and a late write for a replaced object changes nothing', async () => {
  const clock = fixedClock()
  const size = gauge('size', 'Size', ['name'])
  const late = gate()
  let isHolding = false
  const reconcile = counted(async (widget, c) => {
    c.gauge(size, widget.metadata, widget.spec.size)
    if (isHolding && widget.spec.size === 1 && widget.metadata.name === 'b')
      return late.opened.then(() => c.ready({ note: 'from the old b' }))
    await keepChildren(widget, c)
    return c.ready({}, { after: '1h' })
  })
  const operator = await operate(widgets({ owns: [ConfigMap], metrics: [size], reconcile }), { clock })
  const { put, get, remove, proxy, namespace } = operator
  await Promise.all([put('a'), put('b'), put('c', { children: ['child'] })])
  await operator.settled()
  isHolding = true
  operator.trigger('widget', `${namespace}/b`)
  await expect.poll(() => reconcile.runs.length).toBe(4)

  const heal = proxy.intercept((call) => (call.isWatch ? call.answer(410) : call.isList && call.answer(500)))
  proxy.calls.splice(0, proxy.calls.length, ...proxy.calls.filter(({ isWatch }) => isWatch))
  await Promise.all([operator.cutWatches(), operator.cutWatches('configmaps')])
  await expect.poll(() => Math.min(operator.lists().length, operator.lists('configmaps').length)).toBeGreaterThan(0)
  await Promise.all([remove('a'), remove('b').then(() => put('b', { size: 2 })), remove('child', ConfigMap)])
  heal()
  await expect.poll(() => operator.explain('widget', `${namespace}/a`).state).toBe('unknown')
  late.open()
  await operator.settled()

  expect(await scrape(operator, 'size')).toEqual(
    expect.arrayContaining([
      { name: 'b', value: 2 },
      { name: 'c', value: 1 },
    ]),
  )
  expect(await scrape(operator, 'size')).toHaveLength(2)
  expect([(await get('b')).status.note, (await get('child', ConfigMap)).data]).toEqual([undefined, { size: '1' }])
  expect(operator.explain('widget', `${namespace}/b`).failures).toBe(0)
  clock.advance('1h')
  await operator.settled()
  expect(operator.explain('widget', `${namespace}/a`).state).toBe('unknown')
})

describe("when a child's watch lags", () => {
  async function withHeldChildWatch() {
    const { open, opened } = gate()
    const hold = (call) =>
      call.isWatch && call.path.endsWith('configmaps') && call.relay((chunk) => opened.then(() => chunk))
    return { ...(await operate(keeper(), { prepare: (proxy) => proxy.intercept(hold) })), catchUp: open }
  }

  test('a parent that is triggered twice makes one child', async () => {
    const { put, get, maps, settled, catchUp, proxy } = await withHeldChildWatch()
    for (const mode of ['first', 'second']) {
      const { metadata } = await put('w', { children: ['a'], mode })
      await expect.poll(async () => (await get('w')).status?.observedGeneration).toBe(metadata.generation)
    }
    catchUp()
    await settled()
    expect([await maps(), proxy.calls.filter(({ status }) => status === 201).length]).toEqual([['a'], 1])
  })

  test('a child that was dropped before the bridge heard of it is still pruned', async () => {
    const { put, get, maps, settled, catchUp } = await withHeldChildWatch()
    for (const children of [['a'], []]) {
      const { metadata } = await put('w', { children })
      await expect.poll(async () => (await get('w')).status?.observedGeneration).toBe(metadata.generation)
    }
    catchUp()
    await settled()
    expect(await maps()).toEqual([])
  })
})

test('a kind may be missing at start, be installed, and be removed, with no restart', async () => {
  const Late = resource('example.test/v1', 'Late', { spec: z.object({}), crd: false, ready: true })
  const counts = []
  const set = widgets(
    { reads: [Late], reconcile: async (_, c) => c.ready({ note: `${(await c.list(Late)).length}` }) },
    {
      late: reconciler(Late, { reconcile: (_, c) => c.ready() }),
      lenient: singleton({ reads: [Late.optional()], run: async (c) => void counts.push((await c.list(Late)).length) }),
    },
  )
  const { put, get, at, settled, explain, urls, namespace } = await operate(set)
  const widgetSays = () => expect.poll(async () => condition(await get('w'))?.message)
  await put('w')
  await widgetSays().toContain('does not serve example.test/v1/Late')
  expect([counts, explain('late', `${namespace}/x`).missingKinds]).toEqual([[0], ['example.test/v1/Late']])
  expect((await fetch(`${urls.health}/readyz`)).status).toBe(200)

  const crd = crdOf(Late, Late.definition)
  await sandbox.apply(crd)
  await sandbox.kube.create(Late, { metadata: at('x'), spec: {} })
  await settled()
  expect([condition(await get('x', Late)).status, (await get('w')).status.note, counts.at(-1)]).toEqual([
    'True',
    '1',
    1,
  ])

  await sandbox.kube.delete({ ...crd, plural: 'customresourcedefinitions', namespaced: false }, crd.metadata)
  await widgetSays().toContain('does not serve example.test/v1/Late')
  await expect.poll(() => counts.at(-1)).toBe(0)
})
