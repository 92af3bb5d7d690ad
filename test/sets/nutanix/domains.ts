import { expect, test } from 'vitest'
import { Machine } from '../../../functions/nutanix/api/capi.ts'
import { NutanixCluster, NutanixFailureDomain, NutanixMachine } from '../../../functions/nutanix/api/index.ts'
import { condition } from '../../support/sandbox.ts'
import { provisioned } from './machines.ts'
import { named } from './objects.ts'
import { refusal } from './prism/routes.ts'

export const FINALIZER = 'infrastructure.cluster.x-k8s.io/nutanixfailuredomain'
export const naming = (...names) => ({ spec: { controlPlaneFailureDomains: names.map((name) => ({ name })) } })
export const IN_DOMAIN = { machine: { failureDomain: 'fd1' }, spec: { cluster: undefined, subnet: undefined } }

/** The domain `fd1`, on a Prism Element cluster and a subnet of its own. */
export async function addFarDomain(site) {
  const element = site.prism.add('elements', { name: 'pe1', config: { clusterFunction: ['AOS'] } })
  const subnet = site.prism.add('subnets', { name: 'net1', subnetType: 'VLAN', clusterReference: element.extId })
  await site.addDomain('fd1', { element: 'pe1', subnet: 'net1' })
  return { cluster: { extId: element.extId }, nics: [{ networkInfo: { subnet: { extId: subnet.extId } } }] }
}

/** @param published The form in which `status.failureDomains` has these control plane domains. */
export function domainTests(sandbox, world, published) {
  const validated = (cluster) => condition(cluster, 'FailureDomainsValidated')

  test.each([
    ['names no place', IN_DOMAIN.spec],
    ['names another place', { cluster: { type: 'uuid', uuid: crypto.randomUUID() } }],
  ])('is published, and takes the VM of a machine that %s', async (_, spec) => {
    const site = await world.site(naming('fd1'))
    const place = await addFarDomain(site)
    const cluster = await site.settle('infra')
    expect([cluster.status.ready, cluster.status.failureDomains]).toEqual([true, published('fd1')])
    expect([validated(cluster).status, condition(cluster, 'NoFailureDomainsConfigured')]).toEqual(['True', undefined])
    expect(await site.running('m', { ...IN_DOMAIN, spec })).toMatchObject(place)
    const machine = await site.machine()
    expect([machine.spec.cluster, machine.spec.subnet]).toEqual([named('pe1'), [named('net1')]])
    expect(machine.status.failureDomain).toBe('fd1')
    expect((await site.run('infra')).writes).toEqual([])
  })

  test('that does not resolve is left out and tried again, and does not fail the cluster', async () => {
    const site = await world.site(naming('fd1', 'fd2', 'fd3'))
    await Promise.all([site.addDomain('fd1'), site.addDomain('fd2', { subnet: 'later' })])
    expect(await site.run('infra')).toMatchObject({ outcome: 'done', requeueAfterMs: 60_000 })
    const cluster = await site.cluster()
    expect([cluster.status.ready, cluster.status.failureDomains]).toEqual([true, published('fd1')])
    expect(validated(cluster)).toMatchObject({
      reason: 'FailureDomainsMisconfigured',
      message: expect.stringMatching(/fd2, no subnet.*"later".*"fd3" does not exist/),
    })
    site.prism.add('subnets', { name: 'later', subnetType: 'OVERLAY' })
    await site.addDomain('fd3')
    expect((await site.settle('infra')).status.failureDomains).toEqual(published('fd1', 'fd2', 'fd3'))

    await site.patch(NutanixCluster, 'infra', { spec: { controlPlaneFailureDomains: null } })
    const emptied = await site.settle('infra')
    expect([emptied.status.failureDomains, validated(emptied)]).toEqual([undefined, undefined])
    expect(emptied.status.v1beta2.conditions.map(({ type }) => type)).toEqual(
      emptied.status.conditions.map(({ type }) => type),
    )
    expect(condition(emptied, 'NoFailureDomainsConfigured').status).toBe('True')
  })

  test('stays published while Prism is down, and so does one of a Metro kind', async () => {
    const site = await world.site(naming('fd1', 'fd2', 'NutanixMetro/east'))
    await Promise.all([site.addDomain('fd1'), site.addDomain('fd2')])
    const failureDomains = published('fd2', 'NutanixMetro/east')
    await site.patch(NutanixCluster, 'infra', { status: { ready: true, failureDomains } }, 'status')
    site.prism.before = () => refusal(503, 'under maintenance')
    expect((await site.run('infra')).error).toContain('under maintenance')
    const cluster = await site.cluster()
    expect([cluster.status.failureDomains, validated(cluster).reason]).toEqual([failureDomains, 'PrismRequestFailed'])
    expect(site.prism.calls).toHaveLength(1)
    site.prism.before = undefined
    const later = await site.settle('infra')
    expect(later.status.failureDomains).toEqual(published('fd1', 'fd2', 'NutanixMetro/east'))
    expect(validated(later).reason).toBe('Unsupported')
  })

  test("that does not exist yet is waited for, and the cluster's own hides an object of its name", async () => {
    const site = await world.site()
    await site.add('m', IN_DOMAIN).then(() => site.run())
    expect((await provisioned(site)).reason).toBe('FailureDomainNotFound')
    await addFarDomain(site)
    const failureDomains = [{ name: 'fd1', controlPlane: true, cluster: named('pe'), subnets: [named('net')] }]
    await site.patch(NutanixCluster, 'infra', { spec: { failureDomains } })
    expect((await site.settle()).status).toMatchObject({ ready: true, failureDomain: 'fd1' })
    expect(site.prism.vms).toMatchObject([{ cluster: { extId: site.prism.element } }])
  })

  test('is not reported for a VM that was made elsewhere', async () => {
    const site = await world.site()
    await addFarDomain(site)
    const { extId } = site.prism.addVm({ name: 'm-vm', powerState: 'ON' })
    await site.add('m', { machine: IN_DOMAIN.machine, spec: { providerID: `nutanix://${extId}` } })
    const { spec, status } = await site.settle()
    expect([status.ready, status.failureDomain, spec.cluster]).toEqual([true, undefined, named('pe')])
    expect(await sandbox.events(site.namespace, 'm')).toMatchObject([{ reason: 'FailureDomainMismatch' }])
  })

  test('cannot be changed, and is kept while a Machine that is not being deleted names it', async () => {
    const site = await world.site()
    await site.addDomain('fd1')
    expect((await site.settle('fd1')).metadata.finalizers).toEqual([FINALIZER])
    const finalizers = [FINALIZER, 'nutanixfailuredomain.infrastructure.cluster.x-k8s.io']
    await site.patch(NutanixFailureDomain, 'fd1', { metadata: { finalizers } })
    await expect(site.patch(NutanixFailureDomain, 'fd1', { spec: { subnets: [named('x')] } })).rejects.toThrow(
      'subnets',
    )
    await Promise.all([site.add('m', IN_DOMAIN), site.add('other'), site.delete(NutanixFailureDomain, 'fd1')])
    const { status } = await site.settle('fd1')
    const inUse = { type: 'FailureDomainSafeForDeletion', status: 'False', reason: 'FailureDomainInUse' }
    expect(status).toMatchObject({ conditions: [inUse], v1beta2: { conditions: [inUse] } })
    expect(status.conditions[0].message).toMatch(/: m-vm$/)
    await site.patch(Machine, 'm-vm', { metadata: { finalizers: ['example.com/draining'] } })
    await site.delete(Machine, 'm-vm')
    expect(await site.settle('fd1')).toBeUndefined()
    expect(await site.get(NutanixMachine, 'm')).toBeDefined()
  })
}
