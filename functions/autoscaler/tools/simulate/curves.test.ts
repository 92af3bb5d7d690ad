import { expect, test } from 'vitest'
import { advise } from './advice.ts'
import { compare } from './compare.ts'
import { hoursToMiss } from './curves.ts'
import { inThisThread } from './jobs.ts'
import { plan } from './rivals/clairvoyant.ts'
import { scenario } from './scenarios.ts'
import { describeExperiment } from './summary.ts'

const point = (missedSloShare, gpuHours) => ({ missedSloShare, gpuHours, cost: gpuHours, settings: { v: gpuHours } })
const experiment = { ...scenario('step', 1), ttftGoalSeconds: 2 }
const comparison = await compare(experiment, inThisThread(experiment), { policy: 'forecast', curves: true })

test('there is a fixed fleet of every size, and the largest is the floor', () => {
  const { floor, curves } = comparison.rivals
  const sizes = Array.from({ length: experiment.fleet.variants[0].maxReplicas }, (_, index) => index + 1)
  expect(curves.fixed.map(({ settings }) => settings.l4)).toEqual(sizes)
  expect(floor).toBe(curves.fixed.at(-1).missedSloShare)
  expect(Object.keys(comparison.policies)).toEqual(['forecast'])
})

test('only the clairvoyant meets a step in time, and it costs less than a fleet that does', () => {
  const { fixed, hpa, llmd, clairvoyant } = comparison.rivals.curves
  expect(hoursToMiss(clairvoyant, 0.01)).toBeLessThan(0.8 * hoursToMiss(fixed, 0.01))
  for (const curve of [hpa, llmd]) expect(hoursToMiss(curve, 0.01)).toBeGreaterThan(hoursToMiss(fixed, 0.01))
})

test('a curve is read between its best points, and never past them', () => {
  const curve = [point(0.1, 2), point(0.3, 3), point(0.02, 6)]
  expect([0.5, 0.06, 0.01].map((share) => hoursToMiss(curve, share))).toEqual([2, 4, Number.POSITIVE_INFINITY])
})

test('the clairvoyant keeps a replica through a lull that is shorter than a start', () => {
  const trials = [
    { size: 1, cost: 1, misses: [9, 0, 9, 0, 0, 0, 0, 0, 0, 9] },
    { size: 2, cost: 2, misses: Array(10).fill(0) },
  ]
  expect(plan(trials, 100, 120)).toEqual([2, 2, 2, 1, 1, 1, 1, 1, 1, 2])
})

test.each([
  [0.9, 'choose the policy forecast:'],
  [0.95, 'choose a fixed fleet of 5 v:'],
  [0.999, 'even the largest fleet misses 1 %'],
])('for %d, the advice is: %s', (attainment, words) => {
  const curves = { fixed: [point(0.02, 5), point(0.01, 9)], hpa: [], llmd: [], clairvoyant: [point(0, 1)] }
  const ours = { policies: { forecast: point(0.08, 4) }, direct: {} }
  expect(advise(ours, { floor: 0.01, curves }, attainment)).toContain(words)
})

test("forecast's objective is stated only if forecast ran", () => {
  const described = (policies) => describeExperiment({ ...experiment, attainment: 0.95 }, { policies })
  expect(described(comparison.policies)).toContain('The objective of forecast is to miss at most 5 %')
  expect(described({ token: point(0, 1) })).not.toContain('objective')
})
