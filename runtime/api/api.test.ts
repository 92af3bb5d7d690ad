import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { logLevelOf, logSettings } from '../host/settings/logging.ts'
import { queueSettings } from '../host/settings/queue.ts'
import { duration, functionSet, gauge, reconciler, resource, schedule, setCondition, settings, text } from '../index.ts'
import { ConfigMap, Deployment, Node, Secret } from '../kinds.ts'
import { crdOf } from '../manifests/crd.ts'
import { rbacOf } from '../manifests/rbac.ts'
import { describeSet } from './describe.ts'
import { SettingValues } from './setting-values.ts'

const Site = resource('example.test/v1', 'Site', { spec: z.object({}) })
const idle = { reconcile() {} }

describe('settings', () => {
  const group = settings({
    wait: { name: 'WAIT', schema: duration, default: '4s' },
    key: { name: 'KEY', schema: text.integer.optional(), secret: true },
  })
  const wait = (sources) => new SettingValues(sources).of(group).wait

  test('come from the flag, else the variable, else the file, else the default; an empty variable is unset', () => {
    const [flags, env, file] = ['1s', '2s', '3s'].map((WAIT) => ({ WAIT }))
    expect([wait({ flags, env, file }), wait({ env, file }), wait({ env: { WAIT: '' }, file }), wait({})]).toEqual([
      1000, 2000, 3000, 4000,
    ])
  })

  test('that are bad are named with their origin and the accepted form, and a secret is not shown', () => {
    expect(() => wait({ file: { WAIT: 'soon' } })).toThrow(
      'WAIT has the bad value "soon" from the config file: expected a duration',
    )
    expect(() => wait({ env: { KEY: 'hunter2' } })).toThrow(
      'the setting KEY has the bad value from the environment: expected a whole number',
    )
  })

  test.each([
    [{ MAX_CONCURRENT_RECONCILES: '0' }, 'at least 1'],
    [{ BASE_DELAY: '-1s', MAX_DELAY: '-2s', BUCKET_SIZE: '0' }, 'base-delay must not be negative'],
    [{ MAX_DELAY: '-2s', BUCKET_SIZE: '0' }, 'max-delay must not be negative'],
    [{ BASE_DELAY: '2s', MAX_DELAY: '1s', BUCKET_SIZE: '0' }, 'max-delay must not be below'],
    [{ BUCKET_SIZE: '0', QPS: '0' }, 'bucket-size must be above 0'],
    [{ QPS: '-1' }, 'qps must be above 0'],
    [{ BUCKET_SIZE: '9' }, 'bucket-size must not be below'],
    [{ BASE_DELAY: '0s', MAX_DELAY: '0s', BUCKET_SIZE: '10' }, undefined],
  ])('of the queue, given %j, report %s', (given, fault) => {
    const env = Object.fromEntries(
      Object.entries(given).map(([name, value]) => [name.startsWith('MAX_CON') ? name : `RATE_LIMITER_${name}`, value]),
    )
    const check = () => new SettingValues({ env }).of(queueSettings)
    if (fault) expect(check).toThrow(fault)
    else expect(check()).toMatchObject({ baseDelayMs: 0, maxDelayMs: 0, bucketSize: 10, perSecond: 10 })
  })

  test.each([
    [{}, 'info'],
    [{ LOG_LEVEL: 'WARN', ZAP_DEVEL: 'true' }, 'warn'],
    [{ ZAP_DEVEL: 'true' }, 'debug'],
    [{ V: '4', LOG_LEVEL: 'error' }, 'debug'],
    [{ V: '5', ZAP_LOG_LEVEL: 'error' }, 'error'],
  ])('of logs, given %j, mean %s', (env, level) => {
    expect(logLevelOf(new SettingValues({ env }).of(logSettings))).toBe(level)
  })
})

test.each([
  [() => functionSet('My_Set', {}), 'lower-case'],
  [() => functionSet('s', { f: () => {} }), 'must be made by reconciler()'],
  [
    () =>
      functionSet('s', {
        a: reconciler(Site, { owns: [Secret], ...idle }),
        b: reconciler(Site, { owns: [Secret], ...idle }),
      }),
    'both own',
  ],
  [() => resource('example/v1', 'Site', { spec: z.object({}) }), 'a domain with a dot'],
  [() => gauge('sites', 'Sites', ['no-dashes']), 'not a valid label name'],
  [
    () => describeSet(functionSet('s', { f: schedule('daily', { run() {} }) }), new SettingValues({})),
    'the schedule of f is "daily"',
  ],
  [
    () => describeSet(functionSet('s', { f: reconciler(Site, { timeout: '1h', ...idle }) }), new SettingValues({})),
    'at most 540s',
  ],
])('a mistaken declaration is refused: %#', (declare, cause) => {
  expect(declare).toThrow(cause)
})

const Tree = z.object({
  get children() {
    return z.array(Tree)
  },
})

test.each([
  [z.object({ when: z.date() }), 'Site.spec.when: JSON has no dates'],
  [z.object({ list: z.array(z.object({ pair: z.tuple([z.int(), z.string()]) })) }), 'Site.spec.list[].pair'],
  [
    z.object({ map: z.record(z.string(), z.union([z.boolean(), z.string()])) }),
    'Site.spec.map.*: a value must have one type',
  ],
  [
    z.object({
      shape: z.discriminatedUnion('type', [z.object({ type: z.literal('a') }), z.object({ type: z.literal('b') })]),
    }),
    'Site.spec.shape',
  ],
  [z.object({ tier: z.enum(['a']).nullable() }), 'Site.spec.tier: the API server never takes null'],
  [z.object({ tree: Tree }), 'Site.spec.tree.children[]: it refers to itself'],
  [z.object({ name: z.string().regex(/^(?!kube-)/) }), 'Site.spec.name: the pattern'],
  [z.object({ name: z.string().regex(/^a$/i) }), 'Site.spec.name: a pattern cannot have flags'],
  [
    z.object({ ports: z.array(z.object({ name: z.string().optional() })).meta({ listKeys: ['name'] }) }),
    'Site.spec.ports: the list key "name"',
  ],
  [z.object({ a: z.int() }).catchall(z.string()), 'Site.spec: an object has either'],
])('a schema that Kubernetes cannot express is refused with its path: %#', (spec, cause) => {
  const kind = resource('example.test/v1', 'Site', { spec })
  expect(() => crdOf(kind, kind.definition)).toThrow(cause)
})

test('a status field that must be null is refused, as null is stored as absent', () => {
  const kind = resource('example.test/v1', 'Site', {
    spec: z.object({}),
    status: z.object({ last: z.object({ error: z.string().nullable() }) }),
  })
  expect(() => crdOf(kind, kind.definition)).toThrow('Site.status.last.error')
})

describe('rights', () => {
  const set = functionSet('s', {
    f: reconciler(Site, {
      owns: [Deployment],
      reads: [Secret.wakes('never'), Node],
      writes: { create: [ConfigMap] },
      ...idle,
    }),
  })
  const rules = (manifests, name) =>
    Object.fromEntries(
      manifests
        .filter((each) => each.rules && each.metadata.name.endsWith(name))
        .flatMap((each) => each.rules.map(({ resources, verbs }) => [resources[0], verbs.join(' ')])),
    )

  test('are those that the declarations call for, and the bridge can write none of the kinds it watches', () => {
    const manifests = rbacOf(set, { installation: 's', namespace: 'home' }, {})
    expect(rules(manifests, 'functions')).toEqual({
      sites: 'get list patch',
      'sites/status': 'patch',
      podtemplates: 'get create delete',
      'sites/finalizers': 'update',
      deployments: 'get list create patch delete',
      secrets: 'get list',
      nodes: 'get list',
      configmaps: 'create',
      events: 'get create patch',
    })
    expect(rules(manifests, 'bridge')).toEqual({
      sites: 'list watch',
      deployments: 'list watch',
      nodes: 'list watch',
      leases: 'get patch',
    })
  })

  test('are all namespaced when one namespace is watched', () => {
    const manifests = rbacOf(
      set,
      { installation: 's', namespace: 'home', watchNamespace: 'apps' },
      { authentication: true },
    )
    expect(new Set(manifests.map(({ kind }) => kind))).toEqual(new Set(['ServiceAccount', 'Role', 'RoleBinding']))
  })
})

test("a condition's transition time moves only when its status flips", () => {
  const set = (list, status, reason, seconds) =>
    setCondition(list, { type: 'Ready', status, reason }, new Date(seconds * 1000))
  const same = set(set([], false, 'One', 1), false, 'Two', 2)
  expect([same, set(same, true, 'Three', 3)]).toMatchObject([
    [{ reason: 'Two', lastTransitionTime: '1970-01-01T00:00:01Z' }],
    [{ status: 'True', lastTransitionTime: '1970-01-01T00:00:03Z' }],
  ])
})
