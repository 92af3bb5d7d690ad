import { controllerOf } from 'ebbtide'
import { ConfigMap, Deployment, HorizontalPodAutoscaler, Secret, Service } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { ServiceMonitor } from '../../../functions/modelmesh/api/index.ts'
import { DEMAND_RECORD } from '../../../functions/modelmesh/predictor/plan/demand.ts'
import { faultProxy } from '../../support/proxy.ts'
import { named } from './cases.ts'
import { SERVICE } from './fixtures.ts'
import { operate, prepare } from './harness.ts'

const MONITOR = 'modelmesh-metrics-monitor'

export function serviceTests(sandbox) {
  test('keeps the Service and its monitor without etcd, through changes of port, kind and name', async () => {
    const home = await prepare(sandbox, { config: { scaleToZero: { enabled: false }, podsPerRuntime: 1 } })
    await home.remove(Secret, 'model-serving-etcd')
    await home.runtime('kiln', {}, { autoscalerClass: 'hpa' })
    const operator = await operate(sandbox, home)
    const configure = async (config) => {
      await home.configure({ scaleToZero: { enabled: false }, podsPerRuntime: 1, ...config })
      await operator.settled()
    }
    await operator.settled()
    expect((await home.get(Service, SERVICE)).metadata.ownerReferences).toBeUndefined()
    await expect.poll(() => operator.logs.map(({ error }) => error).join()).toMatch(/etcd Secret .* does not exist/)

    await home.patch(ServiceMonitor, MONITOR, { spec: { jobLabel: 'mine' } })
    await configure({ headlessService: false, metrics: { scheme: 'http' } })
    const { clusterIP } = (await home.get(Service, SERVICE)).spec
    expect(clusterIP).toMatch(/^10\./)
    await home.patch(ServiceMonitor, MONITOR, { spec: { jobLabel: 'mine' } })
    await home.patch(Service, SERVICE, { metadata: { labels: { stray: 'yes' } }, spec: { selector: { stray: 'yes' } } })
    await configure({ headlessService: false, restProxy: { port: 0 }, metrics: { scheme: 'https' } })
    const service = await home.get(Service, SERVICE)
    expect(service.spec).toMatchObject({ clusterIP, ports: [{ targetPort: 'grpc' }, { targetPort: 'prometheus' }] })
    expect([service.spec.selector, service.metadata.labels.stray]).toEqual([
      { 'modelmesh-service': SERVICE },
      undefined,
    ])
    expect((await home.get(ServiceMonitor, MONITOR)).spec).toMatchObject({
      jobLabel: 'mine',
      endpoints: [{ scheme: 'https' }],
    })

    await configure({ inferenceServiceName: 'quay', metrics: { disablePrometheusOperatorSupport: true } })
    const names = async (kind) =>
      (await sandbox.kube.list(kind, { namespace: home.namespace })).map(({ metadata }) => metadata.name)
    expect(await Promise.all([Service, Deployment, HorizontalPodAutoscaler, ServiceMonitor].map(names))).toEqual([
      ['quay'],
      ['quay-kiln'],
      ['quay-kiln'],
      [],
    ])
  })

  test('does without monitors and InferenceServices that it may not read, but reports a monitor that it may not write', async () => {
    const home = await prepare(sandbox)
    await home.runtime('kiln')
    await home.inferenceService({ name: 'unseen', predictor: { sklearn: { storageUri: 's3://b/p' } } })
    await home.predictor('mug')
    const proxy = await faultProxy(sandbox)
    const allow = proxy.intercept(
      (call) => /\/(servicemonitors|inferenceservices)\b/.test(call.path) && call.answer(403),
    )
    const operator = await operate(sandbox, home, { proxy })
    await home.reaches('mug', { lastFailureInfo: { reason: 'RuntimeUnhealthy' } })
    // The record is the last that a pass of the runtimes writes.
    await expect
      .poll(async () => (await home.get(Service, SERVICE)).metadata.annotations)
      .toHaveProperty([DEMAND_RECORD])
    expect((await home.deployment('kiln')).spec.replicas).toBe(2)
    await expect.poll(() => operator.explain('service', home.namespace).state).toBe('idle')
    expect(operator.logs.filter(({ msg }) => msg === 'the run failed')).toEqual([])
    expect(await home.get(ServiceMonitor, MONITOR)).toBeUndefined()

    proxy.intercept((call) => call.method === 'POST' && call.path.endsWith('/servicemonitors') && call.answer(403))
    allow()
    operator.trigger('service', home.namespace)
    await expect.poll(() => operator.explain('service', home.namespace).failures).toBeGreaterThan(0)
  })

  test('gives the Service to the anchor Deployment, whose deletion it blocks', async () => {
    const home = await prepare(sandbox)
    const template = { metadata: { labels: { a: 'b' } }, spec: { containers: [{ name: 'a', image: 'a' }] } }
    await sandbox.kube.create(Deployment, {
      metadata: home.at('my-controller'),
      spec: { replicas: 0, selector: { matchLabels: { a: 'b' } }, template },
    })
    await (await operate(sandbox, home, { settings: { POD_NAME: 'my-controller-5d8f-x2x' } })).settled()
    expect(controllerOf((await home.get(Service, SERVICE)).metadata)).toMatchObject({
      name: 'my-controller',
      blockOwnerDeletion: true,
    })
  })

  test('changes nothing under an invalid config with no valid one on record, and forgets a deleted one', async () => {
    const home = await prepare(sandbox, { config: 'podsPerRuntime: many' })
    const defaults = { 'config-defaults.yaml': 'modelMeshImage: {tag: v1}' }
    await sandbox.kube.create(ConfigMap, { metadata: home.at('model-serving-config-defaults'), data: defaults })
    await home.runtime('kiln')
    const operator = await operate(sandbox, home)
    const image = async () => named((await home.deployment('kiln')).spec.template.spec.containers, 'mm').image
    await operator.settled()
    expect([await home.get(Service, SERVICE), await home.deployment('kiln')]).toEqual([undefined, undefined])
    expect(await sandbox.events(home.namespace, 'model-serving-config')).toMatchObject([
      { reason: 'InvalidConfig', message: expect.stringContaining('podsPerRuntime: expected a whole number') },
    ])

    await home.configure({ modelMeshImage: { tag: 'v2' } })
    await operator.settled()
    expect(await image()).toBe('kserve/modelmesh:v2')
    await home.remove(ConfigMap, 'model-serving-config')
    await operator.settled()
    expect([await image(), await home.get(ConfigMap, 'model-serving-config-last-valid')]).toEqual([
      'kserve/modelmesh:v1',
      undefined,
    ])
  })
}
