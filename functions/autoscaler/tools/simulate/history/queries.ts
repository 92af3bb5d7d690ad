import { promDuration, promString } from 'ebbtide/prometheus'
import { firstOf, over, PerReplica, POD, type Read } from '../../../metrics/promql.ts'
import { type ModelServer, type Ratio, seriesOf } from '../../../metrics/servers/server.ts'
import { completeMetrics } from '../../../metrics/servers/traits.ts'
import type { Subject } from './choose.ts'

/** What is read for each replica in each period. Rates are for a second, and times in seconds. */
export const SIGNALS = [
  'scrapes',
  'finished',
  'prompt',
  'output',
  'firstToken',
  'betweenTokens',
  'hitRate',
  'running',
  'runningVariance',
  'peakRunning',
  'waiting',
  'kvUsage',
  'kvTokens',
  'maxRunning',
  'engines',
] as const
export type Signal = (typeof SIGNALS)[number]

export interface Queries {
  readonly signals: Readonly<Record<Signal, string | undefined>>
  /** The requests that are running or waiting at the end of a step. */
  readonly unfinished: string
  readonly cacheInfo: string | undefined
  readonly buckets: Readonly<Record<'prompt' | 'output', string | undefined>>
}

/** One server's queries for steps of this length, each with a series for each replica. */
export function queriesOf(server: ModelServer, subject: Subject, stepMs: number): Queries {
  const { model, namespace, scrapeMs, replicas } = subject
  const metrics = completeMetrics(server)
  const { running, waiting, kvUsage, kvTokens, maxRunning, finished, prefixHits, unscheduled } = metrics
  const per = new PerReplica({ ...server, modelLabel: undefined }, namespace || undefined)
  const perBucket = new PerReplica({ ...server, modelLabel: 'le' }, namespace || undefined)

  const matching = (selector: string, matcher: string): string => selector.replace('{', () => `{${matcher},`)
  const ofAnyModel =
    (fn: string, ms = stepMs): Read =>
    (selector) => {
      const overStep = over(fn, promDuration(ms))
      if (replicas[0]?.isPod) return overStep(selector)
      // Without this, all targets that name no Pod would count as copies of one replica.
      return `label_replace(${overStep(matching(selector, 'pod="",pod_name=""'))},"pod","$1","instance","(.*)")`
    }
  const read =
    (fn: string, ms = stepMs): Read =>
    (selector) =>
      ofAnyModel(
        fn,
        ms,
      )(
        server.modelLabel && !subject.isAnyModel
          ? matching(selector, `${server.modelLabel}=${promString(model)}`)
          : selector,
      )
  // With one scrape more, the samples of a window span its whole step.
  const rate = read('rate', stepMs + scrapeMs)
  const [mean, last] = [read('avg_over_time'), read('last_over_time')]
  const ratio = (given: Ratio | undefined): string | undefined =>
    given && `${per.counted(given.of, rate)}/${per.counted(given.over, rate)}`
  const buckets = (length: Ratio | undefined): string | undefined => {
    const histograms = (length?.of ?? []).map(seriesOf).filter(({ name }) => name.endsWith('_sum'))
    const series = histograms.map((each) => ({
      ...each,
      name: each.name.replace(/_sum$/, '_bucket'),
      scale: undefined,
    }))
    return series.length > 0 ? perBucket.counted(series, rate) : undefined
  }
  const runs = unscheduled?.scheduled ?? running
  return {
    signals: {
      scrapes: per.largest(per.raw(running, read('count_over_time'))),
      finished: finished && per.counted(finished, rate),
      prompt: ratio(metrics.promptLength),
      output: ratio(metrics.outputLength),
      firstToken: ratio(metrics.timeToFirstToken),
      betweenTokens: ratio(metrics.timeBetweenTokens),
      hitRate: firstOf(ratio(prefixHits), prefixHits?.orGauge && per.mean(prefixHits.orGauge, mean)) || undefined,
      running: firstOf(per.total(runs, mean), unscheduled && per.total(running, mean)),
      runningVariance: per.total(running, read('stdvar_over_time')),
      peakRunning: per.total(running, read('max_over_time')),
      waiting: per.total(waiting, mean),
      kvUsage: kvUsage && per.mean(kvUsage, mean),
      kvTokens: kvTokens && !('info' in kvTokens) ? per.total(kvTokens, last) : undefined,
      maxRunning: maxRunning && per.total(maxRunning, last),
      engines:
        server.engineLabels && `count by(${POD})(max by(${POD},${server.engineLabels})(${per.raw(running, last)}))`,
    },
    unfinished: `${per.total(running, last)}+${per.total(waiting, last)}`,
    cacheInfo:
      kvTokens && 'info' in kvTokens
        ? `max by(${POD},${kvTokens.labels})(${per.raw(kvTokens.info, ofAnyModel('last_over_time'))})`
        : undefined,
    buckets: { prompt: buckets(metrics.promptLength), output: buckets(metrics.outputLength) },
  }
}
