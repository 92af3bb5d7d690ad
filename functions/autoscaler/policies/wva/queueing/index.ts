import { z } from 'zod'
import type { Latencies, Queueing } from '../../../config/queueing.ts'
import { hasLearned, keptFor, type Section, WEEK_MS } from '../../../model/memory.ts'
import { type Reason, reasons } from '../../../model/reason.ts'
import { IDLE_KV, type ObservedVariant, type Sample } from '../../../model/sample.ts'
import { sum } from '../../../model/sum.ts'
import { type Cycle, type Policy, shown } from '../../policy.ts'
import { balanceLoads, type Load, type Usage } from '../balance.ts'
import { isRefuted, tune } from './filter.ts'
import { type Parameters, sustainableRate } from './model.ts'
import { MOST_FOR_ONE, STANDING_QUEUE, usageByOccupancy, whyUnmodelled } from './occupancy.ts'

const QUEUE_ROOM = 100
const OBSERVED_HEADROOM = 1.5
/** A fitted capacity moves a little in each cycle. Without this margin, a replica would go and soon come back. */
const SHRINK_WHILE_TUNING = 0.85
const TRUSTED_WINDOWS = 2
const LONGEST: Latencies = { ttft: 10_000, itl: 500 }

const parameter = z.number().positive()
const row = z.tuple([z.number(), z.number(), z.number()])
const Filter = z.object({
  at: z.number(),
  x: z.tuple([parameter, parameter, parameter]),
  p: z.tuple([row, row, row]),
  /** For how many more cycles it is kept if the samples refute it. */
  trust: z.number().optional(),
})
type Fit = z.output<typeof Filter>

/** The queueing parameters and their covariance, by variant id. */
const filters: Section<Fit> = { name: 'filters', schema: Filter, carryOver: keptFor(WEEK_MS) }

const because = reasons({
  NoArrivalRate: ({ variant }: { variant: string }) =>
    `a replica of ${variant} is at work, but the endpoint picker reports no requests to it`,
  NoTokenCounts: ({ variant }: { variant: string }) =>
    `a replica of ${variant} gets requests, but reports no token counts`,
})

/** WVA's `queueing-model`: requests a second, against those that replicas can serve within latency targets. */
export const queueing: Policy<Queueing> = {
  name: 'queueing',
  unit: 'requests a second',
  signals: ['avgIn', 'avgOut', 'ttft', 'itl', 'arrival', 'slots'],
  learns: [filters],
  tunings: [1.25, 1.5, 2, 3, 4, 6].map((sloMultiplier) => ({ sloMultiplier })),
  settings: {
    resolve: (config, model) => config.queueing(model),
    show: ({ targets, ...rest }) =>
      shown({ ...rest, ...(targets && { targetTTFT: targets.ttft, targetITL: targets.itl }) }),
  },
  missingFrom: ({ kv, arrival }, server) =>
    kv > IDLE_KV && arrival === 0 && !whyUnmodelled(server) ? ["the endpoint picker's scheduler_attempts_total"] : [],
  assumes: ({ variant }) => [whyUnmodelled(variant.server) ?? []].flat(),

  decide({ members }, settings, cycle) {
    const modelled = members.filter(({ variant }) => !whyUnmodelled(variant.server))
    const usages = modelled.length > 0 ? usagesByModel(settings, modelled, cycle) : undefined
    const loads = members.map((member): Load => {
      const {
        name,
        target: { role, current, pending },
      } = member.variant
      return { name, role, current, pending, ...(usages?.get(member) ?? usageByOccupancy(member)) }
    })
    const down = usages && settings.tuningEnabled ? SHRINK_WHILE_TUNING : 1
    return { analysis: balanceLoads(loads, { up: 1, down, queued: () => 0 }), gap: gapInRates(modelled) }
  },
}

function usagesByModel(
  config: Queueing,
  members: readonly ObservedVariant[],
  cycle: Cycle,
): Map<ObservedVariant, Usage> {
  const estimates = cycle.notes(filters)
  for (const { variant, samples } of config.tuningEnabled ? members : []) {
    const stored = estimates.get(variant.id)
    // A young Pod's rate is spread over time in which it did not exist.
    if (stored && (hasLearned(stored, cycle) || variant.target.isRollingOut)) continue
    // The model describes a steady state, and the latencies of a backlog would fit it to a server that does not exist.
    const steady = samples.filter(({ queue }) => queue < STANDING_QUEUE)
    const refitted = refit(stored, steady, batchOf({ variant, samples }), cycle)
    if (refitted) estimates.set(variant.id, refitted)
  }
  const known = members.flatMap(({ variant }) => estimates.get(variant.id) ?? []).map(({ x }) => x)
  const all = members.flatMap(({ samples }) => samples)
  // Without traffic there is nothing to model, and any capacity shows that the replicas are spare.
  if (all.every(({ arrival, kv, queue }) => arrival === 0 && kv <= IDLE_KV && queue === 0))
    return new Map(members.map((member) => [member, { capacity: 1, demand: 0 }]))
  const targets = config.targets ?? inferredTargets(known, all, config.sloMultiplier) ?? observedTargets(all)
  if (!targets) {
    throw new Error(
      'there are no latency targets: the model has reported no latencies to infer them from, and none are set',
    )
  }
  const usages = members.map((member): [ObservedVariant, Usage] => {
    const { variant, samples } = member
    const parameters = estimates.get(variant.id)?.x
    const shape = { ...lengthsOf(samples), maxBatch: batchOf(member), maxQueue: QUEUE_ROOM }
    const fullRate = fullRateOf(samples)
    const modelled = parameters ? (sustainableRate({ parameters, ...shape }, targets) ?? 0) : (fullRate ?? 0)
    const capacity = Math.min(modelled, fullRate ?? modelled)
    const demand = capacity > 0 ? sum(samples, ({ arrival }) => arrival) : 0
    return [member, { capacity, demand }]
  })
  return new Map(usages)
}

/**
 * After a Prometheus outage, request rates are too low for one window. A fit that was made from them is replaced as soon
 * as it is refuted, and one that has held for a while outlasts them.
 */
function refit(
  stored: Fit | undefined,
  samples: readonly Sample[],
  maxBatch: number,
  { now: at, windowMs, periodMs }: Cycle,
): Fit | undefined {
  const tuned = tune(stored, samples, maxBatch)
  if (!tuned || !stored) return tuned && { at, ...tuned }
  const { trust = 0 } = stored
  if (!isRefuted(stored, samples, maxBatch))
    return { at, ...tuned, trust: Math.min(trust + 1, Math.ceil((TRUSTED_WINDOWS * windowMs) / periodMs)) }
  return trust > 0 ? { ...stored, at, trust: trust - 1 } : { at, ...(tune(undefined, samples, maxBatch) ?? tuned) }
}

/** The requests that run at once: as many as the flags allow, or as the KV cache holds. */
function batchOf({ variant, samples }: Pick<ObservedVariant, 'variant' | 'samples'>): number {
  const { avgIn, avgOut } = lengthsOf(samples)
  const held = samples.flatMap(({ kvTokens }) => (kvTokens > 0 ? Math.ceil(kvTokens / (avgIn + avgOut)) : []))
  return Math.min(variant.server.limits.maxSequences, ...held)
}

/** A replica with a standing queue finishes all that it can, whatever the model makes of it. */
function fullRateOf(samples: readonly Sample[]): number | undefined {
  const rates = samples.flatMap(({ served, waiting = 0 }) => (served && waiting >= STANDING_QUEUE ? served : []))
  // One that has been full for only a part of the window seems far slower than it is.
  const least = sum(samples, ({ arrival }) => arrival) / samples.length / MOST_FOR_ONE
  return rates.length > 0 ? Math.max(least, ...rates) : undefined
}

/** A replica that is at work without these figures would pass for an idle one, or a faster one. */
function gapInRates(members: readonly ObservedVariant[]): Reason | undefined {
  for (const { variant, samples } of members) {
    if (samples.some(({ arrival, kv, queue }) => arrival === 0 && (kv > IDLE_KV || queue > 0)))
      return because.NoArrivalRate({ variant: variant.name })
    if (samples.some(({ arrival, avgIn, avgOut }) => arrival > 0 && (avgIn === 0 || avgOut === 0)))
      return because.NoTokenCounts({ variant: variant.name })
  }
  return undefined
}

function byArrival(samples: readonly Sample[], field: 'avgIn' | 'avgOut' | keyof Latencies): number {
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
