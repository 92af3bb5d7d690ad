import { Cluster } from './cluster.ts'
import { type Experiment, isMissed } from './experiment.ts'
import { requestAt, secondsOf } from './load.ts'
import { Durations, type Percentiles } from './percentiles.ts'
import type { Scaler } from './policies.ts'
import type { Listener } from './server.ts'

export interface Score {
  readonly missedSloShare: number
  readonly missedRequests: number
  readonly gpuHours: number
  readonly cost: number
  readonly scalings: number
  readonly ttftSeconds: Percentiles
  readonly latencySeconds: Percentiles
  /** What the policy said at the end, if it had found that no size would meet its objective. */
  readonly outOfReach?: string
}

/** One stretch of a replay. A request belongs to the stretch in which it arrived; `cost` is the total so far. */
export interface Slice {
  at: number
  requestsPerSecond: number
  replicas: number
  meanTtft: number
  missedShare: number
  cost: number
}

const MOST_SLICES = 240

/** GPUs are charged until the last arrival. What is in flight then is still served, and its latency counts. */
export function replay(experiment: Experiment, scaler: Scaler, isDirect: boolean): { score: Score; timeline: Slice[] } {
  const { load, fleet, ttftGoalSeconds, warmUpSeconds = 0 } = experiment
  const end = secondsOf(load)
  const width = Math.max(30, Math.ceil(end / MOST_SLICES))
  const sums = Array.from({ length: Math.ceil(end / width) }, () => ({
    seconds: 0,
    requests: 0,
    replicas: 0,
    ttft: 0,
    missed: 0,
    cost: 0,
  }))
  const [ttfts, latencies] = [new Durations(), new Durations()]
  let [scored, missedRequests, gpuSeconds, costSeconds, warmUpScalings, next] = [0, 0, 0, 0, 0, 0]
  const listener: Listener = {
    firstToken() {},
    finished(request, at, firstTokenAt) {
      const slice = sums[Math.floor(request.at / width)]
      const hasMissed = isMissed(experiment, request, at, firstTokenAt)
      if (slice) {
        slice.requests++
        if (hasMissed) slice.missed++
        slice.ttft += firstTokenAt - request.at
      }
      if (request.at < warmUpSeconds) return
      scored++
      if (hasMissed) missedRequests++
      ttfts.add(firstTokenAt - request.at)
      latencies.add(at - request.at)
    },
  }
  const cluster = new Cluster(fleet, scaler, isDirect, listener)
  for (let now = 0; now < end; now++) {
    cluster.tick(now)
    for (; next < load.at.length && (load.at[next] ?? end) < now + 1; next++) cluster.route(requestAt(load, next))
    const { replicas } = cluster
    if (now < warmUpSeconds) warmUpScalings = cluster.scalings
    else {
      for (const { variant } of replicas) {
        gpuSeconds += variant.gpus
        costSeconds += variant.cost
      }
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
    listener.finished(request, at, at)
  }
  return {
    score: {
      missedSloShare: missedRequests / scored,
      missedRequests,
      gpuHours: gpuSeconds / 3600,
      cost: costSeconds / 3600,
      scalings: cluster.scalings - warmUpScalings,
      ttftSeconds: ttfts.percentiles,
      latencySeconds: latencies.percentiles,
    },
    timeline: sums.map(({ seconds, requests: count, replicas, ttft, missed, cost }, index) => ({
      at: index * width,
      requestsPerSecond: count / seconds,
      replicas: replicas / seconds,
      meanTtft: ttft / (count || 1),
      missedShare: missed / (count || 1),
      cost,
    })),
  }
}
