import { settingsOf } from '../api/function-set.ts'
import { flagBeside } from '../api/settings.ts'
import { bridgeTimeoutMs } from '../protocol/deadlines.ts'
import type { ScheduleKeys, SetDescription } from '../protocol/description.ts'
import { audienceOf } from '../protocol/names.ts'
import { cronFor, zoneFor } from './cron.ts'
import type { Manifest } from './manifest.ts'
import { addressOf, labelsOf, namesIn, type Plan, type Ticks } from './plan.ts'
import { podSpec } from './pod.ts'

/** For the Pod to start, and for a new bridge to take over. */
const JOB_MARGIN_SECONDS = 300
/** The CronJob controller may never start a Job that has less. */
export const SHORTEST_STARTING_DEADLINE_SECONDS = 10
const JOB_UID = {
  name: 'EBBTIDE_JOB_UID',
  valueFrom: { fieldRef: { fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']" } },
}

/** The set's schedules, as its trigger takes them. */
export function ticksOf({ functions }: SetDescription, trigger: Plan['trigger']): Ticks[] {
  if (trigger === 'bridge') return []
  return functions.flatMap(({ name, keys }) =>
    keys.form === 'schedule'
      ? {
          functionName: name,
          schedule: cronFor(name, keys.timing, trigger),
          zone: zoneFor(name, keys.timing),
          startingDeadlineSeconds: startingDeadlineOf(keys),
        }
      : [],
  )
}

export function startingDeadlineOf({ startingDeadlineMs: ms }: ScheduleKeys): number | undefined {
  return ms === undefined ? undefined : Math.max(SHORTEST_STARTING_DEADLINE_SECONDS, Math.ceil(ms / 1000))
}

/** A PingSource or a CronJob for each schedule. They send to the bridge, whose queue keeps runs from overlapping. */
export function triggersOf(plan: Plan): Manifest[] {
  const { trigger, installation, namespace } = plan
  return plan.ticks.map((ticks) => {
    const name = plan.shorten(`${installation}-${ticks.functionName}`)
    const { spec, ...type } = (trigger === 'pingsource' ? pingSource : cronJob)(plan, ticks)
    return { ...type, metadata: { name, namespace, labels: labelsOf(plan, 'ticker') }, spec }
  })
}

interface Trigger {
  readonly apiVersion: string
  readonly kind: string
  readonly spec: object
}

function pingSource(plan: Plan, { functionName, schedule, zone }: Ticks): Trigger {
  const ref = { apiVersion: 'v1', kind: 'Service', name: namesIn(plan).bridge }
  const sink = { ref, uri: `/${functionName}`, ...(plan.allowsAnyone ? {} : { audience: audienceOf(plan.set.name) }) }
  return { apiVersion: 'sources.knative.dev/v1', kind: 'PingSource', spec: { schedule, timezone: zone, sink } }
}

function cronJob(plan: Plan, { functionName, schedule, zone, startingDeadlineSeconds }: Ticks): Trigger {
  const flag = (name: string): string => `--${flagBeside(settingsOf(plan.set), name)}`
  const args = [
    ...['invoke', `${plan.set.name}/${functionName}`, `${flag('url')}=${addressOf(plan, 'bridge')}`],
    // A Pod that replaces an evicted one must follow the same run, and not start another.
    ...[`${flag('tick-id')}=$(${JOB_UID.name})`, flag('tick'), flag('wait')],
  ]
  const pod = {
    ...podSpec(plan, { account: 'functions', args, calls: true, moreEnv: [JOB_UID] }),
    automountServiceAccountToken: false,
    restartPolicy: 'Never',
  }
  // A classic sidecar would keep the Job from ending.
  const annotations = { 'sidecar.istio.io/nativeSidecar': 'true' }
  const template = { metadata: { labels: labelsOf(plan, 'ticker'), annotations }, spec: pod }
  const spec = {
    schedule,
    timeZone: zone,
    startingDeadlineSeconds,
    concurrencyPolicy: 'Forbid',
    successfulJobsHistoryLimit: 1,
    jobTemplate: {
      spec: {
        backoffLimit: 4,
        // The bridge retries a run that failed. A second Pod would only report it again.
        podFailurePolicy: { rules: [{ action: 'FailJob', onExitCodes: { operator: 'In', values: [1, 2] } }] },
        // With Forbid, a Job that could not end would stop every later tick.
        activeDeadlineSeconds: JOB_MARGIN_SECONDS + Math.ceil(bridgeTimeoutMs(plan.description.functions) / 1000),
        template,
      },
    },
  }
  return { apiVersion: 'batch/v1', kind: 'CronJob', spec }
}
