import { isSameGroupKind, kindId } from '../../kube/kind-ref.ts'
import { type ChangeFilter, type FunctionDescription, keyKinds, type WatchedKind } from '../../protocol/description.ts'
import { keyId } from '../../protocol/key.ts'
import type { ParentRef } from '../../protocol/names.ts'
import { collapseReads, type Read, readId, type Write } from '../../protocol/result.ts'
import { asSelected, type Change, passesFilter } from '../watch/tracked.ts'
import { effectOf, enqueues, type Subscription } from './change-effect.ts'
import { isForEveryNamespace, NAMESPACE } from './key-space.ts'
import { type Packed, pack, unpack } from './packing.ts'
import { Readers } from './readers.ts'

export interface Footprint {
  readonly reads: readonly Read[]
  readonly writes: readonly Write[]
}

/** A change, with the keys that it concerns whatever they have read: the object's own key, and its parent's. */
interface RoutedChange {
  readonly change: Change
  readonly relatives: readonly string[]
}

/** Past this, a run that is still in flight is repeated without looking at what changed. */
const MAX_HELD_CHANGES = 10_000

const addressOf = ({ kind, namespace = '', name = '' }: Read | Write): string => `${kind} ${namespace}/${name}`

/** Decides which of one function's keys a change triggers. */
export class Subscriptions {
  readonly #function: FunctionDescription
  readonly #keyKinds: ReadonlyMap<string, WatchedKind>
  readonly #childFilters: ReadonlyMap<string, ChangeFilter>
  readonly #readFilters: ReadonlyMap<string, ChangeFilter>
  readonly #byKey = new Map<string, Packed>()
  readonly #readers = new Readers()
  /** What a run reads is known only from its reply, so the changes that come meanwhile are held until then. */
  readonly #inFlight = new Map<string, RoutedChange[]>()

  constructor(description: FunctionDescription) {
    const { keys, owns, reads } = description
    const byId = (kinds: typeof reads): Map<string, ChangeFilter> =>
      new Map(kinds.map((kind) => [kindId(kind), kind.wake]))
    this.#function = description
    const own = isForEveryNamespace(description) ? [{ ...NAMESPACE, wake: 'always' as const }] : keyKinds(keys)
    this.#keyKinds = new Map(own.map((kind) => [kindId(kind), kind]))
    this.#childFilters = byId(owns)
    // Another object of a reconciler's own kind is a read like any other: its status may be what the key waits for.
    const siblings = keys.form === 'object' ? [{ ...keys.kind, wake: 'always' as const }] : keyKinds(keys)
    this.#readFilters = byId([...siblings, ...owns, ...reads])
  }

  /** The number of entries held, to show that none outlives its key. */
  get size(): number {
    return this.#byKey.size + this.#readers.size + this.#inFlight.size
  }

  uses(kind: string): boolean {
    return this.#readFilters.has(kind)
  }

  of(key: string): Subscription | undefined {
    const packed = this.#byKey.get(key)
    return packed === undefined ? undefined : unpack(packed)
  }

  /** The change as it is to the function's keys: an object that `select` stops taking is deleted. */
  toKeys(change: Change): Change | undefined {
    const kind = this.#keyKinds.get(change.kind)
    return kind && asSelected(change, kind, this.#function.name)
  }

  /** The key that a changed object itself stands for, if any. */
  keyOf(change: Change): string | undefined {
    if (!this.toKeys(change)) return undefined
    const { namespace, name } = change
    return keyId(this.#function.keys.form === 'object' ? { namespace, name } : { namespace: namespace ?? name })
  }

  /** The keys to enqueue for this change. For a key that is running, `end` decides instead. */
  triggeredBy(change: Change): string[] {
    const routed = { change, relatives: this.#relatives(change) }
    for (const held of this.#inFlight.values()) if (held.length <= MAX_HELD_CHANGES) held.push(routed)
    const candidates = new Set([...routed.relatives, ...this.#readers.of(change)])
    return [...candidates].filter((key) => !this.#inFlight.has(key) && this.#triggers(key, this.of(key), routed))
  }

  begin(key: string): void {
    this.#inFlight.set(key, [])
  }

  /**
   * Takes a run's footprint as the key's subscriptions, and returns a change that the run missed, if there was one.
   * A run that did not succeed may have stopped short of its usual reads, so the earlier ones are kept as well.
   */
  end(key: string, footprint: Footprint | undefined, succeeded: boolean): Change | undefined {
    const held = this.#inFlight.get(key) ?? []
    this.#inFlight.delete(key)
    const subscription = footprint ? this.#subscribe(key, footprint, succeeded) : this.of(key)
    if (held.length > MAX_HELD_CHANGES) return held.at(-1)?.change
    return held.find((routed) => this.#triggers(key, subscription, routed))?.change
  }

  forget(key: string): void {
    for (const read of this.of(key)?.reads ?? []) this.#readers.delete(key, read)
    this.#byKey.delete(key)
  }

  #subscribe(key: string, footprint: Footprint, succeeded: boolean): Subscription {
    const { writes } = footprint
    if (this.#function.keys.form === 'schedule') {
      // Kept only to be shown.
      const shown = { reads: footprint.reads, writes, earlierWrites: [] }
      this.#byKey.set(key, shown)
      return shown
    }
    const earlier = this.of(key)
    const reads = succeeded || !earlier ? footprint.reads : union(earlier.reads, footprint.reads)
    for (const read of earlier?.reads ?? []) this.#readers.delete(key, read)
    for (const read of reads) this.#readers.add(key, read)
    const earlierWrites = earlier?.writes.length ? this.#stillOwn(earlier.writes, footprint) : []
    this.#byKey.set(key, pack({ reads, writes, earlierWrites }))
    return { reads, writes, earlierWrites }
  }

  /** A child that a run no longer touched must trigger the key when it shows up, or it would never be pruned. */
  #stillOwn(earlier: readonly Write[], { reads, writes }: Footprint): readonly Write[] {
    const touched = new Set([...reads, ...writes].map(addressOf))
    return earlier.filter((write) => touched.has(addressOf(write)) || this.#keyKinds.has(write.kind))
  }

  #relatives(change: Change): string[] {
    const own = passesFilter(this.#keyKinds.get(change.kind)?.wake, change) ? [this.keyOf(change)] : []
    const parents = passesFilter(this.#childFilters.get(change.kind), change)
      ? [change.before?.parent, change.after?.parent]
      : []
    return [...own, ...parents.map((parent) => this.#parentKey(parent))].filter((key) => key !== undefined)
  }

  #parentKey(parent: ParentRef | undefined): string | undefined {
    const { keys } = this.#function
    if (!parent || keys.form !== 'object') return undefined
    const { namespaced } = keys.kind
    if (!isSameGroupKind(parent.kind, keys.kind) || (namespaced && !parent.namespace)) return undefined
    return keyId({ namespace: namespaced ? parent.namespace : undefined, name: parent.name })
  }

  #triggers(key: string, subscription: Subscription | undefined, { change, relatives }: RoutedChange): boolean {
    const effect = effectOf(change, subscription, {
      isOwn: this.keyOf(change) === key,
      isObjectKey: this.#function.keys.form === 'object',
      isOwnOrChildEvent: relatives.includes(key),
      readFilter: this.#readFilters.get(change.kind),
    })
    return enqueues(effect)
  }
}

function union(earlier: readonly Read[], latest: readonly Read[]): Read[] {
  return collapseReads([...new Map([...earlier, ...latest].map((read) => [readId(read), read])).values()])
}
