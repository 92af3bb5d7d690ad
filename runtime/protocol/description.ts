import type { KindRef } from '../kube/kind-ref.ts'
import type { ObjectFilter } from '../kube/object-selector.ts'

/** What the bridge knows of a set: plain JSON, with no function code in it. */
export interface SetDescription {
  readonly name: string
  readonly functions: readonly FunctionDescription[]
  /** What the API server calls: validators, mutators and conversions. */
  readonly admission: readonly AdmissionDescription[]
  readonly handlers: readonly HandlerDescription[]
  readonly metrics: readonly MetricDescription[]
}

/** Which changes to an object trigger the keys that read it. */
export type ChangeFilter = 'always' | 'spec' | 'never'

export interface WatchedKind extends KindRef {
  readonly wake: ChangeFilter
  /** The bridge is not ready while the kind is not installed. */
  readonly isAwaited?: boolean | undefined
  /** Only the objects that pass it count, and those that hold one of `finalizers`. */
  readonly filter?: ObjectFilter | undefined
  readonly finalizers?: readonly string[] | undefined
}

export type Timing = ({ readonly everyMs: number } | { readonly cron: string }) & { readonly timeZone: string }

export interface ScheduleKeys {
  readonly form: 'schedule'
  readonly timing: Timing
  /** How late a missed tick may be made up. Without it, however late. */
  readonly startingDeadlineMs: number | undefined
  readonly resumeOn: readonly WatchedKind[]
}

/** Where a function's keys come from. */
export type KeySource =
  | { readonly form: 'object'; readonly kind: WatchedKind; readonly runsWhenGone: boolean }
  | { readonly form: 'namespace'; readonly kinds: readonly WatchedKind[] }
  | { readonly form: 'single' }
  | ScheduleKeys

export interface FunctionDescription {
  readonly name: string
  readonly keys: KeySource
  readonly reads: readonly WatchedKind[]
  readonly owns: readonly WatchedKind[]
  readonly timeoutMs: number
  readonly minIntervalMs: number
}

export interface AdmissionDescription {
  readonly name: string
  /** Served beside `/NAME`. */
  readonly path?: string | undefined
  /** It writes to the cluster or keeps state. */
  readonly hasEffects: boolean
  /** Only the namespaces that hold an object of this kind are reviewed. */
  readonly onlyBeside?: KindRef | undefined
  /** It takes ConversionReviews, for this kind in any version. */
  readonly converts?: KindRef | undefined
  readonly timeoutMs: number
}

/** A function that takes CloudEvents, and has no keys. */
export interface HandlerDescription {
  readonly name: string
  readonly types: readonly string[]
  readonly timeoutMs: number
}

export interface MetricDescription {
  readonly type: 'gauge' | 'counter'
  readonly name: string
  readonly help: string
  readonly labels: readonly string[]
  readonly held?: boolean
  /** `false` for a gauge that the bridge does not store for the next leader. */
  readonly saved?: boolean
  /** A gauge, and the labels that the two share. */
  readonly goesWith?: { readonly name: string; readonly labels: readonly string[] }
}

export function convertedKinds({ admission }: SetDescription): KindRef[] {
  return admission.flatMap(({ converts }) => converts ?? [])
}

/** The kinds whose objects give a function its keys. */
export function keyKinds(keys: KeySource): readonly WatchedKind[] {
  if (keys.form === 'object') return [keys.kind]
  return keys.form === 'namespace' ? keys.kinds : []
}

/** The kinds of which a function may take only some objects. */
export function selectableKinds(keys: KeySource): readonly WatchedKind[] {
  return keys.form === 'schedule' ? keys.resumeOn : keyKinds(keys)
}

/** The kinds that the bridge must watch for a function. */
export function usedKinds({ keys, owns, reads }: FunctionDescription): WatchedKind[] {
  return [...selectableKinds(keys), ...[...owns, ...reads].filter(({ wake }) => wake !== 'never')]
}

/** Whether a key runs once more after the last of its objects has gone. */
export function runsWhenGone(keys: KeySource): boolean {
  return keys.form === 'object' ? keys.runsWhenGone : keys.form === 'namespace' && keys.kinds.length > 0
}
