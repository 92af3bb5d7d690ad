import { ConfigMap, Namespace, Node, Pod, ServiceAccount } from 'ebbtide/kinds'
import { fixedClock } from 'ebbtide/testing'
import { afterEach, beforeAll, expect, test } from 'vitest'
import { HelmRelease } from '../../../../functions/cozystack/api/flux.ts'
import { GPUClass, GPUDevice, GPUNode } from '../../../../functions/cozystack/api/gpu.ts'
import {
  VirtualMachineInstance,
  VirtualMachineInstanceMigration,
} from '../../../../functions/cozystack/api/kubevirt.ts'
import { Workload, WorkloadMonitor } from '../../../../functions/cozystack/api/workloads.ts'
import cozystack from '../../../../functions/cozystack/index.ts'
import { KubeClient } from '../../../../runtime/kube/client.ts'
import { dryRunning } from '../../../../runtime/kube/dry-run.ts'
import { LEASE } from '../../../../runtime/kube/lease.ts'
import { crdsOf } from '../../../../runtime/manifests/crd.ts'
import { referenceCrds } from '../../../support/cases.ts'
import { ebbtide } from '../../../support/cli.ts'
import { fakeCrd } from '../../../support/fake-crd.ts'
import { faultProxy } from '../../../support/proxy.ts'
import { gate, useSandbox } from '../../../support/sandbox.ts'
import {
  conditionOf,
  device,
  G,
  gpuClass,
  inventory,
  listing,
  node,
  ownerRef,
  pod,
  RESOURCE,
  tenant,
} from './objects.ts'

const sandbox = useSandbox({ controllers: false })
const NS = 'tenant-a'
const at = (name) => ({ namespace: NS, name })
const REFERENCE = { [`${G}/device-reference`]: 'true' }
const OWN_CRDS = ['gpuclasses', 'gpudevices', 'gpunodes'].map((plural) => `${G}_${plural}`)
const crds =
  referenceCrds(
    ...[...OWN_CRDS, 'cozystack.io_workloads', 'cozystack.io_workloadmonitors'].map((name) => `cozystack/${name}.yaml`),
  ) ?? crdsOf(cozystack)

const operate = (settings = {}, options = {}) =>
  sandbox.operate(cozystack, {
    namespace: 'cozy-system',
    crds: [],
    settings: { WATCH_NAMESPACE: '', ENABLE_GPU: 'true', GPU_ONLY: 'true', ...settings },
    ...options,
  })
const BINDER_ALONE = { FUNCTIONS: 'gpu-binder' }

async function addWithStatus(kind, { status, ...object }) {
  const { metadata } = await sandbox.kube.create(kind, object)
  await sandbox.kube.patch(kind, metadata, { status }, 'status')
}
async function offer(units) {
  await sandbox.kube.create(GPUClass, gpuClass())
  for (const [name, count] of Object.entries(units)) await addWithStatus(Node, node(name, count))
}
const statusOf = async (name) => (await sandbox.kube.get(GPUDevice, at(name)))?.status
const phases = async () => (await sandbox.kube.list(GPUDevice)).map(({ status }) => status?.phase).sort()
const vmiOf = (name, ...entries) => ({
  metadata: { ...at(name), labels: REFERENCE, annotations: listing(...entries) },
  spec: { domain: { cpu: { cores: 2 } } },
})

beforeAll(async () => {
  for (const name of ['cozy-system', 'tenant-root', NS]) await sandbox.kube.create(Namespace, { metadata: { name } })
  await sandbox.kube.create(ServiceAccount, { metadata: at('default') })
})

// Before the operators stop, so finalizers may be put back until each object is gone.
afterEach(async () => {
  for (const kind of [
    VirtualMachineInstance,
    Pod,
    GPUDevice,
    GPUClass,
    GPUNode,
    Node,
    HelmRelease,
    Workload,
    WorkloadMonitor,
  ]) {
    for (const { metadata } of await sandbox.kube.list(kind).catch(() => [])) {
      await sandbox.kube.delete(kind, metadata)
      await sandbox.kube.patch(kind, metadata, { metadata: { finalizers: null } }).catch(() => {})
    }
  }
})

test("readiness waits for the GPU kinds and never for KubeVirt's, which are followed once they come", async () => {
  const { urls, settled } = await operate(BINDER_ALONE, {
    crds: crds.filter(({ spec }) => spec.names.kind !== 'GPUNode'),
  })
  const readiness = async () => (await fetch(`${urls.health}/readyz`)).text()
  await expect.poll(readiness).toContain('GPUNode is not installed')
  await sandbox.apply(...crds)
  await expect.poll(async () => (await fetch(`${urls.health}/readyz`)).status).toBe(200)

  await offer({ a: 2 })
  await sandbox.kube.create(GPUDevice, device(NS, 'd'))
  await expect.poll(() => statusOf('d')).toMatchObject({ phase: 'Bound', nodeName: 'a' })
  await settled()
  await sandbox.kube.patch(GPUDevice, at('d'), { status: { attachedTo: { vmi: 'vm' } } }, 'status')
  await sandbox.apply(
    ...[VirtualMachineInstance, VirtualMachineInstanceMigration, HelmRelease].map((kind) => fakeCrd(kind)),
  )
  await sandbox.kube.create(VirtualMachineInstance, { metadata: at('vm') })
  await expect.poll(async () => (await statusOf('d')).phase).toBe('Attached')
})

test('an order is bound and billed, nothing is written at rest, and deleting it frees the GPU', async () => {
  const proxy = await faultProxy(sandbox)
  const { settled, trigger } = await operate({}, { proxy })
  await offer({ a: 2 })
  await addWithStatus(GPUNode, inventory('a', true, true))
  await sandbox.kube.create(HelmRelease, tenant('tenant-root', 'a', { [`${G}/total`]: 2 }))
  const free = async () => (await sandbox.kube.get(GPUClass, { name: 'a100' })).status?.free
  await expect.poll(free).toBe(2)
  await sandbox.kube.create(GPUDevice, device(NS, 'd', 2))
  await expect.poll(free).toBe(0)
  await settled()
  expect((await sandbox.kube.get(Workload, at('gpu-d'))).status.resources).toEqual({ [`${G}/a100`]: '2' })
  expect((await sandbox.kube.get(GPUNode, { name: 'a' })).status.devices).toHaveLength(2)

  const writes = () => proxy.writes().filter(({ path }) => !path.includes('/leases')).length
  const before = writes()
  trigger('gpu-binder')
  await settled()
  expect(writes()).toBe(before)

  const order = (object) => sandbox.kube.create(GPUDevice, object)
  await expect(order(device(NS, 'more'))).rejects.toThrow(`${G}/total=2 in the budget of ${NS}`)
  await expect(
    order({ ...device(NS, 'x'), metadata: { ...at('x'), labels: { [`${G}/template-device`]: 'true' } } }),
  ).rejects.toThrow('only the admission of a VMI')
  await expect(sandbox.kube.patch(GPUDevice, at('d'), { spec: { count: 1 } })).rejects.toThrow('immutable')
  await expect(sandbox.kube.create(GPUClass, gpuClass('total'))).rejects.toThrow('total')

  await sandbox.kube.delete(GPUDevice, at('d'))
  await expect.poll(free).toBe(2)
  await settled()
  for (const kind of [GPUDevice, Workload, WorkloadMonitor]) expect(await sandbox.kube.list(kind)).toEqual([])
})

test('a VMI is admitted with its GPUs on one node and its Pod is pinned there; a dry run and a refusal leave nothing', async () => {
  const { settled } = await operate()
  await offer({ a: 1, b: 3 })
  await expect.poll(async () => (await sandbox.kube.get(GPUClass, { name: 'a100' })).status?.free).toBe(4)
  await sandbox.kube.create(GPUDevice, device(NS, 'd'))
  await expect.poll(() => statusOf('d')).toMatchObject({ nodeName: 'a' })
  const untouched = await statusOf('d')
  const isUntouched = async () => {
    await settled()
    expect((await sandbox.kube.list(GPUDevice)).map(({ status }) => status)).toEqual([untouched])
  }

  const wanted = vmiOf('vm', 'd', { className: 'a100', count: 2 })
  const gpus = ['0-0', '1-0', '1-1'].map((end) => ({ name: `gpudev-${end}`, deviceName: RESOURCE }))
  const dry = await new KubeClient(dryRunning(sandbox.plane.kube.send), 'test').create(VirtualMachineInstance, wanted)
  expect(dry.spec.domain).toEqual({ cpu: { cores: 2 }, devices: { gpus } })
  await isUntouched()
  await expect(
    sandbox.kube.create(VirtualMachineInstance, vmiOf('big', 'd', { className: 'a100', count: 3 })),
  ).rejects.toThrow('no node has room for 4')
  await isUntouched()
  const garbled = { metadata: { ...wanted.metadata, annotations: { [`${G}/devices`]: '[' } } }
  await expect(sandbox.kube.create(VirtualMachineInstance, garbled)).rejects.toThrow('is not JSON')

  const vmi = await sandbox.kube.create(VirtualMachineInstance, wanted)
  expect(vmi.spec.domain.devices.gpus).toEqual(gpus)
  await expect.poll(phases).toEqual(['Attached', 'Attached'])
  await expect(sandbox.kube.create(VirtualMachineInstance, vmiOf('rival', 'd'))).rejects.toThrow(
    'attached to the VMI vm',
  )

  for (const metadata of [{ finalizers: null }, { ownerReferences: [ownerRef(vmi, { uid: 'another' })] }]) {
    await expect(sandbox.kube.patch(GPUDevice, at('d'), { metadata })).rejects.toThrow('while vm runs')
  }
  await sandbox.kube.patch(GPUDevice, at('d'), { metadata: { labels: { team: 'lab' } } })

  const launch = (name, ownerReferences) =>
    sandbox.kube.create(
      Pod,
      pod(NS, name, 3, undefined, { labels: { ...REFERENCE, 'kubevirt.io': 'virt-launcher' }, ownerReferences }),
    )
  const { spec } = await launch('launcher', [ownerRef(vmi)])
  expect(spec.nodeName).toBeUndefined()
  expect(spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms).toEqual([
    { matchFields: [{ key: 'metadata.name', operator: 'In', values: ['b'] }] },
  ])
  await expect(launch('ownerless')).rejects.toThrow('must be owned')
  await expect(launch('stray', [ownerRef(vmi, { name: 'other' })])).rejects.toThrow('no GPUDevice is attached')

  const migrate = (vmiName) =>
    sandbox.kube.create(VirtualMachineInstanceMigration, { metadata: at(vmiName), spec: { vmiName } })
  await expect(migrate('vm')).rejects.toThrow('the VMI vm cannot be live-migrated')
  await sandbox.kube.create(VirtualMachineInstance, { metadata: at('plain') })
  await migrate('plain')
  const labels = { ...REFERENCE, 'kubevirt.io': 'virt-launcher', 'kubevirt.io/migrationJobUID': 'any' }
  await expect(
    sandbox.kube.create(Pod, pod(NS, 'target', 3, undefined, { labels, ownerReferences: [ownerRef(vmi)] })),
  ).rejects.toThrow('the VMI vm cannot be live-migrated')

  await sandbox.kube.delete(VirtualMachineInstance, at('vm'))
  await expect.poll(phases).toEqual(['Bound'])
})

test('a Pod without GPUs costs one read when it is new, and nothing after that; one with GPUs is followed', async () => {
  const proxy = await faultProxy(sandbox)
  const asking = (name, limits) => ({
    metadata: at(name),
    spec: { nodeName: 'a', containers: [{ name: 'main', image: 'x', resources: { limits } }] },
  })
  await offer({ a: 4 })
  await sandbox.kube.create(Pod, asking('old', { cpu: '1' }))
  const { settled } = await operate(BINDER_ALONE, { proxy, clock: fixedClock() })
  const during = async (work) => {
    await settled()
    proxy.calls.length = 0
    await work()
    await settled()
    // Less the bridge's own, with which it looks for the kinds that are not installed.
    const calls = proxy.calls.filter(({ isWatch, headers }) => !isWatch && !headers.accept.includes('Metadata'))
    return calls.map(({ path }) => path.split('/').at(-1))
  }
  const free = async () => (await sandbox.kube.get(GPUClass, { name: 'a100' })).status.free
  const end = (name) => sandbox.kube.patch(Pod, at(name), { status: { phase: 'Succeeded' } }, 'status')

  expect(await during(() => sandbox.kube.create(Pod, asking('new', { cpu: '1' })))).toEqual(['new'])
  expect(await during(() => sandbox.kube.create(Pod, asking('nic', { 'example.com/nic': '1' })))).toEqual([
    'nic',
    'gpuclasses',
  ])
  for (const name of ['old', 'new']) {
    expect(await during(() => end(name))).toEqual([])
    expect(await during(() => sandbox.kube.delete(Pod, at(name)))).toEqual([])
  }
  await during(() => sandbox.kube.create(Pod, asking('trainer', { [RESOURCE]: '3' })))
  expect(await free()).toBe(1)
  await during(() => end('trainer'))
  expect(await free()).toBe(4)

  // A class can turn a Pod that was passed over into one with GPUs.
  const offered = async () => (await sandbox.kube.get(GPUClass, { name: 'late' })).status.free
  await sandbox.kube.patch(Node, { name: 'a' }, { status: { allocatable: { 'example.com/nic': '2' } } }, 'status')
  await during(() => sandbox.kube.create(GPUClass, gpuClass('late', {}, 'example.com/nic')))
  expect(await offered()).toBe(1)
  await during(() => end('nic'))
  expect(await offered()).toBe(2)
  await sandbox.kube.delete(Pod, at('trainer'))
})

test('with no binder to answer, a VMI is refused and its template is taken back', async () => {
  await operate({ FUNCTIONS: '-gpu-binder', GPU_BIND_TIMEOUT: '500ms' })
  await offer({ a: 1 })
  await expect(
    sandbox.kube.create(VirtualMachineInstance, vmiOf('vm', { className: 'a100', count: 1 })),
  ).rejects.toThrow('did not answer in time')
  expect(await sandbox.kube.list(GPUDevice)).toEqual([])
})

test('a grace period ends on time though the binder is restarted in the middle', async () => {
  const clock = fixedClock()
  const first = await operate(BINDER_ALONE, { clock })
  await offer({ a: 1 })
  await sandbox.kube.create(GPUDevice, device(NS, 'd'))
  await expect.poll(phases).toEqual(['Bound'])
  await addWithStatus(GPUNode, inventory('a', false))
  const record = async () =>
    (await sandbox.kube.get(ConfigMap, { namespace: 'cozy-system', name: 'cozystack-gpu-state' })).data
  await expect.poll(async () => (await record()).degradedSince).toBe(`{"${RESOURCE}@a":"2030-01-01T00:00:00.000Z"}`)
  await first.stop()
  clock.advance('4m50s')
  const second = await operate(BINDER_ALONE, { clock })
  await second.settled()
  expect(await phases()).toEqual(['Bound'])
  clock.advance('10s')
  await expect.poll(phases).toEqual(['Lost'])
  await second.settled()
  expect(conditionOf(await sandbox.kube.get(GPUNode, { name: 'a' }), 'LostCapacity').status).toBe('True')
})

test.each([
  ['with leader election', () => ({ LEADER_ELECT: 'true', LEADER_ELECTION_ID: 'gpu' })],
  ['without it', () => ({})],
  ['with no Lease in common', (name) => ({ CONTROLLER_INSTANCE: name })],
])('two instances racing over the same orders book no GPU twice, %s', async (_, settingsOf) => {
  await offer({ a: 3, b: 2 })
  const operators = []
  for (const name of ['one', 'two']) operators.push(await operate({ ...BINDER_ALONE, ...settingsOf(name) }))
  await Promise.all(Array.from({ length: 12 }, (_, index) => sandbox.kube.create(GPUDevice, device(NS, `d${index}`))))
  await expect.poll(async () => (await phases()).filter(Boolean)).toHaveLength(12)
  for (const operator of operators) await operator.stop()
  // Nothing here takes a booking back, so any that was too many would still show.
  const nodes = (await sandbox.kube.list(GPUDevice)).flatMap(({ status }) => status.nodeName ?? [])
  expect(nodes.sort()).toEqual(['a', 'a', 'a', 'b', 'b'])
})

test("a booking that is held back until its sender's Lease has expired does not land", async () => {
  const proxy = await faultProxy(sandbox)
  await offer({})
  await sandbox.kube.create(HelmRelease, tenant('tenant-root', 'a', { [`${G}/total`]: 0 }))
  await sandbox.kube.create(GPUDevice, device(NS, 'older'))
  await sandbox.kube.create(GPUDevice, device('tenant-root', 'younger'))
  const first = await operate(BINDER_ALONE, { proxy })
  await first.settled()

  const [arrived, released] = [gate(), gate()]
  let answer: number | undefined
  const held = proxy.once(
    ({ path }) => path.endsWith('/gpudevices/younger/status'),
    async (call) => {
      arrived.open()
      await released.opened
      answer = (await call.upstream()).resume().statusCode
      return call.answer(answer)
    },
  )
  await addWithStatus(Node, node('a', 1))
  await arrived.opened

  // The older order now comes first. The younger still waits as it did, so nothing but the fence changes its version.
  await sandbox.kube.delete(HelmRelease, { namespace: 'tenant-root', name: 'tenant-a' })
  const lease = { namespace: 'cozy-system', name: 'cozystack.gpu-binder' }
  await sandbox.kube.patch(LEASE, lease, { spec: { renewTime: '2000-01-01T00:00:00.000000Z' } })
  await operate(BINDER_ALONE)
  await expect.poll(async () => (await statusOf('older')).phase).toBe('Bound')

  released.open()
  await held
  expect(answer).toBe(409)
  expect(await phases()).toEqual(['Bound', 'Pending'])
})

test.each([
  [['run', 'cozystack', '--gpu-only'], '--gpu-only needs --enable-gpu'],
  [['run', 'cozystack', '--gpu-only', '--enable-gpu', '--leader-elect'], 'another --leader-election-id'],
  [['manifests', 'cozystack', '--gpu-only', '--enable-gpu', '--image', 'x'], 'another --leader-election-id'],
  [['run', 'cozystack', '--enable-gpu', '--gpu-raw-resource-names', 'maybe'], 'allowed or forbidden'],
])('%j is refused', async (args, cause) => {
  expect(await ebbtide(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) })
})
