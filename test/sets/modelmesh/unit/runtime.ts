import { expect, test } from 'vitest'
import { mergeConfig } from '../../../../functions/modelmesh/api/config.ts'
import { hpaOf } from '../../../../functions/modelmesh/runtimes/plan/autoscaling.ts'
import { claimsOf } from '../../../../functions/modelmesh/runtimes/plan/claims.ts'
import { deploymentOf, LAST_APPLIED, revised } from '../../../../functions/modelmesh/runtimes/plan/deployment.ts'
import { decideScale } from '../../../../functions/modelmesh/runtimes/plan/scale.ts'
import { problemsOf } from '../../../../functions/modelmesh/runtimes/plan/validate.ts'
import { envOf, mountsOf, named, namesOf } from '../cases.ts'

const specOf = (spec) => ({ grpcEndpoint: 'port:1', containers: [{ name: 'triton' }], ...spec })
const ADAPTED = { builtInAdapter: { serverType: 'triton' } }
const NO_PULLER = { storageHelper: { disabled: true } }

function build(spec, { config = '', claims = [], annotations = {} } = {}) {
  const runtime = { metadata: { name: 'r', annotations }, spec: specOf(spec) }
  return deploymentOf({ runtime, config: mergeConfig(config), claims, hasCa: false })
}
const podOf = (...args) => build(...args).spec.template.spec
const containerOf = (name, ...args) => named(podOf(...args).containers, name)
const container = (fields) => ({ containers: [{ name: 'triton', ...fields }] })

test.each([
  [{ builtInAdapter: { serverType: 'other' }, containers: [{ name: 'other' }] }, 'not one of'],
  [{ builtInAdapter: { serverType: 'ovms' } }, 'needs a container'],
  [{ ...ADAPTED, grpcEndpoint: 'unix:/a/b' }, 'must be port'],
  [{ grpcEndpoint: undefined }, 'grpcEndpoint is required'],
  [{ grpcDataEndpoint: '/run/a.sock' }, 'neither'],
  [{ grpcEndpoint: 'port:x' }, 'neither'],
  [{ grpcEndpoint: 'unix://' }, 'neither'],
  [{ grpcEndpoint: 'unix:/a/s', grpcDataEndpoint: 'unix:/b/s' }, 'share a directory'],
  [{ replicas: 65536 }, 'replicas'],
  [{ volumes: [{ name: 'models-dir' }] }, 'volume name'],
  [container({ name: 'mm-x' }), 'container name'],
  [container({ readinessProbe: {} }), 'readinessProbe'],
  [container({ lifecycle: {} }), 'lifecycle'],
  [container({ volumeMounts: [{ name: 'tc-config' }] }), 'mount name'],
  [container({ ports: [{ name: 'http', containerPort: 1 }] }), 'port name'],
  [container({ ports: [{ containerPort: 11899 }] }), 'port 11899'],
])('finds the one problem of %j', (spec, problem) => {
  expect(problemsOf(specOf(spec), mergeConfig())).toEqual([expect.stringContaining(problem)])
})

test.each([
  [{ grpcEndpoint: 'unix:/s/a' }, true],
  [{ grpcEndpoint: 'unix:/s/a', grpcDataEndpoint: 'port:2' }, false],
  [{ grpcEndpoint: 'unix:/s/a', grpcDataEndpoint: 'port:2', ...NO_PULLER }, true],
  [{ grpcDataEndpoint: 'unix:/s/a' }, true],
])('the mesh mounts a socket whenever it uses one: %j', (spec, expected) => {
  expect(mountsOf(containerOf('mm', spec)).includes('domain-socket:/s')).toBe(expected)
})

test('orders containers as upstream does', () => {
  const off = { config: 'restProxy: {enabled: false}' }
  expect(
    [podOf(ADAPTED, off), podOf({}), podOf(NO_PULLER, off)].map(({ containers }) => namesOf(containers).join()),
  ).toEqual(['triton-adapter,triton,mm', 'rest-proxy,triton,mm,puller', 'triton,mm'])
  expect(namesOf(podOf(NO_PULLER).volumes)).toEqual(['models-dir', 'tc-config', 'etcd-config'])
})

test("the architecture narrows each of the user's terms, and no label can break the selector", () => {
  const [pool, arch] = ['pool', 'kubernetes.io/arch'].map((key) => ({ key, operator: 'In', values: ['x'] }))
  const nodeSelectorTerms = [{ matchExpressions: [pool] }, { matchExpressions: [arch] }]
  const affinity = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } }
  const { template, selector } = build(
    { affinity, labels: { name: 'mine', a: 'runtime' } },
    { config: 'runtimePodLabels: {modelmesh-service: x, a: config}' },
  ).spec
  expect(template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms).toEqual([
    { matchExpressions: [pool, { ...arch, values: ['amd64', 'arm64', 's390x'] }] },
    { matchExpressions: [arch] },
  ])
  expect(template.metadata.labels).toMatchObject({ ...selector.matchLabels, a: 'runtime' })
})

test('each container keeps its own mounts, whatever the number of claims', () => {
  const containers = ['a', 'b'].map((name) => ({ name, volumeMounts: [{ name, mountPath: `/${name}` }] }))
  for (const claims of [[], ['x'], ['x', 'y'], ['x', 'y', 'z']]) {
    expect(['a', 'b'].map((name) => mountsOf(containerOf(name, { containers }, { claims })).at(-1))).toEqual([
      'a:/a',
      'b:/b',
    ])
  }
})

test.each([
  ['example.test:5000/triton', ''],
  ['example.test:5000/triton:23.04', '23.04'],
  ['triton@sha256:ab', 'ab'],
])("a registry's port is no part of the runtime's version: %s", (image, version) => {
  expect(envOf(containerOf('triton-adapter', { ...ADAPTED, ...container({ image }) }))).toContain(
    `RUNTIME_VERSION=${version}`,
  )
})

test('overrides replace variables in place, apart from those that the mesh depends on', () => {
  const vars = ['KV_STORE', 'MM_METRICS', 'MM_LABELS', 'EXTRA'].map((name) => `{name: ${name}, value: x}`)
  const config = `internalModelMeshEnvVars: [${vars}]\nenableAccessLogging: true\npayloadProcessors: [a, b]\ngrpcMaxMessageSizeBytes: 0`
  expect(envOf(containerOf('mm', {}, { config })).slice(5, -2)).toEqual([
    ...['KV_STORE=etcd:/opt/kserve/mmesh/etcd/etcd_connection', 'MM_METRICS=x', 'SHUTDOWN_TIMEOUT_MS=90000'],
    ...['MM_LABELS=rt:r', 'EXTRA=x', 'INTERNAL_GRPC_PORT=8086', 'MM_LOG_EACH_INVOKE=true'],
    ...['MM_KVSTORE_PREFIX=mm', 'MM_DEFAULT_VMODEL_OWNER=ksp', 'MM_PAYLOAD_PROCESSORS=a b'],
  ])
  const builtInAdapter = { serverType: 'triton', env: [{ name: 'ADAPTER_PORT', value: '9' }] }
  const env = envOf(containerOf('triton-adapter', { builtInAdapter }, { annotations: { maxLoadingConcurrency: '4' } }))
  expect([env[0], env.at(-1)]).toEqual(['ADAPTER_PORT=9', 'LOADING_CONCURRENCY=4'])
})

test('the REST proxy gets the TLS settings', () => {
  const proxy = containerOf('rest-proxy', {}, { config: 'tls: {secretName: s, clientAuth: " optional "}' })
  expect([...envOf(proxy), ...mountsOf(proxy)]).toEqual([
    ...['REST_PROXY_LISTEN_PORT=8008', 'REST_PROXY_GRPC_PORT=8033', 'REST_PROXY_USE_TLS=true'],
    ...['REST_PROXY_GRPC_MAX_MSG_SIZE_BYTES=16777216', 'REST_PROXY_SKIP_VERIFY=false'],
    ...['MM_TLS_KEY_CERT_PATH=/opt/kserve/mmesh/tls/tls.crt', 'MM_TLS_PRIVATE_KEY_PATH=/opt/kserve/mmesh/tls/tls.key'],
    ...['MM_TLS_CLIENT_AUTH=optional', 'MM_TLS_TRUST_CERT_PATH=/opt/kserve/mmesh/tls/tls.crt'],
    'tls-certs:/opt/kserve/mmesh/tls:ro',
  ])
})

test.each([
  [undefined, '0'],
  ['1Gi', '1536Mi'],
  ['1G', '1500000000'],
  [1025, '1537'],
])('a memory limit of %s gives models %s', (memory, size) => {
  expect(podOf(container({ resources: { limits: { memory } } })).volumes[0].emptyDir.sizeLimit).toBe(size)
})

test('a claim that cannot name a volume is skipped', () => {
  const facts = { shared: ['b', 'a.b', 'own'], existing: new Set(['a', 'tc-config']) }
  const demands = ['a', 'b', 'absent', 'tc-config'].map((claim) => ({ claim }))
  expect(claimsOf({ volumes: [{ name: 'own' }] }, facts, demands)).toEqual({
    mounted: ['a', 'b'],
    skipped: ['a.b', 'own', 'tc-config'],
  })
})

test('taking over a Deployment without a record removes stale containers and keeps a restart annotation', () => {
  const live = build({})
  live.spec.template.metadata.annotations.restartedAt = 'then'
  const { metadata, spec } = revised(live, build({}, { config: 'restProxy: {enabled: false}' }), { replicas: 1 })
  expect(namesOf(spec.template.spec.containers)).toEqual(['triton', 'mm', 'puller'])
  expect([spec.template.metadata.annotations.restartedAt, Object.keys(metadata.annotations)]).toEqual([
    'then',
    [LAST_APPLIED],
  ])
})

test.each([
  [{ idleSince: 'soon' }, 60, { replicas: 2, againMs: 60_000 }],
  [{ idleSince: '2031-01-01T00:00:00Z' }, 60, { replicas: 2, againMs: 60_000 }],
  [{}, 0, { replicas: 0 }],
  [{ wanted: 0, isInUse: true }, 60, { replicas: 0 }],
])('scales for %j with a grace period of %d s', (facts, gracePeriodSeconds, expected) => {
  const idle = { wanted: 2, isInUse: false, liveReplicas: 2, now: new Date('2030-01-01T00:00:00Z') }
  expect(decideScale({ ...idle, ...facts }, { enabled: true, gracePeriodSeconds })).toMatchObject(expected)
})

test('an HPA takes the default for a number that does not parse, and a maximum of at least its minimum', () => {
  const annotations = { 'serving.kserve.io/min-scale': '3', 'serving.kserve.io/max-scale': 'x' }
  expect(hpaOf({ metadata: { name: 'r', annotations, labels: { a: 'b' } } }, 'd')).toMatchObject({
    metadata: { annotations, labels: { a: 'b', component: 'predictor', 'serving.kserve.io/inferenceservice': 'r' } },
    spec: { minReplicas: 3, maxReplicas: 3, metrics: [{ resource: { name: 'cpu' } }] },
  })
})
