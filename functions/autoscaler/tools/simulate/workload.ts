import { type ClusterEvent, isUnderWay } from './events.ts'
import type { FleetVariant } from './fleet.ts'
import { Replica } from './replica.ts'
import type { Listener } from './server.ts'

const MAX_SURGE = 0.25

/** A variant's Deployment, with what its controller, the scheduler and a ResourceQuota do to its Pods. */
export class Workload {
  readonly variant: FleetVariant
  /** Oldest first. */
  replicas: Replica[] = []
  spec: number
  /** The autoscaler's last decision. */
  decided: number | undefined
  revision = 0
  /** The Pods that a ResourceQuota admits, while there is one. */
  quota: number | undefined
  readonly #events: readonly Extract<ClusterEvent, { variant: string }>[]
  readonly #listener: Listener
  #made = 0

  constructor(variant: FleetVariant, events: readonly ClusterEvent[], listener: Listener) {
    this.variant = variant
    this.spec = variant.replicas
    this.#events = events.flatMap((event) => ('variant' in event && event.variant === variant.name ? event : []))
    this.#listener = listener
    while (this.replicas.length < this.spec) this.#create(0).readyAt = 0
  }

  get isRollingOut(): boolean {
    return this.replicas.some(({ revision }) => revision !== this.revision)
  }

  /** Returns the Pods that it deleted. */
  reconcile(now: number): Replica[] {
    const events = this.#events.filter((event) => isUnderWay(event, now))
    const deleted: Replica[] = []
    this.quota = undefined
    for (const event of events) {
      if (event.type === 'rollout') this.revision++
      else if (event.type === 'quota') this.quota = event.replicas
      else if (event.type !== 'stockOut' && event.at === now) deleted.push(...this.replicas.splice(0, event.replicas))
    }
    if (this.isRollingOut || this.replicas.length !== this.spec) deleted.push(...this.#converge(now))
    if (!events.some(({ type }) => type === 'stockOut' || type === 'spotLoss'))
      for (const replica of this.replicas) if (!replica.hasNode) replica.readyAt = now + this.variant.loadTime
    return deleted
  }

  /** A rolling update with no Pod unavailable. Of the rest, the youngest go first, as in a ReplicaSet. */
  #converge(now: number): Replica[] {
    const fresh = this.replicas.filter(({ revision }) => revision === this.revision)
    const old = this.replicas.filter(({ revision, readyAt }) => revision !== this.revision && readyAt <= now)
    const kept = fresh.slice(0, this.spec)
    const stillNeeded = old.slice(0, this.spec - kept.filter(({ readyAt }) => readyAt <= now).length)
    const before = this.replicas
    this.replicas = [...stillNeeded, ...kept]
    const most = Math.min(
      this.spec + Math.min(stillNeeded.length, Math.ceil(MAX_SURGE * this.spec)),
      this.quota ?? Number.POSITIVE_INFINITY,
    )
    while (this.replicas.length < most) this.#create(now)
    return before.filter((replica) => !this.replicas.includes(replica))
  }

  #create(now: number): Replica {
    const { variant, revision } = this
    const replica = new Replica(
      `${variant.name}-${this.#made++}`,
      { variant, revision, createdAt: now },
      this.#listener,
    )
    this.replicas.push(replica)
    return replica
  }
}
