import { CloudEvent } from 'cloudevents'
import { eventType, functionSet, reconciler, schedule, state } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import { fixedClock, waitFor } from 'ebbtide/testing'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { eventSink } from '../../support/event-sink.ts'
import { postEvent } from '../../support/http.ts'
import { faultProxy } from '../../support/proxy.ts'
import { gate } from '../../support/sandbox.ts'
import { makeThing, operate, sandbox, Thing } from './sandbox.ts'

const Resized = eventType('com.example.resized', z.object({ size: z.int() }))

/** Emits only on a change, so an event that is lost is never made again. */
function onChange({ spec: { size }, status }, c) {
  if (status?.size !== size) c.emit(Resized, { data: { size } })
  return c.ready({ size })
}

async function emitting(options, { settings, ...rest } = {}) {
  const sink = await eventSink()
  const member = options.form ? options : reconciler(Thing, { emits: [Resized], ...options })
  const namespace = await sandbox.namespace()
  const start = () =>
    operate(functionSet('emitter', { thing: member }), {
      namespace,
      settings: { K_SINK: sink.url, SHUTDOWN_TIMEOUT: '1ms', ...settings },
      ...rest,
    })
  const outboxes = async () =>
    (await sandbox.kube.list(ConfigMap, { namespace })).filter(({ metadata }) => metadata.name.includes('outbox'))
  const resize = (size) => sandbox.kube.patch(Thing, { namespace, name: 't' }, { spec: { size } })
  return { ...(await start()), sink, start, outboxes, resize, sizes: () => sink.events.map(({ data }) => data.size) }
}

const isStatusWrite = ({ method, path }) => method === 'PATCH' && path.endsWith('/status')

describe('c.emit', () => {
  test("sends a valid event in the run's trace, with a SinkBinding's overrides, and leaves nothing stored", async () => {
    const settings = { K_CE_OVERRIDES: '{"extensions":{"cluster":"prod"}}' }
    const reconcile = (_, c) => c.emit(Resized, { data: { size: 1 }, cluster: 'own', note: 'a\r\nx-evil: é' })
    const { namespace, sink, settled, explain, outboxes } = await emitting({ reconcile }, { settings })
    await makeThing(namespace, 't')
    await settled()
    const [event] = sink.events
    expect(event.validate()).toBe(true)
    expect(event).toMatchObject({
      type: Resized.type,
      source: '/ebbtide/emitter/thing',
      subject: `${namespace}/t`,
      cluster: 'prod',
    })
    expect(decodeURIComponent(event.note)).toBe('a\r\nx-evil: é')
    expect(sink.tries[0].headers.traceparent).toContain(explain('thing', `${namespace}/t`).lastRun.traceId)
    expect(await outboxes()).toEqual([])
  })

  test('a change and its reversal are three events, each with an id of its own', async () => {
    const { namespace, sink, settled, resize, sizes } = await emitting({ reconcile: onChange })
    await makeThing(namespace, 't')
    for (const size of [2, 1]) await settled().then(() => resize(size))
    await settled()
    expect([sizes(), new Set(sink.events.map(({ id }) => id)).size]).toEqual([[1, 2, 1], 3])
  })

  test.each([
    ['an object', () => ({ data: { size: 1 } })],
    ["the SDK's CloudEvent", () => new CloudEvent({ type: Resized.type, source: '/mine', data: { size: 1 } })],
  ])('a function that emits %s on every run repeats its id', async (_, make) => {
    const reconcile = (_thing, c) => c.emit(Resized, make()) ?? c.ready({ size: 1 })
    const { namespace, sink, settled, stop, start } = await emitting({ reconcile })
    await makeThing(namespace, 't')
    await settled()
    await stop()
    await start()
    expect([sink.events.length, new Set(sink.events.map(({ id }) => id)).size]).toEqual([2, 1])
  })

  test('nothing is sent for a run that throws, or whose write is refused', async () => {
    const proxy = await faultProxy(sandbox)
    const reconcile = (thing, c) => {
      const outcome = onChange(thing, c)
      if (thing.spec.size === 1) throw new Error('not yet')
      return outcome
    }
    const { namespace, settled, resize, sizes, explain, outboxes } = await emitting({ reconcile }, { proxy })
    const failed = (text) => waitFor(text, () => explain('thing', `${namespace}/t`).lastError?.message.includes(text))
    await makeThing(namespace, 't')
    await failed('not yet')
    proxy.intercept(
      (call) => isStatusWrite(call) && JSON.parse(call.body).status.size === 2 && call.answer(403, 'refused'),
    )
    await resize(2)
    await failed('refused')
    await resize(3)
    await settled()
    expect([sizes(), await outboxes()]).toEqual([[3], []])
  })

  test.each([
    ['after', [1, 2]],
    ['before', [2]],
  ])('with a crash just %s the write, the events are %j', async (when, expected) => {
    const proxy = await faultProxy(sandbox)
    const { namespace, stop, start, resize, sizes, outboxes } = await emitting({ reconcile: onChange }, { proxy })
    const crashed = proxy.once(isStatusWrite, async (call) => {
      if (when === 'after') await call.upstream()
      // From here on nothing that the set sends arrives, as if its process had died.
      const revive = proxy.intercept(() => true)
      await stop()
      revive()
      return true
    })
    await makeThing(namespace, 't')
    await crashed
    expect([sizes(), (await outboxes()).length]).toEqual([[], 1])
    await resize(2)
    await start()
    expect([sizes(), await outboxes()]).toEqual([expected, []])
  })

  test('one that follows its write is sent once a run succeeds, though the next run does not emit it', async () => {
    const proxy = await faultProxy(sandbox)
    const reconcile = async (thing, c) => {
      if (!thing.metadata.labels?.seen) {
        await c.patch(thing, { metadata: { labels: { seen: 'yes' } } })
        c.emit(Resized, { data: thing.spec })
      }
      return c.ready(thing.spec)
    }
    const { namespace, settled, sizes } = await emitting({ writes: { patch: [Thing] }, reconcile }, { proxy })
    const refused = proxy.once(isStatusWrite, (call) => call.answer(403))
    await makeThing(namespace, 't')
    await refused
    await settled()
    expect(sizes()).toEqual([1])
  })

  test('a sink that is down repeats no run, and gets the same id later, from the next leader too', async () => {
    let runs = 0
    const { namespace, sink, settled, stop, start, outboxes } = await emitting({
      reconcile: (thing, c) => ++runs && onChange(thing, c),
    })
    sink.status = 503
    await makeThing(namespace, 't')
    await settled()
    await waitFor('two more tries', () => sink.tries.length >= 3)
    expect(runs).toBe(1)
    await stop()
    sink.status = 202
    await start()
    expect([sink.events.length, new Set(sink.tries.map(({ id }) => id)).size, await outboxes()]).toEqual([1, 1, []])
  })

  test("a finalizer's event outlasts its object and the leader", async () => {
    const finalize = (_, c) => c.emit(Resized, { data: { size: 0 } })
    const { namespace, sink, at, settled, stop, start, sizes } = await emitting({ reconcile() {}, finalize })
    await makeThing(namespace, 't')
    await settled()
    sink.status = 503
    await sandbox.kube.delete(Thing, at('t'))
    await settled()
    await stop()
    sink.status = 202
    expect(await sandbox.kube.get(Thing, at('t'))).toBeUndefined()
    await start()
    expect(sizes()).toEqual([0])
  })

  test("a schedule's events are retried by the next leader, long before its next run", async () => {
    let runs = 0
    const nightly = schedule('0 2 1 1 *', {
      emits: [Resized],
      run: (c) => c.emit(Resized, { data: { size: ++runs } }),
    })
    const { sink, urls, settled, stop, start, sizes, outboxes } = await emitting(nightly, {
      settings: { SHUTDOWN_TIMEOUT: '10s' },
    })
    sink.status = 503
    await postEvent(`${urls.events}/thing`, '')
    await settled()
    await stop()
    sink.status = 202
    await start()
    await expect.poll(async () => [sizes(), await outboxes(), runs]).toEqual([[1], [], 1])
  })

  test('nothing is sent for a run that returns after its deadline', async () => {
    const [late, returned] = [gate(), gate()]
    let runs = 0
    const slow = schedule('0 2 1 1 *', {
      ...{ emits: [Resized], timeout: '1s' },
      async run(c) {
        c.emit(Resized, { data: { size: ++runs } })
        if (runs === 1) await late.opened.then(returned.open)
      },
    })
    const { urls, settled, explain, sizes } = await emitting(slow, {
      settings: { RATE_LIMITER_BASE_DELAY: '1s' },
    })
    await postEvent(`${urls.events}/thing`, '')
    await waitFor('the deadline', () => explain('thing').lastError)
    late.open()
    await returned.opened
    await waitFor('a success', () => explain('thing').lastSuccessAt)
    await settled()
    expect(sizes()).toEqual([2])
  })

  test('nothing is sent for a write that got a 500, though the failure is then stored in the same status', async () => {
    const proxy = await faultProxy(sandbox)
    const { namespace, settled, resize, sizes, explain } = await emitting({ reconcile: onChange }, { proxy })
    proxy.intercept(
      (call) => isStatusWrite(call) && JSON.parse(call.body).status.size === 1 && call.answer(500, 'no leader'),
    )
    await makeThing(namespace, 't')
    await waitFor('the failure', () => explain('thing', `${namespace}/t`).lastError)
    await resize(2)
    await settled()
    expect(sizes()).toEqual([2])
  })

  test.each([
    ['was lost', false],
    ['was stored', true],
  ])('a write that got a 500 and %s sends its event once when the function tries it again', async (_, isStored) => {
    const proxy = await faultProxy(sandbox)
    const marker = schedule('0 2 1 1 *', {
      ...{ reads: [Thing], writes: { patch: [Thing] }, emits: [Resized] },
      async run(c) {
        const mark = async () => c.patch((await c.list(Thing))[0], { metadata: { labels: { seen: 'yes' } } })
        c.emit(Resized, { data: { size: 1 } })
        await mark().catch(mark)
      },
    })
    const { namespace, trigger, settled, sizes } = await emitting(marker, { proxy })
    await makeThing(namespace, 't')
    const failed = proxy.once(
      ({ method, path }) => method === 'PATCH' && path.endsWith('/things/t'),
      async (call) => (isStored ? await call.upstream() : true) && call.answer(500),
    )
    trigger('thing')
    await failed
    await settled()
    expect(sizes()).toEqual([1])
  })

  test('a change and its reversal are three events also when no run succeeds in between', async () => {
    let fails = true
    const reconcile = async (thing, c) => {
      const size = String(thing.spec.size)
      if (thing.metadata.labels?.size !== size) {
        c.emit(Resized, { data: thing.spec })
        await c.patch(thing, { metadata: { labels: { size } } })
      }
      if (fails) throw new Error(`failed at ${size}`)
    }
    const { namespace, sink, trigger, settled, resize, sizes, explain } = await emitting({
      writes: { patch: [Thing] },
      reconcile,
    })
    const key = `${namespace}/t`
    const failedAt = (size) => waitFor('the run', () => explain('thing', key).lastError?.message.endsWith(size))
    await makeThing(namespace, 't')
    await failedAt(1)
    for (const size of [2, 1]) await resize(size).then(() => failedAt(size))
    fails = false
    trigger('thing', key)
    await settled()
    expect([sizes(), new Set(sink.events.map(({ id }) => id)).size]).toEqual([[1, 2, 1], 3])
  })

  test('the retries of a run whose writes change nothing do not double its events', async () => {
    let runs = 0
    const steps = schedule('0 2 1 1 *', {
      ...{ reads: [Thing], writes: { patch: [Thing] }, emits: [Resized] },
      async run(c) {
        for (const size of [1, 2]) {
          c.emit(Resized, { data: { size } })
          await c.patch((await c.list(Thing))[0], { metadata: { labels: { [`step${size}`]: 'done' } } })
        }
        if (++runs < 3) throw new Error('not yet')
      },
    })
    const { namespace, trigger, settled, sizes } = await emitting(steps)
    await makeThing(namespace, 't')
    trigger('thing')
    await waitFor('the last try', () => runs === 3)
    await settled()
    expect(sizes()).toEqual([1, 2])
  })

  test("a change and its reversal in another object's labels have ids of their own", async () => {
    let size = 1
    const reconcile = async ({ metadata }, c) => {
      const other = await c.get(Thing, 'other')
      if (metadata.name !== 't' || other.metadata.labels?.size === String(size)) return
      c.emit(Resized, { data: { size } })
      await c.patch(other, { metadata: { labels: { size: String(size) } } })
    }
    const { namespace, sink, trigger, settled, sizes } = await emitting({ writes: { patch: [Thing] }, reconcile })
    for (const name of ['other', 't']) await makeThing(namespace, name)
    await settled()
    for (size of [2, 1, 2, 1]) {
      trigger('thing', `${namespace}/t`)
      await settled()
    }
    expect([sizes(), new Set(sink.events.map(({ id }) => id)).size]).toEqual([[1, 2, 1, 2, 1], 5])
  })

  test("the SDK's CloudEvent keeps an id that is a name-based UUID", async () => {
    const id = '2ed6657d-e927-568b-95e1-2665a8aea6a2'
    const event = new CloudEvent({ id, type: Resized.type, source: '/mine', data: { size: 1 } })
    const { sink } = await emitting(schedule('1h', { emits: [Resized], run: (c) => c.emit(Resized, event) }))
    expect(sink.events).toMatchObject([{ id }])
  })

  test('an event that the sink refuses for good is logged, and holds up no other', async () => {
    const { namespace, sink, settled, resize, sizes, logs } = await emitting({ reconcile: onChange })
    sink.status = 400
    await makeThing(namespace, 't')
    await settled()
    sink.status = 202
    await resize(2)
    await settled()
    expect([sizes(), logs.filter(({ msg }) => msg.includes('for good')).length]).toEqual([[2], 1])
  })

  test('among concurrent writes, each event goes with the one that records it', async () => {
    const Counts = state('counts', { version: 1, entry: z.int() })
    const fleet = schedule('0 2 * * *', {
      ...{ reads: [Thing], writes: { status: [Thing] }, state: [Counts], emits: [Resized] },
      async run(c) {
        const [all, counts] = [await c.list(Thing), await c.state(Counts)]
        for (const thing of all)
          c.emit(Resized, { subject: thing.metadata.name, data: thing.spec }, { recordedIn: thing })
        c.emit(Resized, { data: { size: 99 } }, { recordedIn: Counts })
        await sandbox.kube.patch(Thing, all[1].metadata, { metadata: { labels: { edited: 'meanwhile' } } })
        await Promise.allSettled([...all.map((thing) => c.saveStatus(thing, thing.spec)), counts.set('all', 3).save()])
      },
    })
    const { namespace, trigger, settled, sizes } = await emitting(fleet)
    for (const size of [1, 2, 3]) await makeThing(namespace, `t${size}`, {}, { size })
    trigger('thing')
    await settled()
    expect(sizes().sort()).toEqual([1, 3, 99])
  })

  test('each tick of a schedule has an id of its own, though its data is the same', async () => {
    const clock = fixedClock()
    const report = schedule('1h', { emits: [Resized], run: (c) => c.emit(Resized, { data: { size: 1 } }) })
    const { sink, settled, urls } = await emitting(report, { clock })
    clock.advance('1h')
    await settled()
    await postEvent(`${urls.events}/thing`, '')
    await settled()
    expect(new Set(sink.events.map(({ id }) => id)).size).toBe(3)
  })

  test.each([
    ['its data fails the schema: size', (c) => c.emit(Resized, { data: { size: 'big' } })],
    ['must be lower-case letters', (c) => c.emit(Resized, { data: { size: 1 }, 'my-team': 'a' })],
    ['add it to emits', (c) => c.emit(eventType('other', z.unknown()), { data: 1 })],
  ])('a wrong event fails the run, with no sink too: %s', async (cause, run) => {
    const { explain } = await emitting(schedule('1h', { emits: [Resized], run }), { settings: { K_SINK: '' } })
    expect(explain('thing')).toMatchObject({
      lastRun: { outcome: 'permanent' },
      lastError: { message: expect.stringContaining(cause) },
    })
  })
})
