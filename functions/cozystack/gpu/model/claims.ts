import { type ObjectOf, Quantity } from 'ebbtide'
import type { Pod } from 'ebbtide/kinds'
import type { Container, PodSpec } from 'ebbtide/types/core/v1'
import { vmiOwnerOf } from './device.ts'

/** What a live Pod asks for by resource name. */
export interface PodClaim {
  readonly namespace: string
  readonly uid: string
  readonly node: string | undefined
  /** The VMI that the Pod names as its owner, which anyone can forge. */
  readonly owner: { readonly name: string; readonly uid: string } | undefined
  readonly units: readonly (readonly [resource: string, units: number])[]
}

export function countOf(quantity: string | number | undefined): number {
  return quantity === undefined ? 0 : Number(Quantity.parse(quantity)?.value ?? 0)
}

export function claimOf(
  { metadata, spec, status }: ObjectOf<typeof Pod>,
  resources: readonly string[],
): PodClaim | undefined {
  if (!spec || status?.phase === 'Succeeded' || status?.phase === 'Failed') return undefined
  const units = resources.map((name) => [name, requestOf(spec, name)] as const).filter(([, count]) => count > 0)
  if (units.length === 0) return undefined
  return { namespace: metadata.namespace, uid: metadata.uid, node: spec.nodeName, owner: vmiOwnerOf(metadata), units }
}

/** The resources with a domain in their name, as every GPU's has. */
export function extendedResourcesOf({ spec }: ObjectOf<typeof Pod>): string[] {
  const containers = [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])]
  const amounts = [spec?.overhead, ...containers.flatMap(({ resources }) => [resources?.limits, resources?.requests])]
  return amounts.flatMap((each) => Object.keys(each ?? {})).filter((name) => name.includes('/'))
}

/** As the scheduler counts: an init container runs alone, beside the sidecars that started before it. */
function requestOf({ containers, initContainers = [], overhead }: PodSpec, resource: string): number {
  const asked = ({ resources }: Container): number =>
    countOf(resources?.limits?.[resource] ?? resources?.requests?.[resource])
  let [sidecars, peak] = [0, 0]
  for (const container of initContainers) {
    if (container.restartPolicy === 'Always') sidecars += asked(container)
    else peak = Math.max(peak, sidecars + asked(container))
  }
  const running = containers.reduce((total, container) => total + asked(container), sidecars)
  return Math.max(peak, running) + countOf(overhead?.[resource])
}
