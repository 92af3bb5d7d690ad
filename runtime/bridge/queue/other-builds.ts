import { exponentialDelay } from '../../util/backoff.ts'
import type { Cancel, Clock } from '../../util/clock.ts'

const FIRST_PROBE_MS = 5000
/** Each probe wakes the functions, and someone may run another image there on purpose. */
const LONGEST_PROBE_MS = 3_600_000

export interface OtherBuildsOptions {
  /** The bridge's own. Without one there is nothing to compare. */
  readonly build: string | undefined
  readonly clock: Clock
  runAgain(key: string): void
}

/**
 * In an upgrade the new bridge may lead first, and run every key on the old functions. Nothing would then run them on
 * the new ones. So it tries one such key now and then, and runs them all once its own build answers.
 */
export class OtherBuilds {
  readonly #options: OtherBuildsOptions
  readonly #keys = new Set<string>()
  #probes = 0
  #cancel: Cancel | undefined

  constructor(options: OtherBuildsOptions) {
    this.#options = options
  }

  answered(key: string, by: string | undefined): void {
    const { build, runAgain } = this.#options
    if (build === undefined) return
    if (by !== build) {
      this.#keys.add(key)
      this.#cancel ??= this.#probeLater()
    } else if (this.#keys.size > 0) {
      this.#keys.delete(key)
      const keys = [...this.#keys]
      this.stop()
      for (const each of keys) runAgain(each)
    }
  }

  forget(key: string): void {
    this.#keys.delete(key)
  }

  stop(): void {
    this.#cancel?.()
    this.#cancel = undefined
    this.#keys.clear()
    this.#probes = 0
  }

  #probeLater(): Cancel {
    const { clock, runAgain } = this.#options
    return clock.after(exponentialDelay(this.#probes++, FIRST_PROBE_MS, LONGEST_PROBE_MS), () => {
      const [key] = this.#keys
      this.#cancel = key === undefined ? undefined : this.#probeLater()
      if (key !== undefined) runAgain(key)
    })
  }
}
