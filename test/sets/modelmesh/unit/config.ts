import { expect, test } from 'vitest'
import { ignoredKeys, imageReference, mergeConfig } from '../../../../functions/modelmesh/api/config.ts'
import { connectionOf, parseEtcdSecret } from '../../../../functions/modelmesh/clients/etcd/secret.ts'
import { judge } from '../../../../functions/modelmesh/config/read.ts'
import { toBase64 } from '../../../../functions/modelmesh/encoding.ts'
import { copyFor } from '../../../../functions/modelmesh/etcd-secret/plan.ts'
import { modelMesh } from '../../../../functions/modelmesh/index.ts'
import { isEnabled } from '../../../../functions/modelmesh/scope.ts'
import { anchorOf, meshSettings, runtimeDefaults } from '../../../../functions/modelmesh/settings.ts'
import { SettingValues } from '../../../../runtime/api/setting-values.ts'
import { selectFunctions } from '../../../../runtime/host/selection.ts'

test('merges leaf by leaf in any case, replaces lists, lets null fall through and coerces scalars', () => {
  const lower = 'metrics: {port: 1, scheme: http}\nbuiltInServerTypes: [a, b]\nrunTimePodLabels: {Team: a, kept: b}'
  const upper = `
    METRICS: {Port: "9", scheme: null, enabled: "false"}
    metrics.scheme: literal
    builtinservertypes: "c,d"
    runtimePodLabels: {Team: true, kept: null, example.test/costCentre: 7}
    internalModelMeshEnvVars: [{Name: A, VALUE: 1}, {name: B}]
    modelMeshResources: {limits: {cpu: 0.5}}`
  expect(mergeConfig(lower, upper)).toMatchObject({
    metrics: { port: 9, scheme: 'http', enabled: false },
    builtInServerTypes: ['c', 'd'],
    runtimePodLabels: { Team: 'true', kept: 'b', 'example.test/costCentre': '7' },
    internalModelMeshEnvVars: [
      { name: 'A', value: '1' },
      { name: 'B', value: '' },
    ],
    modelMeshResources: { limits: { cpu: '500m', memory: '448Mi' } },
  })
})

test.each([
  ['', 'mm@sha256:1'],
  ['{tag: v1}', 'mm@sha256:1'],
  ['{tag: v2}', 'mm:v2'],
  ['{tag: v2, digest: "sha256:2"}', 'mm@sha256:2'],
  ['{tag: ""}', 'mm'],
])('a new tag drops an inherited digest: %s', (user, image) => {
  const lower = 'modelMeshImage: {name: mm, tag: v1, digest: "sha256:1"}'
  expect(imageReference(mergeConfig(lower, `modelMeshImage: ${user}`).modelMeshImage)).toBe(image)
})

test.each([
  [undefined, 'no key config.yaml'],
  ['a: [', 'invalid YAML'],
  ['- a', 'expected a map'],
  ['inferenceServicePort: 65536', 'inferenceServicePort: expected a number from 0'],
  ['inferenceServiceName: Not_A_Name', 'inferenceServiceName'],
  ['restProxy: {resources: {requests: {memory: lots}}}', 'restProxy.resources.requests.memory'],
  ['payloadProcessors: ["a b"]', 'cannot contain a space'],
  ['tls: on', 'tls'],
  ['tls:\nsecretName: mesh-tls', 'check its indent, if you meant tls.secretName'],
  ['tls: {secretName: a}\nclientAuth: require', 'tls.clientAuth'],
  ['metrics:\n  port: 1\n  tls: {secretName: a}', 'metrics.tls'],
  ['tls: {secretNam: a}', 'did you mean tls.secretName'],
  ['tsl: {secretName: a}', 'tsl is no setting'],
  ['tls.secretName: a', 'tls.secretName is no setting'],
  ['tls: {secretName: a}\nTLS: {clientAuth: require}', 'tls is given again'],
  ['tls: {secretName: a, secretname: ""}', 'tls.secretName is given again'],
  ['modelMeshImage:\ntag: v1', 'modelMeshImage.tag'],
  ['modelMeshEndpoint: nowhere', 'HOST:PORT'],
])('names what is wrong with a config: %s', (text, problem) => {
  expect(judge('', text).problem).toContain(problem)
})

test('takes each value as it is typed', () => {
  const config = mergeConfig(`
    modelMeshImage: {tag: 1.10}
    storageHelperImage: {tag: 0123456}
    restProxy: {image: {tag: 12e3}, enabled: False}
    runtimePodLabels: {version: 1.20, build: 12345678901234567890}
    internalModelMeshEnvVars: [{name: A, value: 0x10}]
    grpcMaxMessageSizeBytes: 1e6
    modelMeshResources: {limits: {cpu: 0.50}}`)
  expect(config).toMatchObject({
    modelMeshImage: { tag: '1.10' },
    storageHelperImage: { tag: '0123456' },
    restProxy: { image: { tag: '12e3' }, enabled: false },
    runtimePodLabels: { version: '1.20', build: '12345678901234567890' },
    internalModelMeshEnvVars: [{ value: '0x10' }],
    grpcMaxMessageSizeBytes: 1_000_000,
    modelMeshResources: { limits: { cpu: '500m' } },
  })
})

test('names the keys that it ignores', () => {
  const text = 'podPerRuntime: 5\nmodelMeshImage: {command: [a]}\nruntimePodLabels: {any: key, Any: other}'
  expect([judge('', text).problem, ...ignoredKeys(text)]).toEqual([
    undefined,
    'podPerRuntime is no setting: did you mean podsPerRuntime?',
    'modelMeshImage.command is no setting',
  ])
})

test('blames the defaults when the fault is theirs', () => {
  expect(judge('podsPerRuntime: x', 'allowAnyPVC: true').problem).toContain('config-defaults.yaml')
})

test.each([
  ['home', undefined, 'Active', true],
  ['home', 'false', 'Active', false],
  ['home', undefined, 'Terminating', false],
  ['other', undefined, 'Active', false],
  ['other', 'True', 'Active', false],
  ['other', 'true', 'Active', true],
])('namespace %s with label %s in phase %s is enabled: %s', (name, label, phase, expected) => {
  expect(isEnabled({ metadata: { name, labels: { 'modelmesh-enabled': label } }, status: { phase } }, 'home')).toBe(
    expected,
  )
})

test("reads upstream's variables", () => {
  expect(runtimeDefaults({ NAMESPACE: 'a', NAMESPACE_SCOPE: 'true', DEV_MODE_LOGGING: '' })).toMatchObject({
    POD_NAMESPACE: 'a',
    WATCH_NAMESPACE: 'a',
    LOG_LEVEL: 'debug',
  })
  expect(runtimeDefaults({ NAMESPACE: 'a', NAMESPACE_SCOPE: 'True' }).WATCH_NAMESPACE).toBeUndefined()
  expect([{ anchor: 'a', podName: 'b-1-2' }, { podName: 'b-c-1-2' }, { podName: 'b-1' }].map(anchorOf)).toEqual([
    'a',
    'b-c',
    'modelmesh-controller',
  ])
  expect(() => meshSettings.check({ home: 'a', watchNamespace: 'b' })).toThrow('serves only its home')
})

test('a kind that is switched off is neither watched nor read, and one that is switched on is required', () => {
  const selected = (env) => selectFunctions(modelMesh({ env: {} }), new SettingValues({ env })).functions
  const reads = (env) =>
    Object.fromEntries(
      selected(env)
        .get('runtimes')
        .reads.map((kind) => [kind.kind, kind]),
    )
  expect(reads({ ENABLE_CSR_WATCH: 'maybe' }).ClusterServingRuntime.isOptional).toBe(true)
  expect(reads({ ENABLE_CSR_WATCH: 'true' }).ClusterServingRuntime.isOptional).toBeUndefined()
  expect(reads({ ENABLE_CSR_WATCH: 'false' }).ClusterServingRuntime).toBeUndefined()
  expect([{}, { ENABLE_ISVC_WATCH: 'false' }].map((env) => selected(env).has('inference-service'))).toEqual([
    true,
    false,
  ])
})

test.each([[['']], [['ksp']], [['isvc']], [['a', 'a']], [['a:b']]])('refuses plug-ins with the ids %j', (ids) => {
  expect(() => modelMesh({ env: {}, sources: ids.map((id) => ({ id, displayName: 'mine' })) })).toThrow(
    'predictor source mine',
  )
})

const secretOf = (members, files = {}) =>
  parseEtcdSecret({ etcd_connection: toBase64(JSON.stringify(members)), ...files })

test('a copy of the etcd Secret keeps unknown members and the keys that it names, and no others', () => {
  const members = { endpoints: 'https://etcd.example.test', certificate_file: 'ca.pem', tuning: { a: 1 } }
  const { etcd_connection: json, ...files } = copyFor(secretOf(members, { 'ca.pem': 'Y2E=', unrelated: 'eA==' }), 'n')
  expect([JSON.parse(atob(json)), files]).toEqual([{ ...members, root_prefix: '/mm_ns/n' }, { 'ca.pem': 'Y2E=' }])
})

test.each([
  [[], 'JSON object'],
  [{}, 'no endpoints'],
  [{ endpoints: ['a'] }, 'endpoints in etcd_connection must be a string'],
  [{ endpoints: 'a', client_key: 'k' }, 'together'],
  [{ endpoints: 'a', client_key_file: 'k' }, 'no key k'],
])('names what is wrong with an etcd Secret: %j', (members, problem) => {
  expect(() => connectionOf(secretOf(members))).toThrow(problem)
})

test("a copy with a login of its own holds none of home's credentials", () => {
  const pem = (label) => `-----BEGIN ${label}-----\nAAAA\n-----END ${label}-----`
  const members = {
    endpoints: 'e',
    userid: 'root',
    password: 'p',
    client_key_file: 'both.pem',
    certificate_file: 'both.pem',
    client_certificate: 'c',
  }
  const home = secretOf(members, { 'both.pem': toBase64(pem('CERTIFICATE') + pem('EC PRIVATE KEY')) })
  const { etcd_connection: json, ...files } = copyFor(home, 'n', { name: 'own', password: 'secret' })
  expect([JSON.parse(atob(json)), files]).toEqual([
    { endpoints: 'e', certificate_file: 'both.pem', root_prefix: '/mm_ns/n', userid: 'own', password: 'secret' },
    { 'both.pem': toBase64(pem('CERTIFICATE')) },
  ])
})
