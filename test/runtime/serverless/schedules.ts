import { functionSet, PermanentError, schedule } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import { fixedClock, waitFor } from 'ebbtide/testing'
import { describe, expect, test } from 'vitest'
import { postEvent, scrape } from '../../support/http.ts'
import { faultProxy } from '../../support/proxy.ts'
import { gate } from '../../support/sandbox.ts'
import { makeThing, sandbox, Thing } from './sandbox.ts'

const PING = { 'ce-type': 'dev.knative.sources.ping' }

/** `runs` has the day and time of each. `lead` starts another leader, and `down` passes time without one. */
async function job(when, start, { run, settings, proxy, ...options } = {}) {
  const [runs, clock, namespace] = [[], fixedClock(`2030-01-01T${start}Z`), await sandbox.namespace()]
  const declared = schedule(when, {
    ...options,
    run(c) {
      runs.push(c.now().toISOString().slice(8, 16))
      return run?.(c)
    },
  })
  const self = {
    ...{ runs, clock, namespace },
    async start() {
      self.leader = await sandbox.operate(functionSet('jobs', { job: declared }), { clock, namespace, settings, proxy })
    },
    async lead() {
      await self.start()
      await self.leader.settled()
    },
    async pass(time) {
      clock.advance(time)
      await self.leader.settled()
    },
    async down(time) {
      await self.leader.stop()
      clock.advance(time)
      await self.lead()
    },
    post: (headers) => postEvent(`${self.leader.urls.events}/job`, '', headers),
    gauge: async (name) => (await scrape(self.leader, `ebbtide_schedule_${name}`))[0]?.value,
    async suspend(value) {
      const annotations = { 'ebbtide.dev/suspend': value }
      const ref = { namespace, name: 'jobs.schedule.job' }
      await waitFor('the record', () => sandbox.kube.get(ConfigMap, ref))
      await sandbox.kube.patch(ConfigMap, ref, { metadata: { annotations } })
    },
  }
  await self.lead()
  return self
}

describe('a schedule across leaders', () => {
  test('makes up missed ticks once, and only once', async () => {
    const { runs, down } = await job('*/10 2 * * *', '01:59:50')
    await down('25m')
    await down('1m')
    expect(runs).toEqual(['01T02:24'])
  })

  test.each([
    [undefined, []],
    ['3h', ['01T04:00']],
  ])('with the startingDeadline %s, two hours late: %j', async (startingDeadline, expected) => {
    const { runs, down, namespace } = await job('0 2 * * *', '01:00:00', { startingDeadline })
    await down('3h')
    expect(runs).toEqual(expected)
    const reasons = async () => (await sandbox.events(namespace, 'jobs.schedule.job')).map(({ reason }) => reason)
    await expect.poll(reasons).toEqual(expected.length > 0 ? [] : ['TickMissed'])
  })

  test('keeps the phase of a period, also after making up a tick', async () => {
    const self = await job('24h', '10:00:00')
    await self.down('20m')
    await self.down('50h')
    await self.down('1m')
    expect(self.runs).toEqual(['01T10:00', '03T12:20'])
    expect(self.leader.explain('job').nextRun.at).toBe('2030-01-04T10:00:00.000Z')
  })

  test('runs what it had accepted, though the leader went during the run and stayed away for long', async () => {
    const held = gate()
    const settings = { RUN_SCHEDULES: 'false', SHUTDOWN_TIMEOUT: '1ms' }
    const self = await job('0 2 * * *', '02:00:00', { settings, run: () => self.runs.length === 1 && held.opened })
    expect((await self.post(PING)).status).toBe(202)
    await waitFor('the run', () => self.runs.length === 1)
    await self.down('5h')
    // These leaders stop without waiting for their writes, and a run whose end was not stored is rightly run again.
    const ref = { namespace: self.namespace, name: 'jobs.schedule.job' }
    await waitFor('the stored end of the run', async () => {
      const { data } = await sandbox.kube.get(ConfigMap, ref)
      return JSON.parse(data['record.json']).lastSuccessAt
    })
    await self.down('1m')
    held.open()
    expect(self.runs).toEqual(['01T02:00', '01T07:00'])
  })

  test("makes up a PingSource's tick after that sender's retries, unless one of them arrives", async () => {
    const settings = { RUN_SCHEDULES: 'false', MAKE_UP_TICKS: 'true' }
    const self = await job('0 * * * *', '01:59:59', { settings })
    await self.down('2s')
    await self.post(PING)
    await self.pass('1m')
    await self.down('1h')
    await self.pass('1m')
    expect(self.runs).toEqual(['01T02:00', '01T03:02'])
  })

  test("does not make up a tick that came a moment early by the bridge's clock, nor call it overdue", async () => {
    const settings = { RUN_SCHEDULES: 'false', MAKE_UP_TICKS: 'true' }
    const self = await job('0 2 * * *', '01:59:59.700', { settings })
    await self.post(PING)
    await self.pass('0s')
    await self.pass('10m')
    expect(await self.gauge('overdue_seconds')).toBe(0)
    await self.down('1m')
    await self.pass('1m')
    expect(self.runs).toEqual(['01T01:59'])
  })

  test.each([
    ['a tick', PING],
    ['an event', {}],
  ])('does not accept %s that it cannot store', async (_, headers) => {
    const proxy = await faultProxy(sandbox)
    const self = await job('0 2 * * *', '01:00:00', { proxy })
    const post = async () => (await self.post({ ...headers, 'ce-id': 'same' })).status
    const heal = proxy.intercept(
      (call) => call.method !== 'GET' && call.path.includes('/configmaps') && call.answer(500),
    )
    expect([await post(), await post()]).toEqual([503, 503])
    heal()
    await expect.poll(post).toBe(202)
  })

  test('accepts a tick though its RBAC is too old for a record', async () => {
    const proxy = await faultProxy(sandbox)
    proxy.intercept((call) => /configmaps(\/|$)/.test(call.path) && !call.isWatch && !call.isList && call.answer(403))
    const self = await job('0 2 * * *', '01:00:00', { proxy })
    expect((await self.post(PING)).status).toBe(202)
  })

  test('keeps a run that it asked for', async () => {
    const { runs, down, pass } = await job('24h', '00:00:00', { run: (c) => c.done({ after: '1h' }) })
    await down('10m')
    await pass('50m')
    expect(runs).toEqual(['01T00:00', '01T01:00'])
  })

  test('tells its last run, last success and next run', async () => {
    const outcomes = [undefined, new PermanentError('NoBucket', 'the bucket is gone')]
    const run = () => {
      const error = outcomes.shift()
      if (error) throw error
    }
    const self = await job('0 2 * * *', '01:00:00', { run })
    await self.pass('1h')
    await self.pass('24h')
    await self.down('10m')
    expect(self.leader.explain('job')).toMatchObject({
      lastRun: { startedAt: '2030-01-02T02:00:00.000Z', outcome: 'permanent' },
      lastSuccessAt: '2030-01-01T02:00:00.000Z',
      lastError: { message: 'the bucket is gone' },
      nextRun: { at: '2030-01-03T02:00:00.000Z' },
    })
    const times = await Promise.all(
      ['last_success', 'last_run', 'next_run'].map((name) => self.gauge(`${name}_timestamp_seconds`)),
    )
    expect(times).toEqual([1, 2, 3].map((day) => Date.parse(`2030-01-0${day}T02:00:00Z`) / 1000))
    expect(await self.gauge('overdue_seconds')).toBe(600)
    await expect
      .poll(() => sandbox.events(self.namespace, 'jobs.schedule.job'))
      .toMatchObject([{ type: 'Warning', reason: 'RunFailed', message: 'job failed: the bucket is gone' }])
  })

  test.each(['{', '{"version":2,"lastTickAt":"new"}'])('runs despite the record %s', async (text) => {
    const self = await job('1h', '00:00:00')
    const ref = { namespace: self.namespace, name: 'jobs.schedule.job' }
    await self.leader.stop()
    await sandbox.kube.patch(ConfigMap, ref, { data: { 'record.json': text } })
    await self.lead()
    await self.leader.stop()
    expect(self.runs).toHaveLength(2)
    expect((await sandbox.kube.get(ConfigMap, ref)).data['record.json'] === text).toBe(text.includes('version'))
  })
})

test('a tick during a run is skipped, whoever sends it, as is a copy of one; any other event queues a run', async () => {
  const held = gate()
  const self = await job('0 2 * * *', '01:59:00', { run: () => held.opened })
  self.clock.advance('1m')
  await waitFor('the run', () => self.runs.length === 1)
  for (const type of [PING['ce-type'], 'dev.ebbtide.tick.v1'])
    expect((await self.post({ 'ce-type': type })).headers.get('ebbtide-skipped')).toBe('running')
  expect(self.leader.explain('job').nextRun.at).toBe('2030-01-02T02:00:00.000Z')
  await self.post()
  held.open()
  await self.pass('1m')
  expect(self.runs).toHaveLength(2)
  for (const _ of [1, 2]) await self.post({ ...PING, 'ce-id': 'same' }).then(() => self.pass('1m'))
  expect(self.runs).toHaveLength(3)
})

test("a tick that a CronJob held back until the run's end is skipped, and the next one runs", async () => {
  const held = gate()
  const self = await job('*/10 * * * *', '02:00:00', {
    settings: { RUN_SCHEDULES: 'false' },

    run: () => held.opened,
  })
  await self.post(PING)
  await waitFor('the run', () => self.runs.length === 1)
  self.clock.advance('12m')
  held.open()
  await self.pass('0s')
  expect((await self.post(PING)).headers.get('ebbtide-skipped')).toBe('running')
  await self.pass('8m')
  await self.post(PING)
  await self.pass('0s')
  expect(self.runs).toEqual(['01T02:00', '01T02:20'])
})

test('a repeated tick gets its first answer from the next leader too, and does not run again', async () => {
  const held = gate()
  const self = await job('0 2 * * *', '02:00:00', { settings: { RUN_SCHEDULES: 'false' }, run: () => held.opened })
  const answerTo = async (id) => {
    const { headers } = await self.post({ ...PING, 'ce-id': id })
    return [headers.get('ebbtide-accepted-at'), headers.get('ebbtide-skipped')]
  }
  const ran = await answerTo('a')
  await waitFor('the run', () => self.runs.length === 1)
  const skipped = await answerTo('b')
  expect([ran[1], skipped[1]]).toEqual([null, 'running'])
  held.open()
  await self.pass('1m')
  await self.down('1m')
  expect([await answerTo('a'), await answerTo('b')]).toEqual([ran, skipped])
  await self.pass('1m')
  expect(self.runs).toHaveLength(1)
})

test('a suspended schedule skips its ticks, through a restart too, and makes none up when resumed', async () => {
  const self = await job('1h', '00:00:00')
  await self.suspend('true')
  await self.pass('0s')
  await self.pass('1h')
  await self.down('1h')
  expect((await self.post(PING)).headers.get('ebbtide-skipped')).toBe('suspended')
  expect([self.leader.explain('job'), await self.gauge('suspended')]).toMatchObject([
    { paused: 'suspended', nextRun: undefined },
    1,
  ])
  await self.post()
  await self.pass('0s')
  await self.suspend(null)
  await self.pass('0s')
  await self.down('30m')
  await self.pass('30m')
  expect(self.runs).toEqual(['01T00:00', '01T02:00', '01T03:00'])
})

test('a tick that was skipped is not made up when the schedule is resumed while no bridge leads', async () => {
  const self = await job('0 2 * * *', '01:50:00')
  await self.suspend('true')
  await self.pass('0s')
  await self.pass('20m')
  await self.leader.stop()
  await self.suspend(null)
  await self.lead()
  expect(self.runs).toEqual([])
})

test('suspending stops the retries of a run that fails', async () => {
  const self = await job('0 2 * * *', '01:59:00', { run: () => Promise.reject(new Error('no')) })
  self.clock.advance('1m')
  await waitFor('a retry', () => self.runs.length > 1)
  await self.suspend('true')
  await self.leader.settled()
  expect(await self.gauge('overdue_seconds')).toBe(0)
})

describe('a schedule that has nothing to do', () => {
  const mine = { labels: { mine: 'yes' } }
  const options = {
    reads: [Thing],
    resumeOn: [{ kind: Thing, select: mine }],
    run: async (c) => ((await c.list(Thing, mine)).length > 0 ? c.done() : c.idle()),
  }

  test('gets no tick, until an object that it selects appears', async () => {
    const self = await job('1m', '00:00:00', options)
    await makeThing(self.namespace, 'other')
    for (const _ of [1, 2, 3]) await self.pass('1m')
    expect([self.leader.explain('job').paused, await self.gauge('idle'), await self.gauge('overdue_seconds')]).toEqual([
      'idle',
      1,
      0,
    ])
    await makeThing(self.namespace, 'first', mine)
    await self.pass('0s')
    await self.pass('1m')
    expect(self.runs).toEqual(['01T00:00', '01T00:03', '01T00:04'])
  })

  test('looks again after a restart, for what appeared meanwhile', async () => {
    const self = await job('24h', '00:00:00', options)
    await self.leader.stop()
    await makeThing(self.namespace, 'first', mine)
    await self.down('1m')
    expect([self.runs.length, self.leader.explain('job').paused]).toEqual([2, undefined])
  })

  test('does not miss an object that appears during the run that finds none', async () => {
    let namespace: string
    const run = async (c) => {
      const outcome = await options.run(c)
      if (namespace && (await c.list(Thing)).length === 0) {
        await makeThing(namespace, 'late', mine)
        await waitFor('the watch', async () =>
          (await scrape(self.leader, 'ebbtide_watch_objects')).every(({ value }) => value === 1),
        )
      }
      return outcome
    }
    const self = await job('24h', '00:00:00', { ...options, run })
    namespace = self.namespace
    await self.post()
    await self.pass('0s')
    expect([self.runs.length, self.leader.explain('job').paused]).toEqual([3, undefined])
  })

  test('does not report the ticks that it slept through as missed', async () => {
    const self = await job('0 2 * * *', '01:00:00', options)
    await self.pass('1h')
    await self.pass('30h')
    await self.down('1m')
    await self.leader.stop()
    expect([self.runs, await sandbox.events(self.namespace, 'jobs.schedule.job')]).toEqual([['01T02:00'], []])
  })

  test('and runs by cron, resumes at its next tick and not before', async () => {
    const self = await job('0 2 * * *', '01:00:00', options)
    await self.pass('1h')
    await self.pass('24h')
    await makeThing(self.namespace, 'first', mine)
    await self.pass('0s')
    await self.pass('24h')
    expect(self.runs).toEqual(['01T02:00', '03T02:00'])
  })
})
