import type { Context, KubeObject } from 'ebbtide'
import { ModelAutoscaler } from '../api/model-autoscaler.ts'
import { VariantAutoscaling } from '../api/variant-autoscaling.ts'
import type { Figures } from '../model/decision.ts'
import type { Reason } from '../model/reason.ts'
import type { Result } from '../model/result.ts'
import type { Declaration, LastDecision, Variant } from '../model/variant.ts'

/** The kinds that keep decisions in their status. */
export const STORING_KINDS = [VariantAutoscaling, ModelAutoscaler.optional()] as const

export type StoreContext = Pick<
  Context<(typeof STORING_KINDS)[number], { status: typeof STORING_KINDS }>,
  'get' | 'saveStatus' | 'state' | 'enqueue' | 'emit' | 'now' | 'log'
>

/** A write that was refused or failed, and the variant that it was for, if it was for one. */
export interface Failure {
  readonly declaration?: Declaration
  readonly error: unknown
}

/** A scale from zero. */
export interface Start {
  readonly replicas: number
  readonly reason: Reason
  readonly policy: string
  readonly figures?: Figures | undefined
}

export interface SaveResult {
  /** The updates that changed something, each with the messages that were stored before. */
  readonly saved: readonly { readonly update: Result; readonly earlierMessages: readonly (string | undefined)[] }[]
  readonly failures: readonly Failure[]
}

/** Where the decisions for one kind of declaration are kept, as one run has read them. */
export interface DecisionStore<Declaring extends KubeObject = KubeObject> {
  /** Whether users can read a reason in it. If not, the lack of a decision is reported in an Event. */
  readonly showsReasons: boolean
  /** Whether gauges follow a stored decision at once, or only after the run that stored it. */
  readonly publishesAtOnce: boolean
  lastOf(declaration: Declaration<Declaring>): LastDecision
  /**
   * Stores what has changed, unless something newer was stored since it was read, and emits each new count. One
   * failure stops no other write.
   * @param areAll No variant of this store was left out, so what it holds for any other can go.
   */
  save(c: StoreContext, updates: readonly Result<Declaring>[], areAll: boolean): Promise<SaveResult>
  /** Stores and emits the decision for a workload that has just been scaled from zero. */
  saveScaleFromZero(c: StoreContext, declaration: Declaration<Declaring>, variant: Variant, start: Start): Promise<void>
}
