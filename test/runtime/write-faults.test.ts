import { functionSet, kind, singleton } from 'ebbtide'
import { ConfigMap, Deployment, HorizontalPodAutoscaler, NetworkPolicy } from 'ebbtide/kinds'
import { describe, expect, test } from 'vitest'
import { mutator } from '../../runtime/api/admission.ts'
import { LEASE } from '../../runtime/kube/lease.ts'
import { faultProxy } from '../support/proxy.ts'
import { condition, gate, useSandbox } from '../support/sandbox.ts'
import { applyChildren, counted, keepChildren, objectsOf, Widget, widgets } from './widget.ts'

const sandbox = useSandbox({ controllers: false })

async function operate(set, options = {}) {
  const proxy = await faultProxy(sandbox)
  const operator = await sandbox.operate(set, { proxy, ...options })
  await operator.settled()
  const about = (name) => operator.explain('widget', `${operator.namespace}/${name}`)
  const again = (name) => operator.trigger('widget', `${operator.namespace}/${name}`)
  return { ...operator, ...objectsOf(sandbox, operator), proxy, about, again }
}

const isWriteTo =
  (suffix) =>
  ({ method, path }) =>
    method === 'PATCH' && path.endsWith(suffix)
const isReadOf =
  (suffix) =>
  ({ method, path }) =>
    method === 'GET' && path.endsWith(suffix)
const podSpec = (name) => ({
  selector: { matchLabels: { name } },
  template: { metadata: { labels: { name } }, spec: { containers: [{ name, image: 'i' }] } },
})

describe('a finalizer', () => {
  const OURS = 'ebbtide.dev/widgets.widget'

  test("is stored before the first side effect, and its removal leaves others' as they are by then", async () => {
    const atFirstEffect = []
    const operator = await operate(
      widgets({
        reconcile: async () => void atFirstEffect.push((await operator.get('w')).metadata.finalizers),
        finalize() {},
      }),
    )
    const { put, get, remove, settled, proxy, at } = operator
    await put('w', {}, { finalizers: ['example.test/leaves', 'example.test/stays'] })
    await settled()
    expect(atFirstEffect[0]).toContain(OURS)
    const raced = proxy.once(
      isWriteTo('widgets/w'),
      async () =>
        void (await sandbox.kube.patch(Widget, at('w'), { metadata: { finalizers: ['example.test/stays', OURS] } })),
    )
    await remove('w')
    await raced
    await settled()
    expect((await get('w')).metadata.finalizers).toEqual(['example.test/stays'])
  })

  test('stays while clean-up throws', async () => {
    let isBroken = true
    const finalize = () => (isBroken ? Promise.reject(new Error('DNS is down')) : undefined)
    const { put, get, remove, settled, about } = await operate(widgets({ reconcile() {}, finalize }))
    await put('w')
    await settled()
    await remove('w')
    await expect.poll(() => about('w').failures).toBeGreaterThan(1)
    expect(await get('w')).toMatchObject({
      metadata: { finalizers: [OURS] },
      status: { conditions: [{ reason: 'FinalizeFailed', message: 'DNS is down' }] },
    })
    isBroken = false
    await settled()
    expect(await get('w')).toBeUndefined()
  })
})

describe("a run's own writes", () => {
  const everyChange = (options) =>
    functionSet('widgets', { widget: { ...widgets(options).functions.get('widget'), primary: Widget.wakes('always') } })

  test('do not shorten the backoff of a function that fails with a new message each time; a spec edit does', async () => {
    const reconcile = counted(() => Promise.reject(new Error(`failure ${reconcile.runs.length}`)))
    const settings = { RATE_LIMITER_BASE_DELAY: '1h', RATE_LIMITER_MAX_DELAY: '2h' }
    const { put, get, about, namespace } = await operate(everyChange({ reconcile }), { settings })
    await put('w')
    await expect.poll(() => about('w').state).toBe('delayed')
    // The watch is in order, so once it has brought a later object it has brought the status write.
    await put('marker')
    await expect.poll(() => about('marker').state).toBe('delayed')
    expect(reconcile.runs.map(({ metadata }) => metadata.name)).toEqual(['w', 'marker'])
    await put('w', { size: 2 })
    await expect.poll(() => about('w').failures).toBe(2)
    expect(condition(await get('w')).message).toBe('failure 3')
    expect(await sandbox.events(namespace, 'w')).toMatchObject([{ count: 2, message: 'failure 3' }])
  })

  test('do not wake a function that puts the time in status', async () => {
    const reconcile = counted((_, c) => c.ready({ note: `${performance.now()}` }))
    const { put, settled } = await operate(everyChange({ reconcile }))
    await put('w')
    await settled()
    expect(reconcile.runs).toHaveLength(1)
  })

  test('are not made when the status is equal', async () => {
    const { put, settled, again, proxy } = await operate(widgets({ reconcile: (_, c) => c.ready({ note: 'same' }) }))
    await put('w')
    await settled()
    again('w')
    await settled()
    expect(proxy.writes()).toHaveLength(1)
  })
})

describe('what is written', () => {
  test('has times that the API server accepts, in a Lease and in an Event', async () => {
    const { open, opened } = gate()
    const reconcile = (widget, c) => c.event(widget, { reason: 'Hello', message: 'é'.repeat(2000) }).then(() => opened)
    const { put, namespace } = await operate(widgets({ exclusive: true, reconcile }))
    await put('w')
    await expect.poll(() => sandbox.events(namespace, 'w')).toMatchObject([{ reason: 'Hello' }])
    expect(await sandbox.kube.list(LEASE, { namespace })).toMatchObject([
      { spec: { renewTime: expect.stringMatching(/\.\d{6}Z$/) } },
    ])
    open()
  })

  test('is stored exactly as given, with `from` and with fields that we have no type for', async () => {
    const Loose = kind()('example.test/v1', 'Loose')
    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } }
    await sandbox.apply({
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'looses.example.test' },
      spec: {
        group: 'example.test',
        scope: 'Namespaced',
        names: { kind: 'Loose', plural: 'looses' },
        versions: [{ name: 'v1', served: true, storage: true, schema }],
      },
    })
    const policy = {
      podSelector: {},
      policyTypes: ['Ingress'],
      ingress: [{ from: [{ podSelector: { matchLabels: { a: 'b' } } }] }],
    }
    const odd = {
      default: ['yes', 'no', '1e3', '0x1', '2030-01-01'],
      'x-y': { deep: [0.5, false, 'tab\t, emoji 🌊, \u2028, \u0085 and \u007f'] },
    }
    const reconcile = async (_, c) => {
      await c.apply(NetworkPolicy, { metadata: { name: 'p' }, spec: policy })
      await c.apply(Loose, { metadata: { name: 'l' }, odd })
    }
    const { put, get, settled } = await operate(widgets({ owns: [NetworkPolicy, Loose], reconcile }))
    await put('w')
    await settled()
    expect([(await get('p', NetworkPolicy)).spec, (await get('l', Loose)).odd]).toEqual([policy, odd])
  })

  test('is created once and never moves again, though the server adds defaults and a webhook adds a list item', async () => {
    const sidecar = mutator(Deployment, {
      mutate({ spec: { template } }) {
        if (!template.spec.containers.some(({ name }) => name === 'sidecar'))
          template.spec.containers.push({ name: 'sidecar', image: 's' })
      },
    })
    const namespace = await sandbox.namespace()
    const reconcile = counted(
      async (_, c) => void (await c.apply(Deployment, { metadata: { name: 'd' }, spec: podSpec('d') })),
    )
    const set = widgets({ owns: [Deployment], reconcile }, { sidecar })
    const { put, get, settled, again, proxy } = await operate(set, {
      namespace,
      settings: { POD_NAMESPACE: await sandbox.namespace() },
    })
    await put('w')
    await settled()
    const first = await get('d', Deployment)
    expect(first.spec.template.spec.containers).toMatchObject([
      { name: 'd', imagePullPolicy: 'Always' },
      { name: 'sidecar' },
    ])
    for (let run = 1; run < 10; run++) {
      again('w')
      await settled()
    }
    expect([reconcile.runs.length, await get('d', Deployment)]).toEqual([10, first])
    expect(proxy.calls.filter(({ status, path }) => status === 201 && path.includes('deployments'))).toHaveLength(1)
  })
})

describe('children', () => {
  test.each([
    ['returns nothing', () => {}],
    ['waits', (c) => c.wait('Later')],
    ['throws', () => Promise.reject(new Error('half way'))],
  ])('are not pruned when the run %s before applying them all', async (_how, stop) => {
    const reconcile = (widget, c) =>
      widget.spec.mode
        ? applyChildren({ spec: { size: 1, children: ['a'] } }, c).then(() => stop(c))
        : keepChildren(widget, c)
    const { put, maps, settled, about } = await operate(widgets({ owns: [ConfigMap], reconcile }))
    await put('w', { children: ['a', 'b'] })
    await settled()
    const { traceId } = about('w').lastRun
    await put('w', { children: ['a', 'b'], mode: 'stop' })
    await expect.poll(() => about('w').lastRun.traceId).not.toBe(traceId)
    expect(await maps()).toEqual(['a', 'b'])
  })

  test('whose name another controller has taken give a clear conflict; that object is not taken over or pruned', async () => {
    const { put, putMap, get, remove, settled } = await operate(widgets({ owns: [ConfigMap], reconcile: keepChildren }))
    const owner = { apiVersion: 'example.test/v1', kind: 'Widget', name: 'w', uid: 'an-earlier-w', controller: true }
    const theirs = await putMap('a', { size: 'theirs' }, { ownerReferences: [owner] })
    await put('w', { children: ['a'] })
    await settled()
    expect(condition(await get('w'))).toMatchObject({
      reason: 'ChildConflict',
      message: expect.stringContaining('an-earlier-w'),
    })
    await put('w', { children: [] })
    await settled()
    expect(await get('a', ConfigMap)).toEqual(theirs)
    await put('w', { children: ['a'] })
    await settled()
    await remove('a', ConfigMap)
    await settled()
    expect((await get('a', ConfigMap)).data).toEqual({ size: '1' })
  })

  test("are not made from a stranger's object that appears between our read and our apply", async () => {
    const { put, putMap, get, settled, proxy } = await operate(widgets({ owns: [ConfigMap], reconcile: keepChildren }))
    let theirs: unknown
    void proxy.once(isWriteTo('configmaps/a'), async () => {
      theirs = await putMap('a', { size: 'theirs' })
    })
    await put('w', { children: ['a'] })
    await settled()
    expect([await get('a', ConfigMap), condition(await get('w')).reason]).toEqual([theirs, 'ChildConflict'])
  })

  test('that another writer changes between our read and our no-op apply make the key run again', async () => {
    const reconcile = counted(keepChildren)
    const { put, settled, again, proxy, at } = await operate(widgets({ owns: [ConfigMap], reconcile }))
    await put('w', { children: ['a'] })
    await settled()
    const edit = () => sandbox.kube.patch(ConfigMap, at('a'), { data: { theirs: '1' } })
    void proxy.once(isReadOf('configmaps/a'), (call) => call.relay((chunk) => edit().then(() => chunk)))
    again('w')
    await settled()
    expect(reconcile.runs).toHaveLength(3)
  })

  test('that were deleted are not brought back by a late apply from a run that timed out', async () => {
    const reconcile = (widget, c) => (widget.spec.mode === 'idle' ? undefined : keepChildren(widget, c))
    const { put, maps, remove, settled, about, proxy } = await operate(
      widgets({ owns: [ConfigMap], timeout: '2s', reconcile }),
    )
    await put('w', { children: ['a'] })
    await settled()
    const held = proxy.once(isWriteTo('configmaps/a'), () => true)
    await put('w', { children: ['a'], size: 2 })
    const late = await held
    await put('w', { mode: 'idle' })
    await settled()
    expect(about('w').lastError.message).toContain('within 2s')
    await remove('a', ConfigMap)
    expect((await late.upstream()).resume().statusCode).toBeOneOf([409, 422])
    expect(await maps()).toEqual([])
  })

  test('that are deleted between our read and our apply come back through a fresh run', async () => {
    const { put, get, remove, settled, proxy, namespace } = await operate(
      widgets({ owns: [ConfigMap], reconcile: keepChildren }),
    )
    await put('w', { children: ['a'] })
    await settled()
    const raced = proxy.once(isWriteTo('configmaps/a'), async () => void (await remove('a', ConfigMap)))
    await put('w', { children: ['a'], size: 2 })
    await raced
    await settled()
    expect([(await get('a', ConfigMap)).data, await sandbox.events(namespace, 'w')]).toEqual([{ size: '2' }, []])
  })
})

describe('wake-ups', () => {
  test('a change after the read and before the reply runs the key again', async () => {
    const reconcile = counted(async (_, c) => {
      const seen = (await c.get(ConfigMap, 'm')).data.value
      if (seen === 'old') {
        await operator.putMap('m', { value: 'new' })
        // So that the bridge has certainly had the change while this run was in flight.
        await expect.poll(() => witness.runs.length).toBe(3)
      }
      return c.ready({ note: seen })
    })
    const witness = counted((c) => c.list(ConfigMap).then(() => {}))
    const operator = await operate(
      widgets({ reads: [ConfigMap], reconcile }, { witness: singleton({ reads: [ConfigMap], run: witness }) }),
    )
    await operator.putMap('m', { value: 'old' })
    await operator.settled()
    await operator.put('w')
    await operator.settled()
    expect((await operator.get('w')).status.note).toBe('new')
  })

  test('"spec changes only" still wakes for kinds without a generation, and ignores the status of those with one', async () => {
    const kinds = [ConfigMap, HorizontalPodAutoscaler, Deployment]
    const reconcile = counted((_, c) => Promise.all(kinds.map((each) => c.get(each, 'x'))).then(() => {}))
    const { put, putMap, settled, at } = await operate(
      widgets({ reads: kinds.map((each) => each.wakes('spec')), reconcile }),
    )
    const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'x' }
    await putMap('x')
    await sandbox.kube.create(HorizontalPodAutoscaler, { metadata: at('x'), spec: { scaleTargetRef, maxReplicas: 2 } })
    await sandbox.kube.create(Deployment, { metadata: at('x'), spec: podSpec('x') })
    await settled()
    const runsAfter = (change) => change.then(() => settled()).then(() => reconcile.runs.length)
    expect(await runsAfter(put('w'))).toBe(1)
    expect(await runsAfter(putMap('x', { a: 'b' }))).toBe(2)
    expect(await runsAfter(sandbox.kube.patch(HorizontalPodAutoscaler, at('x'), { spec: { maxReplicas: 3 } }))).toBe(3)
    expect(await runsAfter(sandbox.kube.patch(Deployment, at('x'), { status: { replicas: 1 } }, 'status'))).toBe(3)
    expect(await runsAfter(sandbox.kube.patch(Deployment, at('x'), { metadata: { labels: { a: 'b' } } }))).toBe(4)
  })

  test('one object that hangs and one that fails its schema hold up no other, and each shows its cause', async () => {
    const reconcile = ({ spec }, c) => (spec.mode === 'hang' ? new Promise(() => {}) : c.ready())
    const { put, get, namespace } = await operate(widgets({ timeout: '2s', reconcile }))
    await Promise.all([put('hangs', { mode: 'hang' }), put('invalid', { mode: 'invalid' })])
    await put('fine')
    await expect.poll(async () => condition(await get('fine'))?.status).toBe('True')
    await expect
      .poll(() => sandbox.events(namespace, 'hangs'))
      .toMatchObject([{ reason: 'TimedOut', message: 'the run did not finish within 2s' }])
    expect(await sandbox.events(namespace, 'invalid')).toMatchObject([
      { reason: 'InvalidObject', message: expect.stringContaining('spec.mode: is not a mode') },
    ])
  })
})
