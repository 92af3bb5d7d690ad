import { isDeepStrictEqual } from 'node:util'
import { type ConditionUpdate, setCondition } from 'ebbtide'
import { GATEWAY_GROUP, type ParentRef, type Route, type RouteParent } from '../../api/gateway-api.ts'

const CONTROLLER = 'gateway.cozystack.io/tenantgateway-controller'

/** A TenantGateway, which may have gone. */
export interface Named {
  readonly metadata: { readonly namespace: string; readonly name: string }
}

function attaches(ref: ParentRef, route: Route, { metadata }: Named): boolean {
  return (
    (ref.group || GATEWAY_GROUP) === GATEWAY_GROUP &&
    (ref.kind ?? 'Gateway') === 'Gateway' &&
    (ref.namespace ?? route.metadata.namespace) === metadata.namespace &&
    ref.name === metadata.name
  )
}

export function attachingRefs(route: Route, tenant: Named): ParentRef[] {
  return route.spec?.parentRefs?.filter((ref) => attaches(ref, route, tenant)) ?? []
}

export function wasAccepted(route: Route, tenant: Named): boolean {
  return (route.status?.parents ?? []).some(
    ({ controllerName, parentRef, conditions }) =>
      controllerName === CONTROLLER &&
      attaches(parentRef, route, tenant) &&
      conditions?.some(({ type, status }) => type === 'Accepted' && status === 'True'),
  )
}

/** A route's `status.parents`, with this gateway's entries set, in place, and those for claims that have ended dropped. */
export function parentsOf(
  route: Route,
  tenant: Named,
  condition: ConditionUpdate | undefined,
  now: Date,
): RouteParent[] {
  const unanswered = new Set(condition ? attachingRefs(route, tenant) : [])
  const entry = (parentRef: ParentRef, earlier?: RouteParent): RouteParent[] =>
    condition
      ? [{ parentRef, controllerName: CONTROLLER, conditions: setCondition(earlier?.conditions, condition, now) }]
      : []
  const kept = (route.status?.parents ?? []).flatMap((parent) => {
    if (parent.controllerName !== CONTROLLER || !attaches(parent.parentRef, route, tenant)) return [parent]
    const ref = [...unanswered].find((each) => isDeepStrictEqual(each, parent.parentRef))
    return ref && unanswered.delete(ref) ? entry(ref, parent) : []
  })
  return [...kept, ...[...unanswered].flatMap((ref) => entry(ref))]
}
