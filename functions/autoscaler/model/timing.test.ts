import { expect, test } from 'vitest'
import { nextTickBy, periodOf } from './timing.ts'

const MINUTE_MS = 60_000
/** A Friday's last working minutes, a weekend, and the hours around a Monday's first tick. */
const TIMES = ['04T16:44', '04T16:58', '04T16:59', '05T12:00', '07T07:59', '07T08:00', '07T12:00'].map((time) =>
  Date.parse(`2030-01-${time}:01Z`),
)

test.each([
  [45_000, 0.75],
  ['*/30 * * * * *', 0.5],
  ['* 9-17 * * 1-5', 1],
  ['*/7 * * * *', 7],
  ['0 9,10 * * *', 60],
  ['0-2 * * * *', 58],
  ['@daily', 24 * 60],
])('%s has a period of %d minutes, whenever it is asked', (interval, minutes) => {
  for (const now of TIMES) expect(periodOf({ interval, timeZone: 'Europe/Paris' }, now) / MINUTE_MS).toBe(minutes)
})

test('the next tick is that of the time zone', () => {
  const timing = { interval: '* 9-17 * * 1-5', timeZone: 'Europe/Paris' }
  expect(nextTickBy(timing, Date.parse('2030-01-04T17:00:00Z'))).toBe(Date.parse('2030-01-07T08:00:00Z'))
})
