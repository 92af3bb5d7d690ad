import { expect, test } from 'vitest'
import { judge } from './judge.ts'
import { viewFor } from './view.ts'

const history = (text) => text.split(' ').map((pair) => ({ cheap: Number(pair[0]), dear: Number(pair[2]) }))

test.each([
  ['1+1 2+1 3+1 3+2 3+1 2+1 1+1', []],
  ['1+1', ['the cheap variant never grew', 'the dear variant never grew']],
  ['1+1 1+2 3+2 3+1 1+1', ['the dear variant grew before the cheap one was full']],
  ['1+1 3+1 3+2 2+2 1+1', ['the cheap variant shrank before the dear one was at its minimum']],
  ['1+1 3+1 3+2', ['the variants did not return to their minimum']],
])('the history %s misses %j', (text, missed) => {
  expect(judge(history(text))).toEqual(missed)
})

test('a terminal gets a table that is redrawn; anything else gets plain lines for what changed', () => {
  const row = { variant: 'v', cost: 1, kv: 0.5, queue: 0, ready: 1, replicas: 1, desired: 1, reason: 'Steady' }
  const show = (isTTY) => {
    const written = []
    const output = { isTTY, columns: 100, write: (text) => written.push(text) }
    const view = viewFor(output, output, false)
    for (const [seconds, desired] of [1, 1, 2].entries()) view.frame({ seconds, load: 7, rows: [{ ...row, desired }] })
    return written.join('')
  }
  expect(show(true).split('\u001B[3F\u001B[J')).toHaveLength(3)
  expect(
    show(false)
      .split('\n')
      .map((line) => line.replace(/ +/g, ' ')),
  ).toEqual([
    'TIME LOAD VARIANT COST KV QUEUE READY WANTED REASON',
    '0s 7 v 1 50% 0 1/1 1 Steady',
    '2s 7 v 1 50% 0 1/1 2 Steady',
    '',
  ])
})
