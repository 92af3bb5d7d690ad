import type { Frame } from './frame.ts'

/** The count is scraped up to a cycle late. This many cover one window of the metrics, and a cycle that has seen it. */
const CYCLES_TO_CONFIRM = 3

/** Whether the autoscaler has seen the present load and fleet for some cycles, and asked for no change. */
export function isSteady(frames: readonly Frame[], cycles = CYCLES_TO_CONFIRM): boolean {
  const state = ({ load, rows }: Frame): string =>
    [load, ...rows.flatMap(({ ready, desired }) => [ready, desired])].join()
  const last = frames.at(-1)
  const disturbedAt = frames.findLastIndex((frame) => !isSettled(frame) || (last && state(frame) !== state(last)))
  const counts = frames.slice(disturbedAt + 1).flatMap((frame) => frame.cycles ?? [])
  return Math.max(...counts) - Math.min(...counts) >= cycles
}

/** Every replica that can come has come, and no request waits. */
function isSettled({ rows }: Frame): boolean {
  return rows.every(
    ({ ready, replicas, desired, hold, isRollingOut, queue }) =>
      replicas === desired && !isRollingOut && !queue && (ready === replicas || hold === 'Unschedulable'),
  )
}

export function readyIn(frames: readonly Frame[]): number[] {
  return frames.at(-1)?.rows.map(({ ready }) => ready) ?? []
}
