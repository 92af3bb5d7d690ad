import { expect, test } from 'vitest'
import { z } from 'zod'
import { loadLearned } from './learned.ts'

test('a save forgets what a cycle has dropped, and keeps the sections that only another release knows', async () => {
  const stored = { started: true, 'holds a': 1, 'holds b': 2, 'later a': { at: 3 } }
  const document = Object.assign(new Map(Object.entries(stored)), { damage: [], save: async () => {} })
  const learned = await loadLearned({ state: async () => document }, [{ name: 'holds', schema: z.number() }])
  expect(learned).toMatchObject({ damage: undefined, isNew: false })

  await learned.save({ holds: new Map([['a', 5]]) })
  expect(Object.fromEntries(document)).toEqual({ started: true, 'holds a': 5, 'later a': { at: 3 } })
})
