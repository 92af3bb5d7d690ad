import { hasLearned, subjectOf, type Tick } from '../../../model/memory.ts'
import { type Moments, observe, solve } from '../../../model/regression.ts'
import type { Flow, ObservedVariant, Sample } from '../../../model/sample.ts'
import { sum } from '../../../model/sum.ts'
import type { Throughput } from './learned.ts'
import { k } from './tune.ts'

export interface Busy {
  readonly flow: Flow
  readonly occupancy: number
  readonly work: number
  /** Thousands of prompt tokens a second. */
  readonly prefill: number
  readonly itl: number
}

export function workIn({ recentIn, avgIn, avgOut, hitRate }: Sample): number {
  const prompt = recentIn ?? avgIn
  return prompt * (1 - hitRate) + avgOut * (1 + (prompt + avgOut / 2) / k('ctx', 300)) || 1536
}

export function busyOf({ samples, variant }: ObservedVariant): Busy[] {
  const { maxSequences } = variant.server.limits
  return samples.flatMap((sample) => {
    const { flow, recentIn, avgIn, hitRate, itl } = sample
    if (!flow || flow.served <= 0) return []
    const occupancy = Math.min(1, Math.max(flow.meanKv, flow.meanRunning / maxSequences))
    const prefill = (flow.served * (recentIn ?? avgIn) * (1 - hitRate)) / 1000
    return { flow, occupancy, work: flow.served * workIn(sample), prefill, itl }
  })
}

function fit(moments: Moments, start: readonly number[] | undefined): number[] {
  const unit = (moments[0]?.[0] ?? 1) / (moments[0]?.[3] || 1)
  const weight = k('prior', 0.02)
  const slowing = observe(moments, [1.5 * unit, -unit, 0], 0, { weight })
  return solve(observe(slowing, [0.15 * unit, 0, -0.03 * unit], 0, { weight }), start)
}

export function learnThroughput(known: Throughput | undefined, member: ObservedVariant, isSteady: boolean, tick: Tick): Throughput {
  if (known && hasLearned(known, tick)) return known
  const { now, periodMs } = tick
  const busy = busyOf(member)
  let { moments, speeds } = known ?? {}
  const timed = busy.filter(({ itl }) => itl > 0)
  if ((isSteady || !moments) && timed.length > 0) {
    const mean = (of: (each: Busy) => number): number => sum(timed, of) / timed.length
    const itl = mean((each) => each.itl)
    moments = observe(moments, [1 / itl, mean((each) => each.occupancy) / itl, mean((each) => each.prefill)], 1, {
      weight: isSteady ? 1 : 0.01,
      kept: Math.exp(-periodMs / (k('fitMin', 120) * 60_000)),
    })
    speeds = fit(moments, speeds)
  }
  const [base = 0, slowing = 0, perPrefill = 0] = speeds ?? []
  const ratio = base > 0 ? slowing / base : 1.5
  const prefillingOf = ({ prefill }: Busy): number => Math.min(1, perPrefill * prefill)
  const loadOf = (each: Busy): number => {
    const { occupancy, flow } = each
    if (flow.waiting > flow.meanRunning) return 1
    return prefillingOf(each) + ((1 - prefillingOf(each)) * occupancy * (1 + ratio)) / (1 + ratio * occupancy)
  }
  const { work = 0, replicas = 0, prefilling = 0 } = known ?? {}
  const counted = isSteady || replicas === 0 ? busy : []
  const weight = isSteady ? 1 : 0.01
  const kept = counted.length > 0 ? Math.exp(-periodMs / (k('capMin', 60) * 60_000)) : 1
  return {
    at: now,
    load: sum(busy, loadOf),
    subject: subjectOf(member.variant),
    ...(moments && speeds && { moments, speeds }),
    work: kept * work + weight * sum(counted, (each) => each.work),
    replicas: kept * replicas + weight * sum(counted, loadOf),
    prefilling: kept * prefilling + weight * sum(counted, prefillingOf),
  }
}
