import { UsageError } from 'ebbtide'
import { type Bound, DAY_MS, describeDate, describeSpan, LONGEST_DAYS, type Window } from '../window.ts'
import type { Grid } from './grid.ts'

export interface Range {
  readonly fromMs: number
  readonly toMs: number
}

/** A week by the minute. */
const MOST_STEPS = 10_080
const MOST_PERIODS = 700
const USUAL_PERIOD_MS = 300_000
const FEWEST_PERIODS = 24

const wholeSeconds = (ms: number): number => Math.floor(ms / 1000) * 1000

/** A history has no start to count from, so every duration counts back from now. By default it is the last day. */
export function rangeOf({ from, to }: Window, nowMs: number): Range {
  const timeOf = ({ kind, value }: Bound): number =>
    wholeSeconds(kind === 'date' ? value : kind === 'number' ? value * 1000 : nowMs - value)
  const toMs = Math.min(wholeSeconds(nowMs), to ? timeOf(to) : nowMs)
  const fromMs = from ? timeOf(from) : toMs - DAY_MS
  if (fromMs >= toMs)
    throw new UsageError(
      `--from must be earlier than ${describeDate(toMs)}: in a history, durations count back from now`,
    )
  if (toMs - fromMs > LONGEST_DAYS * DAY_MS)
    throw new UsageError(`--from and --to span ${describeSpan(toMs - fromMs)}: take at most ${LONGEST_DAYS} days`)
  return { fromMs, toMs }
}

/** Short steps for the arrivals, and periods of several steps for means, which need more requests to be steady. */
export function gridsOf({ fromMs, toMs }: Range, scrapeMs: number): { steps: Grid; periods: Grid } {
  const spanMs = toMs - fromMs
  const stepMs = scrapeMs * Math.max(2, Math.ceil(spanMs / MOST_STEPS / scrapeMs))
  const wantedMs = Math.max(Math.min(USUAL_PERIOD_MS, spanMs / FEWEST_PERIODS), spanMs / MOST_PERIODS)
  const periodMs = stepMs * Math.max(2, Math.round(wantedMs / stepMs))
  if (spanMs < periodMs)
    throw new Error(
      `${describeSpan(spanMs)} of history is too short: take ${describeSpan(periodMs)} or more with --from`,
    )
  return {
    steps: { fromMs, stepMs, count: Math.floor(spanMs / stepMs) },
    periods: { fromMs, stepMs: periodMs, count: Math.floor(spanMs / periodMs) },
  }
}
