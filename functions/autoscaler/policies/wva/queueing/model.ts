import type { Latencies } from '../../../config/queueing.ts'

/* A batching server as a birth-death chain. Times are in milliseconds, and rates are per millisecond. */

/** The time of an iteration: its fixed part, the compute for a token, and the memory access for a token. */
export type Parameters = [alpha: number, beta: number, gamma: number]

export interface Server {
  readonly parameters: Readonly<Parameters>
  readonly avgIn: number
  readonly avgOut: number
  readonly maxBatch: number
  readonly maxQueue: number
}

export interface Performance {
  readonly throughput: number
  /** The wait in the queue and the prefill. */
  readonly untilPrefilled: number
  readonly itl: number
}

const RESCALE_AT = 1e150
const NEGLIGIBLE = 1e-22
const TOLERANCE = 1e-6
const MAX_BISECTIONS = 100

function timingsOf({ parameters: [alpha, beta, gamma], avgIn, avgOut }: Server): {
  prefill(batch: number): number
  serviceRate(batch: number): number
} {
  const context = avgIn + avgOut / 2
  const perRequest = (beta * (avgIn + avgOut)) / (avgOut + 1) + gamma * context
  const iteration = (batch: number): number => alpha + batch * perRequest
  const prefill = (batch: number): number => (avgIn === 0 ? 0 : iteration(batch) + (beta + gamma) * avgIn)
  const decode = (batch: number): number => iteration(batch) + beta + gamma * context
  return { prefill, serviceRate: (batch) => batch / (prefill(batch) + avgOut * decode(batch)) }
}

/** The arrival rates for which the model holds. */
export function rateRange(server: Server): [lowest: number, highest: number] {
  const { serviceRate } = timingsOf(server)
  return [0.001 * serviceRate(1), 0.999 * serviceRate(server.maxBatch)]
}

export function performanceAt(server: Server, rate: number): Performance {
  const { maxBatch, maxQueue, avgOut } = server
  const { prefill, serviceRate } = timingsOf(server)
  const full = maxBatch + maxQueue
  // Each state's weight is its probability times `total`. They overflow unless all are scaled down together.
  let [weight, total, running, waiting] = [1, 1, 0, 0]
  for (let count = 1; count <= full; count++) {
    const batch = Math.min(count, maxBatch)
    weight *= rate / serviceRate(batch)
    total += weight
    running += batch * weight
    waiting += (count - batch) * weight
    if (total > RESCALE_AT) [weight, total, running, waiting] = [weight / total, 1, running / total, waiting / total]
    // The service rate never falls as the batch grows, so weights that have dwindled stay small.
    if (weight < total * NEGLIGIBLE) break
  }
  const throughput = rate * (1 - weight / total)
  const batch = running / total
  return {
    throughput,
    untilPrefilled: waiting / total / throughput + prefill(batch),
    itl: (batch / throughput - prefill(batch)) / avgOut,
  }
}

/** The requests a second that one replica serves within both targets. `undefined` when even an idle one misses them. */
export function sustainableRate(server: Server, targets: Latencies): number | undefined {
  if (server.avgOut < 1) return undefined
  const byTtft = rateMeeting(server, targets.ttft, ({ untilPrefilled, itl }) => untilPrefilled + itl)
  const byItl = rateMeeting(server, targets.itl, ({ itl }) => itl)
  if (byTtft === undefined || byItl === undefined) return undefined
  return 1000 * performanceAt(server, Math.min(byTtft, byItl)).throughput
}

function rateMeeting(server: Server, target: number, latencyOf: (at: Performance) => number): number | undefined {
  let [low, high] = rateRange(server)
  const excessAt = (rate: number): number => latencyOf(performanceAt(server, rate)) / target - 1
  if (!(excessAt(low) <= TOLERANCE)) return undefined
  if (excessAt(high) <= TOLERANCE) return high
  for (let step = 0; step < MAX_BISECTIONS; step++) {
    const middle = (low + high) / 2
    const excess = excessAt(middle)
    if (Math.abs(excess) <= TOLERANCE) return middle
    if (excess < 0) low = middle
    else high = middle
  }
  return low
}
