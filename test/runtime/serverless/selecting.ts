import { functionSet, perNamespace, reconciler, settings } from 'ebbtide'
import { ConfigMap, Secret, ServiceAccount } from 'ebbtide/kinds'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { postEvent } from '../../support/http.ts'
import { faultProxy } from '../../support/proxy.ts'
import { condition, gate } from '../../support/sandbox.ts'
import { makeThing, operate, sandbox, Thing } from './sandbox.ts'

const shard = settings({ shard: { name: 'SHARD', schema: z.string(), default: 'a' } })
const byShard = (values) => ({ labels: { shard: values.shard } })
const inShard = (name) => ({ labels: { shard: name } })

function things(options = {}) {
  const calls = []
  const thing = reconciler(Thing, {
    settings: shard,
    select: byShard,
    reconcile: ({ metadata }, c) => void calls.push(`${c.settings.shard} reconciles ${metadata.name}`),
    finalize: ({ metadata }, c) => void calls.push(`${c.settings.shard} finalizes ${metadata.name}`),
    ...options,
  })
  return { set: functionSet('things', { thing }), taken: () => [...new Set(calls.splice(0))].sort() }
}

const finalizersOn = async (namespace, name) => (await sandbox.kube.get(Thing, { namespace, name })).metadata.finalizers
const relabel = (namespace, name, value) => sandbox.kube.patch(Thing, { namespace, name }, { metadata: inShard(value) })
const instance = (namespace, name) => ({ namespace, settings: { CONTROLLER_INSTANCE: name, SHARD: name } })

describe('select', () => {
  test('an object that does not match gets no call and no finalizer, even when an event names it', async () => {
    const { set, taken } = things()
    const { namespace, settled, explain, urls } = await operate(set)
    await makeThing(namespace, 'mine', inShard('a'))
    await makeThing(namespace, 'other', inShard('b'))
    await settled()
    expect(explain('thing', `${namespace}/other`).state).toBe('unknown')
    await postEvent(`${urls.events}/thing`, { namespace, name: 'other' })
    await settled()
    expect([taken(), await finalizersOn(namespace, 'other')]).toEqual([['a reconciles mine'], undefined])
    await relabel(namespace, 'other', 'a')
    await settled()
    expect(taken()).toEqual(['a reconciles other'])
  })

  test('one that stops matching while the set is down is cleaned up, and keeps its Secret', async () => {
    const { set, taken } = things({
      owns: [ConfigMap, Secret],
      async reconcile({ metadata: { name } }, c) {
        for (const kind of [ConfigMap, Secret]) await c.apply(kind, { metadata: { name } })
        return c.ready()
      },
    })
    const { namespace, settled, stop, at } = await operate(set)
    await makeThing(namespace, 't', inShard('a'))
    await settled()
    await stop()
    await relabel(namespace, 't', 'b')
    const { explain } = await operate(set, { namespace })
    const stored = await sandbox.kube.get(Thing, at('t'))
    expect([taken(), stored.metadata.finalizers, condition(stored).reason]).toEqual([
      ['a finalizes t'],
      undefined,
      'NotSelected',
    ])
    expect([await sandbox.kube.get(ConfigMap, at('t')), (await sandbox.kube.get(Secret, at('t'))).kind]).toEqual([
      undefined,
      'Secret',
    ])
    expect(explain('thing', `${namespace}/t`).state).toBe('unknown')
  })

  test('one that stops matching loses a child that the bridge has not heard of yet', async () => {
    const proxy = await faultProxy(sandbox)
    proxy.intercept((call) => call.isWatch && call.path.endsWith('/configmaps') && call.relay(() => undefined))
    const { set } = things({
      owns: [ConfigMap],
      reconcile: async ({ metadata: { name } }, c) => void (await c.apply(ConfigMap, { metadata: { name } })),
    })
    const { namespace, at } = await operate(set, { proxy })
    await makeThing(namespace, 't', inShard('a'))
    await expect.poll(() => sandbox.kube.get(ConfigMap, at('t'))).toBeDefined()
    await relabel(namespace, 't', 'b')
    await expect.poll(() => finalizersOn(namespace, 't')).toBeUndefined()
    expect(await sandbox.kube.get(ConfigMap, at('t'))).toBeUndefined()
  })

  test('`gone` can ask to run again for one that stops matching, as for one that is deleted', async () => {
    let calls = 0
    const { set } = things({ finalize: undefined, gone: (_, c) => c.done(++calls < 3 ? { after: '10ms' } : {}) })
    const { namespace, settled } = await operate(set)
    await makeThing(namespace, 't', inShard('a'))
    await settled()
    await relabel(namespace, 't', 'b')
    await expect.poll(() => finalizersOn(namespace, 't')).toBeUndefined()
    expect(calls).toBe(3)
  })

  test('`gone` runs for one that stops matching, and not for one that never did', async () => {
    const gone = []
    const { set } = things({ finalize: undefined, gone: ({ name }) => void gone.push(name) })
    const { namespace, settled, at } = await operate(set)
    await makeThing(namespace, 'was-mine', inShard('a'))
    await makeThing(namespace, 'never-mine')
    await settled()
    await relabel(namespace, 'was-mine', 'b')
    await sandbox.kube.delete(Thing, at('never-mine'))
    await settled()
    expect(gone).toEqual(['was-mine'])
  })

  test("another program's finalizer does not make an object ours", async () => {
    const { set, taken } = things({ inheritedFinalizers: ['example.test/old'] })
    const { namespace, settled } = await operate(set)
    await makeThing(namespace, 'theirs', { finalizers: ['example.test/old'] })
    await settled()
    expect([taken(), await finalizersOn(namespace, 'theirs')]).toEqual([[], ['example.test/old']])
  })

  test('annotations and namespaces choose the namespaces of a perNamespace function', async () => {
    const [taken, skipped, plain] = [await sandbox.namespace(), await sandbox.namespace(), await sandbox.namespace()]
    const runs = []
    const count = perNamespace([ServiceAccount], {
      select: { annotations: { 'example.test/url': 'https://a b', off: false }, namespaces: { except: [skipped] } },
      reconcile: (namespace) => void runs.push(namespace),
    })
    const { settled } = await operate(functionSet('counts', { count }), { settings: { WATCH_NAMESPACE: '' } })
    const make = (namespace, annotations) =>
      sandbox.kube.create(ServiceAccount, { metadata: { namespace, name: 'a', annotations } })
    for (const namespace of [taken, skipped]) await make(namespace, { 'example.test/url': 'https://a b' })
    await make(plain, { 'example.test/url': 'https://a b', off: '' })
    await settled()
    expect(runs).toEqual([taken])
    await sandbox.kube.patch(ServiceAccount, { namespace: taken, name: 'a' }, { metadata: { annotations: null } })
    await settled()
    expect(runs).toEqual([taken, taken])
  })

  test('an event does not run a perNamespace function for a namespace that it leaves out', async () => {
    const runs = []
    const count = perNamespace([Thing], { select: inShard('a'), reconcile: (namespace) => void runs.push(namespace) })
    const { namespace, settled, urls } = await operate(functionSet('counts', { count }))
    const send = () => postEvent(`${urls.events}/count`, { namespace }).then(() => settled())
    await makeThing(namespace, 't', inShard('b'))
    await send()
    expect(runs).toEqual([])
    await relabel(namespace, 't', 'a')
    await settled()
    await send()
    expect(runs).toEqual([namespace, namespace])
  })

  test.each([
    [{ label: { a: 'b' } }, '"label" is not one of'],
    [{ labels: 'a in' }, 'the select of thing is invalid'],
    [{ namespaces: ['Team A'] }, 'not the name of a namespace'],
  ])('%j is refused at start-up', async (select, cause) => {
    const error = await operate(things({ select }).set).catch((thrown) => thrown)
    expect(`${error.message}: ${error.cause?.message}`).toContain(cause)
  })
})

describe('named instances', () => {
  test('each has its own finalizer, leaves the objects of the other alone, and takes one over', async () => {
    const { set, taken } = things()
    const namespace = await sandbox.namespace()
    const both = [await operate(set, instance(namespace, 'a')), await operate(set, instance(namespace, 'b'))]
    const settled = async () => {
      for (const each of [...both, ...both]) await each.settled()
    }
    await makeThing(namespace, 'x', inShard('a'))
    await makeThing(namespace, 'y', inShard('b'))
    await settled()
    expect(taken()).toEqual(['a reconciles x', 'b reconciles y'])
    expect(await finalizersOn(namespace, 'x')).toEqual(['ebbtide.dev/things.thing.a'])
    await relabel(namespace, 'x', 'b')
    await settled()
    expect(taken()).toEqual(['a finalizes x', 'b reconciles x'])
    expect(await finalizersOn(namespace, 'x')).toEqual(['ebbtide.dev/things.thing.b'])
  })

  describe('with children', () => {
    const owning = (options = {}) =>
      things({
        owns: [ConfigMap],
        async reconcile({ metadata: { name } }, c) {
          for (const each of [name, c.settings.shard]) await c.apply(ConfigMap, { metadata: { name: each } })
          return c.ready()
        },
        ...options,
      })
    const childrenIn = async (namespace) =>
      (await sandbox.kube.list(ConfigMap, { namespace })).flatMap(({ metadata: { name, uid, ownerReferences } }) =>
        ownerReferences ? { name, uid } : [],
      )

    /** The object `t` has moved from `a`, which is down, to `b`. */
    async function moved(set) {
      const namespace = await sandbox.namespace()
      const a = await operate(set, instance(namespace, 'a'))
      await makeThing(namespace, 't', inShard('a'))
      await a.settled()
      await a.stop()
      await relabel(namespace, 't', 'b')
      return operate(set, instance(namespace, 'b'))
    }

    test('one that comes back does not delete those that another has taken over', async () => {
      const { set, taken } = owning()
      const { namespace, settled } = await moved(set)
      const before = await childrenIn(namespace)
      await operate(set, instance(namespace, 'a'))
      await settled()
      expect(before).toMatchObject([{ name: 'b' }, { name: 't' }])
      expect([taken(), await finalizersOn(namespace, 't'), await childrenIn(namespace)]).toEqual([
        ['a finalizes t'],
        ['ebbtide.dev/things.thing.b'],
        before,
      ])
    })

    test('two that let go at once do not leave them to each other', async () => {
      const [both, finalizing] = [gate(), new Set()]
      const finalize = async (_, c) => {
        if (finalizing.add(c.settings.shard).size === 2) both.open()
        await both.opened
      }
      const { set } = owning({ finalize })
      const { namespace } = await moved(set)
      await relabel(namespace, 't', 'none')
      await operate(set, instance(namespace, 'a'))
      await expect.poll(() => finalizersOn(namespace, 't')).toBeUndefined()
      expect(await childrenIn(namespace)).toEqual([])
    })
  })

  test('one replaces the shared name of 0.1.0 on its own objects alone, and finalizes under it', async () => {
    const { set, taken } = things()
    const { namespace, stop, at } = await operate(set)
    await stop()
    const finalizers = ['ebbtide.dev/things.thing']
    for (const [name, value] of [
      ['live', 'a'],
      ['leaving', 'a'],
      ['theirs', 'b'],
    ])
      await makeThing(namespace, name, { ...inShard(value), finalizers })
    await sandbox.kube.delete(Thing, at('leaving'))
    await operate(set, instance(namespace, 'a'))
    expect(taken()).toEqual(['a finalizes leaving', 'a reconciles live'])
    expect(await finalizersOn(namespace, 'live')).toEqual(['ebbtide.dev/things.thing.a'])
    expect([await finalizersOn(namespace, 'theirs'), await sandbox.kube.get(Thing, at('leaving'))]).toEqual([
      finalizers,
      undefined,
    ])
  })

  test('one does not fight an unnamed instance over the same object, and both clean up', async () => {
    const { set, taken } = things({ select: undefined })
    const unnamed = await operate(set)
    const { namespace, at } = unnamed
    await makeThing(namespace, 't')
    await unnamed.settled()
    const named = await operate(set, instance(namespace, 'b'))
    for (const each of [unnamed, named, unnamed]) await each.settled()
    expect((await finalizersOn(namespace, 't')).sort()).toEqual([
      'ebbtide.dev/things.thing',
      'ebbtide.dev/things.thing.b',
    ])
    taken()
    await sandbox.kube.delete(Thing, at('t'))
    await expect.poll(() => sandbox.kube.get(Thing, at('t'))).toBeUndefined()
    expect(taken()).toEqual(['a finalizes t', 'b finalizes t'])
  })
})
