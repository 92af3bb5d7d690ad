import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { recorded } from '../../../test/support/cases.ts'
import { analyzePercentage } from './percentage.ts'

const faults = recorded('autoscaler/known-faults.json').filter(({ engine }) => engine === 'percentage')

describe.each([
  ['recorded decisions', recorded('autoscaler/percentage.json'), 60],
  ["upstream's known faults", faults, 3],
])('%s', (_name, cases, count) => {
  test('are all here', () => expect(cases).toHaveLength(count))

  test.each(cases)('$id', ({ input, expected }) => {
    const result = analyzePercentage(input.config, input.variants)
    expect({ ...result, targets: Object.fromEntries(result.targets) }).toMatchObject({
      ...expected,
      avgSpareKv: expect.closeTo(expected.avgSpareKv, 6),
      avgSpareQueue: expect.closeTo(expected.avgSpareQueue, 6),
    })
    expect([...result.targets.keys()].sort()).toEqual(Object.keys(expected.targets).sort())
  })
})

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
      for (const { name, min, max } of given)
        expect(targets.get(name)).toSatisfy((target) => target >= min && target <= max)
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
