import { readdirSync, readFileSync } from 'node:fs'
import { beforeAll, describe, expect, test } from 'vitest'
import { parseAllDocuments } from 'yaml'
import { sets } from '../../functions/index.ts'
import { cronFor } from '../../runtime/manifests/cron.ts'
import { bridgeTimeoutMs, platformTimeoutMs } from '../../runtime/protocol/deadlines.ts'
import { tokenFor } from '../../runtime/sandbox/install.ts'
import { recorded, referenceCrds } from '../support/cases.ts'
import { ebbtide, ROOT } from '../support/cli.ts'
import { useSandbox } from '../support/sandbox.ts'
import { knativeRefusals } from './knative-rules.ts'
import { WIDGETS } from './processes.ts'

const sandbox = useSandbox({ controllers: false })
const IMAGE = ['--image', 'registry.example.com:5000/team/set:1.0']
const documentsIn = (text) => parseAllDocuments(text, { version: '1.1' }).map((document) => document.toJS())

const bridgeEnv = (all) =>
  Object.fromEntries(
    all
      .find(({ kind, metadata }) => kind === 'Deployment' && metadata.name.endsWith('-bridge'))
      .spec.template.spec.containers[0].env.map(({ name, value }) => [name, value]),
  )

async function manifests(...args) {
  const { code, stdout, stderr } = await ebbtide(['manifests', ...args])
  expect(code, stderr).toBe(0)
  return Object.assign(documentsIn(stdout), { stderr })
}

/** Without the real CRDs, fakes that take any fields let the rest of an installation be applied. */
function lenientCrd([group, kind]) {
  const plural = `${kind.toLowerCase()}s`
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } }
  const spec = {
    group,
    scope: 'Namespaced',
    names: { kind, plural },
    versions: [{ name: 'v1', served: true, storage: true, schema }],
  }
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec,
  }
}

beforeAll(() => {
  const real = referenceCrds(
    ...['service', 'pingsource', 'broker', 'trigger'].map((name) => `knative/${name}.yaml`),
    'autoscaler/monitoring.coreos.com_servicemonitors.yaml',
  )
  const kinds = [
    'serving.knative.dev Service',
    'sources.knative.dev PingSource',
    'eventing.knative.dev Broker',
    'eventing.knative.dev Trigger',
    'monitoring.coreos.com ServiceMonitor',
  ]
  return sandbox.apply(...(real ?? kinds.map((kind) => lenientCrd(kind.split(' ')))))
})

test("our reading of Knative's rules gives every recorded verdict", () => {
  const { cases } = recorded('knative/service-validation.json')
  expect(cases).toHaveLength(43)
  expect(cases.map(({ name, manifest }) => [name, knativeRefusals(manifest).length === 0])).toEqual(
    cases.map(({ name, accepted }) => [name, accepted]),
  )
})

// Server-side apply refuses a field that a schema does not have, so these also catch misspellings.
describe('applies cleanly, in order, and passes those rules', () => {
  test.each([
    [
      'the autoscaler with a ServiceMonitor and a PingSource',
      ['autoscaler', '--service-monitor', '--trigger=pingsource'],
      ['autoscaler-functions'],
    ],
    [
      'the autoscaler in one namespace, with a CronJob',
      ['autoscaler', '--namespace=one', '--watch-namespace=one', '--trigger=cronjob', '--global-opt-interval=2m'],
      ['autoscaler-functions'],
    ],
    ["a user's set with admission", [WIDGETS], ['widgets-functions']],
    ['the same without Knative', [WIDGETS, '--mode=deployment', '--namespace=plain'], []],
    [
      'a set with a source',
      [WIDGETS.replace('widgets', 'flood'), '--controller-instance=Blue_1'],
      [expect.stringMatching(/^flood-\w+-functions$/)],
    ],
  ])('%s', async (_what, args, services) => {
    const all = await manifests(...args, ...IMAGE)
    await sandbox.apply(...all)
    const knative = all.filter(({ apiVersion }) => apiVersion === 'serving.knative.dev/v1')
    expect(knative.map(({ metadata }) => metadata.name)).toEqual(services)
    for (const service of knative) {
      expect([knativeRefusals(service), service.metadata.labels['networking.knative.dev/visibility']]).toEqual([
        [],
        'cluster-local',
      ])
    }
    expect(all.filter(({ kind }) => kind === 'ServiceAccount')).toHaveLength(2)
  })

  test('the example Broker and Trigger, which lead to the bridge', async () => {
    const base = documentsIn(readFileSync(`${ROOT}knative/autoscaler/resources.yaml`, 'utf8'))
    const [broker, trigger] = documentsIn(readFileSync(`${ROOT}knative/examples/broker.yaml`, 'utf8'))
    await sandbox.apply(base[0], broker, trigger)
    const { ref, uri } = trigger.spec.subscriber
    expect(base).toContainEqual(
      expect.objectContaining({
        apiVersion: ref.apiVersion,
        kind: ref.kind,
        metadata: expect.objectContaining({ name: ref.name }),
      }),
    )
    expect((await sets.autoscaler()).default.functions.has(uri.slice(1))).toBe(true)
  })
})

test('every Pod meets the restricted security standard, and starts with the arguments and variables that it is given', async () => {
  const all = await manifests(
    'autoscaler',
    ...IMAGE,
    '--mode=deployment',
    '--namespace=live',
    '--prometheus-base-url=https://127.0.0.1:1',
    '--max-concurrent-reconciles=3',
  )
  all[0].metadata.labels = { 'pod-security.kubernetes.io/enforce': 'restricted' }
  await sandbox.apply(...all)
  const installed = await sandbox.install((await sets.autoscaler()).default, {
    settings: { POD_NAMESPACE: 'live', METRICS_SECURE: 'true' },
  })
  for (const {
    metadata,
    spec: { template },
  } of all.filter(({ kind }) => kind === 'Deployment')) {
    await sandbox.apply({ apiVersion: 'v1', kind: 'Pod', metadata, spec: template.spec })
    const [{ args, env }] = template.spec.containers
    // Only what a Pod's own network and mounts would provide is replaced.
    const local =
      args[0] === 'bridge'
        ? { ...installed.bridge, K_SINK: 'http://127.0.0.1:1', POD_IP: '127.0.0.1' }
        : installed.functions
    const program = await sandbox.start(args, {
      ...Object.fromEntries(env.map(({ name, value }) => [name, value])),
      ...local,
    })
    await expect
      .poll(async () => (await fetch(`${program.urls.health ?? program.urls.functions}/readyz`)).text())
      .toBe('ok\n')
    expect(env.some(({ name }) => name === 'MAX_CONCURRENT_RECONCILES')).toBe(args[0] === 'bridge')
  }
})

test('an account that exists already can be given the rights to run a set in one process', async () => {
  const namespace = await sandbox.namespace()
  const [crds, rights] = await Promise.all([
    manifests('autoscaler', '--crds'),
    manifests('autoscaler', '--rights-for=old', `--namespace=${namespace}`),
  ])
  await sandbox.apply(
    ...crds,
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name: 'old' } },
    ...rights,
  )
  const KUBECONFIG = await sandbox.plane.writeKubeconfig(
    'old',
    { token: await tokenFor(sandbox.kube, { namespace, name: 'old' }) },
    namespace,
  )
  const addresses = { HEALTH_PROBE_BIND_ADDRESS: '127.0.0.1:0', EVENTS_BIND_ADDRESS: '127.0.0.1:0' }
  const { urls } = await sandbox.start(['run', 'autoscaler', '--leader-elect'], {
    KUBECONFIG,
    POD_NAMESPACE: namespace,
    PROMETHEUS_BASE_URL: 'https://127.0.0.1:1',
    ...addresses,
  })
  await expect.poll(async () => (await (await fetch(`${urls.events}/evaluate`)).json()).lastRun?.outcome).toBe('done')
  await expect.poll(async () => (await fetch(`${urls.health}/readyz`)).text()).toBe('ok\n')
})

test('two instances in one namespace have a Lease each', async () => {
  const both = await Promise.all(
    ['x', 'y'].map((instance) => manifests('autoscaler', ...IMAGE, `--controller-instance=${instance}`)),
  )
  expect(both.map((all) => bridgeEnv(all).LEADER_ELECTION_ID)).toEqual(['autoscaler-x-bridge', 'autoscaler-y-bridge'])
})

test('each shipped set has a base, and none is stale: run knative/generate.sh', async () => {
  expect(
    readdirSync(`${ROOT}knative`).filter(
      (name) => !['examples', 'generate.sh', 'kustomize-config.yaml'].includes(name),
    ),
  ).toEqual(Object.keys(sets).sort())
  for (const set of Object.keys(sets)) {
    expect(readFileSync(`${ROOT}knative/${set}/resources.yaml`, 'utf8')).toBe(
      (await ebbtide(['manifests', set, '--image', `ebbtide-${set}`])).stdout,
    )
    const [copy, original] = [`${set}/`, ''].map((base) =>
      readFileSync(`${ROOT}knative/${base}kustomize-config.yaml`, 'utf8'),
    )
    expect(copy).toBe(original)
  }
})

test("a trigger other than the bridge turns the bridge's own ticks off, and says what the cluster needs", async () => {
  const [closed, open, crds] = await Promise.all([
    manifests(WIDGETS, ...IMAGE, '--trigger=pingsource'),
    manifests(WIDGETS, ...IMAGE, '--trigger=cronjob', '--allow-unauthenticated'),
    manifests(WIDGETS, '--crds'),
  ])
  expect([bridgeEnv(closed), closed.stderr]).toMatchObject([
    { RUN_SCHEDULES: 'false', ALLOW_SENDERS: 'widgets-system/widgets-functions' },
    expect.stringContaining('authentication-oidc'),
  ])
  expect([bridgeEnv(open), open.stderr]).toMatchObject([{ RUN_SCHEDULES: 'false', ALLOW_UNAUTHENTICATED: 'true' }, ''])
  expect(open.find(({ kind }) => kind === 'CronJob').spec).toMatchObject({
    schedule: '0 3 1 1 *',
    concurrencyPolicy: 'Forbid',
  })
  expect(crds.map(({ kind }) => kind)).toEqual(['CustomResourceDefinition'])
})

test('a bad image, namespace or combination of flags gets a clear error and no output', async () => {
  const cases = [
    [[], '--image is required'],
    [['--image', 'Team/Set:1'], 'lower case'],
    [[...IMAGE, '--namespace=My_Team'], 'expected the name of one namespace'],
    [[...IMAGE, '--mode=helm'], 'knative, deployment'],
    [[...IMAGE, '--mode=deployment', '--trigger=pingsource'], 'needs no Knative'],
    [
      [...IMAGE, '--trigger=cronjob'],
      'evaluate runs every 30s, which a CronJob cannot express: its shortest period is one minute',
    ],
    [[...IMAGE, '--bridge-replicas=0'], '--bridge-replicas is "0": expected at least 1'],
    [[...IMAGE, '--functions-resources=memory=2Gi'], 'expected requests.NAME=QUANTITY or limits.NAME=QUANTITY'],
    [[...IMAGE, '--bridge-resources=limits.memory=64Mi'], 'give at least 128Mi'],
    [[...IMAGE, '--tolerations=gpu'], 'expected JSON'],
    [[...IMAGE, '--node-selector=gpu'], 'expected KEY=VALUE'],
    [[...IMAGE, '--webhook-port=8443'], 'which the bridge uses'],
    [[...IMAGE, '--epp-metrics-client-key-path=/etc/ebbtide/secret-files/key'], 'set both'],
    [[...IMAGE, '--prometheus-ca-cert-path=package.json'], 'PROMETHEUS_CA_CERT_PATH names a file that no Pod has'],
    [['--crds', '--service-monitor'], '--service-monitor has no meaning'],
    [
      [...IMAGE, '--config-file', await sandbox.write('secret.yaml', 'PROMETHEUS_BEARER_TOKEN: hunter2')],
      'PROMETHEUS_BEARER_TOKEN is secret',
    ],
  ]
  const results = await Promise.all(cases.map(([args]) => ebbtide(['manifests', 'autoscaler', ...args])))
  expect(results).toEqual(cases.map(([, cause]) => ({ code: 2, stdout: '', stderr: expect.stringContaining(cause) })))
})

test('settings that the functions would refuse at start-up are refused, and a file in the Pod is not looked for', async () => {
  const [refused, mounted] = await Promise.all([
    ebbtide(['manifests', 'nutanix', ...IMAGE, '--create-settle=1s']),
    manifests('tortoise', ...IMAGE, '--config=/etc/ebbtide/files/config.yaml'),
  ])
  expect(refused).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining('at least 1.5 times') })
  expect(mounted.stderr).toContain('the ConfigMap tortoise-files: create that in tortoise-system before the Pods start')
})

test('each Pod has a heap that follows its memory limit, and a startup probe beside any liveness probe', async () => {
  const all = await manifests(WIDGETS, ...IMAGE, '--functions-resources=limits.memory=4Gi')
  const containers = all.flatMap(({ spec }) => spec?.template?.spec.containers ?? [])
  expect(containers.map(({ env }) => env.find(({ name }) => name === 'NODE_OPTIONS').value.split(' ')[0])).toEqual(
    [3225, 3225, 768].map((size) => `--max-old-space-size=${size}`),
  )
  expect(containers.map((each) => each.startupProbe?.httpGet)).toEqual(
    containers.map((each) => each.livenessProbe?.httpGet),
  )
})

test('the manifests allow for AKS, a private GKE cluster and Istio', async () => {
  const all = await manifests(WIDGETS, ...IMAGE, '--webhook-port=10250', '--trigger=cronjob', '--namespace=meshed')
  await sandbox.apply(...all)
  const find = (kind, name = '') => all.find((each) => each.kind === kind && each.metadata.name.endsWith(name))
  expect(find('ValidatingWebhookConfiguration').metadata.annotations).toEqual({
    'admissions.enforcer/disabled': 'true',
  })
  expect([
    bridgeEnv(all).WEBHOOK_BIND_ADDRESS,
    find('Service', 'bridge').spec.ports.find(({ port }) => port === 443).targetPort,
    find('NetworkPolicy', 'bridge').spec.ingress[0].ports.map(({ port }) => port),
    find('Deployment', 'bridge').spec.template.metadata.annotations,
    find('Service', 'peers').spec,
    find('CronJob').spec.jobTemplate.spec.template.metadata.annotations,
  ]).toMatchObject([
    ':10250',
    10250,
    [8081, 8443, 10250, 15008],
    { 'traffic.sidecar.istio.io/excludeInboundPorts': '8443,10250' },
    { clusterIP: 'None', ports: [{ port: 8082 }] },
    { 'sidecar.istio.io/nativeSidecar': 'true' },
  ])
})

test.each([
  [30_000, '*/30 * * * * *', 'one minute'],
  [300_000, '*/5 * * * *', '*/5 * * * *'],
  [21_600_000, '0 */6 * * *', '0 */6 * * *'],
  [86_400_000, '0 0 * * *', '0 0 * * *'],
  [90_000, 'repeats evenly', 'repeats evenly'],
  [500, 'one second', 'one minute'],
  ['0 15 3 * * 1', '0 15 3 * * 1', '15 3 * * 1'],
  ['30 15 3 * * *', '30 15 3 * * *', 'no seconds'],
  ['0 9 * * FRI-SUN', '0 9 * * 0,5,6', '0 9 * * 0,5,6'],
  ['0 0 L * *', 'it has no years, L', 'it has no years, L'],
])('the schedule %j is, for a PingSource and a CronJob: %s; %s', (when, ...expected) => {
  for (const [index, trigger] of ['pingsource', 'cronjob'].entries()) {
    const convert = () => cronFor('f', typeof when === 'number' ? { everyMs: when } : { cron: when }, trigger)
    if (expected[index].includes('*')) expect(convert()).toBe(expected[index])
    else expect(convert).toThrow(expected[index])
  }
})

test.each([1000, 30_000, 540_000])(
  "deadlines are ordered, and within Knative's limits, for a function of %i ms",
  (timeoutMs) => {
    const functions = [{ timeoutMs: 1000 }, { timeoutMs }]
    const platform = platformTimeoutMs(functions)
    expect([
      timeoutMs < platform,
      platform < bridgeTimeoutMs(functions),
      platform >= 60_000,
      platform <= 600_000,
    ]).toEqual(Array(4).fill(true))
  },
)
