import { functionSet, reconciler, routes } from 'ebbtide'
import { Secret } from 'ebbtide/kinds'
import { describe, expect, test } from 'vitest'
import { tokenFor } from '../../../runtime/sandbox/install.ts'
import { makeThing, operate, sandbox, Thing } from './sandbox.ts'

async function serving(options, settings = undefined) {
  const runs = []
  const thing = reconciler(Thing, { reconcile: ({ metadata }) => void runs.push(metadata.name) })
  const api = routes({
    reads: [Thing, Secret],
    mount(app) {
      app.use((c, next) => next().then(() => c.header('x-seen', 'yes')))
      app.get('/things', async (c) => c.json((await c.var.ebbtide.list(Thing)).map(({ metadata }) => metadata.name)))
      app.post('/things/:namespace/:name', (c) =>
        c.var.ebbtide.enqueue('thing', c.req.param()).then(() => c.body(null, 202)),
      )
      app.post('/echo', async (c) => c.text(await c.req.text()))
      app.get('/hangs', () => new Promise(() => {}))
      app.get('/fails', () => Promise.reject(new Error('the database is at 10.0.0.7')))
    },
    ...options,
  })
  return { runs, ...(await operate(functionSet('routed', { thing, api }), { settings })) }
}

describe('routes', () => {
  test('read the cluster and enqueue keys, through app.request() and on the listener', async () => {
    const { app, namespace, settled, runs, urls } = await serving()
    await makeThing(namespace, 'a')
    await settled()
    const answer = await app.request('/api/things')
    expect([await answer.json(), answer.headers.get('x-seen')]).toEqual([['a'], 'yes'])
    expect((await fetch(`${urls.events}/api/things/${namespace}/a`, { method: 'POST' })).status).toBe(202)
    await settled()
    expect(runs).toEqual(['a', 'a'])
  })

  test('take only the tokens of the allowed senders, unless they say otherwise', async () => {
    const namespace = await sandbox.namespace()
    await sandbox.apply(
      ...['friend', 'stranger'].map((name) => ({
        apiVersion: 'v1',
        kind: 'ServiceAccount',
        metadata: { namespace, name },
      })),
    )
    const { app } = await serving({}, { ALLOW_SENDERS: `api=${namespace}/friend,thing=${namespace}/stranger` })
    const as = async (name) => {
      const headers = name && {
        authorization: `Bearer ${await tokenFor(sandbox.kube, { namespace, name }, 'ebbtide.dev/routed')}`,
      }
      return (await app.request('/api/things', { headers })).status
    }
    expect([await as(undefined), await as('stranger'), await as('friend')]).toEqual([401, 403, 200])
  })

  test('a public one must say how it authenticates, and a check that gives no `true` lets nobody in', async () => {
    expect(() => routes({ public: true, mount() {} })).toThrow('say how these routes authenticate')
    const { app } = await serving({ public: true, authenticate: (c) => JSON.parse(c.req.query('gives')) })
    const statusFor = async (gives) => (await app.request(`/api/things?gives=${gives}`)).status
    expect(await Promise.all(['true', 'false', 'null', '1', '{'].map(statusFor))).toEqual([200, 401, 401, 401, 503])
  })

  test('a failure or a hang tells the caller nothing, and a body past the limit is refused', async () => {
    const { app, logs } = await serving({ timeout: '200ms' })
    for (const path of ['/api/fails', '/api/hangs']) {
      const answer = await app.request(path)
      expect([answer.status, await answer.text()]).toEqual([
        503,
        "the request failed: the cause is in the operator's log\n",
      ])
    }
    expect(logs.filter(({ msg }) => msg === 'the route failed').map(({ error }) => error)).toEqual([
      'the database is at 10.0.0.7',
      'the run did not finish within 200ms',
    ])
    expect((await app.request('/api/echo', { method: 'POST', body: 'x'.repeat(2 ** 20 + 1) })).status).toBe(413)
  })
})
