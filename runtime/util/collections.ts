import pMap from 'p-map'

/** As `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>()
  for (const item of items) {
    const key = keyOf(item)
    const group = groups.get(key)
    if (group) group.push(item)
    else groups.set(key, [item])
  }
  return groups
}

/** Orders text by its UTF-8 bytes, as Go and the API server do, whatever the locale. */
export function byteOrder(a: string, b: string): number {
  const shared = Math.min(a.length, b.length)
  for (let index = 0; index < shared; index++) {
    const difference = (a.codePointAt(index) ?? 0) - (b.codePointAt(index) ?? 0)
    if (difference !== 0) return difference
  }
  return a.length - b.length
}

/** Like `Promise.all` over `items.map(work)`, with at most `limit` under way. After a failure no more are started. */
export async function mapConcurrently<T, R>(
  items: readonly T[],
  limit: number,
  work: (item: T) => Promise<R>,
): Promise<R[]> {
  if (!(limit >= 1)) throw new RangeError(`the limit of mapConcurrently is ${limit}: it must be at least 1`)
  return pMap(items, (item) => work(item), { concurrency: Math.floor(limit) })
}

/**
 * Sets of strings by key. A key goes with its last value. Most keys have one, which is kept without a set around it.
 */
export class MultiMap<K> {
  readonly #values = new Map<K, string | Set<string>>()

  get size(): number {
    return this.#values.size
  }

  get(key: K): Iterable<string> {
    const held = this.#values.get(key)
    return typeof held === 'string' ? [held] : (held ?? [])
  }

  add(key: K, value: string): void {
    const held = this.#values.get(key)
    if (typeof held === 'object') held.add(value)
    else this.#values.set(key, held === undefined || held === value ? value : new Set([held, value]))
  }

  delete(key: K, value: string): void {
    const held = this.#values.get(key)
    const wasLast = typeof held === 'object' ? held.delete(value) && held.size === 0 : held === value
    if (wasLast) this.#values.delete(key)
  }
}
