import { setTimeout as sleep } from 'node:timers/promises'

/** Lets an action start at most once in a span of time. The calls that come meanwhile share the next one. */
export class Spacer {
  #notBefore = 0
  #next: Promise<void> | undefined

  /** Resolves once an action that began after this call has ended, so that no call is dropped. */
  run(spacingMs: number, action: () => Promise<void>): Promise<void> {
    this.#next ??= sleep(Math.max(0, this.#notBefore - performance.now())).then(() => {
      this.#next = undefined
      this.#notBefore = performance.now() + spacingMs
      return action()
    })
    return this.#next
  }
}
