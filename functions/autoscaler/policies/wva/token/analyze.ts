import type { Analysis } from '../../../model/proposal.ts'
import type { ObservedVariant, Sample } from '../../../model/sample.ts'
import type { Limits, ServedVariant } from '../../../model/server.ts'
import { sum } from '../../../model/sum.ts'
import { balanceLoads, type Load, type Usage } from '../balance.ts'
import type { TokenLearning } from './learning.ts'
import type { TokenSettings } from './settings.ts'

/** The requests that wait in the endpoint picker. */
export interface SchedulerQueue {
  readonly requests: number
  readonly bytes: number
}

type Lengths = Pick<Sample, 'avgIn' | 'avgOut'>

const BYTES_PER_TOKEN = 4

/** Compares the tokens that a model holds or has waiting with those that its replicas can hold. */
export function analyzeTokens(
  thresholds: TokenSettings,
  members: readonly ObservedVariant[],
  { requests, bytes }: SchedulerQueue,
  learning: TokenLearning,
): Analysis {
  // Learn from every sample first, as the estimates below may depend on any of them.
  const measured = members.map(({ variant, samples }) => ({
    variant,
    usages: samples.flatMap((sample) => usageOf(sample, variant, thresholds, learning) ?? []),
  }))
  const serving = members.flatMap(({ samples }) => samples).filter(({ avgIn, avgOut }) => avgIn > 0 || avgOut > 0)
  const mean = (field: 'avgIn' | 'avgOut' | 'hitRate'): number =>
    sum(serving, (sample) => sample[field]) / (serving.length || 1)
  const lengths = { avgIn: mean('avgIn'), avgOut: mean('avgOut') }
  const loads = measured.map(({ variant, usages }): Load => {
    const { role, current, pending } = variant.target
    const capacity = median(usages.map((usage) => usage.capacity)) ?? estimate(variant, lengths, thresholds, learning)
    return { name: variant.name, role, current, pending, capacity, demand: sum(usages, ({ demand }) => demand) }
  })
  const queuedIn = Math.max(bytes / BYTES_PER_TOKEN, requests * lengths.avgIn) * (1 - mean('hitRate'))
  const queuedOut = requests * lengths.avgOut
  return balanceLoads(loads, {
    up: thresholds.scaleUpThreshold,
    down: thresholds.scaleDownBoundary,
    queued: (role) => (role === 'prefill' ? queuedIn : queuedIn + queuedOut),
  })
}

/** A replica is full when its memory is, or when it can batch no more, whichever comes first. */
function usageOf(
  sample: Sample,
  variant: ServedVariant,
  { kvCacheThreshold, queueLengthThreshold }: TokenSettings,
  learning: TokenLearning,
): Usage | undefined {
  const { kv, queue, kvTokens, usedTokens, avgIn, avgOut } = sample
  const { limits } = variant.server
  const waiting = queue * Math.trunc(avgIn)
  if (kvTokens === 0) {
    const capacity = Math.trunc((learning.capacityOf(variant) || limits.maxBatchedTokens) * kvCacheThreshold)
    return capacity === 0 ? undefined : { capacity, demand: Math.trunc(kv * capacity) + waiting }
  }
  const byMemory = Math.trunc(kvTokens * kvCacheThreshold)
  const isQueueing = queue >= Math.trunc(queueLengthThreshold) && usedTokens > 0
  if (isQueueing) learning.noteSaturation(variant, avgOut, usedTokens)
  const byCompute = isQueueing
    ? usedTokens
    : (learning.saturatesAt(variant, avgOut) ?? (batchTokens(limits, sample) || byMemory))
  const capacity = Math.min(byMemory, byCompute)
  learning.noteCapacity(variant, capacity)
  return { capacity, demand: usedTokens + waiting }
}

/** The tokens that a full batch of such requests holds. */
function batchTokens({ maxBatchedTokens, maxSequences }: Limits, { avgIn, avgOut }: Lengths): number {
  if (avgOut <= 0) return 0
  return Math.trunc(Math.min((maxBatchedTokens * avgOut) / (avgIn + avgOut), maxSequences) * (avgIn + avgOut / 2))
}

/** The capacity of a variant that has no samples. */
function estimate(
  variant: ServedVariant,
  lengths: Lengths,
  { kvCacheThreshold }: TokenSettings,
  learning: TokenLearning,
): number {
  const { limits } = variant.server
  const learned = learning.capacityOf(variant)
  if (learned > 0) return learned
  const derived = batchTokens(limits, lengths)
  if (derived <= 0) return limits.maxBatchedTokens
  const caps = [Math.trunc(limits.kvTokens * kvCacheThreshold), learning.twinOf(variant)]
  return Math.min(derived, ...caps.filter((cap) => cap > 0))
}

function median(values: readonly number[]): number | undefined {
  const sorted = values.toSorted((a, b) => a - b)
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]]
  return low === undefined || high === undefined ? undefined : Math.trunc((low + high) / 2)
}
