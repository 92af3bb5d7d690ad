/** Items that wait, in order of arrival within each namespace. The namespaces take turns. */
export class FairQueue<T extends { readonly namespace: string }> {
  readonly #byNamespace = new Map<string, Set<T>>()
  #size = 0

  get size(): number {
    return this.#size
  }

  add(item: T): void {
    const items = this.#byNamespace.get(item.namespace) ?? new Set<T>()
    if (!items.has(item)) this.#size++
    this.#byNamespace.set(item.namespace, items.add(item))
  }

  delete(item: T): void {
    const items = this.#byNamespace.get(item.namespace)
    if (items?.delete(item)) this.#size--
    if (items?.size === 0) this.#byNamespace.delete(item.namespace)
  }

  /** Takes the first item of the next namespace that may have a turn, and sends that namespace to the back. */
  take(mayStart: (namespace: string) => boolean): T | undefined {
    for (const [namespace, items] of this.#byNamespace) {
      const [item] = items
      if (!item || !mayStart(namespace)) continue
      this.delete(item)
      if (this.#byNamespace.delete(namespace)) this.#byNamespace.set(namespace, items)
      return item
    }
    return undefined
  }
}

/**
 * Whether a namespace that holds `held` workers may have another. A run cannot be taken back once it hangs, so the last
 * quarter of the workers is kept for the namespaces that hold few or none.
 */
export function mayTakeWorker(held: number, free: number, workers: number): boolean {
  return held === 0 || free > Math.ceil(workers / 4) || held < free - 1
}
