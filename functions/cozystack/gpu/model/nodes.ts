import type { ObjectOf } from 'ebbtide'
import type { Node } from 'ebbtide/kinds'
import type { Class, Inventory } from '../../api/gpu.ts'
import { countOf } from './claims.ts'
import { resourceOf } from './device.ts'

/** A node, as far as the GPU classes are concerned. */
export interface Host {
  readonly name: string
  /** In milliseconds since the epoch. Absent while it is Ready. */
  readonly unreadySince: number | undefined
  readonly isTainted: boolean
  readonly isCordoned: boolean
  /** By class resource. */
  readonly allocatable: ReadonlyMap<string, number>
  /** The names of the classes whose selectors match, and those of them that share a resource. */
  readonly selectedBy: readonly string[]
  readonly inConflict: readonly string[]
}

export function hostOf({ metadata, spec, status }: ObjectOf<typeof Node>, classes: readonly Class[]): Host {
  const ready = status?.conditions?.find(({ type }) => type === 'Ready')
  const selecting = classes.filter(({ spec: { nodeSelector = {} } }) =>
    Object.entries(nodeSelector).every(([label, value]) => metadata.labels?.[label] === value),
  )
  const rivals = selecting.filter((one) =>
    selecting.some((other) => other !== one && resourceOf(other) === resourceOf(one)),
  )
  const namesOf = (some: readonly Class[]): string[] => some.map((each) => each.metadata.name)
  return {
    name: metadata.name,
    unreadySince:
      ready?.status === 'True' ? undefined : Date.parse(ready?.lastTransitionTime ?? metadata.creationTimestamp ?? ''),
    // Kubernetes' own taints repeat what the conditions and the cordon say.
    isTainted: (spec?.taints ?? []).some(
      ({ key, effect }) =>
        (effect === 'NoSchedule' || effect === 'NoExecute') && !key.startsWith('node.kubernetes.io/'),
    ),
    isCordoned: spec?.unschedulable === true,
    allocatable: new Map(
      classes.map(resourceOf).map((resource) => [resource, countOf(status?.allocatable?.[resource])]),
    ),
    selectedBy: namesOf(selecting),
    inConflict: namesOf(rivals),
  }
}

export function offers({ selectedBy, inConflict }: Host, className: string): boolean {
  return selectedBy.includes(className) && !inConflict.includes(className)
}

/** `undefined` when the node's agent lists no device of that resource. */
export function healthyUnits(inventory: Inventory | undefined, resource: string): number | undefined {
  const listed = inventory?.status?.devices?.filter(({ resourceName }) => resourceName === resource) ?? []
  return listed.length === 0 ? undefined : listed.filter(({ healthy }) => healthy).length
}
