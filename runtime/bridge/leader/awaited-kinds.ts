import { KindNotServedError } from '../../kube/errors.ts'
import { type KindRef, kindId } from '../../kube/kind-ref.ts'
import { usedKinds } from '../../protocol/description.ts'
import { sleep } from '../../util/clock.ts'
import type { ManagerOptions } from './manager.ts'

const POLL_MS = 10_000

/** Whether the kinds that a set awaits are installed, for a standby, which has no watches to tell it. */
export class AwaitedKinds {
  readonly #options: ManagerOptions
  readonly #kinds: ReadonlyMap<string, KindRef>
  readonly #problems: Map<string, string>

  constructor(options: ManagerOptions) {
    const awaited = options.description.functions.flatMap(usedKinds).filter(({ isAwaited }) => isAwaited)
    this.#options = options
    this.#kinds = new Map(awaited.map((kind) => [kindId(kind), kind]))
    this.#problems = new Map([...this.#kinds.keys()].map((id) => [id, `${id} is not listed yet`]))
  }

  get problems(): string[] {
    return [...this.#problems.values()]
  }

  async run(signal: AbortSignal, isStandby: () => boolean): Promise<void> {
    const { kube, clock, watchNamespace, watchTimeoutMs } = this.#options
    while (this.#kinds.size > 0 && !signal.aborted) {
      for (const [id, kind] of isStandby() ? this.#kinds : []) {
        try {
          await kube.until(signal).hasAny(kind, watchNamespace)
          this.#problems.delete(id)
        } catch (error) {
          // An outage of the API server must not take the webhooks down with it.
          if (error instanceof KindNotServedError) this.#problems.set(id, `${id} is not installed`)
          else this.#problems.delete(id)
        }
      }
      await sleep(clock, Math.min(POLL_MS, watchTimeoutMs), signal)
    }
  }
}
