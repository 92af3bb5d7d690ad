import { z } from 'zod'
import type { KubeClient } from '../../kube/client.ts'
import { hasStatus } from '../../kube/errors.ts'
import { type DocumentPlace, loadDocument, type StateDocument } from '../../state/document.ts'
import { exponentialDelay } from '../../util/backoff.ts'
import { type Clock, sleep } from '../../util/clock.ts'
import { messageOf } from '../../util/errors.ts'
import type { Logger } from '../../util/logger.ts'

const FORMAT = { version: 1, entry: z.literal(1) }
const SHORTEST_PAUSE_MS = 250
const LONGEST_PAUSE_MS = 60_000

export interface KnownKeysOptions {
  readonly kube: KubeClient
  readonly place: DocumentPlace
  readonly clock: Clock
  readonly log: Logger
  readonly signal: AbortSignal
  /** Called once with the keys that earlier leaders stored. */
  restored(functionName: string, key: string): void
}

/**
 * Stores the keys that must run once more after their objects are deleted, in a state document. A list shows only what
 * exists, so without this a deletion would be missed whenever no bridge was leading.
 */
export class KnownKeys {
  readonly #options: KnownKeysOptions
  /** By `FUNCTION KEY`: `true` to store the key, and `false` to remove it. */
  readonly #pending = new Map<string, boolean>()
  #document: StateDocument<1> | undefined
  #stored: ReadonlySet<string> | undefined
  #waiting: (() => void)[] = []
  #working: Promise<void> | undefined
  #failures = 0

  constructor(options: KnownKeysOptions) {
    this.#options = options
  }

  /** Resolves after the first try. If that fails, it keeps trying. */
  restore(): Promise<void> {
    return this.#nextSave()
  }

  /** Has a key stored with the next save, so that a burst of new objects shares one write. */
  expect(functionName: string, key: string): void {
    const id = `${functionName} ${key}`
    if (this.#stored?.has(id)) this.#pending.delete(id)
    else this.#pending.set(id, true)
  }

  /** Resolves once the key is stored. While the store is failing it resolves at once: reconciling matters more. */
  async remember(functionName: string, key: string): Promise<void> {
    const id = `${functionName} ${key}`
    const isStored = this.#stored?.has(id) && this.#document?.has(id)
    if (isStored) return void this.#pending.delete(id)
    this.#pending.set(id, true)
    if (this.#failures === 0) await this.#nextSave()
  }

  forget(functionName: string, key: string): void {
    this.#pending.set(`${functionName} ${key}`, false)
    this.#working ??= this.#work()
  }

  /** Resolves when nothing is left to save, or the signal has aborted. */
  async idle(): Promise<void> {
    await this.#working
  }

  #nextSave(): Promise<void> {
    return new Promise((resolve) => {
      this.#waiting.push(resolve)
      this.#working ??= this.#work()
    })
  }

  async #work(): Promise<void> {
    const { clock, log, signal } = this.#options
    do {
      const waiting = this.#waiting.splice(0)
      try {
        await this.#save()
        this.#failures = 0
      } catch (error) {
        this.#document = undefined
        this.#failures++
        const level = signal.aborted || hasStatus(error, 409) ? 'debug' : 'warn'
        log[level]({ error: messageOf(error) }, 'could not save which keys exist')
        waiting.push(...this.#waiting.splice(0))
      }
      for (const resolve of waiting) resolve()
      if (this.#failures > 0) {
        await sleep(clock, exponentialDelay(this.#failures - 1, SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS), signal)
      }
    } while (this.#waiting.length > 0 || (!signal.aborted && (this.#failures > 0 || this.#pending.size > 0)))
    this.#working = undefined
  }

  async #save(): Promise<void> {
    const { kube, place, restored } = this.#options
    this.#document ??= await loadDocument(kube, place, FORMAT)
    const document = this.#document
    if (!this.#stored) {
      this.#stored = new Set(document.keys())
      for (const id of this.#stored) restored(id.slice(0, id.indexOf(' ')), id.slice(id.indexOf(' ') + 1))
    }
    const changes = [...this.#pending]
    if (changes.length === 0) return
    for (const [id, isWanted] of changes) {
      if (isWanted) document.set(id, 1)
      else document.delete(id)
    }
    await document.save()
    this.#stored = new Set(document.keys())
    for (const [id, isWanted] of changes) if (this.#pending.get(id) === isWanted) this.#pending.delete(id)
  }
}
