import { beforeAll, describe, expect, test } from 'vitest'
import { cronFor, zoneFor } from '../../../runtime/manifests/cron.ts'
import { referenceCrds } from '../../support/cases.ts'
import { ebbtide, ROOT } from '../../support/cli.ts'
import { fakeCrd } from '../../support/fake-crd.ts'
import { knativeRefusals } from '../knative-rules.ts'
import { sandbox } from './sandbox.ts'

const SET = [`${ROOT}test/fixtures/sets/serverless.ts`, '--image', 'set:1', '--json']
const BROKER = ['--broker', 'default', '--dead-letter-sink', 'ksvc:letters']

async function manifests(flags, env = {}) {
  const { code, stdout, stderr } = await ebbtide(['manifests', ...SET, ...flags], env)
  expect(code, stderr).toBe(0)
  const { items } = JSON.parse(stdout)
  const find = (kind, name) =>
    items.find((each) => `${each.apiVersion}/${each.kind}`.includes(kind) && each.metadata.name.endsWith(name))
  return { items, find }
}

const envOf = ({ spec }) =>
  Object.fromEntries(spec.template.spec.containers[0].env.map(({ name, value }) => [name, value]))

describe('manifests', () => {
  beforeAll(() => {
    const fakes = ['serving.knative.dev Service', 'eventing.knative.dev Trigger', 'sources.knative.dev SinkBinding']
      .map((each) => each.split(' '))
      .map(([group, kind]) =>
        fakeCrd({ apiVersion: `${group}/v1`, kind, plural: `${kind.toLowerCase()}s`, namespaced: true }),
      )
    return sandbox.apply(
      ...(referenceCrds(...['service', 'trigger', 'sinkbindings'].map((name) => `knative/${name}.yaml`)) ?? fakes),
    )
  })

  test('expose only the public routes, under a ServiceAccount that can read only what they declare', async () => {
    const { items, find } = await manifests([
      ...BROKER,
      '--event-sink',
      'broker:default',
      '--allow-senders',
      'ops/alerts',
    ])
    await sandbox.apply(...items)
    const services = items.filter(({ apiVersion }) => apiVersion.startsWith('serving'))
    expect(services.flatMap(knativeRefusals)).toEqual([])
    expect(
      services.map(({ metadata }) => [metadata.name, metadata.labels['networking.knative.dev/visibility']]),
    ).toEqual([
      ['everything-functions', 'cluster-local'],
      ['everything-public', undefined],
    ])
    expect(services.map(envOf)).toMatchObject([{ ALLOW_SENDERS: 'inner=ops/alerts' }, { PUBLIC_ROUTES: 'true' }])
    expect(services[1].spec.template.spec.serviceAccountName).toBe('everything-public')
    expect(find('v1/ClusterRole', '-public').rules).toEqual([
      { apiGroups: [''], resources: ['services'], verbs: ['get', 'list'] },
    ])
    expect(find('v1/Service', '-sources').spec.ports).toEqual([{ name: 'port-9000', port: 9000 }])
    expect(find('SinkBinding', '').spec).toMatchObject({
      subject: { name: 'everything-functions' },
      sink: { ref: { kind: 'Broker' } },
    })
  })

  test('give each event type a Trigger to the bridge, with retries and a dead-letter sink', async () => {
    const triggersFor = async (flags) => (await manifests(flags)).items.filter(({ kind }) => kind === 'Trigger')
    const triggers = await triggersFor(BROKER)
    expect(triggers.map(({ spec }) => spec.filter.attributes.type)).toEqual([
      'com.example.pushed',
      'com.example.tagged',
    ])
    expect(triggers[0].spec).toMatchObject({
      subscriber: { ref: { name: 'everything-bridge' }, uri: '/pushed', audience: 'ebbtide.dev/everything' },
      delivery: { retry: 10, deadLetterSink: { ref: { name: 'letters' } } },
    })
    const [elsewhere] = await triggersFor(['--broker', 'events/default', '--dead-letter-sink', 'http://letters.events'])
    expect([elsewhere.metadata.namespace, elsewhere.spec.subscriber.uri]).toEqual([
      'events',
      'http://everything-bridge.everything-system.svc/pushed',
    ])
  })

  test.each([
    [['--broker', 'default'], 'an event that fails is lost'],
    [['--broker', 'a/b/c', '--dead-letter-sink', 'ksvc:x'], 'expected NAME or NAMESPACE/NAME'],
    [['--event-sink', 'default'], 'expected a URL, or one of ksvc:NAME'],
    [['--event-sink', 'https://me:hunter2@sink'], 'credentials in its URL'],
  ])('refuse %j', async (flags, cause) => {
    expect(await ebbtide(['manifests', ...SET, ...flags])).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(cause),
    })
  })

  test("keep a period's time zone, and print a CronJob that waits for the run", async () => {
    const { find } = await manifests(['--trigger', 'cronjob', '--namespace', 'default'], {
      WHEN: '24h',
      ZONE: 'europe/berlin',
    })
    const job = find('CronJob', '')
    await sandbox.apply(job)
    expect(job.spec).toMatchObject({ schedule: '0 0 * * *', timeZone: 'Europe/Berlin' })
    expect(job.spec.jobTemplate.spec.template.spec.containers[0].args.slice(-2)).toEqual(['--tick', '--wait'])
  })

  test("give a CronJob the schedule's deadline, and every Pod of one Job the same tick", async () => {
    const { find } = await manifests(['--trigger', 'cronjob'], { WHEN: '0 2 * * *' })
    const { startingDeadlineSeconds, jobTemplate } = find('CronJob', '').spec
    const [{ args, env }] = jobTemplate.spec.template.spec.containers
    const { name } = env.find(({ valueFrom }) => valueFrom?.fieldRef.fieldPath.includes('controller-uid'))
    expect([startingDeadlineSeconds, args]).toEqual([3600, expect.arrayContaining([`--tick-id=$(${name})`])])
  })

  test("leave a set its own flags, and offer the runtime's of those names with a prefix", async () => {
    const set = `${ROOT}test/fixtures/sets/messages.ts`
    const flags = [
      '--broker=mqtt',
      '--event-sink=mine',
      '--ebbtide-event-sink=http://sink.test/',
      '--ebbtide-webhook-port=10250',
    ]
    const [printed, help] = await Promise.all([
      ebbtide(['manifests', set, '--image=set:1', '--json', ...flags]),
      ebbtide(['run', set, '--help']),
    ])
    expect(printed.code, printed.stderr).toBe(0)
    const service = JSON.parse(printed.stdout).items.find(({ apiVersion }) => apiVersion === 'serving.knative.dev/v1')
    expect(envOf(service)).toMatchObject({ BROKER: 'mqtt', EVENT_SINK: 'mine', K_SINK: 'http://sink.test/' })
    expect(help.stdout).toContain('--ebbtide-event-sink')
  })

  test('the API server takes every schedule and zone that is printed for a CronJob', async () => {
    const crons = [
      '0 9 * * FRI-SUN',
      '0 9 * * 7',
      '0 0 * * 5-7',
      '0 0 */1 * mon',
      '0 0 ? * *',
      '0 0 1 jan-mar,DEC *',
      '00 */5 1-9/2 * * *',
      '@DAILY',
      '1,2-9/3 * * * sun',
    ]
    const zones = [
      'UTC',
      'utc',
      'PST',
      'Asia/Kolkata',
      'asia/kolkata',
      'Europe/Kyiv',
      'US/Pacific',
      'Etc/GMT+2',
      'EST5EDT',
    ]
    const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'a', image: 'a' }] } }
    const printed = crons.map((cron, index) => ({
      schedule: cronFor('f', { cron }, 'cronjob'),
      timeZone: zoneFor('f', { timeZone: zones[index] }),
    }))
    for (const [index, when] of printed.entries()) {
      const metadata = { namespace: 'default', name: `dialect-${index}` }
      await sandbox.apply({
        apiVersion: 'batch/v1',
        kind: 'CronJob',
        metadata,
        spec: { ...when, jobTemplate: { spec: { template } } },
      })
    }
    expect(printed.slice(0, 3)).toEqual([
      { schedule: '0 9 * * 0,5,6', timeZone: 'UTC' },
      { schedule: '0 9 * * 0', timeZone: 'UTC' },
      { schedule: '0 0 * * 0,5,6', timeZone: 'America/Los_Angeles' },
    ])
  })
})
