import { expect, test } from 'vitest'
import { judge } from './judge.ts'

const row = (count, more) => ({ ready: count, replicas: count, desired: count, ...more })
const frame = (act, cheap, expensive, more) => ({ act, rows: [row(cheap, more), row(expensive)] })
const ROLLING = { isRollingOut: true }
const STORY = [
  frame('calm', 1, 0),
  frame('rise', 3, 0),
  frame('rollout', 3, 0, ROLLING),
  frame('rollout', 3, 0, ROLLING),
  frame('stock-out', 5, 2),
  frame('fall', 2, 0),
]

test('the whole story misses nothing', () => expect(judge(STORY)).toEqual([]))

test.each([
  ['did not grow', STORY.with(1, frame('rise', 1, 0))],
  ['started while the cheap one could grow', STORY.with(1, frame('rise', 3, 1))],
  ['no rollout', STORY.toSpliced(2, 2)],
  ['changed during the rollout', STORY.with(3, frame('rollout', 4, 0, ROLLING))],
  ['did not take over', STORY.with(4, frame('stock-out', 5, 0))],
  ['did not shrink', STORY.with(5, frame('fall', 5, 0))],
  ['cheap variant alone', STORY.with(5, frame('fall', 2, 1))],
])('it says: %s', (words, frames) => expect(judge(frames)).toEqual([expect.stringContaining(words)]))
