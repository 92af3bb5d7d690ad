import { byteOrder, type ConditionUpdate } from 'ebbtide'
import { isHostname } from '../names.ts'
import { bidsOf, type Contest, contestsOf, hostnamesOf, isClaimant, isUnder } from './contests.ts'
import { Holders } from './holders.ts'
import type { Route, Tenant } from './kinds.ts'
import { hostnameId, MAX_LISTENERS, passthroughsOf, type Served } from './listeners.ts'
import { attachingRefs } from './parents.ts'
import { share, type Want } from './shares.ts'

/** A namespace's own domain, under a gateway with a wildcard certificate. */
export interface ChildApex {
  readonly namespace: string
  readonly hostname: string
}

export interface Claims extends Served {
  /** The `Accepted` condition of each route that has something to be told. */
  readonly verdicts: ReadonlyMap<Route, ConditionUpdate>
  readonly unservedApexes: readonly ChildApex[]
  /** The Gateway's annotation of who has which hostname. */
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
  const needsListener = (contest: Contest): boolean =>
    !passthroughs.has(contest.hostname) &&
    (isPerHost || (needsFence(contest, tenant, wildcards) && isFree(contest.hostname)))
  const hostnames = fit(contests.filter(needsListener), room - childApexes.length, (each) => holders.hasListener(each))

  const served = new Set([...hostnames, ...passthroughs])
  const verdicts = claimants.flatMap((route) => {
    const bids = bidsOf(route, tenant)
    const asked = [...new Set([...hostnamesOf(route), ...bids])]
    const hasWon = (hostname: string): boolean =>
      bids.includes(hostname) && winners.get(hostname) === route.metadata.namespace
    const lost = asked.filter((hostname) => isHostname(hostname) && !hasWon(hostname))
    if (lost.length === 0 && (!isPerHost || hostnamesOf(route).length === 0)) return []
    const unsupported = isPerHost ? asked.filter((hostname) => !isHostname(hostname)) : []
    const excess = isPerHost ? asked.filter((hostname) => hasWon(hostname) && !served.has(hostname)) : []
    return [[route, verdictOn(route, { lost, unsupported, excess })] as const]
  })
  return {
    hostnames,
    childApexes,
    winners,
    verdicts: new Map(verdicts),
    unservedApexes: children.filter(({ hostname }) => !childApexes.includes(hostname)),
    record: isPerHost ? undefined : holders.record(winners),
  }
}

/**
 * A wildcard listener admits every namespace, so a hostname that two of them want gets its own. That would cut off a
 * route of the winner's that names the wildcard listener.
 */
function needsFence({ hostname, hasRivals, routes }: Contest, tenant: Tenant, wildcards: readonly string[]): boolean {
  const namesListener = (route: Route): boolean => {
    const sections = attachingRefs(route, tenant).map(({ sectionName }) => sectionName)
    return !sections.includes(undefined) && !sections.includes(`https-${hostnameId(hostname)}`)
  }
  return hasRivals && wildcards.some((wildcard) => isUnder(hostname, wildcard)) && !routes.some(namesListener)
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

function verdictOn(
  { metadata }: Route,
  { lost, unsupported, excess }: Readonly<Record<'lost' | 'unsupported' | 'excess', readonly string[]>>,
): ConditionUpdate {
  const faults = [
    { reason: 'HostnameConflict', names: lost, text: 'another namespace or a passthrough listener has' },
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
