import { Secret } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { Cluster, Machine } from '../../../functions/nutanix/api/capi.ts'
import { NutanixCluster, NutanixMachine } from '../../../functions/nutanix/api/index.ts'
import { OPERATION, RECORD } from '../../../functions/nutanix/machine/plan/record.ts'
import { condition } from '../../support/sandbox.ts'
import { LABELS } from './objects.ts'

const PAUSED = { metadata: { annotations: { 'cluster.x-k8s.io/paused': '' } } }
const UNPAUSED = { metadata: { annotations: { 'cluster.x-k8s.io/paused': null } } }

export const provisioned = async (site, name) => condition(await site.machine(name), 'VMProvisioned')

export function machineTests(world) {
  test('waits for its cluster and its bootstrap data, then reports its VM, and then rests', async () => {
    const site = await world.site({ isReady: false })
    const reason = async () => site.run().then(async () => (await provisioned(site)).reason)
    const setCluster = (status) => site.patch(Cluster, 'demo', { status }, 'status')
    await site.add('m', { machine: { bootstrap: {} } })
    expect(await reason()).toBe('ClusterInfrastructureNotReady')
    await setCluster({ infrastructureReady: true })
    expect(await reason()).toBe('ControlplaneNotInitialized')
    const lastTransitionTime = '2030-01-01T00:00:00Z'
    await setCluster({ conditions: [{ type: 'ControlPlaneInitialized', status: 'True', lastTransitionTime }] })
    expect(await reason()).toBe('BootstrapDataNotReady')
    expect(site.prism.calls).toEqual([])
    await site.patch(Machine, 'm-vm', { spec: { bootstrap: { dataSecretName: 'late' } } })
    expect(await reason()).toBe('BootstrapDataNotReady')
    await site.create(Secret, 'late', { stringData: { value: '#cloud-config' } })
    expect(await reason()).toBe('VMCreating')

    site.prism.addressMs = 8000
    const seen = new Set()
    const afterRun = async () => seen.add(condition(await site.machine(), 'VMAddressesAssigned')?.reason)
    const { spec, status } = await site.settle('m', { afterRun })
    const [{ extId }] = site.prism.vms
    expect(seen).toContain('VMAddressesFailed')
    expect(spec).toMatchObject({ providerID: `nutanix://${extId}`, bootstrapRef: { kind: 'Secret', name: 'late' } })
    // Which of these are stored depends on the CRD.
    const { v1beta2: _, initialization: __, ...inEveryCrd } = status
    expect(inEveryCrd).toEqual({
      ready: true,
      vmUUID: extId,
      addresses: [
        { type: 'InternalIP', address: '192.0.2.1' },
        { type: 'Hostname', address: 'm-vm' },
      ],
      conditions: ['Ready', 'VMAddressesAssigned', 'VMProvisioned'].map((type) => ({
        type,
        reason: type,
        status: 'True',
        lastTransitionTime: expect.stringMatching(/:\d\dZ$/),
      })),
    })
    expect(await site.run()).toMatchObject({ reads: [], writes: [] })
  })

  test('objects with no owner are left alone, and one whose owner is missing is tried again', async () => {
    const site = await world.site()
    await site.add('loose', { metadata: { ownerReferences: [] } })
    await site.add('orphan').then(() => site.delete(Machine, 'orphan-vm'))
    expect(await site.run('loose')).toMatchObject({ outcome: 'done', writes: [] })
    expect((await site.run('orphan')).error).toContain('the Machine orphan-vm, does not exist')
    await site.delete(Cluster, 'demo')
    expect((await site.run('infra')).error).toContain('the Cluster demo, does not exist')
    await site.patch(NutanixCluster, 'infra', { metadata: { ownerReferences: null } })
    expect((await site.settle('infra')).status).toBeUndefined()
    expect(site.prism.calls).toEqual([])
  })

  test('a ready machine that loses its provider id gets it back, without Prism', async () => {
    const site = await world.site()
    const { extId } = await site.running()
    site.prism.close()
    await site.patch(NutanixMachine, 'm', { spec: { providerID: null } })
    expect((await site.settle()).spec.providerID).toBe(`nutanix://${extId}`)
  })

  test('a pause on any of the objects, the NutanixMachine included, stops creation and deletion', async () => {
    const site = await world.site()
    const pauses = [
      ['m', NutanixMachine, 'm', PAUSED, UNPAUSED],
      ['m', Machine, 'm-vm', PAUSED, UNPAUSED],
      ['infra', NutanixCluster, 'infra', PAUSED, UNPAUSED],
      ...['m', 'infra'].map((key) => [key, Cluster, 'demo', { spec: { paused: true } }, { spec: { paused: false } }]),
    ]
    const expectStill = async () => {
      const calls = site.prism.calls.length
      for (const [key, kind, name, pause, resume] of pauses) {
        await site.patch(kind, name, pause)
        expect(await site.run(key)).toMatchObject({ outcome: 'done', requeueAfterMs: undefined, writes: [] })
        await site.patch(kind, name, resume)
      }
      expect(site.prism.calls).toHaveLength(calls)
    }
    await site.add()
    await expectStill()
    await Promise.all([site.run(), site.run('infra')])
    site.clock.advance('10s')
    await expectStill()
    await Promise.all([site.delete(NutanixMachine, 'm'), site.delete(NutanixCluster, 'infra')])
    await expectStill()
  })

  test('the object that a move leaves behind goes without its VM, unless the move was given up', async () => {
    const site = await world.site()
    const metadata = { annotations: { 'clusterctl.cluster.x-k8s.io/delete-for-move': '' } }
    await site.settle('infra')
    for (const name of ['moved', 'stayed']) await site.running(name, { metadata })
    await site.delete(NutanixMachine, 'stayed').then(() => site.settle('stayed'))
    await site.patch(Cluster, 'demo', { spec: { paused: true } })
    await site.patch(NutanixCluster, 'infra', { metadata })
    await Promise.all([site.delete(NutanixMachine, 'moved'), site.delete(NutanixCluster, 'infra')])
    expect([await site.settle('moved'), await site.settle('infra')]).toEqual([undefined, undefined])
    expect(site.prism.vms).toMatchObject([{ name: 'moved-vm' }])
    expect(await site.get(Secret, 'login')).toBeDefined()
  })

  test('a move does not start a VM that an operator stopped', async () => {
    const site = await world.site()
    const vm = await site.running()
    await site.patch(Machine, 'm-vm', { spec: { providerID: `nutanix://${vm.extId}` } })
    vm.powerState = 'OFF'
    await site.move('m')
    site.clock.advance('1h')
    expect((await site.settle()).status.vmUUID).toBe(vm.extId)
    expect(site.prism.count('power on')).toBe(1)
  })

  test("a stranger's VM of the same name is never bound, started or deleted", async () => {
    const site = await world.site()
    await site.settle('infra')
    const categories = [{ extId: site.prism.categories[0].extId }]
    site.prism.addVm({ name: 'plain-vm' })
    site.prism.addVm({ name: 'marked-vm', categories, description: `capi-request:${crypto.randomUUID()}` })
    for (const _ of [1, 2]) site.prism.addVm({ name: 'twice-vm', categories })
    const strangers = structuredClone(site.prism.vms)
    for (const name of ['plain', 'marked', 'twice']) {
      await site.add(name)
      expect((await site.run(name)).outcome).toBe('error')
      expect(await provisioned(site, name)).toMatchObject({ reason: 'VMNameConflict', severity: 'Error' })
      await site.delete(NutanixMachine, name)
      expect(await site.settle(name)).toBeUndefined()
    }
    await site.add('late')
    site.prism.inject('after', 'create VM', 'drop')
    await site.run('late')
    strangers.push(structuredClone(site.prism.addVm({ name: 'late-vm', categories })))
    expect((await site.settle('late')).status.vmUUID).not.toBe(strangers.at(-1).extId)
    await site.delete(NutanixMachine, 'late').then(() => site.settle('late'))
    expect(site.prism.vms).toEqual(strangers)
  })

  test('takes over the VMs of the Go provider, bound or not, and deletes them in the end', async () => {
    const site = await world.site()
    await site.settle('infra')
    const unbound = site.prism.addVm({ name: 'a-vm', categories: [{ extId: site.prism.categories[0].extId }] })
    const older = site.prism.addVm({ name: 'b', powerState: 'ON' })
    await site.add('a')
    await site.add('b', { spec: { providerID: `nutanix://${older.extId}` } })
    expect((await site.settle('a')).status).toMatchObject({ ready: true, vmUUID: unbound.extId })
    expect((await site.settle('b')).status).toMatchObject({ ready: true, vmUUID: older.extId })
    const finalizers = [
      'nutanixmachine.infrastructure.cluster.x-k8s.io',
      'infrastructure.cluster.x-k8s.io/nutanixmachine',
    ]
    for (const name of ['a', 'b']) {
      await site.patch(NutanixMachine, name, { metadata: { finalizers } })
      await site.delete(NutanixMachine, name)
      expect(await site.settle(name)).toBeUndefined()
    }
    expect([site.prism.vms, site.prism.made]).toEqual([[], []])
  })

  test('a bound machine makes no second VM when its own is gone, and leaves alone one that is not its own', async () => {
    const site = await world.site()
    const { extId } = site.prism.addVm({ name: 'database' })
    await site.add('lost', { spec: { providerID: `nutanix://${crypto.randomUUID()}` } })
    await site.add('wrong', { spec: { providerID: `nutanix://${extId}` } })
    for (const name of ['lost', 'wrong']) await site.run(name)
    expect((await provisioned(site, 'lost')).reason).toBe('VMNotFound')
    expect((await provisioned(site, 'wrong')).reason).toBe('VMNameConflict')
    await site.delete(NutanixMachine, 'wrong').then(() => site.run('wrong'))
    expect(await provisioned(site, 'wrong')).toMatchObject({ reason: 'DeletionFailed', severity: 'Warning' })
    expect(site.prism.tasks).toEqual([])
  })

  test('annotations that were copied from another machine are ignored, and unreadable ones stop it', async () => {
    const site = await world.site()
    const original = await site.running('a')
    const { annotations } = (await site.machine('a')).metadata
    expect([RECORD, OPERATION].map((name) => JSON.parse(annotations[name]).version)).toEqual([1, 1])
    expect((await site.running('b', { metadata: { annotations } })).description).not.toBe(original.description)
    const later = JSON.stringify({ ...JSON.parse(annotations[RECORD]), for: 'd', version: 2 })
    for (const [name, record] of Object.entries({ c: '{"for":', d: later })) {
      await site.add(name, { metadata: { annotations: { [RECORD]: record } } })
      expect((await site.run(name)).error).toContain('unreadable')
      await site.delete(NutanixMachine, name).then(() => site.run(name))
      expect((await provisioned(site, name)).reason).toBe('DeletionFailed')
    }
    expect(site.prism.made).toEqual(['a-vm', 'b-vm'])
  })

  test('detaches every volume group in one run, and deletes every VM that has its marker', async () => {
    const site = await world.site()
    const vm = await site.running()
    site.prism.attach(vm, site.prism.attach(vm))
    site.prism.attach(vm)
    site.prism.addVm({ name: vm.name, description: vm.description })
    await site.delete(NutanixMachine, 'm')
    await site.run()
    expect(site.prism.count('detach')).toBe(2)
    expect(await site.settle()).toBeUndefined()
    expect([site.prism.vms, site.prism.count('detach')]).toEqual([[], 2])
  })

  test('deletion needs no Machine or Cluster, and keeps the finalizer while there is no endpoint', async () => {
    const site = await world.site()
    await site.running()
    await Promise.all([site.delete(Machine, 'm-vm'), site.delete(Cluster, 'demo'), site.delete(NutanixMachine, 'm')])
    await site.patch(NutanixMachine, 'm', { metadata: { labels: null } })
    expect((await site.run()).outcome).toBe('error')
    expect((await provisioned(site)).message).toContain('which Prism Central has the VM')
    await site.patch(NutanixMachine, 'm', { metadata: { labels: LABELS } })
    expect(await site.settle()).toBeUndefined()
    expect(site.prism.vms).toEqual([])
  })

  test('a dry run changes nothing in Prism', async () => {
    const site = await world.site()
    await site.running('old').then(() => site.delete(NutanixMachine, 'old'))
    await site.add()
    const calls = site.prism.calls.length
    for (const name of ['m', 'old']) expect((await site.run(name, { dryRun: true })).outcome).toBe('done')
    expect(new Set(site.prism.calls.slice(calls).map(({ method }) => method))).toEqual(new Set(['GET']))
    expect(site.output.join()).toMatch(/would now create the VM.*would now delete the VM/s)
  })
}
