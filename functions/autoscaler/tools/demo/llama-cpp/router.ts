/** Sends each request to the ready server with the fewest in flight. A server is known by its port. */
export class Router {
  readonly #inFlight = new Map<number, Set<Promise<unknown>>>()

  add(port: number): void {
    this.#inFlight.set(port, new Set())
  }

  /** Sends it nothing more, and resolves when its requests have ended. */
  async drain(port: number): Promise<void> {
    const requests = this.#inFlight.get(port) ?? []
    this.#inFlight.delete(port)
    await Promise.allSettled(requests)
  }

  async route<T>(send: (port: number) => Promise<T>): Promise<T> {
    const [idlest] = [...this.#inFlight].sort(([, a], [, b]) => a.size - b.size)
    if (!idlest) throw new Error('no server is ready')
    const [port, requests] = idlest
    const request = send(port)
    requests.add(request)
    return request.finally(() => requests.delete(request))
  }
}
