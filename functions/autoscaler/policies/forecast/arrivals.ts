import type { Flow } from '../../model/sample.ts'
import { sum } from '../../model/sum.ts'
import type { DemandHistory } from './learned.ts'

export type Arrivals = Pick<DemandHistory, 'jumpedAt' | 'burstiness'> & {
  /** Requests a second now. */
  readonly rate: number
  /** Over the metrics' window. */
  readonly meanRate: number
}

/** A jump exceeds this many standard deviations of the usual scatter, plus a share of the rate that a trend may add. */
const JUMP_DEVIATIONS = 3
const TREND_SHARE = 0.2
/** The weight of each cycle in the burstiness. */
const LEARNING_RATE = 0.1

/**
 * The mean over the window is steady but late, and the last scrape interval is prompt but noisy. The mean is used
 * until the last interval differs from the previous cycle's rate by more than this traffic's usual scatter.
 */
export function measureArrivals(
  flows: readonly Flow[],
  before: DemandHistory | undefined,
  now: number,
  windowMs: number,
): Arrivals {
  const meanOf = ({ served, growth }: Flow): number => served + growth
  const meanRate = Math.max(0, sum(flows, meanOf))
  const { jumpedAt, burstiness = 1, points = [] } = before ?? {}
  // A replica that finished nothing cannot tell its interval, and one that missed a scrape has a longer one.
  const seconds = Math.min(...flows.flatMap(({ lastInterval }) => lastInterval || []))
  if (!Number.isFinite(seconds)) return { rate: meanRate, meanRate, jumpedAt, burstiness }

  const latestOf = (flow: Flow): number =>
    flow.lastArrivals === undefined ? meanOf(flow) : flow.lastArrivals / (flow.lastInterval || seconds)
  // Requests that are cancelled leave without finishing, which can outweigh those that arrive.
  const latest = Math.max(0, sum(flows, latestOf))
  const usual = points.at(-1)?.[1] ?? meanRate
  const poissonVariance = Math.max(1, ((usual + latest) / 2) * seconds) / seconds ** 2
  const scatter = Math.sqrt(poissonVariance * Math.max(1, burstiness))
  const isJump = Math.abs(latest - usual) > JUMP_DEVIATIONS * scatter + TREND_SHARE * usual
  const since = isJump ? now : jumpedAt
  // Capped, so that one real step in the load does not hide the next.
  const surprise = Math.min((latest - usual) ** 2, (JUMP_DEVIATIONS * scatter) ** 2) / poissonVariance
  return {
    // For one window after a jump, the mean still mixes in the load from before it.
    rate: since !== undefined && now - since < windowMs ? latest : meanRate,
    meanRate,
    jumpedAt: since,
    burstiness: burstiness + LEARNING_RATE * (surprise - burstiness),
  }
}
