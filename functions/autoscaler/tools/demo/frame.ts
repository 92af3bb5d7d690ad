import { sum } from '../../model/sum.ts'

/** One variant, as the cluster and Prometheus see it. */
export interface Row {
  readonly variant: string
  readonly cost: number
  /** How full its servers are on average, from 0 to 1. */
  readonly usage: number | undefined
  readonly queue: number | undefined
  readonly ready: number
  /** The Deployment's `spec.replicas`. */
  readonly replicas: number
  readonly desired: number | undefined
  /** What keeps it from the size that the demand calls for, as a code. */
  readonly hold: string | undefined
  readonly isRollingOut: boolean
  /** For people only. */
  readonly reason: string
}

export interface Observation {
  readonly rows: readonly Row[]
  /** As the ModelAutoscaler's status has them. */
  readonly attainment: number | undefined
  readonly costPerHour: number
  /** The cycles that the autoscaler has completed. Unknown when a scrape has failed. */
  readonly cycles: number | undefined
}

export interface Frame extends Observation {
  readonly act: string
  readonly seconds: number
  readonly load: number
}

/** The ready replicas of each variant, once for each time that they changed. */
export function readyHistory(frames: readonly Frame[]): number[][] {
  return frames
    .map(({ rows }) => rows.map(({ ready }) => ready))
    .filter((counts, index, all) => counts.join() !== all[index - 1]?.join())
}

/** The mean over time, and the highest. */
export function costsIn(frames: readonly Frame[]): { meanCostPerHour: number; peakCostPerHour: number } {
  const endOf = (index: number): number => (frames[index + 1] ?? frames[index])?.seconds ?? 0
  const spent = sum(
    [...frames.entries()],
    ([index, { seconds, costPerHour }]) => costPerHour * (endOf(index) - seconds),
  )
  return {
    meanCostPerHour: spent / (frames.at(-1)?.seconds || 1),
    peakCostPerHour: Math.max(...frames.map(({ costPerHour }) => costPerHour)),
  }
}

export function describeCosts({ meanCostPerHour, peakCostPerHour }: ReturnType<typeof costsIn>): string {
  return `Cost: ${meanCostPerHour.toFixed(2)} an hour on average, and ${peakCostPerHour.toFixed(2)} at the peak`
}
