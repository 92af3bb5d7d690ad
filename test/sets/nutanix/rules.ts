import { Command } from 'commander'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { originOf } from '../../../functions/nutanix/clients/connect.ts'
import { loginIn } from '../../../functions/nutanix/clients/credentials.ts'
import set from '../../../functions/nutanix/index.ts'
import { imageQuery, newestMatch } from '../../../functions/nutanix/machine/plan/image-lookup.ts'
import { shapeOf } from '../../../functions/nutanix/machine/plan/shape.ts'
import { withoutTemplate } from '../../../functions/nutanix/machine/plan/user-data.ts'
import { nutanixSettings, webhookSettings } from '../../../functions/nutanix/settings.ts'
import { SettingValues } from '../../../runtime/api/setting-values.ts'
import { SettingFlags } from '../../../runtime/cli/flags.ts'
import { listenerSettings } from '../../../runtime/host/settings/listeners.ts'
import { queueSettings } from '../../../runtime/host/settings/queue.ts'
import { apiKeyCredentials, credentials, SPEC } from './objects.ts'

describe('data disks', () => {
  const on = (adapterType, deviceIndex = 0, deviceType = 'Disk') => ({
    diskSize: '1Gi',
    deviceProperties: { adapterType, deviceIndex, deviceType },
  })
  const placed = (...dataDisks) => shapeOf({ ...SPEC, dataDisks }).dataDisks.map((it) => `${it.busType} ${it.index}`)
  const plain = { diskSize: '1Gi' }

  test('automatic indexes run 1, 2, 3, and step round those that are given', () => {
    expect(placed(plain, plain, plain)).toEqual(['SCSI 1', 'SCSI 2', 'SCSI 3'])
    expect(placed(plain, on('SCSI', 1), on('IDE'), on('IDE', 0, 'CDRom'))).toEqual([
      'SCSI 2',
      'SCSI 1',
      'IDE 1',
      'IDE 2',
    ])
  })

  test('a CD-ROM takes SATA and refuses PCI, and all faults are reported together', () => {
    expect(placed(on('SATA', 0, 'CDRom'))).toEqual(['SATA 0'])
    const container = { storageContainer: { type: 'uuid', uuid: 'x' } }
    const faulty = [
      on('PCI', 0, 'CDRom'),
      on(undefined),
      on('IDE', 1),
      on('IDE', 1),
      { diskSize: '1G', storageConfig: container },
    ]
    expect(() => placed(...faulty)).toThrow(
      /\[0\] is a CDRom.*\[1\] is a Disk.*\[3\] wants IDE 1.*\[4\].diskSize.*no valid uuid/,
    )
  })

  test('no two devices ever share an address', () => {
    const wish = fc.tuple(fc.constantFrom('SCSI', 'IDE', 'SATA'), fc.nat(4))
    const wishes = fc.uniqueArray(wish, { comparator: (a, b) => a[1] > 0 && a.join() === b.join() })
    fc.assert(
      fc.property(wishes, (all) => {
        const addresses = placed(...all.map(([bus, index]) => on(bus, index)))
        expect(new Set([...addresses, 'SCSI 0', 'IDE 0']).size).toBe(all.length + 2)
      }),
    )
  })
})

describe('image lookup', () => {
  const found = (format, ...images) =>
    newestMatch(
      images.map(([name, createTime = '', extId = name]) => ({ name, createTime, extId })),
      imageQuery(format, 'rocky', 'v1.30.1'),
    ).extId

  test('1.30.1 matches neither 1.30.10 nor 1x30x1', () => {
    const images = [
      ['capx-rocky-1.30.10', '2029-03-01'],
      ['capx-rocky-1x30x1', '2029-02-01'],
      ['my-capx-rocky-1.30.1', '2029-01-01'],
    ]
    expect(found('capx-{{ .BaseOS }}-{{.K8sVersion}}-*', ...images)).toBe('my-capx-rocky-1.30.1')
  })

  test.each(['(?i)CAPX', '[[:digit:]]{2}\\z', '\\A\\pL+-', 'c{1,40}a'])("takes Go's syntax: %s", (format) => {
    expect(found(format, ['capx-12', '2029-01-01'], ['-1x', '2029-02-01'])).toBe('capx-12')
  })

  test('the newest wins, the undated come last, and ties go by id', () => {
    expect(
      found('a', ['a', '', '0'], ['a', '2029-01-01', '1'], ['a', '2029-02-01', '3'], ['a', '2029-02-01', '2']),
    ).toBe('2')
  })

  test.each([
    ['(', 'not a usable regular expression'],
    ['(a)\\1', 'not a usable regular expression'],
    ['(?=a)', 'not a usable regular expression'],
    ['{{.Other}}', 'takes only'],
    ['{{.BaseOS', 'takes only'],
    ['A', 'no image has a name'],
    ['(a+)+$', 'no image has a name'],
  ])('%s fails the machine instead of crashing or hanging the run', (format, cause) => {
    const failure = expect.objectContaining({ name: 'Failure', message: expect.stringContaining(cause) })
    expect(() => found(format, [`${'a'.repeat(200)}!`])).toThrow(failure)
  })
})

test('user data is changed only when nothing is left for Jinja to do', () => {
  const sent = (data) => withoutTemplate(Buffer.from(data), 'vm')
  const [head, host] = ['## template: jinja\n', '{{ ds.meta_data.hostname }}']
  expect(sent(`${head}#cloud-config\né: ${host} ${host}`).toString()).toBe('#cloud-config\né: vm vm')
  for (const data of [
    `${head}${host} {{ other }}`,
    `${head}{% if x %}`,
    `#cloud-config\n${host}`,
    [0x1f, 0x8b, 0xff],
  ]) {
    expect(sent(data)).toEqual(Buffer.from(data))
  }
})

describe('credentials', () => {
  const read = (content) => loginIn({ credentials: Buffer.from(content).toString('base64') }, 'the Secret')
  const good = credentials('pässword').credentials

  test('are read as editors save them', () => {
    for (const content of [good, `\ufeff${good}\r\n`, Buffer.from(`\ufeff${good}`, 'utf16le')]) {
      expect(read(content)).toEqual({ username: 'admin', password: 'pässword' })
    }
  })

  test.each([
    [good.replace('"pässword"', 'pässword'), 'not valid JSON'],
    ['[]', 'at least one entry'],
    [good.slice(1, -1), 'must be a list'],
    [good.replace('basic_auth', 'pässword'), 'the type basic_auth'],
    [good.replace('admin', ''), 'data.prismCentral.username'],
    [good.replace('basic_auth', 'api_key'), 'data.prismCentral.apiKey'],
    [apiKeyCredentials('pa\nssword').credentials, 'a line break'],
  ])('that are wrong are explained and not quoted (%#)', (content, cause) => {
    expect(() => read(content)).toThrow(cause)
    expect(() => read(content)).not.toThrow('ssword')
  })

  test('may be an API key, without the line break that was pasted with it', () => {
    expect(read(apiKeyCredentials('key-7c1e\r\n').credentials)).toEqual({ apiKey: 'key-7c1e' })
  })

  test('need their key', () => expect(() => loginIn({}, 'the Secret')).toThrow('has no key "credentials"'))
})

test('an address is a host, and IPv6 gets brackets', () => {
  const origin = (address) => originOf({ address, port: 9440 })
  expect(['::1', '[::1]', 'localhost'].map(origin)).toEqual(
    ['[::1]', '[::1]', 'localhost'].map((it) => `https://${it}:9440`),
  )
  for (const address of ['', 'https://localhost', 'localhost:1', 'a@localhost'])
    expect(() => origin(address)).toThrow('host name')
})

describe('settings', () => {
  const values = (env) => new SettingValues({ env, defaults: set.defaults })

  test("have the Go provider's defaults", () => {
    const queue = { concurrency: 10, baseDelayMs: 500, maxDelayMs: 900_000, bucketSize: 100, perSecond: 10 }
    expect(values({}).of(queueSettings)).toMatchObject(queue)
  })

  test.each([
    ['9444', { port: 9444 }],
    ['0', { port: 9443 }],
    ['-1', undefined],
  ])("take the Go provider's flags, with --webhook-port=%s", (port, webhook) => {
    const command = new Command()
    const flags = new SettingFlags(command, set, { Listeners: [listenerSettings] }, [webhookSettings])
    const args = ['--health-addr=:9440', `--webhook-port=${port}`, '--webhook-cert-dir=/certs', '--feature-gates=']
    command.parse(args, { from: 'user' })
    const given = flags.values({})
    expect(given.of(listenerSettings)).toMatchObject({ health: { port: 9440 }, webhook, webhookCertPath: '/certs' })
    expect(given.of(webhookSettings)).toEqual({ featureGates: {} })
  })

  test('take lists as people type them', () => {
    const { redirectHosts } = values({ PRISM_REDIRECT_HOSTS: 'PE.example.com, 192.0.2.1,0::1,[::2],' }).of(
      nutanixSettings,
    )
    expect(redirectHosts).toEqual(['pe.example.com', '192.0.2.1', '[::1]', '[::2]'])
    expect(values({ FEATURE_GATES: ' DefaultToPlaceholderImageName = True,' }).of(webhookSettings)).toEqual({
      featureGates: { DefaultToPlaceholderImageName: true },
    })
  })

  test.each([
    [nutanixSettings, { PRISM_REDIRECT_HOSTS: 'pe.example.com:9440' }, 'no scheme or port'],
    [nutanixSettings, { PRISM_REDIRECT_HOSTS: '192.0.2.1:9440' }, 'no scheme or port'],
    [webhookSettings, { FEATURE_GATES: 'Metro=true' }, 'DefaultToPlaceholderImageName or'],
    [webhookSettings, { FEATURE_GATES: 'DefaultToPlaceholderImageName' }, 'expected NAME=true'],
    [queueSettings, { MAX_CONCURRENT_RECONCILES: '0' }, 'at least 1'],
    [queueSettings, { RATE_LIMITER_BASE_DELAY: '-1s', RATE_LIMITER_QPS: '0' }, 'base-delay must not be negative'],
    [queueSettings, { RATE_LIMITER_MAX_DELAY: '100ms' }, 'must not be below --rate-limiter-base-delay'],
    [queueSettings, { RATE_LIMITER_QPS: '101' }, 'must not be below --rate-limiter-qps'],
    [nutanixSettings, { CREATE_SETTLE: '29s' }, '1.5 times'],
    [listenerSettings, { TLS_CIPHER_SUITES: 'TLS_NOPE' }, 'TLS_NOPE is not a suite'],
  ])('that break a rule are refused (%#)', (group, env, cause) => {
    expect(() => values(env).of(group)).toThrow(cause)
  })
})
