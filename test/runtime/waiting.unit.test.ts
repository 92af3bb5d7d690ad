import { expect, test } from 'vitest'
import { UnavailableError } from '../../runtime/cli/bridge-client.ts'
import { leaderIn } from '../../runtime/cli/deployed-bridge.ts'
import { patiently } from '../../runtime/cli/patience.ts'
import { progressOf } from '../../runtime/cli/progress.ts'

const ran = (at, outcome = 'done') => ({ lastRun: { startedAt: new Date(at).toISOString(), outcome } })
const next = (cause) => ({ nextRun: { cause } })

test.each([
  ['a later run, with another under way', { state: 'running', ...ran(11) }, 'ended'],
  ['an earlier run', { state: 'queued', ...ran(9) }, 'waiting'],
  ['a conflict', { state: 'delayed', ...ran(11, 'conflict') }, 'waiting'],
  ['a run at the same time, and none ahead', { state: 'idle', ...ran(10) }, 'ended'],
  ['a run at the same time, and one under way', { state: 'running', ...ran(10) }, 'waiting'],
  ['a failure at the same time', { state: 'delayed', failures: 1, ...ran(10, 'error'), ...next('it failed') }, 'ended'],
  ['that, before our event', { state: 'delayed', failures: 1, ...ran(10, 'error'), ...next('/us sent') }, 'waiting'],
  ['a record that is not read yet', { state: 'idle' }, 'waiting'],
  ['a suspension', { state: 'idle', paused: 'suspended' }, 'dropped'],
  ['no run behind or ahead', { state: 'idle', ...ran(9) }, 'dropped'],
  ['no key', { state: 'unknown' }, 'forgotten'],
])("an event's progress, given %s", (_, explanation, expected) => {
  expect(progressOf({ failures: 0, ...explanation }, { at: 10, source: '/us', isSchedule: true })).toBe(expected)
})

test('a bridge that stays away is given up after three minutes, with the last cause', async () => {
  let now = 0
  const after = (ms, callback) => {
    now += ms
    setImmediate(callback)
    return () => {}
  }
  const notes = []
  const away = () => Promise.reject(new UnavailableError('no leader'))
  await expect(patiently({ elapsed: () => now, after }, away, (error) => notes.push(error))).rejects.toMatchObject({
    message: 'gave up after 3m',
    cause: { message: 'no leader' },
  })
  expect([Math.floor(now / 10_000), notes.length]).toEqual([18, 1])
})

test("a Lease's holder names the leading Pod and its port", () => {
  expect(
    ['a-1_id@http://10.0.0.1:9000', 'a-1_id@http://[fd00::1]:9000', 'a-1_id', '', '../x_id'].map(leaderIn),
  ).toEqual([
    { name: 'a-1', port: 9000 },
    { name: 'a-1', port: 9000 },
    { name: 'a-1', port: 8082 },
    undefined,
    undefined,
  ])
})
