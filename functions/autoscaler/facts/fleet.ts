import { byteOrder, type Context, groupBy, type KubeObject, messageOf } from 'ebbtide'
import { HorizontalPodAutoscaler, Namespace } from 'ebbtide/kinds'
import { ScaledObject } from '../api/kinds.ts'
import { VariantAutoscaling } from '../api/variant-autoscaling.ts'
import { Decisions, type StoredDecision, standingIn, storedFor } from './decisions.ts'
import { type Declaration, declaredBy, declaredOn, isAnnotated, isVA, type Scaler } from './declaration.ts'
import { belongsToInstance, ifForbidden, isExcluded } from './scope.ts'
import { type Resolution, resolveTarget, WORKLOAD_KINDS, type WorkloadKind, workloadKindOf } from './target.ts'
import { standingOf, type Variant, variantOf } from './variant.ts'

/* Each kind is listed once for the whole fleet, so a run's requests do not grow with the number of models. */

export const SCALER_KINDS = [HorizontalPodAutoscaler, ScaledObject] as const
export const FLEET_KINDS = [VariantAutoscaling.optional(), ...SCALER_KINDS, ...WORKLOAD_KINDS, Namespace] as const

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration'

export type FleetReader = Pick<
  Context<(typeof FLEET_KINDS)[number], Record<never, never>, { readonly instance: string | undefined }>,
  'collect' | 'listMetadata' | 'settings' | 'watchNamespace' | 'state' | 'log'
>

export interface Member {
  readonly declaration: Declaration
  readonly resolution: Resolution
  /** Absent when the target was not found. */
  readonly variant: Variant | undefined
}

export interface Fleet {
  /** By namespace and name. */
  readonly members: readonly Member[]
  /** The one namespace that holds them all, if there is one. Later reads are narrowed to it. */
  readonly namespace: string | undefined
  /** Those of the variants that annotations declare. */
  readonly decisions: ReadonlyMap<string, StoredDecision>
  /** False when a read failed, and the variants that depend on it were left out. */
  readonly isComplete: boolean
  /** Every HPA and ScaledObject, annotated or not. Absent unless all could be read. */
  readonly scalers?: readonly Scaler[] | undefined
}

export function onlyNamespace(items: readonly { readonly namespace: string }[]): string | undefined {
  const [first, ...others] = new Set(items.map(({ namespace }) => namespace))
  return others.length === 0 ? first : undefined
}

export function variantsOf({ members }: Pick<Fleet, 'members'>): Variant[] {
  return members.flatMap(({ variant }) => variant ?? [])
}

/** Another project's API may be down, as when its conversion webhook is. That must not stop the other variants. */
function skipping(c: FleetReader, what: string): (error: unknown) => undefined {
  return (error) => void c.log.warn({ error: messageOf(error) }, `could not read ${what}; their variants are skipped`)
}

/** These two records of who wrote what each repeat the whole object, and a fleet is held for a whole cycle. */
function withoutBookkeeping<T extends KubeObject>(object: T): T {
  const { managedFields: _, ...metadata } = object.metadata
  if (metadata.annotations?.[LAST_APPLIED] === undefined) return { ...object, metadata }
  const { [LAST_APPLIED]: __, ...annotations } = metadata.annotations
  return { ...object, metadata: { ...metadata, annotations } }
}

export async function readFleet(c: FleetReader): Promise<Fleet> {
  const [vas, namespaces, scalers] = await Promise.all([
    c.collect(VariantAutoscaling, {}, withoutBookkeeping),
    c.watchNamespace ? [] : c.listMetadata(Namespace).catch(ifForbidden([])),
    Promise.all(SCALER_KINDS.map((kind) => c.collect(kind, {}, withoutBookkeeping).catch(skipping(c, kind.plural)))),
  ])
  const excluded = new Set(namespaces.filter(isExcluded).map(({ name }) => name))
  const annotated = scalers.flatMap((list) => list ?? []).filter(isAnnotated)
  const declarations = [...vas.map(declaredBy), ...declaredOn(annotated, vas).declarations].filter(
    ({ namespace, object: { metadata } }) =>
      !metadata.deletionTimestamp && !excluded.has(namespace) && belongsToInstance(metadata, c.settings.instance),
  )
  const fleet = await readMembers(c, declarations)
  const hasAll = !scalers.includes(undefined)
  return {
    ...fleet,
    isComplete: fleet.isComplete && hasAll,
    scalers: hasAll ? scalers.flatMap((list) => list ?? []) : undefined,
  }
}

/** Finds the target and the last decision of each. */
export async function readMembers(c: FleetReader, declarations: readonly Declaration[]): Promise<Fleet> {
  const namespace = onlyNamespace(declarations)
  const byKind = groupBy(declarations, workloadKindOf)
  const unread = new Set<unknown>()
  const resolutions = new Map<Declaration, Resolution>()
  const [decisions] = await Promise.all([
    declarations.every(({ object }) => isVA(object))
      ? new Map<string, StoredDecision>()
      : c.state(Decisions).catch(skipping(c, 'the decisions for HPAs and ScaledObjects')),
    ...WORKLOAD_KINDS.filter((kind) => byKind.has(kind)).map(async (kind) => {
      const resolving = resolveWhileListing(c, kind, namespace, byKind.get(kind) ?? [])
      const found = await (kind.isOptional ? resolving.catch(skipping(c, kind.plural)) : resolving)
      if (!found) unread.add(kind)
      for (const [declaration, resolution] of found ?? []) resolutions.set(declaration, resolution)
    }),
  ])
  const members = declarations.flatMap((declaration): Member[] => {
    const { object } = declaration
    const standing = isVA(object) ? standingOf(object) : decisions && standingIn(storedFor(declaration, decisions))
    if (!standing || unread.has(workloadKindOf(declaration))) return []
    const resolution = resolutions.get(declaration) ?? resolveTarget(declaration, undefined)
    return [
      { declaration, resolution, variant: resolution.target && variantOf(declaration, resolution.target, standing) },
    ]
  })
  members.sort(
    ({ declaration: a }, { declaration: b }) => byteOrder(a.namespace, b.namespace) || byteOrder(a.name, b.name),
  )
  return { members, namespace, decisions: decisions ?? new Map(), isComplete: members.length === declarations.length }
}

/** For those whose workload exists. No workload outlives its page: they are large, and most may be no one's target. */
async function resolveWhileListing(
  c: FleetReader,
  kind: WorkloadKind,
  namespace: string | undefined,
  declarations: readonly Declaration[],
): Promise<(readonly [Declaration, Resolution])[]> {
  const byTarget = groupBy(declarations, (each) => `${each.namespace}/${each.ref.name}`)
  const found = await c.collect(kind, { namespace }, (workload) =>
    byTarget
      .get(`${workload.metadata.namespace}/${workload.metadata.name}`)
      ?.map((declaration) => [declaration, resolveTarget(declaration, workload)] as const),
  )
  return found.flat()
}
