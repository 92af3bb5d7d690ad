import type { InputOf } from 'ebbtide'
import type { ModelAutoscaler } from '../../api/model-autoscaler.ts'
import type { Scaler } from '../../cluster/scalers.ts'
import { DAYS, isTimeZone } from '../../model/week.ts'

export type Schedule = NonNullable<InputOf<typeof ModelAutoscaler>['spec']['schedules']>[number]
type Day = (typeof DAYS)[number]

interface Daily {
  readonly time: string
  readonly days: readonly Day[]
}

/** Cron counts from Sunday, which is 0 and also 7. */
function dayNumber(text: string): number {
  const named = DAYS.findIndex((day) => day.toLowerCase() === text.toLowerCase())
  return named >= 0 ? (named + 1) % 7 : /^[0-7]$/.test(text) ? Number(text) : Number.NaN
}

/** Only an expression for one time of day, on days of the week. */
function dailyIn(expression = ''): Daily | undefined {
  const [, minute = '', hour = '', week = ''] =
    /^([0-5]?\d)\s+([01]?\d|2[0-3])\s+[*?]\s+\*\s+(\S+)$/.exec(expression.trim()) ?? []
  const ranges = week
    .replace(/^[*?]$/, '0-6')
    .split(',')
    .map((range) => range.split('-').map(dayNumber))
  if (ranges.some((range) => range.length > 2 || !((range[0] ?? 0) <= (range.at(-1) ?? 0)))) return undefined
  const isIn = (number: number): boolean => ranges.some(([from = 0, to = from]) => number >= from && number <= to)
  const days = DAYS.filter((_, index) => isIn(index + 1) || isIn((index + 1) % 7))
  return { time: `${hour.padStart(2, '0')}:${minute.padStart(2, '0')}`, days }
}

/** A ScaledObject's cron triggers as schedules, with `undefined` for each that no schedule can express. */
export function schedulesIn(
  { spec = {} }: Scaler,
  variant: string,
  max: number,
): (Omit<Schedule, 'name'> | undefined)[] {
  const triggers = 'maxReplicas' in spec ? [] : (spec.triggers ?? []).filter(({ type }) => type === 'cron')
  return triggers.map(({ metadata: { timezone: timeZone = '', desiredReplicas = '', ...times } = {} }) => {
    const [start, end] = [times.start, times.end].map(dailyIn)
    if (!start || !end || start.time === end.time || !isTimeZone(timeZone) || !/^\d+$/.test(desiredReplicas))
      return undefined
    const endsOn = (day: Day): Day | undefined => (end.time > start.time ? day : DAYS[(DAYS.indexOf(day) + 1) % 7])
    if (!start.days.every((day) => end.days.some((each) => each === endsOn(day)))) return undefined
    const variants = [{ name: variant, minReplicas: Math.min(max, Number(desiredReplicas)) }]
    return {
      timeZone,
      ...(start.days.length < 7 && { days: [...start.days] }),
      start: start.time,
      end: end.time,
      variants,
    }
  })
}

/** How long it waits before it goes to zero, if it does. */
export function cooldownOf({ spec = {} }: Scaler): number | undefined {
  if ('maxReplicas' in spec) return undefined
  return (spec.idleReplicaCount ?? spec.minReplicaCount ?? 0) === 0 ? 1000 * (spec.cooldownPeriod ?? 300) : undefined
}
