import { expect, test } from 'vitest'
import { hasCaughtUp, isAtRest } from './course.ts'

const SCENARIO = { peakLoad: 10, variants: [{ min: 1, capacity: 4 }] }

/** One frame for each cycle, of a settled fleet but for what is given. */
const framesOf = (pods, ...changes) =>
  changes.map(({ ready = pods, replicas = ready, desired = ready, ...frame }, cycles) => ({
    ...{ load: 10, sampledPods: ready, cycles, ...frame },
    rows: [{ ready, replicas, desired }],
  }))

test.each([
  ['two cycles leave a fleet with room alone', true, framesOf(4, {}, {}, {})],
  ['that follows a change', true, framesOf(4, { ready: 3 }, {}, {}, {})],
  ['there are no frames', false, []],
  ['only one cycle has run', false, framesOf(4, { ready: 3 }, {}, {})],
  ['the count of cycles was unknown at first', false, framesOf(4, { cycles: undefined }, { cycles: 9 }, { cycles: 9 })],
  ['the fleet is too small', false, framesOf(3, {}, {}, {})],
  ['the load is still rising', false, framesOf(4, { load: 9 }, { load: 9 }, { load: 9 })],
  ['the load has only just peaked', false, framesOf(4, { load: 9 }, {}, {})],
  ['another replica is wanted', false, framesOf(4, {}, {}, { desired: 5 })],
  ['a replica is starting', false, framesOf(4, {}, {}, { replicas: 5 })],
  ['a replica had no sample yet', false, framesOf(4, { sampledPods: 3 }, {}, {})],
])('when %s, that the fleet has caught up is %s', (_, expected, frames) => {
  expect(hasCaughtUp(frames, SCENARIO)).toBe(expected)
})

test('the fleet is at rest at its minimum, once the samples of deleted Pods have gone', () => {
  const fleets = [framesOf(1, {}, {}, {}), framesOf(2, {}, {}, {}), framesOf(1, { sampledPods: 2 }, {}, {})]
  expect(fleets.map((frames) => isAtRest(frames, SCENARIO))).toEqual([true, false, false])
})
