import { sum } from '../../../model/sum.ts'
import type { fleetOf } from '../fleet.ts'
import { GPUS, type Gpu } from '../gpus.ts'
import { median } from './choose.ts'
import type { History, Observation, WorkloadHistory } from './gather.ts'
import { meanPerRequest } from './lengths.ts'
import { contextOf, pointsOf } from './points.ts'
import { fitSpeeds, type SpeedFit } from './speeds.ts'

export type FleetFile = Parameters<typeof fleetOf>[0]

export interface VariantFit extends SpeedFit {
  /** As a fleet file has it. A replica is one engine. */
  readonly variant: FleetFile['variants'][number]
  readonly kvToldBy: 'server' | 'use of the cache' | 'assumption'
  /** The built-in GPU that assumptions come from. */
  readonly like: string
  readonly engines: number
}

const MOST_REPLICAS = 10_000
/** With the cache less full than this, a standing queue shows a limit on running requests. */
const ROOMY_CACHE = 0.8

const rounded = (value: number): number => Number(value.toPrecision(3))

function statedSize({ observations, cacheSizes }: WorkloadHistory, engines: number): number | undefined {
  const size = median([...cacheSizes, ...observations.flatMap(({ kvTokens }) => kvTokens || [])])
  return size && size / engines
}

function sizeByUse(observations: readonly Observation[], engines: number): number | undefined {
  const known = observations.filter(({ kvUsage, prompt, output }) => kvUsage && prompt && output)
  const used = sum(known, ({ kvUsage = 0 }) => kvUsage)
  return used > 0 ? sum(known, (each) => (each.running ?? 0) * contextOf(each)) / used / engines : undefined
}

function limitOf(observations: readonly Observation[], engines: number): number | undefined {
  const stated = median(observations.flatMap(({ maxRunning }) => maxRunning || []))
  const peak = observations.reduce((most, { peakRunning = 0 }) => Math.max(most, peakRunning), 0)
  const isHeld = observations.some(
    ({ waiting = 0, running = 0, kvUsage = 0 }) => waiting >= 1 && running >= 0.95 * peak && kvUsage < ROOMY_CACHE,
  )
  const limit = stated ?? (isHeld || peak / engines > GPUS.L4.maxSequences ? peak : undefined)
  return limit ? Math.ceil(limit / engines) : undefined
}

/** The built-in GPU whose empty iteration is nearest to the fastest that were seen. */
function nearestGpu(observations: readonly Observation[], fallback: string): [name: string, gpu: Gpu] {
  const times = observations.flatMap(({ betweenTokens }) => betweenTokens || []).sort((a, b) => a - b)
  const fastest = times[Math.floor(times.length / 10)]
  const distance = ([name, { iterationMs }]: [string, Gpu]): number =>
    fastest ? Math.abs(Math.log((1000 * fastest) / iterationMs)) : Number(name !== fallback)
  return Object.entries<Gpu>(GPUS).reduce((a, b) => (distance(b) < distance(a) ? b : a))
}

/** `fallback` names the GPU to assume where the servers export no times. */
export function fitVariant(
  workload: WorkloadHistory,
  history: History,
  firstStep: number,
  fallback: string,
): VariantFit {
  const { name, server, pods, observations } = workload
  const engines = median(observations.flatMap((each) => each.engines ?? [])) ?? 1
  const stated = statedSize(workload, engines)
  const byUse = sizeByUse(observations, engines)
  const [like, gpu] = nearestGpu(observations, fallback)
  const points = pointsOf(observations, stated, history)
  const { iterationMs, prefillMsPerToken, attentionMsPerToken } = gpu
  const fit = fitSpeeds(points, { iterationMs, prefillMsPerToken, attentionMsPerToken })
  const maxReplicas = Math.min(MOST_REPLICAS, 2 * engines * pods.reduce((a, b) => Math.max(a, b), 0) + 2)
  const replicas = Math.min(maxReplicas, engines * (pods[firstStep] ?? 0))
  const hitRate = Math.min(1, meanPerRequest(observations, 'hitRate') ?? 0)
  const maxSequences = limitOf(observations, engines)
  return {
    ...fit,
    kvToldBy: stated ? 'server' : byUse ? 'use of the cache' : 'assumption',
    like,
    engines,
    variant: {
      name,
      gpu: 'unknown',
      server: server.name,
      minReplicas: Math.min(1, replicas),
      replicas,
      maxReplicas,
      iterationMs: rounded(fit.speeds.iterationMs),
      prefillMsPerToken: rounded(fit.speeds.prefillMsPerToken),
      attentionMsPerToken: rounded(fit.speeds.attentionMsPerToken),
      kvTokens: Math.ceil(stated ?? rounded(byUse ?? gpu.kvTokens)),
      ...(hitRate > 0 && { prefixHitRate: rounded(hitRate) }),
      ...(maxSequences && { maxSequences }),
    },
  }
}
