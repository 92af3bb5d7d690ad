import { byteOrder, groupBy } from 'ebbtide'
import type { Buckets } from '../model/histogram.ts'
import { type Reason, reasons } from '../model/reason.ts'
import { type Flow, isLoad, type ObservedVariant, orZero, type Reading, type Sample } from '../model/sample.ts'
import { type ServedVariant, seriesFor } from '../model/server.ts'
import { targetAddress } from '../model/variant.ts'
import { fillIn, joinGroup, limitsSeen } from './fill-in.ts'
import { explainSilence } from './silence.ts'

/** The workload of each Pod, by `namespace/pod`. */
export interface Owners {
  /** One Pod for each replica. In a LeaderWorkerSet's group that is the leader. */
  readonly workloads: ReadonlyMap<string, string>
  /** The other Pods of such groups. */
  readonly workers?: ReadonlyMap<string, string> | undefined
  /** The Pods that are not ready. */
  readonly unready?: Pick<ReadonlySet<string>, 'has'> | undefined
}

const because = reasons({
  BrokenSample: ({ pod }: { pod: string }) => `the pod ${pod} reports NaN, an infinite or a negative load`,
  MissingSeries: ({ series, pod }: { series: string; pod: string }) =>
    `Prometheus has no ${series} from the pod ${pod}`,
  AllAsleep: () => 'All its replicas are asleep',
  SilentReplicas: ({ heard, ready }: { heard: number; ready: number }) =>
    `only ${heard} of ${ready} ready replicas have metrics`,
})

/** Gives each variant the samples of its own Pods that serve its own model. */
export function sampler(
  all: readonly Reading[],
  { workloads, workers, unready }: Owners,
): (variant: ServedVariant) => ObservedVariant {
  const byWorkload = groupBy(all, ({ namespace, pod }) => workloads.get(`${namespace}/${pod}`))
  const byGroup = groupBy(
    workers?.size ? all.filter(({ namespace, pod }) => workers.has(`${namespace}/${pod}`)) : [],
    groupOf,
  )
  const whySilent = explainSilence(all)
  return (given) => {
    const { server, modelID } = given
    const ofPods = byWorkload.get(targetAddress(given)) ?? []
    // Azure's Prometheus may return a label's value in any case.
    const spelt = ofPods.some((each) => each.modelID === modelID)
      ? modelID
      : ofPods.find((each) => each.modelID.toLowerCase() === modelID.toLowerCase())?.modelID
    const isOwn = (reading: Reading): boolean =>
      reading.server === server.name && (!server.modelLabel || given.model !== undefined || reading.modelID === spelt)
    // An unready Pod gets no requests, and would look like spare capacity. One that is unready from overload is still
    // demand.
    const isServing = ({ namespace, pod, asleep, queue = 0 }: Reading): boolean =>
      !asleep && (queue > 0 || !unready?.has(`${namespace}/${pod}`))
    const replicas = busiestOfEachPod(ofPods.filter((reading) => isOwn(reading) && isServing(reading)))
      .sort((a, b) => byteOrder(a.pod, b.pod))
      .map((leader) => {
        const others = server.workersHaveEngines ? byGroup.get(`${leader.namespace}/${leader.pod}`) : undefined
        return joinGroup([leader, ...(others?.filter(isOwn) ?? [])])
      })
    if (replicas.length === 0) {
      const isAsleep = given.target.current === 0 && ofPods.some(({ asleep }) => asleep)
      const gap = isAsleep ? because.AllAsleep() : whySilent(given, ofPods.filter(isServing))
      return { variant: given, samples: [], readings: [], gap }
    }
    const limits = limitsSeen(server, replicas)
    const variant = limits === server.limits ? given : { ...given, server: { ...server, limits } }
    const readings = replicas.map((reading) => fillIn(reading, variant.server))
    return { variant, readings, samples: readings.filter(isUsable).map(sampleOf), gap: gapIn(variant, readings) }
  }
}

/** A server that reports under several names has one queue and one cache all the same. */
function busiestOfEachPod(readings: readonly Reading[]): Reading[] {
  const loadOf = ({ kv = 0, queue = 0, served = 0 }: Reading): number => kv + queue + served
  return [...groupBy(readings, ({ pod }) => pod).values()].map((own) =>
    own.reduce((a, b) => (loadOf(b) > loadOf(a) ? b : a)),
  )
}

/** A worker is named after its leader, with its index added. */
function groupOf({ namespace, pod }: Reading): string {
  return `${namespace}/${pod.replace(/-\d+$/, '')}`
}

/** Reading NaN as 0 would take a broken exporter for an idle server. */
function isUsable({ kv = 0, queue = 0 }: Reading): boolean {
  return isLoad(kv) && isLoad(queue)
}

/** A counter that was reset, or requests that were cancelled, give a negative count. */
function ifKnown(value = Number.NaN): number | undefined {
  return isLoad(value) ? value : undefined
}

/** A scrape that drops some buckets leaves a histogram that is still true, unless the last one is among them. */
function ifWhole(buckets: Buckets | undefined): Buckets | undefined {
  const isWhole = buckets?.at(-1)?.[0] === Number.POSITIVE_INFINITY && buckets.length > 1
  return isWhole && buckets.every(([, count]) => isLoad(count)) ? buckets : undefined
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
  const last = { lastArrivals: ifKnown(lastArrivals), lastInterval: ifKnown(lastInterval) }
  return isKnown ? { served, growth, meanKv, meanRunning, waiting, ...last } : undefined
}

function sampleOf(reading: Reading): Sample {
  const { kv = 0, queue = 0, kvTokens = 0, avgIn, avgOut, hitRate, ttft, itl, arrival } = reading
  return {
    kv,
    queue: Math.trunc(queue),
    kvTokens,
    cannotTellCacheSize: reading.cannotTellCacheSize,
    usedTokens: Math.min(Math.round(kv * kvTokens), kvTokens),
    avgIn: orZero(avgIn),
    avgOut: orZero(avgOut),
    hitRate: orZero(hitRate) <= 1 ? orZero(hitRate) : 0,
    ttft: orZero(ttft),
    itl: orZero(itl),
    arrival: orZero(arrival),
    recentIn: ifKnown(reading.recentIn),
    ttftBuckets: ifWhole(reading.ttftBuckets),
    itlBuckets: ifWhole(reading.itlBuckets),
    waiting: ifKnown(reading.waiting),
    served: ifKnown(reading.served),
    growth: Number.isFinite(reading.growth) ? reading.growth : undefined,
    flow: flowOf(reading),
  }
}

function gapIn({ target, server }: ServedVariant, own: readonly Reading[]): Reason | undefined {
  const broken = own.find((reading) => !isUsable(reading))
  if (broken) return because.BrokenSample({ pod: broken.pod })
  const partial = own.find(({ kv, queue }) => kv === undefined || queue === undefined)
  if (partial)
    return because.MissingSeries({
      series: seriesFor(server, partial.kv === undefined ? 'kv' : 'queue'),
      pod: partial.pod,
    })
  const ready = target.current - target.pending
  return own.length < ready ? because.SilentReplicas({ heard: own.length, ready }) : undefined
}
