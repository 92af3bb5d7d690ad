import { describe, expect, onTestFinished, test } from 'vitest'
import { Prism } from '../../../functions/nutanix/clients/prism/client.ts'
import { Connections } from '../../../functions/nutanix/clients/prism/connection.ts'
import { classify } from '../../../functions/nutanix/clients/prism/errors.ts'
import { IMAGES } from '../../../functions/nutanix/clients/prism/inventory.ts'
import { list } from '../../../functions/nutanix/clients/prism/lists.ts'
import { addressesOf, Vm } from '../../../functions/nutanix/clients/prism/models.ts'
import { pauseIn, RateLimiter } from '../../../functions/nutanix/clients/prism/rate-limiter.ts'
import { Session } from '../../../functions/nutanix/clients/prism/session.ts'
import { certificate, FakePrism, PASSWORD, REDIRECT_TOKEN } from './prism/fake.ts'
import { refusal } from './prism/routes.ts'

/** Time moves only while the client sleeps. */
async function connected(endpointFor = () => ({})) {
  let time = 0
  const now = () => time
  const prism = await FakePrism.start(now)
  onTestFinished(prism.close)
  const connection = new Connections().to({
    ...{ origin: `https://127.0.0.1:${prism.port}`, login: { username: 'admin', password: PASSWORD } },
    ...{ trustBundle: prism.ca, insecure: false, timeoutMs: 20_000, redirectHosts: [] },
    ...endpointFor(prism),
  })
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
    { nicNetworkInfo: { $objectType: 'vmm.v4.ahv.config.SriovNicNetworkInfo', vlanId: 7 }, networkInfo: network('d') },
  ]
  expect(addressesOf(Vm.parse({ extId: 'id', nics }))).toEqual(['b', 'a', 'c', 'd'])
})

describe('a redirect', () => {
  /** A Prism Central that hands every call to a second one, which is reached as `host`. */
  async function handedOver(host, endpointFor = () => ({})) {
    const target = await FakePrism.start(() => 0, await certificate(['localhost', '127.0.0.1']))
    onTestFinished(target.close)
    const { prism, client } = await connected((first) => endpointFor(first, target))
    prism.before = ({ url }) => ({
      status: 302,
      headers: { location: `https://${host}:${target.port}${url}`, 'x-redirect-token': REDIRECT_TOKEN },
    })
    return { prism, target, client }
  }
  const bothTrusted = (first, target) => ({ trustBundle: `${first.ca}\n${target.ca}` })
  const unchecked = { trustBundle: '', insecure: true }

  test.each([
    ['the same host', '127.0.0.1', () => unchecked],
    ['a host that the trust bundle vouches for', 'localhost', bothTrusted],
    ['a listed host', 'localhost', () => ({ ...unchecked, redirectHosts: ['localhost'] })],
  ])('to %s is followed, with the same method, body and request id', async (_, host, endpointFor) => {
    const { prism, target, client } = await handedOver(host, endpointFor)
    expect(await client.ensureCategory('k', 'a value')).toBe(target.categories[0].extId)
    const sent = ({ calls }) =>
      calls.map(({ method, url, text, headers }) => [method, decodeURIComponent(url), text, headers['ntnx-request-id']])
    expect(sent(target)).toEqual(sent(prism))
    expect(target.calls.map(({ method, headers }) => [method, headers.cookie])).toEqual([
      ['GET', REDIRECT_TOKEN],
      ['POST', REDIRECT_TOKEN],
    ])
  })

  test.each([
    ['no bundle', () => unchecked],
    ['a bundle that does not cover it', () => ({})],
    ['such a bundle, and no check of the first host', () => ({ insecure: true })],
  ])('to another host gets nothing, with %s', async (_, endpointFor) => {
    const { target, client } = await handedOver('localhost', endpointFor)
    await expect(client.vmsNamed('a')).rejects.toThrow(/localhost:\d+, which is not trusted.*--prism-redirect-hosts/)
    expect(target.calls).toEqual([])
  })

  test("to a listed host still needs that host's certificate to be trusted", async () => {
    const { target, client } = await handedOver('localhost', () => ({ redirectHosts: ['localhost'] }))
    await expect(client.vmsNamed('a')).rejects.toThrow(/redirected to https:..localhost:\d+, which failed.*certificate/)
    expect(target.calls).toEqual([])
  })

  test.each([
    [({ port }) => `http://127.0.0.1:${port}/api`, 'not HTTPS', 1],
    [() => '', 'without a valid Location', 1],
    [() => 'https://[', 'without a valid Location', 1],
    [() => '/api/again', 'redirected again', 2],
    [() => '/login', 'answered 405 and not as its API does', 2],
  ])('that leads nowhere is named, and is never final (%#)', async (locationFor, cause, calls) => {
    const { prism, client } = await connected()
    prism.before = ({ url }) => ({ status: url === '/login' ? 405 : 302, headers: { location: locationFor(prism) } })
    await expect(client.vm('id')).rejects.toMatchObject({ kind: 'transient', message: expect.stringContaining(cause) })
    expect(prism.calls).toHaveLength(calls)
  })

  test('has its token, like an API key, kept out of errors', async () => {
    const { prism, client } = await connected(() => ({ login: { apiKey: 'key-7c1e' } }))
    Object.assign(prism, { redirects: true, before: () => refusal(500, `bad ${REDIRECT_TOKEN} for key-7c1e`) })
    await expect(client.vm('id')).rejects.toThrow('answered 500: bad [redacted] for [redacted]')
  })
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
