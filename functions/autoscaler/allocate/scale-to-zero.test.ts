import { describe, expect, test } from 'vitest'
import { CHOICES, configFor, decide } from '../../../test/sets/autoscaler/snapshots.ts'

const RETENTION_MS = 600_000
const IDLE = { recent: { [RETENTION_MS]: 0 }, inFlight: 0 }
const quiet = { name: 'a', min: 0, loads: [0] }

describe.each(Object.keys(CHOICES))('under the %s policy', (policy) => {
  const config = configFor(policy, { zero: true })
  const { memory } = decide([quiet], { config, model: IDLE })
  const after = (given, rest) => decide(given, { config, memory, model: IDLE, now: RETENTION_MS, ...rest })

  test('a model goes to zero once it has been active and idle for its retention period', () => {
    expect(after([quiet], { now: RETENTION_MS - 1 }).a.replicas).not.toBe(0)
    expect(after([quiet]).a).toMatchObject({ replicas: 0, isIdle: true })
  })

  test.each([
    ['a finished request', [quiet], { model: { ...IDLE, recent: { [RETENTION_MS]: 1 } } }],
    ['a request in flight', [quiet], { model: { ...IDLE, inFlight: 1 } }],
    ['a request in the endpoint picker', [quiet], { model: { ...IDLE, queuedRequests: 1 } }],
    ['a request waiting on a replica', [{ ...quiet, loads: [{ kv: 0, queue: 1 }] }], {}],
    ['no count of finished requests', [quiet], { model: { inFlight: 0 } }],
    ['no count of requests in flight', [quiet], { model: { recent: IDLE.recent } }],
    ['a count of NaN', [quiet], { model: { ...IDLE, recent: { [RETENTION_MS]: Number.NaN } } }],
    ["another variant's minimum", [quiet, { name: 'b', loads: [0] }], {}],
  ])('%s keeps it', (_what, given, rest) => {
    expect(after(given, rest).a.isIdle).toBeUndefined()
  })

  test('a model that went to zero and back between two cycles gets a whole period again', () => {
    const zeroed = after([quiet]).memory
    const restarted = after([{ ...quiet, decided: 1, isMeasured: false }], {
      memory: zeroed,
      now: RETENTION_MS + 30_000,
    })
    expect(restarted.a.replicas).not.toBe(0)
    expect(after([quiet], { memory: restarted.memory, now: 2 * RETENTION_MS }).a.replicas).not.toBe(0)
    expect(after([quiet], { memory: restarted.memory, now: 2 * RETENTION_MS + 30_000 }).a.replicas).toBe(0)
  })
})

test.each([false, true])('the optimizer alone never takes the last replica (scale to zero: %s)', (zero) => {
  const given = ['a', 'b'].map((name) => ({ name, min: 0, loads: [{ kv: 0, queue: 0, kvTokens: 64_000 }] }))
  expect(decide(given, { config: configFor('token', { zero }) })).toMatchObject({
    a: { replicas: 1, why: expect.stringContaining('Kept at one') },
    b: { replicas: 0 },
  })
})
