import { byteOrder, type Context, groupBy, messageOf } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { SCALER_KINDS, type Scaler } from '../cluster/scalers.ts'
import { belongsToInstance, ifForbidden, isExcluded, onlyNamespace } from '../cluster/scope.ts'
import { readTargets, TARGET_KINDS, type TargetReader, workloadKindOf } from '../cluster/targets.ts'
import { resolveTarget } from '../cluster/workloads.ts'
import { type Declaration, type Resolution, type Variant, variantOf } from '../model/variant.ts'
import type { ScopeSettings } from '../settings.ts'
import type { DecisionStore } from '../store/decision-store.ts'
import { SOURCES } from './index.ts'
import { DECLARING_KINDS, type DeclarationSource, withoutBookkeeping } from './source.ts'

/* Each kind is listed once for the whole fleet, so a run's requests do not grow with the number of models. */

export const FLEET_KINDS = [...DECLARING_KINDS, ...TARGET_KINDS, Namespace] as const

type MemberReader = TargetReader & Pick<Context, 'state'>

export type FleetReader = Pick<
  Context<(typeof FLEET_KINDS)[number], Record<never, never>, ScopeSettings>,
  'get' | 'getScale' | 'collect' | 'listMetadata' | 'settings' | 'watchNamespace' | 'state' | 'log' | 'now'
>

export interface Member {
  readonly declaration: Declaration
  readonly source: DeclarationSource
  readonly store: DecisionStore
  readonly resolution: Resolution
  /** Absent when the target was not found. */
  readonly variant: Variant | undefined
}

export interface Fleet {
  /** By namespace and name. */
  readonly members: readonly Member[]
  /** The one namespace that holds them all, if there is one. Later reads are narrowed to it. */
  readonly namespace: string | undefined
  /** False when a read failed, and the variants that depend on it were left out. */
  readonly isComplete: boolean
  /**
   * Every list was read, and none has an object of this instance. One that is refused or in an excluded namespace
   * counts, as it can become a variant with no change of its own.
   */
  readonly hasNoDeclaration?: boolean
  /** The declaring kinds, other than HPAs and ScaledObjects, that could not be listed. */
  readonly unlisted?: readonly string[]
  /** Every HPA and ScaledObject, annotated or not. Absent unless all could be read. */
  readonly scalers?: readonly Scaler[] | undefined
}

export function variantsOf({ members }: Pick<Fleet, 'members'>): Variant[] {
  return members.flatMap(({ variant }) => variant ?? [])
}

/** Another project's API may be down, as when its conversion webhook is. That must not stop the other variants. */
function skipping(c: Pick<Context, 'log'>, what: string): (error: unknown) => undefined {
  return (error) => void c.log.warn({ error: messageOf(error) }, `could not read ${what}; their variants are skipped`)
}

export async function readFleet(c: FleetReader): Promise<Fleet> {
  const lists = Promise.all(
    SCALER_KINDS.map((kind) => c.collect(kind, {}, withoutBookkeeping).catch(skipping(c, kind.plural))),
  )
  const readable = lists.then((all) => all.flatMap((list): readonly Scaler[] => list ?? []))
  const [listed, namespaces, scalers, hasAll] = await Promise.all([
    Promise.all(
      SOURCES.map(async (source) => {
        const listing = source.list(c, readable)
        const what = source.kinds.map(({ plural }) => plural).join(' or ')
        return { source, objects: await (source.mayBeSkipped ? listing.catch(skipping(c, what)) : listing) }
      }),
    ),
    c.watchNamespace ? [] : c.listMetadata(Namespace).catch(ifForbidden([])),
    readable,
    lists.then((all) => !all.includes(undefined)),
  ])
  const excluded = new Set(namespaces.filter(isExcluded).map(({ name }) => name))
  const isOurs = ({ namespace, object }: Declaration): boolean =>
    !excluded.has(namespace) && belongsToInstance(object.metadata, c.settings.instance)
  const bySource = new Map<DeclarationSource, Declaration[]>()
  let taken: readonly Declaration[] = []
  for (const { source, objects } of listed) {
    const declared = source.declare(objects ?? [], { taken, scalers, now: c.now().getTime() })
    taken = taken.concat(declared)
    bySource.set(source, declared.filter(isOurs))
  }
  const fleet = await readMembers(c, bySource)
  const unlisted = listed.flatMap(({ source, objects }) => (objects ? [] : source.kinds.map(({ kind }) => kind)))
  const isListed = hasAll && unlisted.length === 0
  const hasNoDeclaration =
    isListed &&
    !listed.some(({ objects }) => objects?.some(({ metadata }) => belongsToInstance(metadata, c.settings.instance)))
  const isComplete = fleet.isComplete && isListed
  return { ...fleet, hasNoDeclaration, isComplete, unlisted, scalers: hasAll ? scalers : undefined }
}

/** Finds the target and the last decision of each declaration. */
export async function readMembers(
  c: MemberReader,
  bySource: ReadonlyMap<DeclarationSource, readonly Declaration[]>,
): Promise<Fleet> {
  const declarations = [...bySource.values()].flat()
  const namespace = onlyNamespace(declarations)
  const byKind = groupBy(declarations, (declaration) => workloadKindOf(c.settings, declaration))
  const unread = new Set<Declaration>()
  const resolutions = new Map<Declaration, Resolution>()
  const [opened] = await Promise.all([
    Promise.all(
      [...bySource].map(async ([source, own]) => {
        const store = own.length > 0 && (await source.openStore(c).catch(skipping(c, 'the stored decisions')))
        return store ? own.map((declaration) => ({ declaration, source, store })) : []
      }),
    ),
    ...[...byKind].map(async ([kind, own]) => {
      if (!kind) return
      const resolving = readTargets(c, kind, namespace, own)
      const found = await (kind.isOptional ? resolving.catch(skipping(c, kind.plural)) : resolving)
      if (!found) for (const declaration of own) unread.add(declaration)
      for (const [declaration, resolution] of found ?? []) resolutions.set(declaration, resolution)
    }),
  ])
  const members = opened.flat().flatMap(({ declaration, source, store }): Member[] => {
    if (unread.has(declaration)) return []
    const resolution = resolutions.get(declaration) ?? resolveTarget(declaration, undefined)
    const variant = resolution.target && variantOf(declaration, resolution.target, store.lastOf(declaration))
    return [{ declaration, source, store, resolution, variant }]
  })
  members.sort(
    ({ declaration: a }, { declaration: b }) => byteOrder(a.namespace, b.namespace) || byteOrder(a.name, b.name),
  )
  return { members, namespace, isComplete: members.length === declarations.length }
}
