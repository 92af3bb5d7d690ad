import { ApiError } from 'ebbtide'
import { ConfigMap, Namespace, Node, Pod } from 'ebbtide/kinds'
import { describe, expect, test } from 'vitest'
import { HelmRelease } from '../../../../functions/cozystack/api/flux.ts'
import { GPUClass, GPUDevice, GPUNode } from '../../../../functions/cozystack/api/gpu.ts'
import { KubeVirt, VirtualMachine, VirtualMachineInstance } from '../../../../functions/cozystack/api/kubevirt.ts'
import { Workload, WorkloadMonitor } from '../../../../functions/cozystack/api/workloads.ts'
import { idleBinder } from '../../../../functions/cozystack/gpu/index.ts'
import { templateName, usageRecordName } from '../../../../functions/cozystack/gpu/names.ts'
import {
  conditionOf,
  device,
  G,
  gpuClass,
  inventory,
  machine,
  node,
  ownerRef,
  pod,
  RESOURCE,
  readiness,
  tenant,
} from './objects.ts'
import { World } from './world.ts'

const NS = 'tenant-a'
const GRACE = 301

function cluster(units, classSpec = {}) {
  const world = new World()
  world.add(GPUClass, gpuClass('a100', classSpec))
  for (const [name, count] of Object.entries(units)) world.add(Node, node(name, count))
  const editNode = (name, patch) => world.edit(world.get(Node, '', name), patch)
  return Object.assign(world, {
    editNode,
    cordon: (name, unschedulable = true) => editNode(name, { spec: { unschedulable } }),
    setReady: (name, isReady) =>
      editNode(name, { status: { conditions: readiness(isReady, new Date(world.now).toISOString()) } }),
    order: (name, count, namespace = NS, className = 'a100') =>
      world.add(GPUDevice, device(namespace, name, count, className)),
    held(name, count, nodeName, status = {}) {
      return world.add(GPUDevice, { ...device(NS, name, count), status: { phase: 'Bound', nodeName, ...status } })
    },
    vmi: (name, status = {}, metadata = {}) =>
      world.add(VirtualMachineInstance, { metadata: { namespace: NS, name, ...metadata }, status }),
    template: (name, count = 1) =>
      world.add(GPUDevice, {
        ...device(NS, name, count),
        metadata: { namespace: NS, name, labels: { [`${G}/template-device`]: 'true' } },
      }),
    request(devices, carriers = devices, vmi = 'vm') {
      const bindRequest = { id: vmi, vmi, devices, requestedAt: new Date(world.now).toISOString() }
      for (const name of carriers) world.edit(world.device(name), { status: { attachedTo: { vmi }, bindRequest } })
    },
    states: (...names) => names.map((name) => world.state(name)),
    answer: (name) => world.device(name).status.bindRequest,
    classStatus: (name = 'a100') => world.get(GPUClass, '', name).status,
  })
}

describe('orders', () => {
  test('each goes to the fullest node with room, and one that waits holds up no later one', async () => {
    const w = cluster({ a: 4, b: 2, c: 2 })
    for (const [name, count] of Object.entries({ one: 1, huge: 5, three: 3, two: 2, last: 1 })) w.order(name, count)
    await w.settle()
    expect(w.states('one', 'huge', 'three', 'two', 'last')).toEqual([
      'Bound b',
      'Pending: Capacity',
      'Bound a',
      'Bound c',
      'Bound a',
    ])
    expect(w.classStatus()).toMatchObject({ free: 1, maxFreePerNode: 1 })
  })

  test.each([
    ['cordoned', { spec: { unschedulable: true } }, 0],
    ['tainted', { spec: { taints: [{ key: 'example.com/repair', effect: 'NoExecute' }] } }, 0],
    ['unready', { status: { conditions: readiness(false) } }, 0],
    [
      'tainted by Kubernetes',
      { spec: { taints: [{ key: 'node.kubernetes.io/disk-pressure', effect: 'NoSchedule' }] } },
      2,
    ],
    ['softly tainted', { spec: { taints: [{ key: 'example.com/repair', effect: 'PreferNoSchedule' }] } }, 2],
  ])('a node that is %s has %#: %j', async (_, patch, free) => {
    const w = cluster({ a: 2 })
    w.editNode('a', patch)
    await w.settle()
    expect(w.classStatus().free).toBe(free)
  })

  test('a node that two classes of one resource select serves neither, and both say so without naming it', async () => {
    const w = cluster({ lonely: 2 })
    w.add(GPUClass, gpuClass('twin', {}, RESOURCE))
    w.add(GPUNode, inventory('lonely'))
    w.order('d', 1)
    await w.settle()
    expect(w.state('d')).toBe('Pending: Capacity')
    for (const object of [...w.all(GPUClass), ...w.all(GPUNode)])
      expect(conditionOf(object, 'ResourceNameConflict')).toMatchObject({
        status: 'True',
        reason: 'SharedResourceName',
      })
    expect(JSON.stringify(w.classStatus())).not.toContain('lonely')
    expect(conditionOf(w.all(GPUClass)[0], 'LostCapacity')).toMatchObject({ status: 'False', reason: 'None' })
  })

  test("Pods take room as the scheduler counts it, and a forged owner hides nothing behind a VMI's devices", async () => {
    const w = cluster({ a: 16 })
    const ask = (units, more) => ({ name: 'c', resources: { requests: { [RESOURCE]: String(units) } }, ...more })
    w.add(Pod, {
      ...pod(NS, 'init', 0),
      spec: { nodeName: 'a', containers: [ask(1)], initContainers: [ask(1, { restartPolicy: 'Always' }), ask(3)] },
    })
    w.add(Pod, { ...pod(NS, 'done', 5, 'a'), status: { phase: 'Succeeded' } })
    w.held('d', 2, 'a', { attachedTo: { vmi: 'vm' } })
    const owned = { ownerReferences: [ownerRef(w.vmi('vm'))] }
    const launcher = w.add(Pod, pod(NS, 'launcher', 2, 'a', owned))
    w.add(Pod, pod(NS, 'forged', 2, 'a', owned))
    w.edit(w.all(VirtualMachineInstance)[0], { status: { activePods: { [launcher.metadata.uid]: 'a' } } })
    await w.settle()
    expect(w.classStatus().free).toBe(16 - 4 - 2 - 2)
  })

  test.each([
    [{ [`${G}/a100`]: 3 }, 'Bound a'],
    [{ [`${G}/a100`]: '2' }, 'Pending: Budget'],
    [{ [`${G}/total`]: 2, cpu: '500m' }, 'Pending: Budget'],
    [{ [`requests.${RESOURCE}`]: 9 }, 'Pending: RawKey'],
    [{ [`${G}/total`]: 9, [RESOURCE]: 9, [`limits.${RESOURCE}`]: 3 }, 'Pending: Budget'],
    [{ [`${G}/total`]: 9, [RESOURCE]: 4 }, 'Bound a'],
    [{ [`${G}/total`]: 'plenty' }, 'Pending: BudgetsUnavailable'],
    ['none', 'Pending: BudgetsUnavailable'],
  ])(
    "under a grandparent's budget of %j, with 2 devices and 1 Pod beside it, an order is %s",
    async (quotas, state) => {
      const w = cluster({ a: 8 })
      w.add(HelmRelease, tenant('tenant-root', 'a', quotas))
      w.add(HelmRelease, tenant('tenant-a-b', 'c', { [`${G}/total`]: 50 }))
      w.held('older', 2, 'a')
      w.add(Pod, pod('tenant-a-x', 'raw', 1))
      w.order('d', 1, 'tenant-a-b-c')
      w.order('stranger', 1, 'tenant-z')
      await w.settle()
      expect(w.states('d', 'stranger')).toEqual([state, 'Bound a'])
    },
  )

  test('an order waits for its class, and a vGPU for the label on its namespace', async () => {
    const w = cluster({ a: 2 }, { mode: 'vgpu', profile: 'p' })
    w.order('d', 1)
    w.order('lost', 1, NS, 'none')
    await w.settle()
    expect(w.states('d', 'lost')).toEqual(['Pending: NotEntitled', 'Pending: ClassNotFound'])
    w.add(Namespace, { metadata: { name: NS, labels: { 'namespace.cozystack.io/vgpu': 'true' } } })
    await w.settle()
    expect(w.state('d')).toBe('Bound a')
  })
})

describe('attachments', () => {
  test('a device follows its VMI, and is free again when that has ended', async () => {
    const w = cluster({ a: 2 })
    w.held('d', 1, 'a')
    w.template('t')
    w.request(['d', 't'])
    await w.settle()
    const vmi = w.vmi('vm', { phase: 'Running', nodeName: 'a' })
    await w.settle(GRACE)
    expect(w.states('d', 't')).toEqual(['Attached a', 'Attached a'])
    expect(w.device('t').metadata.ownerReferences).toEqual([ownerRef(vmi)])
    w.edit(vmi, { status: { phase: 'Failed' } })
    await w.settle()
    expect(w.device('d').status).toEqual({ phase: 'Bound', nodeName: 'a' })
    expect(w.device('t')).toBeUndefined()
  })

  test('one whose VMI never comes ends after the grace, which is stored, and so does an unused template', async () => {
    const w = cluster({ a: 4 })
    w.held('asked', 1, 'a')
    w.request(['asked'])
    w.held('seen', 1, 'a', { attachedTo: { vmi: 'other' } })
    w.template('unused')
    await w.settle()
    const stored = () => JSON.parse(w.get(ConfigMap, 'cozy-system', 'cozystack-gpu-state').data.attachedSince)
    expect(Object.keys(stored())).toEqual([`${NS}/seen/other`])
    expect((await w.settle(110)).after).toBeLessThanOrEqual(10_000)
    const attached = () => w.all(GPUDevice).map(({ status }) => status?.attachedTo?.vmi)
    expect(attached()).toEqual(['vm', 'other', undefined])
    await w.settle(11)
    expect(attached()).toEqual([undefined, undefined])
    expect(stored()).toEqual({})
  })
})

describe('bind requests', () => {
  test('a set is gathered where most of it is, once every member carries the request', async () => {
    const w = cluster({ a: 4, b: 8 })
    w.held('small', 1, 'a')
    w.held('large', 2, 'b')
    w.template('t')
    w.request(['small', 'large', 't'], ['small', 't'])
    await w.settle()
    expect(w.answer('small').result).toBeUndefined()
    w.request(['small', 'large', 't'], ['large'])
    await w.settle()
    expect(w.states('small', 'large', 't')).toEqual(Array(3).fill('Bound b'))
    expect(['small', 'large', 't'].map((name) => w.answer(name).result)).toEqual(Array(3).fill('Succeeded'))
  })

  test.each([
    ['no node has room', { a: 1, b: 1 }, {}, () => {}, 'x is on a, y is on b'],
    ['a Stay class pins one', { a: 2, b: 2 }, { onCordon: 'Stay' }, (w) => w.cordon('a'), 'cordoned node a'],
    ['a VMI of that name runs', { a: 2, b: 2 }, {}, (w) => w.vmi('vm', { phase: 'Running' }), 'already exists'],
    ['a VMI of that name waits', { a: 2, b: 2 }, {}, (w) => w.vmi('vm', { phase: 'Scheduling' }), 'already exists'],
  ])('a refusal moves nothing: %s', async (_, units, spec, arrange, cause) => {
    const w = cluster(units, spec)
    w.held('x', 1, 'a')
    w.held('y', 1, 'b')
    w.request(['x', 'y'])
    arrange(w)
    await w.settle()
    expect(w.all(GPUDevice).map(({ status }) => status.nodeName)).toEqual(['a', 'b'])
    expect(w.answer('y')).toMatchObject({ result: 'Refused', message: expect.stringContaining(cause) })
  })

  test('a flood of new orders does not come before a waiting VMI', async () => {
    const w = cluster({ a: 1 })
    for (let index = 0; index < 301; index++) w.order(`flood${index}`, 1, 'tenant-z')
    w.template('t')
    w.request(['t'])
    await w.pass()
    expect(w.answer('t').result).toBe('Succeeded')
    expect(w.device('t').metadata.finalizers).toEqual([`${G}/device-protection`])
  })

  test('templates count against the budget one after another', async () => {
    const w = cluster({ a: 4 })
    w.add(HelmRelease, tenant('tenant-root', 'a', { [`${G}/total`]: 1 }))
    for (const name of ['t0', 't1']) w.template(name)
    w.request(['t0', 't1'])
    await w.settle()
    expect(w.answer('t0')).toMatchObject({ result: 'Refused', message: expect.stringMatching(/t1.*total=1/) })
    expect(w.classStatus().free).toBe(4)
  })

  test.each([
    [{ a: 1, b: 1 }, 'Bound b'],
    [{ a: 1 }, 'Bound a'],
  ])('from a cordoned node, with %j, it succeeds as %s', async (units, state) => {
    const w = cluster(units)
    w.held('d', 1, 'a')
    w.request(['d'])
    w.cordon('a')
    await w.settle()
    expect([w.state('d'), w.answer('d').result]).toEqual([state, 'Succeeded'])
  })
})

describe('relocation', () => {
  test("a VM's devices leave a cordoned node together, or wait until the cordon ends", async () => {
    const w = cluster({ a: 2, b: 1, c: 1 })
    w.held('x', 1, 'a')
    w.held('y', 1, 'a')
    w.add(VirtualMachine, machine(NS, 'vm', ['x', 'y']))
    w.cordon('a')
    await w.settle()
    expect(w.states('x', 'y')).toEqual(Array(2).fill('Bound a: Cordoned'))
    w.cordon('a', false)
    await w.settle()
    expect(w.states('x', 'y')).toEqual(Array(2).fill('Bound a'))
    w.cordon('a')
    w.add(Node, node('d', 2))
    await w.settle()
    expect(w.states('x', 'y')).toEqual(Array(2).fill('Bound d'))
  })

  test('a Stay class, a taint and brief unreadiness move nothing, and long unreadiness does', async () => {
    const w = cluster({ a: 1, b: 1, c: 1, spare: 4 }, { onCordon: 'Stay' })
    for (const name of ['a', 'b', 'c']) w.held(name, 1, name)
    w.cordon('a')
    w.editNode('b', { spec: { taints: [{ key: 'repair', effect: 'NoSchedule' }] } })
    w.setReady('c', false)
    await w.settle(290)
    expect(w.states('a', 'b', 'c')).toEqual(['Bound a', 'Bound b', 'Bound c'])
    await w.settle(11)
    expect(w.states('a', 'b', 'c')).toEqual(['Bound a', 'Bound b', 'Bound spare'])
    expect(conditionOf(w.all(GPUClass)[0], 'LostCapacity').reason).toBe('NodeLostCapacity')
  })

  test('a Lost device keeps its share of the budget, has no usage record, and is bound again without a check', async () => {
    const w = cluster({ a: 1 })
    const release = w.add(HelmRelease, tenant('tenant-root', 'a', { [`${G}/total`]: 1 }))
    w.held('d', 1, 'a')
    await w.settle()
    w.remove(w.get(Node, '', 'a'))
    w.order('next', 1)
    await w.settle()
    expect(w.states('d', 'next')).toEqual(['Lost a: Capacity', 'Pending: Budget'])
    expect(w.all(Workload)).toEqual([])
    w.edit(release, { spec: { values: { resourceQuotas: { [`${G}/total`]: 0 } } } })
    w.add(Node, node('b', 2))
    await w.settle()
    expect(w.states('d', 'next')).toEqual(['Bound b', 'Pending: Budget'])
  })

  test('a set that is half Lost is brought together, or lost whole', async () => {
    const w = cluster({ a: 1 })
    w.held('x', 1, 'a')
    w.held('y', 1, 'gone', { phase: 'Lost' })
    w.add(VirtualMachine, machine(NS, 'vm', ['x', 'y']))
    await w.settle()
    expect(w.states('x', 'y')).toEqual(['Lost a: Capacity', 'Lost gone: Capacity'])
    w.add(Node, node('b', 2))
    await w.settle()
    expect(w.states('x', 'y')).toEqual(['Bound b', 'Bound b'])
  })

  test("an unhealthy GPU costs an idle device its place after the grace, not a running VM's, and is not handed out again", async () => {
    const w = cluster({ a: 2 })
    w.held('running', 1, 'a', { attachedTo: { vmi: 'vm' } })
    w.vmi('vm', { phase: 'Running', nodeName: 'a' })
    w.held('idle', 1, 'a')
    const agent = w.add(GPUNode, inventory('a', true, false))
    await w.settle()
    await w.settle(290)
    expect(w.state('idle')).toBe('Bound a')
    await w.settle(11)
    expect(w.states('running', 'idle')).toEqual(['Attached a', 'Lost a: Capacity'])
    expect(conditionOf(w.all(GPUNode)[0], 'LostCapacity').status).toBe('True')
    w.edit(agent, { status: inventory('a', true, true).status })
    await w.settle()
    expect(w.state('idle')).toBe('Bound a')
  })

  test("a running VM's device is Lost with its node, and comes back with it", async () => {
    const w = cluster({ a: 1, b: 1 })
    w.held('d', 1, 'a', { attachedTo: { vmi: 'vm' } })
    const vmi = w.vmi('vm', { phase: 'Running', nodeName: 'a' })
    const launcher = w.add(Pod, pod(NS, 'launcher', 1, 'a', { ownerReferences: [ownerRef(vmi)] }))
    w.edit(vmi, { status: { activePods: { [launcher.metadata.uid]: 'a' } } })
    w.setReady('a', false)
    await w.settle(GRACE)
    expect(w.state('d')).toBe('Lost a')
    w.setReady('a', true)
    await w.settle()
    expect([w.state('d'), w.classStatus().free]).toEqual(['Attached a', 1])
  })

  test.each([
    ['its node is gone', 'Manual', { a: 1 }, (w) => w.remove(w.get(Node, '', 'a')), 0],
    ['its node is cordoned and it will restart elsewhere', 'Always', { a: 1, b: 1 }, (w) => w.cordon('a'), 0],
    ['its node is cordoned and it would not restart', 'Manual', { a: 1, b: 1 }, (w) => w.cordon('a'), 1],
    ['its node is cordoned and there is no other', 'Always', { a: 1 }, (w) => w.cordon('a'), 1],
  ])('an unscheduled VMI, when %s', async (_, strategy, units, arrange, left) => {
    const w = cluster(units)
    w.held('d', 1, 'a', { attachedTo: { vmi: 'vm' } })
    const vm = w.add(VirtualMachine, machine(NS, 'vm', ['d'], strategy))
    w.vmi('vm', { phase: 'Scheduling' }, { ownerReferences: [ownerRef(vm, { controller: true })] })
    arrange(w)
    await w.settle()
    expect(w.all(VirtualMachineInstance)).toHaveLength(left)
  })
})

describe("one tenant's device", () => {
  const refuse = (name, error) => (object) => {
    if (object.metadata.name === name) throw error
  }

  test('that is edited during every pass holds up no other tenant', async () => {
    const w = cluster({ a: 2 })
    w.order('restless', 1)
    w.order('other', 1, 'tenant-z')
    w.beforeWrite = (object) => object.metadata.name === 'restless' && w.edit(object, {})
    expect(await w.pass()).toEqual({ after: '100ms' })
    expect(w.states('restless', 'other')).toEqual(['', 'Bound a'])
    expect(w.all(Workload).map(({ metadata }) => metadata.name)).toEqual(['gpu-other'])
  })

  test.each([new ApiError(422, 'Invalid', 'it is invalid'), new ApiError(500, '', 'etcdserver: request is too large')])(
    'that cannot be written gets an Event, and stops neither other tenants nor the timers: %s',
    async (error) => {
      const w = cluster({})
      w.order('stuck', 1)
      await w.settle()
      w.beforeWrite = refuse('stuck', error)
      w.add(Node, node('a', 2))
      await w.pass()
      w.order('other', 1, 'tenant-z')
      await w.pass()
      expect(await w.pass()).toEqual({ after: 30_000 })
      expect(w.states('stuck', 'other')).toEqual(['Pending: Capacity', 'Bound a'])
      expect(w.events).toContain('stuck WriteRefused')
    },
  )

  test('that could not be moved keeps its room', async () => {
    const w = cluster({ a: 1, b: 1, c: 2 })
    w.held('x', 1, 'a')
    w.held('y', 1, 'b')
    await w.settle()
    w.request(['x', 'y'])
    w.order('other', 1, 'tenant-z')
    w.beforeWrite = refuse('x', new ApiError(409, 'Conflict', 'it changed'))
    await w.pass()
    expect(w.states('x', 'y', 'other')).toEqual(['Bound a', 'Bound b', ''])
  })

  test('with no room for another annotation can still have its booking voided', async () => {
    const w = cluster({ a: 2 })
    w.edit(w.order('full', 1), { metadata: { annotations: { x: 'x'.repeat(256 * 1024 - 1) } } })
    const lost = w.pass((request, verb) => (verb === 'status' ? Promise.reject(new Error('timeout')) : request()))
    await expect(lost).rejects.toThrow('timeout')
    w.order('other', 1, 'tenant-z')
    await w.settle()
    expect(w.states('full', 'other')).toEqual(['Bound a', 'Bound a'])
    expect(Object.keys(w.device('full').metadata.labels)).toEqual(['ebbtide.dev/voided-booking'])
  })
})

describe('release and records', () => {
  test.each([
    ['enabled', undefined],
    ['disabled', idleBinder],
  ])('with GPUs %s, a deleted device waits for its VMI, and its class for it', async (_, declared) => {
    const w = cluster({ a: 1 })
    w.held('d', 1, 'a', { phase: 'Attached', attachedTo: { vmi: 'vm' } })
    const vmi = w.vmi('vm', { phase: 'Running' }, { finalizers: ['kubevirt'] })
    await w.settle(0, declared)
    for (const object of [w.device('d'), w.all(GPUClass)[0], vmi]) w.remove(object)
    const counts = () => [GPUDevice, GPUClass, Workload, WorkloadMonitor].map((kind) => w.all(kind).length)
    expect((await w.settle(0, declared)).after).toBe(30_000)
    expect(counts()).toEqual([1, 1, 1, 1])
    w.edit(vmi, { status: { phase: 'Succeeded' } })
    await w.settle(0, declared)
    expect(counts()).toEqual([0, 0, 0, 0])
  })

  test('after a failed status write, only releases go on in that namespace', async () => {
    const w = cluster({ a: 4 })
    const old = w.held('old', 1, 'a')
    await w.settle()
    w.remove(old)
    for (const name of ['x', 'y'])
      w.add(GPUDevice, {
        ...device(NS, name),
        metadata: { namespace: NS, name, finalizers: [`${G}/device-protection`] },
      })
    let writes = 0
    const failing = w.pass((request, isWrite) =>
      isWrite && ++writes === 2 ? Promise.reject(new ApiError(500, '', 'down')) : request(),
    )
    await expect(failing).rejects.toThrow('down')
    expect(w.states('x', 'y', 'old')).toEqual(['', '', undefined])
  })

  test('a usage record that was edited is put right', async () => {
    const w = cluster({ a: 2 })
    const ordered = w.order('d', 2)
    await w.settle()
    const edits = {
      metadata: { labels: { 'workloads.cozystack.io/monitor': 'mine', extra: '' } },
      status: { resources: { cpu: '1' } },
    }
    w.edit(w.all(Workload)[0], edits)
    await w.settle()
    const [{ metadata, status }] = w.all(Workload)
    expect([metadata.name, metadata.labels, metadata.ownerReferences]).toEqual([
      'gpu-d',
      { 'workloads.cozystack.io/monitor': 'gpu-devices' },
      [ownerRef(ordered)],
    ])
    expect(status).toEqual({ kind: 'gpu-device', type: 'a100', resources: { [`${G}/a100`]: '2' }, operational: true })
  })

  test("the GPU names are published, and a class that KubeVirt's table lacks says so", async () => {
    const w = cluster({})
    w.add(GPUNode, { metadata: { name: 'a' }, status: { resourceNames: ['amd.com/gpu'] } })
    const pciHostDevices = [
      { resourceName: 'nvidia.com/l4', pciVendorSelector: '10de:27b8' },
      { resourceName: 'intel.com/nic', pciVendorSelector: '8086:0000' },
    ]
    const permittedHostDevices = { pciHostDevices, mediatedDevices: [{ resourceName: 'nvidia.com/grid' }] }
    w.add(KubeVirt, {
      metadata: { namespace: 'cozy-kubevirt', name: 'kubevirt' },
      spec: { configuration: { permittedHostDevices } },
    })
    await w.settle()
    expect(w.get(ConfigMap, 'cozy-system', 'cozystack-gpu-settings').data).toEqual({
      resourceNames: 'amd.com/gpu,nvidia.com/a100,nvidia.com/grid,nvidia.com/l4',
      rawResourceNames: 'allowed',
    })
    expect(conditionOf(w.all(GPUClass)[0], 'ResourceNameNotPermitted').reason).toBe('NotInPermittedHostDevices')
  })

  test('a damaged record starts afresh, and one from a later release is left alone', async () => {
    const w = cluster({ a: 1 })
    const record = w.add(ConfigMap, {
      metadata: { namespace: 'cozy-system', name: 'cozystack-gpu-state' },
      data: { version: '1', degradedSince: '[' },
    })
    w.order('d', 1)
    await w.settle()
    expect(w.state('d')).toBe('Bound a')
    w.edit(record, { data: { version: '2' } })
    await expect(w.pass()).rejects.toThrow('later release')
  })

  test('long names are cut to fit, and stay apart', () => {
    const [one, other] = ['x', 'y'].map((end) => `${'a'.repeat(214)}.${'b'.repeat(37)}${end}`)
    expect(usageRecordName(one)).toMatch(/^gpuh-a{214}-[0-9a-f]{32}$/)
    expect(templateName(one, 10)).toMatch(/^a{214}\.b{20}-[0-9a-f]{10}-gpu-10$/)
    expect([usageRecordName(one), templateName(one, 0)]).not.toContain(usageRecordName(other))
    expect(templateName(one, 0)).not.toBe(templateName(other, 0))
  })
})
