import { expect, test } from 'vitest'
import { z } from 'zod'
import { loadLearned } from './learned.ts'

const NOW = Date.parse('2030-01-01T00:00:00Z')
const DAY_MS = 86_400_000
const documentOf = (stored) => Object.assign(new Map(Object.entries(stored)), { damage: [], save: async () => {} })
const load = (document, now, schema = z.number(), interval = 30_000) =>
  loadLearned({ state: async () => document, now: () => new Date(now) }, [{ name: 'holds', schema }], {
    interval,
    timeZone: 'UTC',
  })

test('a clock that is ahead for one cycle expires nothing, and a long stop costs one cycle', async () => {
  const document = documentOf({ started: true, clock: NOW, 'holds a': NOW })
  await (await load(document, NOW + 30 * DAY_MS)).save({ holds: new Map() })
  expect((await load(document, NOW + 30_000)).memory.holds.get('a')).toBe(NOW)
  await (await load(document, NOW + 30 * DAY_MS + 30_000)).save({ holds: new Map() })
  expect(document.has('holds a')).toBe(false)
})

test('times from a clock that was ahead are read as now', async () => {
  const entry = {
    at: NOW + 600_000,
    tokens: 400_000,
    points: [
      [NOW - 1, 2],
      [NOW + DAY_MS, 3],
    ],
  }
  const { memory } = await load(documentOf({ 'holds a': entry }), NOW, z.unknown())
  expect(memory.holds.get('a')).toEqual({
    at: NOW,
    tokens: 400_000,
    points: [
      [NOW - 1, 2],
      [NOW, 3],
    ],
  })
})

test('a save forgets what a cycle has dropped, and keeps the sections that only another release knows', async () => {
  const stored = { started: true, 'holds a': 1, 'holds b': 2, 'later a': { at: 3 } }
  const document = documentOf(stored)
  const learned = await load(document, NOW)
  expect(learned).toMatchObject({ damage: undefined, isNew: false })

  await learned.save({ holds: new Map([['a', 5]]) })
  expect(Object.fromEntries(document)).toEqual({ started: true, clock: NOW, 'holds a': 5, 'later a': { at: 3 } })
})

test.each([
  [DAY_MS, DAY_MS],
  ['* 9-17 * * *', 9 * 3_600_000],
])('a gap that the schedule %s has is no jump of the clock, so the next cycle learns', async (interval, gapMs) => {
  const document = documentOf({ started: true, clock: NOW, 'holds a': 1, 'holds b': 2 })
  const learned = await load(document, NOW + gapMs, z.number(), interval)
  expect(await learned.save({ holds: new Map([['a', 5]]) })).toBe(true)
  expect([document.get('holds a'), document.has('holds b')]).toEqual([5, false])
})

test('a save says when it has left something to tidy', async () => {
  const document = documentOf({ started: true, clock: NOW, 'holds a': 1 })
  expect(await (await load(document, NOW + DAY_MS)).save({})).toBe(false)
  expect(await (await load(document, NOW + DAY_MS + 30_000)).save({})).toBe(true)
})
