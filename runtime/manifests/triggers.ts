import type { Timing } from '../protocol/description.ts'
import { audienceOf } from '../protocol/names.ts'
import { digest } from '../util/digest.ts'
import { formatDuration } from '../util/duration.ts'
import { UsageError } from '../util/errors.ts'
import type { Manifest } from './manifest.ts'
import { addressOf, labelsOf, namesIn, type Plan } from './plan.ts'
import { podSpec } from './pod.ts'

/** A CronJob adds 11 characters to name its Jobs. */
const LONGEST_NAME = 52

/** A PingSource or a CronJob for each schedule. They send to the bridge, whose queue keeps runs from overlapping. */
export function triggersOf(plan: Plan): Manifest[] {
  const { trigger, description, installation, namespace } = plan
  if (trigger === 'bridge') return []
  const schedules = description.functions.flatMap(({ name, keys }) =>
    keys.form === 'schedule' ? { name, timing: keys.timing } : [],
  )
  if (schedules.length === 0)
    throw new UsageError(`--trigger ${trigger} has nothing to trigger: ${description.name} has no schedule`)
  return schedules.map(({ name, timing }) => {
    const full = `${installation}-${name}`
    const short = full.length > LONGEST_NAME ? `${full.slice(0, LONGEST_NAME - 8)}${digest(full, 8)}` : full
    const metadata = { name: short, namespace, labels: labelsOf(plan, 'ticker') }
    const when = { schedule: cronFor(name, timing, trigger), zone: 'cron' in timing ? timing.timeZone : 'UTC' }
    const { spec, ...type } = (trigger === 'pingsource' ? pingSource : cronJob)(plan, name, when)
    return { ...type, metadata, spec }
  })
}

interface When {
  readonly schedule: string
  readonly zone: string
}

interface Trigger {
  readonly apiVersion: string
  readonly kind: string
  readonly spec: object
}

function pingSource(plan: Plan, functionName: string, { schedule, zone }: When): Trigger {
  const ref = { apiVersion: 'v1', kind: 'Service', name: namesIn(plan).bridge }
  const sink = { ref, uri: `/${functionName}`, ...(plan.senders ? { audience: audienceOf(plan.set.name) } : {}) }
  return { apiVersion: 'sources.knative.dev/v1', kind: 'PingSource', spec: { schedule, timezone: zone, sink } }
}

function cronJob(plan: Plan, functionName: string, { schedule, zone }: When): Trigger {
  const args = ['invoke', `${plan.set.name}/${functionName}`, `--url=${addressOf(plan, 'bridge')}`]
  const pod = {
    ...podSpec(plan, { account: 'functions', args, calls: true }),
    automountServiceAccountToken: false,
    restartPolicy: 'OnFailure',
  }
  const template = { metadata: { labels: labelsOf(plan, 'ticker') }, spec: pod }
  const spec = {
    schedule,
    timeZone: zone,
    concurrencyPolicy: 'Forbid',
    successfulJobsHistoryLimit: 1,
    // With Forbid, a Job that could not end would stop every later tick.
    jobTemplate: { spec: { backoffLimit: 4, activeDeadlineSeconds: 300, template } },
  }
  return { apiVersion: 'batch/v1', kind: 'CronJob', spec }
}

const UNITS = [
  { ms: 1000, per: 60, cron: (step: number) => `*/${step} * * * * *` },
  { ms: 60_000, per: 60, cron: (step: number) => `*/${step} * * * *` },
  { ms: 3_600_000, per: 24, cron: (step: number) => `0 */${step} * * *` },
  { ms: 86_400_000, per: 2, cron: () => '0 0 * * *' },
]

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
  const fields = timing.cron.trim().split(/\s+/)
  if (timing.cron.startsWith('@')) return timing.cron
  const [dayOfMonth = '', , dayOfWeek = ''] = fields.slice(-3)
  if (fields.length > 6 || /[LW]/i.test(dayOfMonth) || /[L#+]|(^|[-,])7/i.test(dayOfWeek))
    refuse('it has no years, L, W, # or +, and its Sunday is 0')
  if (fields.length === 5 || trigger === 'pingsource') return fields.join(' ')
  return fields[0] === '0' ? fields.slice(1).join(' ') : refuse('it has no seconds')
}
