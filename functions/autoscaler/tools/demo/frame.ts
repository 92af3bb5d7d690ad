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
  /** For people only. */
  readonly reason: string
}

export interface Observation {
  readonly rows: readonly Row[]
  /** The Pods with a sample in the autoscaler's window, deleted ones included. */
  readonly sampledPods: number
  /** The cycles that the autoscaler has completed. Unknown when a scrape has failed. */
  readonly cycles: number | undefined
}

export interface Frame extends Observation {
  readonly seconds: number
  readonly load: number
}

/** The ready replicas of each variant, once for each time that they changed. */
export function readyHistory(frames: readonly Frame[]): number[][] {
  return frames
    .map(({ rows }) => rows.map(({ ready }) => ready))
    .filter((counts, index, all) => counts.join() !== all[index - 1]?.join())
}
