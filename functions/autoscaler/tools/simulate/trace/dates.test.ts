import fc from 'fast-check'
import { expect, test } from 'vitest'
import { dateReader } from './dates.ts'

const moment = fc.integer({ min: Date.UTC(2000, 0), max: Date.UTC(2040, 0) })
const wholeSecond = moment.map((ms) => ms - (ms % 1000))
const two = (number) => String(Math.floor(number)).padStart(2, '0')
const written = (ms, locale, options = {}) => new Date(ms).toLocaleString(locale, { timeZone: 'UTC', ...options })

test('one reader gives each moment back from ISO 8601 in any zone, whatever it read before', () => {
  const zone = fc.integer({ min: -48, max: 56 }).map((quarters) => quarters * 15)
  fc.assert(
    fc.property(moment, fc.array(fc.tuple(fc.nat(120_000), fc.oneof(zone, fc.constant(0)))), (start, rows) => {
      const read = dateReader()
      for (const [after, minutes] of rows) {
        const offset = `${minutes < 0 ? '-' : '+'}${two(Math.abs(minutes) / 60)}:${two(Math.abs(minutes) % 60)}`
        const text = new Date(start + after + minutes * 60_000).toISOString().replace('Z', offset)
        expect(read(text)).toEqual([start + after, start + after])
      }
    }),
  )
})

test("a spreadsheet's date is right in the reading of its locale", () => {
  fc.assert(
    fc.property(wholeSecond, (ms) => {
      const read = dateReader()
      expect(read(written(ms, 'en-US'))[0]).toBe(ms)
      expect(read(written(ms, 'en-GB'))[1]).toBe(ms)
      for (const text of [
        written(ms, 'de-DE'),
        written(ms, 'ja-JP'),
        written(ms, 'en-US', { dateStyle: 'medium', timeStyle: 'medium' }),
        new Date(ms).toUTCString(),
      ])
        expect(read(text), text).toEqual([ms, ms])
    }),
  )
})
