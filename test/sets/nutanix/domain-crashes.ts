import { mapConcurrently } from 'ebbtide'
import { Secret } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { Machine } from '../../../functions/nutanix/api/capi.ts'
import { NutanixFailureDomain, NutanixMachine } from '../../../functions/nutanix/api/index.ts'
import { atEachPoint, crashAt, doomed, expectNoVm, expectOneVm, overlapAt } from './crashes.ts'
import { addFarDomain, IN_DOMAIN, naming } from './domains.ts'
import { apiKeyCredentials } from './objects.ts'

/** As the other crash tests, under v1beta2, in a NutanixFailureDomain, with an API key and every call redirected. */
export function domainCrashTests(world) {
  async function newSite() {
    const site = await world.site(naming('fd1'))
    Object.assign(site.prism, { apiKey: 'key-41d7', redirects: true })
    await site.patch(Secret, 'login', { stringData: apiKeyCredentials('key-41d7') })
    return Object.assign(site, { place: await addFarDomain(site) })
  }
  const prepare = (site, name) => site.add(name, IN_DOMAIN)
  const writes = ({ isWrite }) => isWrite

  async function expectPlaced(site, name) {
    await expectOneVm(site, name)
    expect(site.prism.named(`${name}-vm`)).toMatchObject([site.place])
    expect((await site.machine(name)).status).toMatchObject({
      failureDomain: 'fd1',
      initialization: { provisioned: true },
    })
  }

  test.each([
    ['a crash at any point', () => true, (site, name, index) => crashAt(site, name, index)],
    ['an overlap at any write', writes, (site, name, index) => overlapAt(site, name, index)],
    ['a move at any write', writes, (site, name, index) => crashAt(site, name, index).then(() => site.move(name))],
  ])('%s of a create ends in one VM, in its domain', async (_, keep, disturb) => {
    const scenario = (site, name, { index }) => disturb(site, name, index).then(() => expectPlaced(site, name))
    expect(await atEachPoint(world, { newSite, prepare, keep, scenario })).toContain('create VM')
  })

  test('a moved machine is provisioned again after a crash at any point', async () => {
    const moved = (site, name) => site.running(name, IN_DOMAIN).then(() => site.move(name))
    const scenario = (site, name, { index }) => crashAt(site, name, index).then(() => expectPlaced(site, name))
    expect(await atEachPoint(world, { newSite, prepare: moved, scenario })).toContain('PATCH status')
  })

  test('a crash at any write of a create that a deletion follows, or of a delete, leaves no VM', async () => {
    const overtaken = async (site, name, { index }) => {
      await crashAt(site, name, index)
      await site.delete(NutanixMachine, name)
      await expectNoVm(site, name)
    }
    expect(await atEachPoint(world, { newSite, prepare, keep: writes, scenario: overtaken })).toContain('create VM')
    const scenario = (site, name, { index }) => crashAt(site, name, index).then(() => expectNoVm(site, name))
    expect(await atEachPoint(world, { newSite, prepare: doomed, keep: writes, scenario })).toContain('delete VM')
  })

  test('a cluster is never provisioned without its list of domains, wherever it crashes', async () => {
    const done = { initialization: { provisioned: true }, failureDomains: [{ name: 'fd1', controlPlane: true }] }
    const points = await crashAt(await newSite(), 'infra')
    expect(points.map(({ step }) => step)).toEqual(expect.arrayContaining(['list subnets', 'PATCH status']))
    await mapConcurrently([...points.keys()], 2, async (index) => {
      const site = await newSite()
      await crashAt(site, 'infra', index)
      const { status } = await site.cluster()
      if (status?.initialization.provisioned) expect(status).toMatchObject(done)
      expect((await site.settle('infra')).status).toMatchObject(done)
      expect(site.prism.categories).toHaveLength(1)
    })
  })

  test('a domain outlasts its Machine and then goes, wherever its deletion crashes', async () => {
    const site = await world.site()
    const inUse = async (name) => {
      await site.addDomain(name).then(() => site.settle(name))
      await site.add(`in-${name}`, { machine: { failureDomain: name } })
      await site.delete(NutanixFailureDomain, name)
    }
    for (const index of [0, 1]) {
      const name = `fd${index}`
      await inUse(name)
      await crashAt(site, name, index)
      expect(await site.settle(name)).toBeDefined()
      await site.delete(Machine, `in-${name}-vm`)
      await crashAt(site, name, index)
      expect(await site.settle(name)).toBeUndefined()
    }
  })
}
