import { ConfigMap } from 'ebbtide/kinds'
import { describe, expect, test } from 'vitest'
import { encodeRun, REPLY_HEADER } from '../../../runtime/protocol/run-event.ts'
import { createHandler } from '../../../runtime/server/http/handler.ts'
import { keepChildren, widgets } from '../widget.ts'
import { operate, sandbox } from './sandbox.ts'

/** Two servers, of which the test chooses one, and the last event that the bridge sent. */
function chosenServers() {
  const chosen = { index: 0, all: [], last: undefined }
  const servers = (host) => {
    chosen.all = [createHandler(host), createHandler(host)]
    return (name, message, signal) => {
      chosen.last = JSON.parse(message.body)
      return chosen.all[chosen.index](name, message, signal)
    }
  }
  return { chosen, servers }
}

async function withChild(reconcile = keepChildren, options = {}) {
  const { chosen, servers } = chosenServers()
  const operator = await operate(widgets({ owns: [ConfigMap], reconcile, ...options }), { servers })
  const { put, get, during, explain, namespace } = operator
  await during(() => put('w', { children: ['a'] }))
  return {
    ...operator,
    chosen,
    size: async () => (await get('a', ConfigMap))?.data.size,
    /** Waits for the run, but not for the watches. */
    async edit(spec) {
      const { generation } = (await put('w', { children: ['a'], ...spec })).metadata
      await expect.poll(async () => (await get('w')).status.observedGeneration).toBe(generation)
      await expect.poll(() => explain('widget', `${namespace}/w`).state).toBe('idle')
    },
  }
}

describe('while the watch on a child lags', () => {
  test.each([
    ['changed', { size: 2 }],
    ['pruned', { children: [] }],
  ])('one that another server has %s is applied again, though the watch names the wanted version', async (_, spec) => {
    const { holdWatch, chosen, edit, size, settled } = await withChild()
    const release = holdWatch()
    chosen.index = 1
    await edit(spec)
    chosen.index = 0
    await edit({ size: 1 })
    expect(await size()).toBe('1')
    release()
    await settled()
    expect(await size()).toBe('1')
  })

  test('a write whose reply was lost is not taken for undone', async () => {
    const { holdWatch, proxy, put, edit, size, settled, chosen } = await withChild()
    const release = holdWatch()
    chosen.index = 1
    await Promise.all([
      proxy.once(
        ({ method, path }) => method === 'PATCH' && path.endsWith('configmaps/a'),
        async (call) => {
          ;(await call.upstream()).resume()
          await put('w', { children: ['a'], size: 1 })
          chosen.index = 0
          return call.answer(500)
        },
      ),
      put('w', { children: ['a'], size: 2 }),
    ])
    await edit({ size: 1 })
    expect(await size()).toBe('1')
    release()
    await settled()
  })

  test('an outside edit is repaired when its event comes, and at once by a run that somebody asks for', async () => {
    const { holdWatch, edit, size, settled, at, trigger, namespace } = await withChild()
    const spoil = () => sandbox.kube.patch(ConfigMap, at('a'), { data: { size: 'theirs' } })
    let release = holdWatch()
    await spoil()
    await edit({ mode: 'other' })
    release()
    await settled()
    expect(await size()).toBe('1')

    release = holdWatch()
    await spoil()
    trigger('widget', `${namespace}/w`)
    await expect.poll(size).toBe('1')
    release()
  })

  test("a stranger's object under the child's name is not written", async () => {
    const { holdWatch, remove, putMap, edit, get, settled } = await withChild()
    const release = holdWatch()
    await remove('a', ConfigMap)
    const theirs = await putMap('a', { size: 'theirs' })
    await edit({ size: 2 })
    release()
    await settled()
    expect(await get('a', ConfigMap)).toEqual(theirs)
  })

  test.each([
    ['read', (c) => c.get(ConfigMap, 'a')],
    ['listed', (c) => c.list(ConfigMap)],
  ])('an apply returns nothing older than what the run has %s', async (_, read) => {
    const { holdWatch, edit, get, at } = await withChild(async (_widget, c) => {
      await read(c)
      const { data } = await c.apply(ConfigMap, { metadata: { name: 'a' }, data: { size: '1' } })
      return c.ready({ note: data.theirs ?? 'none' })
    })
    const release = holdWatch()
    await sandbox.kube.patch(ConfigMap, at('a'), { data: { theirs: 'new' } })
    await edit({ size: 2 })
    expect((await get('w')).status.note).toBe('new')
    release()
  })
})

test.each([
  ['deleted', (c, child) => c.delete(child)],
  ['patched', (c, child) => c.patch(child, { data: { size: 'patched' } })],
])('a child that the same run has %s is applied again', async (_, spoil) => {
  let spoiled = false
  const reconcile = async (widget, c) => {
    if (widget.spec.mode && !spoiled) await spoil(c, await c.get(ConfigMap, 'a'))
    spoiled ||= !!widget.spec.mode
    const { data } = await c.apply(ConfigMap, { metadata: { name: 'a' }, data: { size: '1' } })
    return c.ready({ note: data.size })
  }
  const { put, during } = await withChild(reconcile, { writes: { delete: [ConfigMap], patch: [ConfigMap] } })
  const requests = await during(() => put('w', { mode: 'spoil' }))
  const beforeStatus = requests.slice(0, requests.indexOf('PATCH widgets/w/status'))
  expect(beforeStatus.slice(-2)).toEqual(['GET configmaps/a', 'PATCH configmaps/a'])
})

test('what a function does to a result does not reach the next run', async () => {
  const seen = []
  const { edit } = await withChild(async (_, c) => {
    const { data } = await c.apply(ConfigMap, { metadata: { name: 'a' }, data: { size: '1' } })
    seen.push({ ...data })
    data.scribbled = 'yes'
    return c.ready()
  })
  for (const size of [2, 3]) await edit({ size })
  expect(seen).toEqual(Array(3).fill({ size: '1' }))
})

test('versions count only from the bridge, and only in the epoch that they were seen in', async () => {
  const { chosen, edit, holdWatch, at, size } = await withChild()
  await edit({ mode: 'other' })
  const { children, watches } = chosen.last
  const send = (hints, headers) =>
    chosen.all[0](
      'widget',
      encodeRun('/test', { key: at('w'), children, ...hints }, headers),
      AbortSignal.timeout(30_000),
    )
  const asBridge = { [REPLY_HEADER]: 'result' }
  const spoil = () => sandbox.kube.patch(ConfigMap, at('a'), { data: { size: 'theirs' } })
  const release = holdWatch()
  await spoil()
  await send({ watches }, asBridge)
  expect(await size()).toBe('theirs')
  await send({ watches }, {})
  expect(await size()).toBe('1')
  await spoil()
  await send({ watches: { 'v1/ConfigMap': { epoch: 'after a restore' } } }, asBridge)
  expect(await size()).toBe('1')
  release()
})

test('a failing watch vouches for nothing, and a new list starts a new epoch', async () => {
  const { breakWatch, chosen, edit, size, at, logs, settled } = await withChild()
  await edit({ mode: 'first' })
  const { epoch } = chosen.last.watches['v1/ConfigMap']
  const mend = breakWatch()
  await expect.poll(() => logs.some(({ next }) => next === 'list')).toBe(true)
  await sandbox.kube.patch(ConfigMap, at('a'), { data: { size: 'theirs' } })
  await edit({ mode: 'second' })
  expect([await size(), chosen.last.watches]).toEqual(['1', {}])
  mend()
  await expect.poll(() => chosen.last.watches['v1/ConfigMap']?.epoch ?? epoch).not.toBe(epoch)
  await settled()
})
