import { messageOf } from 'ebbtide'

export interface Traffic {
  readonly completed: number
  readonly tokens: number
  /** Why each failed request did. */
  readonly failures: readonly string[]
}

/** Longer than any demo, so that the clients stop even if nothing tells them to. */
const LIFETIME_MS = 5 * 60_000

/** Clients that each wait for one answer before they ask again. One that fails stops, so that it cannot spin. */
export class Clients {
  readonly #send: () => Promise<number>
  readonly #started: Promise<void>[] = []
  readonly #traffic = { completed: 0, tokens: 0, failures: [] as string[] }
  #wanted = 0

  /** @param send Makes one request, and returns the tokens that it streamed. */
  constructor(send: () => Promise<number>) {
    this.#send = send
  }

  /** Starts clients up to this number. Those beyond it finish their request, and stop for good. */
  resize(wanted: number): void {
    this.#wanted = wanted
    while (this.#started.length < wanted) this.#started.push(this.#run(this.#started.length))
  }

  /** Stops them all, and waits for their last answers. */
  async finish(): Promise<Traffic> {
    this.resize(0)
    await Promise.all(this.#started)
    return this.#traffic
  }

  async #run(index: number): Promise<void> {
    const endsAt = performance.now() + LIFETIME_MS
    try {
      while (index < this.#wanted && performance.now() < endsAt) {
        const tokens = await this.#send()
        this.#traffic.completed++
        this.#traffic.tokens += tokens
      }
    } catch (error) {
      this.#traffic.failures.push(messageOf(error))
    }
  }
}
