import { chmod, mkdir, readFile, writeFile } from 'node:fs/promises'
import { delimiter } from 'node:path'
import { matchesSelector, Quantity, resource } from 'ebbtide'
import { ConfigMap, Namespace, Pod } from 'ebbtide/kinds'
import { fixedClock } from 'ebbtide/testing'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import { z } from 'zod'
import { KubeClient } from '../../runtime/kube/client.ts'
import { findCluster } from '../../runtime/kube/cluster.ts'
import { dryRunning } from '../../runtime/kube/dry-run.ts'
import { formatRequirements, toRequirements } from '../../runtime/kube/selector.ts'
import { connect } from '../../runtime/kube/transport.ts'
import { warningLogger } from '../../runtime/kube/warnings.ts'
import { crdOf } from '../../runtime/manifests/crd.ts'
import { loadDocument } from '../../runtime/state/document.ts'
import { systemClock } from '../../runtime/util/clock.ts'
import { temporaryDirectory } from '../support/cli.ts'
import { faultProxy } from '../support/proxy.ts'
import { useSandbox } from '../support/sandbox.ts'

const sandbox = useSandbox({ controllers: false })

async function clientFor(options, onWarning) {
  const cluster = await findCluster({ env: {}, clock: systemClock, ...options })
  const connection = connect(cluster, { clock: systemClock, timeoutMs: 30_000, userAgent: 'test', onWarning })
  onTestFinished(connection.close)
  const kube = new KubeClient(connection.send, 'test')
  const review = {
    method: 'POST',
    path: '/apis/authentication.k8s.io/v1/selfsubjectreviews',
    headers: { 'content-type': 'application/json' },
    body: '{}',
  }
  return { cluster, kube, whoAmI: async () => (await kube.request('ask who we are', review)).status.userInfo }
}

describe('credentials', () => {
  test("a pod's token is read again after a refusal, and after a minute", async () => {
    const directory = await temporaryDirectory()
    const files = { token: 'stale', namespace: 'home\n', 'ca.crt': sandbox.plane.tls.cert }
    await Promise.all(Object.entries(files).map(([name, content]) => writeFile(`${directory}/${name}`, content)))
    const clock = fixedClock()
    const env = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: new URL(sandbox.plane.url).port }
    const { cluster, whoAmI } = await clientFor({ env, clock, serviceAccountDirectory: directory })
    await expect(whoAmI()).rejects.toThrow('401')
    await writeFile(`${directory}/token`, sandbox.plane.adminToken)
    expect([(await whoAmI()).username, cluster.namespace]).toEqual(['admin', 'home'])
    await writeFile(`${directory}/token`, 'renewed')
    clock.advance('1m')
    expect((await cluster.credentials()).headers.authorization).toBe('Bearer renewed')
  })

  test('kubeconfigs merge, with paths relative to each, an exec plug-in, and impersonation', async () => {
    const directory = await temporaryDirectory()
    await mkdir(`${directory}/users`)
    const credential = {
      apiVersion: 'client.authentication.k8s.io/v1',
      kind: 'ExecCredential',
      status: { token: sandbox.plane.adminToken, expirationTimestamp: '2999-01-01T00:00:00Z' },
    }
    await writeFile(
      `${directory}/users/login`,
      `#!/bin/sh\necho >> ${directory}/logins\necho '${JSON.stringify(credential)}'\n`,
    )
    await chmod(`${directory}/users/login`, 0o755)
    await writeFile(`${directory}/ca.crt`, sandbox.plane.tls.cert)
    await writeFile(
      `${directory}/config`,
      `current-context: x\ncontexts:\n- {name: x, context: {cluster: c, user: u}}\nclusters:\n- {name: c, cluster: {server: "${sandbox.plane.url}", certificate-authority: ca.crt}}\n`,
    )
    await writeFile(
      `${directory}/users/config`,
      'current-context: other\nusers:\n- {name: u, user: {exec: {command: ./login}, as: jo, as-groups: [a, b]}}\n',
    )
    const { whoAmI } = await clientFor({
      kubeconfig: ['config', 'absent', 'users/config'].map((name) => `${directory}/${name}`).join(delimiter),
    })
    await whoAmI()
    expect(await whoAmI()).toEqual({ username: 'jo', groups: ['a', 'b', 'system:authenticated'] })
    expect(await readFile(`${directory}/logins`, 'utf8')).toBe('\n')
  })

  test("a kubeconfig's extra fields are impersonated too, under keys that need escaping", async () => {
    const path = `${await temporaryDirectory()}/config`
    const extra = { scopes: ['view', 'edit'], 'example.org/Team(1)': ['blue'] }
    const user = { token: sandbox.plane.adminToken, as: 'jo', 'as-user-extra': extra }
    const cluster = { server: sandbox.plane.url, 'certificate-authority-data': btoa(sandbox.plane.tls.cert) }
    const config = {
      'current-context': 'x',
      contexts: [{ name: 'x', context: { cluster: 'c', user: 'u' } }],
      clusters: [{ name: 'c', cluster }],
      users: [{ name: 'u', user }],
    }
    await writeFile(path, JSON.stringify(config))
    const { whoAmI } = await clientFor({ kubeconfig: path })
    expect((await whoAmI()).extra).toEqual(extra)
  })

  test('a throttled request is sent again, and a dropped write is not', async () => {
    const proxy = await faultProxy(sandbox)
    const { kube } = await clientFor({
      kubeconfig: (await proxy.through({ KUBECONFIG: sandbox.kubeconfig })).KUBECONFIG,
    })
    const namespace = await sandbox.namespace()
    void proxy.once(
      () => true,
      (call) => call.answer(429, 'slow down', { 'retry-after': '1' }),
    )
    await kube.create(ConfigMap, { metadata: { namespace, name: 'a' } })
    void proxy.once(
      () => true,
      ({ response }) => response.destroy(),
    )
    await expect(kube.create(ConfigMap, { metadata: { namespace, name: 'b' } })).rejects.toThrow(
      'could not reach the API server',
    )
    expect(proxy.calls).toHaveLength(3)
  })
})

test("each of the API server's warnings is logged once", async () => {
  const logged = []
  const log = { warn: ({ warning }) => logged.push(warning) }
  const { kube } = await clientFor({ kubeconfig: sandbox.kubeconfig }, warningLogger(log))
  const metadata = { namespace: await sandbox.namespace(), generateName: 'typo-' }
  await kube.create(ConfigMap, { metadata, dat: {}, 'a, b': 1 })
  await kube.create(ConfigMap, { metadata, dat: {} })
  expect(logged.sort()).toEqual(['unknown field "a, b"', 'unknown field "dat"'])
})

test('text that was cut inside a character is applied as it is created', async () => {
  const namespace = await sandbox.namespace()
  const data = { cut: 'a😀'.slice(0, 2), tail: `\\${'😀'.slice(1)}`, whole: '😀', spelled: '\\ud83d' }
  const created = await sandbox.kube.create(ConfigMap, { metadata: { namespace, name: 'created' }, data })
  const applied = await sandbox.kube.apply(ConfigMap, { metadata: { namespace, name: 'applied' }, data })
  expect(applied.data).toEqual(created.data)
})

test('a dry run tells an object named status from a status subresource', async () => {
  const before = []
  const kube = new KubeClient(
    dryRunning(sandbox.kube.send, (change) => before.push(change.before.kind)),
    'test',
  )
  const namespace = await sandbox.namespace()
  await sandbox.kube.create(Namespace, { metadata: { name: 'apps' } })
  const { metadata } = await sandbox.kube.create(ConfigMap, { metadata: { namespace: 'apps', name: 'status' } })
  await kube.patch(ConfigMap, metadata, { data: { a: 'b' } })
  await kube.patch(Namespace, { name: namespace }, {}, 'status')
  expect(before).toEqual(['ConfigMap', 'Namespace'])
})

describe('the API server agrees with', () => {
  test('our label selectors', async () => {
    const namespace = await sandbox.namespace()
    const [key, value] = [fc.constantFrom('a', 'b.io/c', 'constructor'), fc.constantFrom('', 'x', 'in')]
    const labelSets = fc.sample(fc.dictionary(key, value, { noNullPrototype: true }), 12)
    await Promise.all(
      labelSets.map((labels, index) =>
        sandbox.kube.create(ConfigMap, { metadata: { namespace, name: `m${index}`, labels } }),
      ),
    )
    const expression = fc.oneof(
      fc.record({ key, operator: fc.constantFrom('In', 'NotIn'), values: fc.uniqueArray(value, { minLength: 1 }) }),
      fc.record({ key, operator: fc.constantFrom('Exists', 'DoesNotExist') }),
    )
    const agrees = fc.asyncProperty(fc.array(expression, { maxLength: 3 }), async (matchExpressions) => {
      const labelSelector = formatRequirements(toRequirements({ matchExpressions }))
      const theirs = (await sandbox.kube.list(ConfigMap, { namespace, labelSelector, pageSize: 5 })).map(
        ({ metadata }) => metadata.name,
      )
      for (const form of [{ matchExpressions }, labelSelector]) {
        expect(labelSets.flatMap((labels, index) => (matchesSelector(form, labels) ? `m${index}` : [])).sort()).toEqual(
          theirs,
        )
      }
    })
    await fc.assert(agrees, { numRuns: 60 })
  })

  test('our quantities', async () => {
    const suffix = fc.constantFrom('', 'n', 'u', 'm', 'k', 'M', 'G', 'Ki', 'Mi', 'Gi')
    const texts = fc.sample(
      fc
        .tuple(
          fc.oneof(fc.nat(5000), fc.constantFrom(1000, 1024, 2048)),
          fc.constantFrom('', '.5', '.125', '.001'),
          suffix,
        )
        .map((parts) => parts.join('')),
      200,
    )
    // An emptyDir's size limit is stored in canonical form, and is not rounded to thousandths as resources are.
    const volumes = texts.map((sizeLimit, index) => ({ name: `v${index}`, emptyDir: { sizeLimit } }))
    const { spec } = await sandbox.kube.create(Pod, {
      metadata: { namespace: 'default', name: 'q' },
      spec: { volumes, containers: [{ name: 'c', image: 'i' }] },
    })
    const theirs = spec.volumes.map(({ emptyDir }) => emptyDir.sizeLimit)
    expect(texts.map((text, index) => Quantity.parse(text).compare(Quantity.parse(theirs[index])))).toEqual(
      texts.map(() => 0),
    )
    // It leaves some spellings as they were typed, so ours is compared where it chose one itself.
    const respelled = texts.flatMap((text, index) => (text === theirs[index] ? [] : [[text, theirs[index]]]))
    expect(respelled.length).toBeGreaterThan(50)
    expect(respelled.map(([text]) => [text, String(Quantity.parse(text))])).toEqual(respelled)
  })

  test('our CustomResourceDefinitions: defaults, rules, list keys, columns and subresources', async () => {
    const port = z.object({ name: z.string(), number: z.union([z.int(), z.string()]) })
    const Pool = resource('example.test/v1', 'Pool', {
      shortNames: ['pl'],
      scale: { spec: '.spec.size', status: '.status.size' },
      columns: [{ name: 'Size', jsonPath: '.spec.size', type: 'integer' }],
      spec: z
        .object({
          size: z.int32().positive().default(2),
          limit: z.int().default(5),
          tier: z.enum(['a', 'b']).optional(),
          note: z.string().nullish(),
          host: z
            .string()
            .regex(/^[a-z.]+$/)
            .startsWith('www')
            .optional(),
          owner: z.email().optional(),
          peer: z.hostname().optional(),
          since: z.iso.datetime().optional(),
          ports: z
            .array(port)
            .meta({ listKeys: ['name'] })
            .optional(),
          tags: z.record(z.string(), z.boolean()).optional(),
          free: z.looseObject({}).optional(),
          tuning: z.object({ level: z.number().lt(1).default(0.5) }).prefault({}),
        })
        .meta({ rules: [{ rule: 'self.size <= self.limit', message: 'size is over the limit' }] }),
      status: z.object({ size: z.int() }),
    })
    await sandbox.apply(crdOf(Pool, Pool.definition))
    const metadata = { namespace: 'default', name: 'p' }
    expect((await sandbox.kube.create(Pool, { metadata, spec: {} })).spec).toEqual({
      size: 2,
      limit: 5,
      tuning: { level: 0.5 },
    })
    const refusals = [
      [{ size: 0 }, 'greater than 0'],
      [{ size: 6 }, 'size is over the limit'],
      [{ tier: 'c' }, 'supported values'],
      [{ host: 'example.org' }, 'spec.host'],
      [{ owner: 'nobody' }, 'spec.owner'],
      [{ since: 'today' }, 'spec.since'],
      [{ tags: { a: 'yes' } }, 'boolean'],
      [{ tuning: { level: 1 } }, 'less than 1'],
      [
        {
          ports: [
            { name: 'a', number: 1 },
            { name: 'a', number: 2 },
          ],
        },
        'Duplicate',
      ],
    ]
    for (const [spec, cause] of refusals)
      await expect(sandbox.kube.patch(Pool, metadata, { spec })).rejects.toThrow(cause)
    const valid = {
      peer: 'my-svc',
      host: 'www.example.org',
      free: { any: [1] },
      ports: [
        { name: 'a', number: 1 },
        { name: 'b', number: 'http' },
      ],
    }
    expect((await sandbox.kube.patch(Pool, metadata, { spec: valid, status: { size: 9 } })).status).toBeUndefined()
    await sandbox.kube.patch(Pool, metadata, { spec: { replicas: 4 } }, 'scale')
    expect((await sandbox.kube.get(Pool, metadata)).spec).toMatchObject({ ...valid, size: 4 })
    expect((await sandbox.kube.apply(Pool, { metadata, spec: { note: null } })).spec.note).toBeNull()
    const accept = 'application/json;as=Table;g=meta.k8s.io;v=v1'
    const table = await sandbox.kube.request('list', {
      method: 'GET',
      path: '/apis/example.test/v1/pools',
      headers: { accept },
    })
    expect(table.rows[0].cells).toEqual(['p', 4])
  })
})

describe('a state document', () => {
  const TEXT = { version: 1, entry: z.string() }
  const placed = async () => ({ namespace: await sandbox.namespace(), name: 'set.doc' })
  const entries = (count, fill) => Array.from({ length: count }, (_, index) => [`key-${index}`, fill.repeat(40_000)])
  const read = async (place, format = TEXT) => new Map(await loadDocument(sandbox.kube, place, format))
  async function write(kube, place, all, format = TEXT) {
    const document = await loadDocument(kube, place, format)
    for (const [key, value] of all) document.set(key, value)
    await document.save()
  }

  test('is split before it nears the size limit, writes only the parts that changed, and refuses a stale writer', async () => {
    const place = await placed()
    await write(sandbox.kube, place, entries(60, 'a'))
    const versions = async () =>
      (await sandbox.kube.list(ConfigMap, place)).map(({ metadata }) => metadata.resourceVersion)
    const [before, stale] = [await versions(), await loadDocument(sandbox.kube, place, TEXT)]
    await write(sandbox.kube, place, [['key-7', 'changed']])
    expect((await versions()).filter((version) => !before.includes(version))).toHaveLength(1)
    await expect(
      write(sandbox.kube, await placed(), [['a', new Date()]], { version: 1, entry: z.date() }),
    ).rejects.toThrow('invalid as JSON')
    await expect(stale.set('key-7', 'too late').save()).rejects.toMatchObject({ status: 409 })
    expect(await read(place)).toEqual(new Map([...entries(60, 'a'), ['key-7', 'changed']]))
  })

  test('loses nothing when its writer crashes at any step of a split', async () => {
    const [old, grown] = [entries(12, 'a'), entries(40, 'b')]
    for (let allowed = 0, hasCrashed = true; hasCrashed; allowed++) {
      const place = await placed()
      await write(sandbox.kube, place, old)
      let writes = 0
      const crashing = new KubeClient(
        (request) =>
          request.method !== 'GET' && writes++ >= allowed
            ? Promise.reject(new Error('crash'))
            : sandbox.kube.send(request),
        'test',
      )
      hasCrashed = await write(crashing, place, grown).then(
        () => false,
        () => true,
      )
      const found = await read(place)
      expect(old.filter(([key]) => !/^(a+|b+)$/.test(found.get(key) ?? '')).map(([key]) => key)).toEqual([])
      await write(sandbox.kube, place, grown)
      expect(await read(place)).toEqual(new Map(grown))
      expect(hasCrashed || allowed > 5).toBe(true)
    }
  })

  test('opens its stored layout, migrates earlier versions, and leaves a later one untouched', async () => {
    const place = await placed()
    const part = '{"layout":1,"version":1,"split":false,"entries":[["a","41"],["b","junk"]]}'
    await sandbox.kube.create(ConfigMap, {
      metadata: { ...place, labels: { 'ebbtide.dev/document': place.name } },
      data: { 'part.json': part },
    })
    const NUMBERS = { version: 2, entry: z.int(), migrate: (entry) => Number(entry) }
    const document = await loadDocument(sandbox.kube, place, NUMBERS)
    expect([[...document], document.damage]).toEqual([[['a', 41]], [expect.stringContaining('the entry b')]])
    await document.save()
    await expect(read(place)).rejects.toThrow('written by a later release')
  })

  test('that is damaged loses only that part, says so, and heals when saved', async () => {
    const place = await placed()
    await write(sandbox.kube, place, entries(16, 'a'))
    for (const name of [place.name, `${place.name}.0`])
      await sandbox.kube.patch(ConfigMap, { ...place, name }, { data: { 'part.json': '{"lay' } })
    const document = await loadDocument(sandbox.kube, place, TEXT)
    expect([document.size > 0 && document.size < 16, document.damage.length]).toEqual([true, 2])
    await document.save()
    expect((await loadDocument(sandbox.kube, place, TEXT)).damage).toEqual([])
    expect(await read(place)).toEqual(new Map(document))
  })
})
