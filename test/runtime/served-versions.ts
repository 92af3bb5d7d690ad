import { functionSet, kind, reconciler, resource } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { fakeCrd, serving } from '../support/fake-crd.ts'

const routeKind = (name) => kind()('routes.example.com/v1', name, { fallbackVersions: ['v1beta1', 'v1alpha2'] })

export function servedVersionTests(sandbox) {
  test('a kind is read, watched and written in the first version that is served, as that changes', async () => {
    const Route = routeKind('Route')
    const follow = reconciler(ConfigMap, {
      reads: [Route.awaited()],
      writes: { status: [Route], patch: [Route] },
      async reconcile({ metadata }, c) {
        const [listed] = await c.list(Route)
        const route = listed && (await c.get(Route, listed.metadata.name))
        if (!route || metadata.name !== 'key') return
        const patched = await c.patch(route, { metadata: { labels: { seen: route.spec.host } } })
        await c.saveStatus(patched, { versions: [listed.apiVersion, route.apiVersion], host: route.spec.host })
      },
    })
    const { at, urls, settled, explain, namespace } = await sandbox.operate(functionSet('routes', { follow }))
    const { kube } = sandbox
    const readiness = async () => (await fetch(`${urls.health}/readyz`)).text()
    await kube.create(ConfigMap, { metadata: at('key') })
    await expect.poll(readiness).toContain('Route is not installed')
    await expect
      .poll(() => JSON.stringify(explain('follow', `${namespace}/key`)))
      .toContain('routes.example.com/v1/Route or routes.example.com/v1beta1/Route or')

    await sandbox.apply(serving(fakeCrd(Route), 'v1alpha2'))
    await kube.create(Route, { metadata: at('r'), spec: { host: 'first' } })
    const status = async () => (await kube.get(Route, at('r'))).status
    for (const served of [['v1alpha2'], ['v1alpha2', 'v1'], ['v1beta1'], ['v1']]) {
      const crd = serving(serving(fakeCrd(Route), 'v1alpha2', 'v1beta1'), ...served)
      await sandbox.apply(crd)
      const version = `routes.example.com/${served.at(-1)}`
      await expect.poll(status, { timeout: 30_000 }).toMatchObject({ versions: [version, version] })
      const host = served.join('-')
      await kube.patch(Route, at('r'), { spec: { host } })
      await expect.poll(status, { timeout: 30_000 }).toMatchObject({ host })
      await settled()
      expect((await fetch(`${urls.health}/readyz`)).status).toBe(200)
    }
  })

  test('a kind in a fallback version gives keys, takes a finalizer, and is applied and pruned as a child', async () => {
    const [Listener, Backend] = [routeKind('Listener'), routeKind('Backend')]
    await sandbox.apply(...[Listener, Backend].map((each) => serving(fakeCrd(each), 'v1alpha2')))
    const keep = reconciler(Listener, {
      owns: [Backend],
      async reconcile({ spec }, c) {
        await c.apply(Backend, { metadata: { name: spec.backend }, spec: { port: 443 } }, { adopt: true })
        return c.done({ prune: true, status: { backend: spec.backend } })
      },
      finalize() {},
    })
    const { at, namespace } = await sandbox.operate(functionSet('listeners', { keep }))
    const { kube } = sandbox
    const backends = async () =>
      (await kube.list(Backend, { namespace })).map(({ metadata, spec }) => [metadata.name, spec])
    await kube.create(Backend, { metadata: at('a'), spec: { stale: true } })
    await kube.create(Listener, { metadata: at('l'), spec: { backend: 'a' } })
    await expect.poll(backends).toEqual([['a', { port: 443 }]])
    await kube.patch(Listener, at('l'), { spec: { backend: 'b' } })
    await expect.poll(backends).toEqual([['b', { port: 443 }]])
    await expect.poll(() => kube.get(Listener, at('l'))).toMatchObject({ status: { backend: 'b' } })
    expect(await kube.delete(Listener, at('l'))).toBe('lingers')
    await expect.poll(() => kube.get(Listener, at('l'))).toBeUndefined()
  })

  test('neither the leader nor a standby is ready while no version of an awaited kind is served', async () => {
    const Gate = routeKind('Gate')
    const set = functionSet('gates', { open: reconciler(Gate.awaited(), { reconcile() {} }) })
    const options = { namespace: await sandbox.namespace(), settings: { LEADER_ELECT: 'true', WATCH_TIMEOUT: '2s' } }
    const replicas = [await sandbox.operate(set, options), await sandbox.operate(set, options)]
    const readiness = () => Promise.all(replicas.map(async ({ urls }) => (await fetch(`${urls.health}/readyz`)).text()))
    const missing = expect.stringContaining('Gate is not installed')
    await expect.poll(readiness).toEqual([missing, missing])
    await sandbox.apply(serving(fakeCrd(Gate), 'v1alpha2'))
    await expect.poll(readiness, { timeout: 30_000 }).toEqual(['ok\n', 'ok\n'])
  })

  test("fallbackVersions takes only versions, of another project's kind", () => {
    expect(() => kind()('a.example.com/v1', 'A', { fallbackVersions: ['a.example.com/v2'] })).toThrow('not a version')
    expect(() => resource('a.example.com/v1', 'A', { fallbackVersions: ['v2'] })).toThrow('crd: false')
  })
}
