/* What ModelMesh must not hand out, overwrite or stop under default settings. */
import { mapConcurrently } from 'ebbtide'
import { ConfigMap, Deployment, Namespace, PersistentVolumeClaim, Secret, Service } from 'ebbtide/kinds'
import { fixedClock } from 'ebbtide/testing'
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { ClusterServingRuntime, ServiceMonitor, ServingRuntime } from '../../../functions/modelmesh/api/index.ts'
import { MANAGED } from '../../../functions/modelmesh/api/names.ts'
import { LAST_VALID, LAST_VALID_KEY } from '../../../functions/modelmesh/config/read.ts'
import { fakeCrd } from '../../support/fake-crd.ts'
import { faultProxy } from '../../support/proxy.ts'
import { gate, useSandbox } from '../../support/sandbox.ts'
import { namesOf } from './cases.ts'
import { startEtcd } from './etcd.ts'
import { runtimeSpec, SERVICE } from './fixtures.ts'
import { crd, EAGER, inNamespace, keyPair, operate, prepare } from './harness.ts'

const sandbox = useSandbox({ controllers: false })
const ETCD_SECRET = 'model-serving-etcd'
const ROOT = { userid: 'root', password: 'made-up-central' }

beforeAll(async () => {
  sandbox.etcd = await startEtcd(sandbox.plane.workspace)
  const kinds = ['predictors', 'servingruntimes', 'clusterservingruntimes', 'inferenceservices']
  await sandbox.apply(...kinds.map(crd), fakeCrd(ServiceMonitor, {}))
})

const everywhere = (home, settings = {}, options = {}) =>
  operate(sandbox, home, { ...options, settings: { WATCH_NAMESPACE: '', ...settings } })
const label = (name, value) =>
  sandbox.kube.patch(Namespace, { name }, { metadata: { labels: { 'modelmesh-enabled': value } } })

async function tenant(metadata = {}) {
  const name = await sandbox.namespace({ labels: { 'modelmesh-enabled': 'true' }, ...metadata })
  const here = inNamespace(sandbox, metadata.name ?? name)
  onTestFinished(() => label(here.namespace, null))
  await here.runtime('kiln')
  return here
}

const connectionIn = async (here, name = ETCD_SECRET) => {
  const secret = await here.get(Secret, name)
  return secret && JSON.parse(atob(secret.data.etcd_connection))
}

/** What an earlier release left in a namespace. */
const leaveCopy = (here, connection) =>
  sandbox.kube.create(Secret, {
    metadata: { ...here.at(ETCD_SECRET), labels: MANAGED },
    stringData: { etcd_connection: JSON.stringify(connection) },
  })

describe('on an etcd with authentication', () => {
  const guarded = {}
  const as = async ({ userid: name, password }, path, body) => {
    const { token } = await guarded.etcd.post('auth/authenticate', { name, password })
    return guarded.etcd.post(path, body, { authorization: token })
  }
  const put = (login, key) => as(login, 'kv/put', { key: btoa(key), value: btoa('{}') })
  const users = async () => (await as(ROOT, 'auth/user/list', {})).users

  beforeAll(async () => {
    const [server, client] = await Promise.all([keyPair('127.0.0.1'), keyPair('root')])
    const etcd = await startEtcd(sandbox.plane.workspace, { server, client })
    Object.assign(guarded, { etcd, server, client })
    await etcd.post('auth/user/add', { name: 'root', password: ROOT.password })
    await etcd.post('auth/user/add', { name: 'reader', password: 'made-up-reader' })
    await etcd.post('auth/role/add', { name: 'root' })
    await etcd.post('auth/user/grant', { user: 'root', role: 'root' })
    await etcd.post('auth/enable', {})
  })

  async function homeWith(members = {}) {
    const home = inNamespace(sandbox, await sandbox.namespace())
    const central = { endpoints: guarded.etcd.url, root_prefix: home.namespace, ...ROOT, ...members }
    await home.secret(ETCD_SECRET, { etcd_connection: JSON.stringify(central) })
    return { ...home, central }
  }

  test('a namespace gets a login for its own prefix alone, in place of the central one that it had', async () => {
    const [home, shop, shopping] = [
      await homeWith(),
      await tenant({ name: 'shop' }),
      await tenant({ name: 'shopping' }),
    ]
    await leaveCopy(shop, { ...home.central, root_prefix: `${home.namespace}/mm_ns/shop` })
    const operator = await everywhere(home)
    await operator.settled()
    const [own, other] = [await connectionIn(shop), await connectionIn(shopping)]
    expect(JSON.stringify([own, other, operator.logs])).not.toContain(ROOT.password)
    expect(JSON.stringify(operator.logs)).not.toContain(own.password)
    expect(own.root_prefix).toBe(`${home.namespace}/mm_ns/shop`)

    await put(own, `${own.root_prefix}/mm/${SERVICE}/instances/a`)
    for (const key of [`${other.root_prefix}/mm/x`, `${home.namespace}/mm/x`, '/registry/secrets']) {
      await expect(put(own, key)).rejects.toThrow('permission denied')
      await expect(as(own, 'kv/range', { key: btoa(key) })).rejects.toThrow('permission denied')
    }
    await expect(as(own, 'auth/user/list', {})).rejects.toThrow('permission denied')
  })

  test('the login outlasts a lost user and a renamed Secret, and goes with the namespace', async () => {
    const [home, here, leaving] = [await homeWith(), await tenant(), await tenant()]
    const clock = fixedClock()
    const operator = await everywhere(home, { MODEL_AUDIT_INTERVAL: '500ms' }, { clock })
    await operator.settled()
    const [own, left] = [await connectionIn(here), await connectionIn(leaving)]

    await as(ROOT, 'auth/user/delete', { name: own.userid })
    clock.advance('1m')
    await expect.poll(() => put(own, `${own.root_prefix}/a`)).toBeDefined()

    await home.secret('renamed', { etcd_connection: JSON.stringify(home.central) })
    await home.configure({ etcdSecretName: 'renamed' })
    await expect
      .poll(() => {
        // The runtimes' least interval is on that clock too.
        clock.advance('1s')
        return connectionIn(here)
      })
      .toBeUndefined()
    expect(await connectionIn(here, 'renamed')).toEqual(own)

    await label(here.namespace, 'false')
    await expect.poll(() => connectionIn(here, 'renamed')).toBeUndefined()
    expect(await users()).not.toContain(own.userid)

    // With its Secret gone first, as when a namespace is deleted, only the user itself is left to find.
    await leaving.secret('renamed', { etcd_connection: '{"userid":"root"}' })
    await label(leaving.namespace, 'false')
    await expect.poll(users).not.toContain(left.userid)
    expect(await users()).toEqual(expect.arrayContaining(['root', 'reader']))
  })

  test.each([
    ['may not manage users', () => ({ userid: 'reader', password: 'made-up-reader' }), 'permission denied'],
    [
      'is a client certificate that etcd insists on',
      ({ etcd, server, client }) => ({
        endpoints: etcd.secureUrl,
        certificate: server.cert,
        client_certificate: client.cert,
        client_key: client.key,
      }),
      'UNAVAILABLE',
    ],
  ])('where the central login %s, nothing is handed out and what runs keeps its Secret', async (_, members, cause) => {
    const [home, added, running] = [await homeWith(members(guarded)), await tenant(), await tenant()]
    const before = await leaveCopy(running, home.central)
    const operator = await everywhere(home)
    await operator.settled()
    expect(await added.get(Secret, ETCD_SECRET)).toBeUndefined()
    expect((await running.get(Secret, ETCD_SECRET)).data).toEqual(before.data)
    expect(await sandbox.events(added.namespace, 'kiln')).toMatchObject([
      { reason: 'EtcdSecretFailed', message: expect.stringContaining(cause) },
    ])
    expect(await running.deployment('kiln')).toBeDefined()

    // A login that the namespace then puts into that Secret makes it the namespace's.
    const stringData = {
      etcd_connection: JSON.stringify({ endpoints: guarded.etcd.url, userid: 'mine', password: 'p' }),
    }
    const theirs = await sandbox.kube.patch(Secret, before.metadata, { stringData })
    await label(running.namespace, 'false')
    await operator.settled()
    expect(await running.get(Secret, ETCD_SECRET)).toEqual(theirs)
  })

  test('the central login is handed out when that is asked for', async () => {
    const [home, here] = [await homeWith(), await tenant()]
    await (await everywhere(home, { SHARE_ETCD_LOGIN: 'true' })).settled()
    expect(await connectionIn(here)).toMatchObject(ROOT)
  })

  test("a namespace's own Secret is neither overwritten nor deleted, and its etcd is followed", async () => {
    const [home, here, broken] = [await homeWith(), await tenant(), await tenant()]
    const theirs = await here.secret(ETCD_SECRET, {
      etcd_connection: JSON.stringify({ endpoints: sandbox.etcd.url, root_prefix: 'theirs' }),
      'own.pem': 'made-up',
    })
    await broken.secret(ETCD_SECRET, { etcd_connection: '{' })
    const operator = await everywhere(home, EAGER)
    await sandbox.etcd.put(`theirs/mm/${SERVICE}/vmodels/mug`, '{}')
    await expect
      .poll(() => operator.logs.filter(({ msg }) => msg === 'ran').map(({ key }) => key))
      .toContain(`${here.namespace}/mug`)
    await here.remove(ServingRuntime, 'kiln')
    await label(here.namespace, 'false')
    await operator.settled()
    expect(await here.get(Secret, ETCD_SECRET)).toEqual(theirs)
  })
})

test("a ConfigMap, Service or monitor that only has the name of ModelMesh's is reported and left alone", async () => {
  const [home, taken, monitored] = [await prepare(sandbox), await tenant(), await tenant()]
  const theirs = [
    [ConfigMap, { metadata: taken.at('tc-config'), data: { mine: 'yes' } }],
    [Service, { metadata: taken.at(SERVICE), spec: { ports: [{ port: 80 }] } }],
    [ServiceMonitor, { metadata: monitored.at('modelmesh-metrics-monitor'), spec: { jobLabel: 'mine' } }],
  ]
  const before = await Promise.all(theirs.map(([kind, object]) => sandbox.kube.create(kind, object)))
  const operator = await everywhere(home)
  await operator.settled()
  const reasons = [taken.reasons('kiln'), taken.reasons(SERVICE), monitored.reasons('modelmesh-metrics-monitor')]
  expect(await Promise.all(reasons)).toEqual(Array(3).fill(['NameTaken']))

  await home.configure({ metrics: { enabled: false }, podPerRuntime: 5 })
  await label(taken.namespace, 'false')
  await operator.settled()
  expect(await Promise.all(theirs.map(([kind, { metadata }]) => sandbox.kube.get(kind, metadata)))).toEqual(before)
  expect(await monitored.deployment('kiln')).toBeDefined()
  expect(await home.reasons('model-serving-config')).toEqual(['UnknownConfigKey'])
})

test('a lost indent is refused by name, and what an earlier release made of it stays in force', async () => {
  const text = 'podsPerRuntime: 3\nscaleToZero: {enabled: false}\ntls:\nsecretName: mesh-tls\n'
  const home = await prepare(sandbox, { config: text })
  await sandbox.kube.create(ConfigMap, {
    metadata: { ...home.at(LAST_VALID), labels: MANAGED },
    data: { [LAST_VALID_KEY]: text },
  })
  await home.runtime('kiln')
  await (await operate(sandbox, home)).settled()
  expect((await home.deployment('kiln')).spec.replicas).toBe(3)
  expect(await sandbox.events(home.namespace, 'model-serving-config')).toMatchObject([
    { reason: 'InvalidConfig', message: expect.stringContaining('tls.secretName') },
  ])
})

describe('a list that is refused', () => {
  const refusing = (proxy, plural) =>
    proxy.intercept((call) => call.path.endsWith(`/${plural}`) && !call.isWatch && call.answer(403))

  test('of InferenceServices takes neither the replicas nor the claims of their runtime', async () => {
    const home = await prepare(sandbox, { config: { allowAnyPVC: true, scaleToZero: { gracePeriodSeconds: 0 } } })
    const spec = { accessModes: ['ReadOnlyMany'], resources: { requests: { storage: '1Gi' } } }
    await sandbox.kube.create(PersistentVolumeClaim, { metadata: home.at('shelf'), spec })
    await home.runtime('kiln')
    await home.inferenceService({
      name: 'pot',
      predictor: { model: { modelFormat: { name: 'clay' }, storageUri: 'pvc://shelf/pot' } },
    })
    const proxy = await faultProxy(sandbox)
    const operator = await operate(sandbox, home, { proxy })
    await operator.settled()
    const before = await home.deployment('kiln')
    expect([before.spec.replicas, namesOf(before.spec.template.spec.volumes)]).toEqual([
      2,
      expect.arrayContaining(['shelf']),
    ])

    refusing(proxy, 'inferenceservices')
    operator.trigger('runtimes', home.namespace)
    await expect.poll(() => home.reasons('kiln')).toEqual(['DemandUnknown'])
    await operator.settled()
    expect(await home.deployment('kiln')).toEqual(before)
  })

  test('of cluster runtimes takes nothing that their Pods mount', async () => {
    const [home, here] = [await prepare(sandbox), await tenant()]
    await here.remove(ServingRuntime, 'kiln')
    await sandbox.kube.create(ClusterServingRuntime, { metadata: { name: 'shared' }, spec: runtimeSpec() })
    onTestFinished(() => sandbox.kube.delete(ClusterServingRuntime, { name: 'shared' }))
    const proxy = await faultProxy(sandbox)
    const operator = await everywhere(home, {}, { proxy })
    await operator.settled()
    const kept = () =>
      Promise.all([
        here.get(ConfigMap, 'tc-config'),
        here.get(Secret, ETCD_SECRET),
        here.get(Deployment, `${SERVICE}-shared`),
      ])
    const before = await kept()
    expect(before).not.toContain(undefined)

    const allow = refusing(proxy, 'clusterservingruntimes')
    for (const name of ['etcd-secret', 'runtimes']) operator.trigger(name, here.namespace)
    await expect.poll(() => operator.explain('runtimes', here.namespace).failures).toBeGreaterThan(0)
    await expect.poll(() => operator.explain('etcd-secret', here.namespace).state).toBe('idle')
    expect(await kept()).toEqual(before)
    allow()
  })
})

test("a mesh that never answers holds up no other namespace's predictor", async () => {
  const [home, silent, sound] = [await prepare(sandbox), await tenant(), await tenant()]
  const { mesh } = home
  // One fake plays both meshes, since the config gives them one port.
  mesh.intercept = ({ request }) => (request.vModelId.startsWith('mug-') ? gate().opened : undefined)
  await home.configure({ inferenceServicePort: mesh.port })
  await Promise.all([silent.advertise(mesh), sound.advertise(mesh)])
  await mapConcurrently([...Array(64).keys()], 8, (index) => silent.predictor(`mug-${index}`))
  await everywhere(home)
  const unanswered = () => new Set(mesh.calls.map(({ request }) => request.vModelId)).size
  await expect.poll(unanswered).toBeGreaterThan(8)
  await sound.predictor('vase')
  await sound.reaches('vase', { activeModelState: 'Loaded' })
  // In order of arrival, it would have come after all of them.
  expect(unanswered()).toBeLessThan(64)
})
