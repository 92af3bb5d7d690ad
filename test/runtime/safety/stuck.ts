import { functionSet, mapConcurrently, mutator, PermanentError, reconciler, resource, validator } from 'ebbtide'
import { ConfigMap, ServiceAccount } from 'ebbtide/kinds'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { crdsOf } from '../../../runtime/manifests/crd.ts'
import { condition } from '../../support/sandbox.ts'
import { applyChildren, counted, Widget, widgets } from '../widget.ts'
import { operate, sandbox, send } from './sandbox.ts'

describe('an object can be deleted', () => {
  test.each(['Background', 'Foreground'])(
    'though a validator now refuses it, and nobody else gets past that: %s',
    async (propagationPolicy) => {
      let refuses = false
      const check = validator(Widget, { validate: (_, c) => (refuses ? c.deny('no such Secret') : undefined) })
      const { namespace, at, put, get, settled } = await operate(widgets({ reconcile() {}, finalize() {} }, { check }))
      await put('w')
      await settled()
      refuses = true
      await expect(sandbox.kube.patch(Widget, at('w'), { metadata: { finalizers: null } })).rejects.toThrow(
        'no such Secret',
      )
      await send(
        'DELETE',
        `/apis/example.test/v1/namespaces/${namespace}/widgets/w`,
        JSON.stringify({ propagationPolicy }),
      )
      await expect.poll(() => get('w')).toBeUndefined()
    },
  )

  test.each([
    ['has no finalize', {}],
    ['names its finalizer otherwise', { finalizer: 'example.test/new', finalize() {} }],
  ])('under a later release that %s', async (_, later) => {
    const release = (options) =>
      functionSet('accounts', { account: reconciler(ServiceAccount, { reconcile() {}, ...options }) })
    const { namespace, at, get, remove, settled, stop } = await operate(release({ finalize() {} }))
    await sandbox.kube.create(ServiceAccount, { metadata: at('a') })
    await settled()
    await stop()
    await remove('a', ServiceAccount)
    await operate(release(later), { namespace })
    expect(await get('a', ServiceAccount)).toBeUndefined()
  })

  test('though it fails its schema, and is finalized first', async () => {
    const finalize = counted(() => {})
    const { put, get, remove, settled } = await operate(widgets({ reconcile() {}, finalize }))
    await put('w').then(() => settled())
    await put('w', { mode: 'invalid' })
    await remove('w')
    await settled()
    expect([await get('w'), finalize.runs.map(({ spec }) => spec)]).toEqual([
      undefined,
      [{ mode: 'invalid', size: 1, children: [] }],
    ])
  })
})

describe('an object that is edited during every run', () => {
  test('gets the status that is returned, with the generation that it is about', async () => {
    const reconcile = async ({ metadata, spec: { size } }, c) => {
      if (size > 3) return new Promise((resolve) => c.signal.addEventListener('abort', resolve))
      await sandbox.kube.patch(Widget, metadata, { spec: { size: size + 1 } })
      return c.ready({ note: `size ${size}` })
    }
    const { put, get } = await operate(widgets({ reconcile }), { settings: { SHUTDOWN_TIMEOUT: '1ms' } })
    await put('w')
    await expect
      .poll(() => get('w'))
      .toMatchObject({ spec: { size: 4 }, status: { note: 'size 3', observedGeneration: 3 } })
  })

  test.each([
    ['labels', { metadata: { labels: { edited: 'yes' } } }, ['saved', 409]],
    ['spec', { spec: { size: 2 } }, [409, 409]],
  ])('in its %s is not written over, and has a status saved only while its spec stands', async (_, edit, results) => {
    const outcomes = []
    const reconcile = counted(async (widget, c) => {
      if (reconcile.runs.length > 1) return
      await sandbox.kube.patch(Widget, widget.metadata, edit)
      const saved = await c.saveStatus(widget, { note: 'saved' }).catch(({ status }) => void outcomes.push(status))
      if (saved) outcomes.push(saved.status.note)
      outcomes.push(await c.patch(saved ?? widget, { spec: { size: 0 } }).catch(({ status }) => status))
    })
    const { put, settled } = await operate(widgets({ writes: { patch: [Widget] }, reconcile }))
    await put('w').then(() => settled())
    expect(outcomes).toEqual(results)
  })

  test('does not lose the status that another writer stored meanwhile', async () => {
    const reconcile = counted(async (widget, c) => {
      if (reconcile.runs.length === 1)
        await sandbox.kube.patch(Widget, widget.metadata, { status: { note: 'theirs' } }, 'status')
      return c.ready({ note: `${widget.status?.note} and ours` })
    })
    const { put, get, settled } = await operate(widgets({ reconcile }))
    await put('w').then(() => settled())
    expect((await get('w')).status.note).toBe('theirs and ours')
  })
})

describe('admission runs for an object that fails its schema', () => {
  test('in a mutator, which sees the defaults and can fill a required field', async () => {
    const spec = z.object({ engine: z.string().transform((text) => text.toUpperCase()), version: z.string() })
    const Database = resource('stuck.example.test/v1', 'Database', { spec })
    const mutate = ({ spec }) => {
      spec.version ??= `${spec.engine} 17`
    }
    const { at } = await operate(functionSet('databases', { fill: mutator(Database, { mutate }) }))
    const created = await sandbox.kube.create(Database, { metadata: at('d'), spec: { engine: 'pg' } })
    expect(created.spec).toEqual({ engine: 'pg', version: 'PG 17' })
  })

  test('on a delete, and on an update while it is terminating', async () => {
    const namespace = await sandbox.namespace()
    const first = await operate(widgets({ reconcile() {} }), { namespace })
    await first.put('kept', { mode: 'invalid' })
    await first.put('leaving', { mode: 'invalid' }, { finalizers: ['example.test/theirs'] })
    await first.remove('leaving')
    const validate = ({ metadata }, c) => (metadata.labels?.free ? undefined : c.deny('protected'))
    const { at, remove, get } = await operate(
      functionSet('guard', { guard: validator(Widget, { operations: ['UPDATE', 'DELETE'], validate }) }),
      { namespace },
    )
    await expect(remove('kept')).rejects.toThrow('protected')
    await expect(sandbox.kube.patch(Widget, at('leaving'), { metadata: { finalizers: null } })).rejects.toThrow(
      'protected',
    )
    await sandbox.kube.patch(Widget, at('leaving'), { metadata: { finalizers: null, labels: { free: 'yes' } } })
    expect(await get('leaving')).toBeUndefined()
  })
})

test('a validator sees a write through the scale subresource, as an update of the whole object', async () => {
  const Pool = resource('stuck.example.test/v1', 'Pool', {
    spec: z.object({ replicas: z.int32(), most: z.int32() }),
    status: z.object({ replicas: z.int32() }),
    scale: { spec: '.spec.replicas', status: '.status.replicas' },
  })
  const validate = ({ spec }, c) =>
    spec.replicas < 1 || spec.replicas > spec.most ? c.deny(`not from ${c.oldObject.spec.replicas}`) : undefined
  const { at } = await operate(functionSet('pools', { bounded: validator(Pool, { validate }) }))
  await sandbox.kube.create(Pool, { metadata: at('p'), spec: { replicas: 1, most: 3 } })
  const scale = (replicas) => sandbox.kube.patch(Pool, at('p'), { spec: { replicas } }, 'scale')
  await scale(3)
  for (const replicas of [4, 0]) await expect(scale(replicas)).rejects.toThrow('not from 3')
})

describe("an author's slip", () => {
  test('two versions of one kind are refused, as one CRD would replace the other', () => {
    const [one, two] = ['v1', 'v2'].map((version) =>
      reconciler(resource(`stuck.example.test/${version}`, 'Twin', {}), { reconcile() {} }),
    )
    expect(() => crdsOf(functionSet('twins', { one, two }))).toThrow('defines twins.stuck.example.test twice')
  })

  test.each([0, -1, 0.5, Number.NaN])('a limit of %d on concurrency is refused', (limit) =>
    expect(mapConcurrently([1], limit, async () => {})).rejects.toThrow('at least 1'),
  )

  test('a c.wait that is not returned is reported, and neither prunes nor lets the object go', async () => {
    const reconcile = async (widget, c) => {
      if (widget.spec.mode) c.wait('Paused')
      else await applyChildren(widget, c)
      return c.ready()
    }
    const finalize = (_, c) => void c.wait('Draining')
    const { put, get, remove, settled } = await operate(widgets({ owns: [ConfigMap], reconcile, finalize }))
    for (const mode of [undefined, 'paused']) await put('w', { mode, children: ['a'] }).then(() => settled())
    expect(condition(await get('w'))).toMatchObject({
      reason: 'OutcomeNotReturned',
      message: expect.stringContaining('return c.wait'),
    })
    await remove('w').then(() => settled())
    expect([await get('w'), await get('a', ConfigMap)]).toMatchObject([{ kind: 'Widget' }, { kind: 'ConfigMap' }])
  })

  test('a reason with spaces is stored as one word', async () => {
    const reconcile = ({ spec }, c) =>
      spec.mode ? Promise.reject(new PermanentError('no such-host', 'x')) : c.wait('rolling out')
    const { put, get, settled } = await operate(widgets({ reconcile }))
    await Promise.all([put('a'), put('b', { mode: 'fail' })]).then(() => settled())
    expect([condition(await get('a')).reason, condition(await get('b')).reason]).toEqual(['RollingOut', 'NoSuchHost'])
  })
})
