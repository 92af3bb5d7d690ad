import { describe, expect, test } from 'vitest'
import { fixedClock } from '../../testing/fixed-clock.ts'
import { tickTimes } from '../schedule/ticker.ts'
import { rateLimiter } from './rate-limiter.ts'
import { WorkQueue } from './work-queue.ts'

const FRESH = { cause: 'changed', fresh: true }
const RESYNC = { cause: 'resync', fresh: false }

function queueWith(options = {}) {
  const clock = fixedClock()
  const started = []
  const finishers = new Map()
  const run = (key) =>
    new Promise((resolve) => {
      started.push(key)
      finishers.set(key, resolve)
    })
  const queue = new WorkQueue({
    clock,
    concurrency: 1,
    minIntervalMs: 0,
    retryDelay: (failures) => 1000 * 2 ** failures,
    run,
    ...options,
  })
  queue.start()
  const finish = async (key, disposition = { retry: false }) => {
    finishers.get(key)(disposition)
    await new Promise(setImmediate)
  }
  return { queue, clock, started, finish }
}

describe('the queue', () => {
  test('runs a key once for any number of changes during its run, and never twice at once', async () => {
    const { queue, started, finish } = queueWith({ concurrency: 4 })
    for (let change = 0; change < 5; change++) queue.add('a', FRESH)
    expect(started).toEqual(['a'])
    await finish('a')
    await finish('a')
    expect([started, queue.busyKeys()]).toEqual([['a', 'a'], []])
  })

  test('puts fresh changes ahead of resync work, also for a key that was already waiting', async () => {
    const { queue, started, finish } = queueWith()
    for (const key of 'abcd') queue.add(key, RESYNC)
    queue.add('e', FRESH)
    queue.add('d', FRESH)
    queue.add('e', FRESH)
    for (const key of 'aedb') await finish(key)
    expect(started.join('')).toBe('aedbc')
  })

  test('does not let a stream of changes starve resync work', async () => {
    const { queue, started, finish } = queueWith()
    for (let index = 0; index < 30; index++) queue.add(`fresh-${index}`, FRESH)
    queue.add('resync', RESYNC)
    for (let index = 0; index < 12; index++) await finish(started.at(-1))
    expect(started).toContain('resync')
  })

  test('backs off per key, ignores a resync meanwhile, and starts over after a success', async () => {
    const { queue, clock, finish } = queueWith()
    const fail = async () => {
      await finish('a', { retry: true })
      queue.add('a', RESYNC)
      const { inMs } = queue.position('a')
      clock.advance(inMs)
      return inMs
    }
    queue.add('a', FRESH)
    expect([await fail(), await fail(), await fail()]).toEqual([1000, 2000, 4000])
    await finish('a')
    queue.add('a', FRESH)
    expect(await fail()).toBe(1000)
  })

  test('runs a change at once despite backoff, but not before the minimum interval', async () => {
    const { queue, clock, started, finish } = queueWith({ minIntervalMs: 300 })
    queue.add('a', FRESH)
    await finish('a', { retry: true })
    queue.add('a', FRESH)
    clock.advance(299)
    expect(started).toHaveLength(1)
    clock.advance(1)
    expect(started).toHaveLength(2)
  })

  test('once stopped, waits for the runs under way and starts no others', async () => {
    const { queue, started, finish } = queueWith()
    for (const key of 'ab') queue.add(key, FRESH)
    const stopping = queue.stop().then(() => started.push('stopped'))
    await new Promise(setImmediate)
    expect(started).toEqual(['a'])
    await finish('a')
    await stopping
    expect(started).toEqual(['a', 'stopped'])
  })
})

describe('retries', () => {
  const POLICY = { baseDelayMs: 500, maxDelayMs: 900_000, bucketSize: 100, perSecond: 10 }

  test('double up to the maximum', () => {
    const delay = rateLimiter(POLICY, fixedClock())
    expect([0, 1, 2, 10, 11, 5000].map((failures) => delay(failures))).toEqual([
      500, 1000, 2000, 512_000, 900_000, 900_000,
    ])
  })

  test('of all keys share one bucket, which starts full and refills', () => {
    const clock = fixedClock()
    const delay = rateLimiter({ ...POLICY, baseDelayMs: 0 }, clock)
    expect(Array.from({ length: 102 }, () => delay(0)).slice(-3)).toEqual([0, 100, 200])
    clock.advance(300)
    expect([delay(0), delay(0)]).toEqual([0, 100])
  })
})

describe('ticks', () => {
  test('keep to their period, and missed ones are not made up', () => {
    const next = tickTimes('f', { everyMs: 30 })
    expect([next(0, 4), next(0, 100), next(100, 10)]).toEqual([30, 120, 40])
  })

  test('follow a time zone across a change of clocks', () => {
    const next = tickTimes('f', { cron: '0 9 * * *', timeZone: 'Europe/Berlin' })
    const saturday = Date.parse('2030-03-30T08:00:00Z')
    expect(new Date(next(saturday, saturday)).toISOString()).toBe('2030-03-31T07:00:00.000Z')
  })

  test.each([
    ['61 * * * *', 'UTC'],
    ['0 0 30 2 *', 'UTC'],
    ['* * * * *', 'Mars/Olympus'],
  ])('%s in %s is refused', (cron, timeZone) => {
    expect(() => tickTimes('sweep', { cron, timeZone })).toThrow('of sweep is invalid')
  })
})

describe('among namespaces, the queue', () => {
  const fair = (concurrency) => queueWith({ concurrency, namespaceOf: (key) => key.split('/')[0] })
  const flood = (queue, namespace) => {
    for (let index = 0; index < 64; index++) queue.add(`${namespace}/${index}`, FRESH)
  }

  test.each([FRESH, RESYNC])('starts a key at once beside three namespaces whose runs hang: $cause', (request) => {
    const { queue, started } = fair(16)
    for (const namespace of ['a', 'b', 'c']) flood(queue, namespace)
    queue.add('healthy/x', request)
    expect([started.length, started.at(-1)]).toEqual([16, 'healthy/x'])
  })

  test('gives each its turn, and never passes its limit', async () => {
    const { queue, started, finish } = fair(1)
    for (const namespace of ['a', 'b']) flood(queue, namespace)
    for (let run = 0; run < 4; run++) await finish(started.at(-1))
    expect(started).toEqual(['a/0', 'a/1', 'b/0', 'a/2', 'b/1'])
  })
})
