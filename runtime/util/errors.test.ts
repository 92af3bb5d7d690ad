import { expect, test } from 'vitest'
import { messageOf } from './errors.ts'
import { createLogger } from './logger.ts'

const looped = new Error('looped')
looped.cause = looped

test.each([
  [{ code: 42, message: 'quota exceeded' }, 'quota exceeded'],
  [{ code: 42 }, '{ code: 42 }'],
  [Object.create(null), '[Object: null prototype] {}'],
  [undefined, 'undefined'],
  [looped, 'looped'],
  [new Error('outer', { cause: { message: 'inner' } }), 'outer: inner'],
  [new Error('x'.repeat(3_000_000)), `${'x'.repeat(8189)}…`],
])('whatever is thrown has a message of a bounded size: %#', (thrown, message) => {
  expect(messageOf(thrown)).toBe(message)
})

test('an Error is logged as its message, under any name', () => {
  const lines = []
  createLogger('info', { write: (line) => lines.push(JSON.parse(line)) }).warn({ error: looped, err: looped }, 'failed')
  expect(lines).toMatchObject([{ error: 'looped', err: 'looped' }])
})
