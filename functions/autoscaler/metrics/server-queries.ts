import { promDuration, promString } from 'ebbtide/prometheus'
import type { PodSignal } from '../model/sample.ts'
import { type ModelServer, type Ratio, type Series, type Source, seriesOf } from './servers/server.ts'
import { completeMetrics } from './servers/traits.ts'

export interface QueryScope {
  /** The one namespace that holds every variant, if there is one. */
  readonly namespace: string | undefined
  readonly windowMs: number
  /** The distinct retention periods of the models that may go to zero. */
  readonly retentionsMs: readonly number[]
}

/** `inFlight` and `recent` are the proofs of idleness. They are by model where the series name one, and else by Pod. */
export type ServerQuery = Exclude<PodSignal, 'arrival'> | 'inFlight' | 'recent'

/** Makes an expression of a series selector. */
type Read = (selector: string) => string

/** Some scrapes name the Pod in `pod_name`. */
const POD = 'namespace,pod,pod_name'
/** Request lengths and hit rates change slowly, and few requests may end in one window. */
const LONG_WINDOW = '5m'
/** No request takes this long. A server whose gauges freeze is idle once it has finished nothing for this time. */
const FROZEN_AFTER = '10m'

export function selector({ name, labels = {} }: Series, namespace: string | undefined, ...more: string[]): string {
  const matchers = Object.entries({ ...labels, ...(namespace !== undefined && { namespace }) })
  return `${name}{${[...matchers.map(([label, value]) => `${label}=${promString(value)}`), ...more].join(',')}}`
}

export function withLabel(expression: string, label: string, value: string): string {
  return `label_replace(${expression},"${label}",${promString(value)},"","")`
}

export function anyOf(...expressions: (string | false | undefined)[]): string {
  return expressions.filter(Boolean).join(' or ')
}

/**
 * One server's part of each query, or nothing where it has no series to go by. Spaces are left out where PromQL allows,
 * as the parts of all servers in a fleet must fit in one URL.
 */
export function serverQueries(server: ModelServer, scope: QueryScope): Partial<Record<ServerQuery, string>> {
  const { namespace, windowMs, retentionsMs } = scope
  const { modelLabel, engineLabels = [], counterLabels = [], startsLate } = server
  const metrics = completeMetrics(server)
  const { waiting, running, kvUsage, kvTokens, finished, unscheduled } = metrics
  const window = promDuration(windowMs)
  const replica = modelLabel ? `${POD},${modelLabel}` : POD
  const owner = modelLabel ? `namespace,${modelLabel}` : POD
  const select = (series: Series): string => selector(series, namespace)

  const latest: Read = (series) => series
  const over =
    (fn: string, range = window): Read =>
    (series) =>
      `${fn}(${series}[${range}])`
  const peak = over('max_over_time')

  function eachSpelling(source: Source, read: Read): string {
    const spelt = source.map(seriesOf).flatMap((series) => {
      const names = new Set([series.name, series.name.replaceAll(':', '_')])
      return [...names].map((name) => ({ ...series, name }))
    })
    const forms = spelt.map((series) => {
      const { scale, times, beside, labels = {} } = series
      return [
        read(select(series)),
        scale === undefined ? '' : `*${scale}`,
        times ? `*ignoring(${Object.keys(labels)})${select(times)}` : '',
        beside ? ` and on(${POD},${beside.label})${select(beside.series)}` : '',
      ].join('')
    })
    return anyOf(...forms)
  }
  /** First the largest among copies, such as ranks and second scrape jobs. Then the parts are combined. */
  const combine = (how: string, parts: readonly string[], series: string): string =>
    parts.length === 0
      ? `max by(${replica})(${series})`
      : `${how} by(${replica})(max by(${replica},${parts})(${series}))`
  const total = (source: Source, read: Read): string => combine('sum', engineLabels, eachSpelling(source, read))
  const mean = (source: Source, read: Read): string => combine('avg', engineLabels, eachSpelling(source, read))
  const counted = (source: Source, read: Read): string =>
    combine('sum', [...engineLabels, ...counterLabels], eachSpelling(source, read))
  const ratio = (given: Ratio | undefined, range: string): string | undefined =>
    given && `${counted(given.of, over('rate', range))}/${counted(given.over, over('rate', range))}`
  const unfinished = (fn: string): string => `${total(running, over(fn))}+${total(waiting, over(fn))}`

  /** 0 for a server that has answered every scrape in this time with no series at all. */
  function unused(range: string): string | false {
    const [samples, up] = [select({ name: 'scrape_samples_scraped' }), select({ name: 'up' })]
    return startsLate === 'everything' && `max by(${POD})(max_over_time(${samples}[${range}])==0 and ${up}==1)`
  }
  const frozen =
    server.gaugesFreeze &&
    finished &&
    `0*(${counted(finished, latest)}==${counted(finished, (series) => `${series} offset ${FROZEN_AFTER}`)})`
  const load = (gauge: string): string => anyOf(frozen, gauge, unused(window))

  function queue(read: Read): string {
    if (!unscheduled) return total(waiting, read)
    const admitted = withLabel(
      `${total(unscheduled.admitted, read)}-${total(unscheduled.scheduled, read)}`,
      'of',
      'admitted',
    )
    // The two gauges are not set at the same moment, so their difference can be negative.
    return `clamp_min(max by(${replica})(${total(waiting, read)} or ${admitted}),0)`
  }

  /** An idle server can go on showing what it last scheduled, but no more can run than it has admitted. */
  function atWork(read: Read): string {
    if (!unscheduled) return total(running, read)
    return `min by(${replica})(${total(running, read)} or ${withLabel(total(unscheduled.admitted, read), 'of', 'admitted')})`
  }

  function recentWithin(ms: number): string {
    const range = promDuration(ms)
    // `increase` misses what a counter had when it first appeared, which may be the only request.
    const risen: Read = (series) =>
      `(max_over_time(${series}[${range}]) unless ${series} offset ${range} or increase(${series}[${range}]))`
    const counters = server.metrics.finished
      ? [server.metrics.finished]
      : [metrics.generatedTokens, metrics.promptTokens]
    const rises = counters.flatMap((counter, index) => {
      const rise = counter && eachSpelling(counter, risen)
      return rise ? (index === 0 ? rise : withLabel(rise, 'of', 'prompts')) : []
    })
    if (rises.length === 0) return ''
    // A counter that is yet to appear counts as 0 only if no request has been seen running either.
    const neverRan = startsLate && `sum by(${owner})(${eachSpelling(running, over('max_over_time', range))})`
    return withLabel(anyOf(`sum by(${owner})(${anyOf(...rises)})`, neverRan, unused(range)), 'retention', String(ms))
  }

  const isInfo = kvTokens && 'info' in kvTokens
  const hitGauge = metrics.prefixHits?.orGauge
  return {
    // Without KV cache use, these two are running requests for each engine. The server's limit makes them a share.
    kv: load(mean(kvUsage ?? running, peak)),
    meanKv: anyOf(frozen, mean(kvUsage ?? running, over('avg_over_time'))),
    queue: load(queue(peak)),
    waiting: anyOf(frozen, queue(latest)),
    meanRunning: anyOf(frozen, atWork(over('avg_over_time'))),
    kvTokens: isInfo
      ? `max by(${POD},${kvTokens.labels})(${eachSpelling(kvTokens.info, latest)})`
      : kvTokens && total(kvTokens, latest),
    // For a server that reports its limit. For any other it counts the engines, which the flags' limit multiplies.
    slots: metrics.maxRunning
      ? total(metrics.maxRunning, latest)
      : engineLabels[0] && combine('count', engineLabels, eachSpelling(running, latest)),
    avgIn: ratio(metrics.promptLength, LONG_WINDOW),
    avgOut: ratio(metrics.outputLength, LONG_WINDOW),
    hitRate: anyOf(ratio(metrics.prefixHits, LONG_WINDOW), hitGauge && mean(hitGauge, latest)),
    ttft: ratio(metrics.timeToFirstToken, window),
    itl: ratio(metrics.timeBetweenTokens, window),
    served: finished && counted(finished, over('rate')),
    growth: `(${unfinished('delta')})/${windowMs / 1000}`,
    lastArrivals: finished && `${counted(finished, over('idelta'))}+${unfinished('idelta')}`,
    lastInterval:
      finished &&
      `max by(${replica})(${eachSpelling(
        finished.map((each) => ({ ...seriesOf(each), scale: undefined })),
        (series) => `${over('idelta')(series)}/${over('irate')(series)}>0`,
      )})`,
    inFlight: `sum by(${owner})(${load(atWork(peak))})`,
    recent: anyOf(...retentionsMs.map(recentWithin)),
  }
}
