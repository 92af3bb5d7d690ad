import type { Latencies, Queueing } from '../../config/queueing.ts'
import type { Sample } from '../../facts/samples.ts'
import { type Analysis, balanceLoads, type Load, sum } from '../capacity.ts'
import { hasLearned, type Moment, type Notes } from '../memory.ts'
import type { Observed } from '../observe.ts'
import { tune } from './filter.ts'
import { type Parameters, sustainableRate } from './model.ts'

const QUEUE_ROOM = 100
const OBSERVED_HEADROOM = 1.5
/** An idle server may keep a few blocks of its cache. */
const IDLE_KV = 0.01
const LONGEST: Latencies = { ttft: 10_000, itl: 500 }

type Member = Pick<Observed, 'variant' | 'samples'>

/** Compares a model's requests a second with those that its replicas can serve within the latency targets. */
export function analyzeQueueing(
  config: Queueing,
  members: readonly Member[],
  { filters }: Notes,
  moment: Moment,
): Analysis {
  for (const { variant, samples } of config.tuningEnabled ? members : []) {
    const stored = filters.get(variant.id)
    if (stored && hasLearned(stored, moment)) continue
    const tuned = tune(stored, samples, variant.target.engine.maxSequences)
    if (tuned) filters.set(variant.id, { at: moment.now, ...tuned })
  }
  const known = members.flatMap(({ variant }) => filters.get(variant.id) ?? []).map(({ x }) => x)
  const all = members.flatMap(({ samples }) => samples)
  const targets = config.targets ?? inferredTargets(known, all, config.sloMultiplier) ?? observedTargets(all)
  if (!targets) {
    throw new Error('there are no latency targets: the model has had no traffic to infer them from, and none are set')
  }
  const loads = members.map(({ variant, samples }): Load => {
    const { role, current, pending, engine } = variant.target
    const parameters = filters.get(variant.id)?.x
    const shape = { ...lengthsOf(samples), maxBatch: engine.maxSequences, maxQueue: QUEUE_ROOM }
    const capacity = (parameters && sustainableRate({ parameters, ...shape }, targets)) ?? 0
    const demand = capacity > 0 ? sum(samples, ({ arrival }) => arrival) : 0
    return { name: variant.name, role, current, pending, capacity, demand }
  })
  return balanceLoads(loads, { up: 1, down: 1, queued: () => 0 })
}

/** A replica that is at work without these figures would pass for an idle one, or a faster one. */
export function gapInRates(members: readonly Member[]): string | undefined {
  for (const { variant, samples } of members) {
    if (samples.some(({ arrival, kv, queue }) => arrival === 0 && (kv > IDLE_KV || queue > 0)))
      return `a replica of ${variant.name} is at work, but the endpoint picker reports no requests to it`
    if (samples.some(({ arrival, avgIn, avgOut }) => arrival > 0 && (avgIn === 0 || avgOut === 0)))
      return `a replica of ${variant.name} gets requests, but reports no token counts`
  }
  return undefined
}

function byArrival(samples: readonly Sample[], field: Exclude<keyof Sample, 'flow'>): number {
  const total = sum(samples, ({ arrival }) => arrival)
  return total > 0 ? sum(samples, (sample) => sample.arrival * sample[field]) / total : 0
}

function lengthsOf(samples: readonly Sample[]): Pick<Sample, 'avgIn' | 'avgOut'> {
  return { avgIn: byArrival(samples, 'avgIn'), avgOut: byArrival(samples, 'avgOut') }
}

function inferredTargets(
  known: readonly Parameters[],
  samples: readonly Sample[],
  multiplier: number,
): Latencies | undefined {
  if (known.length === 0) return undefined
  const { avgIn, avgOut } = lengthsOf(samples)
  return {
    ttft: Math.max(...known.map(([alpha, beta, gamma]) => multiplier * alpha + (beta + gamma) * avgIn)),
    itl: Math.max(
      ...known.map(([alpha, beta, gamma]) => multiplier * alpha + beta + gamma * (avgIn + (avgOut + 1) / 2)),
    ),
  }
}

function observedTargets(samples: readonly Sample[]): Latencies | undefined {
  const targetFor = (latency: keyof Latencies): number =>
    Math.min(OBSERVED_HEADROOM * byArrival(samples, latency) * 1000, LONGEST[latency])
  const targets = { ttft: targetFor('ttft'), itl: targetFor('itl') }
  return targets.ttft > 0 && targets.itl > 0 ? targets : undefined
}
