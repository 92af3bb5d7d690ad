import { type Context, groupBy, type KubeObject, mapConcurrently, matchesSelector, messageOf } from 'ebbtide'
import { Pod } from 'ebbtide/kinds'
import { addressOf, type Declaration, type Resolution } from '../model/variant.ts'
import type { ListedKind, ScopeSettings } from '../settings.ts'
import { gpusOf } from './gpus.ts'
import { isReady } from './pod-health.ts'
import {
  absent,
  BUILT_IN_KINDS,
  type BuiltInKind,
  kindNamed,
  type Running,
  resolveTarget,
  runningIn,
  targetOf,
  WORKLOAD_KINDS,
  type WorkloadKind,
} from './workloads.ts'

/** For a function's declaration. Pods are read only for listed kinds, and `index.ts` adds them with those. */
export const TARGET_KINDS: readonly (WorkloadKind | typeof Pod)[] = WORKLOAD_KINDS

export type TargetReader = Pick<
  Context<(typeof TARGET_KINDS)[number], Record<never, never>, ScopeSettings>,
  'get' | 'getScale' | 'collect' | 'settings' | 'log'
>

type Resolved = readonly [Declaration, Resolution]

const CONCURRENT_READS = 16

export function workloadKindOf({ listedKinds }: ScopeSettings, declaration: Declaration): WorkloadKind | undefined {
  return kindNamed<WorkloadKind>([...BUILT_IN_KINDS, ...listedKinds], declaration)
}

export async function readTarget(c: TargetReader, declaration: Declaration): Promise<Resolution> {
  const at = { namespace: declaration.namespace, name: declaration.ref.name }
  const builtIn = kindNamed(BUILT_IN_KINDS, declaration)
  const listed = builtIn ? undefined : kindNamed(c.settings.listedKinds, declaration)
  if (!listed) return resolveTarget(declaration, builtIn && (await c.get(builtIn, at)))
  const [resolved] = await readListed(c, listed, at.namespace, [declaration])
  return resolved?.[1] ?? absent(declaration, listed.kind, false)
}

/** The targets of declarations that all name this kind, with one list of it. */
export function readTargets(
  c: TargetReader,
  kind: WorkloadKind,
  namespace: string | undefined,
  declarations: readonly Declaration[],
): Promise<Resolved[]> {
  return isBuiltIn(kind) ? readBuiltIn(c, kind, namespace, declarations) : readListed(c, kind, namespace, declarations)
}

/** The workload as it is now, to scale it from the count that is seen here. */
export async function readScale(
  c: TargetReader,
  declaration: Declaration,
): Promise<{ workload: NonNullable<WorkloadKind['types']>['stored']; replicas: number } | undefined> {
  const kind = workloadKindOf(c.settings, declaration)
  const at = { namespace: declaration.namespace, name: declaration.ref.name }
  const workload = kind && (await c.get(kind, at))
  if (!workload || workload.metadata.deletionTimestamp) return undefined
  const replicas = isBuiltIn(kind) ? (workload.spec?.replicas ?? 1) : (await c.getScale(workload))?.specReplicas
  return replicas === undefined ? undefined : { workload, replicas }
}

function isBuiltIn(kind: WorkloadKind): kind is BuiltInKind {
  return BUILT_IN_KINDS.some(({ id }) => id === kind.id)
}

const idOf = ({ metadata }: KubeObject): string => `${metadata.namespace}/${metadata.name}`

/** Keeps no workload beyond its page of the list: they are large, and most may not be targets. */
async function readBuiltIn(
  c: TargetReader,
  kind: BuiltInKind,
  namespace: string | undefined,
  declarations: readonly Declaration[],
): Promise<Resolved[]> {
  const byTarget = groupBy(declarations, (each) => `${each.namespace}/${each.ref.name}`)
  const found = await c.collect(kind, { namespace }, (workload) =>
    byTarget.get(idOf(workload))?.map((each): Resolved => [each, resolveTarget(each, workload)]),
  )
  const resolved = new Map(found.flat())
  return declarations.map((each) => [each, resolved.get(each) ?? absent(each, kind.kind, false)])
}

/** A custom resource has no fields that can be relied on, so its Pods are known by the workload that it owns, or by one of them. */
async function readListed(
  c: TargetReader,
  kind: ListedKind,
  namespace: string | undefined,
  declarations: readonly Declaration[],
): Promise<Resolved[]> {
  const wanted = new Set(declarations.map((each) => `${each.namespace}/${each.ref.name}`))
  const objects = await c.collect(kind, { namespace }, (object) => (wanted.has(idOf(object)) ? object : undefined))
  const byId = new Map(objects.map((object) => [idOf(object), object]))
  const owned = await readOwned(c, namespace, new Set(objects.map(({ metadata }) => metadata.uid)))

  async function resolve(declaration: Declaration): Promise<Resolution> {
    const object = byId.get(`${declaration.namespace}/${declaration.ref.name}`)
    if (!object || object.metadata.deletionTimestamp) return absent(declaration, kind.kind, object !== undefined)
    const scale = await c.getScale(object)
    if (!scale) return { problem: `${kind.id} has no scale subresource` }
    const { specReplicas, statusReplicas, selector } = scale
    const selected = (owned.get(object.metadata.uid) ?? []).filter(({ template }) =>
      matchesSelector(selector ?? '', template.metadata?.labels ?? {}),
    )
    const inner = selected.find(({ template }) => gpusOf(template.spec).size > 0) ?? selected[0]
    const running = inner ?? { ...(await readPodsOf(c, declaration.namespace, selector)), statusReplicas }
    return {
      target: targetOf(declaration, kind.kind, { ...running, specReplicas, generation: object.metadata.generation }),
    }
  }
  return mapConcurrently(declarations, CONCURRENT_READS, async (declaration) => [
    declaration,
    // The selector is a tenant's text, and one that cannot be used must stop no other variant.
    await resolve(declaration).catch((error: unknown) => ({ problem: messageOf(error) })),
  ])
}

async function readOwned(
  c: TargetReader,
  namespace: string | undefined,
  owners: ReadonlySet<string>,
): Promise<Map<string, Running[]>> {
  const lists = BUILT_IN_KINDS.map((kind) =>
    c.collect(kind, { namespace }, (workload) => {
      const { ownerReferences, namespace: home, name } = workload.metadata
      const owner = ownerReferences?.find(({ uid }) => owners.has(uid))?.uid
      return owner
        ? { owner, running: { ...runningIn(workload), runsThrough: addressOf(home, kind.kind, name) } }
        : undefined
    }),
  )
  const byOwner = groupBy((await Promise.all(lists)).flat(), ({ owner }) => owner)
  return new Map([...byOwner].map(([owner, all]) => [owner, all.map(({ running }) => running)]))
}

async function readPodsOf(
  c: TargetReader,
  namespace: string,
  labels: string | undefined,
): Promise<Pick<Running, 'readyReplicas' | 'template' | 'source' | 'selector'>> {
  const pods = labels
    ? await c.collect(Pod, { namespace, labels }, (pod) => (pod.metadata.deletionTimestamp ? undefined : pod))
    : []
  const { metadata, spec } = pods[0] ?? {}
  const equalities = [...(labels ?? '').matchAll(/(?:^|,)([\w./-]+)==?([\w.-]*)(?=,|$)/g)]
  return {
    readyReplicas: pods.filter(isReady).length,
    template: { metadata: { labels: metadata?.labels }, spec },
    // Unlike its template, a Pod has fields that differ between replicas, such as its node.
    source: spec?.containers.map(({ image, command, args }) => [image, command, args]) ?? [],
    selector: Object.fromEntries(equalities.map(([, key, value]) => [key, value])),
  }
}
