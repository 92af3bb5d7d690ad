import { ConfigMap, Deployment, HorizontalPodAutoscaler, Namespace, Pod, ResourceQuota } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { HelmRelease, Workload, WorkloadMonitor } from '../../functions/cozystack/kinds.ts'
import { NutanixMachine, NutanixMachineTemplate } from '../../functions/nutanix/api/index.ts'
import { VerticalPodAutoscaler } from '../../functions/tortoise/api/kinds.ts'
import { Tortoise } from '../../functions/tortoise/api/tortoise.ts'
import { NODE_ADDRESS } from '../../runtime/sandbox/node/addresses.ts'
import { define } from '../sets/autoscaler/fakes.ts'
import { definitions, monitor, release } from '../sets/cozystack/objects.ts'
import { startEtcd } from '../sets/modelmesh/etcd.ts'
import { FakeMesh } from '../sets/modelmesh/fake-mesh.ts'
import { fixturesIn, SERVICE } from '../sets/modelmesh/fixtures.ts'
import { capiCrds } from '../sets/nutanix/crds.ts'
import { addCluster, addMachine, SPEC } from '../sets/nutanix/objects.ts'
import { certificate, FakePrism } from '../sets/nutanix/prism/fake.ts'
import { recommending } from '../sets/tortoise/fixtures.ts'
import { ROOT } from '../support/cli.ts'
import { useSandbox } from '../support/sandbox.ts'
import { imageFrom } from './images.ts'
import { followLogs, helm } from './installation.ts'
import { isReady, onNode, securityContext } from './support.ts'

onNode('installed from its chart', () => {
  const sandbox = useSandbox({ node: true })
  let idleImage = ''

  beforeAll(async () => {
    idleImage = await imageFrom(sandbox, '$BASE', ['CMD ["sleep", "infinity"]'])
  })

  /** Until the end of the test, when its Pods must have logged no refusal of a permission. */
  async function install(set, namespace) {
    const [repository, tag] = (await sandbox.node.build(ROOT, { SET: set })).split(':')
    const values = await sandbox.write(`${set}.json`, JSON.stringify({ image: { repository, tag } }))
    const flags = ['--namespace', namespace, '--wait']
    await helm(sandbox, 'install', set, `${ROOT}charts/${set}`, '--create-namespace', '--values', values, ...flags)
    const logs = await followLogs(sandbox, namespace)
    onTestFinished(async () => {
      await helm(sandbox, 'uninstall', set, ...flags)
      expect((await logs()).join()).not.toMatch(/is forbidden/)
    })
  }

  const podSpec = (requests) => ({
    terminationGracePeriodSeconds: 0,
    containers: [{ name: 'web', image: idleImage, securityContext, resources: { requests } }],
  })
  /** Gives the refusal of a request, once the webhook is in force. */
  const refusalOf = (request) =>
    waitFor('a refusal', () =>
      request().then(
        () => false,
        ({ message }) => message.includes('denied the request') && message,
      ),
    )

  test("tortoise resizes a Deployment's Pods as the VPA recommends, and guards its Tortoise", async () => {
    const { kube } = sandbox
    await define(sandbox, VerticalPodAutoscaler)
    await install('tortoise', 'tortoise-system')
    const namespace = await sandbox.namespace()
    const [metadata, labels] = [{ namespace, name: 'oven' }, { app: 'oven' }]
    const template = { metadata: { labels }, spec: podSpec({ cpu: '50m', memory: '60Mi' }) }
    await kube.create(Deployment, { metadata, spec: { selector: { matchLabels: labels }, template } })
    const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'oven' }
    const tortoise = (name, target) => ({
      metadata: { namespace, name },
      spec: {
        targetRefs: { scaleTargetRef: { ...scaleTargetRef, name: target } },
        updateMode: 'Auto',
        autoscalingPolicy: [{ containerName: 'web', policy: { cpu: 'Horizontal', memory: 'Vertical' } }],
      },
    })
    expect(await refusalOf(() => kube.create(Tortoise, tortoise('lost', 'missing'), { dryRun: true }))).toContain(
      'no Deployment missing',
    )
    expect((await kube.create(Tortoise, tortoise('oven', 'oven'))).spec.deletionPolicy).toBe('NoDelete')

    const name = await waitFor(
      'the HPA',
      async () => (await kube.get(Tortoise, metadata)).status.targets.horizontalPodAutoscaler,
    )
    await expect(kube.delete(HorizontalPodAutoscaler, { namespace, name })).rejects.toThrow('delete the Tortoise first')
    // No metrics server runs, so the HPA never reports, and the pass would wait for it.
    const vertical = [{ containerName: 'web', policy: { cpu: 'Vertical', memory: 'Vertical' } }]
    await kube.patch(Tortoise, metadata, { spec: { autoscalingPolicy: vertical, deletionPolicy: 'DeleteAll' } })
    const vpa = await waitFor('the VPA', () =>
      kube.get(VerticalPodAutoscaler, { namespace, name: 'tortoise-monitor-oven' }),
    )
    await kube.patch(VerticalPodAutoscaler, vpa.metadata, { status: recommending('40m', '100Mi') }, 'status')
    const memories = async () =>
      new Set(
        (await kube.list(Pod, { namespace }))
          .filter(isReady)
          .map(({ spec }) => spec.containers[0].resources.requests.memory),
      )
    await expect.poll(memories).toEqual(new Set(['121Mi']))
    await kube.delete(Tortoise, metadata)
    await expect.poll(() => kube.get(VerticalPodAutoscaler, vpa.metadata)).toBeUndefined()
    await kube.delete(Deployment, metadata)
  })

  test('modelmesh deploys a runtime, loads a predictor on a fake mesh, and refuses a bad runtime', async () => {
    const namespace = 'modelmesh-serving'
    await sandbox.kube.create(Namespace, { metadata: { name: namespace } })
    const here = fixturesIn(sandbox, namespace)
    const etcd = await startEtcd(sandbox.plane.workspace)
    const mesh = await FakeMesh.start({ etcd, base: `${namespace}/mm/${SERVICE}` })
    onTestFinished(() => mesh.stop())
    const endpoints = `http://${await sandbox.node.expose(Number(new URL(etcd.url).port))}`
    await here.secret('model-serving-etcd', { etcd_connection: JSON.stringify({ endpoints, root_prefix: namespace }) })
    await here.configure({ modelMeshEndpoint: await sandbox.node.expose(mesh.port) })
    await install('modelmesh', namespace)

    expect(
      await refusalOf(() => here.runtime('bad', { supportedModelFormats: [] }, { autoscalerClass: 'other' })),
    ).toContain('autoscalerClass')
    await here.runtime('kiln')
    await here.predictor('pot')
    await expect.poll(() => here.status('pot')).toMatchObject({ activeModelState: 'Loaded' })
    await expect.poll(async () => (await here.deployment('kiln'))?.spec.replicas).toBe(2)
  })

  test("nutanix makes and deletes a machine's VM on a fake Prism Central, and defaults a template", async () => {
    const { kube } = sandbox
    await sandbox.apply(...capiCrds('v1beta2'))
    await install('nutanix', 'capx-system')
    const prism = await FakePrism.start(Date.now, await certificate([NODE_ADDRESS]))
    onTestFinished(prism.close)
    await sandbox.node.expose(prism.port)
    const namespace = await sandbox.namespace()
    const template = {
      metadata: { namespace, name: 't' },
      spec: { template: { spec: { ...SPEC, image: { type: 'name' } } } },
    }
    const defaulted = async () =>
      (await kube.create(NutanixMachineTemplate, template, { dryRun: true })).spec.template.spec.image
    await expect.poll(defaulted).toEqual({ type: 'name', name: 'PLACEHOLDER' })

    await addCluster(kube, namespace, prism, { prismCentral: { address: NODE_ADDRESS } })
    const { metadata } = await addMachine(kube, namespace, 'm')
    await expect.poll(async () => (await kube.get(NutanixMachine, metadata)).status?.ready).toBe(true)
    expect(prism.named('m-vm')).toMatchObject([{ powerState: 'ON' }])
    await kube.delete(NutanixMachine, metadata)
    await expect.poll(() => kube.get(NutanixMachine, metadata)).toBeUndefined()
    expect([prism.named('m-vm'), prism.violations]).toEqual([[], []])
  })

  test("cozystack counts a running Pod as a Workload, admits it through its pool's guard, and holds the budget", async () => {
    const { kube } = sandbox
    await sandbox.apply(...definitions().filter(({ spec }) => !spec.group.endsWith('cozystack.io')))
    await install('cozystack', 'cozy-system')
    for (const name of ['tenant-root', 'tenant-p', 'tenant-p-c']) await kube.create(Namespace, { metadata: { name } })
    await kube.create(HelmRelease, release('tenant-root', 'tenant-p', 'Tenant'))
    await kube.create(HelmRelease, release('tenant-p', 'tenant-c', 'Tenant'))
    await kube.create(ResourceQuota, {
      metadata: { namespace: 'tenant-p', name: 'tenant-quota' },
      spec: { hard: { cpu: '100m' } },
    })
    const roomIn = async (namespace) =>
      (await kube.get(ResourceQuota, { namespace, name: 'tenant-quota-allocated' }))?.status?.hard?.cpu
    await expect.poll(() => roomIn('tenant-p-c')).toBe('100m')

    await kube.create(WorkloadMonitor, monitor('tenant-p-c', 'db', { minReplicas: 1 }))
    const pod = (namespace) => ({
      metadata: { namespace, name: 'one', labels: { app: 'db' } },
      spec: podSpec({ cpu: '60m' }),
    })
    await waitFor('the Pod to be admitted', () => kube.create(Pod, pod('tenant-p-c')))
    await expect(kube.create(Pod, pod('tenant-p'))).rejects.toThrow('exceeded quota')
    const reservations = await kube.list(ConfigMap, { namespace: 'cozy-system', labelSelector: 'ebbtide.dev/document' })
    expect(reservations.filter(({ metadata }) => metadata.name.includes('reserv'))).toHaveLength(1)
    await expect
      .poll(async () => (await kube.get(Workload, { namespace: 'tenant-p-c', name: 'pod-one' }))?.status)
      .toMatchObject({ operational: true, resources: { cpu: '60m' } })
    await expect.poll(() => roomIn('tenant-p')).toBe('40m')
  })
})
