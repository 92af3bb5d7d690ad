import { type FunctionDescription, groupOf, keyKinds, kindId, type Wake } from '../protocol/description.ts'
import { keyId } from '../protocol/key.ts'
import type { ParentRef } from '../protocol/names.ts'
import { collapseReads, type Read, readId, type Write } from '../protocol/result.ts'
import { meetsRequirements } from '../values/selector.ts'
import { isForEveryNamespace, NAMESPACE } from './key-space.ts'
import { Readers } from './readers.ts'
import { type Change, wakes } from './tracked.ts'

export interface Footprint {
  readonly reads: readonly Read[]
  readonly writes: readonly Write[]
}

interface Subscription extends Footprint {
  /** The previous run's writes, whose watch events may still be on their way. */
  readonly earlierWrites: readonly Write[]
}

/** A change, with the keys that it concerns without their having read anything: the object's own, and its parent's. */
interface News {
  readonly change: Change
  readonly relatives: readonly string[]
}

const NO_WRITES: readonly Write[] = []
/** Past this, a run that is still in flight is repeated without looking at what changed. */
const MAX_HELD_CHANGES = 10_000

const addressOf = ({ kind, namespace = '', name = '' }: Read | Write): string => `${kind} ${namespace}/${name}`

/** Decides which of one function's keys a change wakes. */
export class Subscriptions {
  readonly #function: FunctionDescription
  readonly #keyWake: ReadonlyMap<string, Wake>
  readonly #childWake: ReadonlyMap<string, Wake>
  readonly #readWake: ReadonlyMap<string, Wake>
  readonly #byKey = new Map<string, Subscription>()
  readonly #readers = new Readers()
  /** What a run reads is known only from its reply, so the changes that come meanwhile are held until then. */
  readonly #inFlight = new Map<string, News[]>()

  constructor(description: FunctionDescription) {
    const { keys, owns, reads } = description
    const byId = (kinds: typeof reads): Map<string, Wake> => new Map(kinds.map((kind) => [kindId(kind), kind.wake]))
    this.#function = description
    this.#keyWake = byId(isForEveryNamespace(description) ? [{ ...NAMESPACE, wake: 'always' }] : keyKinds(keys))
    this.#childWake = byId(owns)
    // Another object of a reconciler's own kind is a read like any other: its status may be what the key waits for.
    const siblings = keys.form === 'object' ? [{ ...keys.kind, wake: 'always' as const }] : keyKinds(keys)
    this.#readWake = byId([...siblings, ...owns, ...reads])
  }

  /** The number of entries held, to show that none outlives its key. */
  get size(): number {
    return this.#byKey.size + this.#readers.size + this.#inFlight.size
  }

  uses(kind: string): boolean {
    return this.#readWake.has(kind)
  }

  of(key: string): Footprint | undefined {
    return this.#byKey.get(key)
  }

  /** The key that a changed object itself stands for, if any. */
  keyOf({ kind, namespace, name }: Change): string | undefined {
    if (!this.#keyWake.has(kind)) return undefined
    return keyId(this.#function.keys.form === 'object' ? { namespace, name } : { namespace: namespace ?? name })
  }

  /** The keys to run for this change. Keys in flight are left out: `end` answers for them. */
  wokenBy(change: Change): string[] {
    const news = { change, relatives: this.#relatives(change) }
    for (const held of this.#inFlight.values()) if (held.length <= MAX_HELD_CHANGES) held.push(news)
    const candidates = new Set([...news.relatives, ...this.#readers.of(change)])
    return [...candidates].filter((key) => !this.#inFlight.has(key) && this.#wakes(key, news))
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
    if (footprint) this.#subscribe(key, footprint, succeeded)
    return (held.length > MAX_HELD_CHANGES ? held.at(-1) : held.find((news) => this.#wakes(key, news)))?.change
  }

  forget(key: string): void {
    for (const read of this.#byKey.get(key)?.reads ?? []) this.#readers.delete(key, read)
    this.#byKey.delete(key)
  }

  #subscribe(key: string, footprint: Footprint, succeeded: boolean): void {
    if (this.#function.keys.form === 'schedule') {
      // Kept only to be shown.
      this.#byKey.set(key, { reads: footprint.reads, writes: footprint.writes, earlierWrites: NO_WRITES })
      return
    }
    const earlier = this.#byKey.get(key)
    const merged = succeeded || !earlier ? footprint.reads : union(earlier.reads, footprint.reads)
    this.forget(key)
    this.#byKey.set(key, {
      reads: merged.map((read) => this.#readers.add(key, read)),
      writes: footprint.writes.length > 0 ? footprint.writes : NO_WRITES,
      earlierWrites: earlier?.writes.length ? this.#stillOwn(earlier.writes, footprint) : NO_WRITES,
    })
  }

  /** A child that a run no longer touched must wake the key when it shows up, or it would never be pruned. */
  #stillOwn(earlier: readonly Write[], { reads, writes }: Footprint): readonly Write[] {
    const touched = new Set([...reads, ...writes].map(addressOf))
    return earlier.filter((write) => touched.has(addressOf(write)) || this.#keyWake.has(write.kind))
  }

  #relatives(change: Change): string[] {
    const own = wakes(this.#keyWake.get(change.kind), change) ? [this.keyOf(change)] : []
    const parents = wakes(this.#childWake.get(change.kind), change) ? [change.before?.parent, change.after?.parent] : []
    return [...own, ...parents.map((parent) => this.#parentKey(parent))].filter((key) => key !== undefined)
  }

  #parentKey(parent: ParentRef | undefined): string | undefined {
    const { keys } = this.#function
    if (!parent || keys.form !== 'object') return undefined
    const { apiVersion, kind, namespaced } = keys.kind
    // An owner reference may have been written under another version of the same kind.
    const isOurs =
      parent.kind.endsWith(`/${kind}`) && groupOf(parent.kind.slice(0, -kind.length - 1)) === groupOf(apiVersion)
    if (!isOurs || (namespaced && !parent.namespace)) return undefined
    return keyId({ namespace: namespaced ? parent.namespace : undefined, name: parent.name })
  }

  #wakes(key: string, { change, relatives }: News): boolean {
    const subscription = this.#byKey.get(key)
    const isRelative = relatives.includes(key)
    if (!subscription) return isRelative
    const { reads, writes, earlierWrites } = subscription
    if (!isRelative && !reads.some((read) => covers(read, change))) return false
    if (writes.some((write) => made(write, change)) || earlierWrites.some((write) => made(write, change))) return false
    if (this.#function.keys.form === 'object' && this.keyOf(change) === key) return isRelative
    const covering = reads.filter((read) => covers(read, change))
    const hasSeen = (read: Read): boolean => read.version !== undefined && read.version === change.after?.version
    // A parent that read this very version of its child has nothing to learn from the event.
    if (isRelative && (this.keyOf(change) === key || !covering.some(hasSeen))) return true
    return wakes(this.#readWake.get(change.kind), change) && !covering.every(hasSeen)
  }
}

function union(earlier: readonly Read[], latest: readonly Read[]): Read[] {
  return collapseReads([...new Map([...earlier, ...latest].map((read) => [readId(read), read])).values()])
}

function made(write: Write, { kind, namespace, name, before, after }: Change): boolean {
  if (write.name !== name || write.namespace !== namespace || write.kind !== kind) return false
  return after ? write.version === after.version : write.removed === before?.uid
}

function covers({ kind, namespace, name, selector }: Read, change: Change): boolean {
  if (kind !== change.kind || (namespace ?? change.namespace) !== change.namespace) return false
  if (name !== undefined) return name === change.name
  // Old labels count too: an object that leaves the list changes it.
  return [change.before, change.after].some((side) => side && meetsRequirements(selector ?? [], side.labels))
}
