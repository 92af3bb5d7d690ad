import { expect, test } from 'vitest'
import { recheckDelayMs, recordFor } from '../../../../functions/modelmesh/readiness/plan.ts'

const at = (seconds) => new Date(Date.UTC(2030, 0, 1, 0, 0, seconds))
const [none, two] = [[], ['a:1', 'b:1']].map((addresses) => recordFor(addresses, undefined, undefined, at(0)))

test('the readiness record changes only with the set of ready addresses, or the TLS Secret', () => {
  expect(recordFor(['b:1', 'a:1', 'b:1'], undefined, two, at(9))).toEqual(two)
  expect(recordFor(['a:1', 'c:1'], undefined, two, at(0))).not.toEqual(two)
  expect(recordFor(['a:1', 'b:1'], '7', two, at(0))).not.toEqual(two)
})

test.each([
  ['with no mesh, as the record says', 'pods', none, [], 0, undefined],
  ['with no record', 'pods', undefined, [], 0, 3000],
  ['that saw an outage which the record missed', 'pods', two, [], 0, 3000],
  ['that is served', 'outage', undefined, ['a:1'], 0, undefined],
  ['that saw a Pod which the record missed', 'outage', none, ['a:1'], 0, 3000],
  ['with nowhere to run, just after a change', 'placement', two, ['a:1', 'b:1'], 1, 9000],
  ['with nowhere to run at its first recheck', 'placement', two, ['a:1', 'b:1'], 10, 110_000],
  ['with nowhere to run at its last recheck', 'placement', two, ['a:1', 'b:1'], 120, undefined],
])('times the next run of a predictor %s', (_, awaited, record, addresses, seconds, expected) => {
  expect(recheckDelayMs(awaited, record, addresses, at(seconds))).toBe(expected)
})
