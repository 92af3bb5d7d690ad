import { Secret } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { NutanixMachine } from '../../../functions/nutanix/api/index.ts'
import { gate } from '../../support/sandbox.ts'
import { provisioned } from './machines.ts'
import { JOIN_TOKEN, USER_DATA } from './objects.ts'
import { PASSWORD } from './prism/fake.ts'
import { refusal } from './prism/routes.ts'

const GATEWAY_404 = { status: 404, body: '<h1>Not Found</h1>' }
const ETAG_MISMATCH = { code: 'VMM-30303', message: 'the VM has changed' }

async function expectReady(site, name = 'm') {
  const { status } = await site.settle(name, { stepMs: 10_000 })
  expect([status.ready, status.failureReason]).toEqual([true, undefined])
  expect(site.prism.made.filter((made) => made === `${name}-vm`)).toHaveLength(1)
}

export function faultTests(sandbox, world) {
  async function steadySite(options = {}) {
    const site = await world.site(options)
    site.keepSurroundings()
    return site
  }

  test('an unreachable endpoint is named, and fails nothing for good', async () => {
    const site = await steadySite()
    site.prism.close()
    await site.add()
    expect((await site.run()).outcome).toBe('error')
    expect(await provisioned(site)).toMatchObject({
      reason: 'PrismRequestFailed',
      severity: 'Warning',
      message: expect.stringMatching(`127.0.0.1:${site.prism.port} is unreachable: .*ECONNREFUSED`),
    })
    expect((await site.machine()).status.failureReason).toBeUndefined()
  })

  test('a timeout during a lookup fails nothing for good', async () => {
    const site = await steadySite({ settings: { PRISM_REQUEST_TIMEOUT: '200ms' } })
    site.prism.inject('before', 'list images', () => gate().opened)
    await site.add()
    await expect.poll(async () => (await site.run()).error).toMatch(/list images.*no answer within 200ms/)
    site.settings = {}
    await expectReady(site)
  })

  test.each([
    ['an outage', refusal(503, 'under maintenance')],
    ["a gateway's 404", GATEWAY_404],
    ['a redirect that is not followed', { status: 302, headers: { location: 'http://127.0.0.1/api' }, body: '' }],
    ['a 200 that is not the answer', { body: {} }],
    ['a denial', refusal(403, 'not allowed')],
    ['a throttle', { ...refusal(400, 'slow', { errorGroup: 'RATE_LIMIT_ERROR' }), headers: { 'retry-after': '7' } }],
  ])('%s at each kind of call only delays a create and a delete', async (_, answer) => {
    const site = await steadySite()
    const hit = new Set()
    site.prism.before = ({ operation }) => (hit.size < hit.add(operation).size ? answer : undefined)
    await site.add()
    await expectReady(site)
    expect([...hit]).toEqual(expect.arrayContaining(['list images', 'create VM', 'get task', 'get VM', 'power on']))
    hit.clear()
    await site.delete(NutanixMachine, 'm')
    expect(await site.settle()).toBeUndefined()
    expect(site.prism.vms).toEqual([])
  })

  test('only a 404 that says so is taken for a VM that has gone', async () => {
    const site = await steadySite()
    const { extId } = site.prism.addVm({ name: 'm-vm', powerState: 'ON' })
    await site.running('m', { spec: { providerID: `nutanix://${extId}` } })
    await site.delete(NutanixMachine, 'm')
    for (const answer of [GATEWAY_404, refusal(404, 'no route', { code: 'PLAT-10404' })]) {
      site.prism.inject('before', 'get VM', answer)
      expect((await site.run()).outcome).toBe('error')
    }
    site.prism.vms.length = 0
    expect(await site.settle()).toBeUndefined()
  })

  test('a throttled create stays away as asked, and keeps its request id; a read is repeated twice', async () => {
    const site = await steadySite()
    const throttle = (seconds) => ({ ...refusal(429, 'slow'), headers: { 'retry-after': seconds } })
    await site.add()
    site.prism.inject('before', 'list VMs', throttle('0'), 3)
    expect((await site.run()).requeueAfterMs).toBeLessThanOrEqual(1000)
    expect(site.prism.count('list VMs')).toBe(3)
    site.prism.inject('before', 'create VM', throttle('20'))
    expect((await site.run()).requeueAfterMs).toBeGreaterThanOrEqual(20_000)
    site.restart()
    site.clock.advance('19s')
    await site.run()
    expect(site.prism.count('create VM')).toBe(1)
    await expectReady(site)
    const creates = site.prism.calls.filter(({ operation }) => operation === 'create VM')
    expect(new Set(creates.map(({ headers }) => headers['ntnx-request-id'])).size).toBe(1)
  })

  test('a lost answer makes no second VM, however long its task is queued and though lists and reads lag', async () => {
    const site = await steadySite()
    const lags = { listLagMs: 29_000, readLagMs: 40_000, heldUntil: site.clock.now() + 200_000 }
    Object.assign(site.prism, lags, { recognisesRequestIds: false })
    site.prism.inject('after', 'create VM', 'drop')
    await site.add()
    await expectReady(site)
    expect(site.prism.count('create VM')).toBe(1)
  })

  test('a lag beyond the settling time makes no second VM, if Prism recognises the request id', async () => {
    const site = await steadySite()
    site.prism.listLagMs = 3_600_000
    site.prism.inject('after', 'create VM', 'drop')
    await site.add()
    await expectReady(site)
    expect([site.prism.count('create VM'), site.prism.repeats]).toEqual([2, ['create VM']])
  })

  test('a task that Prism has forgotten makes no second VM', async () => {
    const site = await steadySite()
    Object.assign(site.prism, { recognisesRequestIds: false, listLagMs: 29_000 })
    await site.add().then(() => site.run())
    site.clock.advance('3s')
    site.prism.advance()
    site.prism.tasks.length = 0
    await expectReady(site)
  })

  test('a run that stalls after recording its create does not send it', async () => {
    const site = await steadySite()
    await site.add()
    site.aroundWrite = ({ body }, send) => send().finally(() => body.includes('sentAt') && site.clock.advance('8s'))
    await site.run()
    expect(site.prism.count('create VM')).toBe(0)
    site.aroundWrite = undefined
    await expectReady(site)
  })

  test('a create that is refused, or whose task fails, fails the machine, and what it left is deleted', async () => {
    const site = await steadySite()
    const cases = {
      refused: ['VMConfigInvalid', () => site.prism.inject('before', 'create VM', refusal(400, 'no capacity'))],
      partial: ['FailedVMTask', () => (site.prism.failing.CreateVm = { message: 'no capacity', isLate: true })],
      unstarted: ['FailedVMTask', () => (site.prism.failing.PowerOnVm = { message: 'no capacity' })],
    }
    for (const [name, [reason, arrange]] of Object.entries(cases)) {
      arrange()
      await site.add(name)
      expect((await site.settle(name)).status.failureMessage).toContain('no capacity')
      expect((await provisioned(site, name)).reason).toBe(reason)
      await site.delete(NutanixMachine, name)
      expect(await site.settle(name)).toBeUndefined()
    }
    expect([site.prism.made, site.prism.vms]).toEqual([['partial-vm', 'unstarted-vm'], []])
  })

  test('what a failed create left is deleted though reads and lists show it late', async () => {
    const site = await steadySite()
    Object.assign(site.prism, { listLagMs: 25_000, readLagMs: 25_000 })
    site.prism.failing.CreateVm = { message: 'no capacity', isLate: true }
    await site.add().then(() => site.settle())
    await site.delete(NutanixMachine, 'm')
    expect(await site.settle('m', { stepMs: 10_000 })).toBeUndefined()
    expect([site.prism.made, site.prism.vms]).toEqual([['m-vm'], []])
  })

  test.each([
    ['has gone', ({ images }) => images.shift()],
    [
      'is being deleted',
      (prism) => {
        const [old] = prism.images
        old.name = 'retired'
        prism.startTask('kImageDelete', [{ extId: old.extId }], () => {})
      },
    ],
  ])('an image that the process remembers and that %s fails no machine, if another has its name', async (_, retire) => {
    const site = await steadySite()
    await site.add('first').then(() => site.run('first'))
    retire(site.prism)
    const { extId } = site.prism.add('images', { name: 'ubuntu' })
    await site.add()
    await expectReady(site)
    expect(site.prism.named('m-vm')[0].disks[0].backingInfo.dataSource.reference.imageExtId).toBe(extId)
  })

  test("a failed create's text is not quoted when the bootstrap data to take out of it has gone", async () => {
    const site = await world.site()
    site.prism.failing.CreateVm = { code: 'VMM-1', message: `bad line: token: ${JOIN_TOKEN}` }
    await site.add().then(() => site.run())
    await site.delete(Secret, 'boot')
    const machine = await site.settle()
    expect(JSON.stringify([machine, site.output, await sandbox.events(site.namespace, 'm')])).not.toContain(JOIN_TOKEN)
    expect(machine.status.failureMessage).toContain(site.prism.tasks[0].extId)
  })

  test('a stale ETag is read again, and a delete that fails is shown and then repeated', async () => {
    const site = await steadySite()
    site.prism.inject('before', 'power on', () => void site.prism.vms[0].version++)
    site.prism.failing = { PowerOnVm: ETAG_MISMATCH, DeleteVm: { message: 'the VM is protected' } }
    await site.add()
    await expectReady(site)
    expect(site.prism.count('power on')).toBe(3)
    await site.delete(NutanixMachine, 'm').then(() => site.run())
    site.clock.advance('5s')
    expect((await site.run()).requeueAfterMs).toBe(25_000)
    expect(await provisioned(site)).toMatchObject({ reason: 'DeletionFailed', message: 'the VM is protected' })
    expect(await site.settle()).toBeUndefined()
  })

  test('passwords and bootstrap data reach no log, Event, object or result, even when Prism repeats them', async () => {
    const site = await steadySite()
    const plain = USER_DATA.replace(/^.*\n/, '').replace('{{ ds.meta_data.hostname }}', 'm-vm')
    const echo = ({ headers, text }) => `echo ${headers.authorization} ${PASSWORD} ${plain} ${JOIN_TOKEN} ${text}`
    const arrangements = [
      ...[400, 403, 500].map(
        (status) => () => site.prism.inject('before', 'create VM', (call) => refusal(status, echo(call))),
      ),
      () => site.prism.inject('before', 'create VM', (call) => ({ status: 502, body: echo(call) })),
      () =>
        site.prism.inject('after', 'create VM', (call) => {
          site.prism.failing.CreateVm = { message: echo(call) }
        }),
    ]
    const seen = []
    for (const [index, arrange] of arrangements.entries()) {
      const name = `m${index}`
      arrange()
      await site.add(name)
      await site.settle(name, { stepMs: 30_000, afterRun: async () => seen.push(await site.machine(name)) })
      seen.push(await sandbox.events(site.namespace, name))
    }
    const everything = JSON.stringify([seen, site.output])
    expect(everything).toContain('echo Basic [redacted]')
    const sent = site.prism.calls.flatMap(({ text }) => /"value":"([^"]{40,})"/.exec(text)?.[1] ?? [])
    expect(sent).not.toEqual([])
    for (const secret of [PASSWORD, btoa(`admin:${PASSWORD}`), JOIN_TOKEN, ...sent]) {
      expect(everything).not.toContain(secret)
    }
  })
}
