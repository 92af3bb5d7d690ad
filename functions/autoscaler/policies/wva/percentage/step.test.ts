import fc from 'fast-check'
import { expect, test } from 'vitest'
import { decide } from '../../../../../test/sets/autoscaler/snapshots.ts'
import { analyzePercentage } from './step.ts'

const DEFAULTS = { kvCacheThreshold: 0.8, queueLengthThreshold: 5, kvSpareTrigger: 0.1, queueSpareTrigger: 3 }
const sample = fc.record({ kv: fc.double({ min: 0, max: 1, noNaN: true }), queue: fc.nat(8) })
const variants = fc.uniqueArray(
  fc
    .record({
      name: fc.stringMatching(/^[a-f]$/),
      cost: fc.nat(3),
      min: fc.nat(3),
      room: fc.nat(4),
      pending: fc.nat(1),
      samples: fc.array(sample, { minLength: 1, maxLength: 6 }),
    })
    .map(({ room, ...rest }) => ({
      ...rest,
      max: Math.max(1, rest.min + room),
      current: rest.samples.length,
      previousDesired: 0,
    })),
  { selector: ({ name }) => name, minLength: 1 },
)

test('every target is within its bounds, whatever order the variants come in', () => {
  fc.assert(
    fc.property(variants, (given) => {
      const { targets } = analyzePercentage(DEFAULTS, given)
      expect(analyzePercentage(DEFAULTS, given.toReversed()).targets).toEqual(targets)
      const decided = decide(given.map(({ samples, ...variant }) => ({ ...variant, loads: samples })))
      for (const { name, min, max } of given)
        expect(decided[name].replicas).toSatisfy((target) => target >= min && target <= max)
    }),
  )
})

test('with incomplete data, nothing shrinks within its bounds', () => {
  fc.assert(
    fc.property(variants, (given) => {
      const { targets } = analyzePercentage(DEFAULTS, given, { mayShrink: false })
      for (const { name, current, max } of given)
        expect(targets.get(name)).toBeGreaterThanOrEqual(Math.min(current, max))
    }),
  )
})
