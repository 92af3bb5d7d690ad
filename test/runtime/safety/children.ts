import { functionSet, kind, perNamespace, reconciler, resource } from 'ebbtide'
import { ConfigMap, PersistentVolumeClaim, Secret } from 'ebbtide/kinds'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { KubeClient } from '../../../runtime/kube/client.ts'
import { condition } from '../../support/sandbox.ts'
import { Widget, widgets } from '../widget.ts'
import { EVERYWHERE, operate, sandbox, send } from './sandbox.ts'

const PodTemplate = kind()('v1', 'PodTemplate')
const random = () => ({ password: btoa(crypto.randomUUID()) })

describe('a child', () => {
  test('that is a Secret or a claim, and is applied only when a read finds none, is kept until no run reads it', async () => {
    const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } }
    const reconcile = async ({ spec }, c) => {
      if (spec.mode === 'without') return c.ready()
      if (!(await c.get(Secret, 'x'))) await c.apply(Secret, { metadata: { name: 'x' }, data: random() })
      if (!(await c.get(PersistentVolumeClaim, 'x')))
        await c.apply(PersistentVolumeClaim, { metadata: { name: 'x' }, spec: claim })
      return c.ready()
    }
    const { put, get, settled } = await operate(widgets({ owns: [Secret, PersistentVolumeClaim], reconcile }))
    const seen = new Set()
    for (const size of [1, 2, 3]) {
      await put('w', { size })
      await settled()
      for (const each of [Secret, PersistentVolumeClaim]) {
        const { uid, deletionTimestamp } = (await get('x', each)).metadata
        seen.add(uid + deletionTimestamp)
      }
    }
    expect(seen.size).toBe(2)
    await put('w', { mode: 'without' })
    await settled()
    expect(await get('x', Secret)).toBeUndefined()
  })

  test('that is applied only if absent is made once, and again if it is deleted', async () => {
    const reconcile = async (_, c) => {
      const { data } = await c.apply(ConfigMap, { metadata: { name: 'x' }, data: random() }, { onlyIfAbsent: true })
      return c.ready({ note: data.password })
    }
    const { put, get, remove, settled } = await operate(widgets({ owns: [ConfigMap], reconcile }))
    const noteAfter = async (change) => {
      await change
      await settled()
      expect((await get('w')).status.note).toBe((await get('x', ConfigMap)).data.password)
      return (await get('w')).status.note
    }
    const first = await noteAfter(put('w', { size: 1 }))
    expect(await noteAfter(put('w', { size: 2 }))).toBe(first)
    expect(await noteAfter(remove('x', ConfigMap))).not.toBe(first)
  })

  test.each([{}, { onlyIfAbsent: true }])(
    'that outlives its parent goes to the next of that name, and to no other: %j',
    async (options) => {
      const reconcile = async ({ spec }, c) => {
        await c.apply(ConfigMap, { metadata: { name: 'ordinary' } })
        if (spec.mode !== 'without')
          await c.apply(ConfigMap, { metadata: { name: 'x' } }, { ...options, outlivesParent: spec.size > 1 })
        return c.ready()
      }
      const { put, get, remove, settled } = await operate(widgets({ owns: [ConfigMap], reconcile }))
      await put('w')
      await settled()
      const { uid } = (await get('x', ConfigMap)).metadata
      for (const spec of [{ size: 2 }, { mode: 'without' }]) await put('w', spec).then(() => settled())
      await remove('w')
      await expect.poll(() => get('ordinary', ConfigMap)).toBeUndefined()
      await put('w', { size: 2 })
      await settled()
      expect([condition(await get('w')).status, (await get('x', ConfigMap)).metadata.uid]).toEqual(['True', uid])
      await remove('w')
      await expect.poll(() => get('ordinary', ConfigMap)).toBeUndefined()
      await put('other', { size: 2 })
      await settled()
      expect(condition(await get('other'))).toMatchObject({
        reason: 'ChildConflict',
        message: expect.stringContaining('/x '),
      })
    },
  )

  test('loses a key that is no longer in its stringData', async () => {
    const reconcile = ({ spec }, c) =>
      c.apply(Secret, {
        metadata: { name: 'x' },
        stringData: Object.fromEntries(spec.children.map((user) => [user, 'pä'])),
      })
    const { put, get, settled } = await operate(widgets({ owns: [Secret], reconcile }))
    for (const children of [['stays', 'revoked'], ['stays']]) await put('w', { children }).then(() => settled())
    expect((await get('x', Secret)).data).toEqual({ stays: Buffer.from('pä').toString('base64') })
  })

  test('that 0.1.0 applied with stringData loses a key that is dropped later', async () => {
    const reconcile = ({ metadata: { namespace, uid }, spec }, c) => {
      const stringData = Object.fromEntries(spec.children.map((user) => [user, 'pw']))
      if (!spec.mode) return c.apply(Secret, { metadata: { name: 'x' }, stringData })
      const ownerReferences = [{ apiVersion: Widget.apiVersion, kind: 'Widget', name: 'w', uid, controller: true }]
      const metadata = { namespace, name: 'x', ownerReferences }
      return new KubeClient(sandbox.kube.send, 'widgets/widget').apply(Secret, { metadata, stringData })
    }
    const { put, get, settled } = await operate(widgets({ owns: [Secret.wakes('never')], reconcile }))
    const children = ['stays', 'revoked']
    for (const spec of [{ children, mode: 'old' }, { children }, { children: ['stays'] }])
      await put('w', spec).then(() => settled())
    expect(Object.keys((await get('x', Secret)).data)).toEqual(['stays'])
  })

  test.each([
    ['Orphan', 'up', true],
    ['Orphan', 'down', true],
    ['Background', 'down', false],
    ['Foreground', 'down', false],
  ])(
    'in another namespace, on a delete with the policy %s while the set is %s, stays: %s',
    async (propagationPolicy, state, stays) => {
      const Exporter = resource('children.example.test/v1', 'Exporter', { spec: z.object({}) })
      const far = { namespace: await sandbox.namespace(), name: 'far' }
      const reconcile = (_, c) => c.apply(ConfigMap, { metadata: far })
      const set = functionSet('exporters', { exporter: reconciler(Exporter, { owns: [ConfigMap], reconcile }) })
      const { namespace, at, get, settled, stop } = await operate(set, EVERYWHERE)
      await sandbox.kube.create(Exporter, { metadata: at('e'), spec: {} })
      await settled()
      if (state === 'down') await stop()
      await send(
        'DELETE',
        `/apis/${Exporter.apiVersion}/namespaces/${namespace}/exporters/e`,
        JSON.stringify({ propagationPolicy }),
      )
      if (state === 'down') {
        await expect
          .poll(async () => (await get('e', Exporter)).metadata.finalizers)
          .toEqual(['ebbtide.dev/exporters.exporter'])
        await operate(set, { ...EVERYWHERE, namespace })
      }
      await expect.poll(() => get('e', Exporter)).toBeUndefined()
      const child = await sandbox.kube.get(ConfigMap, far)
      expect([child !== undefined, child?.metadata.annotations]).toEqual([stays, undefined])
      await expect.poll(() => sandbox.kube.list(PodTemplate, { namespace })).toEqual([])
    },
  )

  test("that is given its parent's annotations and finalizers gets none of the runtime's, and settles", async () => {
    const targets = [await sandbox.namespace(), await sandbox.namespace()]
    const reconcile = async ({ metadata: { name, finalizers, annotations: { to, ...annotations } = {} } }, c) => {
      for (const namespace of to?.split(',') ?? [])
        await c.apply(Secret, { metadata: { namespace, name, annotations, finalizers } })
      return c.done({ prune: true })
    }
    const set = functionSet('copier', { copy: reconciler(Secret, { owns: [Secret], reconcile }) })
    const { namespace, at, settled, trigger, remove, get } = await operate(set, EVERYWHERE)
    await sandbox.kube.create(Secret, { metadata: { ...at('copied'), annotations: { to: targets.join(), note: 'a' } } })
    await settled()
    trigger('copy', `${namespace}/copied`)
    await settled()
    for (const target of targets) {
      const { metadata } = await sandbox.kube.get(Secret, { namespace: target, name: 'copied' })
      expect([Object.keys(metadata.annotations), metadata.finalizers]).toEqual([
        ['ebbtide.dev/parent', 'note'],
        undefined,
      ])
    }
    await remove('copied', Secret)
    await expect.poll(() => get('copied', Secret)).toBeUndefined()
  })
})

test('the last run of an object, and of a namespace, comes even if no bridge saw the deletion, and only once', async () => {
  const calls = []
  const set = widgets(
    { reconcile() {}, gone: ({ name }) => void calls.push(name) },
    { space: perNamespace([Widget], { reconcile: async (_, c) => void calls.push((await c.list(Widget)).length) }) },
  )
  const { namespace, put, remove, settled, stop, get } = await operate(set)
  await Promise.all([put('a'), put('b')])
  await settled()
  await stop()
  await Promise.all([remove('a'), remove('b')])
  calls.length = 0
  const second = await operate(set, { namespace })
  expect(calls.sort()).toEqual([0, 'a', 'b'])
  await expect
    .poll(async () => JSON.parse((await get('widgets.bridge.keys', ConfigMap)).data['part.json']).entries)
    .toEqual([])
  await second.stop()
  await operate(set, { namespace })
  expect(calls).toHaveLength(3)
})
