import { CronPattern } from 'croner'
import type { Timing } from '../protocol/description.ts'
import { formatDuration } from '../util/duration.ts'
import { UsageError } from '../util/errors.ts'

/* A CronJob and a PingSource read schedules with Go's cron library, which takes less than the bridge does. */

const UNITS = [
  { ms: 1000, per: 60, cron: (step: number) => `*/${step} * * * * *` },
  { ms: 60_000, per: 60, cron: (step: number) => `*/${step} * * * *` },
  { ms: 3_600_000, per: 24, cron: (step: number) => `0 */${step} * * *` },
  { ms: 86_400_000, per: 2, cron: () => '0 0 * * *' },
]

/** Fields that both libraries read alike. */
const PLAIN_FIELD = /^(\*|\d+-\d+)(\/\d+)?$|^\d+(-\d+)?(,\d+(-\d+)?)*$|^[a-z]{3}$/i
const PLAIN_WEEKDAYS = /^(\*|[0-6](-[0-6])?(,[0-6](-[0-6])?)*|[a-z]{3}|mon-fri)$/i

const FIELD = '(\\*(/\\d+)?|\\d+-\\d+/\\d+|\\d+(-\\d+)?(,\\d+(-\\d+)?)*)'
const DAY = '(\\*(/([2-9]|[1-9]\\d))?|\\d+-\\d+/\\d+|\\d+(-\\d+)?(,\\d+(-\\d+)?)*)'
const FIVE_FIELDS = `${FIELD} ${FIELD} ${DAY} (${FIELD}|[A-Za-z]{3}) (\\*|[0-6](-[0-6])?(,[0-6](-[0-6])?)*|[A-Za-z]{3}|MON-FRI|mon-fri)`

/** Expressions that `cronFor` leaves as they are, as patterns that Go reads. */
export const PLAIN_CRON = {
  cronjob: `^(@[a-z]+|${FIVE_FIELDS})$`,
  pingsource: `^(@[a-z]+|(${FIELD} )?${FIVE_FIELDS})$`,
} as const

/** Every period that the trigger can express, by its milliseconds. */
export function cronPeriods(trigger: 'pingsource' | 'cronjob'): Record<string, string> {
  const units = UNITS.filter(({ ms }) => trigger === 'pingsource' || ms >= 60_000)
  const periods = units.flatMap(({ ms, per, cron }) =>
    Array.from({ length: per - 1 }, (_, index) => index + 1)
      .filter((step) => per % step === 0)
      .map((step) => [step * ms, cron(step)]),
  )
  return Object.fromEntries(periods)
}

export function cronFor(functionName: string, timing: Timing, trigger: 'pingsource' | 'cronjob'): string {
  const refuse = (why: string): never => {
    const given = 'cron' in timing ? `"${timing.cron}"` : `every ${formatDuration(timing.everyMs)}`
    const sender = trigger === 'cronjob' ? 'a CronJob' : 'a PingSource'
    throw new UsageError(
      `${functionName} runs ${given}, which ${sender} cannot express: ${why}. Change it, or use --trigger bridge`,
    )
  }
  if ('everyMs' in timing) {
    const { everyMs } = timing
    if (trigger === 'cronjob' && everyMs < 60_000) refuse('its shortest period is one minute')
    if (everyMs < 1000) refuse('its shortest period is one second')
    const unit = UNITS.find(({ ms, per }) => everyMs % ms === 0 && everyMs < ms * per && (ms * per) % everyMs === 0)
    return (
      unit?.cron(everyMs / unit.ms) ??
      refuse('cron repeats evenly only in whole seconds, minutes or hours that divide a minute, an hour or a day')
    )
  }
  const cron = timing.cron.trim()
  if (cron.startsWith('@')) return cron.toLowerCase()
  const given = cron.split(/\s+/)
  const [dayOfMonth = '', , dayOfWeek = ''] = given.slice(-3)
  if (given.length > 6 || /[LW]/i.test(dayOfMonth) || /[L#+]/i.test(dayOfWeek)) refuse('it has no years, L, W, # or +')
  const fields = plainFields(given, new CronPattern(cron))
  if (fields.length === 5 || trigger === 'pingsource') return fields.join(' ')
  return /^0+$/.test(fields[0] ?? '') ? fields.slice(1).join(' ') : refuse('it has no seconds')
}

/** Any field that the two libraries might read differently is written out as the values that the bridge would use. */
function plainFields(given: readonly string[], parsed: CronPattern): string[] {
  const { second, minute, hour, day, month, dayOfWeek, starDOM, starDOW } = parsed
  const listed = (flags: readonly number[], first: number): string =>
    flags.flatMap((flag, index) => (flag ? index + first : [])).join(',')
  const spelled = [
    ...[second, minute, hour].map((flags) => listed(flags, 0)),
    starDOM ? '*' : listed(day, 1),
    listed(month, 1),
    starDOW ? '*' : listed(dayOfWeek, 0),
  ].slice(-given.length)
  return given.map((field, index) => {
    const fromEnd = given.length - index
    // To Go, a day of `*/1` is no restriction, which changes how it combines with the weekday.
    const isPlain = (fromEnd === 1 ? PLAIN_WEEKDAYS : PLAIN_FIELD).test(field) && !(fromEnd === 3 && field === '*/1')
    return isPlain ? field : (spelled[index] ?? field)
  })
}

/** The zone as the tz database spells it. JavaScript takes any case, and abbreviations such as PST. */
export function zoneFor(functionName: string, { timeZone }: Timing): string {
  const known = new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone
  if (!/^[A-Z]/.test(known))
    throw new UsageError(
      `the time zone of ${functionName} is ${timeZone}: Kubernetes takes only names such as Europe/Berlin`,
    )
  // JavaScript prefers some old names, such as Asia/Calcutta, which the author need not be shown.
  const isOtherName = known.toLowerCase() !== timeZone.toLowerCase() && /^[A-Z][a-z]+\/[A-Z][a-z]+$/.test(timeZone)
  return isOtherName && /^(Africa|America|Asia|Europe|Pacific)\//.test(timeZone) ? timeZone : known
}
