import fc from 'fast-check'
import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import { fleetOf, parseFleet } from './fleet.ts'
import { Bound, DAY_MS, describeDate, describeSpan } from './window.ts'

const variant = fc.record({
  name: fc.string({ minLength: 1 }),
  gpu: fc.constantFrom('L4', 'A100', 'H100'),
  maxReplicas: fc.integer({ min: 1, max: 10_000 }),
  cost: fc.nat().map((cents) => cents / 100),
})
const fleet = fc.record({ variants: fc.uniqueArray(variant, { minLength: 1, selector: ({ name }) => name }) })

test('a fleet is the same as YAML, as JSON, and as Notepad saves it', () => {
  fc.assert(
    fc.property(fleet, (given) => {
      const yaml = stringify(given)
      for (const text of [yaml, JSON.stringify(given), `\uFEFF${yaml.replaceAll('\n', '\r\n')}`])
        expect(parseFleet(text, 'fleet.yaml')).toEqual(fleetOf(given))
    }),
  )
})

test('any other text is an error that names the file', () => {
  fc.assert(
    fc.property(fc.oneof(fc.json(), fc.string()), (text) => {
      expect(() => parseFleet(text, 'fleet.yaml')).toThrow(/^fleet\.yaml: \S/)
    }),
  )
})

test('a span or a date that is printed can be given back as --from or --to', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 31 * DAY_MS }), fc.integer({ min: 0, max: 4e12 }), (span, date) => {
      expect(
        [describeSpan(span), `-${describeSpan(span)}`, describeDate(date)].map((text) => Bound.parse(text)),
      ).toEqual([
        { kind: 'after', value: span },
        { kind: 'before', value: span },
        { kind: 'date', value: date },
      ])
    }),
  )
})
