import type { ObjectOf } from 'ebbtide'
import type { Pod } from 'ebbtide/kinds'
import type { Sandbox } from 'ebbtide/testing'
import type { PodSpec } from 'kubernetes-types/core/v1.js'
import type { Frame } from './frame.ts'

export const NAMESPACE = 'llm'

/** The production defaults, shortened from minutes to seconds. */
export const SETTINGS = { GLOBAL_OPT_INTERVAL: '2s', SATURATION_WINDOW: '4s' }

/** The autoscaler's defaults. */
export const THRESHOLDS = { kvCacheThreshold: 0.8, queueLengthThreshold: 5, kvSpareTrigger: 0.1, queueSpareTrigger: 3 }

export interface DemoVariant {
  readonly name: string
  readonly cost: number
  readonly min: number
  readonly max: number
  /** Requests that one replica runs at once. */
  readonly capacity: number
}

/** What a server has a limited amount of: KV cache, or slots for requests. It names a column and a JSON field. */
export type UsageName = 'kv' | 'slots'

export interface Outcome {
  readonly summary: string
  /** What was promised and did not happen. */
  readonly missed: readonly string[]
  /** The summary, for programs. */
  readonly facts: object
}

/** All that differs between kinds of server. */
export interface Scenario {
  readonly model: string
  readonly variants: readonly DemoVariant[]
  /** Says what the servers are, above the table. */
  readonly introduction: string
  /** A gauge of each server, and its value when the server is full. */
  readonly usage: { readonly name: UsageName; readonly metric: string; readonly full: number }
  readonly queueMetric: string
  readonly peakLoad: number
  /** Requests in flight at a time. The peak lasts until `fallsAt`, which is unknown until the fleet has caught up. */
  loadAt(seconds: number, fallsAt: number | undefined): number
  setLoad(load: number): void
  /** Prepares what the variant's Pods need, and describes them. */
  podSpec(sandbox: Sandbox, variant: string): Promise<PodSpec>
  /** Runs the Pod's server until `stopped`. Resolves with its port on 127.0.0.1 when it is ready. */
  runPod(sandbox: Sandbox, pod: ObjectOf<typeof Pod>, stopped: AbortSignal): Promise<number>
  /** Why the demo cannot go on, if a server has failed. */
  failure?(): string | undefined
  conclude(frames: readonly Frame[]): Promise<Outcome>
}
