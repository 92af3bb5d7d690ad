import type { Frame } from '../frame.ts'
import { broken } from '../promises.ts'

/**
 * Whether the fallback has gone, and the cheap variant is below its peak. It need not be back at one: the policy counts
 * in real minutes, so to it the whole peak was a burst that may come again.
 */
export function hasShrunk(frames: readonly Frame[]): boolean {
  const [cheap, expensive] = frames.at(-1)?.rows ?? []
  return (
    expensive?.replicas === 0 && frames.some(({ rows: [earlier] }) => (earlier?.replicas ?? 0) > (cheap?.replicas ?? 0))
  )
}

/** What is missing from the story that the demo promises. Empty when all of it happened. */
export function judge(frames: readonly Frame[]): string[] {
  const rowsOf = (act: string, index: number): Frame['rows'] =>
    frames.flatMap((frame) => (frame.act === act && frame.rows[index]) || [])
  const [cheap, expensive] = [0, 1]
  const rolling = rowsOf('rollout', cheap).filter(({ isRollingOut }) => isRollingOut)
  const beforeStockOut = ['calm', 'rise', 'rollout'].flatMap((act) => rowsOf(act, expensive))
  return broken([
    [(rowsOf('rise', cheap).at(-1)?.ready ?? 0) > 1, 'the cheap variant did not grow with the load'],
    [
      beforeStockOut.every(({ replicas }) => replicas === 0),
      'the expensive variant started while the cheap one could grow',
    ],
    [rolling.length > 0, 'no rollout was seen'],
    [new Set(rolling.map(({ desired }) => desired)).size <= 1, 'the count changed during the rollout'],
    [
      rowsOf('stock-out', expensive).some(({ ready }) => ready > 0),
      'the expensive variant did not take over in the stock-out',
    ],
    [hasShrunk(frames), 'the model did not shrink, and go back to the cheap variant alone'],
  ])
}
