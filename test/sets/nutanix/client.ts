import { expect, onTestFinished, test } from 'vitest'
import { Prism } from '../../../functions/nutanix/clients/prism/client.ts'
import { Connections } from '../../../functions/nutanix/clients/prism/connection.ts'
import { classify } from '../../../functions/nutanix/clients/prism/errors.ts'
import { IMAGES } from '../../../functions/nutanix/clients/prism/inventory.ts'
import { list } from '../../../functions/nutanix/clients/prism/lists.ts'
import { addressesOf, Vm } from '../../../functions/nutanix/clients/prism/models.ts'
import { pauseIn, RateLimiter } from '../../../functions/nutanix/clients/prism/rate-limiter.ts'
import { Session } from '../../../functions/nutanix/clients/prism/session.ts'
import { FakePrism, PASSWORD } from './prism/fake.ts'
import { refusal } from './prism/routes.ts'

/** Time moves only while the client sleeps. */
async function connected() {
  let time = 0
  const now = () => time
  const prism = await FakePrism.start(now)
  onTestFinished(prism.close)
  const login = { username: 'admin', password: PASSWORD, trustBundle: prism.ca, insecure: false, timeoutMs: 20_000 }
  const connection = new Connections().to({ origin: `https://127.0.0.1:${prism.port}`, ...login })
  const sleep = async (ms) => {
    time += ms
  }
  const session = new Session(connection, { now, sleep, dryRun: false })
  return { prism, connection, session, client: new Prism(session) }
}

test('a list is read to its end at the pace that Prism announces, and fails with any of its pages', async () => {
  const { prism, session } = await connected()
  for (let index = 0; index < 950; index++) prism.add('images', { name: `image-${index}` })
  prism.rateLimit = 3
  prism.inject('after', 'list images', () => void prism.images.unshift({ extId: 'new', name: 'shifts the pages' }))
  expect(await list(session, IMAGES)).toHaveLength(951)
  expect(prism.calls.length).toBeLessThanOrEqual(11)
  expect(prism.calls.filter(({ status }) => status === 429).length).toBeLessThanOrEqual(1)
  prism.before = ({ query }) => (query.get('$page') === '2' ? refusal(500, 'broken') : undefined)
  await expect(list(session, IMAGES)).rejects.toThrow('could not list images: Prism Central answered 500: broken')
})

test('runs that wait for one turn share a request, and each gets only its own answer', async () => {
  const { prism, client } = await connected()
  prism.rateLimit = 3
  const names = ['a', "o'b", 'c']
  for (const name of [...names, 'a']) prism.addVm({ name })
  await client.vmsNamed('a')
  const ask = async () =>
    (await Promise.all([...names, 'd'].map((name) => client.vmsNamed(name)))).map((vms) => vms.length)
  expect(await ask()).toEqual([2, 1, 1, 0])
  expect(prism.calls).toHaveLength(2)
  prism.inject('before', 'list VMs', refusal(400, 'too complex'))
  expect(await ask()).toEqual([2, 1, 1, 0])
  expect(prism.violations).toEqual([])
})

test('a crowd is given starts a little over one interval apart, and each keeps its own', () => {
  const limiter = new RateLimiter()
  expect(limiter.book('create', 'a', 0)).toBe(0)
  limiter.observe('create', { 'x-api-ratelimit-limit': '2', 'x-api-ratelimit-refresh-period-seconds': '2' })
  expect(['a', 'b', 'c', 'b'].map((who) => limiter.book('create', who, 0))).toEqual([0, 1134, 2268, 1134])
  expect(limiter.book('create', 'b', 1134)).toBe(0)
})

test('a pause is read from Retry-After in either form, else from the refresh period', () => {
  const headers = [
    { 'retry-after': '7' },
    { 'retry-after': new Date(9000).toUTCString() },
    { 'x-api-ratelimit-refresh-period-seconds': '3' },
    {},
  ]
  expect(headers.map((each) => pauseIn(each, 0))).toEqual([7000, 9000, 3000, 1000])
})

test.each([
  [429, undefined, 'never', 'throttled'],
  [403, ['RATE_LIMIT_EXCEEDED'], 'never', 'throttled'],
  [403, [], 'never', 'denied'],
  [404, [], 'v4', 'missing'],
  [404, [], 'never', 'transient'],
  [404, ['VM_NOT_FOUND'], 'vm', 'missing'],
  [428, [], 'vm', 'stale'],
  [408, [], 'v4', 'transient'],
  [409, [], 'v4', 'transient'],
  [422, undefined, 'v4', 'rejected'],
])('%s with the codes %j (%s) is %s', (status, codes, absence, trouble) => {
  expect(classify(status, codes && { text: '', codes }, absence)).toBe(trouble)
})

test('addresses come NIC by NIC, the assigned one first, without repeats', () => {
  const network = (value, ...learned) => ({
    ipv4Config: { ipAddress: { value } },
    ipv4Info: { learnedIpAddresses: learned.map((value) => ({ value })) },
  })
  const nics = [
    { nicNetworkInfo: network('b', 'a', 'b'), networkInfo: network('x') },
    {},
    { networkInfo: network('c') },
  ]
  expect(addressesOf(Vm.parse({ extId: 'id', nics }))).toEqual(['b', 'a', 'c'])
})

test('the fake refuses what breaks the protocol', async () => {
  const { prism, connection } = await connected()
  const vms = '/vmm/v4.1/ahv/config/vms'
  const vm = `${vms}/${prism.addVm({ name: 'a' }).extId}`
  const send = (method, path, headers = {}, body = undefined) =>
    connection.exchange('test', { method, path, headers, body })
  const id = () => ({ 'ntnx-request-id': crypto.randomUUID() })
  const tagged = { 'if-match': (await send('GET', vm)).headers.etag }
  const answers = await Promise.all([
    send('GET', `${vms}?$limit=101`),
    send('GET', `${vms}?$filter=name+eq+'a'`),
    send('GET', `${vms}?$filter=name%20eq%20'a'b'`),
    send('GET', '/vmm/v4.0/ahv/config/vms'),
    send('POST', vms, id(), { name: 'a' }),
    send('DELETE', vm, tagged),
    send('DELETE', vm, id()),
    send('DELETE', vm, { ...id(), 'if-match': 'old' }),
    send('POST', `${vm}/$actions/power-on`, { ...id(), ...tagged }, {}),
  ])
  expect(answers.map(({ status }) => status)).toEqual([400, 400, 400, 404, 400, 400, 428, 412, 400])
  expect(prism.tasks).toEqual([])
})
