import { byteOrder, type Context, messageOf } from 'ebbtide'
import { HorizontalPodAutoscaler, Namespace } from 'ebbtide/kinds'
import { ScaledObject } from '../kinds.ts'
import { VariantAutoscaling } from '../variant-autoscaling.ts'
import { Decisions, type StoredDecision, standingIn, storedFor } from './decisions.ts'
import { type Declaration, declaredBy, declaredOn, isAnnotated, isVA, type Scaler } from './declaration.ts'
import { addressOf } from './owners.ts'
import { belongsToInstance, ifForbidden, isExcluded } from './scope.ts'
import { type Resolution, resolveTarget, WORKLOAD_KINDS, type Workload, workloadKindOf } from './target.ts'
import { standingOf, type Variant, variantOf } from './variant.ts'

/* Each kind is listed once for the whole fleet, so a run's requests do not grow with the number of models. */

export const SCALER_KINDS = [HorizontalPodAutoscaler, ScaledObject] as const
export const FLEET_KINDS = [VariantAutoscaling.optional(), ...SCALER_KINDS, ...WORKLOAD_KINDS, Namespace] as const

export type FleetReader = Pick<
  Context<(typeof FLEET_KINDS)[number], Record<never, never>, { readonly instance: string | undefined }>,
  'get' | 'list' | 'listMetadata' | 'settings' | 'watchNamespace' | 'state' | 'log'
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

export async function readFleet(c: FleetReader): Promise<Fleet> {
  const [vas, namespaces, scalers] = await Promise.all([
    c.list(VariantAutoscaling),
    c.watchNamespace ? [] : c.listMetadata(Namespace).catch(ifForbidden([])),
    Promise.all(SCALER_KINDS.map((kind) => c.list(kind).catch(skipping(c, kind.plural)))),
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
  const named = new Set(declarations.map(workloadKindOf))
  const unread = new Set<unknown>()
  const workloads = new Map<string, Workload>()
  const [decisions] = await Promise.all([
    declarations.every(({ object }) => isVA(object))
      ? new Map<string, StoredDecision>()
      : c.state(Decisions).catch(skipping(c, 'the decisions for HPAs and ScaledObjects')),
    ...WORKLOAD_KINDS.filter((kind) => named.has(kind)).map(async (kind) => {
      const listing = c.list(kind, { namespace })
      const list = await (kind.isOptional ? listing.catch(skipping(c, kind.plural)) : listing)
      if (!list) unread.add(kind)
      for (const each of list ?? [])
        workloads.set(addressOf(each.metadata.namespace, kind.kind, each.metadata.name), each)
    }),
  ])
  const members = declarations.flatMap((declaration): Member[] => {
    const { object, ref } = declaration
    const kind = workloadKindOf(declaration)
    const standing = isVA(object) ? standingOf(object) : decisions && standingIn(storedFor(declaration, decisions))
    if (!standing || unread.has(kind)) return []
    const resolution = resolveTarget(
      declaration,
      kind && workloads.get(addressOf(declaration.namespace, kind.kind, ref.name)),
    )
    return [
      { declaration, resolution, variant: resolution.target && variantOf(declaration, resolution.target, standing) },
    ]
  })
  members.sort(
    ({ declaration: a }, { declaration: b }) => byteOrder(a.namespace, b.namespace) || byteOrder(a.name, b.name),
  )
  return { members, namespace, decisions: decisions ?? new Map(), isComplete: members.length === declarations.length }
}
