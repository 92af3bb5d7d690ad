import { expect, test } from 'vitest'
import { isSteady } from './course.ts'
import { costsIn } from './frame.ts'

/** One frame for each cycle, of a settled fleet but for what is given. */
const framesOf = (...changes) =>
  changes.map(({ load = 10, cycles, ...row }, index) => ({
    load,
    cycles: cycles === null ? undefined : index,
    rows: [{ ready: 2, replicas: 2, desired: 2, queue: 0, ...row }],
  }))
const calm = [{}, {}, {}]

test.each([
  [true, 'four calm cycles', [{}, ...calm]],
  [true, 'replicas that cannot come', Array(4).fill({ ready: 1, hold: 'Unschedulable' })],
  [false, 'no frame', []],
  [false, 'too few cycles', calm],
  [false, 'a count of cycles that was not scraped', [{ cycles: null }, ...calm]],
  [false, 'another load', [{ load: 5 }, ...calm]],
  [false, 'another size', [{ ready: 1, replicas: 1, desired: 1 }, ...calm]],
  [false, 'a decision that is not applied', Array(4).fill({ desired: 3 })],
  [false, 'a replica that loads', Array(4).fill({ ready: 1 })],
  [false, 'a queue', [...calm, { queue: 1 }]],
  [false, 'a rollout', [...calm, { isRollingOut: true }]],
])('steady is %s with %s', (expected, _name, changes) => expect(isSteady(framesOf(...changes))).toBe(expected))

test('the mean cost goes by time, and not by frames', () => {
  const frames = [
    [0, 1],
    [9, 11],
    [10, 2],
  ].map(([seconds, costPerHour]) => ({ seconds, costPerHour }))
  expect(costsIn(frames)).toEqual({ meanCostPerHour: 2, peakCostPerHour: 11 })
})
