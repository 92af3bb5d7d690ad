import { ConfigMap, Deployment, HorizontalPodAutoscaler, PersistentVolumeClaim, Secret, Service } from 'ebbtide/kinds'
import { fixedClock } from 'ebbtide/testing'
import { expect, test } from 'vitest'
import { InferenceService, Predictor, ServiceMonitor, ServingRuntime } from '../../../functions/modelmesh/api/index.ts'
import { IDLE_MARK } from '../../../functions/modelmesh/runtimes/plan/deployment.ts'
import { faultProxy } from '../../support/proxy.ts'
import { envOf, example, mountsOf, named, namesOf } from './cases.ts'
import { SERVICE } from './fixtures.ts'
import { EAGER, operate, prepare } from './harness.ts'

export function runtimeTests(sandbox) {
  test('deploys a puller, sockets, TLS and claims, and keeps the last valid config through a restart', async () => {
    const home = await prepare(sandbox)
    const { config, given, expect: wanted } = example('02-puller-tls-claims', { 'mesh-home': home.namespace })
    await home.configure(config)
    await sandbox.apply(...given)
    const operator = await operate(sandbox, home)
    await operator.settled()
    expect((await home.get(Service, 'quay')).spec.ports.map(({ name, port }) => `${name}:${port}`)).toEqual(
      wanted.service.ports,
    )
    expect((await home.get(ServiceMonitor, 'modelmesh-metrics-monitor')) ?? null).toBe(wanted.serviceMonitor)
    const { spec } = await home.get(Deployment, 'quay-crane')
    const { containers, volumes, affinity } = spec.template.spec
    const { extraPodLabels, mmEnvIncludes, ...exact } = wanted.deployment
    expect({
      name: 'quay-crane',
      replicas: spec.replicas,
      requiredNodeTerms: affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.map(
        ({ matchExpressions }) => matchExpressions.map(({ key }) => key),
      ),
      mmResources: named(containers, 'mm').resources,
      containers: namesOf(containers),
      volumes: namesOf(volumes),
      modelsDirSizeLimit: named(volumes, 'models-dir').emptyDir.sizeLimit,
      mounts: Object.fromEntries(['hoist', 'puller', 'mm'].map((name) => [name, mountsOf(named(containers, name))])),
      env: { puller: envOf(named(containers, 'puller')) },
    }).toEqual(exact)
    expect(spec.template.metadata.labels).toMatchObject(extraPodLabels)
    expect(envOf(named(containers, 'mm'))).toEqual(expect.arrayContaining(mmEnvIncludes))
    expect(await home.reasons('storage-config')).toEqual(['InvalidStorageEntry'])

    await home.configure(config.replace('"3"', '1').replace('{memory: 1Gi}', '{memory: 1Gi, cpu: plenty}'))
    await operator.stop()
    const restarted = await operate(sandbox, home, { settings: EAGER })
    await restarted.settled()
    expect((await home.get(Deployment, 'quay-crane')).spec).toEqual(spec)
    expect((await sandbox.events(home.namespace, 'model-serving-config'))[0].message).toMatch(
      /last valid one stays.*"plenty"/,
    )

    const pod = async () => (await home.get(Deployment, 'quay-crane')).spec.template.spec
    const claim = given.find(({ kind }) => kind === 'PersistentVolumeClaim')
    await sandbox.kube.create(PersistentVolumeClaim, { ...claim, metadata: home.at('shelf-z') })
    await expect.poll(async () => namesOf((await pod()).volumes)).toContain('shelf-z')
    await home.patch(Secret, 'quay-tls', { data: { 'ca.crt': null } })
    await expect.poll(async () => envOf(named((await pod()).containers, 'mm')).join()).not.toContain('ca.crt')
    await home.patch(Secret, 'storage-config', { stringData: { late: '{"type":"pvc","name":"shelf-late"}' } })
    await expect.poll(async () => namesOf((await pod()).volumes)).toContain('shelf-late')
  })

  test('scales to zero after a grace period that outlasts a restart, and leaves the count to an HPA', async () => {
    const home = await prepare(sandbox)
    const { config, given, steps, variant } = example('03-scale-and-hpa', { 'mesh-home': home.namespace })
    await home.configure(config)
    await sandbox.apply(...given)
    const clock = fixedClock()
    const start = clock.now()
    let operator = await operate(sandbox, home, { clock })
    const name = `${SERVICE}-kiln`
    const actions = {
      1: () => home.predictor('vase', { modelType: { name: 'clay', version: '1.2' } }),
      2: () => home.predictor('mug'),
      3: () => home.patch(Deployment, name, { spec: { replicas: 5 } }),
      5: () => home.remove(Predictor, 'mug'),
      8: () => home.predictor('mug'),
      20: () => home.remove(Predictor, 'mug'),
      async 24() {
        await operator.stop()
        operator = await operate(sandbox, home, { clock })
      },
    }
    const observe = async () => {
      await operator.settled()
      const [{ metadata, spec }, hpa] = [
        await home.deployment('kiln'),
        (await home.get(HorizontalPodAutoscaler, name))?.spec,
      ]
      const { resource } = hpa?.metrics[0] ?? {}
      return {
        replicas: spec.replicas,
        idleMark: metadata.annotations[IDLE_MARK] ? (Date.parse(metadata.annotations[IDLE_MARK]) - start) / 1000 : null,
        hpa: hpa
          ? {
              min: hpa.minReplicas,
              max: hpa.maxReplicas,
              resource: resource.name,
              averageUtilization: resource.target.averageUtilization,
            }
          : null,
      }
    }
    for (const { t, expect: wanted } of steps) {
      clock.advance(start + t * 1000 - clock.now())
      await actions[t]?.()
      expect(await observe(), `at ${t} s`).toMatchObject(wanted)
    }

    await home.remove(ServingRuntime, 'kiln')
    await expect.poll(() => home.deployment('kiln')).toBeUndefined()
    await home.predictor('mug')
    await sandbox.apply(...given)
    expect(await observe()).toMatchObject(variant.expect)
    await home.patch(HorizontalPodAutoscaler, name, { spec: { maxReplicas: 9 } })
    expect(await observe()).toMatchObject(variant.expect)
    await home.patch(ServingRuntime, 'kiln', { spec: { disabled: true } })
    await operator.settled()
    expect([await home.deployment('kiln'), await home.get(HorizontalPodAutoscaler, name)]).toEqual([
      undefined,
      undefined,
    ])
  })

  test('leaves the replicas to an outside autoscaler, and hands a runtime over and takes it back', async () => {
    const home = await prepare(sandbox, { config: { scaleToZero: { gracePeriodSeconds: 0 } } })
    const operator = await operate(sandbox, home, { webhooks: true })
    const name = `${SERVICE}-ext`
    const after = async (change) => {
      await change
      await operator.settled()
      return (await home.deployment('ext')).spec.replicas
    }
    const scale = (replicas) => sandbox.kube.patch(Deployment, home.at(name), { spec: { replicas } }, 'scale')
    const external = { autoscalerClass: 'external' }
    const predictor = { model: { modelFormat: { name: 'clay' }, storageUri: 's3://b/p' } }

    expect(await after(home.runtime('ext', {}, external))).toBe(2)
    expect(await after(home.inferenceService({ name: 'e', predictor }))).toBe(2)
    expect(await after(scale(5))).toBe(5)
    expect(await after(home.runtime('ext', { labels: { edited: 'yes' } }, external))).toBe(5)
    expect((await home.deployment('ext')).spec.template.metadata.labels.edited).toBe('yes')
    expect(await after(scale(0))).toBe(0)
    expect(await home.get(HorizontalPodAutoscaler, name)).toBeUndefined()

    expect(await after(home.runtime('ext', {}, { autoscalerClass: 'hpa', 'min-scale': '3', 'max-scale': '4' }))).toBe(3)
    expect(await after(home.runtime('ext', {}, external))).toBe(3)
    expect(await home.get(HorizontalPodAutoscaler, name)).toBeUndefined()
    expect(await after(home.remove(InferenceService, 'e'))).toBe(3)
    expect(await after(home.runtime('ext'))).toBe(0)

    // An HPA would never start a Deployment that is at zero.
    const spec = { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name }, maxReplicas: 9 }
    const theirs = await sandbox.kube.create(HorizontalPodAutoscaler, { metadata: home.at(name), spec })
    expect(await after(home.runtime('ext', {}, external))).toBe(2)
    expect((await home.get(HorizontalPodAutoscaler, name)).spec).toEqual(theirs.spec)
    expect(await home.reasons('ext')).toEqual([])
  })

  test('reports each bad runtime on itself and deploys the others', async () => {
    const home = await prepare(sandbox, { config: { scaleToZero: { enabled: false }, podsPerRuntime: 1 } })
    const reserved = { containers: [{ name: 'mm', image: 'x' }] }
    await home.runtime('a-no-endpoint', { grpcEndpoint: undefined })
    await home.runtime('b-refused', { containers: [{ name: 'server', image: 'x', imagePullPolicy: 'Sometimes' }] })
    await home.runtime('c-single', { multiModel: false, ...reserved })
    await home.runtime('d-odd-class', {}, { autoscalerClass: 'abacus' })
    await home.runtime('e-shared-name', {}, { autoscalerClass: 'hpa', 'max-scale': '4' })
    await home.runtime('f-product')
    await home.patch(ServingRuntime, 'f-product', { metadata: { annotations: { productConfig: 'product' } } })
    await home.runtime('good')
    const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'elsewhere' }
    const theirs = await sandbox.kube.create(HorizontalPodAutoscaler, {
      metadata: home.at(`${SERVICE}-e-shared-name`),
      spec: { scaleTargetRef, maxReplicas: 2 },
    })
    const operator = await operate(sandbox, home)
    await operator.settled()
    const outcome = async (name) => [(await home.deployment(name)) !== undefined, ...(await home.reasons(name))]
    expect(
      await Promise.all(
        ['a-no-endpoint', 'b-refused', 'c-single', 'd-odd-class', 'e-shared-name', 'f-product', 'good'].map(outcome),
      ),
    ).toEqual([
      [false, 'InvalidRuntime'],
      [false, 'InvalidRuntime'],
      [false],
      [true, 'UnknownAutoscaler'],
      [true, 'NameTaken'],
      [false, 'DeployFailed'],
      [true],
    ])
    expect((await home.get(HorizontalPodAutoscaler, theirs.metadata.name)).spec).toEqual(theirs.spec)

    const { spec } = await home.deployment('good')
    await sandbox.kube.create(ConfigMap, { metadata: home.at('product') })
    await home.runtime('good', reserved)
    await operator.settled()
    expect((await home.deployment('good')).spec).toEqual(spec)
    expect(await home.deployment('f-product')).toBeDefined()
    await home.runtime('good', { ...reserved, disabled: true })
    await operator.settled()
    expect(await home.deployment('good')).toBeUndefined()
  })

  test('undoes drift, keeps what others added, and writes nothing when nothing differs', async () => {
    const home = await prepare(sandbox, {
      config: { serviceAccountName: 'runner', runtimePodAnnotations: { old: 'yes' } },
    })
    const server = {
      name: 'mlserver',
      image: 'example.test/server',
      env: [{ name: 'EMPTY', value: '' }],
      ports: [{ containerPort: 9000 }],
      resources: { requests: { cpu: '0.5', memory: '1024Mi' }, limits: { cpu: 1 } },
      volumeMounts: [{ name: 'keys', mountPath: '/keys', readOnly: false }],
    }
    await home.runtime(
      'kiln',
      {
        containers: [server],
        builtInAdapter: { serverType: 'mlserver' },
        volumes: [{ name: 'keys', secret: { secretName: 'keys' } }],
      },
      { autoscalerClass: 'hpa' },
    )
    await home.predictor('mug')
    await home.inferenceService({ name: 'unready', predictor: { sklearn: { storageUri: 's3://b/p' } } })
    const [proxy, clock] = [await faultProxy(sandbox), fixedClock()]
    const operator = await operate(sandbox, home, { proxy, clock })
    await operator.settled()

    const edit = (template) =>
      sandbox.kube.request('edit', {
        method: 'PATCH',
        path: `/apis/apps/v1/namespaces/${home.namespace}/deployments/${SERVICE}-kiln`,
        headers: { 'content-type': 'application/strategic-merge-patch+json' },
        body: JSON.stringify({ spec: { template } }),
      })
    const drifted = { name: 'mm', image: 'drifted', env: [{ name: 'ADDED', value: 'yes' }] }
    await edit({
      metadata: { annotations: { restartedAt: 'now' } },
      spec: { containers: [drifted, { name: 'sidecar', image: 'x' }] },
    })
    await home.configure({ restProxy: { enabled: false }, metrics: { port: 2113 } })
    await operator.settled()
    const { metadata, spec } = (await home.deployment('kiln')).spec.template
    expect([metadata.annotations.restartedAt, metadata.annotations.old, spec.serviceAccountName]).toEqual([
      'now',
      undefined,
      undefined,
    ])
    expect(namesOf(spec.containers)).toEqual(['mlserver-adapter', 'mlserver', 'mm', 'sidecar'])
    expect(named(spec.containers, 'mm')).toMatchObject({
      image: 'kserve/modelmesh:latest',
      env: expect.arrayContaining(drifted.env),
    })

    proxy.calls.length = 0
    clock.advance('1h')
    operator.trigger('config')
    operator.trigger('predictor', `${home.namespace}/mug`)
    operator.trigger('inference-service', `${home.namespace}/unready`)
    await operator.settled()
    expect(proxy.calls.map(({ path }) => path.split('/').at(-1))).toEqual(
      expect.arrayContaining(['unready', 'mug', 'tc-config', 'modelmesh-metrics-monitor']),
    )
    expect(
      proxy
        .writes()
        .map(({ path }) => path)
        .filter((path) => !path.includes('.gauges')),
    ).toEqual([])

    // One more predictor of a known type changes no demand on the runtimes, until it is the last of that type to go.
    await home.predictor('cup')
    await operator.settled()
    const hasQueued = (name) => operator.logs.some(({ cause }) => cause?.endsWith(`/${name} queued it`))
    expect(hasQueued('cup')).toBe(false)
    await home.predictor('bowl', { modelType: { name: 'wood' } })
    await expect.poll(() => hasQueued('bowl')).toBe(true)
    for (const name of ['mug', 'cup']) {
      expect((await home.deployment('kiln')).metadata.annotations[IDLE_MARK]).toBeUndefined()
      await home.remove(Predictor, name)
      await operator.settled()
    }
    expect((await home.deployment('kiln')).metadata.annotations[IDLE_MARK]).toBeDefined()
  })
}
