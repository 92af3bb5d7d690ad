import { controllerOf } from 'ebbtide'
import { ConfigMap, Deployment, Namespace, Secret, Service } from 'ebbtide/kinds'
import { expect, onTestFinished, test } from 'vitest'
import {
  ClusterServingRuntime,
  InferenceService,
  ServiceMonitor,
  ServingRuntime,
} from '../../../functions/modelmesh/api/index.ts'
import { fakeCrd } from '../../support/fake-crd.ts'
import { faultProxy } from '../../support/proxy.ts'
import { envOf, example, named, namesOf, prefixed } from './cases.ts'
import { FakeMesh } from './fake-mesh.ts'
import { runtimeSpec, SERVICE } from './fixtures.ts'
import { crd, EAGER, inNamespace, operate, prepare } from './harness.ts'

const CLUSTER = { settings: { WATCH_NAMESPACE: '' } }
const MONITOR = 'modelmesh-metrics-monitor'
const MONITOR_CRD = fakeCrd(ServiceMonitor, {})

const ownerOf = ({ metadata }) => `${controllerOf(metadata).kind}/${controllerOf(metadata).name}`
const jsonIn = (encoded) => JSON.parse(Buffer.from(encoded, 'base64').toString())

export function clusterScopeTests(sandbox) {
  const label = (name, value) =>
    sandbox.kube.patch(Namespace, { name }, { metadata: { labels: { 'modelmesh-enabled': value } } })
  async function enabled() {
    const name = await sandbox.namespace({ labels: { 'modelmesh-enabled': 'true' } })
    onTestFinished(() => label(name, null))
    return inNamespace(sandbox, name)
  }

  test('serves a user namespace with kinds that arrive late, and leaves it when it is disabled', async () => {
    const { given, expect: wanted } = example('01-adapter-runtime', { 'http://127.0.0.1:23790': sandbox.etcd.url })
    const [home, orchard] = ['mesh-home', 'orchard'].map((name) => inNamespace(sandbox, name))
    const operator = await operate(sandbox, home, CLUSTER)
    await sandbox.apply(...given.filter(({ kind }) => kind !== 'ClusterServingRuntime'))
    operator.trigger('inference-service', 'orchard/not-served')
    await operator.settled()
    expect(await orchard.get(Service, SERVICE)).toBeDefined()

    await sandbox.apply(crd('clusterservingruntimes'), crd('inferenceservices'), MONITOR_CRD)
    await sandbox.apply(...given)
    onTestFinished(() => sandbox.kube.delete(ClusterServingRuntime, { name: 'pear' }))
    await orchard.inferenceService({ name: 'late', predictor: { sklearn: { storageUri: 's3://b/p' } } })
    await orchard.reaches(
      'late',
      { modelStatus: { lastFailureInfo: { reason: 'RuntimeUnhealthy' } } },
      InferenceService,
    )
    await operator.settled()

    const service = await orchard.get(Service, SERVICE)
    const ports = service.spec.ports.map(({ name, port }) => `${name}:${port}`)
    expect({ name: SERVICE, owner: ownerOf(service), clusterIP: service.spec.clusterIP, ports }).toEqual(wanted.service)
    const monitor = await orchard.get(ServiceMonitor, MONITOR)
    expect({ name: MONITOR, owner: ownerOf(monitor), scheme: monitor.spec.endpoints[0].scheme }).toEqual(
      wanted.serviceMonitor,
    )
    expect(jsonIn((await orchard.get(Secret, 'model-serving-etcd')).data.etcd_connection)).toEqual(
      wanted.etcd_connection,
    )
    const { binaryData } = await orchard.get(ConfigMap, 'tc-config')
    expect(atob(binaryData.type_constraints)).toBe(JSON.stringify(wanted.type_constraints))
    expect(jsonIn(binaryData.dataplane_api_config)).toMatchObject({
      allowOtherRpcs: true,
      rpcConfigs: { 'tensorflow.serving.PredictionService/Predict': { idExtractionPath: [1, 1], vModelId: true } },
    })
    const deployment = await orchard.deployment('pear')
    const { containers, volumes } = deployment.spec.template.spec
    expect({
      name: deployment.metadata.name,
      owner: ownerOf(deployment),
      replicas: deployment.spec.replicas,
      containers: namesOf(containers),
      volumes: namesOf(volumes),
      modelsDirSizeLimit: named(volumes, 'models-dir').emptyDir.sizeLimit,
      env: Object.fromEntries(['mlserver-adapter', 'mm'].map((name) => [name, envOf(named(containers, name))])),
    }).toEqual(wanted.deployment)
    expect((await home.deployment('pear')).spec.replicas).toBe(0)

    await label('orchard', 'false')
    const left = [
      [Service, SERVICE],
      [ServiceMonitor, MONITOR],
      [Secret, 'model-serving-etcd'],
      [ConfigMap, 'tc-config'],
      [Deployment, `${SERVICE}-pear`],
    ]
    for (const [kind, name] of left) await expect.poll(() => orchard.get(kind, name)).toBeUndefined()
    await operator.settled()
    expect(operator.explain('predictor', 'orchard/ripeness').nextRun).toBeUndefined()
    expect(await home.get(Secret, 'model-serving-etcd')).toBeDefined()
  })

  test('deletes only its own objects, and takes no failed read for a disabled namespace', async () => {
    const [home, served, other] = [
      await prepare(sandbox),
      await enabled(),
      inNamespace(sandbox, await sandbox.namespace()),
    ]
    const labels = { 'modelmesh-service': SERVICE, 'app.kubernetes.io/managed-by': 'modelmesh-controller' }
    await sandbox.kube.create(Service, { metadata: { ...other.at(SERVICE), labels }, spec: { clusterIP: 'None' } })
    await sandbox.kube.create(ConfigMap, { metadata: other.at('tc-config') })
    await other.secret('model-serving-etcd', { mine: 'yes' })
    await other.predictor('ignored')
    await served.runtime('kiln')
    const proxy = await faultProxy(sandbox)
    const operator = await operate(sandbox, home, { ...CLUSTER, proxy })
    await operator.settled()
    expect(proxy.writes().filter(({ path }) => path.includes(`/${other.namespace}/`))).toEqual([])
    expect(operator.explain('predictor', `${other.namespace}/ignored`).nextRun).toBeUndefined()

    const writes = proxy.writes().length
    operator.trigger('runtimes', served.namespace)
    await operator.settled()
    expect(
      proxy
        .writes()
        .slice(writes)
        .filter(({ path }) => path.includes('/secrets')),
    ).toEqual([])

    const fix = proxy.intercept((call) => call.path === `/api/v1/namespaces/${served.namespace}` && call.answer(403))
    for (const name of ['service', 'runtimes']) {
      operator.trigger(name, served.namespace)
      await expect.poll(() => operator.explain(name, served.namespace).failures).toBeGreaterThan(0)
    }
    fix()
    await operator.settled()
    expect(proxy.writes().filter(({ method, path }) => method === 'DELETE' && path.includes(served.namespace))).toEqual(
      [],
    )
    expect(await served.deployment('kiln')).toBeDefined()
  })

  test("follows the etcd Secret and a cluster runtime's Deployment, and lets a namespace's runtime hide it", async () => {
    const [home, served] = [await prepare(sandbox), await enabled()]
    const operator = await operate(sandbox, home, { settings: { ...CLUSTER.settings, ...EAGER } })
    await sandbox.kube.create(ClusterServingRuntime, { metadata: { name: 'kiln' }, spec: runtimeSpec() })
    onTestFinished(() => sandbox.kube.delete(ClusterServingRuntime, { name: 'kiln' }))
    await operator.settled()
    const { uid } = (await served.deployment('kiln')).metadata
    await served.remove(Deployment, `${SERVICE}-kiln`)
    await expect.poll(async () => (await served.deployment('kiln')).metadata.uid).not.toBe(uid)

    await home.secret('model-serving-etcd', {
      etcd_connection: JSON.stringify({ endpoints: sandbox.etcd.url, root_prefix: 'moved' }),
    })
    const root = `moved/mm_ns/${served.namespace}`
    await expect
      .poll(async () => jsonIn((await served.get(Secret, 'model-serving-etcd')).data.etcd_connection).root_prefix)
      .toBe(root)

    // The watch has moved too, and the mesh is found on the port that the config numbers.
    const mesh = await FakeMesh.start({ etcd: sandbox.etcd, base: `${root}/mm/${SERVICE}` })
    onTestFinished(() => mesh.stop())
    await home.configure({ inferenceServicePort: mesh.port })
    await served.advertise(mesh)
    await operator.settled()
    mesh.setVModel({ vModelId: 'ghost', owner: 'ksp', targetModelId: 'ghost-1', modelInfo: {} })
    await expect.poll(() => mesh.vModels.size).toBe(0)

    await served.runtime('kiln')
    await expect.poll(async () => ownerOf(await served.deployment('kiln'))).toBe('ServingRuntime/kiln')
    await served.runtime('kiln', { multiModel: false })
    await expect.poll(() => served.deployment('kiln')).toBeUndefined()
    expect(await home.deployment('kiln')).toBeDefined()

    await sandbox.etcd.put(`moved/mm_ns/meadow/mm/${SERVICE}/vmodels/tide`, '{"o":"ksp"}')
    await sandbox.etcd.put(`moved/mm/${SERVICE}/vmodels/alien`, '{"o":"other"}')
    await sandbox.etcd.put(`moved/mm/${SERVICE}/vmodels/not/a%name`, '{}')
    await sandbox.etcd.put(`moved/mm/${SERVICE}/vmodels/last`, '{}')
    const ran = () =>
      operator.logs.filter(({ msg, function: name }) => msg === 'ran' && name === 'predictor').map(({ key }) => key)
    await expect.poll(ran).toContain(`${home.namespace}/last`)
    expect(ran().filter((key) => /meadow|alien|name/.test(key))).toEqual([])
  })

  test('admits or denies both kinds of runtime by their autoscaling', async () => {
    const served = await prepare(sandbox)
    await operate(sandbox, served, { webhooks: true })
    for (const { annotations, replicas, multiModel = true, containerName = 'server', allowed } of example('07-webhook')
      .rows) {
      for (const kind of [ServingRuntime, ClusterServingRuntime]) {
        const body = JSON.stringify({
          ...{ apiVersion: kind.apiVersion, kind: kind.kind },
          metadata: { name: 'reviewed', annotations: prefixed(annotations) },
          spec: runtimeSpec({ replicas, multiModel, containers: [{ name: containerName, image: 'x' }] }),
        })
        const path = `/apis/${kind.apiVersion}/${kind.namespaced ? `namespaces/${served.namespace}/` : ''}${kind.plural}?dryRun=All`
        const answer = await sandbox.kube
          .request('create', { method: 'POST', path, body, headers: { 'content-type': 'application/json' } })
          .then(
            () => 'allowed',
            ({ message }) => message,
          )
        expect(answer, body).toMatch(allowed ? /^allowed$/ : /denied the request.*\(403\)/)
      }
    }
  })
}
