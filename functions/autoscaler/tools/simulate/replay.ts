import { Cluster } from './cluster.ts'
import type { Fleet } from './fleet.ts'
import { type Load, requestAt, secondsOf } from './load.ts'
import type { Scaler } from './policies.ts'
import type { Listener } from './server.ts'

export interface Experiment {
  readonly load: Load
  readonly fleet: Fleet
  readonly ttftGoalSeconds: number
}

type Percentiles = Readonly<Record<'p50' | 'p90' | 'p95' | 'p99', number>>

export interface Score {
  readonly missedSloShare: number
  readonly missedRequests: number
  readonly gpuHours: number
  readonly cost: number
  readonly scalings: number
  readonly ttftSeconds: Percentiles
  readonly latencySeconds: Percentiles
}

/** One stretch of a replay. A request belongs to the stretch in which it arrived; `cost` is the total so far. */
export interface Slice {
  at: number
  requestsPerSecond: number
  replicas: number
  meanTtft: number
  cost: number
}

const MOST_SLICES = 240

/** GPUs are charged until the last arrival. What is in flight then is still served, and its latency counts. */
export function replay(
  { load, fleet, ttftGoalSeconds }: Experiment,
  scaler: Scaler,
  isDirect: boolean,
): { score: Score; timeline: Slice[] } {
  const end = secondsOf(load)
  const width = Math.max(30, Math.ceil(end / MOST_SLICES))
  const sums = Array.from({ length: Math.ceil(end / width) }, () => ({
    seconds: 0,
    requests: 0,
    replicas: 0,
    ttft: 0,
    cost: 0,
  }))
  const [ttfts, latencies] = [new Float32Array(load.at.length), new Float32Array(load.at.length)]
  let [started, finished, missedRequests, gpuSeconds, costSeconds, next] = [0, 0, 0, 0, 0, 0]
  const listener: Listener = {
    firstToken(request, at) {
      const ttft = at - request.at
      ttfts[started++] = ttft
      if (ttft > ttftGoalSeconds) missedRequests++
      const slice = sums[Math.floor(request.at / width)]
      if (!slice) return
      slice.requests++
      slice.ttft += ttft
    },
    finished(request, at) {
      latencies[finished++] = at - request.at
    },
  }
  const cluster = new Cluster(fleet, scaler, isDirect, listener)
  for (let now = 0; now < end; now++) {
    cluster.tick(now)
    for (; (load.at[next] ?? end) < now + 1; next++) cluster.route(requestAt(load, next))
    const { replicas } = cluster
    for (const { variant } of replicas) {
      gpuSeconds += variant.gpus
      costSeconds += variant.cost
    }
    const slice = sums[Math.floor(now / width)]
    if (!slice) continue
    slice.seconds++
    slice.replicas += replicas.length
    slice.cost = costSeconds / 3600
  }
  for (const { server } of cluster.replicas) server.advance(Number.POSITIVE_INFINITY)
  // Requests that no replica ever served count as missed, with the time that they had waited by the end.
  for (const request of cluster.held) {
    const at = Math.max(end, request.at + ttftGoalSeconds + 1)
    listener.firstToken(request, at)
    listener.finished(request, at)
  }
  return {
    score: {
      missedSloShare: missedRequests / load.at.length,
      missedRequests,
      gpuHours: gpuSeconds / 3600,
      cost: costSeconds / 3600,
      scalings: cluster.scalings,
      ttftSeconds: percentilesOf(ttfts),
      latencySeconds: percentilesOf(latencies),
    },
    timeline: sums.map(({ seconds, requests: count, replicas, ttft, cost }, index) => ({
      at: index * width,
      requestsPerSecond: count / seconds,
      replicas: replicas / seconds,
      meanTtft: ttft / (count || 1),
      cost,
    })),
  }
}

function percentilesOf(values: Float32Array): Percentiles {
  values.sort()
  const at = (share: number): number => Number((values[Math.ceil(share * values.length) - 1] ?? 0).toFixed(3))
  return { p50: at(0.5), p90: at(0.9), p95: at(0.95), p99: at(0.99) }
}
