import { promDuration } from 'ebbtide/prometheus'
import type { HistogramSignal, PodSignal } from '../model/sample.ts'
import { frozen, ownerLabels, unused } from './idle-queries.ts'
import { firstOf, latest, over, PerReplica, POD, type QueryScope, type Read } from './promql.ts'
import { type Metrics, type ModelServer, type Source, seriesOf } from './servers/server.ts'
import { completeMetrics } from './servers/traits.ts'

export type ServerQuery = Exclude<PodSignal, 'arrival'> | HistogramSignal | 'inFlight'

/** Request lengths and hit rates change slowly, and few requests may end in one window. */
const LONG_WINDOW = '5m'

/** A queue of this share of the running requests, at every scrape of a window, shows that no more can run. */
export const STANDING_SHARE = 0.25
/** More running requests than any limit allows, so that their share of the limit is cut to 1. */
export const FULL = 1e9

export function histogramsOf(metrics: Metrics | undefined): Record<HistogramSignal, Source | undefined> {
  return { ttftBuckets: metrics?.timeToFirstToken?.histogram, itlBuckets: metrics?.timeBetweenTokens?.histogram }
}

/** One server's part of each query, or nothing where it has no series to go by. */
export function serverQueries(
  server: ModelServer,
  { namespace, windowMs }: QueryScope,
): Partial<Record<ServerQuery, string>> {
  const per = new PerReplica(server, namespace)
  const metrics = completeMetrics(server)
  const { waiting, running, kvTokens, finished, maxRunning, prefixHits } = metrics
  const window = promDuration(windowMs)
  const [peak, average] = [over('max_over_time', window), over('avg_over_time', window)]
  const hasEngines = Boolean(server.engineLabels?.length)

  // These two give 0 for servers whose gauges do not show idleness by themselves.
  const [isFrozen, isUnused] = [frozen(server, namespace), unused(server, namespace, window)]
  const unfinished = (fn: string): string =>
    `${per.total(running, over(fn, window))}+${per.total(waiting, over(fn, window))}`
  // Engines peak at different times, so the sum of their peaks would overstate the queue.
  const longestQueue = hasEngines
    ? per.largest(per.raw(waiting, peak), queueOf(per, metrics, over('last_over_time', window)))
    : queueOf(per, metrics, peak)
  const intervalOf: Read = (series) => `${over('idelta', window)(series)}/${over('irate', window)(series)}>0`

  return {
    kv: firstOf(isFrozen, fullnessOf(per, metrics, peak, window), isUnused),
    meanKv: firstOf(isFrozen, fullnessOf(per, metrics, average, window)),
    queue: firstOf(isFrozen, longestQueue, isUnused),
    waiting: firstOf(isFrozen, queueOf(per, metrics, latest)),
    meanRunning: firstOf(isFrozen, runningOf(per, metrics, average)),
    inFlight: `sum by(${ownerLabels(server)})(${firstOf(isFrozen, runningOf(per, metrics, peak), isUnused)})`,
    kvTokens:
      kvTokens && 'info' in kvTokens
        ? `max by(${POD},${kvTokens.labels})(${per.raw(kvTokens.info, latest)})`
        : kvTokens && per.total(kvTokens, latest),
    // The limit itself, where a server reports it. Else the engines, by which the limit in the flags is multiplied.
    slots: maxRunning ? per.total(maxRunning, latest) : hasEngines ? per.engines(running) : undefined,
    // Nothing for a replica that is awake, as nearly all are.
    asleep: metrics.awake && `1-${per.largest(per.raw(metrics.awake, latest))}>0`,
    avgIn: per.ratio(metrics.promptLength, LONG_WINDOW),
    avgOut: per.ratio(metrics.outputLength, LONG_WINDOW),
    hitRate: firstOf(per.ratio(prefixHits, LONG_WINDOW), prefixHits?.orGauge && per.mean(prefixHits.orGauge, latest)),
    recentIn: per.ratio(metrics.startedPromptLength ?? metrics.promptLength, window),
    ttftBuckets: per.buckets(histogramsOf(metrics).ttftBuckets, window),
    itlBuckets: per.buckets(histogramsOf(metrics).itlBuckets, window),
    ttft: per.ratio(metrics.timeToFirstToken, window),
    itl: per.ratio(metrics.timeBetweenTokens, window),
    served: finished && per.counted(finished, over('rate', window)),
    growth: `(${unfinished('delta')})/${windowMs / 1000}`,
    lastArrivals: finished && `${per.counted(finished, over('idelta', window))}+${unfinished('idelta')}`,
    lastInterval:
      finished &&
      per.largest(
        per.raw(
          finished.map((each) => ({ ...seriesOf(each), scale: undefined })),
          intervalOf,
        ),
      ),
  }
}

/** KV cache use, or else the requests running on each engine, which are later divided by the server's limit. */
function fullnessOf(per: PerReplica, { kvUsage, running, waiting }: Metrics, read: Read, window: string): string {
  if (kvUsage) return per.mean(kvUsage, read)
  // Memory can run out far below the limit on requests.
  const standing = `${per.total(waiting, over('min_over_time', window))}>${STANDING_SHARE}*${per.total(running, read)}`
  return firstOf(`${FULL}+(${standing})`, per.mean(running, read))
}

function queueOf(per: PerReplica, { waiting, unscheduled }: Metrics, read: Read): string {
  if (!unscheduled) return per.total(waiting, read)
  const admitted = `${per.total(unscheduled.admitted, read)}-${per.total(unscheduled.scheduled, read)}`
  // The two gauges are not set at the same moment, so their difference can be negative.
  return `clamp_min(${per.largest(per.total(waiting, read), admitted)},0)`
}

/** An idle server can go on showing what it last scheduled, but no more can run than it has admitted. */
function runningOf(per: PerReplica, { running, unscheduled }: Metrics, read: Read): string {
  return unscheduled
    ? per.smallest(per.total(running, read), per.total(unscheduled.admitted, read))
    : per.total(running, read)
}
