import { expect, test } from 'vitest'
import { judge } from './judge.ts'

const history = (text) => text.split(' ').map((pair) => ({ cheap: Number(pair[0]), expensive: Number(pair[2]) }))

test.each([
  ['1+1 2+1 3+1 3+2 3+1 2+1 1+1', []],
  ['1+1', ['the cheap variant never grew', 'the expensive variant never grew']],
  ['1+1 1+2 3+2 3+1 1+1', ['the expensive variant grew before the cheap one was full']],
  ['1+1 3+1 3+2 2+2 1+1', ['the cheap variant shrank before the expensive one was at its minimum']],
  ['1+1 3+1 3+2', ['the variants did not return to their minimum']],
])('the history %s misses %j', (text, missed) => {
  expect(judge(history(text))).toEqual(missed)
})
