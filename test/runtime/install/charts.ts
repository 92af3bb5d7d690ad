import { cp, mkdir, readdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { sets } from '../../../functions/index.ts'
import { ebbtide, ROOT, temporaryDirectory } from '../../support/cli.ts'
import { WIDGETS } from '../processes.ts'
import { attempt, chart, documentsIn, file, idOf, PROMETHEUS, printed, run } from './tools.ts'

const EVERYTHING = `${ROOT}test/fixtures/sets/serverless.ts`
const IMAGE = { image: { repository: 'registry.example.com:5000/set', tag: '1.10' } }

async function filesIn(directory) {
  const found = await readdir(directory, { recursive: true, withFileTypes: true })
  const paths = found.filter((each) => each.isFile()).map((each) => join(each.parentPath, each.name))
  const read = paths.map(async (path) => [path.slice(directory.length), await readFile(path, 'utf8')])
  return Object.fromEntries(await Promise.all(read))
}

async function written(set, ...flags) {
  const directory = await temporaryDirectory()
  await printed(set, '--chart', directory, ...flags)
  return directory
}

const template = async (directory, values, ...args) =>
  attempt('helm', 'template', 'any', directory, '--namespace=home', '-f', await file({ ...IMAGE, ...values }), ...args)

const byId = (text) => Object.fromEntries(documentsIn(text).map((each) => [idOf(each), each]))

/** Settings go to both as they are. Each other value comes with the flags that say the same. */
async function expectSame(set, directory, { settings = {}, ...values }, ...flags) {
  const [rendered, plain] = await Promise.all([
    template(directory, { settings, ...values }, '--api-versions=serving.knative.dev/v1'),
    printed(
      ...[set, '--image=registry.example.com:5000/set:1.10', '--namespace=home', '--skip-namespace'],
      ...['--config-file', await file(settings), ...flags],
    ),
  ])
  expect(rendered.code, rendered.stderr).toBe(0)
  expect(byId(rendered.stdout)).toEqual(byId(plain))
}

const TOLERATIONS = [{ key: 'dedicated', operator: 'Equal', value: 'no', effect: 'NoSchedule' }]
const AFFINITY = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: 'zone' }] } }
const DIGEST = `sha256:${'a'.repeat(64)}`

/** Values that every chart takes. */
const COMMON = {
  'the defaults': [{}],
  'Deployments in one namespace': [{ mode: 'deployment', settings: { WATCH_NAMESPACE: 'home' } }, '--mode=deployment'],
  'every common value': [
    {
      image: { repository: 'set', digest: DIGEST, pullPolicy: 'Always' },
      imagePullSecrets: [{ name: 'a' }, { name: 'b' }],
      clusterDomain: 'k8s.example',
      bridge: { replicas: 3, resources: { requests: { cpu: '2' }, limits: { memory: '1.5G' } } },
      functions: { replicas: 1, resources: { limits: { memory: null, cpu: '500m' } } },
      ...{ nodeSelector: { pool: '010' }, tolerations: TOLERATIONS, affinity: AFFINITY, priorityClassName: 'high' },
      monitoring: { serviceMonitor: true, readers: ['monitoring/prometheus', 'a/b.c'], labels: { release: 'on' } },
      skipCrds: true,
      settings: {
        ...{ CONTROLLER_INSTANCE: 'blue', WATCH_NAMESPACE: 'other', ALLOW_SENDERS: 'ops/a, ops/b,dev/c' },
        ...{ MAX_CONCURRENT_RECONCILES: 1_000_000, LOG_LEVEL: 'warn' },
      },
    },
    ...[
      `--image=set@${DIGEST}`,
      '--image-pull-policy=Always',
      '--image-pull-secrets=a,b',
      '--cluster-domain=k8s.example',
    ],
    ...['--bridge-replicas=3', '--bridge-resources=requests.cpu=2,limits.memory=1.5G'],
    ...['--functions-replicas=1', '--functions-resources=limits.memory=,limits.cpu=500m'],
    ...[
      '--node-selector=pool=010',
      `--tolerations=${JSON.stringify(TOLERATIONS)}`,
      `--affinity=${JSON.stringify(AFFINITY)}`,
    ],
    ...['--priority-class-name=high', '--service-monitor', '--metrics-readers=monitoring/prometheus,a/b.c'],
    ...['--monitoring-labels=release=on', '--skip-crds'],
  ],
  'open listeners, and an instance whose name needs a digest': [
    {
      monitoring: { serviceMonitor: true },
      settings: {
        METRICS_SECURE: false,
        ALLOW_UNAUTHENTICATED: true,
        CONTROLLER_INSTANCE: 'Blue_1',
        LEADER_ELECTION_ID: 'l',
      },
    },
    '--service-monitor',
  ],
}

describe.each(Object.keys(sets))('the chart of %s', (set) => {
  test('is not stale: run knative/generate.sh', async () => {
    expect(await filesIn(chart(set))).toEqual(await filesIn(await written(set)))
  })

  test('passes helm lint with the values in ci/', async () => {
    await run('helm', 'lint', '--strict', chart(set), '-f', `${chart(set)}/ci/required-values.yaml`)
  })

  test.each(Object.entries(COMMON))('gives the plain manifests for %s', async (_, [values, ...flags]) => {
    const settings = { ...(set === 'autoscaler' ? PROMETHEUS : {}), ...values.settings }
    await expectSame(set, chart(set), { ...values, settings }, ...flags)
  })
})

const autoscaler = (values, settings = {}) => ({ ...values, settings: { ...PROMETHEUS, ...settings } })
const HOSTILE = '"a": {{ fail "x" }} $(POD_IP) $$ #\\ <b>\n- c'

test.each([
  ['autoscaler', autoscaler({ trigger: 'pingsource' }), ['--trigger=pingsource']],
  ['autoscaler', autoscaler({ trigger: 'cronjob' }, { GLOBAL_OPT_INTERVAL: '120s' }), ['--trigger=cronjob']],
  [
    'autoscaler',
    autoscaler(
      { trigger: 'cronjob' },
      {
        GLOBAL_OPT_INTERVAL: '*/5 8-18 * * 1-5',
        GLOBAL_OPT_TIME_ZONE: 'Europe/Paris',
        GLOBAL_OPT_STARTING_DEADLINE: '90500ms',
      },
    ),
    ['--trigger=cronjob'],
  ],
  [
    'autoscaler',
    autoscaler({ monitoring: { alerts: true, dashboard: true, labels: { grafana_dashboard: 'team' } } }),
    ['--alerts', '--dashboard', '--monitoring-labels=grafana_dashboard=team'],
  ],
  [
    'autoscaler',
    autoscaler({ eventing: { sink: 'broker:default' } }, { ALLOW_SENDERS: 'alerts=m/a,variant=m/b,m/c' }),
    ['--event-sink=broker:default'],
  ],
  [
    'autoscaler',
    autoscaler({ eventing: { sink: 'http://sink.events' } }, { PROMETHEUS_SERVER_NAME: HOSTILE }),
    ['--event-sink=http://sink.events'],
  ],
  ['tortoise', { webhookPort: 10250 }, ['--webhook-port=10250']],
  ['cozystack', { settings: { ENABLE_GPU: true } }, []],
  ['cozystack', { settings: { ENABLE_GPU: true, GPU_ONLY: true, LEADER_ELECTION_ID: 'gpu' } }, []],
  ['modelmesh', { settings: { ENABLE_ISVC_WATCH: false, ENABLE_CSR_WATCH: true, ENABLE_SECRET_WATCH: 'false' } }, []],
])('the chart of %s gives the plain manifests for %j', (set, values, flags) =>
  expectSame(set, chart(set), values, ...flags),
)

test("an author's set gets a chart too, with its Triggers, routes and sources", async () => {
  const directory = await written(EVERYTHING)
  const instance = { CONTROLLER_INSTANCE: 'a-rather-long-name', ALLOW_SENDERS: 'ops/a' }
  for (const [broker, deadLetterSink, settings] of [
    ['default', 'ksvc:letters', {}],
    ['home/default', 'channel:letters', {}],
    ['events/default', 'http://letters.events', instance],
  ]) {
    await expectSame(
      ...[EVERYTHING, directory, { trigger: 'cronjob', eventing: { broker, deadLetterSink }, settings }],
      ...['--trigger=cronjob', `--broker=${broker}`, `--dead-letter-sink=${deadLetterSink}`],
    )
  }
})

test("flags become a chart's defaults, and so it can hold any setting that decides its objects", async () => {
  const flags = ['--scale-target-kinds=argoproj.io/v1alpha1/Rollout', '--functions=-wake', '--bridge-replicas=4']
  const directory = await written('autoscaler', ...flags, '--prometheus-base-url=https://p', '--direct-actuation=yes')
  await expectSame('autoscaler', directory, {}, ...flags, '--prometheus-base-url=https://p', '--direct-actuation=true')
})

test.each([
  [autoscaler({ image: {} }), 'image.repository is required'],
  [autoscaler({ image: { repository: 'set:1' } }), 'repository'],
  [{}, 'settings.PROMETHEUS_BASE_URL is required'],
  [autoscaler({}, { PROMETHEUS_BEARER_TOKEN: 'hunter2' }), 'PROMETHEUS_BEARER_TOKEN is secret'],
  [autoscaler({}, { PROMETHEUS_BASE_URL: 'https://me:hunter2@p' }), 'PROMETHEUS_BASE_URL is secret'],
  [autoscaler({ eventing: { sink: 'https://me:hunter2@p' } }), 'eventing.sink has credentials'],
  [autoscaler({}, { GLOBAL_OPT_INTERVALL: '1m' }), 'GLOBAL_OPT_INTERVALL'],
  [autoscaler({}, { SATURATION_WINDOW: '60' }), 'SATURATION_WINDOW'],
  [autoscaler({}, { DIRECT_ACTUATION: 'sure' }), 'DIRECT_ACTUATION'],
  [autoscaler({}, { ALLOW_SENDERS: 'nobody=a/b' }), 'ALLOW_SENDERS'],
  [autoscaler({}, { ALLOW_SENDERS: 'a/b', ALLOW_UNAUTHENTICATED: true }), 'contradicts'],
  [autoscaler({}, { SCALE_TARGET_KINDS: 'a.io/v1/B' }), '--chart DIRECTORY --scale-target-kinds VALUE'],
  [autoscaler({ replicas: 3 }), 'replicas'],
  [autoscaler({ trigger: 'cronjob' }), 'its shortest period is one minute'],
  [autoscaler({ trigger: 'cronjob' }, { GLOBAL_OPT_INTERVAL: '7m' }), 'GLOBAL_OPT_INTERVAL must be whole minutes'],
  [autoscaler({ trigger: 'cronjob' }, { GLOBAL_OPT_INTERVAL: '0 0 L * *' }), 'must be plain cron'],
  [autoscaler({ trigger: 'pingsource' }), 'needs no Knative'],
  [autoscaler({ bridge: { resources: { limits: { memory: '100Mi' } } } }), 'give at least 128Mi'],
])('a chart refuses %j with the cause', async (values, cause) => {
  const { code, stdout, stderr } = await template(chart('autoscaler'), values)
  expect([code, stdout, stderr]).toEqual([1, '', expect.stringContaining(cause)])
  expect(stderr).not.toContain('hunter2')
})

test("a chart follows an author's switches and enums, and refuses what the set's own code does", async () => {
  const set = `${ROOT}test/fixtures/sets/tiers.ts`
  const directory = await written(set)
  for (const settings of [{}, { TIER: 'full' }, { TIER: 'full', GUARD: true }])
    await expectSame(set, directory, { settings })
  expect((await template(directory, { settings: { GUARD: true } })).stderr).toContain('GUARD needs the full tier')
})

test('a chart can be a dependency of another, with its lists and maps set to null', async () => {
  const parent = await temporaryDirectory()
  await cp(chart('tortoise'), join(parent, 'charts/tortoise'), { recursive: true })
  await writeFile(join(parent, 'Chart.yaml'), 'apiVersion: v2\nname: platform\nversion: 1.0.0\n')
  const nulls = { settings: null, nodeSelector: null, bridge: { resources: null }, monitoring: { readers: null } }
  const { code, stdout, stderr } = await template(parent, { global: { a: 1 }, tortoise: { ...IMAGE, ...nulls } })
  expect([code, stdout], stderr).toEqual([0, expect.stringContaining('tortoise-bridge')])
})

test('a required setting can be left to the Secret', async () => {
  expect(await template(chart('autoscaler'), { externalSettings: ['PROMETHEUS_BASE_URL'] })).toMatchObject({ code: 0 })
})

test('a chart is written over its own files alone', async () => {
  const directory = await written(EVERYTHING)
  await writeFile(join(directory, 'templates/mine.yaml'), '# mine\n')
  await printed(WIDGETS, '--chart', directory)
  const templates = await readdir(join(directory, 'templates'))
  expect([templates.includes('mine.yaml'), templates.includes('sources.yaml')]).toEqual([true, false])

  const other = await temporaryDirectory()
  await mkdir(join(other, 'templates'))
  await writeFile(join(other, 'Chart.yaml'), 'name: mine\n')
  expect(await ebbtide(['manifests', WIDGETS, '--chart', other])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('holds no chart that this command wrote'),
  })
})
