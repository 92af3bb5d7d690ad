import { type Buckets, merge, quantileOf } from '../../../model/histogram.ts'
import { sum } from '../../../model/sum.ts'
import type { Experiment } from '../experiment.ts'
import { type Point, pointOf, type Rule, recentValues, replayRule } from './rival.ts'

/* llm-d's latency-driven recipe for KEDA, on measured latencies. */

/** The published thresholds are multiplied by each of these, as the recipe says to tune them. */
export const THRESHOLD_FACTORS = [0.1, 0.15, 0.22, 0.33, 0.5, 0.7, 1, 1.3, 1.7]

const [UP_ABOVE, DOWN_BELOW] = [0.55, 0.4]
const HIGHEST_SIGNAL = 2

function recipe({ fleet, ttftGoalSeconds, itlGoalSeconds }: Experiment, upAbove: number, downBelow: number): Rule {
  const [signals, forGrowth, forShrinking] = [recentValues(45), recentValues(30), recentValues(180)]
  const [lastMinute, lastTwoMinutes] = [recentValues(60), recentValues(120)]
  return ({ now, spec, ready }) => {
    const histograms = ready.map((replica) => replica.histograms(now, fleet.scrapeInterval))
    const shareOf = (all: (Buckets | undefined)[], goal = Number.POSITIVE_INFINITY): number =>
      quantileOf(merge(all.filter((each) => each !== undefined))[0] ?? [], 0.9) / goal
    const worse = Math.max(
      shareOf(
        histograms.map((each) => each.ttftBuckets),
        ttftGoalSeconds,
      ),
      shareOf(
        histograms.map((each) => each.itlBuckets),
        itlGoalSeconds,
      ),
    )
    const recent = signals(now, Math.min(HIGHEST_SIGNAL, worse))
    const signal = sum(recent, (value) => value) / recent.length
    const added = Math.max(0, Math.ceil((signal * ready.length) / upAbove - spec))
    const removed = Math.max(0, Math.floor(spec * (1 - signal / downBelow)))
    const asked = spec + added - removed
    const wanted = Math.abs(asked - spec) <= fleet.hpaTolerance * spec ? spec : asked
    const stabilized = Math.min(
      Math.max(spec, Math.min(...forGrowth(now, wanted))),
      Math.max(...forShrinking(now, wanted)),
    )
    const [fewest, most] = [Math.min(...lastMinute(now, spec)), Math.max(...lastTwoMinutes(now, spec))]
    return stabilized > spec
      ? Math.max(spec, Math.min(stabilized, Math.max(2 * fewest, fewest + 4)))
      : Math.min(spec, Math.max(stabilized, most - 1))
  }
}

export function replayLlmD(experiment: Experiment, factor: number): Point {
  const [upAbove, downBelow] = [
    Number((UP_ABOVE * factor).toPrecision(3)),
    Number((DOWN_BELOW * factor).toPrecision(3)),
  ]
  return pointOf(replayRule(experiment, recipe(experiment, upAbove, downBelow)), { upAbove, downBelow })
}
