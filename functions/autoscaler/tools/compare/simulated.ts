import { type Model, millisecondsIn, variantStatusIn } from '../../api/model-autoscaler.ts'
import { fleetOf } from '../simulate/fleet.ts'
import type { Rebuilding } from '../simulate/history/read.ts'
import type { Scaler } from '../simulate/policies.ts'
import { replay } from '../simulate/replay.ts'
import type { Course, Courses } from './courses.ts'

export interface Simulated {
  readonly attainment: number
  /** A time in milliseconds, and the share that missed of the requests that arrived from then on. */
  readonly misses: readonly (readonly [atMs: number, share: number])[]
}

export const USUAL_START_MS = 120_000
const MOST_REPLICAS = 10_000

export function startupOf(model: Model, name: string): number | undefined {
  const given = model.spec.variants.find((each) => each.name === name)?.startupTime
  return millisecondsIn(variantStatusIn(model, name)?.startupTime ?? given)
}

/** The count in each step, with the last known one through a hole, and the first before it is known. */
function filled(steps: Iterable<number> = []): number[] {
  const all = [...steps]
  let last = all.find(Number.isFinite) ?? 0
  return all.map((count) => {
    last = Number.isFinite(count) ? count : last
    return last
  })
}

/**
 * Replays the rebuilt requests on simulated replicas that follow a recorded course.
 * @param names The variants that answer requests. One that has never served is given the speeds of one that has.
 */
export function simulateCourse(
  model: Model,
  names: readonly string[],
  course: Course,
  { grid }: Courses,
  { load, fitted, startMs }: Rebuilding,
): Simulated {
  const stepAt = (seconds: number): number =>
    Math.min(grid.count - 1, Math.max(0, Math.floor((startMs + 1000 * seconds - grid.fromMs) / grid.stepMs)))
  const followers = names.flatMap((name) => {
    const fit = fitted?.fits.find(({ variant }) => variant.name === name) ?? fitted?.fits[0]
    if (!fit) return []
    // Each engine of a Pod is simulated as a replica.
    const counts = filled(course.get(name)).map((count) => Math.min(MOST_REPLICAS, count * fit.engines))
    const loadTime = `${startupOf(model, name) ?? USUAL_START_MS}ms`
    const bounds = { minReplicas: 0, maxReplicas: MOST_REPLICAS, replicas: counts[stepAt(0)] ?? 0 }
    return { counts, variant: { ...fit.variant, ...bounds, name, loadTime } }
  })
  const fleet = fleetOf({ variants: followers.map(({ variant }) => variant), evaluationInterval: '1s' })
  const follow: Scaler = (workloads, now) => {
    for (const [index, workload] of workloads.entries()) workload.decided = followers[index]?.counts[stepAt(now)] ?? 0
    return undefined
  }
  const { timeToFirstToken, timeBetweenTokens } = model.spec.objective
  const [firstMs = 0, betweenMs] = [timeToFirstToken, timeBetweenTokens].map(millisecondsIn)
  const goal = { ttftGoalSeconds: firstMs / 1000, itlGoalSeconds: betweenMs && betweenMs / 1000 }
  const { score, timeline } = replay({ ...goal, load, fleet }, follow, true)
  return {
    attainment: 1 - score.missedSloShare,
    misses: timeline.map(({ at, missedShare }) => [startMs + 1000 * at, missedShare]),
  }
}
