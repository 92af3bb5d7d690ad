import { Secret } from 'ebbtide/kinds'
import { expect, onTestFinished, test } from 'vitest'
import { Cluster, Machine } from '../../../functions/nutanix/api/capi.ts'
import {
  NutanixCluster,
  NutanixFailureDomain,
  NutanixMachine,
  NutanixMachineTemplate,
} from '../../../functions/nutanix/api/index.ts'
import set from '../../../functions/nutanix/index.ts'
import { crdsOf } from '../../../runtime/manifests/crd.ts'
import { bridgePermissions } from '../../../runtime/manifests/permissions.ts'
import { condition } from '../../support/sandbox.ts'
import { capiCrds, capxCrds } from './crds.ts'
import { FINALIZER, IN_DOMAIN, naming } from './domains.ts'
import { provisioned } from './machines.ts'
import { addCluster, addMachine, apiKeyCredentials, credentials, named, ownerOf, SPEC } from './objects.ts'
import { FakePrism } from './prism/fake.ts'

const GROUP = 'infrastructure.cluster.x-k8s.io'
const LONG = { timeout: 30_000 }
const lastTransitionTime = '2026-01-01T00:00:00Z'
const met = (...types) => types.map((type) => ({ type, status: 'True', lastTransitionTime }))
const inBothForms = (conditions) => ({
  conditions,
  v1beta2: { conditions: conditions.map((each) => ({ ...each, reason: 'Succeeded', message: '' })) },
})
const brief = (conditions) =>
  conditions.map(({ type, status, lastTransitionTime }) => [type, status, lastTransitionTime])

/** What a provider leaves of a running cluster with one machine, in the domain `fd1`. */
const LEFT_BY = {
  'CAPX 1.7': {
    spec: naming('fd1').spec,
    finalizerOf: (name) => `${GROUP}/${name}`,
    claim: `${GROUP}/nutanixclustercredential`,
    clusterConditions: inBothForms(met('ClusterCategoryCreated', 'FailureDomainsValidated', 'PrismClientInit')),
    machine: { ...inBothForms(met('VMAddressesAssigned', 'VMProvisioned')), failureDomain: 'fd1' },
  },
  '0.1.0': {
    spec: { failureDomains: [{ name: 'fd1', controlPlane: true, cluster: named('pe'), subnets: [named('net')] }] },
    finalizerOf: (name) => `${name}.${GROUP}`,
    claim: `nutanixcluster/${GROUP}`,
    clusterConditions: { conditions: met('ClusterCategoryCreated', 'FailureDomainsReconciled', 'PrismClientInit') },
    machine: { conditions: met('VMAddressesAssigned', 'VMProvisioned') },
    record: { version: 1, for: 'm', vmName: 'm-vm', requestId: '3f2b8c1e-7a54-4d09-9c63-0e5d1b7a42f8' },
  },
}

async function leftBy(sandbox, { spec, finalizerOf, claim, clusterConditions, machine, record }) {
  const { kube } = sandbox
  const [namespace, prism] = await Promise.all([sandbox.namespace(), FakePrism.start(Date.now)])
  onTestFinished(prism.close)
  prism.taskMs = 0
  const at = (name) => ({ namespace, name })
  const { extId } = prism.add('categories', { key: 'KubernetesClusterName', value: 'demo' })
  const description = record && `capi-request:${record.requestId}`
  const vm = prism.addVm({ name: 'm-vm', powerState: 'ON', categories: [{ extId }], description })
  await addCluster(kube, namespace, prism, { spec: { ...spec, controlPlaneEndpoint: {} } })
  await kube.create(NutanixFailureDomain, {
    metadata: { ...at('fd1'), finalizers: [FINALIZER] },
    spec: { prismElementCluster: named('pe'), subnets: [named('net')] },
  })
  const cluster = await kube.patch(NutanixCluster, at('infra'), {
    metadata: { finalizers: [finalizerOf('nutanixcluster')] },
  })
  await kube.patch(Secret, at('login'), { metadata: { finalizers: [claim], ownerReferences: [ownerOf(cluster)] } })
  const failureDomains = { fd1: { controlPlane: true } }
  await kube.patch(
    NutanixCluster,
    at('infra'),
    { status: { ready: true, failureDomains, ...clusterConditions } },
    'status',
  )
  await addMachine(kube, namespace, 'm', {
    machine: IN_DOMAIN.machine,
    metadata: {
      finalizers: [finalizerOf('nutanixmachine')],
      annotations: record && { 'ebbtide.dev/vm-create': JSON.stringify(record) },
    },
    spec: { ...(record && IN_DOMAIN.spec), providerID: `nutanix://${vm.extId}` },
  })
  const addresses = [{ type: 'InternalIP', address: '192.0.2.7' }]
  const status = { ready: true, vmUUID: vm.extId, addresses, ...machine }
  return { namespace, prism, at, before: await kube.patch(NutanixMachine, at('m'), { status }, 'status') }
}

/** Under CAPX's CRDs. The last of these tests replaces them with ours. */
export function takeoverTests(sandbox) {
  const template = (metadata, spec) => ({ metadata, spec: { template: { spec: { ...SPEC, ...spec } } } })

  test("a template's empty image gets a placeholder under its gate, and a template gets its capacity", async () => {
    const { kube } = sandbox
    const { at, stop } = await sandbox.operate(set, { crds: [] })
    const imageAfter = async (name, image) =>
      (await kube.create(NutanixMachineTemplate, template(at(name), { image }))).spec.template.spec.image
    expect(await imageAfter('a', { type: 'name', name: '' })).toEqual(named('PLACEHOLDER'))
    expect(await imageAfter('b', { type: 'uuid' })).toEqual({
      type: 'uuid',
      uuid: '00000000-0000-0000-0000-000000000000',
    })
    expect(await imageAfter('c', named('ubuntu'))).toEqual(named('ubuntu'))
    await expect(kube.create(NutanixMachineTemplate, { metadata: at('d'), spec: {} })).rejects.toThrow('spec.template')

    const capacity = async () => (await kube.get(NutanixMachineTemplate, at('c'))).status?.capacity
    const change = (spec) => kube.patch(NutanixMachineTemplate, at('c'), { spec: { template: { spec } } })
    await change({ vcpusPerSocket: 3, gpus: [named('A100'), named('A100')] })
    await expect.poll(capacity).toEqual({ cpu: '6', memory: '4Gi', 'nvidia.com/gpu': '2' })
    const changed = await change({ gpus: null, memorySize: 2 ** 33, image: { name: null } })
    expect(changed.spec.template.spec.image).toEqual(named('PLACEHOLDER'))
    await expect.poll(capacity).toEqual({ cpu: '6', memory: '8589934592' })

    await stop()
    const gated = await sandbox.operate(set, {
      crds: [],
      settings: { FEATURE_GATES: 'DefaultToPlaceholderImageUUID=true' },
    })
    const made = kube.create(NutanixMachineTemplate, template(gated.at('a'), { image: { type: 'name' } }))
    if (capxCrds) await expect(made).rejects.toThrow('spec.template.spec.image')
    else expect((await made).spec.template.spec.image).toEqual({ type: 'name' })
  })

  test('what CAPX 1.7 and 0.1.0 left runs on unharmed, as the CRDs and Cluster API move to v1beta2', async () => {
    const { kube } = sandbox
    const sites = await Promise.all(Object.values(LEFT_BY).map((each) => leftBy(sandbox, each)))
    for (const site of sites) {
      site.operator = await sandbox.operate(set, { crds: [], namespace: site.namespace })
    }
    const expectAll = async (failureDomains, initialization) => {
      for (const { at, before, prism, operator } of sites) {
        const statuses = async () => {
          const [cluster, machine] = [
            await kube.get(NutanixCluster, at('infra')),
            await kube.get(NutanixMachine, at('m')),
          ]
          return [cluster.status.failureDomains, cluster.status.initialization, machine.status.initialization]
        }
        await expect.poll(statuses, LONG).toEqual([failureDomains, initialization, initialization])
        await operator.settled()
        const { metadata, spec, status } = await kube.get(NutanixMachine, at('m'))
        const { ready, vmUUID, addresses, conditions } = before.status
        expect([metadata.annotations, spec]).toEqual([before.metadata.annotations, before.spec])
        expect(status).toMatchObject({ ready, vmUUID, addresses, failureDomain: 'fd1' })
        expect(status.conditions).toEqual([expect.objectContaining({ type: 'Ready', status: 'True' }), ...conditions])
        for (const each of [status, (await kube.get(NutanixCluster, at('infra'))).status]) {
          expect(brief(each.v1beta2.conditions)).toEqual(brief(each.conditions))
          expect(each.conditions.filter(({ status }) => status !== 'True')).toEqual([])
        }
        expect(prism.calls.filter(({ method }) => method !== 'GET')).toEqual([])
      }
    }
    const [map, list] = [{ fd1: { controlPlane: true } }, [{ name: 'fd1', controlPlane: true }]]
    await expectAll(map, undefined)
    await sandbox.apply(...capiCrds('v1beta1'))
    for (const { at } of sites)
      await expect.poll(() => kube.get(Cluster, at('demo'))).toMatchObject({ apiVersion: 'cluster.x-k8s.io/v1beta1' })
    await sandbox.apply(...crdsOf(set))
    await expectAll(map, { provisioned: true })
    await sandbox.apply(...capiCrds('v1beta1', 'v1beta2'))
    await expectAll(list, { provisioned: true })
    await sandbox.apply(...capiCrds('v1beta2'))

    for (const { at } of sites) {
      await kube.delete(NutanixFailureDomain, at('fd1'))
      await kube.delete(NutanixMachine, at('m'))
    }
    for (const { at, prism } of sites) {
      await expect.poll(() => kube.get(NutanixMachine, at('m')), LONG).toBeUndefined()
      expect(await kube.get(NutanixFailureDomain, at('fd1'))).toBeDefined()
      await Promise.all([kube.delete(Machine, at('m-vm')), kube.delete(NutanixCluster, at('infra'))])
      const left = () => Promise.all([kube.get(NutanixCluster, at('infra')), kube.get(NutanixFailureDomain, at('fd1'))])
      await expect.poll(left, LONG).toEqual([undefined, undefined])
      const { finalizers, ownerReferences } = (await kube.get(Secret, at('login'))).metadata
      expect([prism.vms, prism.categories, finalizers, ownerReferences]).toEqual([[], [], undefined, undefined])
    }
  }, 120_000)
}

/** Under our CRDs, with only v1beta2 of Cluster API served. */
export function v1beta2Tests(sandbox, world) {
  test("a machine waits for the Cluster's initialization, and is then provisioned under both contracts", async () => {
    const site = await world.site({ isReady: false })
    expect((await site.settle('infra')).status).toMatchObject({ ready: true, initialization: { provisioned: true } })
    await site.add('m', { machine: { bootstrap: {} } })
    const reasonAfter = async (initialization) => {
      await site.patch(Cluster, 'demo', { status: { initialization } }, 'status')
      const { status } = await site.settle()
      expect(status.initialization).toEqual({})
      return status.v1beta2.conditions.find(({ type }) => type === 'Ready').reason
    }
    expect(await reasonAfter({ infrastructureProvisioned: false })).toBe('ClusterInfrastructureNotReady')
    expect(await reasonAfter({ infrastructureProvisioned: true })).toBe('ControlplaneNotInitialized')
    expect(await reasonAfter({ controlPlaneInitialized: true })).toBe('BootstrapDataNotReady')
    await site.patch(Machine, 'm-vm', { spec: { bootstrap: { dataSecretName: 'boot' } } })
    const { status } = await site.settle()
    expect(status).toMatchObject({ ready: true, initialization: { provisioned: true } })
    expect(status.conditions.filter(({ status, reason }) => status !== 'True' || !reason)).toEqual([])
    expect(await site.run()).toMatchObject({ reads: [], writes: [] })
  })

  test('a failure shows in the condition that Cluster API copies', async () => {
    const site = await world.site()
    await site.add('m', { spec: { image: named('nope') } })
    expect(condition(await site.settle())).toMatchObject({
      ...{ status: 'False', severity: 'Error', reason: 'VMConfigInvalid' },
      message: 'no image has the name "nope"',
    })
    expect(await site.run()).toMatchObject({ reads: [], writes: [] })
  })

  test('an API key goes in place of a password, and a wrong one is named and not shown', async () => {
    const site = await world.site()
    site.prism.apiKey = 'right-key-41d7'
    await site.patch(Secret, 'login', { stringData: apiKeyCredentials('wrong-key-93b0') })
    await site.run('infra')
    expect(condition(await site.cluster(), 'PrismClientInit').message).toContain('check the API key')
    await site.patch(Secret, 'login', { stringData: apiKeyCredentials('right-key-41d7') })
    await site.settle('infra').then(() => site.running())
    expect(JSON.stringify([site.output, await site.cluster()])).not.toMatch(/key-41d7|key-93b0/)
  })

  test('the bridge has no access to Secrets outside its own namespace, and lists none', () => {
    const placement = { installation: 'nutanix', namespace: 'nutanix-system' }
    const onSecrets = bridgePermissions(set, placement, { issuedCertificate: true }).filter(
      (it) => it.resource === 'secrets',
    )
    expect(onSecrets.map(({ where, verbs, name }) => [where, verbs, name !== undefined])).toEqual([
      ['own', ['create'], false],
      ['own', ['get', 'patch'], true],
    ])
  })

  test('a Secret that is missing or malformed is polled, and one that is replaced is claimed again', async () => {
    const site = await world.site()
    await Promise.all([site.delete(Secret, 'login'), site.delete(Secret, 'boot'), site.add()])
    const expectPoll = async (key) =>
      expect(await site.run(key)).toMatchObject({ outcome: 'done', requeueAfterMs: 30_000 })
    await expectPoll('infra')
    expect(await sandbox.events(site.namespace, 'infra')).toMatchObject([{ reason: 'UnusableReference' }])
    await site.create(Secret, 'login', { stringData: { credentials: '{' } })
    await expectPoll('infra').then(() => expectPoll('m'))
    await site.patch(Secret, 'login', { stringData: credentials(), metadata: { finalizers: null, annotations: null } })
    await expectPoll('m')
    expect((await provisioned(site)).reason).toBe('BootstrapDataNotReady')
    expect(await site.run('infra')).toMatchObject({ requeueAfterMs: 3_600_000 })
    expect((await site.get(Secret, 'login')).metadata.finalizers).toHaveLength(1)
  })

  test('the bridge is not ready while Cluster API serves neither version', async () => {
    const { urls } = await sandbox.operate(set, { crds: [] })
    const readiness = () => fetch(`${urls.health}/readyz`).then(async (answer) => [answer.status, await answer.text()])
    await expect.poll(readiness).toEqual([200, expect.anything()])
    await sandbox.apply(...capiCrds('v1beta3'))
    await expect.poll(readiness, LONG).toEqual([503, expect.stringContaining('Cluster is not installed')])
    await sandbox.apply(...capiCrds('v1beta3', 'v1beta2'))
    await expect.poll(readiness, LONG).toEqual([200, expect.anything()])
  })
}
