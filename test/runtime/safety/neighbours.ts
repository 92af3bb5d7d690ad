import 'reflect-metadata'
import { KeyObject, webcrypto } from 'node:crypto'
import { once } from 'node:events'
import { writeFile } from 'node:fs/promises'
import { createServer } from 'node:https'
import * as x509 from '@peculiar/x509'
import { functionSet, mapConcurrently, reconciler, resource, singleton, textClient } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import { fixedClock } from 'ebbtide/testing'
import { describe, expect, onTestFinished, test } from 'vitest'
import { z } from 'zod'
import { httpSink } from '../../../runtime/bridge/queue/sink.ts'
import { selfSigned } from '../../../runtime/http/certificates.ts'
import { KubeClient } from '../../../runtime/kube/client.ts'
import { findCluster } from '../../../runtime/kube/cluster.ts'
import { connect } from '../../../runtime/kube/transport.ts'
import { systemClock as clock } from '../../../runtime/util/clock.ts'
import { temporaryDirectory } from '../../support/cli.ts'
import { serve } from '../../support/http.ts'
import { faultProxy } from '../../support/proxy.ts'
import { condition } from '../../support/sandbox.ts'
import { counted, keepChildren, widgets } from '../widget.ts'
import { operate, sandbox } from './sandbox.ts'

const GET = { method: 'GET', path: '/' }

async function serveTls(pair) {
  const server = createServer(pair, (_, response) => response.end('{}'))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return new URL(`https://127.0.0.1:${server.address().port}`)
}

function connected(cluster, options) {
  const { send, close } = connect(cluster, { clock, timeoutMs: 30_000, userAgent: 'test', ...options })
  onTestFinished(close)
  return send
}

const plainCluster = (server, tls = {}) => ({
  server: new URL(server),
  credentials: async () => ({ headers: {}, tls }),
})

/** A server's certificate, and that of the intermediate which signed it. The root is thrown away. */
async function underIntermediate() {
  const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' }
  const [root, middle, leaf] = await Promise.all(
    [0, 1, 2].map(() => webcrypto.subtle.generateKey(algorithm, true, ['sign', 'verify'])),
  )
  const issue = async (subject, { publicKey }, issuer, { privateKey: signingKey }, extension) => {
    const fields = { subject, issuer, publicKey, signingKey, signingAlgorithm: algorithm, extensions: [extension] }
    return (
      await x509.X509CertificateGenerator.create({ ...fields, notBefore: new Date(Date.now() - 60_000) })
    ).toString('pem')
  }
  return {
    ca: await issue('CN=middle', middle, 'CN=root', root, new x509.BasicConstraintsExtension(true)),
    cert: await issue(
      'CN=leaf',
      leaf,
      'CN=middle',
      middle,
      new x509.SubjectAlternativeNameExtension([{ type: 'ip', value: '127.0.0.1' }]),
    ),
    key: KeyObject.from(leaf.privateKey).export({ type: 'pkcs8', format: 'pem' }),
  }
}

describe('a certificate', () => {
  test('is trusted through an intermediate in the CA file, and not through another', async () => {
    const [{ ca, ...pair }, other] = await Promise.all([underIntermediate(), underIntermediate()])
    const url = await serveTls(pair)
    expect((await connected(plainCluster(url, { ca }))(GET)).status).toBe(200)
    await expect(connected(plainCluster(url, { ca: other.ca }))(GET)).rejects.toThrow('could not reach')
    const sink = httpSink({ url, ca, clock })
    onTestFinished(sink.close)
    expect((await sink.deliver('f', { headers: {}, body: '' })).status).toBe(200)
    const caFile = `${await temporaryDirectory()}/ca.crt`
    await writeFile(caFile, ca)
    const client = textClient({ caFile })
    onTestFinished(client.close)
    await expect(client.fetchText(String(url), { timeoutMs: 30_000 })).resolves.toBeTypeOf('string')
  })

  test.each([
    ['kubernetes.default.svc', 200],
    ['other.test', 'refused'],
  ])('for %s alone, seen from a Pod, is %s', async (host, verdict) => {
    const pair = await selfSigned({ hosts: [host], notBefore: Date.now() - 60_000, notAfter: Date.now() + 3_600_000 })
    const [url, serviceAccountDirectory] = await Promise.all([serveTls(pair), temporaryDirectory()])
    for (const [name, text] of Object.entries({ namespace: 'a', token: 't', 'ca.crt': pair.cert })) {
      await writeFile(`${serviceAccountDirectory}/${name}`, text)
    }
    const env = { KUBERNETES_SERVICE_HOST: url.hostname, KUBERNETES_SERVICE_PORT: url.port }
    const send = connected(await findCluster({ env, clock, serviceAccountDirectory }))
    expect(
      await send(GET).then(
        ({ status }) => status,
        () => 'refused',
      ),
    ).toBe(verdict)
  })
})

test('after every open connection has gone silent, the second try at the Lease gets through', async () => {
  const [seen, silent] = [new Set(), new Set()]
  let heard = () => {}
  const url = await serve(({ socket }, response) => {
    seen.add(socket)
    if (silent.has(socket)) heard()
    else response.end('{}')
  })
  const kube = new KubeClient(connected(plainCluster(url)), 'test')
  await Promise.all([kube, kube, kube, kube.forLease(), kube.forLease()].map((each) => each.request('ask', GET)))
  for (const socket of seen) silent.add(socket)
  const first = new AbortController()
  heard = () => first.abort(new Error('gave up'))
  await expect(kube.forLease().until(first.signal).request('ask', GET)).rejects.toThrow('gave up')
  const second = new AbortController()
  heard = () => second.abort(new Error('another dead connection'))
  expect(await kube.forLease().until(second.signal).request('ask', GET)).toEqual({})
})

test('a watch that is told to wait does so for as long', async () => {
  const waits = []
  const url = await serve((_, response) =>
    response.writeHead(waits.length < 2 ? 429 : 200, { 'retry-after': '25' }).end(),
  )
  const after = (ms, callback) => {
    waits.push(ms)
    return clock.after(0, callback)
  }
  const send = connected(plainCluster(url), { clock: { ...clock, after } })
  expect([(await send({ ...GET, idleMs: 1000 })).status, waits]).toEqual([200, [25_000, 25_000]])
})

test('a kind that cannot be watched is polled, and the bridge stays ready', async () => {
  const proxy = await faultProxy(sandbox)
  proxy.intercept((call) => call.isWatch && call.answer(405, 'watch is not supported'))
  const run = counted((c) => c.get(ConfigMap, { namespace: c.watchNamespace, name: 'm' }))
  const set = functionSet('poller', { poll: singleton({ reads: [ConfigMap], run }) })
  const { putMap, urls, explain } = await operate(set, { proxy, settings: { WATCH_TIMEOUT: '100ms' } })
  await putMap('m')
  await expect.poll(() => explain('poll').lastRun.cause).toContain('/m was created')
  await expect.poll(() => proxy.calls.filter(({ isList }) => isList).length).toBeGreaterThan(5)
  expect([(await fetch(`${urls.health}/readyz`)).status, run.runs.length]).toEqual([200, 2])
})

describe('a kind that the API server does not yet know as an owner', () => {
  test('is never met in a sandbox', async () => {
    for (const name of ['Early', 'Late']) {
      const Owner = resource('owners.example.test/v1', name, { spec: z.object({}) })
      const reconcile = (_, c) => c.apply(ConfigMap, { metadata: { name: 'child' } })
      const { at, settled, logs } = await operate(
        functionSet('owners', { own: reconciler(Owner, { owns: [ConfigMap], reconcile }) }),
      )
      await sandbox.kube.create(Owner, { metadata: at('o'), spec: {} })
      await settled()
      expect(logs.filter(({ level }) => level === 'error')).toEqual([])
    }
  })

  test('is tried again in 2 s, however long the backoff is', async () => {
    const [proxy, calendar] = [await faultProxy(sandbox), fixedClock()]
    const heal = proxy.intercept(
      (call) => call.method === 'PATCH' && call.path.endsWith('/a') && call.answer(403, 'cannot find RESTMapping'),
    )
    const { put, get, explain, namespace } = await operate(widgets({ owns: [ConfigMap], reconcile: keepChildren }), {
      ...{ proxy, clock: calendar },
      settings: { RATE_LIMITER_BASE_DELAY: '5m' },
    })
    await put('w', { children: ['a'] })
    await expect.poll(() => explain('widget', `${namespace}/w`).failures).toBe(1)
    heal()
    calendar.advance('2s')
    await expect.poll(async () => condition(await get('w')).status).toBe('True')
  })
})

test('a list of large objects comes whole, in pages of at most 8 MiB', async () => {
  const namespace = await sandbox.namespace()
  const names = Array.from({ length: 24 }, (_, index) => `large-${index + 10}`)
  const metadata = (name) => ({ namespace, name, labels: { large: 'yes' } })
  await mapConcurrently(names, 4, (name) =>
    sandbox.kube.create(ConfigMap, { metadata: metadata(name), data: { a: 'x'.repeat(900_000) } }),
  )
  const sizes = []
  const send = async (request) => {
    const response = await sandbox.kube.send(request)
    sizes.push((await response.body.text()).length)
    return response
  }
  const { items } = await new KubeClient(send, 'test').collect(
    ConfigMap,
    { namespace, labelSelector: 'large' },
    (each) => each.metadata.name,
  )
  expect([items, sizes.filter((size) => size > 8 * 2 ** 20)]).toEqual([names, []])
  await mapConcurrently(names, 4, (name) => sandbox.kube.delete(ConfigMap, { namespace, name }))
})
