import { byteOrder, groupBy } from 'ebbtide'
import { targetAddress } from './owners.ts'
import { type FlowValue, type LastValue, METRICS } from './queries.ts'
import type { Reading } from './readings.ts'
import { explainSilence } from './silence.ts'
import type { Variant } from './variant.ts'

/** One replica's load in one cycle. What is not known is 0. */
export interface Sample {
  readonly kv: number
  readonly queue: number
  readonly kvTokens: number
  readonly usedTokens: number
  readonly avgIn: number
  readonly avgOut: number
  readonly hitRate: number
  /** In seconds, as is `itl`. */
  readonly ttft: number
  readonly itl: number
  /** Requests a second. */
  readonly arrival: number
  /** Absent unless every part of it is known. */
  readonly flow?: Flow | undefined
}

/**
 * Over the window: requests finished a second (`served`), the rise a second of those running or waiting (`growth`),
 * and two means. `waiting` is the latest queue length.
 */
export type Flow = Readonly<Record<FlowValue, number> & Partial<Record<LastValue, number>>>

export interface Evidence {
  /** In the order of their pods' names. */
  readonly samples: readonly Sample[]
  /** What is wrong with the data, if anything. A variant with a gap may grow but not shrink. */
  readonly gap: string | undefined
}

/** Gives each variant the samples of its own pods that serve its own model. */
export function gatherEvidence(
  readings: readonly Reading[],
  workloads: ReadonlyMap<string, string>,
): (variant: Variant) => Evidence {
  const byWorkload = groupBy(readings, ({ namespace, pod }) => workloads.get(`${namespace}/${pod}`))
  const whySilent = explainSilence(readings)
  return (variant) => {
    const ofPods = byWorkload.get(targetAddress(variant)) ?? []
    const own = ofPods.filter(({ modelID }) => modelID === variant.modelID).sort((a, b) => byteOrder(a.pod, b.pod))
    if (own.length === 0) return { samples: [], gap: whySilent(variant, ofPods) }
    return { samples: own.filter(isUsable).map(sampleOf), gap: gapIn(variant, own) }
  }
}

export function isLoad(value: number): boolean {
  return Number.isFinite(value) && value >= 0
}

/** Reading NaN as 0 would take a broken exporter for an idle server. */
function isUsable({ kv = 0, queue = 0 }: Reading): boolean {
  return isLoad(kv) && isLoad(queue)
}

/** For the means, NaN is ordinary: it is 0 over 0, from a replica that finished no request. */
export function orZero(value: number | undefined): number {
  return value !== undefined && isLoad(value) ? value : 0
}

function flowOf({
  served = Number.NaN,
  growth = Number.NaN,
  meanKv = Number.NaN,
  meanRunning = Number.NaN,
  waiting = Number.NaN,
  lastArrivals,
  lastInterval,
}: Reading): Flow | undefined {
  const isKnown = [served, Math.abs(growth), meanKv, meanRunning, waiting].every(isLoad)
  // A counter that was reset, or requests that were cancelled, give a negative count.
  const ifKnown = (value = Number.NaN): number | undefined => (isLoad(value) ? value : undefined)
  const last = { lastArrivals: ifKnown(lastArrivals), lastInterval: ifKnown(lastInterval) }
  return isKnown ? { served, growth, meanKv, meanRunning, waiting, ...last } : undefined
}

function sampleOf(reading: Reading): Sample {
  const { kv = 0, queue = 0, kvTokens = 0, avgIn, avgOut, hitRate, ttft, itl, arrival } = reading
  return {
    kv,
    queue: Math.trunc(queue),
    kvTokens,
    usedTokens: Math.min(Math.round(kv * kvTokens), kvTokens),
    avgIn: orZero(avgIn),
    avgOut: orZero(avgOut),
    hitRate: orZero(hitRate) <= 1 ? orZero(hitRate) : 0,
    ttft: orZero(ttft),
    itl: orZero(itl),
    arrival: orZero(arrival),
    flow: flowOf(reading),
  }
}

function gapIn({ target }: Variant, own: readonly Reading[]): string | undefined {
  const broken = own.find((reading) => !isUsable(reading))
  if (broken) return `the pod ${broken.pod} reports NaN, an infinite or a negative load`
  const partial = own.find(({ kv, queue }) => kv === undefined || queue === undefined)
  if (partial)
    return `Prometheus has no ${METRICS[partial.kv === undefined ? 'kv' : 'queue'][0]} from the pod ${partial.pod}`
  const ready = target.current - target.pending
  return own.length < ready ? `only ${own.length} of ${ready} ready replicas have metrics` : undefined
}
