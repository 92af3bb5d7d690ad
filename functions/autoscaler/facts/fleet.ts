import { byteOrder, type Context, type ObjectOf } from 'ebbtide'
import { ConfigMap, Deployment, Namespace, Pod, ReplicaSet } from 'ebbtide/kinds'
import type { CycleSettings } from '../settings.ts'
import { type VA, VariantAutoscaling } from '../variant-autoscaling.ts'
import { workloadsOfPods } from './samples.ts'
import { belongsToInstance, ifForbidden, isExcluded } from './scope.ts'
import { type Resolution, resolveTarget } from './target.ts'

export const FLEET_KINDS = [VariantAutoscaling, Deployment, ReplicaSet, Pod, Namespace, ConfigMap] as const

export type FleetReader = Pick<
  Context<(typeof FLEET_KINDS)[number], Record<never, never>, CycleSettings>,
  'get' | 'list' | 'listMetadata' | 'settings' | 'watchNamespace'
>

export interface Member {
  readonly va: VA
  readonly resolution: Resolution
}

export interface Fleet {
  /** By namespace and name. */
  readonly members: readonly Member[]
  /** The one namespace that holds them all, if there is one. Later reads are narrowed to it. */
  readonly namespace: string | undefined
}

/* Each kind is listed once for the whole fleet, so a cycle's requests do not grow with the number of models. */

export async function readFleet(c: FleetReader): Promise<Fleet> {
  const [all, namespaces] = await Promise.all([
    c.list(VariantAutoscaling),
    c.watchNamespace ? [] : c.listMetadata(Namespace).catch(ifForbidden([])),
  ])
  const excluded = new Set(namespaces.filter(isExcluded).map(({ name }) => name))
  const vas = all
    .filter(
      ({ metadata }) =>
        !metadata.deletionTimestamp &&
        !excluded.has(metadata.namespace) &&
        belongsToInstance(metadata, c.settings.instance),
    )
    .sort(({ metadata: a }, { metadata: b }) => byteOrder(a.namespace, b.namespace) || byteOrder(a.name, b.name))
  const [namespace, ...others] = new Set(vas.map(({ metadata }) => metadata.namespace))
  const scope = others.length === 0 ? namespace : undefined
  const deployments = vas.length > 0 ? await c.list(Deployment, { namespace: scope }) : []
  const byName = new Map(deployments.map((each) => [`${each.metadata.namespace}/${each.metadata.name}`, each]))
  const members = vas.map((va) => ({
    va,
    resolution: resolveTarget(va, byName.get(`${va.metadata.namespace}/${va.spec.scaleTargetRef.name}`)),
  }))
  return { members, namespace: scope }
}

export async function readPodWorkloads(c: FleetReader, { namespace }: Fleet): Promise<Map<string, string>> {
  const [pods, replicaSets] = await Promise.all([
    c.listMetadata(Pod, { namespace }),
    c.listMetadata(ReplicaSet, { namespace }),
  ])
  return workloadsOfPods(pods, replicaSets)
}

/** The global ConfigMap of this name, and those of the namespaces that have variants. */
export async function readConfigMaps(
  c: FleetReader,
  { members, namespace }: Fleet,
  name: string,
): Promise<ObjectOf<typeof ConfigMap>[]> {
  const { systemNamespace } = c.settings
  const [global, locals] = await Promise.all([
    c.get(ConfigMap, { namespace: systemNamespace, name }),
    c.list(ConfigMap, { namespace, fields: { 'metadata.name': name } }),
  ])
  const inUse = new Set(members.map(({ va }) => va.metadata.namespace))
  inUse.delete(systemNamespace)
  return [...(global ? [global] : []), ...locals.filter(({ metadata }) => inUse.has(metadata.namespace))]
}
