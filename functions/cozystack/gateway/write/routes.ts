import type { ConditionUpdate } from 'ebbtide'
import type { Route } from '../../api/gateway-api.ts'
import type { Batch } from '../../util/batch.ts'
import { type Named, parentsOf } from '../plan/parents.ts'
import type { RoutesContext } from '../uses.ts'

/** Gives each route its `Accepted` condition for this gateway, and takes it from those that have none in `conditions`. */
export function writeRouteStatuses(
  c: RoutesContext,
  tenant: Named,
  routes: readonly Route[],
  batch: Batch,
  conditions?: ReadonlyMap<Route, ConditionUpdate>,
): Promise<void> {
  return batch.each(routes, async (route) => {
    const parents = parentsOf(route, tenant, conditions?.get(route), c.now())
    if (parents.length > 0 || route.status?.parents) await c.saveStatus(route, { ...route.status, parents })
  })
}
