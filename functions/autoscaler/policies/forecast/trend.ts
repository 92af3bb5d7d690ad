import { sum } from '../../model/sum.ts'

export type Point = readonly [at: number, rate: number, ...rest: number[]]

export const TREND_MS = 5 * 60_000
const FEWEST_POINTS = 4
/** Only the part of a slope beyond this many standard errors is believed, so noise and single steps add little. */
const DOUBT = 2
/** The last point is noise while it lies within both this many deviations of the line and this share of itself. */
const NOISE_DEVIATIONS = 3
const MOST_NOISE = 0.25
/** A line is not followed further than this multiple of the present rate. */
const FURTHEST = 1.5

/** The arrival rate to expect `aheadMs` after the last point. A fall is never extrapolated. */
export function expectedRate(points: readonly Point[], aheadMs: number): number {
  const [now = 0, latest = 0] = points.at(-1) ?? []
  const recent = points.filter(([at]) => now - at <= TREND_MS)
  if (recent.length < FEWEST_POINTS) return latest
  const meanAge = sum(recent, ([at]) => now - at) / recent.length
  const meanRate = sum(recent, ([, rate]) => rate) / recent.length
  const offset = (at: number): number => at - now + meanAge
  const spread = sum(recent, ([at]) => offset(at) ** 2)
  const slope = sum(recent, ([at, rate]) => offset(at) * (rate - meanRate)) / spread
  const variance = sum(recent, ([at, rate]) => (rate - meanRate - slope * offset(at)) ** 2) / (recent.length - 2)
  const doubt = DOUBT * Math.sqrt(variance / spread)
  const rise = Math.max(0, slope - doubt)
  // The less certain the slope is, the closer the estimate of the present rate stays to the plain mean.
  const fitted = meanRate + (Math.abs(slope) > doubt ? slope - doubt ** 2 / slope : 0) * meanAge
  const isNoise = Math.abs(latest - fitted) <= Math.min(NOISE_DEVIATIONS * Math.sqrt(variance), MOST_NOISE * latest)
  const level = isNoise ? fitted : latest
  return Math.min(level + rise * aheadMs, level * FURTHEST)
}
