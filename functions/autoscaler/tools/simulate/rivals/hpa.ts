import { sum } from '../../../model/sum.ts'
import type { Experiment } from '../experiment.ts'
import { requestAt } from '../load.ts'
import { byValue, type Point, pointOf, type Rule, recentValues, replayRule } from './rival.ts'

export interface HpaSweep {
  readonly metric: 'inFlight' | 'kv'
  readonly scaleDownWindowMinutes: number
  /** The metric is a mean over this time, as a query can make it. */
  readonly averagedSeconds: number
}

export const HPA_SWEEPS: readonly HpaSweep[] = (['inFlight', 'kv'] as const).flatMap((metric) =>
  [5, 15].flatMap((scaleDownWindowMinutes) =>
    [0, 60].map((averagedSeconds) => ({ metric, scaleDownWindowMinutes, averagedSeconds })),
  ),
)

const MOST_TARGETS = 20
/** A sweep ends once it uses this share of the largest fleet's GPU-hours. */
const NEARLY_ALL = 0.9
/** Each target aims at this many times the GPU-hours of the last. */
const HOURS_STEP = 1.15
const [SMALLEST_STEP, LARGEST_STEP] = [1.15, 2]

/** An HPA with an `AverageValue` target, and Kubernetes' default limits on growth. */
function hpaRule(
  { fleet }: Experiment,
  { metric, scaleDownWindowMinutes, averagedSeconds }: HpaSweep,
  target: number,
): Rule {
  const [measured, recommended] = [recentValues(averagedSeconds), recentValues(60 * scaleDownWindowMinutes)]
  return ({ now, spec, ready }) => {
    const total = sum(ready, ({ lastScrape: last }) =>
      !last ? 0 : metric === 'kv' ? last.kv : last.running + last.waiting,
    )
    const values = measured(now, total)
    const needed = sum(values, (value) => value) / values.length / target
    const wanted = Math.abs(needed - spec) <= fleet.hpaTolerance * spec ? spec : Math.ceil(needed)
    const held = Math.max(...recommended(now, wanted))
    return wanted > spec ? Math.min(wanted, Math.max(2 * spec, spec + 4)) : Math.min(spec, held)
  }
}

/** The requests that fill a replica, by the mean length of those in flight. */
function fullBatchOf(experiment: Experiment): number {
  const { load } = experiment
  const { kvTokens = 1, maxSequences = 1 } = byValue(experiment)[0] ?? {}
  let [tokens, steps] = [0, 0]
  for (let index = 0; index < load.at.length; index++) {
    const { prompt, output } = requestAt(load, index)
    tokens += (prompt + output / 2) * (output + 1)
    steps += output + 1
  }
  return Math.min(maxSequences, kvTokens / (tokens / steps))
}

/** Lowers the target from that of full replicas, until it misses no more than the largest fleet or costs nearly as much. */
export function sweepHpa(experiment: Experiment, sweep: HpaSweep, floor: Point): Point[] {
  const points: Point[] = []
  let [target, step] = [sweep.metric === 'kv' ? 0.9 : 1.2 * fullBatchOf(experiment), 1.3]
  while (points.length < MOST_TARGETS) {
    target = Number(target.toPrecision(3))
    const point = pointOf(replayRule(experiment, hpaRule(experiment, sweep, target)), { ...sweep, target })
    const growth = Math.log(point.gpuHours / (points.at(-1)?.gpuHours ?? point.gpuHours / HOURS_STEP))
    points.push(point)
    if (point.missedSloShare <= floor.missedSloShare || point.gpuHours >= NEARLY_ALL * floor.gpuHours) break
    step = Math.min(LARGEST_STEP, Math.max(SMALLEST_STEP, step ** (Math.log(HOURS_STEP) / Math.max(growth, 0.1))))
    target /= step
  }
  return points
}
