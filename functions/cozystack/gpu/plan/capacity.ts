import { byteOrder } from 'ebbtide'
import type { Class } from '../../api/gpu.ts'
import { isHeld, isLost, resourceOf } from '../model/device.ts'
import type { Holdings } from '../model/holdings.ts'
import { type Host, healthyUnits, offers } from '../model/nodes.ts'
import { Tally } from '../model/tally.ts'
import { resourceAt } from '../names.ts'
import type { Snapshot } from './snapshot.ts'
import type { Timers } from './timers.ts'

export type Problem = 'gone' | 'short of GPUs' | 'not served' | 'not Ready' | 'tainted' | 'cordoned'

interface Vacancy {
  readonly node: string
  readonly free: number
}

/** What each node can give each class. */
export class Capacity {
  /** The shortages that go on, by `resource@node`. */
  readonly degradedSince = new Map<string, number>()
  readonly #snapshot: Snapshot
  readonly #holdings: Holdings
  /** The nodes that have been unready for the whole grace. */
  readonly #down = new Set<string>()
  /** The nodes that hold a device of unknown size. */
  readonly #closed: ReadonlySet<string | undefined>
  /** The units still served where a shortage has lasted the whole grace, by `resource@node`. */
  readonly #capped = new Map<string, number>()
  /** For each class, the nodes without a problem, fullest first. Looking at every node for every order is quadratic. */
  readonly #vacancies = new Map<string, { readonly sorted: Vacancy[]; readonly byNode: Map<string, Vacancy> }>()

  constructor(snapshot: Snapshot, holdings: Holdings, timers: Timers) {
    this.#snapshot = snapshot
    this.#holdings = holdings
    const { hosts, classes, devices, inventories, degradedSince, settings, frozen = [] } = snapshot
    this.#closed = new Set(
      frozen.filter((each) => each.isUnsized && isHeld(each)).map(({ status }) => status?.nodeName),
    )
    const lost = new Tally()
    for (const device of devices.filter(isLost))
      lost.add(resourceAt(holdings.resourceOf(device) ?? '', device.status?.nodeName ?? ''), device.spec.count)
    for (const { name, unreadySince, allocatable } of hosts.values()) {
      if (unreadySince !== undefined && timers.isOver(unreadySince, settings.lostCapacityGraceMs)) this.#down.add(name)
      for (const [resource, advertised] of allocatable) {
        const key = resourceAt(resource, name)
        const served = healthyUnits(inventories.get(name), resource) ?? advertised
        // Lost devices still count. Otherwise losing one would end the shortage, and it would be bound to the same
        // broken GPU again.
        const displaced = degradedSince.has(key) && served < advertised ? lost.of(key) : 0
        if (holdings.heldOn(name, resource) + displaced <= served) continue
        const since = degradedSince.get(key) ?? timers.now
        this.degradedSince.set(key, since)
        if (timers.isOver(since, settings.lostCapacityGraceMs)) this.#capped.set(key, Math.min(served, advertised))
      }
    }
    for (const name of classes.keys()) this.#vacancies.set(name, { sorted: [], byNode: new Map() })
    for (const name of hosts.keys()) this.refresh(name)
  }

  /** Gone, or unready for the whole grace. */
  isDown(node: string): boolean {
    return !this.#snapshot.hosts.has(node) || this.#down.has(node)
  }

  /** The units that a node still serves, if it has served too few for the whole grace. */
  cap(node: string, resource: string): number | undefined {
    return this.#capped.get(resourceAt(resource, node))
  }

  hasLost(node: string, resource: string): boolean {
    return this.#down.has(node) || this.cap(node, resource) !== undefined
  }

  problem(node: string, className: string): Problem | undefined {
    const host = this.#snapshot.hosts.get(node)
    const wanted = this.#snapshot.classes.get(className)
    if (!host) return 'gone'
    if (wanted && this.hasLost(node, resourceOf(wanted))) return 'short of GPUs'
    return obstacle(host, className)
  }

  /** The free units, or below 0 if the node is or may be overcommitted. It does not check that the node is usable. */
  room(node: string, resource: string): number {
    if (this.#closed.has(node)) return -1
    const allocatable = this.cap(node, resource) ?? this.#snapshot.hosts.get(node)?.allocatable.get(resource) ?? 0
    return allocatable - this.#holdings.takenOn(node, resource)
  }

  free(node: string, offered: Class): number {
    const host = this.#snapshot.hosts.get(node)
    return !host || obstacle(host, offered.metadata.name) ? 0 : Math.max(0, this.room(node, resourceOf(offered)))
  }

  /** The nodes without a problem that have at least this many units free, by fewest free and then by name. */
  *withRoom(className: string, units: number): Generator<string> {
    const sorted = this.#vacancies.get(className)?.sorted ?? []
    for (let index = placeOf(sorted, { node: '', free: units }); index < sorted.length; index++)
      yield sorted[index]?.node ?? ''
  }

  /** Call after what is taken on a node has changed. */
  refresh(node: string): void {
    for (const className of this.#snapshot.hosts.get(node)?.selectedBy ?? []) {
      const [offered, vacancies] = [this.#snapshot.classes.get(className), this.#vacancies.get(className)]
      if (!offered || !vacancies || this.problem(node, className)) continue
      const { sorted, byNode } = vacancies
      const [before, after] = [byNode.get(node), { node, free: this.free(node, offered) }]
      if (before?.free === after.free) continue
      if (before) sorted.splice(placeOf(sorted, before), 1)
      sorted.splice(placeOf(sorted, after), 0, after)
      byNode.set(node, after)
    }
  }
}

function obstacle(host: Host, className: string): Problem | undefined {
  if (!offers(host, className)) return 'not served'
  if (host.unreadySince !== undefined) return 'not Ready'
  if (host.isTainted) return 'tainted'
  return host.isCordoned ? 'cordoned' : undefined
}

/** The index of the first vacancy that does not come before this one. */
function placeOf(sorted: readonly Vacancy[], { node, free }: Vacancy): number {
  let [low, high] = [0, sorted.length]
  while (low < high) {
    const middle = (low + high) >> 1
    const probe = sorted[middle]
    if (probe && (probe.free - free || byteOrder(probe.node, node)) < 0) low = middle + 1
    else high = middle
  }
  return low
}
