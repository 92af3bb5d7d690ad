import { byteOrder, type ConditionUpdate } from 'ebbtide'
import type { Route } from '../../api/gateway-api.ts'
import { isHostname } from '../../api/names.ts'
import type { Tenant } from '../../api/tenant-gateway.ts'
import { bidsOf, type Contest, contestsOf, hostnamesOf, isClaimant } from './contests.ts'
import { barredBy, barsOn, mayHaveListener } from './fences.ts'
import { Holders } from './holders.ts'
import { hostnameId, MAX_LISTENERS, passthroughsOf, type Served } from './listeners.ts'
import { share, type Want } from './shares.ts'

/** A namespace's own domain, under a gateway with a wildcard certificate. */
export interface ChildApex {
  readonly namespace: string
  readonly hostname: string
}

export interface Claims extends Served {
  /** The `Accepted` condition of each route that needs one from us. */
  readonly routeConditions: ReadonlyMap<Route, ConditionUpdate>
  readonly unservedApexes: readonly ChildApex[]
  /** The Gateway's annotation that records which namespace has each hostname. */
  readonly record: string | undefined
}

const MAX_NAMED = 20

/**
 * @param routes Those of the namespaces that may attach.
 * @param children Oldest first.
 */
export function settleClaims(
  tenant: Tenant,
  routes: readonly Route[],
  holders: Holders = new Holders(),
  children: readonly ChildApex[] = [],
): Claims {
  const { apex, certMode } = tenant.spec
  const isPerHost = certMode === 'http01'
  const passthroughs = new Set(passthroughsOf(tenant).values())
  const claimants = routes.filter((route) => isClaimant(route, tenant))
  const contests = contestsOf(tenant, claimants, holders)
  const winners = new Map(contests.map(({ hostname, namespace }) => [hostname, namespace]))

  // The listener `http`, and with a wildcard certificate `https` and `https-apex`, are always there.
  const room = MAX_LISTENERS - (isPerHost ? 1 : 3) - passthroughs.size
  const childApexes = fit(children, room, (hostname) => holders.hasListener(`*.${hostname}`))
  const wildcards = [apex, ...childApexes].map((each) => `*.${each}`)
  // The API server refuses a Gateway with two listeners of one hostname or name.
  const isFree = (hostname: string): boolean =>
    hostname !== apex && !childApexes.some((child) => hostnameId(hostname) === `child-${hostnameId(child)}`)
  const canHaveOwn = (contest: Contest): boolean =>
    isPerHost || (mayHaveListener(contest, tenant, wildcards) && isFree(contest.hostname))
  const fitBeside = (taken: readonly string[], asked: readonly Contest[]): string[] => {
    const ids = new Set(taken.map(hostnameId))
    const able = asked.filter((contest) => canHaveOwn(contest) && !ids.has(hostnameId(contest.hostname)))
    return fit(able, room - childApexes.length - taken.length, (each) => holders.hasListener(each))
  }
  const terminated = contests.filter(({ hostname }) => !passthroughs.has(hostname))
  const fenced = fitBeside(
    [],
    terminated.filter(({ rivals }) => isPerHost || rivals.length > 0),
  )
  const open = isPerHost ? [] : terminated.filter(({ hostname }) => hostname !== apex && !fenced.includes(hostname))
  const barred = barredBy(open, tenant, wildcards)
  // A namespace that a wildcard listener excludes should lose only the contested hostname, and keep its others.
  const displaced = open.filter(({ namespace, hostname }) => barsOn(barred, namespace, hostname).length > 0)
  const hostnames = [...fenced, ...fitBeside(fenced, displaced)].sort(byteOrder)

  const served = new Set([...hostnames, ...passthroughs])
  const routeConditions = claimants.flatMap((route) => {
    const bids = bidsOf(route, tenant)
    const asked = [...new Set([...hostnamesOf(route), ...bids])]
    const hasWon = (hostname: string): boolean =>
      bids.includes(hostname) && winners.get(hostname) === route.metadata.namespace
    const lost = asked.filter((hostname) => isHostname(hostname) && !hasWon(hostname))
    if (lost.length === 0 && (!isPerHost || hostnamesOf(route).length === 0)) return []
    const unsupported = isPerHost ? asked.filter((hostname) => !isHostname(hostname)) : []
    const excess = isPerHost ? asked.filter((hostname) => hasWon(hostname) && !served.has(hostname)) : []
    const bars = [...new Set(lost.flatMap((hostname) => barsOn(barred, route.metadata.namespace, hostname)))]
    return [[route, acceptedConditionOf(route, { lost, bars, unsupported, excess })] as const]
  })
  return {
    hostnames,
    childApexes,
    winners,
    barred,
    routeConditions: new Map(routeConditions),
    unservedApexes: children.filter(({ hostname }) => !childApexes.includes(hostname)),
    record: isPerHost ? undefined : holders.record(winners),
  }
}

/** The hostnames that get a listener, in order. */
function fit(asked: readonly ChildApex[], room: number, isServed: (hostname: string) => boolean): string[] {
  const byId = new Map<string, Want & ChildApex>()
  for (const { namespace, hostname } of asked) {
    // Two hostnames can be made to share a listener's name, for which the API server would refuse the whole Gateway.
    const [id, want] = [hostnameId(hostname), { namespace, hostname, isServed: isServed(hostname) }]
    const earlier = byId.get(id)
    if (!earlier || (want.isServed && !earlier.isServed)) byId.set(id, want)
  }
  return [...share([...byId.values()], room)].map(({ hostname }) => hostname).sort(byteOrder)
}

function acceptedConditionOf(
  { metadata }: Route,
  { lost, bars, unsupported, excess }: Readonly<Record<'lost' | 'bars' | 'unsupported' | 'excess', readonly string[]>>,
): ConditionUpdate {
  const faults = [
    { reason: 'HostnameConflict', names: lost, text: 'another namespace or a passthrough listener has' },
    {
      reason: 'HostnameConflict',
      names: bars,
      text: 'while it asks for that, its namespace is kept off the listener for',
    },
    { reason: 'UnsupportedValue', names: unsupported, text: 'HTTP-01 cannot give a certificate for' },
    { reason: 'TooManyListeners', names: excess, text: "this tenant's share of the listeners has no room for" },
  ].filter(({ names }) => names.length > 0)
  const messages = faults.map(({ text, names }) => `${text} ${names.slice(0, MAX_NAMED).join(', ')}`)
  return {
    type: 'Accepted',
    status: faults.length === 0,
    reason: faults[0]?.reason ?? 'Accepted',
    message: messages.join('; ') || 'every hostname of the route is served',
    observedGeneration: metadata.generation,
  }
}
