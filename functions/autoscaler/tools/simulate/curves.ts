import type { Experiment } from './experiment.ts'
import type { Run } from './jobs.ts'
import { MISS_PRICES } from './rivals/clairvoyant.ts'
import { fixedFleets, sizesOf } from './rivals/fixed.ts'
import { HPA_SWEEPS } from './rivals/hpa.ts'
import { THRESHOLD_FACTORS } from './rivals/llm-d.ts'
import type { Point } from './rivals/rival.ts'

/** Each by GPU-hours. All but `fixed` leave out a setting if another missed fewer for less. */
export type Curves = Readonly<Record<'fixed' | 'hpa' | 'llmd' | 'clairvoyant', readonly Point[]>>

export interface Rivals {
  /** The share that every variant at its maximum still misses. */
  readonly floor: number
  readonly curves: Curves
}

export async function replayRivals(experiment: Experiment, run: Run): Promise<Rivals> {
  const fleets = fixedFleets(experiment)
  const largest = run('replayFixed', fleets.pop() ?? {})
  const trials = Promise.all(sizesOf(experiment.fleet).map((size) => run('trySize', size)))
  const [floor, hpa, fixed, llmd, clairvoyant] = await Promise.all([
    largest,
    // Queued before the short jobs, so that no core is left alone with one of these at the end.
    largest.then((point) => Promise.all(HPA_SWEEPS.map((sweep) => run('sweepHpa', sweep, point)))),
    Promise.all(fleets.map((counts) => run('replayFixed', counts))),
    largest.then(() => Promise.all(THRESHOLD_FACTORS.map((factor) => run('replayLlmD', factor)))),
    trials.then((all) => Promise.all(MISS_PRICES.map((price) => run('replayClairvoyant', all, price)))),
  ])
  return {
    floor: floor.missedSloShare,
    curves: {
      fixed: [...fixed, floor].sort((a, b) => a.gpuHours - b.gpuHours),
      hpa: frontierOf(hpa.flat()),
      llmd: frontierOf(llmd),
      clairvoyant: frontierOf(clairvoyant),
    },
  }
}

/** The points that no other beats on both GPU-hours and misses. */
export function frontierOf(points: readonly Point[]): Point[] {
  const frontier: Point[] = []
  for (const point of points.toSorted((a, b) => a.gpuHours - b.gpuHours || a.missedSloShare - b.missedSloShare))
    if (point.missedSloShare < (frontier.at(-1)?.missedSloShare ?? Number.POSITIVE_INFINITY)) frontier.push(point)
  return frontier
}

/** The GPU-hours at which a curve misses this share, on a straight line between its points. Infinite if it never does. */
export function hoursToMiss(points: readonly Point[], share: number): number {
  const frontier = frontierOf(points)
  const index = frontier.findIndex(({ missedSloShare }) => missedSloShare <= share)
  const [worse, better] = [frontier[index - 1], frontier[index]]
  if (!worse || !better) return better?.gpuHours ?? Number.POSITIVE_INFINITY
  const part = (worse.missedSloShare - share) / (worse.missedSloShare - better.missedSloShare)
  return worse.gpuHours + part * (better.gpuHours - worse.gpuHours)
}
