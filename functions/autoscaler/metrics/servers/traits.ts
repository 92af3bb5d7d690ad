import { METRICS, type Metric, type ServerTraits } from '../../model/server.ts'
import { type Metrics, type ModelServer, type Ratio, type Source, seriesOf } from './server.ts'

/** Where a server counts tokens and not requests, this many generated tokens count as one request. */
export const ASSUMED_OUTPUT_TOKENS = 256

/** A server's metrics, with those that follow from the others filled in. */
export function completeMetrics({ metrics }: ModelServer): Metrics {
  const { promptTokens, generatedTokens } = metrics
  const finished =
    metrics.finished ??
    generatedTokens?.map(seriesOf).map((each) => ({ ...each, scale: (each.scale ?? 1) / ASSUMED_OUTPUT_TOKENS }))
  const perRequest = (tokens: Source | undefined): Ratio | undefined =>
    tokens && finished && { of: tokens, over: finished }
  return {
    ...metrics,
    finished,
    promptLength: metrics.promptLength ?? perRequest(promptTokens),
    outputLength: metrics.outputLength ?? perRequest(generatedTokens),
  }
}

export function traitsOf(server: ModelServer): ServerTraits {
  const { name, modelLabel, startsLate, howToEnable, metrics } = server
  // Lengths that rest on an assumed count of requests are not the server's own.
  const known = metrics.finished ? completeMetrics(server) : metrics
  const series: Partial<Record<Metric, string>> = {}
  for (const metric of METRICS) {
    const given = known[metric]
    const [first] = !given ? [] : 'of' in given ? given.of : 'info' in given ? given.info : given
    if (first) series[metric] = seriesOf(first).name
  }
  const [timeToFirstToken, timeBetweenTokens] = [metrics.timeToFirstToken, metrics.timeBetweenTokens].map(
    (each) => each?.histogram?.map(seriesOf)[0]?.name,
  )
  return {
    name,
    series,
    histograms: { timeToFirstToken, timeBetweenTokens },
    modelLabel,
    reportsLimit: metrics.maxRunning !== undefined,
    gaugesFreeze: server.gaugesFreeze ?? false,
    countersStartLate: startsLate !== undefined,
    howToEnable,
  }
}
