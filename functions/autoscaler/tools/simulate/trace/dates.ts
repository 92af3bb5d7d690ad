/** A time in milliseconds, read with the month first and with the day first. They differ only for a date such as 01/02/2024. */
export type Readings = readonly [monthFirst: number, dayFirst: number]

const CLOCK =
  /^(.*?)[T\s,_]*(?<![\d:])(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*([ap]m)?\s*(?:Z|UTC|GMT)?\s*(?:([+-])(\d\d):?(\d\d)?)?$/i
const ISO = /^(\d{4}-\d\d-\d\d[T ]\d\d:\d\d):([0-5]\d(?:\.\d+)?)(Z?|[+-][\d:]+)$/
const DAY = /^(\d{8}|\d+[-/.]\d+[-/.]\d+|.*[a-z]{3}.*\d{2})$/i
const LONGEST = 64
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec']
export const UNREADABLE: Readings = [Number.NaN, Number.NaN]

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

function readClock(text: string, dayAt: (date: string) => Readings): Readings {
  const [, date, hour, minute, second = '0', half, sign, zoneHours = '0', zoneMinutes = '0'] = CLOCK.exec(text) ?? []
  const seconds = Number(second.replace(',', '.'))
  if (date === undefined || Number(hour) > 23 || Number(minute) > 59 || seconds >= 61) return UNREADABLE
  const day = dayAt(date)
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'pm' ? 12 : 0) : Number(hour)
  const zone = (sign === '-' ? -1 : 1) * (Number(zoneHours) * 60 + Number(zoneMinutes))
  const ms = Math.round(((hours * 60 + Number(minute) - zone) * 60 + seconds) * 1000)
  return [day[0] + ms, day[1] + ms]
}

export const isReadable = (readings: Readings): boolean => !Number.isNaN(readings[0]) || !Number.isNaN(readings[1])

/** Whether the text is a date with a time of day, or only one of the two. */
export function dateKindOf(text: string): 'moment' | 'clock' | 'day' | undefined {
  if (text === '' || text.length > LONGEST) return undefined
  if (isReadable(readClock(text, readDate))) return CLOCK.exec(text)?.[1] ? 'moment' : 'clock'
  return DAY.test(text) && isReadable(readDate(text)) ? 'day' : undefined
}

/** Reads dates with times. One without a zone is taken as UTC, so that no result depends on the machine. */
export function dateReader(): (text: string) => Readings {
  let last = { date: '', day: readDate('') }
  const dayAt = (date: string): Readings => {
    if (date !== last.date) last = { date, day: readDate(date) }
    return last.day
  }
  // Most rows share their minute with the row before, so that only their seconds need reading.
  let known = { minute: '', zone: '', ms: 0 }
  return (text) => {
    if (text.length > LONGEST) return UNREADABLE
    const iso = ISO.exec(text)
    if (!iso) return readClock(text, dayAt)
    const [minute, zone] = [iso[1] ?? '', iso[3] ?? '']
    if (minute !== known.minute || zone !== known.zone)
      known = { minute, zone, ms: readClock(`${minute}:00${zone}`, dayAt)[0] }
    const ms = known.ms + Math.round(Number(iso[2]) * 1000)
    return [ms, ms]
  }
}
