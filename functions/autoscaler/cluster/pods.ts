import { type Context, groupBy, type Metadata } from 'ebbtide'
import { Pod, ReplicaSet, StatefulSet } from 'ebbtide/kinds'
import { isScaledToZero, readyIn, targetAddress, type Variant } from '../model/variant.ts'
import { ownersOfPods, type PodOwners, VARIANT_LABEL } from './owners.ts'
import { isReady, type Trouble, troubleOf } from './pod-health.ts'
import { onlyNamespace } from './scope.ts'
import { GROUP_LABEL } from './workloads.ts'

/* Most of a cluster's Pods serve no model, so the API server is asked only for those with the workloads' labels. */

export const POD_KINDS = [Pod, ReplicaSet, StatefulSet] as const

type Reader = Pick<
  Context<(typeof POD_KINDS)[number], Record<never, never>, { readonly provisioningMs: number }>,
  'collect' | 'listMetadata' | 'settings' | 'now'
>

export interface Pods extends PodOwners {
  /** Those that are not ready, by `namespace/pod`. */
  readonly unready: ReadonlyMap<string, Trouble>
}

/** Each list makes the API server scan every Pod, so beyond this many selectors one unfiltered list is cheaper. */
const MOST_LISTS = 8
const VALUES_PER_LIST = 400
const EVERYTHING = ['']

/** A few label selectors that together select the Pods of these variants, and as few others as can be. */
export function selectorsFor(variants: readonly Variant[]): string[] {
  const selectors: string[] = []
  let left = variants.map(({ target }) => target.selector ?? {})
  while (left.length > 0) {
    const byKey = groupBy(left.flatMap(Object.entries<string>), ([key]) => key)
    const choices = [...byKey].map(([key, pairs]) => ({ key, pairs, values: [...new Set(pairs.map(([, v]) => v))] }))
    // Among label keys that equally many workloads have, the one with the most values selects the fewest unrelated
    // Pods.
    const [best] = choices.sort((a, b) => b.pairs.length - a.pairs.length || b.values.length - a.values.length)
    if (!best || selectors.length > MOST_LISTS) return EVERYTHING
    for (let from = 0; from < best.values.length; from += VALUES_PER_LIST)
      selectors.push(`${best.key} in (${best.values.slice(from, from + VALUES_PER_LIST)})`)
    left = left.filter((labels) => !Object.hasOwn(labels, best.key))
  }
  return selectors.length > MOST_LISTS ? EVERYTHING : selectors
}

export async function readPods(c: Reader, fleet: readonly Variant[]): Promise<Pods> {
  const variants = fleet.filter((variant) => !isScaledToZero(variant))
  if (variants.length === 0) return { replicas: new Map(), workers: new Map(), unready: new Map() }
  const selectors = selectorsFor(variants)
  let owners = await readOwners(c, variants, selectors)
  const found = new Set(owners.replicas.values())
  const isMissed = (variant: Variant): boolean => readyIn(variant.target) > 0 && !found.has(targetAddress(variant))
  if (selectors !== EVERYTHING && variants.some(isMissed)) owners = await readOwners(c, variants, EVERYTHING)
  const unready = await readUnready(c, variants)
  const living = (pods: ReadonlyMap<string, string>): Map<string, string> =>
    new Map([...pods].filter(([pod]) => !unready.get(pod)?.hasEnded))
  return { replicas: living(owners.replicas), workers: living(owners.workers), unready }
}

async function readOwners(c: Reader, variants: readonly Variant[], selectors: string[]): Promise<PodOwners> {
  const namespace = onlyNamespace(variants)
  const list = async (kind: (typeof POD_KINDS)[number], all: readonly string[]): Promise<Metadata[]> =>
    (await Promise.all(all.map((labels) => c.listMetadata(kind, { namespace, labels })))).flat()
  const isFiltered = selectors !== EVERYTHING
  const hasGroups = variants.some(({ target }) => target.selector?.[GROUP_LABEL])
  const hasReplicaSets = variants.some(({ target }) => target.kind !== 'StatefulSet' && !target.selector?.[GROUP_LABEL])
  const [pods, replicaSets, statefulSets] = await Promise.all([
    list(Pod, isFiltered ? [VARIANT_LABEL, ...selectors.map((each) => `${each},!${VARIANT_LABEL}`)] : selectors),
    hasReplicaSets ? list(ReplicaSet, selectors) : [],
    hasGroups ? list(StatefulSet, isFiltered ? [GROUP_LABEL] : selectors) : [],
  ])
  return ownersOfPods({ pods, replicaSets, statefulSets }, variants)
}

/** Whole Pods are large, and are read only for a workload that has one that is not ready. */
async function readUnready(c: Reader, variants: readonly Variant[]): Promise<Map<string, Trouble>> {
  const unsettled = variants.filter(({ target }) => target.pending > 0 || target.statusReplicas > target.current)
  const [namespace, now] = [onlyNamespace(unsettled), c.now().getTime()]
  const lists = selectorsFor(unsettled).map((labels) =>
    c.collect(Pod, { namespace, labels }, (pod) => {
      const { namespace: home, name } = pod.metadata
      return isReady(pod) ? undefined : ([`${home}/${name}`, troubleOf(pod, now, c.settings.provisioningMs)] as const)
    }),
  )
  return new Map((await Promise.all(lists)).flat())
}
