import { byteOrder, groupBy } from 'ebbtide'
import { type Reason, reasons } from '../model/reason.ts'
import { type Flow, isLoad, type ObservedVariant, orZero, type Reading, type Sample } from '../model/sample.ts'
import { targetAddress, type Variant } from '../model/variant.ts'
import { METRICS } from './queries.ts'
import { explainSilence } from './silence.ts'

type Evidence = Pick<ObservedVariant, 'samples' | 'gap'>

const because = reasons({
  BrokenSample: ({ pod }: { pod: string }) => `the pod ${pod} reports NaN, an infinite or a negative load`,
  MissingSeries: ({ series, pod }: { series: string; pod: string }) =>
    `Prometheus has no ${series} from the pod ${pod}`,
  SilentReplicas: ({ heard, ready }: { heard: number; ready: number }) =>
    `only ${heard} of ${ready} ready replicas have metrics`,
})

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

/** Reading NaN as 0 would take a broken exporter for an idle server. */
function isUsable({ kv = 0, queue = 0 }: Reading): boolean {
  return isLoad(kv) && isLoad(queue)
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

function gapIn({ target }: Variant, own: readonly Reading[]): Reason | undefined {
  const broken = own.find((reading) => !isUsable(reading))
  if (broken) return because.BrokenSample({ pod: broken.pod })
  const partial = own.find(({ kv, queue }) => kv === undefined || queue === undefined)
  if (partial)
    return because.MissingSeries({ series: METRICS[partial.kv === undefined ? 'kv' : 'queue'][0], pod: partial.pod })
  const ready = target.current - target.pending
  return own.length < ready ? because.SilentReplicas({ heard: own.length, ready }) : undefined
}
