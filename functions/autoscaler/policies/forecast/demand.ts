import { hasLearned, isWatchedSince, type Tick } from '../../model/memory.ts'
import type { Flow } from '../../model/sample.ts'
import { type Arrivals, measureArrivals } from './arrivals.ts'
import type { DemandHistory } from './learned.ts'
import type { ForecastSettings } from './settings.ts'
import { expectedRate, TREND_MS } from './trend.ts'

export interface Load {
  readonly flows: readonly Flow[]
  /** Requests that wait, in replicas and in the endpoint picker. */
  readonly backlog: number
  /** Requests a second that the ready replicas can serve. */
  readonly supply: number
  readonly startupMs: number
  readonly isComplete: boolean
}

/** In requests a second. */
export interface Demand {
  readonly rate: number
  readonly meanRate: number
  readonly expected: number
  /** The capacity to have. */
  readonly demand: number
  /** The most that was wanted within `scaleDownDelay`. */
  readonly recentPeak: number
  readonly mayShrink: boolean
  readonly history: DemandHistory
}

/** A backlog asks for at most this share more. It is gone soon after new replicas start, and they stay for minutes. */
const MOST_FOR_BACKLOG = 0.25

/** What the arrivals alone show, in requests a second. */
export interface Trend extends Arrivals {
  readonly expected: number
  /** How far ahead that is. */
  readonly leadMs: number
  readonly now: number
  readonly earlier: DemandHistory['points']
}

export function followTrend(
  { scaleDownDelay }: ForecastSettings,
  { flows, startupMs }: Pick<Load, 'flows' | 'startupMs'>,
  stored: DemandHistory | undefined,
  tick: Tick,
): Trend {
  const now = stored && hasLearned(stored, tick) ? stored.at : tick.now
  const arrivals = measureArrivals(flows, stored, now, tick.windowMs)
  const earlier = (stored?.points ?? []).filter(([at]) => at < now && now - at <= Math.max(TREND_MS, scaleDownDelay))
  // A line through a jump would read it as a steep rise that goes on.
  const sinceJump = earlier.filter(([at]) => at >= (arrivals.jumpedAt ?? at))
  // A rate is a mean over the window, and so half a window old.
  const leadMs = startupMs + tick.periodMs + tick.windowMs / 2
  return { ...arrivals, expected: expectedRate([...sinceJump, [now, arrivals.rate]], leadMs), leadMs, now, earlier }
}

/** The capacity that one role of a model needs by the time that a replica started now would be ready. */
export function forecastDemand(
  { scaleDownDelay }: ForecastSettings,
  { backlog, supply, startupMs, isComplete }: Load,
  { rate, meanRate, jumpedAt, burstiness, now, earlier }: Trend,
  { expected, lasting }: { readonly expected: number; readonly lasting: number },
  stored: DemandHistory | undefined,
  tick: Tick,
): Demand {
  const isRepeat = stored !== undefined && hasLearned(stored, tick)
  // Headroom drains a backlog too, so only a backlog that it cannot drain within one start-up asks for more.
  // What piles up while replicas load counts now: replicas asked for later would come too late for it.
  const draining =
    backlog / (Math.max(startupMs, tick.periodMs) / 1000) + (backlog > 0 ? Math.max(0, rate - supply) : 0)
  // With no arrivals to take a share of, the backlog is all that there is to size by.
  const demand = Math.max(lasting, expected + Math.min(draining, MOST_FOR_BACKLOG * (expected || draining)))
  // Only time that was watched counts towards the delay: an outage must not pass for a quiet spell.
  const isUnbroken = stored !== undefined && isWatchedSince(stored.at, { ...tick, now }) && isComplete
  const since = isUnbroken ? stored.since : now
  const held = earlier.filter(([at]) => now - at < scaleDownDelay)
  return {
    rate,
    meanRate,
    expected,
    demand,
    recentPeak: Math.max(demand, ...held.map(([, , needed]) => needed)),
    mayShrink: now - since >= scaleDownDelay,
    history: isRepeat ? stored : { at: now, since, jumpedAt, burstiness, points: [...earlier, [now, rate, lasting]] },
  }
}
