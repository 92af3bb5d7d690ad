import type { InputOf, ObjectOf } from 'ebbtide'
import type { Pod } from 'ebbtide/kinds'
import type { Sandbox } from 'ebbtide/testing'
import type { PodSpec } from 'ebbtide/types/core/v1'
import type { ModelAutoscaler } from '../../api/model-autoscaler.ts'
import type { Frame } from './frame.ts'

export const NAMESPACE = 'llm'
export const MODEL_NAME = 'llama'

/** The production defaults, shortened from minutes to seconds. */
export const SETTINGS = { GLOBAL_OPT_INTERVAL: '2s', SATURATION_WINDOW: '4s', NODE_PROVISIONING_TIME: '2s' }
export const SCALE_DOWN_DELAY = '6s'

/** What a server has a limited amount of: KV cache, or slots for requests. It names a JSON field. */
export type UsageName = 'kv' | 'slots'

export interface Outcome {
  readonly summary: string
  /** What was promised and did not happen. */
  readonly missed: readonly string[]
  /** The summary, for programs. */
  readonly facts: object
}

/** One part of the story. It lasts until the fleet has answered it, so that a slow machine sees the same course. */
export interface Act {
  readonly name: string
  readonly heading: string
  begin?(sandbox: Sandbox): Promise<void> | void
  /** @param seconds Since it began. */
  loadAt(seconds: number): number
  /** @param frames Its own. */
  isOver(frames: readonly Frame[]): boolean
}

export type Expose = (port: number) => Promise<unknown>

/** All that differs between kinds of server. */
export interface Scenario {
  /** The first variant starts with one replica, and the others with none. */
  readonly spec: InputOf<typeof ModelAutoscaler>['spec']
  /** Says what the servers are and what the load counts, above the table. */
  readonly introduction: string
  /** A gauge of each server, and its value when the server is full. */
  readonly usage: { readonly name: UsageName; readonly metric: string; readonly full: number }
  readonly queueMetric: string
  readonly acts: readonly Act[]
  setLoad(load: number): void
  /** Prepares what the variant's Pods need, and describes them. */
  podSpec(sandbox: Sandbox, variant: string): Promise<PodSpec>
  /** Runs the Pod's server until `stopped`, and resolves when it is ready. `expose` has its port on 127.0.0.1 scraped. */
  runPod(sandbox: Sandbox, pod: ObjectOf<typeof Pod>, stopped: AbortSignal, expose: Expose): Promise<void>
  /** Why the demo cannot go on, if a server has failed. */
  failure?(): string | undefined
  conclude(frames: readonly Frame[]): Promise<Outcome>
}
