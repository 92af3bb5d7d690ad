import { functionSet, validator } from 'ebbtide'
import { ConfigMap, Secret } from 'ebbtide/kinds'
import { Agent, request } from 'undici'
import { describe, expect, onTestFinished, test } from 'vitest'
import { PathSecrets } from '../../../runtime/bridge/http/path-secrets.ts'
import { KubeClient } from '../../../runtime/kube/client.ts'
import { LEASE } from '../../../runtime/kube/lease.ts'
import { microTimestamp } from '../../../runtime/kube/time.ts'
import { WEBHOOK_CONFIGURATIONS } from '../../../runtime/kube/webhook-configurations.ts'
import { webhooksOf } from '../../../runtime/manifests/webhooks.ts'
import { newPathSecret, splitPath } from '../../../runtime/protocol/path-secret.ts'
import { systemClock } from '../../../runtime/util/clock.ts'
import { createLogger } from '../../../runtime/util/logger.ts'
import { ebbtide, ROOT } from '../../support/cli.ts'
import { pathSecretOf } from '../../support/webhooks.ts'
import { WIDGETS } from '../processes.ts'
import { Widget } from '../widget.ts'
import { operate, sandbox } from './sandbox.ts'

const gate = functionSet('gate', {
  book: validator(Widget, {
    writes: { create: [ConfigMap] },
    validate: async (_, c) => void (await c.create(ConfigMap, { metadata: { name: 'booked' } })),
  }),
  look: validator(Widget, {
    reads: [ConfigMap],
    validate: async (_, c) => c.deny(`it holds ${(await c.get(ConfigMap, 'm'))?.data.note}`),
  }),
  plain: validator(Widget, { validate: (_, c) => c.deny('too plain') }),
})

async function review({ urls, namespace }, path) {
  const object = { metadata: { name: 'w' }, spec: {} }
  const { statusCode, body } = await request(`${urls.webhook}${path}`, {
    method: 'POST',
    body: JSON.stringify({
      apiVersion: 'admission.k8s.io/v1',
      request: { uid: '1', operation: 'CREATE', namespace, userInfo: {}, object },
    }),
    dispatcher: new Agent({ connect: { rejectUnauthorized: false }, pipelining: 0 }),
  })
  return `${statusCode} ${await body.text()}`
}

describe('an admission review', () => {
  test("that is not the API server's is refused under the generated configuration, and no log line has the secret", async () => {
    const operator = await operate(gate)
    for (const path of ['/book', '/plain', `/book/${newPathSecret(Date.now())}`])
      expect(await review(operator, path)).toMatch(/^403/)
    expect(await operator.get('booked', ConfigMap)).toBeUndefined()
    const secret = await pathSecretOf(sandbox, operator.urls.webhook)
    expect(await review(operator, `/book/${secret}`)).toMatch(/^200/)
    expect(JSON.stringify(operator.logs)).not.toContain(secret)
  })

  test("under someone else's configuration needs the secret to write, or to learn what is stored", async () => {
    const WEBHOOK_PATH_SECRET = 'a1'.repeat(16)
    const operator = await operate(gate, { settings: { WEBHOOK_PATH_SECRET } })
    await operator.putMap('m', { note: 'private' })
    await sandbox.kube.delete(WEBHOOK_CONFIGURATIONS.validator, { name: `ebbtide.${operator.namespace}.gate` })
    await expect.poll(() => review(operator, '/plain')).toContain('too plain')
    expect(await review(operator, '/book')).toMatch(/^500 .*WEBHOOK_PATH_SECRET/)
    expect(await review(operator, '/look')).toMatch(/^200 (?!.*private).*"allowed":false/)
    expect(await review(operator, `/look/${WEBHOOK_PATH_SECRET}`)).toContain('it holds private')
    expect(await review(operator, `/book/${WEBHOOK_PATH_SECRET}`)).toContain('"allowed":true')
  })
})

describe("the secret in a webhook's path", () => {
  async function installed(change = (hook) => hook) {
    const namespace = await sandbox.namespace()
    const [manifest] = webhooksOf(gate, { installation: 'gate', namespace, watchNamespace: namespace })
    const { kube } = sandbox
    // Without force, as kubectl applies.
    const apply = async (webhooks) =>
      (
        await kube.send({
          method: 'PATCH',
          path: `/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/${manifest.metadata.name}?fieldManager=kubectl`,
          headers: { 'content-type': 'application/apply-patch+yaml' },
          body: JSON.stringify({ ...manifest, webhooks }),
        })
      ).status
    await apply(manifest.webhooks.map(change))
    const lifetime = new AbortController()
    onTestFinished(() => lifetime.abort())
    onTestFinished(() => kube.delete(WEBHOOK_CONFIGURATIONS.validator, manifest.metadata))
    let skipped = 0
    const clock = {
      ...systemClock,
      now: () => systemClock.now() + skipped,
      elapsed: () => systemClock.elapsed() + skipped,
    }
    const secrets = new PathSecrets({
      ...{
        kube: new KubeClient(kube.send, 'gate/bridge'),
        clock,
        log: createLogger('silent'),
        signal: lifetime.signal,
      },
      ...{ configurationName: manifest.metadata.name, functionNames: [...gate.functions.keys()], rotationMs: 600_000 },
    })
    await secrets.start()
    return {
      secrets,
      apply: () => apply(manifest.webhooks),
      path: async () =>
        (await kube.get(WEBHOOK_CONFIGURATIONS.validator, manifest.metadata)).webhooks[0].clientConfig.service.path,
      /** An unknown secret makes it read the configuration. */
      async skip(ms) {
        skipped += ms
        await secrets.accepts('unknown')
      },
    }
  }

  test('outlasts the next apply of the manifests, and stops working soon after it is replaced', async () => {
    const { secrets, apply, path, skip } = await installed()
    const first = splitPath(await path())
    expect([first.base, await apply(), splitPath(await path())]).toEqual(['/book', 200, first])
    await skip(600_000)
    const second = splitPath(await path())
    expect([second.secret === first.secret, await secrets.accepts(first.secret)]).toEqual([false, true])
    await skip(1000)
    await skip(60_000)
    expect([await secrets.accepts(first.secret), await secrets.accepts(second.secret)]).toEqual([false, true])
  })

  test("is held back while 0.1.0's replicas may still be serving", async () => {
    const caBundle = btoa(sandbox.plane.tls.cert)
    const { secrets, apply, path, skip } = await installed((hook) => ({
      ...hook,
      clientConfig: { caBundle, service: { ...hook.clientConfig.service, path: '/book' } },
    }))
    expect([await path(), secrets.isUpgrading]).toEqual(['/book', true])
    await skip(120_000)
    expect([await apply(), await path(), secrets.isUpgrading]).toEqual([
      200,
      expect.stringMatching(/^\/book\/key-/),
      false,
    ])
  })
})

describe('the manifests', () => {
  const print = (set, args = [], env = {}) => ebbtide(['manifests', set, '--image', 'x/y:1', '--json', ...args], env)
  const itemsOf = async (...args) => JSON.parse((await print(...args)).stdout).items
  const envOf = (items, name) =>
    Object.fromEntries(
      items
        .find((each) => each.kind === 'Deployment' && each.metadata.name === name)
        .spec.template.spec.containers[0].env.map(({ name, value }) => [name, value]),
    )

  test("are the same whatever the shell's variables", async () => {
    const CONFIG_FILE = await sandbox.write('stray.yaml', 'LOG_LEVEL: debug')
    const env = {
      ALLOW_UNAUTHENTICATED: 'true',
      POD_NAMESPACE: 'build-agents',
      PROMETHEUS_BASE_URL: 'https://p.test',
      CONFIG_FILE,
    }
    expect(await print('autoscaler', [], env)).toEqual(await print('autoscaler'))
  })

  test.each([
    'https://me:hunter2@p.test',
    'https://hunter2@p.test',
    'https://p.test/?api_key=hunter2',
    'https://me:hun/ter2@p.test',
  ])('are refused rather than hold the URL %s', async (url) => {
    const { code, stdout, stderr } = await print('autoscaler', [`--prometheus-base-url=${url}`])
    expect([code, stdout, stderr]).toEqual([2, '', expect.stringMatching(/^(?!.*ter2).*PROMETHEUS_BASE_URL/s)])
  })

  test("close /metrics unless the flag opens it, whatever the set's own default", async () => {
    const both = await Promise.all([itemsOf('tortoise'), itemsOf('tortoise', ['--metrics-secure=false'])])
    expect(both.map((items) => envOf(items, 'tortoise-bridge').METRICS_SECURE)).toEqual(['true', 'false'])
  })

  test('serve admission from a Deployment, so that it needs no Knative', async () => {
    const items = await itemsOf(WIDGETS)
    const [name] = new URL(envOf(items, 'widgets-bridge').ADMISSION_SINK).hostname.split('.')
    const serving = items
      .filter(({ metadata }) => metadata.name === name)
      .map(({ apiVersion, kind }) => `${apiVersion} ${kind}`)
    expect(serving).toEqual(['v1 Service', 'apps/v1 Deployment', 'policy/v1 PodDisruptionBudget'])
  })

  test('keep /metrics closed in one namespace, behind a certificate that the ServiceMonitor verifies', async () => {
    const namespace = await sandbox.namespace()
    const items = await itemsOf(WIDGETS, [
      `--namespace=${namespace}`,
      `--watch-namespace=${namespace}`,
      '--service-monitor',
    ])
    const { METRICS_SECURE, METRICS_CERT_SECRET } = envOf(items, 'widgets-bridge')
    const { bridge } = await sandbox.install((await import('../../fixtures/sets/widgets.ts')).default, {
      settings: { POD_NAMESPACE: namespace, WATCH_NAMESPACE: namespace },
    })
    await sandbox.apply(...items.filter(({ kind }) => /Role/.test(kind)))
    const { urls } = await sandbox.start(['bridge', WIDGETS, '--sink=http://127.0.0.1:1'], {
      ...bridge,
      METRICS_SECURE,
      METRICS_CERT_SECRET,
    })
    const { tlsConfig } = items.find(({ kind }) => kind === 'ServiceMonitor').spec.endpoints[0]
    const { data } = await sandbox.kube.get(Secret, { namespace, name: tlsConfig.ca.secret.name })
    const connect = { ca: atob(data[tlsConfig.ca.secret.key]), servername: tlsConfig.serverName }
    const scrape = async (headers) => {
      const { statusCode, body } = await request(`${urls.metrics}/metrics`, {
        headers,
        dispatcher: new Agent({ connect, pipelining: 0 }),
      })
      await body.dump()
      return statusCode
    }
    expect([tlsConfig.insecureSkipVerify, await scrape({})]).toEqual([undefined, 401])
    expect(await scrape({ authorization: `Bearer ${sandbox.plane.adminToken}` })).toBe(200)
  })
})

test("invoke finds the installation's Lease without being told the namespace, and asks when there are two", async () => {
  const module = `${ROOT}test/fixtures/sets/sweeper.ts`
  const set = (await import(module)).default
  const { functions } = await sandbox.install(set)
  const spec = { holderIdentity: 'a run', leaseDurationSeconds: 600, renewTime: microTimestamp(Date.now()) }
  await sandbox.kube.create(LEASE, { metadata: { namespace: functions.POD_NAMESPACE, name: 'sweeper.sweep' }, spec })
  const invoke = () => ebbtide(['invoke', `${module}/sweep`], { KUBECONFIG: sandbox.kubeconfig })
  expect(await invoke()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('holds the Lease sweeper-system/sweeper.sweep'),
  })
  await sandbox.install(set, { settings: { POD_NAMESPACE: 'second' } })
  expect(await invoke()).toMatchObject({ code: 2, stderr: expect.stringContaining('second, sweeper-system') })
})
