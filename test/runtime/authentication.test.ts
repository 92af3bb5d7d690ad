import { createPrivateKey } from 'node:crypto'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { connect } from 'node:http2'
import { ClusterRole, ClusterRoleBinding, ServiceAccount } from 'ebbtide/kinds'
import { decodeJwt, decodeProtectedHeader, generateKeyPair, SignJWT } from 'jose'
import { Agent, request } from 'undici'
import { describe, expect, test } from 'vitest'
import { tokenFor } from '../../runtime/sandbox/install.ts'
import { recorded } from '../support/cases.ts'
import { ebbtide } from '../support/cli.ts'
import { postEvent } from '../support/http.ts'
import { faultProxy } from '../support/proxy.ts'
import { condition, useSandbox } from '../support/sandbox.ts'
import { installWidgets, WIDGETS } from './processes.ts'
import { widgets } from './widget.ts'

const sandbox = useSandbox({ controllers: false })
const AUDIENCE = 'ebbtide.dev/widgets'

async function account(namespace, name, audience) {
  await sandbox.kube.apply(ServiceAccount, { metadata: { namespace, name } })
  return tokenFor(sandbox.kube, { namespace, name }, audience)
}

/** The API server issues no token for less than ten minutes, so an expired one is signed here with the sandbox's key. */
function resigned(token, claims, key = createPrivateKey(readFileSync(sandbox.plane.file('accounts.key')))) {
  return new SignJWT({ ...decodeJwt(token), ...claims }).setProtectedHeader(decodeProtectedHeader(token)).sign(key)
}

describe.each([
  ['by TokenReview', { WATCH_NAMESPACE: '' }, 'tokenreviews'],
  ["by the cluster's keys, with namespaced rights", {}, 'jwks'],
])('callers are checked %s', (_how, settings, checkPath) => {
  test('on both listeners, and the verdict is cached', async () => {
    const { namespace, env, serve, bridge, put, get } = await installWidgets(sandbox, settings)
    const proxy = await faultProxy(sandbox)
    const ALLOW_SENDERS = `sweep=${namespace}/ticker, ${namespace}/broker`
    const functions = await serve({ ...(await proxy.through(env.functions)), ALLOW_SENDERS })
    const { urls } = await bridge(functions.urls.functions, { ALLOW_SENDERS })
    const [ticker, broker, stranger] = await Promise.all(
      ['ticker', 'broker', 'stranger'].map((name) => account(namespace, name, AUDIENCE)),
    )
    expect(Object.keys(decodeJwt(ticker)).sort()).toEqual(
      Object.keys(recorded('knative/oidc-token.json').claims).sort(),
    )
    const hourAgo = Math.floor(Date.now() / 1000) - 3600
    const cases = [
      ['no token', 'sweep', undefined, 401],
      ['not a token', 'sweep', 'junk', 401],
      ['expired', 'sweep', await resigned(ticker, { iat: hourAgo - 600, nbf: hourAgo - 600, exp: hourAgo }), 401],
      ['signed by another key', 'sweep', await resigned(ticker, {}, (await generateKeyPair('ES256')).privateKey), 401],
      ['another audience', 'sweep', await account(namespace, 'ticker', 'someone-else'), 401],
      ["the API server's audience", 'sweep', await account(namespace, 'ticker'), 401],
      ['an account that is not listed', 'sweep', stranger, 403],
      ['an account listed for another function', 'widget', ticker, 403],
      ['signed again, unchanged', 'sweep', await resigned(ticker, {}), 'ok'],
      ['listed for this function', 'sweep', ticker, 'ok'],
      ['listed for all', 'widget', broker, 'ok'],
    ]
    const send = async (url, name, token, headers = {}) => {
      const { status } = await postEvent(
        `${url}/${name}`,
        { namespace, name: 'w' },
        { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      )
      return status < 300 ? 'ok' : status
    }
    for (const url of [functions.urls.functions, urls.events]) {
      for (const [what, name, token, expected] of cases)
        expect([what, await send(url, name, token)]).toEqual([what, expected])
    }
    expect(await send(functions.urls.functions, 'modest', broker)).toBe(403)
    expect(await send(functions.urls.functions, 'widget', broker, { 'ebbtide-reply': 'result' })).toBe(403)
    expect((await fetch(`${urls.events}/sweep`)).status).toBe(401)

    // First, so that the bridge's own token has been checked before the count begins.
    await put('w')
    await expect.poll(async () => condition(await get('w'))?.status).toBe('True')

    const checks = () => proxy.calls.filter(({ path }) => path.endsWith(checkPath)).length
    const before = checks()
    await send(functions.urls.functions, 'sweep', ticker)
    expect([before > 0, checks()]).toEqual([true, before])
  })
})

test('without a list of callers, a listener keeps to loopback or does not start', async () => {
  const { env, serve } = await installWidgets(sandbox)
  const open = { ...env.functions, BRIDGE_ACCOUNT: '', BIND_HOST: '' }
  expect((await serve(open)).urls.functions).toMatch(/^http:\/\/127\.0\.0\.1:/)
  const refusals = await Promise.all([
    ebbtide(['serve', WIDGETS], { ...open, K_SERVICE: 'widgets' }),
    ebbtide(['run', WIDGETS, '--events-bind-address=0.0.0.0:0'], env.bridge),
  ])
  expect(refusals).toMatchObject(Array(2).fill({ code: 2, stderr: expect.stringContaining('--allow-unauthenticated') }))
})

test('/metrics is served over TLS to those whom RBAC allows, with HTTP/2 on request', async () => {
  const settings = {
    METRICS_SECURE: 'true',
    METRICS_CERT_PATH: sandbox.plane.workspace.directory,
    ENABLE_HTTP2: 'true',
  }
  const { urls, namespace } = await sandbox.operate(widgets({ reconcile() {} }), { settings })
  const [scraper, stranger] = await Promise.all([account(namespace, 'scraper'), account(namespace, 'stranger')])
  const metadata = { name: `${namespace}-metrics` }
  await sandbox.kube.create(ClusterRole, { metadata, rules: [{ nonResourceURLs: ['/metrics'], verbs: ['get'] }] })
  await sandbox.kube.create(ClusterRoleBinding, {
    metadata,
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', ...metadata },
    subjects: [{ kind: 'ServiceAccount', namespace, name: 'scraper' }],
  })
  const ca = sandbox.plane.tls.cert
  const get = async (token, url = urls.metrics, tls = { ca }) => {
    const headers = token ? { authorization: `Bearer ${token}` } : {}
    const { statusCode, body } = await request(`${url}/metrics`, {
      headers,
      dispatcher: new Agent({ connect: tls, pipelining: 0 }),
    })
    return [statusCode, (await body.text()).includes('ebbtide_leader')]
  }
  expect([await get(), await get('junk'), await get(stranger)]).toEqual([
    [401, false],
    [401, false],
    [403, false],
  ])
  await expect.poll(() => get(scraper)).toEqual([200, true])

  const session = connect(urls.metrics, { ca })
  const [headers] = await once(
    session.request({ ':path': '/metrics', authorization: `Bearer ${scraper}` }).resume(),
    'response',
  )
  session.destroy()
  expect(headers[':status']).toBe(200)

  const selfSigned = await sandbox.operate(widgets({ reconcile() {} }), { settings: { METRICS_SECURE: 'true' } })
  expect(await get(scraper, selfSigned.urls.metrics, { rejectUnauthorized: false })).toEqual([200, true])
})
