import { counter, functionSet, kind, reconciler, resource, singleton, state } from 'ebbtide'
import { ConfigMap, Namespace, Node, Service } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { crdOf } from '../../runtime/manifests/crd.ts'
import { scrape } from '../support/http.ts'
import { condition, useSandbox } from '../support/sandbox.ts'
import { counted, objectsOf, operateSettled, Widget, widgets } from './widget.ts'

/* Code that authors write naturally, and that an operator runtime can easily get wrong. */

const sandbox = useSandbox({ controllers: false })
const operate = (set, options) => operateSettled(sandbox, set, options)

test("on another project's kind, the children that other controllers made are not pruned", async () => {
  const addOn = reconciler(Service, {
    owns: [ConfigMap],
    async reconcile({ metadata }, c) {
      if (metadata.labels?.wanted) await c.apply(ConfigMap, { metadata: { name: 'ours' } })
      return c.done({ prune: true })
    },
  })
  const { putMap, maps, settled, at } = await operate(functionSet('add-on', { 'add-on': addOn }))
  const { metadata } = await sandbox.kube.create(Service, {
    metadata: { ...at('s'), labels: { wanted: 'yes' } },
    spec: { clusterIP: 'None' },
  })
  await putMap(
    'theirs',
    {},
    { ownerReferences: [{ apiVersion: 'v1', kind: 'Service', name: 's', uid: metadata.uid, controller: true }] },
  )
  await settled()
  expect(await maps()).toEqual(['ours', 'theirs'])
  await sandbox.kube.patch(Service, at('s'), { metadata: { labels: null } })
  await settled()
  expect(await maps()).toEqual(['theirs'])
})

test('a finalizer that deletes something and then waits goes on once that has gone', async () => {
  const finalize = async (_, c) => {
    const leftover = await c.get(ConfigMap, 'leftover')
    if (leftover) return c.delete(leftover).then(() => c.wait('Deleting'))
  }
  const { put, putMap, get, remove, settled } = await operate(
    widgets({ reads: [ConfigMap], writes: { delete: [ConfigMap] }, reconcile() {}, finalize }),
  )
  await Promise.all([put('w'), putMap('leftover')])
  await settled()
  await remove('w')
  await settled()
  expect(await get('w')).toBeUndefined()
})

test('a Namespace that is terminating has not gone yet', async () => {
  expect(await sandbox.kube.delete(Namespace, { name: await sandbox.namespace() })).toBe('lingers')
})

test('an object that waits for another of its own kind hears of its status', async () => {
  const reconcile = async ({ spec }, c) =>
    (spec.mode && (await c.get(Widget, spec.mode))?.status?.note) === 'up' ? c.ready() : c.wait('Waiting')
  const { put, get, settled, at } = await operate(widgets({ reconcile }))
  await Promise.all([put('db'), put('app', { mode: 'db' })])
  await settled()
  await sandbox.kube.patch(Widget, at('db'), { status: { note: 'up' } }, 'status')
  await settled()
  expect(condition(await get('app')).status).toBe('True')
})

test('a returned object is not taken for an outcome, and a passing failure does not stay in status', async () => {
  const reconcile = counted(() =>
    reconcile.runs.length === 1 ? Promise.reject(new Error('once')) : { status: { note: "a child's" } },
  )
  const { put, get, settled } = await operate(widgets({ reconcile }))
  await put('w')
  await settled()
  expect((await get('w')).status).toEqual({ observedGeneration: 1, conditions: [] })
})

test('saving state does not wake a function that lists ConfigMaps', async () => {
  const Runs = state('runs', { version: 1, entry: z.number() })
  const run = counted(async (c) => {
    await c.list(ConfigMap)
    await (await c.state(Runs)).set('at', performance.now()).save()
  })
  const { putMap, settled } = await operate(
    functionSet('saver', { save: singleton({ reads: [ConfigMap], state: [Runs], run }) }),
  )
  await putMap('m')
  await settled()
  expect(run.runs).toHaveLength(2)
})

test('a name that is taken, and a status that has no subresource, are reported', async () => {
  const Flat = resource('example.test/v1', 'Flat', { spec: z.object({}), ready: false })
  const Untyped = kind()('example.test/v1', 'Flat')
  const set = widgets(
    { writes: { create: [ConfigMap] }, reconcile: (_, c) => c.create(ConfigMap, { metadata: { name: 'taken' } }) },
    { flat: reconciler(Untyped, { reconcile: (_, c) => c.done({ status: { a: 1 } }) }) },
  )
  await sandbox.apply(crdOf(Flat, Flat.definition))
  const { put, putMap, at, namespace } = await operate(set)
  await putMap('taken')
  await Promise.all([put('w'), sandbox.kube.create(Flat, { metadata: at('f') })])
  await expect
    .poll(() => sandbox.events(namespace, 'w'))
    .toMatchObject([{ message: expect.stringContaining('already exists') }])
  await expect
    .poll(() => sandbox.events(namespace, 'f'))
    .toMatchObject([{ message: expect.stringContaining('has no status subresource') }])
})

test('a stored status that fails the schema does not stop the function that can mend it', async () => {
  const Phased = resource('example.test/v1', 'Phased', {
    spec: z.object({}),
    status: z.object({ phase: z.string().refine((phase) => phase !== 'Old') }),
  })
  const { get, at, settled, trigger, namespace } = await operate(
    functionSet('phases', { phased: reconciler(Phased, { reconcile: (_, c) => c.ready({ phase: 'New' }) }) }),
  )
  await sandbox.kube.create(Phased, { metadata: at('p') })
  await settled()
  await sandbox.kube.patch(Phased, at('p'), { status: { phase: 'Old' } }, 'status')
  trigger('phased', `${namespace}/p`)
  await settled()
  expect((await get('p', Phased)).status).toMatchObject({ phase: 'New', conditions: [{ status: 'True' }] })
})

test('a counter that several objects add to does not go down when one is deleted', async () => {
  const total = counter('things_total', 'Things')
  const operator = await operate(widgets({ metrics: [total], reconcile: (_, c) => c.count(total, {}, 10) }))
  await Promise.all([operator.put('a'), operator.put('b')])
  await operator.settled()
  await operator.remove('a')
  await operator.settled()
  expect(await scrape(operator, 'things_total')).toEqual([{ value: 20 }])
})

test("with namespaced rights, config in the set's own namespace wakes keys, and a forbidden read leaves the bridge ready", async () => {
  const home = await sandbox.namespace()
  const reconcile = async (_, c) => {
    await c.list(Node).catch(() => [])
    return c.ready({ note: (await c.get(ConfigMap, { namespace: home, name: 'config' }))?.data.note })
  }
  const { put, get, settled, urls } = await operate(widgets({ reads: [ConfigMap, Node], reconcile }), {
    settings: { POD_NAMESPACE: home },
  })
  await put('w')
  await settled()
  await objectsOf(sandbox, { namespace: home }).putMap('config', { note: 'configured' })
  await settled()
  expect([(await get('w')).status.note, (await fetch(`${urls.health}/readyz`)).status]).toEqual(['configured', 200])
})
