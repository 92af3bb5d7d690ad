/** A time in milliseconds, read with the month first and with the day first. They differ only for a date such as 01/02/2024. */
export type Readings = readonly [monthFirst: number, dayFirst: number]

const CLOCK =
  /^(.*?)[T\s,_]*(?<![\d:])(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*([ap]m)?\s*(?:Z|UTC|GMT)?\s*(?:([+-])(\d\d):?(\d\d)?)?$/i
const NUMBER = /^\d+([.,]\d+)?(e\+?\d+)?$/i
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec']
const UNITS_MS = [
  [/(ms|millis|milliseconds)$/, 1],
  [/us$/, 1e-3],
  [/ns$/, 1e-6],
] as const
const UNREADABLE: Readings = [Number.NaN, Number.NaN]

function dayOf(year: number, month: number, day: number): number {
  const date = new Date(Date.UTC(year < 100 ? 2000 + year : year, month - 1, day))
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.getTime() : Number.NaN
}

function readDate(text: string): Readings {
  if (text === '') return [0, 0]
  const both = (ms: number): Readings => [ms, ms]
  const parts = /^(\d{4})(\d\d)(\d\d)$/.exec(text)?.slice(1) ?? text.match(/\d+/g) ?? []
  const [a = 0, b = 0, c = 0] = parts.map(Number)
  const month = MONTHS.findIndex((name) => text.toLowerCase().includes(name)) + 1
  if (parts.length !== (month ? 2 : 3)) return UNREADABLE
  if (month) return both(a > 31 ? dayOf(a, month, b) : dayOf(b, month, a))
  if (a > 31) return both(dayOf(a, b, c))
  return text.includes('.') ? both(dayOf(c, b, a)) : [dayOf(c, a, b), dayOf(c, b, a)]
}

/** An epoch time shows its unit by its size. A smaller number is an offset, in the unit of the header. */
function fromNumber(value: number, offsetMs: number): number {
  // Offsets in so small a unit are soon as large as epoch times in another.
  if (offsetMs < 1) return value * offsetMs
  if (value >= 1e17) return value / 1e6
  if (value >= 1e14) return value / 1e3
  if (value >= 1e11) return value
  return value * offsetMs
}

/** Makes a reader for one column. A time without a zone is taken as UTC, so that no result depends on the machine. */
export function timeReader(header: string): (text: string) => Readings {
  const offsetMs = UNITS_MS.find(([suffix]) => suffix.test(header))?.[1] ?? 1000
  const dates = new Map<string, Readings>()
  return (text) => {
    if (NUMBER.test(text)) {
      const ms = Math.round(fromNumber(Number(text.replace(',', '.')), offsetMs))
      return [ms, ms]
    }
    const [, date, hour, minute, second = '0', half, sign, zoneHours = '0', zoneMinutes = '0'] = CLOCK.exec(text) ?? []
    const seconds = Number(second.replace(',', '.'))
    if (date === undefined || Number(hour) > 23 || Number(minute) > 59 || seconds >= 61) return UNREADABLE
    const day = dates.get(date) ?? readDate(date)
    dates.set(date, day)
    const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'pm' ? 12 : 0) : Number(hour)
    const zone = (sign === '-' ? -1 : 1) * (Number(zoneHours) * 60 + Number(zoneMinutes))
    const ms = Math.round(((hours * 60 + Number(minute) - zone) * 60 + seconds) * 1000)
    return [day[0] + ms, day[1] + ms]
  }
}
