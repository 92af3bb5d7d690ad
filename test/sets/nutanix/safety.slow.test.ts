import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { ConfigMap, Secret } from 'ebbtide/kinds'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { Cluster, Machine } from '../../../functions/nutanix/api/capi.ts'
import { CLAIM_FINALIZER, CLUSTER_FINALIZER, MACHINE_FINALIZER } from '../../../functions/nutanix/api/finalizers.ts'
import { NutanixCluster, NutanixMachine } from '../../../functions/nutanix/api/index.ts'
import set from '../../../functions/nutanix/index.ts'
import { crdsOf } from '../../../runtime/manifests/crd.ts'
import { temporaryDirectory } from '../../support/cli.ts'
import { condition, gate, useSandbox } from '../../support/sandbox.ts'
import { provisioned } from './machines.ts'
import { addCluster, addMachine, ownerOf } from './objects.ts'
import { FakePrism } from './prism/fake.ts'
import { refusal } from './prism/routes.ts'
import { worldOf } from './world.ts'

const sandbox = useSandbox()
const world = worldOf(sandbox)
const FAILED = { failureReason: 'CreateError', failureMessage: 'power-on failed' }
const providedBy = ({ extId }) => ({ providerID: `nutanix://${extId}` })

/** As a later release's CRDs do, these store fields that the set does not know. */
function laterCrds() {
  const crds = crdsOf(set)
  for (const { spec } of crds) {
    const { properties } = spec.versions[0].schema.openAPIV3Schema.properties.spec
    if (spec.names.kind === 'NutanixMachine') {
      properties.profile = { type: 'string' }
      properties.image.properties.digest = { type: 'string' }
    }
  }
  return crds
}

beforeAll(() => world.install(laterCrds(), 'v1beta2'))
afterAll(() => world.close())

/** A ready cluster, and a way to give it a VM as CAPX makes them. */
async function capxSite() {
  const site = await world.site()
  await site.settle('infra')
  const categories = [{ extId: site.prism.categories[0].extId }]
  site.capxVm = (name = 'm-vm', more = {}) => site.prism.addVm({ name, powerState: 'ON', categories, ...more })
  return site
}

/** Another namespace's cluster of the same name, in the same Prism. */
async function namesakeOf({ prism, clock }, address = '127.0.0.1') {
  const site = await world.site({
    prismCentral: { address, port: prism.port, insecure: true, additionalTrustBundle: undefined },
  })
  site.clock = clock
  return site
}

/** A machine as CAPX left it. */
async function inherit(site, { status, spec, finalizer = MACHINE_FINALIZER.name } = {}) {
  await site.add('m', { spec, metadata: { finalizers: [finalizer] } })
  if (status) await site.patch(NutanixMachine, 'm', { status }, 'status')
}

async function remove(site, name = 'm') {
  await site.delete(NutanixMachine, name)
  expect(await site.settle(name)).toBeUndefined()
}

describe('a Secret and a ConfigMap that a cluster names', () => {
  test.each(['Background', 'Foreground'])(
    "outlive a %s delete, though CAPX made them the cluster's",
    async (propagationPolicy) => {
      const site = await world.site({ prismCentral: { additionalTrustBundle: { kind: 'ConfigMap', name: 'ca' } } })
      const claimed = { ownerReferences: [ownerOf(await site.cluster())], finalizers: [CLAIM_FINALIZER.inherited] }
      await site.create(ConfigMap, 'ca', { metadata: claimed, data: { 'ca.crt': site.prism.ca } })
      await site.patch(Secret, 'login', { metadata: claimed })
      await site.create(ConfigMap, 'witness', { metadata: { ownerReferences: claimed.ownerReferences } })
      await site.settle('infra')
      const path = `/apis/${NutanixCluster.apiVersion}/namespaces/${site.namespace}/nutanixclusters/infra`
      await sandbox.kube.request('delete', { method: 'DELETE', path: `${path}?propagationPolicy=${propagationPolicy}` })
      await site.settle('infra')
      await expect
        .poll(() => Promise.all([site.cluster(), site.get(ConfigMap, 'witness')]))
        .toEqual([undefined, undefined])
      for (const { metadata } of [await site.get(Secret, 'login'), await site.get(ConfigMap, 'ca')]) {
        expect([metadata.deletionTimestamp, metadata.finalizers, metadata.ownerReferences]).toEqual(
          Array(3).fill(undefined),
        )
      }
    },
  )

  test("keep their own controller, and are not marked for a move; a later release's finalizer is enough", async () => {
    const site = await world.site()
    const ownerReferences = [{ ...ownerOf(await site.create(ConfigMap, 'vault', {})), controller: true }]
    await site.patch(Secret, 'login', { metadata: { ownerReferences } })
    await site.settle('infra')
    expect((await site.get(Secret, 'login')).metadata.labels).toBeUndefined()
    await site.patch(NutanixCluster, 'infra', { metadata: { finalizers: [CLUSTER_FINALIZER.inherited] } })
    await site.delete(NutanixCluster, 'infra')
    expect(await site.settle('infra')).toBeUndefined()
    const { metadata } = await site.get(Secret, 'login')
    expect([metadata.ownerReferences, metadata.finalizers]).toEqual([ownerReferences, undefined])
  })
})

describe("another namespace's VM", () => {
  test.each([
    ['by name', true, () => ({})],
    ['by name, though no machine has recorded it', false, () => ({})],
    ['by its id', true, (vm) => ({ spec: providedBy(vm) })],
  ])('is not adopted or deleted %s', async (_, isRecorded, optionsFor) => {
    const ours = await capxSite()
    const vm = ours.capxVm()
    if (isRecorded) await ours.running('m', { spec: providedBy(vm) })
    const theirs = await namesakeOf(ours)
    await theirs.add('m', optionsFor(vm))
    await theirs.run()
    expect((await provisioned(theirs)).reason).toBe('VMNameConflict')
    expect(JSON.stringify((await theirs.machine()).status)).not.toContain(ours.namespace)
    await remove(theirs)
    expect([ours.prism.named('m-vm'), ours.prism.tasks]).toEqual([[vm], []])
  })

  test('is not taken by a copy of its machine, and goes with the original', async () => {
    const ours = await capxSite()
    const vm = await ours.running()
    const theirs = await namesakeOf(ours)
    const { annotations } = (await ours.machine()).metadata
    for (const spec of [{}, providedBy(vm)]) {
      await theirs.add('m', { spec, metadata: { annotations } })
      await theirs.run()
      expect((await provisioned(theirs)).reason).toBe('VMNameConflict')
      await remove(theirs)
      await theirs.delete(Machine, 'm-vm')
      expect(ours.prism.named('m-vm')).toEqual([vm])
    }
    await theirs.add('m', { spec: providedBy(vm) })
    await remove(ours)
    expect(ours.prism.vms).toEqual([])
  })

  test('that two machines were both bound to stays until the second goes', async () => {
    const ours = await capxSite()
    const [vm, theirs] = [ours.capxVm(), await namesakeOf(ours)]
    for (const site of [ours, theirs])
      await inherit(site, { spec: providedBy(vm), status: { ready: true, vmUUID: vm.extId } })
    await remove(theirs)
    expect(ours.prism.named('m-vm')).toEqual([vm])
    await remove(ours)
    expect(ours.prism.vms).toEqual([])
  })

  test('is not adopted if it is older than the machine, or if other namespaces cannot be read', async () => {
    const site = await capxSite()
    const vm = site.capxVm('m-vm', { createTime: '2020-01-01T00:00:00Z' })
    await site.add()
    expect((await site.run()).error).toContain('older than the machine')
    vm.createTime = new Date(site.clock.now()).toISOString()
    const { environment } = site
    site.environment = { ...environment, watchNamespace: site.namespace }
    expect((await site.run()).error).toContain('--watch-namespace')
    const refused = { status: 403, body: { text: async () => '{"message":"refused by the test"}' } }
    const send = (request) => (/v1beta1\/nutanixmachines/.test(request.path) ? refused : environment.send(request))
    site.environment = { ...environment, send }
    expect((await site.run()).error).toContain('refused by the test')
    site.environment = environment
    expect((await site.settle()).status.vmUUID).toBe(vm.extId)
  })

  test('keeps its category when a namesake cluster goes', async () => {
    const ours = await capxSite()
    const theirs = await namesakeOf(ours)
    await theirs.settle('infra')
    await theirs.delete(NutanixCluster, 'infra')
    expect(await theirs.settle('infra')).toBeUndefined()
    expect(ours.prism.categories).toHaveLength(1)
  })
})

describe('no VM is left', () => {
  test.each([true, false])(
    "by a failed machine with only a later release's finalizer; seen before its delete: %s",
    async (isSeen) => {
      const site = await capxSite()
      const vm = site.capxVm()
      await inherit(site, {
        spec: providedBy(vm),
        status: { ...FAILED, vmUUID: vm.extId },
        finalizer: MACHINE_FINALIZER.inherited,
      })
      if (isSeen) expect((await site.settle()).metadata.finalizers).toContain(MACHINE_FINALIZER.name)
      await remove(site)
      expect(site.prism.vms).toEqual([])
    },
  )

  test.each([FAILED, undefined])(
    'by a machine with no stored id, though Prism is down at first: %j',
    async (status) => {
      const site = await capxSite()
      site.capxVm()
      await inherit(site, { status })
      await site.delete(NutanixMachine, 'm')
      site.prism.inject('before', 'list VMs', refusal(503, 'under maintenance'))
      await site.run()
      expect((await provisioned(site)).reason).toBe('DeletionFailed')
      expect(await site.settle()).toBeUndefined()
      expect(site.prism.vms).toEqual([])
    },
  )

  test('by a machine of ours that lost its id', async () => {
    const site = await capxSite()
    await site.running()
    await site.patch(NutanixMachine, 'm', { spec: { providerID: null } })
    await site.move('m')
    await remove(site)
    expect(site.prism.vms).toEqual([])
  })

  test.each([
    ['its Node reports', (site) => site.prism.addVm({ name: 'm-vm' }), true, 0],
    ["has the cluster's category", (site) => site.capxVm(), false, 0],
    ["its Node reports, unless that is a stranger's", (site) => site.prism.addVm({ name: 'database' }), true, 1],
  ])('whose new id %s', async (_, makeVm, isReported, left) => {
    const site = await capxSite()
    const [vm, old] = [makeVm(site), { extId: crypto.randomUUID() }]
    await inherit(site, { spec: providedBy(old), status: { ready: true, vmUUID: old.extId } })
    const required =
      'architecture bootID containerRuntimeVersion kernelVersion kubeProxyVersion kubeletVersion machineID operatingSystem osImage'
    const nodeInfo = {
      ...Object.fromEntries(required.split(' ').map((name) => [name, ''])),
      systemUUID: vm.extId.toUpperCase(),
    }
    if (isReported) await site.patch(Machine, 'm-vm', { status: { nodeInfo } }, 'status')
    await remove(site)
    expect(site.prism.vms).toHaveLength(left)
  })

  test.each(['adopted', 'made'])('that was %s, and came back with a new id and no description', async (how) => {
    const site = await capxSite()
    if (how === 'adopted') site.capxVm()
    await site.running()
    Object.assign(site.prism.vms[0], { extId: crypto.randomUUID(), description: '' })
    await remove(site)
    expect(site.prism.vms).toEqual([])
  })

  test('without a word, when it cannot be shown to be ours', async () => {
    const site = await capxSite()
    const { extId } = site.capxVm()
    await namesakeOf(site, 'localhost')
    await inherit(site, { status: FAILED })
    await remove(site)
    expect(await sandbox.events(site.namespace, 'm')).toMatchObject([
      { reason: 'VMLeft', message: expect.stringContaining(extId) },
    ])
  })

  test('and a machine that never reached Prism goes without it', async () => {
    const site = await capxSite()
    site.prism.close()
    await site.add().then(() => site.run())
    await remove(site)
  })
})

describe('what is not supported', () => {
  test.each([
    [{ machine: { failureDomain: 'NutanixMetro/east' } }, 'NutanixMetro/east'],
    [{ spec: { bootstrapRef: { kind: 'ConfigMap', name: 'boot' } } }, 'ConfigMap'],
    [{ spec: { profile: 'large', subnet: undefined } }, 'spec.profile'],
  ])('%j makes no VM, and fails no machine', async (options, cause) => {
    const site = await world.site()
    await site.add('m', options)
    await site.run()
    expect(await provisioned(site)).toMatchObject({ reason: 'Unsupported', message: expect.stringContaining(cause) })
    expect([(await site.machine()).status.failureReason, site.prism.made]).toEqual([undefined, []])
  })

  test('a field that a running machine gains is named, and kept', async () => {
    const site = await world.site()
    await site.running()
    await site.patch(NutanixMachine, 'm', { spec: { image: { digest: 'abc' } } })
    const machine = await site.settle()
    expect(machine).toMatchObject({ spec: { image: { digest: 'abc' } }, status: { ready: true } })
    expect(condition(machine, 'SpecSupported').message).toContain('spec.image.digest')
    expect(await site.run()).toMatchObject({ reads: [], writes: [] })
  })

  test.each([
    [{ Port: 9441 }, 'Port'],
    [{ credentialRef: { name: 'login', insecure: true } }, 'insecure'],
    [{ insecure: 'false' }, 'insecure'],
  ])('%j in the config file is refused by name', async (odd, name) => {
    const site = await world.site({ spec: { prismCentral: undefined } })
    const file = join(await temporaryDirectory(), 'prismCentral')
    await writeFile(
      file,
      JSON.stringify({ address: '127.0.0.1', port: site.prism.port, credentialRef: { name: 'login' }, ...odd }),
    )
    site.settings = { PRISM_CONFIG_FILE: file, POD_NAMESPACE: site.namespace }
    expect((await site.run('infra')).error).toMatch(new RegExp(`is not an endpoint: .*${name}`))
  })
})

test('a create whose task fails because its image had just been replaced is sent again', async () => {
  const site = await world.site()
  site.prism.failing.CreateVm = { message: 'no such image' }
  await site.add().then(() => site.run())
  site.prism.images.shift()
  const { extId } = site.prism.add('images', { name: 'ubuntu' })
  expect((await site.settle('m', { stepMs: 10_000 })).status.ready).toBe(true)
  expect(site.prism.vms).toMatchObject([
    { disks: [{ backingInfo: { dataSource: { reference: { imageExtId: extId } } } }] },
  ])
})

describe('a Prism that has stopped answering', () => {
  test('gets one call at a time, until it answers again', async () => {
    const site = await world.site({ settings: { PRISM_REQUEST_TIMEOUT: '200ms' } })
    await Promise.all(['a', 'b'].map((name) => site.add(name)))
    const answer = gate()
    site.prism.before = () => answer.opened
    expect((await site.run('a')).error).toContain('no answer within')
    site.settings = {}
    const calls = site.prism.calls.length
    const probe = site.run('a')
    await expect.poll(() => site.prism.calls.length).toBeGreaterThan(calls)
    expect((await site.run('b')).error).toContain('has stopped answering')
    answer.open()
    await probe
    expect((await site.settle('b')).status.ready).toBe(true)
  })

  // Last, as it runs the set over every namespace.
  test("holds up no other namespace's machine", async () => {
    const { kube } = sandbox
    for (const { metadata } of await kube.list(Cluster)) await kube.patch(Cluster, metadata, { spec: { paused: true } })
    const [silent, healthy] = await Promise.all([FakePrism.start(Date.now), FakePrism.start(Date.now)])
    onTestFinished(() => [silent, healthy].forEach((prism) => void prism.close()))
    healthy.taskMs = 0
    silent.before = () => gate().opened
    const [slow, quick] = [await sandbox.namespace(), await sandbox.namespace()]
    await Promise.all([addCluster(kube, slow, silent), addCluster(kube, quick, healthy)])
    await Promise.all(Array.from({ length: 30 }, (_, index) => addMachine(kube, slow, `m${index}`)))
    const settings = { WATCH_NAMESPACE: '', PRISM_REQUEST_TIMEOUT: '100s', CREATE_SETTLE: '150s' }
    await sandbox.operate(set, { crds: [], settings })
    onTestFinished(silent.close)
    await expect.poll(() => silent.count('list VMs')).toBeGreaterThanOrEqual(5)
    const { metadata } = await addMachine(kube, quick, 'm')
    await expect.poll(async () => (await kube.get(NutanixMachine, metadata)).status?.ready).toBe(true)
  })
})
