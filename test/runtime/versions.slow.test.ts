import { functionSet, reconciler, validator } from 'ebbtide'
import { ConfigMap, CustomResourceDefinition, PodTemplate, Secret } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import { expect, onTestFinished, test } from 'vitest'
import { crdsOf } from '../../runtime/manifests/crd.ts'
import { Database, DatabaseV1, database, databaseVersions } from '../fixtures/sets/databases.ts'
import { ebbtide, startProgram, temporaryDirectory } from '../support/cli.ts'
import { findHelm, findKubectl } from '../support/helm.ts'
import { condition, useSandbox } from '../support/sandbox.ts'

const sandbox = useSandbox()
const CRD = { name: 'databases.db.example.com' }
const MODULE = 'test/fixtures/sets/databases.ts'
const at = (name) => ({ namespace: 'default', name })
const crd = () => sandbox.kube.get(CustomResourceDefinition, CRD)

async function release(members, settings = {}) {
  const logs = []
  const onLog = (line) => logs.push(JSON.parse(line))
  const operator = await sandbox.run(functionSet('databases', members), {
    settings: { LOG_LEVEL: 'info', ...settings },
    onLog,
  })
  onTestFinished(() => operator.stop())
  await operator.settled()
  return { ...operator, logs }
}

function removeAfterwards() {
  onTestFinished(async () => {
    // With no bridge to convert them, the objects could not be deleted.
    await sandbox.kube.patch(CustomResourceDefinition, CRD, { spec: { conversion: null } })
    await sandbox.kube.delete(CustomResourceDefinition, CRD)
    await waitFor('the CRD to go', async () => !(await crd()), '1m')
  })
}

async function kubectl(...args) {
  const flags = [`--kubeconfig=${sandbox.kubeconfig}`, `--cache-dir=${sandbox.kubeconfig}.cache`]
  return startProgram(await findKubectl(), [...flags, ...args]).done
}

test('an upgrade adds a version, moves the stored objects to it, and retires the first', {
  timeout: 180_000,
}, async () => {
  removeAfterwards()
  const { kube } = sandbox
  const reconcile = async ({ metadata: { name }, spec }, c) => {
    await c.apply(ConfigMap, { metadata: { name }, data: { storage: spec.size } })
    for (const child of ['once', 'patched']) await c.apply(ConfigMap, { metadata: { name: `${name}-${child}` } })
    return c.ready({ address: `${name}.db` })
  }
  const first = await release({ database: reconciler(DatabaseV1, { owns: [ConfigMap], reconcile }) })
  for (const name of ['a', 'b'])
    await kube.apply(DatabaseV1, { metadata: at(name), spec: { engine: 'pg', size: '5Gi' } })
  await first.settled()
  const child = await kube.get(ConfigMap, at('a'))
  await first.stop()

  const second = await release({ database, convert: databaseVersions({ deprecated: 'use v2' }, DatabaseV1) })
  expect(await kube.get(Database, at('a'))).toMatchObject({
    metadata: { generation: 1 },
    spec: { server: { engine: 'pg' }, storage: '5Gi' },
    status: { host: 'a.db', conditions: [{ status: 'True' }] },
  })
  expect(await kubectl('get', 'databases.v1.db.example.com')).toMatchObject({ code: 0, stderr: 'Warning: use v2\n' })
  await kube.patch(Database, at('a'), { spec: { backup: { keep: 7 } } })
  await second.settled()
  expect((await crd()).status.storedVersions).toEqual(['v1'])
  await second.stop()

  // Neither the migration nor the retiring may depend on what a validator thinks of an old object.
  const strict = validator(Database, { validate: (_, c) => c.deny('no') })
  const third = await release({ database, strict, convert: databaseVersions({ served: false }) })
  await waitFor('the migration', async () => String((await crd()).status.storedVersions) === 'v2', '1m')
  await expect(kube.get(DatabaseV1, at('a'))).rejects.toThrow('db.example.com/v1')
  await third.stop()

  // With no conversion left, an object that was still stored as v1 could not be read.
  const fourth = await release({ database })
  const a = await kube.get(Database, at('a'))
  expect([a.spec, a.metadata.annotations]).toEqual([
    { server: { engine: 'pg' }, storage: '5Gi', backup: { keep: 7 } },
    undefined,
  ])
  await kube.apply(Database, { metadata: at('b'), spec: { server: { engine: 'pg' }, storage: '9Gi' } })
  await fourth.settled()
  expect(condition(await kube.get(Database, at('b')))).toMatchObject({ status: 'True', observedGeneration: 2 })
  expect((await kube.get(ConfigMap, at('a'))).metadata.uid).toBe(child.metadata.uid)
  const owners = (await kube.list(ConfigMap, at())).flatMap(({ metadata }) => metadata.ownerReferences ?? [])
  expect(owners.map(({ apiVersion }) => apiVersion)).toEqual(Array(6).fill('db.example.com/v2'))
})

test('after going back to the release of one version, its objects can still be applied', {
  timeout: 120_000,
}, async () => {
  removeAfterwards()
  const apply = (size) => sandbox.kube.apply(DatabaseV1, { metadata: at('back'), spec: { engine: 'pg', size } })
  const next = await release({ database, convert: databaseVersions({}, DatabaseV1) })
  await apply('1Gi')
  await next.settled()
  await next.stop()
  await release({ database: reconciler(DatabaseV1, { reconcile: (_, c) => c.ready() }) })
  expect((await apply('2Gi')).spec.size).toBe('2Gi')
})

test('a child in another namespace is still kept, and removed, once its kind has a new version', {
  timeout: 120_000,
}, async () => {
  removeAfterwards()
  const { kube } = sandbox
  const replica = { namespace: await sandbox.namespace(), name: 'replica' }
  const replicating = (kind) =>
    reconciler(kind, {
      owns: [kind],
      async reconcile({ metadata, spec }, c) {
        if (metadata.name === 'main') await c.apply(kind, { metadata: replica, spec })
        return c.ready()
      },
    })
  const first = await release({ database: replicating(DatabaseV1) })
  await kube.create(DatabaseV1, { metadata: at('main'), spec: { engine: 'pg' } })
  await first.settled()
  const { uid } = (await kube.get(DatabaseV1, replica)).metadata
  await first.stop()

  const second = await release({ database: replicating(Database), convert: databaseVersions() })
  const [witness] = await kube.list(PodTemplate, at())
  expect([(await kube.get(Database, replica)).metadata.uid, witness.metadata.ownerReferences[0].apiVersion]).toEqual([
    uid,
    Database.apiVersion,
  ])
  await kube.delete(Database, at('main'))
  await second.settled()
  expect(await kube.list(Database)).toEqual([])
})

test.each([
  ['v1', DatabaseV1],
  ['v2', Database],
])('stored as %s, a client of either version loses nothing', { timeout: 120_000 }, async (version, storage) => {
  removeAfterwards()
  const { kube } = sandbox
  const operator = await release({ database, convert: databaseVersions({}, storage) })
  const metadata = at(`in-${version}`)
  const specOf = async (kind) => {
    await operator.settled()
    return (await kube.get(kind, metadata)).spec
  }
  const applyAs = async (manager, kind, spec) => {
    const file = await sandbox.write(
      'object.json',
      JSON.stringify({ apiVersion: kind.apiVersion, kind: kind.kind, metadata, spec }),
    )
    expect(
      await kubectl('apply', '--server-side', '--force-conflicts', `--field-manager=${manager}`, '-f', file),
    ).toMatchObject({ code: 0 })
  }
  await applyAs('old', DatabaseV1, { engine: 'pg', size: '5Gi' })
  const users = [{ name: 'ann', role: 'admin' }]
  await applyAs('new', Database, { users, backup: { schedule: '@daily', keep: 7 } })

  await kube.patch(DatabaseV1, metadata, { spec: { users: [{ name: 'bo' }, { name: 'ann' }] } })
  await applyAs('old', DatabaseV1, { engine: 'mysql' })
  expect(await specOf(Database)).toEqual({
    server: { engine: 'mysql' },
    storage: '1Gi',
    users: [{ name: 'bo' }, ...users],
    backup: { schedule: '@daily', keep: 7 },
  })
  await applyAs('new', Database, { backup: { keep: 7 } })
  expect((await specOf(Database)).backup).toEqual({ keep: 7 })

  const big = '{"spec":{"extra":{"id":9007199254740993}}}'
  await kubectl('patch', 'databases.v1.db.example.com', metadata.name, '--type=merge', '-p', big)
  const { stdout } = await kubectl(
    'get',
    '--raw',
    `/apis/db.example.com/v2/namespaces/default/databases/${metadata.name}`,
  )
  expect(stdout).toContain('9007199254740993')
})

test('the CRD trusts each certificate that the bridge turns to, and only the bridge that it names', {
  timeout: 120_000,
}, async () => {
  removeAfterwards()
  const { kube } = sandbox
  const members = { convert: databaseVersions() }
  await release(members, { WEBHOOK_CERT_ROTATION: '4s', POD_NAMESPACE: 'rotating' })
  await kube.create(DatabaseV1, { metadata: at('c'), spec: { engine: 'pg' } })
  const other = await sandbox.install(functionSet('databases', members), {
    settings: { POD_NAMESPACE: 'other' },
    crds: [],
  })
  await sandbox.start(['bridge', MODULE], { ...other.bridge, WEBHOOK_HOSTS: 'localhost', K_SINK: 'http://127.0.0.1:1' })
  const bundles = new Set()
  await waitFor(
    'three bundles',
    async () => {
      bundles.add((await crd()).spec.conversion.webhook.clientConfig.caBundle)
      return bundles.size > 3
    },
    '1m',
  )
  const { data } = await kube.get(Secret, { namespace: 'other', name: 'databases-webhook' })
  expect(bundles).not.toContain(data['ca.crt'])
  expect((await kube.get(DatabaseV1, at('c'))).spec.engine).toBe('pg')
})

test('a bridge turns ready though its kind cannot be listed, as the API server calls only one that is', {
  timeout: 120_000,
}, async () => {
  removeAfterwards()
  await sandbox.apply(...crdsOf(functionSet('databases', { v: validator(DatabaseV1, { validate() {} }) })))
  await sandbox.kube.create(DatabaseV1, { metadata: at('d'), spec: { engine: 'pg' } })
  const { bridge } = await sandbox.install(functionSet('databases', { database, convert: databaseVersions() }))
  const { urls } = await sandbox.start(['bridge', MODULE], {
    ...bridge,
    WEBHOOK_HOSTS: '',
    K_SINK: 'http://127.0.0.1:1',
  })
  await expect.poll(async () => (await fetch(`${urls.health}/readyz`)).text()).toMatch(/^ok/)
  await expect.poll(async () => (await crd()).spec.conversion.webhook.clientConfig.caBundle).toBeDefined()

  // The bundle must not keep a release without conversions from being applied.
  await expect
    .poll(async () => (await crd()).metadata.managedFields.map(({ manager }) => manager))
    .not.toContain('databases/bridge')
  const [whole] = crdsOf(functionSet('databases', { convert: databaseVersions() }))
  await sandbox.apply({ ...whole, spec: { ...whole.spec, conversion: undefined } })
  expect((await crd()).spec.conversion).toEqual({ strategy: 'None' })
})

test('a chart has the CRD of the plain manifests, and an upgrade keeps the CA bundle', {
  timeout: 120_000,
}, async () => {
  removeAfterwards()
  const directory = await temporaryDirectory()
  const flags = ['manifests', MODULE, '--image', 'db:1', '--mode', 'deployment']
  expect(await ebbtide([...flags, '--chart', directory])).toMatchObject({ code: 0 })
  const env = { KUBECONFIG: sandbox.kubeconfig, HOME: await temporaryDirectory() }
  const helm = async (...args) =>
    expect(
      await startProgram(await findHelm(), ['upgrade', '--install', 'db', directory, '-n', 'db', ...args], { env })
        .done,
    ).toMatchObject({ code: 0 })
  await helm('--create-namespace')
  const { items } = JSON.parse((await ebbtide([...flags, '--namespace', 'db', '--json'])).stdout)
  const { spec } = items.find(({ kind }) => kind === 'CustomResourceDefinition')
  expect((await crd()).spec).toMatchObject(spec)
  const { service } = spec.conversion.webhook.clientConfig
  expect(
    items.find(({ kind, metadata }) => kind === 'Service' && metadata.name === service.name).spec.ports,
  ).toContainEqual(expect.objectContaining({ port: service.port }))
  const conversion = { webhook: { clientConfig: { caBundle: btoa(sandbox.plane.tls.cert) } } }
  await sandbox.kube.patch(CustomResourceDefinition, CRD, { spec: { conversion } })
  await helm('--set', 'bridge.replicas=3')
  expect((await crd()).spec.conversion).toMatchObject(conversion)
})
