import type { Context, KubeObject } from 'ebbtide'
import type { VariantAutoscaling } from '../api/variant-autoscaling.ts'
import type { Outcome } from '../model/decision.ts'
import type { Reason } from '../model/reason.ts'
import type { Declaration, LastDecision, Resolution, Variant } from '../model/variant.ts'

export type StoreContext = Pick<
  Context<typeof VariantAutoscaling, { status: [typeof VariantAutoscaling] }>,
  'get' | 'saveStatus' | 'state' | 'enqueue' | 'emit' | 'now'
>

/** A cycle's result for one declaration. */
export interface Update<Declaring extends KubeObject = KubeObject> {
  readonly declaration: Declaration<Declaring>
  readonly resolution: Resolution
  /** Absent when the workload was not found. */
  readonly variant: Variant | undefined
  /** Absent too when the variant is scaled to zero. */
  readonly outcome: Outcome | undefined
}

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
}

export interface SaveResult {
  /** The updates that changed something, each with the messages that were stored before. */
  readonly saved: readonly { readonly update: Update; readonly earlierMessages: readonly (string | undefined)[] }[]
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
  save(c: StoreContext, updates: readonly Update<Declaring>[], areAll: boolean): Promise<SaveResult>
  /** Stores and emits the decision for a workload that has just been scaled from zero. */
  saveScaleFromZero(c: StoreContext, declaration: Declaration<Declaring>, variant: Variant, start: Start): Promise<void>
}
