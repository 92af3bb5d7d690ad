import type { ConditionUpdate, Context, Kind, KubeObject } from 'ebbtide'
import { ModelAutoscaler } from '../api/model-autoscaler.ts'
import { VariantAutoscaling } from '../api/variant-autoscaling.ts'
import { SCALER_KINDS, type Scaler } from '../cluster/scalers.ts'
import type { Declaration } from '../model/variant.ts'
import type { ScopeSettings } from '../settings.ts'
import type { DecisionStore, StoreContext } from '../store/decision-store.ts'

/** The kinds that any source reads. */
export const DECLARING_KINDS = [VariantAutoscaling.optional(), ModelAutoscaler.optional(), ...SCALER_KINDS] as const

type SourceContext = Context<(typeof DECLARING_KINDS)[number]>

/** Chooses objects in the bridge, by their metadata. */
export interface Selection {
  readonly labels: Readonly<Record<string, string>>
  readonly annotations?: Readonly<Record<string, { readonly except: readonly string[] }>>
}

export interface Surroundings {
  /** What the sources before this one have declared, which wins. */
  readonly taken: readonly Declaration[]
  readonly scalers: readonly Scaler[]
  readonly now: number
}

/** How one kind of object declares variants, and where their decisions are kept. `index.ts` lists them. */
export interface DeclarationSource<Declaring extends KubeObject = KubeObject> {
  readonly kinds: readonly Kind[]
  /** Takes at least every object of this instance that `list` would. Any other object triggers nothing. */
  readonly select: (settings: ScopeSettings) => Selection
  /** @param scalers Every HPA and ScaledObject, which a run lists once for all its uses. */
  list(
    c: Pick<SourceContext, 'collect'>,
    scalers: Promise<readonly Scaler[]>,
    namespace?: string,
  ): Promise<readonly Declaring[]>
  /** No other source gives way to this one, so those can go on while its list cannot be read. */
  readonly mayBeSkipped?: boolean
  declare(objects: readonly Declaring[], surroundings: Surroundings): Declaration<Declaring>[]
  openStore(c: Pick<SourceContext, 'state'>): Promise<DecisionStore<Declaring>>
  /** Reads the object afresh. */
  isStillDeclared(c: Pick<SourceContext, 'get'>, declaration: Declaration<Declaring>): Promise<boolean>
  /** Absent when the declaring object scales the workload itself. */
  readonly directActuation?: DirectActuation<Declaring>
}

export interface DirectActuation<Declaring extends KubeObject = KubeObject> {
  /** Whether the spec is the very one that was read, and this count, if one is given, is its stored decision. */
  isStored(c: StoreContext, declaration: Declaration<Declaring>, replicas: number | undefined): Promise<boolean>
  /** Shows whether decisions are applied, and why. `undefined` when direct actuation is off. */
  report?(
    c: StoreContext,
    declaration: Declaration<Declaring>,
    state: Omit<ConditionUpdate, 'type'> | undefined,
  ): Promise<void>
}

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration'

/**
 * Drops `managedFields` and the last-applied annotation: each repeats the whole object, and the fleet is held in
 * memory.
 */
export function withoutBookkeeping<T extends KubeObject>(object: T): T {
  const { managedFields: _, ...metadata } = object.metadata
  if (metadata.annotations?.[LAST_APPLIED] === undefined) return { ...object, metadata }
  const { [LAST_APPLIED]: __, ...annotations } = metadata.annotations
  return { ...object, metadata: { ...metadata, annotations } }
}
