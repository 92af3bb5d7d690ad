import { expect, test } from 'vitest'
import { Refusal } from '../protocol/message.ts'
import { refusalLog } from './refusal-log.ts'

test('a flood of refusals gets ten lines a minute, one for each reason, and the next line counts the rest', async () => {
  const lines = []
  let now = 0
  const logged = refusalLog({ warn: (fields) => lines.push(fields) }, { elapsed: () => now })
  const refuse = (reason) => expect(logged('f', () => Promise.reject(new Refusal(403, reason)))).rejects.toThrow(reason)
  for (let index = 0; index < 100; index++) await refuse(`reason ${Math.floor(index / 2)}`)
  expect(lines.map(({ reason }) => reason)).toEqual(Array.from({ length: 10 }, (_, index) => `reason ${index}`))
  now = 60_000
  await refuse('reason 0')
  expect([await logged('f', () => 'let in'), lines.slice(10)]).toEqual([
    'let in',
    [{ target: 'f', status: 403, reason: 'reason 0', unlogged: 81 }],
  ])
})
