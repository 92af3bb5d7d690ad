import { once } from 'node:events'
import { request } from 'node:http'
import { CloudEvent, HTTP } from 'cloudevents'
import { functionSet, perNamespace, reconciler, schedule } from 'ebbtide'
import { ConfigMap, Namespace } from 'ebbtide/kinds'
import { describe, expect, onTestFinished, test } from 'vitest'
import { SettingValues } from '../../runtime/api/setting-values.ts'
import { openEnvironment } from '../../runtime/host/environment.ts'
import { serveFunctions } from '../../runtime/host/start-server.ts'
import { createLogger } from '../../runtime/util/logger.ts'
import { recorded } from '../support/cases.ts'
import { postEvent, scrape, serve } from '../support/http.ts'
import { useSandbox } from '../support/sandbox.ts'
import { installWidgets, logsOf } from './processes.ts'
import { Widget } from './widget.ts'

const sandbox = useSandbox({ controllers: false })

/** A set that notes each key it is run for. None of the recorded objects exists, so `gone` is what hears of them. */
function listeningSet(heard) {
  const noting = (name) => ({
    reconcile() {},
    gone(key) {
      if (key.name === 'broken') throw new Error(`a long story: ${'…'.repeat(2000)}`)
      heard.push(`${name} ${[key.namespace, key.name].filter(Boolean).join('/')}`)
    },
  })
  return functionSet('listener', {
    widget: reconciler(Widget, noting('widget')),
    configmap: reconciler(ConfigMap, noting('configmap')),
    namespace: reconciler(Namespace, noting('namespace')),
    tenant: perNamespace([Widget], { reconcile: (namespace) => void heard.push(`tenant ${namespace}`) }),
    tick: schedule('0 3 1 1 *', { run: () => void heard.push('tick') }),
  })
}

const RECEIVERS = {
  async 'the bridge'(set) {
    const operator = await sandbox.operate(set, { settings: { WATCH_NAMESPACE: '' } })
    await operator.settled()
    return { url: operator.urls.events, accepted: 202, settled: () => operator.settled() }
  },
  async 'the functions'(set) {
    const { functions } = await sandbox.install(set)
    const values = new SettingValues({ env: { ...functions, BRIDGE_ACCOUNT: '' } })
    const environment = await openEnvironment(set, values, { env: {}, log: createLogger('silent') })
    const { url, close } = await serveFunctions(environment)
    onTestFinished(() => close().then(environment.close))
    return { url, accepted: 204, settled() {} }
  },
}

async function replay(url, { headers: { host: _host, 'content-length': _length, ...headers }, body }) {
  const response = await fetch(url, { method: 'POST', headers, body: Buffer.from(body) })
  return [response.status, await response.text()]
}

const requestsIn = (cases) => cases.flatMap(({ requests = [] }) => requests).filter(({ method }) => method === 'POST')

describe.each(Object.keys(RECEIVERS))('%s', (receiver) => {
  test("takes every recorded event of Knative's, and answers with an empty 2xx", async () => {
    const heard = []
    const { url, accepted, settled } = await RECEIVERS[receiver](listeningSet(heard))
    const fromApiServer = ['ref', 'resource'].flatMap((mode) =>
      requestsIn(recorded(`knative/apiserversource-${mode}.json`).cases),
    )
    const fromBroker = requestsIn([
      ...recorded('knative/broker-filter.json').deliveries,
      recorded('knative/derived.json').deadLetter,
      ...recorded('knative/queue-proxy.json').cases,
    ])
    const expectations = [
      ...fromApiServer.map((event) => {
        const { 'ce-kind': kind, 'ce-namespace': namespace, 'ce-name': name } = event.headers
        return [event, `${kind.toLowerCase()} ${namespace ? `${namespace}/` : ''}${name}`]
      }),
      ...requestsIn(recorded('knative/pingsource.json').cases).map((event) => [event, 'tick']),
      ...fromBroker.map((event) => [event, 'widget demo/one']),
      [fromApiServer[0], 'tenant demo'],
    ]
    expect(expectations).toHaveLength(27)
    for (const [event, expected] of expectations) {
      heard.length = 0
      expect(await replay(`${url}/${expected.split(' ')[0]}`, event)).toEqual([accepted, ''])
      await settled()
      expect(heard).toEqual([expected])
    }
  })

  test("takes the SDK's events in both modes, with the key as data or as the subject", async () => {
    const heard = []
    const { url, accepted, settled } = await RECEIVERS[receiver](listeningSet(heard))
    const events = [{ data: { namespace: 'a', name: 'b' } }, { subject: 'a/b' }].map(
      (fields) => new CloudEvent({ type: 't', source: '/s', ...fields }),
    )
    for (const { headers, body = '' } of events.flatMap((event) => [HTTP.binary(event), HTTP.structured(event)])) {
      expect(await replay(`${url}/widget`, { headers, body })).toEqual([accepted, ''])
      await settled()
    }
    expect(heard).toEqual(Array(4).fill('widget a/b'))
  })

  test('refuses a bad event with a 4xx that names the cause', async () => {
    const heard = []
    const { url } = await RECEIVERS[receiver](listeningSet(heard))
    const key = { namespace: 'a', name: 'b' }
    const structured = { 'content-type': 'application/cloudevents+json; charset=utf-8' }
    const refusals = [
      ['{"namespace": ', {}, 400, 'not valid JSON'],
      [key, { 'ce-id': '' }, 400, 'ce-id is empty'],
      [key, { 'ce-specversion': '0.3' }, 400, 'ce-specversion must be 1.0'],
      [{ specversion: '1.0', id: '1', source: '/s' }, structured, 400, 'type is missing'],
      [[], structured, 400, 'must be a JSON object'],
      [[], { 'content-type': 'application/cloudevents-batch+json' }, 415, 'send one event'],
      [key, { 'content-type': 'json' }, 415, 'is not of the form type/subtype'],
      [`${'['.repeat(201)}${']'.repeat(201)}`, {}, 400, 'limit of 200'],
      [{ ...key, pad: 'x'.repeat(1024 * 1024) }, {}, 413, 'limit of 1 MiB'],
      [{ name: 'b' }, {}, 422, 'no namespace'],
      [{ namespace: 'a', name: '../secrets/x' }, {}, 422, 'not a valid name'],
      [
        { ...key, kind: 'Pod', apiVersion: 'v1' },
        { 'ce-type': 'dev.knative.apiserver.ref.add' },
        422,
        'takes a Widget',
      ],
    ]
    for (const [data, headers, status, cause] of refusals) {
      expect(await postEvent(`${url}/widget`, data, headers)).toMatchObject({
        status,
        text: expect.stringContaining(cause),
      })
    }
    expect(await replay(`${url}/widget`, { headers: {}, body: '{}' })).toEqual([
      400,
      expect.stringContaining('not a CloudEvent'),
    ])
    expect(await postEvent(`${url}/gadget`, key)).toMatchObject({
      status: 404,
      text: expect.stringContaining('it has widget'),
    })
    expect(heard).toEqual([])
  })

  test('refuses an endless event without waiting for its end', async () => {
    const { url } = await RECEIVERS[receiver](listeningSet([]))
    const sending = request(`${url}/widget`, { method: 'POST' }).on('error', () => {})
    sending.write(Buffer.alloc(1024 * 1024 + 1))
    const [response] = await once(sending, 'response')
    sending.destroy()
    expect(response.statusCode).toBe(413)
  })
})

test('a run that fails is answered with a status that every recorded sender retries, and a body that fits a dead letter', async () => {
  const { url } = await RECEIVERS['the functions'](listeningSet([]))
  const { status, text } = await postEvent(`${url}/widget`, { namespace: 'a', name: 'broken' })
  const retriedBy = (attempts) =>
    attempts.filter(({ attempts: count }) => count > 1).map(({ sinkStatus }) => sinkStatus)
  const { apiServerSource, pingSource } = recorded('knative/source-retries.json')
  for (const retried of [
    retriedBy(apiServerSource),
    retriedBy(pingSource),
    recorded('knative/derived.json').triggerRetry.retried,
  ]) {
    expect(retried).toContain(status)
  }
  expect([text.startsWith('a long story'), Buffer.byteLength(text) < 768]).toEqual([true, true])
})

test("the bridge takes none of the platform's recorded answers for a result, and retries each", async () => {
  const { bridge, put } = await installWidgets(sandbox)
  const answers = [
    ...recorded('knative/queue-proxy.json').cases.flatMap(({ callerSaw }) => callerSaw ?? []),
    ...recorded('knative/derived.json').activator,
    ...recorded('knative/broker-filter.json').replies.map(({ filterAnswer }) => filterAnswer),
  ]
  const total = answers.length
  const sink = await serve((_request, response) => {
    const answer = answers.shift()
    const { 'content-length': _length, ...headers } = answer?.headers ?? {}
    if (answer) response.writeHead(answer.status, headers).end(answer.body)
  })
  const program = await bridge(sink, { RATE_LIMITER_BASE_DELAY: '0s', RATE_LIMITER_MAX_DELAY: '0s' })
  await put('w')
  await expect
    .poll(() => scrape(program, 'ebbtide_runs_total'))
    .toEqual([{ function: 'widget', outcome: 'undelivered', value: total }])
})

test("a sender's trace is carried through the bridge into the function's log", async () => {
  const { serve: serveWidgets, bridge, namespace } = await installWidgets(sandbox)
  const functions = await serveWidgets()
  const { urls } = await bridge(functions.urls.functions)
  const traceId = '4bf92f3577b34da6a3ce929d0e0e4736'
  await postEvent(`${urls.events}/sweep`, {}, { traceparent: `00-${traceId}-00f067aa0ba902b7-01` })
  await expect
    .poll(() => logsOf(functions).find(({ msg }) => msg === 'sweeping'))
    .toMatchObject({ function: 'sweep', traceId })
  expect(await postEvent(`${urls.events}/widget`, { namespace: 'other', name: 'w' })).toMatchObject({
    status: 422,
    text: expect.stringContaining(namespace),
  })
  for (const path of ['healthz', 'readyz'])
    expect((await fetch(`${functions.urls.functions}/${path}`)).status).toBe(200)
})
