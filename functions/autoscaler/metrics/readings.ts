import { byteOrder, groupBy, mapConcurrently } from 'ebbtide'
import { type Prometheus, PrometheusError, type Series } from 'ebbtide/prometheus'
import {
  HISTOGRAM_SIGNALS,
  type HistogramSignal,
  POD_SIGNALS,
  type PodSignal,
  type Reading,
  type Signal,
} from '../model/sample.ts'
import { WATCHED_LABEL } from './idle-queries.ts'
import { type Requested, requestedIn } from './picker.ts'
import type { QueryScope } from './promql.ts'
import { type QueryName, queriesFor, SERVER_LABEL } from './queries.ts'
import { histogramsOf } from './server-queries.ts'
import { type ModelServer, seriesOf } from './servers/server.ts'

/** The source of a series. `pod` or `modelID` is empty where the series has no such label. */
export type Origin = Pick<Reading, 'namespace' | 'pod' | 'modelID' | 'server'>

export interface Queued extends Requested {
  readonly namespace: string
  readonly signal: 'queuedRequests' | 'queuedBytes'
  readonly value: number
}

/** Requests in flight or, with a retention period in milliseconds, what was finished within that. */
export interface Activity extends Origin {
  readonly retention: string | undefined
  /** It counts nothing, and only says that Prometheus has watched the whole period. */
  readonly isWatched?: boolean
  readonly value: number
}

/** What Prometheus said, before any of it is given to a model. */
export interface Answers {
  /** The Pods that have `kv` or `queue`. */
  readonly pods: readonly Reading[]
  readonly queued: readonly Queued[]
  readonly activity: readonly Activity[]
  readonly warnings: readonly string[]
  /** Why no model can be proved idle in this cycle. */
  readonly idlenessFailure: string | undefined
  /** Each query that failed, and why. */
  readonly failedQueries: readonly string[]
  readonly failure?: undefined
}

const REQUIRED: readonly QueryName[] = ['kv', 'queue']
const FOR_ZERO: readonly QueryName[] = ['recent', 'inFlight', 'queuedRequests']

const CONCURRENT_PARTS = 4

type Ask = (name: QueryName) => Promise<readonly Series[]>
type OriginOf = (labels: Series['labels']) => Origin

/** @param servers Those that the fleet runs. */
export async function readFleetMetrics(
  prometheus: Pick<Prometheus, 'query'>,
  servers: readonly ModelServer[],
  signals: readonly Signal[],
  scope: QueryScope,
): Promise<Answers | { readonly failure: string }> {
  const queryFor = queriesFor(servers, scope)
  const forPolicies = [...REQUIRED, ...signals]
  const names = new Set([...forPolicies, ...(scope.retentionsMs.length > 0 ? FOR_ZERO : [])])
  const failures = new Map<QueryName, string>()
  const warnings = new Set<string>()
  async function ask(name: QueryName): Promise<readonly Series[]> {
    if (!names.has(name)) return []
    try {
      const results = await mapConcurrently(queryFor(name), CONCURRENT_PARTS, (query) => prometheus.query(query))
      for (const warning of results.flatMap((result) => result.warnings)) warnings.add(`Prometheus warned: ${warning}`)
      return results.flatMap(({ series }) => series)
    } catch (error) {
      if (!(error instanceof PrometheusError)) throw error
      failures.set(name, error.message)
      return []
    }
  }
  const byName = new Map(servers.map((server) => [server.name, server]))
  const originOf: OriginOf = (labels) => {
    const server = labels[SERVER_LABEL] ?? servers[0]?.name ?? ''
    const { namespace = '', pod, pod_name, [byName.get(server)?.modelLabel ?? '']: modelID = '' } = labels
    return { namespace, pod: pod || pod_name || '', modelID, server }
  }
  const askQueue = async (signal: Queued['signal']): Promise<Queued[]> =>
    (await ask(signal)).map(({ labels, value }) => ({
      ...requestedIn(labels),
      namespace: labels.namespace ?? '',
      signal,
      value,
    }))

  const [pods, requests, bytes, inFlight, recent] = await Promise.all([
    readPods(ask, originOf, byName),
    askQueue('queuedRequests'),
    askQueue('queuedBytes'),
    ask('inFlight'),
    ask('recent'),
  ])
  const failure = REQUIRED.map((name) => failures.get(name)).find(Boolean)
  if (failure !== undefined) return { failure }
  const failed = [...groupBy([...failures.keys()].sort(byteOrder), (name) => failures.get(name))]
  const told = (names: readonly QueryName[], message = ''): string =>
    `the ${names.length > 1 ? 'queries' : 'query'} for ${names.join(', ')} failed: ${message}`
  for (const [message, all] of failed) {
    const needed = all.filter((name) => forPolicies.includes(name))
    if (needed.length > 0) warnings.add(told(needed, message))
  }
  // If any of these queries fails, no model may go to zero, but ordinary shrinking goes on.
  const idlenessFailure = FOR_ZERO.map((name) => failures.get(name)).find(Boolean)
  const proofs = idlenessFailure === undefined ? [...inFlight, ...recent] : []
  return {
    idlenessFailure: scope.retentionsMs.length > 0 ? idlenessFailure : undefined,
    failedQueries: failed.map(([message, all]) => told(all, message)),
    pods,
    queued: [...requests, ...bytes],
    activity: proofs.map(({ labels, value }) => ({
      ...originOf(labels),
      retention: labels.retention,
      isWatched: WATCHED_LABEL in labels,
      value,
    })),
    warnings: [...warnings].sort(byteOrder),
  }
}

/** Sends all queries at once, and drops each answer as soon as it is merged: each has a series for every Pod. */
async function readPods(ask: Ask, originOf: OriginOf, servers: ReadonlyMap<string, ModelServer>): Promise<Reading[]> {
  const byPod = new Map<string, Reading[]>()
  const readingsOf = ({ namespace, pod }: Origin): Reading[] => byPod.get(`${namespace}/${pod}`) ?? []

  /** Only a required signal adds a Pod. */
  function addValue(signal: PodSignal, { labels, value }: Series): void {
    const origin = originOf(labels)
    const ofPod = readingsOf(origin)
    let reading = ofPod.find(({ server, modelID }) => server === origin.server && modelID === origin.modelID)
    if (!reading && REQUIRED.includes(signal)) {
      reading = origin
      byPod.set(`${origin.namespace}/${origin.pod}`, [...ofPod, reading])
    }
    if (reading) reading[signal] = Math.max(reading[signal] ?? value, value)
  }

  /** Whatever name a request asks for, it is load on the Pod that it goes to. */
  function addArrival({ labels, value }: Series): void {
    const ofPod = readingsOf(originOf(labels))
    const named = ofPod.filter(({ modelID }) => modelID === requestedIn(labels).name)
    for (const reading of named.length > 0 ? named : ofPod) reading.arrival = (reading.arrival ?? 0) + value
  }

  function addCacheSizes(all: readonly Series[]): void {
    const keyOf = ({ server, namespace, pod }: Origin): string => `${server}/${namespace}/${pod}`
    for (const series of groupBy(all, ({ labels }) => keyOf(originOf(labels))).values()) {
      const origin = originOf(series[0]?.labels ?? {})
      const source = servers.get(origin.server)?.metrics.kvTokens
      if (!source || !('info' in source)) {
        for (const each of series) addValue('kvTokens', each)
        continue
      }
      const tokens = source.tokensOf(series.map(({ labels }) => labels))
      for (const reading of readingsOf(origin).filter(({ server }) => server === origin.server)) {
        if (tokens === 'unknown') reading.cannotTellCacheSize = true
        else reading.kvTokens = tokens
      }
    }
  }

  function addBuckets(signal: HistogramSignal, all: readonly Series[]): void {
    const readingFor = ({ labels }: Series): Reading | undefined => {
      const origin = originOf(labels)
      return readingsOf(origin).find(({ server, modelID }) => server === origin.server && modelID === origin.modelID)
    }
    for (const [reading, series] of groupBy(all, readingFor)) {
      const [first] = histogramsOf(servers.get(reading?.server ?? '')?.metrics)[signal] ?? []
      if (!reading || !first) continue
      const { scale = 1 } = seriesOf(first)
      reading[signal] = series
        .map(({ labels: { le = '' }, value }) => [scale * Number(le.replace('Inf', 'Infinity')), value] as const)
        .filter(([upTo]) => upTo > 0)
        .sort(([a], [b]) => a - b)
    }
  }

  let folded = Promise.resolve()
  for (const signal of POD_SIGNALS) {
    folded = Promise.all([ask(signal), folded]).then(([all]) => {
      if (signal === 'kvTokens') addCacheSizes(all)
      else for (const series of all) signal === 'arrival' ? addArrival(series) : addValue(signal, series)
    })
  }
  for (const signal of HISTOGRAM_SIGNALS)
    folded = Promise.all([ask(signal), folded]).then(([all]) => addBuckets(signal, all))
  await folded
  return [...byPod.values()].flat()
}
