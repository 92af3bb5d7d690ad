import { isSameGroupKind, kindId } from '../../kube/kind-ref.ts'
import type { FunctionDescription, WatchedKind } from '../../protocol/description.ts'
import { keyFromId } from '../../protocol/key.ts'
import { type ChildHint, type ChildWatch, childId, type RunRequest } from '../../protocol/run-event.ts'
import { LIMITS } from '../../util/limits.ts'
import type { ObjectIndex } from '../watch/object-index.ts'
import type { IndexOf } from './key-space.ts'
import type { Footprint } from './subscriptions.ts'

/** What decides how far a run may rely on the bridge's watches. */
export interface Occasion {
  /** What the key's last run read and wrote. */
  readonly footprint: Footprint | undefined
  /** The run must look for itself: the last one failed, or somebody asked for this one. */
  readonly isInDoubt: boolean
  /** Every key runs, as at start-up. */
  readonly isSweep: boolean
}

/** More would push the event past its size limit. The function can then list for itself. */
const MAX_HINT_BYTES = 0.9 * LIMITS.eventBytes
const BYTES_AROUND_A_HINT = 70
/** A request costs the API server about as much as this many objects in a list. */
const OBJECTS_PER_REQUEST = 10

/** Where a kind's objects are mostly children, so that one list is cheaper than a read of each. */
interface Crowds {
  readonly epoch: string
  readonly everywhere: boolean
  readonly namespaces: ReadonlySet<string | undefined>
}

/** Tells each run of one function what the watches know of its children. */
export class ChildHints {
  readonly #function: FunctionDescription
  readonly #indexOf: IndexOf
  readonly #crowds = new Map<string, Crowds>()

  constructor(description: FunctionDescription, indexOf: IndexOf) {
    this.#function = description
    this.#indexOf = indexOf
  }

  /** Nothing, when the bridge may not know all of the key's children. */
  of(key: string, { footprint, isInDoubt, isSweep }: Occasion): Pick<RunRequest, 'children' | 'watches'> {
    const { keys, owns } = this.#function
    if (keys.form !== 'object' || owns.length === 0) return {}
    const ref = { name: '', ...keyFromId(key) }
    const parent = this.#indexOf(keys.kind)?.get(ref)
    if (!parent) return {}
    const seen = newestSeen(footprint)
    const children: ChildHint[] = []
    const watches: Record<string, ChildWatch> = {}
    let bytes = 0
    for (const owned of owns) {
      const index = owned.wake === 'never' ? undefined : this.#indexOf(owned)
      if (!index) return {}
      const [kind, { epoch }] = [kindId(owned), index]
      // A version is safe to rely on only if the next one is sure to run the key again.
      const vouches = epoch !== undefined && owned.wake === 'always' && !isInDoubt
      for (const child of index.childrenOf(parent.uid)) {
        const watched = vouches ? index.get(child)?.version : undefined
        const isCaughtUp = Number(watched) >= (seen.get(childId(kind, child)) ?? 0)
        children.push({ kind, ...child, version: isCaughtUp ? watched : undefined })
        bytes += BYTES_AROUND_A_HINT + kind.length + child.name.length + (child.namespace?.length ?? 0)
      }
      if (epoch === undefined) continue
      const crowds = vouches && isSweep ? this.#crowdsOf(kind, index, epoch, keys.kind) : undefined
      const list = crowds?.everywhere ? 'everywhere' : crowds?.namespaces.has(ref.namespace) ? 'namespace' : undefined
      watches[kind] = { epoch, list }
    }
    return bytes <= MAX_HINT_BYTES ? { children, watches } : {}
  }

  #crowdsOf(kind: string, index: ObjectIndex, epoch: string, parents: WatchedKind): Crowds {
    const known = this.#crowds.get(kind)
    if (known?.epoch === epoch) return known
    const counts = [...index.countByNamespace(({ parent }) => !!parent && isSameGroupKind(parent.kind, parents))]
    const isCrowd = (children: number, all: number): boolean => children > 1 && children * OBJECTS_PER_REQUEST >= all
    const children = counts.reduce((sum, [, { counted }]) => sum + counted, 0)
    const crowded = counts.filter(([, { counted, all }]) => isCrowd(counted, all))
    const crowds = {
      epoch,
      everywhere: isCrowd(children, index.size),
      namespaces: new Set(crowded.map(([name]) => name)),
    }
    this.#crowds.set(kind, crowds)
    return crowds
  }
}

/**
 * By `childId`, the version that a watch must have reached to be no older than the last run's knowledge. The events of
 * that run's writes will not run the key again, so a run that relied on a version from before them would leave a child
 * wrong for good. A deletion has no version, and counts as never reached.
 */
function newestSeen({ reads, writes }: Footprint = { reads: [], writes: [] }): Map<string, number> {
  const seen = new Map<string, number>()
  for (const { kind, namespace, name, version } of [...reads, ...writes]) {
    if (name === undefined) continue
    const id = childId(kind, { namespace, name })
    const isAbsent = version === undefined
    // A child that was read as absent, or deleted, and then made has the version of its creation.
    const reached = seen.get(id) === Number.POSITIVE_INFINITY ? 0 : (seen.get(id) ?? 0)
    seen.set(id, isAbsent ? Number.POSITIVE_INFINITY : Math.max(reached, Number(version)))
  }
  return seen
}
