import { type Context, groupBy } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import { ENDPOINT_KINDS, type Endpoint, findEndpoints } from '../cluster/endpoints.ts'
import { POOL_KINDS, readPools } from '../cluster/pools.ts'
import { readServers } from '../cluster/servers.ts'
import { modelsAmong, type Requested } from '../metrics/picker.ts'
import { MODEL_SERVERS } from '../metrics/servers/index.ts'
import type { Reason } from '../model/reason.ts'
import type { Variant } from '../model/variant.ts'
import type { WakeSettings } from '../settings.ts'
import type { Group } from './choose.ts'

export const LISTENER_KINDS = [...POOL_KINDS, ...ENDPOINT_KINDS, ConfigMap] as const

type Reader = Pick<
  Context<(typeof LISTENER_KINDS)[number], Record<never, never>, WakeSettings>,
  'get' | 'list' | 'settings' | 'log'
>

/** One Pod of an endpoint picker, and the groups at zero that it may hold requests for. */
export interface Listener {
  readonly endpoint: Endpoint
  readonly groups: readonly Group[]
  groupsFor(requested: Requested): Group[]
}

/** Leaves out each variant whose endpoint picker cannot be found, as no request could reach it. */
export async function findListeners(
  c: Reader,
  atZero: readonly Group[],
  fleet: readonly Variant[],
): Promise<Listener[]> {
  const namespaces = new Set(atZero.flat().map(({ namespace }) => namespace))
  const neighbours = fleet.filter(({ namespace }) => namespaces.has(namespace))
  const pools = await readPools(c, neighbours)
  const endpoints = new Map<string, Endpoint[]>()
  const problems = new Set<Reason>()
  for (const [id, found] of await findEndpoints(c, atZero.flat(), pools))
    Array.isArray(found) ? endpoints.set(id, found) : problems.add(found)
  for (const problem of problems) c.log.warn(problem.describe())
  const groups = atZero.map((group) => group.filter(({ id }) => endpoints.get(id)?.length))

  // A requested name may belong to an active model behind the same endpoint picker, and must then start no other model.
  const pickerOf = ({ id, namespace }: Variant): string => `${namespace}/${pools.get(id)?.picker}`
  const watched = new Set(groups.flat().map(pickerOf))
  const served = await readServers(
    c,
    neighbours.filter((variant) => watched.has(pickerOf(variant))),
    MODEL_SERVERS,
  )
  const matchers = new Map(
    [...groupBy(served, pickerOf)].map(([picker, variants]) => [
      picker,
      modelsAmong(variants, ({ id }) => pools.get(id)?.name),
    ]),
  )

  const waiting = groups.flatMap((group) =>
    group.flatMap((variant) => (endpoints.get(variant.id) ?? []).map((endpoint) => ({ endpoint, group, variant }))),
  )
  return [...groupBy(waiting, ({ endpoint }) => endpoint)].map(([endpoint, own]) => {
    const byModel = groupBy(own, ({ variant }) => variant.modelID)
    const modelsFor = own[0] && matchers.get(pickerOf(own[0].variant))
    return {
      endpoint,
      groups: own.map(({ group }) => group),
      groupsFor: (requested) =>
        (modelsFor?.(requested) ?? []).flatMap((modelID) => byModel.get(modelID) ?? []).map(({ group }) => group),
    }
  })
}
