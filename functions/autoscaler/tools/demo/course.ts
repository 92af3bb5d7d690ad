import type { Frame } from './frame.ts'
import { type Scenario, THRESHOLDS } from './scenario.ts'

/** The count is scraped up to a cycle late, so a rise of two includes one cycle that ended after a given frame. */
const CYCLES_TO_CONFIRM = 2

/** Whether the fleet has room for the peak, and the autoscaler leaves it as it is. */
export function hasCaughtUp(frames: readonly Frame[], scenario: Pick<Scenario, 'variants' | 'peakLoad'>): boolean {
  const { variants, peakLoad } = scenario
  const last = frames.at(-1)
  const capacity = variants.reduce((sum, { capacity }, index) => sum + capacity * (last?.rows[index]?.ready ?? 0), 0)
  const highestUsage = THRESHOLDS.kvCacheThreshold - THRESHOLDS.kvSpareTrigger
  return last?.load === peakLoad && peakLoad <= capacity * highestUsage && isSteady(frames)
}

/** Whether every variant is at its minimum, and the autoscaler leaves it there. */
export function isAtRest(frames: readonly Frame[], { variants }: Pick<Scenario, 'variants'>): boolean {
  return variants.every(({ min }, index) => frames.at(-1)?.rows[index]?.ready === min) && isSteady(frames)
}

/** Whether the autoscaler has seen the present load and fleet, and asked for no change. */
function isSteady(frames: readonly Frame[]): boolean {
  const state = ({ load, rows }: Frame): string => [load, ...rows.map(({ ready }) => ready)].join()
  const last = frames.at(-1)
  const disturbedAt = frames.findLastIndex((frame) => !isSettled(frame) || (last && state(frame) !== state(last)))
  const counts = frames.slice(disturbedAt + 1).flatMap(({ cycles }) => cycles ?? [])
  return Math.max(...counts) - Math.min(...counts) >= CYCLES_TO_CONFIRM
}

/** The autoscaler decides nothing until its last decision has taken effect, and shows in the samples. */
function isSettled({ rows, sampledPods }: Frame): boolean {
  const pods = rows.reduce((sum, { ready }) => sum + ready, 0)
  return sampledPods === pods && rows.every(({ ready, replicas, desired }) => ready === replicas && ready === desired)
}
