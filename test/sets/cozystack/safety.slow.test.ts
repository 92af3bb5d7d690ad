import { ConfigMap, Namespace, Node, PersistentVolumeClaim, Pod, ResourceQuota, Secret } from 'ebbtide/kinds'
import { describe, expect, test } from 'vitest'
import { Certificate } from '../../../functions/cozystack/api/cert-manager.ts'
import { HelmRelease } from '../../../functions/cozystack/api/flux.ts'
import { Gateway, HTTPRoute, TLSRoute } from '../../../functions/cozystack/api/gateway-api.ts'
import { GPUClass, GPUDevice } from '../../../functions/cozystack/api/gpu.ts'
import { TenantGateway } from '../../../functions/cozystack/api/tenant-gateway.ts'
import { parentOf } from '../../../functions/cozystack/api/tenant-tree.ts'
import { Workload, WorkloadMonitor } from '../../../functions/cozystack/api/workloads.ts'
import cozystack from '../../../functions/cozystack/index.ts'
import { crdsOf } from '../../../runtime/manifests/crd.ts'
import { selectedBy } from '../../../runtime/testing/installation.ts'
import { fakeCrd } from '../../support/fake-crd.ts'
import { gate } from '../../support/sandbox.ts'
import { useCluster } from './cluster.ts'
import { gpuClass, node } from './gpu/objects.ts'
import { encoded, GATEWAY, monitor, pod, release, route } from './objects.ts'

const { add, get, names, namespace, operate, patch, sandbox, setStatus, warnings, ...cluster } = useCluster()

describe('a hostname', () => {
  const SHOP = 'shop.example.org'
  const WILDCARD = { certMode: 'existingSecret', wildcardSecretRef: { name: 'star' } }

  /** A gateway, and two tenants under it. By name, the rival comes first. */
  async function gateway(home, spec = {}) {
    const [shop, rival] = [`tenant-${home}shop`, `tenant-${home}aaa`]
    for (const name of [home, shop, rival]) await namespace(name, { [GATEWAY]: home })
    const operator = await operate('tenant-gateway')
    await add(TenantGateway, { metadata: { namespace: home, name: 'main' }, spec: { apex: 'example.org', ...spec } })
    const listeners = async () => {
      await operator.settled('60s')
      return (await get(Gateway, home, 'main')).spec.listeners
    }
    const admittedTo = async (hostname) =>
      (await listeners()).find((each) => each.hostname === hostname)?.allowedRoutes.namespaces.selector.matchLabels[
        'kubernetes.io/metadata.name'
      ]
    return { ...operator, shop, rival, listeners, admittedTo }
  }
  const routeCondition = async (ns, name, kind = HTTPRoute) =>
    (await get(kind, ns, name)).status?.parents[0]?.conditions[0]

  test.each([
    ['plain', {}],
    ['wild', WILDCARD],
  ])('stays with its first claim, though an older route is given it: %s', async (home, spec) => {
    const { shop, rival, admittedTo, settled, expectRest } = await gateway(home, spec)
    await add(HTTPRoute, route(rival, 'web', ['other.example.org'], home))
    await add(HTTPRoute, route(shop, 'web', [SHOP], home))
    await settled()
    await patch(HTTPRoute, rival, 'web', { spec: { hostnames: [SHOP] } })
    expect([await admittedTo(SHOP), (await routeCondition(rival, 'web')).reason]).toEqual([shop, 'HostnameConflict'])
    await expectRest('tenant-gateway', `${home}/main`)
    await cluster.delete(HTTPRoute, shop, 'web')
    await settled()
    expect((await routeCondition(rival, 'web'))?.status).not.toBe('False')
    await add(HTTPRoute, route(shop, 'web', [SHOP], home))
    expect(await admittedTo(SHOP)).toBe(rival)
    expect(await names(Certificate, home)).toHaveLength(spec.certMode ? 0 : 1)
  })

  test('whose route names the wildcard listener keeps a rival off that listener, for as long as it asks', async () => {
    const { shop, rival, listeners, admittedTo, settled, expectRest } = await gateway('named', WILDCARD)
    const barred = async () =>
      (await listeners()).find(({ name }) => name === 'https').allowedRoutes.namespaces.selector.matchExpressions
    const own = route(shop, 'web', [SHOP], 'named')
    own.spec.parentRefs[0].sectionName = 'https'
    await add(HTTPRoute, own)
    await add(HTTPRoute, route(rival, 'own', ['other.example.org'], 'named'))
    await settled()
    await add(HTTPRoute, route(rival, 'web', [SHOP], 'named'))
    expect(await barred()).toEqual([{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: [rival] }])
    expect([await admittedTo(SHOP), await admittedTo('other.example.org')]).toEqual([undefined, rival])
    expect((await routeCondition(rival, 'web')).message).toContain('kept off the listener for *.example.org')
    await expectRest('tenant-gateway', 'named/main')
    await cluster.delete(HTTPRoute, rival, 'web')
    expect([await barred(), await admittedTo('other.example.org')]).toEqual([undefined, undefined])
  })

  test("gets its Certificate and its route's condition, though another's Certificate is refused", async () => {
    const { shop, rival, proxy } = await gateway('refused')
    const isRefused = ({ method, path, body }) =>
      method === 'POST' && path.includes('/certificates') && String(body).includes('aaa.example.org')
    proxy.intercept((call) => isRefused(call) && call.answer(403, 'not this one'))
    await add(HTTPRoute, route(rival, 'web', ['aaa.example.org'], 'refused'))
    await add(HTTPRoute, route(shop, 'web', [SHOP], 'refused'))
    await expect.poll(async () => (await routeCondition(shop, 'web'))?.reason).toBe('Accepted')
    expect(await names(Certificate, 'refused')).toEqual([expect.stringContaining('main-shop-')])
    await expect
      .poll(async () => (await get(TenantGateway, 'refused', 'main')).status.conditions[0].message)
      .toContain('not this one')
  })

  test('of a passthrough listener stays with a route that names no hostname', async () => {
    const { shop, rival, admittedTo } = await gateway('pass', { tlsPassthroughServices: ['api'] })
    expect(await admittedTo('api.example.org')).toBeUndefined()
    // Only the earlier version takes a route without hostnames. The set reads it as v1.
    await add(
      { ...TLSRoute, apiVersion: 'gateway.networking.k8s.io/v1alpha2' },
      route(shop, 'api', undefined, 'pass', 'TLSRoute'),
    )
    expect(await admittedTo('api.example.org')).toBe(shop)
    await add(TLSRoute, route(rival, 'api', ['api.example.org'], 'pass', 'TLSRoute'))
    expect([await admittedTo('api.example.org'), (await routeCondition(rival, 'api', TLSRoute)).reason]).toEqual([
      shop,
      'HostnameConflict',
    ])
  })

  test("is served beside another tenant's 64, which loses only its excess", async () => {
    const { shop, rival, listeners, admittedTo, expectRest } = await gateway('full')
    for (const part of [0, 1, 2, 3]) {
      const hostnames = Array.from({ length: 16 }, (_, index) => `h${part}-${index}.example.org`)
      await add(HTTPRoute, route(rival, `many-${part}`, hostnames, 'full'))
    }
    expect(await listeners()).toHaveLength(64)
    await add(HTTPRoute, route(shop, 'web', [SHOP], 'full'))
    expect([await admittedTo(SHOP), (await listeners()).length]).toEqual([shop, 64])
    expect((await routeCondition(rival, 'many-0')).reason).toBe('Accepted')
    expect(await routeCondition(rival, 'many-3')).toMatchObject({
      reason: 'TooManyListeners',
      message: expect.stringMatching(/for h3-8.example.org, h3-9.example.org$/),
    })
    await expectRest('tenant-gateway', 'full/main')
  })
})

test('the wildcard key leaves with the gateway, also while its source is missing', async () => {
  const [first, second, attached] = [await namespace('key-a'), await namespace('key-b'), await namespace('key-c')]
  const type = 'kubernetes.io/tls'
  const data = encoded({ 'tls.crt': 'certificate', 'tls.key': 'key' })
  await add(Secret, { metadata: { namespace: 'tenant-root', name: 'star' }, type, data })
  const values = encoded({ 'values.yaml': '_cluster: { wildcard-secret-name: star }' })
  await add(Secret, { metadata: { namespace: 'cozy-system', name: 'cozystack-values' }, data: values })
  const { settled } = await operate('tenant-gateway,wildcard-secret')
  for (const [ns, attachedNamespaces] of [
    [first, [attached]],
    [second, []],
  ]) {
    await add(TenantGateway, {
      metadata: { namespace: ns, name: 'main' },
      spec: { apex: 'example.org', attachedNamespaces },
    })
  }
  const keys = async () => {
    await settled()
    return Promise.all([first, second].map((ns) => names(Secret, ns)))
  }
  const attachedTo = async () => (await get(Namespace, undefined, attached)).metadata.labels[GATEWAY]
  expect([await keys(), await attachedTo()]).toEqual([[['star'], ['star']], first])
  await cluster.delete(TenantGateway, first, 'main')
  expect([await keys(), await attachedTo()]).toEqual([[[], ['star']], undefined])
  await cluster.delete(Secret, 'tenant-root', 'star')
  expect(await keys()).toEqual([[], ['star']])
  await cluster.delete(TenantGateway, second, 'main')
  expect(await keys()).toEqual([[], []])
})

describe('a budget', () => {
  const QUOTAS = 'tenant-quota,tenant-quota-pool'
  const ALLOCATED = 'tenant-quota-allocated'
  async function tenant(ns, hard) {
    await namespace(ns)
    await add(HelmRelease, release(parentOf(ns), `tenant-${ns.split('-').at(-1)}`, 'Tenant'))
    if (hard) await add(ResourceQuota, { metadata: { namespace: ns, name: 'tenant-quota' }, spec: { hard } })
  }
  /** Waits until the API server enforces these amounts. */
  async function enforced(all) {
    for (const [ns, hard] of Object.entries(all)) {
      await expect.poll(async () => (await get(ResourceQuota, ns, ALLOCATED))?.status?.hard).toEqual(hard)
    }
  }
  const isAdmitted = (kind, object) =>
    add(kind, object).then(
      () => true,
      (error) => (/exceeded quota/.test(error.message) ? false : Promise.reject(error)),
    )
  const runs = (ns, cpu, name = 'p') => isAdmitted(Pod, pod(ns, name, {}, { cpu }))
  /** A Pod is refused until the quota controller has counted each quota of its namespace. */
  const use = (ns, cpu) => expect.poll(() => runs(ns, cpu)).toBe(true)

  test('holds through a child that omits the resource, spells it otherwise, or exceeds its parent', async () => {
    await tenant('tenant-q', { cpu: '2' })
    await tenant('tenant-q-pods', { pods: '100' })
    await tenant('tenant-q-pods-a')
    await tenant('tenant-q-alias', { 'requests.cpu': '100' })
    await tenant('tenant-r', { cpu: '2' })
    await tenant('tenant-r-big', { cpu: '1000' })
    await tenant('tenant-r-big-a')
    const { expectRest } = await operate(QUOTAS)
    const two = { cpu: '2' }
    const wanted = {
      'tenant-q-pods': { ...two, pods: '100' },
      'tenant-q-pods-a': { ...two, pods: '100' },
      'tenant-q-alias': two,
      'tenant-r-big': two,
      'tenant-r-big-a': two,
    }
    await enforced(wanted)
    for (const ns of Object.keys(wanted)) await expect.poll(() => runs(ns, '50')).toBe(false)
    await use('tenant-r-big-a', '1500m')
    await enforced({ 'tenant-r-big': { cpu: '500m' } })
    await expectRest('tenant-quota-pool', 'tenant-r')
  })

  test('cannot be spent again through a child that is given it afterwards', async () => {
    await tenant('tenant-s', { cpu: '4' })
    await use('tenant-s', '3')
    await tenant('tenant-s-again', { cpu: '4' })
    const { trigger } = await operate(QUOTAS)
    await enforced({ 'tenant-s-again': { cpu: '1' } })
    await cluster.delete(Pod, 'tenant-s', 'p')
    await enforced({ 'tenant-s-again': { cpu: '4' } })
    trigger('tenant-quota')
    await expect.poll(() => names(ResourceQuota, 'tenant-s-again')).toEqual(['tenant-quota'])
  })

  test("holds for a pool's members together, before any of their quotas is lowered", async () => {
    const hard = { cpu: '4', 'requests.storage': '10Gi', configmaps: '100' }
    const members = ['a', 'b', 'c', 'd'].map((name) => `tenant-t-${name}`)
    await tenant('tenant-t', hard)
    for (const ns of members) await tenant(ns)
    const { proxy } = await operate(QUOTAS)
    await expect
      .poll(() => Promise.all(members.map(async (ns) => (await get(ResourceQuota, ns, ALLOCATED))?.status?.used?.cpu)))
      .toEqual(members.map(() => '0'))
    for (const ns of members)
      await expect.poll(() => isAdmitted(ConfigMap, { metadata: { namespace: ns, name: 'small' } })).toBe(true)
    proxy.intercept((call) => call.method === 'PATCH' && /resourcequotas/.test(call.path) && call.answer(403, 'held'))
    const count = async (attempts) => (await Promise.all(attempts)).filter(Boolean).length
    expect(await count(members.map((ns) => runs(ns, '3')))).toBe(1)
    expect(await count(members.map((ns) => runs(ns, '500m', 'half')))).toBe(2)
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '4Gi' } } }
    const claim = (ns) => isAdmitted(PersistentVolumeClaim, { metadata: { namespace: ns, name: 'data' }, spec })
    expect(await count(members.map(claim))).toBe(2)
  })

  test('is not overshot while a rise that was allowed is still on its way', async () => {
    await tenant('tenant-u', { cpu: '4' })
    for (const ns of ['tenant-u-a', 'tenant-u-b']) await tenant(ns)
    const { proxy } = await operate(QUOTAS)
    await enforced({ 'tenant-u-a': { cpu: '4' }, 'tenant-u-b': { cpu: '4' } })
    await use('tenant-u-a', '1')
    await use('tenant-u-b', '1')
    await enforced({ 'tenant-u-a': { cpu: '3' }, 'tenant-u-b': { cpu: '3' } })
    const [stored, answered] = [gate(), gate()]
    proxy.once(
      ({ method, path }) => method !== 'GET' && path.includes('reservations'),
      (call) =>
        call.relay(async (chunk) => {
          stored.open()
          await answered.opened
          return chunk
        }),
    )
    const first = runs('tenant-u-a', '2', 'more')
    await stored.opened
    expect(await runs('tenant-u-b', '2', 'more')).toBe(false)
    answered.open()
    expect(await first).toBe(true)
  })
})

test.each(['a..b/c', 'a.-b/c', 'a-.b/c'])('the selector key %s is reported, and not tried again', async (key) => {
  const ns = await sandbox.namespace()
  const { settled } = await operate('workload-monitor')
  await add(WorkloadMonitor, monitor(ns, 'dots', { selector: { [key]: 'x' } }))
  await settled()
  expect(await warnings(ns, 'dots')).toMatchObject([{ reason: 'InvalidSelector' }])
})

describe('an invalid GPUDevice', () => {
  const GPUS = { ENABLE_GPU: 'true', GPU_ONLY: 'true' }
  const order = (ns, name, count) => ({
    metadata: { namespace: ns, name },
    spec: { className: gpuClass().metadata.name, count },
  })
  async function addNode(name, units) {
    const { status, ...host } = node(name, units)
    await sandbox.kube.create(Node, host)
    await setStatus(Node, undefined, name, status)
  }

  test('is refused by our definition, and under a laxer one stops no other order and keeps what it holds', async () => {
    const [bad, good] = [await namespace('tenant-bad'), await namespace('tenant-good')]
    await sandbox.apply(...crdsOf(selectedBy(cozystack, GPUS)).filter(({ spec }) => spec.group.startsWith('gpu.')))
    await expect(sandbox.kube.create(GPUDevice, order(bad, 'huge', 2 ** 31))).rejects.toThrow('spec.count')
    await sandbox.apply(fakeCrd(GPUDevice))
    await expect.poll(() => sandbox.kube.create(GPUDevice, order(bad, 'huge', 2 ** 31))).toBeDefined()
    await sandbox.kube.create(GPUDevice, order(bad, 'odd', 1))
    await setStatus(GPUDevice, bad, 'odd', { phase: 'Migrating', nodeName: 'n' })
    await sandbox.kube.create(GPUClass, gpuClass())
    await addNode('n', 2)
    for (const name of ['first', 'second']) await sandbox.kube.create(GPUDevice, order(good, name, 1))
    await operate('gpu-binder', GPUS)
    const phases = async () =>
      (await sandbox.kube.list(GPUDevice, { namespace: good })).map(({ status }) => status?.phase)
    await expect.poll(phases).toEqual(['Bound', 'Pending'])
    await expect.poll(() => names(Workload, bad)).toEqual(['gpu-odd'])
    expect(await warnings(bad, 'huge')).toMatchObject([{ reason: 'InvalidObject' }])

    // Now its size is unknown too, which closes its own node and no other.
    await patch(GPUDevice, bad, 'odd', { spec: { count: 'many' } })
    await cluster.delete(GPUDevice, good, 'second')
    await cluster.delete(GPUDevice, good, 'first')
    await addNode('spare', 8)
    await sandbox.kube.create(GPUDevice, order(good, 'third', 1))
    await expect.poll(async () => (await get(GPUDevice, good, 'third')).status?.nodeName).toBe('spare')
    await expect.poll(() => names(Workload, good)).toEqual(['gpu-third'])
    expect(await names(Workload, bad)).toEqual(['gpu-odd'])
  })
})
