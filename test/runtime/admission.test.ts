import { once } from 'node:events'
import { writeFile } from 'node:fs/promises'
import { connect } from 'node:tls'
import { functionSet, mutator, resource, validator } from 'ebbtide'
import { ConfigMap, Pod } from 'ebbtide/kinds'
import { Agent, request } from 'undici'
import { describe, expect, onTestFinished, test } from 'vitest'
import { z } from 'zod'
import { selfSigned } from '../../runtime/http/certificates.ts'
import { KubeClient } from '../../runtime/kube/client.ts'
import { dryRunning } from '../../runtime/kube/dry-run.ts'
import { WEBHOOK_CONFIGURATIONS } from '../../runtime/kube/webhook-configurations.ts'
import { crdOf } from '../../runtime/manifests/crd.ts'
import { webhooksOf } from '../../runtime/manifests/webhooks.ts'
import widgetSet from '../fixtures/sets/widgets.ts'
import { recorded } from '../support/cases.ts'
import { temporaryDirectory } from '../support/cli.ts'
import { scrape } from '../support/http.ts'
import { faultProxy } from '../support/proxy.ts'
import { useSandbox } from '../support/sandbox.ts'
import { pathSecretOf } from '../support/webhooks.ts'
import { installWidgets, QUICK_ELECTION } from './processes.ts'
import { objectsOf, Widget } from './widget.ts'

const sandbox = useSandbox({ controllers: false })

async function operate(functions, options) {
  const operator = await sandbox.operate(functionSet('gate', functions), options)
  const secret = await pathSecretOf(sandbox, operator.urls.webhook)
  return { ...operator, ...objectsOf(sandbox, operator), secret }
}

async function post(url, body, tls = { rejectUnauthorized: false }) {
  const dispatcher = new Agent({ connect: tls, pipelining: 0 })
  const answer = await request(url, {
    method: 'POST',
    body,
    headers: { 'content-type': 'application/json' },
    dispatcher,
  })
  return { status: answer.statusCode, headers: answer.headers, text: await answer.body.text() }
}

async function servedSerial(url) {
  const socket = connect({ host: '127.0.0.1', port: new URL(url).port, rejectUnauthorized: false })
  await once(socket, 'secureConnect')
  const { serialNumber } = socket.getPeerCertificate()
  socket.destroy()
  return serialNumber
}

const [recordedReview] = recorded('knative/admission-routing.json').cases[0].requests

/** Creates the Widget `w` of size 2 without our client, which does not return an answer's headers. */
async function createWithHeaders(namespace) {
  const created = await request(`${sandbox.plane.url}/apis/example.test/v1/namespaces/${namespace}/widgets`, {
    method: 'POST',
    body: JSON.stringify({
      apiVersion: 'example.test/v1',
      kind: 'Widget',
      metadata: { name: 'w' },
      spec: { size: 2 },
    }),
    headers: { authorization: `Bearer ${sandbox.plane.adminToken}`, 'content-type': 'application/json' },
    dispatcher: new Agent({ connect: { ca: sandbox.plane.tls.cert }, pipelining: 0 }),
  })
  await created.body.dump()
  return created
}

describe('called by the API server', () => {
  test("a hook tells the set's own writes from other people's, on a dry run too", async () => {
    const seen = []
    const validate = async ({ metadata }, c) => {
      seen.push([metadata.name, await c.isOwnRequest()])
      if (metadata.name === 'theirs') await c.create(Widget, { metadata: { name: 'ours' }, spec: { size: 1 } })
    }
    const { namespace, put } = await operate({ whose: validator(Widget, { writes: { create: [Widget] }, validate }) })
    const trying = new KubeClient(dryRunning(sandbox.plane.kube.send), 'test')
    await trying.create(Widget, { metadata: { namespace, name: 'tried' }, spec: { size: 1 } })
    await put('theirs', { size: 1 })
    expect(seen).toEqual([
      ['tried', false],
      ['theirs', false],
      ['ours', true],
    ])
  })

  test('an operation that a hook does not declare is let through', async () => {
    const refuse = validator(Widget, { operations: ['CREATE'], validate: (_, c) => c.deny('no') })
    const { urls, secret } = await operate({ refuse })
    const isAllowed = async (operation) => {
      const request = { uid: '1', operation, userInfo: {}, object: { metadata: {}, spec: { size: 1 } } }
      const { text } = await post(
        `${urls.webhook}/refuse/${secret}`,
        JSON.stringify({ apiVersion: 'admission.k8s.io/v1', request }),
      )
      return JSON.parse(text).response.allowed
    }
    expect([await isAllowed('CREATE'), await isAllowed('UPDATE')]).toEqual([false, true])
    expect(await isAllowed('CONNECT')).toBe(true)
  })

  test('a validator sees the operation, the user and the old object, and can deny and warn', async () => {
    const seen = []
    const validate = ({ spec }, c) => {
      seen.push([c.operation, c.userInfo.username, c.oldObject?.spec.size, spec.size])
      c.warn('sizes are "going away"')
      if (spec.size < (c.oldObject?.spec.size ?? 0)) return c.deny('a widget cannot shrink')
    }
    const operator = await operate({
      growing: validator(Widget, { operations: ['CREATE', 'UPDATE', 'DELETE'], validate }),
    })
    const { put, remove, namespace } = operator
    const created = await createWithHeaders(namespace)
    expect([created.statusCode, created.headers.warning]).toEqual([201, '299 - "sizes are \\"going away\\""'])
    await expect(put('w', { size: 1 })).rejects.toThrow('a widget cannot shrink')
    await expect(put('w', { size: 3, mode: 'invalid' })).rejects.toThrow('spec.mode: is not a mode')
    await remove('w')
    expect(seen).toEqual([
      ['CREATE', 'admin', undefined, 2],
      ['UPDATE', 'admin', 2, 1],
      ['DELETE', 'admin', 2, 2],
    ])
    expect(await scrape(operator, 'ebbtide_review_duration_seconds_count')).toContainEqual({
      function: 'growing',
      outcome: 'denied',
      value: 2,
    })
  })

  test('a warning of several lines reaches the user', async () => {
    const { namespace } = await operate({
      wordy: validator(Widget, { validate: (_, c) => c.warn('too big:\n\tsize') }),
    })
    const created = await createWithHeaders(namespace)
    expect([created.statusCode, created.headers.warning]).toEqual([201, '299 - "too big: size"'])
  })

  test("a mutator's changes are stored, on an object with no name yet and under keys that need escaping", async () => {
    const mutate = async (pod, c) => {
      const { data } = await c.get(ConfigMap, 'policy')
      const [first, ...others] = pod.spec.containers
      return {
        ...pod,
        metadata: {
          ...pod.metadata,
          labels: undefined,
          annotations: { ...pod.metadata.annotations, 'example.test/note': data.note },
        },
        spec: { ...pod.spec, containers: [...others, { ...first, image: 'mended' }] },
      }
    }
    const { putMap, namespace } = await operate(
      { pods: mutator(Pod, { reads: [ConfigMap], mutate }) },
      { settings: { POD_NAMESPACE: await sandbox.namespace() } },
    )
    await putMap('policy', { note: 'hello' })
    const containers = ['one', 'two'].map((name) => ({ name, image: name }))
    const { metadata, spec } = await sandbox.kube.create(Pod, {
      metadata: { namespace, generateName: 'p-', labels: { gone: 'soon' }, annotations: { a: 'b' } },
      spec: { containers },
    })
    expect([metadata.labels, metadata.annotations, spec.containers.map(({ image }) => image)]).toEqual([
      undefined,
      { a: 'b', 'example.test/note': 'hello' },
      ['two', 'mended'],
    ])
  })

  test('a mutator that knows only part of a schema leaves the rest of the object alone', async () => {
    const item = z.object({ name: z.string(), weight: z.int().optional() })
    const Whole = resource('example.test/v1', 'Route', {
      spec: z.object({ host: z.string(), items: z.array(item.extend({ extra: z.string() })) }),
    })
    const Part = resource('example.test/v1', 'Route', {
      crd: false,
      spec: z.object({ items: z.array(item), unsent: z.int().default(7) }),
    })
    const mutate = ({ spec }) => {
      spec.items[0].weight = 1
    }
    const { at } = await operate({ routes: mutator(Part, { mutate }) }, { crds: [crdOf(Whole, Whole.definition)] })
    const items = [
      { name: 'a', extra: 'kept' },
      { name: 'b', extra: 'too' },
    ]
    const { spec } = await sandbox.kube.create(Whole, { metadata: at('r'), spec: { host: 'h', items } })
    expect(spec).toEqual({ host: 'h', items: [{ ...items[0], weight: 1 }, items[1]] })
  })

  test('on a dry run, nothing that the function writes is stored', async () => {
    const dryRuns = []
    const validate = async ({ metadata: { name } }, c) => {
      dryRuns.push(c.dryRun)
      await c.create(ConfigMap, { metadata: { name } })
    }
    const { put, maps, at } = await operate({
      booking: validator(Widget, { writes: { create: [ConfigMap] }, validate }),
    })
    await new KubeClient(dryRunning(sandbox.kube.send), 'test').create(Widget, { metadata: at('dry'), spec: {} })
    await put('real')
    expect([dryRuns, await maps()]).toEqual([[true, false], ['real']])
  })

  test("a function that fails or hangs is the failure policy's to decide, and its cause reaches the user", async () => {
    const validate = ({ spec }) =>
      spec.mode === 'hang' ? new Promise(() => {}) : Promise.reject(new Error('the directory is down'))
    const [closed, open] = await Promise.all(
      ['Fail', 'Ignore'].map((failurePolicy) =>
        operate({ flaky: validator(Widget, { failurePolicy, timeout: '1s', validate }) }),
      ),
    )
    await expect(closed.put('w')).rejects.toThrow('the directory is down')
    await expect(closed.put('w', { mode: 'hang' })).rejects.toThrow('within 1s')
    await expect(open.put('w')).resolves.toMatchObject({ kind: 'Widget' })
  })

  test('a validator never fails open through a forgotten return or a wrong value', async () => {
    const validate = ({ spec }, c) => (spec.mode === 'error' ? new Error('no') : void c.deny('denied without a return'))
    const { put } = await operate({ careless: validator(Widget, { validate }) })
    await expect(put('w')).rejects.toThrow('denied without a return')
    await expect(put('w', { mode: 'error' })).rejects.toThrow('must return c.deny')
  })

  test('our own namespace is exempt for the kinds that we need to start, and for no others', async () => {
    const validate = (_, c) => c.deny('no')
    const { putMap, put } = await operate({
      maps: validator(ConfigMap, { validate }),
      widgets: validator(Widget, { validate }),
    })
    await expect(putMap('m')).resolves.toMatchObject({ kind: 'ConfigMap' })
    await expect(put('w')).rejects.toThrow('denied the request')
  })
})

describe('the certificate', () => {
  const modest = widgetSet.functions.get('modest')

  test('that the bridge issues is shared by its replicas, written into the configuration, and rotated with the secret in the path without a failed call', async () => {
    const { namespace, serve, bridge, put } = await installWidgets(sandbox, { WEBHOOK_CERT_ROTATION: '4s' })
    const { urls } = await serve()
    const replicas = await Promise.all(
      [1, 2].map(() =>
        bridge('http://127.0.0.1:1', {
          ...QUICK_ELECTION,
          ADMISSION_SINK: urls.functions,
          WEBHOOK_BIND_ADDRESS: '127.0.0.1:0',
        }),
      ),
    )
    // One hook for each replica, so that every request tries both. The bridge must write the CA bundle and the secret.
    const [first, second] = replicas.map(
      ({ urls: { webhook: url } }) =>
        webhooksOf(widgetSet, { installation: 'widgets', namespace, watchNamespace: namespace }, { url })[0],
    )
    await sandbox.apply({
      ...first,
      webhooks: [...first.webhooks, { ...second.webhooks[0], name: 'modest.second.example.test' }],
    })
    onTestFinished(() => sandbox.kube.delete(WEBHOOK_CONFIGURATIONS.validator, first.metadata))
    await expect.poll(() => put('w', { size: 101 }).catch(String)).toContain('too large')

    const serials = replicas.map(() => new Set())
    for (let size = 0; serials.some((seen) => seen.size < 3); size = (size + 1) % 100) {
      await put('w', { size })
      for (const [index, replica] of replicas.entries()) serials[index].add(await servedSerial(replica.urls.webhook))
    }
    expect([...serials[0]].filter((serial) => serials[1].has(serial)).length).toBeGreaterThan(1)
  })

  test('that is mounted is loaded again when it changes, and kept when the new one is broken', async () => {
    const directory = await temporaryDirectory()
    const mount = ({ cert, key }) =>
      Promise.all([writeFile(`${directory}/tls.crt`, cert), writeFile(`${directory}/tls.key`, key)])
    await mount(sandbox.plane.tls)
    const { urls, logs, put, secret } = await operate({ modest }, { settings: { WEBHOOK_CERT_PATH: directory } })
    const next = await selfSigned({
      hosts: ['127.0.0.1'],
      notBefore: Date.now() - 60_000,
      notAfter: Date.now() + 3_600_000,
    })
    await mount({ ...sandbox.plane.tls, cert: next.cert })
    await expect
      .poll(() => logs.map(({ msg }) => msg))
      .toContain('could not refresh the certificate; keeping the last one')
    await expect(put('w', { size: 101 })).rejects.toThrow('too large')
    await mount(next)
    await expect
      .poll(() => post(`${urls.webhook}/modest/${secret}`, recordedReview.body, { ca: next.cert }))
      .toMatchObject({ status: 200 })
  })

  test('of a client is required once a client CA is set', async () => {
    const { urls } = await operate({ modest }, { settings: { WEBHOOK_CLIENT_CA: sandbox.plane.file('tls.crt') } })
    const url = `${urls.webhook}/modest`
    await expect(post(url, recordedReview.body)).rejects.toThrow()
    expect(await post(url, recordedReview.body, { ...sandbox.plane.tls, rejectUnauthorized: false })).toMatchObject({
      status: 200,
    })
  })
})

test('a recorded review is answered; one that is malformed or past 8 MiB is refused with the cause', async () => {
  const { urls, secret } = await operate({ modest: widgetSet.functions.get('modest') })
  const url = `${urls.webhook}/modest/${secret}?timeout=10s`
  const { uid } = JSON.parse(recordedReview.body).request
  expect(JSON.parse((await post(url, recordedReview.body)).text)).toMatchObject({
    kind: 'AdmissionReview',
    response: { uid, allowed: true },
  })
  expect(await post(url, recordedReview.body.padEnd(7 * 1024 * 1024))).toMatchObject({ status: 200 })
  expect(await post(url, recordedReview.body.padEnd(8 * 1024 * 1024 + 1))).toMatchObject({
    status: 413,
    text: expect.stringContaining('8 MiB'),
  })
  expect(await post(url, '{"apiVersion":"admission.k8s.io/v1"}')).toMatchObject({
    status: 400,
    text: expect.stringContaining('request'),
  })
})

test('with onlyBeside, the function is called only for a namespace that holds that kind, or cannot be listed', async () => {
  const closed = validator(ConfigMap, {
    objectSelector: { matchLabels: { reviewed: 'true' } },
    onlyBeside: Pod,
    validate: (_map, c) => c.deny('the function was called'),
  })
  const proxy = await faultProxy(sandbox)
  const settings = { POD_NAMESPACE: await sandbox.namespace() }
  const { namespace } = await sandbox.operate(functionSet('screened', { closed }), { proxy, settings })
  const create = () =>
    sandbox.kube.create(ConfigMap, { metadata: { namespace, generateName: 'a', labels: { reviewed: 'true' } } })
  // A lookup that is slow also calls the function.
  const isAdmitted = () => expect.poll(create).toMatchObject({ kind: 'ConfigMap' })
  await isAdmitted()

  const allow = proxy.intercept((call) => call.path.includes('/pods') && call.answer(403))
  await expect(create()).rejects.toThrow('the function was called')
  allow()
  await isAdmitted()

  await sandbox.kube.create(Pod, {
    metadata: { namespace, name: 'a' },
    spec: { containers: [{ name: 'a', image: 'a' }] },
  })
  await expect(create()).rejects.toThrow('the function was called')
})
