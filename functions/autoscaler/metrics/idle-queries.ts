import { promDuration } from 'ebbtide/prometheus'
import {
  allOf,
  firstOf,
  latest,
  over,
  PerReplica,
  POD,
  type QueryScope,
  type Read,
  selector,
  withLabel,
} from './promql.ts'
import type { ModelServer } from './servers/server.ts'

/* How each kind of server shows that it has nothing to do. */

/** Longer than a request takes. */
export const FROZEN_AFTER = '10m'

/** The labels by which idleness is proved: the model where the series name one, and else the Pod. */
export function ownerLabels({ modelLabel }: ModelServer): string {
  return modelLabel ? `namespace,${modelLabel}` : POD
}

/**
 * 0 for a server that exports nothing before its first request, and has been up and exported nothing for this period.
 */
export function unused({ startsLate }: ModelServer, namespace: string | undefined, range: string): string | false {
  const [samples, up] = ['scrape_samples_scraped', 'up'].map((name) => selector({ name }, namespace))
  return startsLate === 'everything' && `max by(${POD})(max_over_time(${samples}[${range}])==0 and ${up}==1)`
}

/** 0 for a server whose gauges freeze, once nothing has finished, started or waited for a long time. */
export function frozen(server: ModelServer, namespace: string | undefined): string | false {
  const { finished, running, waiting } = server.metrics
  if (!server.gaugesFreeze || !finished) return false
  const per = new PerReplica(server, namespace)
  const isStill = `${per.counted(finished, latest)}==${per.counted(finished, (series) => `${series} offset ${FROZEN_AFTER}`)}`
  const stirs = per.largest(
    per.raw(running, over('changes', FROZEN_AFTER)),
    per.raw(waiting, over('max_over_time', FROZEN_AFTER)),
  )
  return `0*(${isStill} unless ${stirs}>0)`
}

/** Marks the series of `watchedThrough` among those of `finishedWithin`. */
export const WATCHED_LABEL = 'ebbtide_watched'
/** A long period is checked for holes in this many steps, which bounds the cost. */
const MOST_STEPS = 30

/** A series for each owner that Prometheus has scraped from the start of a retention period, with no hole. */
export function watchedThrough(server: ModelServer, { namespace, windowMs }: QueryScope, retentionMs: number): string {
  const per = new PerReplica(server, namespace)
  const up = server.startsLate === 'everything' && selector({ name: 'up' }, namespace)
  const present = (read: Read): string =>
    `count by(${ownerLabels(server)})(${firstOf(per.raw(server.metrics.running, read), up && `${read(up)}==1`)})`
  const stepMs = Math.max(windowMs, Math.ceil(retentionMs / MOST_STEPS))
  const [range, step, steps] = [promDuration(retentionMs), promDuration(stepMs), Math.floor(retentionMs / stepMs)]
  const atStart = present((series) => `${series} offset ${range}`)
  const unbroken = `count_over_time(${present(over('max_over_time', step))}[${range}:${step}])>=${steps}`
  const watched = withLabel(steps < 2 ? atStart : `${atStart} and ${unbroken}`, WATCHED_LABEL, 'true')
  return withLabel(watched, 'retention', String(retentionMs))
}

/** What was finished within a retention period: requests, or else tokens. Empty for a server that counts neither. */
export function finishedWithin(server: ModelServer, namespace: string | undefined, retentionMs: number): string {
  const { finished, generatedTokens, promptTokens, running } = server.metrics
  const counters = (finished ? [finished] : [generatedTokens, promptTokens]).filter((each) => each !== undefined)
  if (counters.length === 0) return ''
  const per = new PerReplica(server, namespace)
  const range = promDuration(retentionMs)
  const byOwner = (series: string): string => `sum by(${ownerLabels(server)})(${series})`
  // `increase` misses what a counter had when it first appeared, which may be the only request.
  const risen: Read = (series) =>
    `(max_over_time(${series}[${range}]) unless ${series} offset ${range} or increase(${series}[${range}]))`
  // It also misses what was counted in a hole at either end of the period.
  const moved: Read = (series) => `abs(${series}-${series} offset ${range})`
  const counted = byOwner(allOf(...counters.flatMap((counter) => [per.raw(counter, risen), per.raw(counter, moved)])))
  // A counter that is yet to appear counts as 0 only if no request has been seen running either.
  const neverRan = server.startsLate && byOwner(per.raw(running, over('max_over_time', range)))
  return withLabel(firstOf(counted, neverRan, unused(server, namespace, range)), 'retention', String(retentionMs))
}
