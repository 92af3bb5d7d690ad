import { describeKeys } from '../../api/describe.ts'
import type { FunctionSet } from '../../api/function-set.ts'
import type { Schedule } from '../../api/functions.ts'
import type { ScheduleKeys } from '../../protocol/description.ts'
import { UsageError } from '../../util/errors.ts'
import { cronFor, cronPeriods, PLAIN_CRON, zoneFor } from '../cron.ts'
import type { Ticks } from '../plan.ts'
import { SHORTEST_STARTING_DEADLINE_SECONDS, startingDeadlineOf } from '../triggers.ts'
import { askSetting, valuesFrom } from './asked-settings.ts'
import { type Ask, holds, refusing } from './cases.ts'
import { type Chart, include, settingText } from './chart.ts'
import { dictOf, late, quoted } from './late.ts'

type Trigger = 'pingsource' | 'cronjob'

const PERIOD_MS = 720_000

/** A sample for each part of a schedule, and how to tell that a setting was taken for that part unchanged. */
const PARTS = {
  period: ['12m', ({ timing }) => 'everyMs' in timing && timing.everyMs === PERIOD_MS],
  cron: ['7 3 * * *', ({ timing }) => 'cron' in timing && timing.cron === '7 3 * * *'],
  zone: ['Asia/Tokyo', ({ timing }) => timing.timeZone === 'Asia/Tokyo'],
  deadline: ['17m', ({ startingDeadlineMs }) => startingDeadlineMs === 1_020_000],
} as const satisfies Record<string, readonly [string, (keys: ScheduleKeys) => boolean]>
type Part = keyof typeof PARTS

export function lateTicks(chart: Chart, ask: Ask, set: FunctionSet, trigger: Trigger): Ticks[] {
  return [...set.functions].flatMap(([name, declared]) =>
    declared.form === 'schedule' ? ticksFor(chart, ask, name, { ...declared, resumeOn: [] }, trigger) : [],
  )
}

/** The parts of a schedule that are the plain value of one setting, given the schedule for each text of that setting. */
function partsTakenFrom(keysFor: (text: string) => ScheduleKeys): Part[] {
  return (Object.keys(PARTS) as Part[]).filter((part) => {
    const [sample, isTaken] = PARTS[part]
    try {
      const keys = keysFor(sample)
      const isDeadlineKnown = (): boolean =>
        keys.startingDeadlineMs === PERIOD_MS || keys.startingDeadlineMs === keysFor('20m').startingDeadlineMs
      return isTaken(keys) && (part !== 'period' || isDeadlineKnown())
    } catch {
      // The setting does not take such a text.
      return false
    }
  })
}

/** Helm works out a part of a schedule that is a setting's plain value. Any other setting must be one that it knows. */
function ticksFor(chart: Chart, ask: Ask, functionName: string, declared: Schedule, trigger: Trigger): Ticks {
  const keysWith = (read: (name: string) => string | undefined): ScheduleKeys =>
    refusing(() => describeKeys(functionName, declared, valuesFrom(chart, read))) as ScheduleKeys
  const parts: { -readonly [P in Part]?: string } = {}
  const keys = keysWith((name) => {
    const roles = partsTakenFrom((sample) => keysWith((each) => (each === name ? sample : chart.given[each])))
    if (roles.length === 0) return askSetting(chart, ask, name)
    const text = settingText(name)
    if (!holds(ask, text)) return undefined
    const isCron = roles.includes('cron') && (roles.length === 1 || holds(ask, `(regexMatch "^@|\\\\s" ${text})`))
    const part = isCron ? 'cron' : (roles[0] as Part)
    parts[part] = name
    return PARTS[part][0]
  })
  const milliseconds = (name: string): string => include(chart, 'milliseconds', settingText(name))
  const checked = (name: string, condition: string, schedule: string, expected: string): string => {
    if (holds(ask, condition)) return late(schedule)
    throw new UsageError(`with the trigger ${trigger}, ${name} must be ${expected}`)
  }
  const schedule = (): string => {
    const { period, cron } = parts
    if (period) {
      const found = `(get ${dictOf(cronPeriods(trigger))} ${milliseconds(period)})`
      const units = trigger === 'cronjob' ? 'minutes or hours' : 'seconds, minutes or hours'
      return checked(period, found, found, `whole ${units} that divide a minute, an hour or a day`)
    }
    if (!cron) return cronFor(functionName, keys.timing, trigger)
    const isPlain = `(regexMatch ${quoted(PLAIN_CRON[trigger])} ${settingText(cron)})`
    return checked(
      cron,
      isPlain,
      settingText(cron),
      'plain cron: numbers, lists, ranges and steps, with weekdays 0 to 6',
    )
  }
  // A deadline may default to the period.
  const deadline = parts.deadline ?? (keys.startingDeadlineMs === PERIOD_MS ? parts.period : undefined)
  return {
    functionName,
    schedule: schedule(),
    zone: parts.zone ? late(settingText(parts.zone)) : zoneFor(functionName, keys.timing),
    startingDeadlineSeconds: deadline
      ? late(`(max ${SHORTEST_STARTING_DEADLINE_SECONDS} (div (add ${milliseconds(deadline)} 999) 1000))`)
      : startingDeadlineOf(keys),
  }
}
