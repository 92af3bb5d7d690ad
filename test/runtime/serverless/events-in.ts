import { gzipSync } from 'node:zlib'
import { CloudEvent, HTTP } from 'cloudevents'
import { functionSet, kind, onEvent, PermanentError, perNamespace, reconciler, schedule } from 'ebbtide'
import { ConfigMap, Namespace } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { SettingValues } from '../../../runtime/api/setting-values.ts'
import { openEnvironment } from '../../../runtime/host/environment.ts'
import { serveFunctions } from '../../../runtime/host/start-server.ts'
import { createLogger } from '../../../runtime/util/logger.ts'
import { recorded } from '../../support/cases.ts'
import { postEvent } from '../../support/http.ts'
import { gate } from '../../support/sandbox.ts'
import { makeThing, operate, sandbox, Thing } from './sandbox.ts'

const CE = { 'ce-specversion': '1.0', 'ce-source': '/test', 'ce-type': 'example.test' }
/** With a Buffer, fetch adds no content type of its own. */
const post = async (url, headers, body) => {
  const answer = await fetch(url, {
    method: 'POST',
    headers: { ...CE, 'ce-id': crypto.randomUUID(), ...headers },
    body: Buffer.from(body),
  })
  return `${answer.status} ${await answer.text()}`.trim()
}

async function watching(more = {}, options = undefined) {
  const runs = []
  const thing = reconciler(Thing, { reconcile: ({ metadata }) => void runs.push(metadata.name) })
  const set = functionSet('takers', { thing, ...more })
  const operator = await operate(set, options)
  for (const name of ['a', 'b']) await makeThing(operator.namespace, name)
  const ran = () => operator.settled().then(() => runs.splice(0).sort())
  await ran()
  return { ...operator, set, ran }
}

/** The set's function server in this process, open to anyone on loopback. */
async function servedDirectly(set, settings, onFinished) {
  const { BRIDGE_ACCOUNT: _, ...env } = (await sandbox.install(set, { settings })).functions
  const environment = await openEnvironment(set, new SettingValues({ env }), { env: {}, log: createLogger('silent') })
  const { url, close } = await serveFunctions(environment)
  onFinished(() => close().then(environment.close))
  return url
}

describe('what real senders send', () => {
  test('JSON without a content type, any data beside a subject, and gzip all name a key', async () => {
    const { namespace, urls, ran } = await watching()
    const [key, subject, json] = [
      JSON.stringify({ namespace, name: 'a' }),
      { 'ce-subject': `${namespace}/b` },
      { 'content-type': 'application/json' },
    ]
    for (const [headers, body, expected] of [
      [{ 'ce-subject': 'partition:0#7' }, key, ['a']],
      [{ ...json, 'content-encoding': 'gzip' }, gzipSync(key), ['a']],
      [{ ...subject, ...json }, '{"name":"photo.jpg","bucket":"x"}', ['b']],
      [{ ...subject, ...json }, '{"cut short', ['b']],
      [{ ...subject, ...json }, '[1]', ['b']],
      [subject, [0xff, 0xfe, 0], ['b']],
      [{ ...subject, ...json }, key, ['a', 'b']],
    ]) {
      expect([await post(`${urls.events}/thing`, headers, body), await ran()]).toEqual(['202', expected])
    }
  })

  test('gzip that is too large once opened, broken, or another encoding is refused', async () => {
    const { urls } = await watching()
    const send = (encoding, body) => post(`${urls.events}/thing`, { 'content-encoding': encoding }, body)
    expect(await send('gzip', gzipSync(Buffer.alloc(200 * 1024 * 1024)))).toMatch(/^413 .*1 MiB/)
    expect(await send('gzip', '{}')).toMatch(/^400 the event is not gzip/)
    expect(await send('br', '{}')).toMatch(/^415 .*br is not supported/)
  })

  test('every recorded ApiServerSource event is taken, by a reconciler that uses its kind and per namespace', async () => {
    const Widget = kind()('example.test/v1', 'Widget').optional()
    const spaces = new Set()
    const widget = reconciler(Widget, { reads: [ConfigMap, Namespace], reconcile() {} })
    const space = perNamespace([ConfigMap], { reconcile: (namespace) => void spaces.add(namespace) })
    const { urls, settled } = await operate(functionSet('sourced', { widget, space }), {
      settings: { WATCH_NAMESPACE: '' },
    })
    const requests = ['ref', 'resource'].flatMap((mode) =>
      recorded(`knative/apiserversource-${mode}.json`).cases.flatMap((each) => each.requests),
    )
    for (const {
      headers: { host: _host, 'content-length': _length, ...headers },
      body,
    } of requests)
      for (const name of ['widget', 'space'])
        expect(await post(`${urls.events}/${name}`, headers, body), body).toBe('202')
    await settled()
    expect([...spaces]).toEqual(expect.arrayContaining(['demo', 'team-ref', 'team-res']))
  })

  test('the webhook handshake is answered, with consent only for a caller that may send', async () => {
    const ask = async ({ urls }) => {
      const { status, headers } = await fetch(`${urls.events}/thing`, {
        method: 'OPTIONS',
        headers: { 'webhook-request-origin': 'sender.example.com' },
      })
      return [status, headers.get('allow'), headers.get('webhook-allowed-origin')]
    }
    expect(await ask(await watching())).toEqual([200, 'GET, POST, OPTIONS', 'sender.example.com'])
    expect(await ask(await watching({}, { settings: { ALLOW_SENDERS: 'a/b' } }))).toEqual([
      200,
      'GET, POST, OPTIONS',
      null,
    ])
  })

  test('copies of one event wait for the backoff, and a new event does not', async () => {
    let runs = 0
    const thing = reconciler(Thing, { reconcile: () => Promise.reject(new Error(`try ${++runs}`)) })
    const { namespace, urls, explain } = await operate(functionSet('failing', { thing }), {
      settings: { RATE_LIMITER_BASE_DELAY: '5m' },
    })
    const rests = (failures) =>
      waitFor(
        'its backoff',
        () =>
          explain('thing', `${namespace}/a`).failures === failures &&
          explain('thing', `${namespace}/a`).state === 'delayed',
      )
    const send = (id) => postEvent(`${urls.events}/thing`, { namespace, name: 'a' }, { 'ce-id': id })
    await makeThing(namespace, 'a')
    await rests(1)
    await send('one')
    await rests(2)
    for (const _ of [1, 2, 3]) await send('one')
    expect([runs, explain('thing', `${namespace}/a`).state]).toEqual([2, 'delayed'])
    await send('two')
    await rests(3)
  })

  test('straight to the functions, a permanent failure is a 422, and a tick during a run is skipped', async ({
    onTestFinished,
  }) => {
    const held = gate()
    let runs = 0
    const doomed = schedule('1h', { run: () => Promise.reject(new PermanentError('NoBucket', 'no bucket')) })
    const slow = schedule('1h', { run: () => ++runs && held.opened })
    const url = await servedDirectly(functionSet('direct', { doomed, slow }), {}, onTestFinished)
    expect(await post(`${url}/doomed`, {}, '')).toBe('422 no bucket')
    const tick = () => post(`${url}/slow`, { 'ce-type': 'dev.knative.sources.ping' }, '')
    const first = tick()
    await waitFor('the run', () => runs === 1)
    expect([await tick(), runs]).toEqual(['204', 1])
    held.open()
    await first
  })
})

describe('onEvent', () => {
  const seen = []
  const pushed = onEvent(['com.example.pushed', 'com.example.tagged'], {
    data: z.object({ name: z.string(), fails: z.enum(['now', 'for good']).optional() }),
    reads: [Thing],
    async handle(event, c) {
      seen.push(event)
      for (const { metadata } of await c.list(Thing))
        if (metadata.name === event.data.name) c.enqueue('thing', metadata)
      if (event.data.fails) throw event.data.fails === 'now' ? new Error('later') : new PermanentError('Never', 'never')
    },
  })
  const event = (data, type = 'com.example.pushed') =>
    new CloudEvent({ type, source: '/registry', subject: 's', team: 'blue', data })
  const send = (url, { headers, body }) => post(`${url}/pushed`, headers, body)

  test("gets the SDK's CloudEvent in either mode, and enqueues the keys that it finds", async () => {
    const { urls, ran } = await watching({ pushed })
    for (const [mode, name] of [
      [HTTP.binary, 'a'],
      [HTTP.structured, 'b'],
    ]) {
      const sent = event({ name, unknown: 1 }, 'com.example.tagged')
      expect([await send(urls.events, mode(sent)), await ran()]).toEqual(['202', [name]])
      expect(seen.at(-1)).toBeInstanceOf(CloudEvent)
      expect(seen.at(-1)).toMatchObject({
        id: sent.id,
        time: sent.time,
        source: '/registry',
        subject: 's',
        team: 'blue',
      })
      expect(seen.at(-1).data).toEqual({ name })
    }
  })

  test('a wrong event is a 422 and a passing failure a 503, and neither enqueues', async () => {
    const { urls, ran } = await watching({ pushed })
    const answers = []
    for (const each of [
      event({ name: 1 }),
      event({ name: 'a' }, 'other'),
      event({ name: 'a', fails: 'for good' }),
      event({ name: 'a', fails: 'now' }),
    ])
      answers.push(await send(urls.events, HTTP.binary(each)))
    answers.push(await post(`${urls.events}/pushed`, { 'ce-type': 'com.example.pushed', 'ce-id': '' }, '{}'))
    answers.push(
      await post(
        `${urls.events}/pushed`,
        { 'ce-type': 'com.example.pushed', 'content-type': 'application/json' },
        '['.repeat(500),
      ),
    )
    expect(answers).toEqual(
      [
        /^422 .*data is invalid: name/,
        /^422 .*takes only/,
        /^422 never/,
        /^503 later/,
        /^400 .*ce-id/,
        /^422 .*200/,
      ].map((each) => expect.stringMatching(each)),
    )
    expect(await ran()).toEqual([])
  })

  test('an event that the SDK will never take is a 422', async () => {
    const { urls } = await watching({ pushed })
    const headers = { 'ce-type': 'com.example.pushed', 'ce-schemaurl': 'https://example.com/schema' }
    expect(await post(`${urls.events}/pushed`, headers, '{"name":"a"}')).toMatch(/^422 .*schemaurl/)
  })

  test('bytes and text arrive as they were sent', async () => {
    const got = []
    const raw = onEvent('example.test', { data: z.unknown(), handle: ({ data }) => void got.push(data) })
    const { urls } = await watching({ raw })
    await post(`${urls.events}/raw`, { 'content-type': 'application/protobuf' }, [0xff, 0, 0x80])
    await post(`${urls.events}/raw`, { 'content-type': 'text/plain' }, 'né')
    expect(got).toEqual([new Uint8Array([0xff, 0, 0x80]), 'né'])
  })

  test('straight to the functions, its keys go to the bridge, or it says that it has none', async ({
    onTestFinished,
  }) => {
    const { set, namespace, urls, ran } = await watching({ pushed })
    const placed = { POD_NAMESPACE: namespace, WATCH_NAMESPACE: namespace }
    const message = HTTP.binary(event({ name: 'a' }))
    expect(await send(await servedDirectly(set, placed, onTestFinished), message)).toMatch(/^503 .*set BRIDGE_URL/)
    const url = await servedDirectly(set, { ...placed, BRIDGE_URL: urls.events }, onTestFinished)
    expect([await send(url, message), await ran()]).toEqual(['204', ['a']])
  })
})
