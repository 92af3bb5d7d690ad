import type { Read, Write } from '../../protocol/result.ts'
import type { Subscription } from './change-effect.ts'

/*
 * A bridge holds a subscription for every key, and looks at few. As one short string, it takes a quarter of the memory
 * of its objects.
 */

export type Packed = string | Subscription

/** A larger one stays as it is: it matches many changes, and each would unpack it. */
const MOST_PACKED = 32
/** Stands for the kind or the namespace of the entry before. */
const SAME = 0

type Entry = Read & Partial<Pick<Write, 'removed'>>
type Row = [
  kind: string | typeof SAME,
  namespace: string | typeof SAME | null,
  name?: string | null,
  version?: string | null,
  selector?: Read['selector'] | null,
  removed?: string,
]

export function pack(subscription: Subscription): Packed {
  const { reads, writes, earlierWrites } = subscription
  if (reads.length + writes.length + earlierWrites.length > MOST_PACKED) return subscription
  let last: Entry | undefined
  const toRow = (entry: Entry): unknown[] => {
    const { kind, namespace, name, version, selector, removed } = entry
    const place = [kind === last?.kind ? SAME : kind, last && namespace === last.namespace ? SAME : (namespace ?? null)]
    const row = [...place, name, version, selector, removed]
    last = entry
    return row.slice(0, row.findLastIndex((field) => field !== undefined) + 1)
  }
  // V8 builds JSON from pieces, which it would keep.
  return Buffer.from(JSON.stringify([reads, writes, earlierWrites].map((list) => list.map(toRow)))).toString()
}

export function unpack(packed: Packed): Subscription {
  if (typeof packed !== 'string') return packed
  let last: Entry = { kind: '' }
  const toEntry = ([kind, namespace, name, version, selector, removed]: Row): Entry => {
    last = {
      kind: kind === SAME ? last.kind : kind,
      namespace: namespace === SAME ? last.namespace : (namespace ?? undefined),
    }
    if (name) last.name = name
    if (version) last.version = version
    if (selector) last.selector = selector
    if (removed) last.removed = removed
    return last
  }
  const [reads = [], writes = [], earlierWrites = []] = (JSON.parse(packed) as Row[][]).map((rows) => rows.map(toEntry))
  return { reads, writes: writes as Write[], earlierWrites: earlierWrites as Write[] }
}
