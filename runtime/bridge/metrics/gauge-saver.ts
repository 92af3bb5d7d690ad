import { z } from 'zod'
import type { KubeClient } from '../../kube/client.ts'
import { hasStatus } from '../../kube/errors.ts'
import { Sample } from '../../protocol/result.ts'
import { type DocumentPlace, loadDocument, type TransientDocument } from '../../state/document.ts'
import { exponentialDelay } from '../../util/backoff.ts'
import { type Clock, sleep } from '../../util/clock.ts'
import { messageOf } from '../../util/errors.ts'
import type { Logger } from '../../util/logger.ts'
import type { SeriesStore } from './series.ts'

const FORMAT = { version: 1, entry: z.array(Sample).readonly() }
/** Gauges change a few at a time, and each change rewrites its part. */
const PART_BYTES = 32 * 1024
const SHORTEST_PAUSE_MS = 250
/**
 * A large fleet takes a while to save. Pausing this many times as long keeps that a small share of the bridge's time.
 */
const PAUSE_FACTOR = 10
const RESTORE_TRIES = 6
const LONGEST_PAUSE_MS = 60_000

export interface SaverOptions {
  readonly kube: KubeClient
  readonly place: DocumentPlace
  readonly series: SeriesStore
  readonly clock: Clock
  readonly log: Logger
}

export function loadGauges(kube: KubeClient, place: DocumentPlace): Promise<TransientDocument<readonly Sample[]>> {
  return loadDocument(kube, place, FORMAT, { partBytes: PART_BYTES })
}

/** Keeps the gauges in a state document, so that the next leader exports them before any function has run. */
export class GaugeSaver {
  readonly #options: SaverOptions
  readonly #closing = new AbortController()
  #document: TransientDocument<readonly Sample[]> | undefined
  #isDirty = false
  /** The keys whose gauges differ from the document's. Unknown until one whole save has succeeded. */
  #changed: Set<string> | undefined
  #saving: Promise<void> | undefined

  constructor(options: SaverOptions) {
    this.#options = options
    options.series.onGaugesChanged = (owner) => {
      this.#isDirty = true
      this.#changed?.add(owner)
      this.#saving ??= this.#saveWhileDirty()
    }
  }

  async restore(functionNames: readonly string[]): Promise<void> {
    const { series, clock, log } = this.#options
    for (let tries = 1; !this.#closing.signal.aborted; tries++) {
      try {
        const document = await this.#load()
        for (const damage of document.damage) log.warn({ damage }, 'some saved gauges are lost until their keys run')
        return series.restore(document, functionNames)
      } catch (error) {
        if (tries === RESTORE_TRIES || hasStatus(error, 403)) {
          return log.warn(
            { error: messageOf(error) },
            'could not load the saved gauges; each returns when its key runs',
          )
        }
        await sleep(clock, exponentialDelay(tries - 1, SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS), this.#closing.signal)
      }
    }
  }

  /** Saves what is left to save, without pausing. */
  async close(): Promise<void> {
    this.#closing.abort()
    await this.#saving
  }

  async #load(): Promise<TransientDocument<readonly Sample[]>> {
    this.#document ??= await loadGauges(this.#options.kube, this.#options.place)
    return this.#document
  }

  async #saveWhileDirty(): Promise<void> {
    const { series, clock, log } = this.#options
    const { signal } = this.#closing
    for (let failures = 0; this.#isDirty; ) {
      const startedAt = clock.elapsed()
      try {
        const document = await this.#load()
        this.#isDirty = false
        const changed = this.#changed && [...this.#changed]
        this.#changed = new Set()
        if (!changed) document.clear()
        for (const owner of changed ?? series.gauges.keys()) {
          const samples = series.gaugesToSave(owner)
          if (samples.length > 0) document.set(owner, samples)
          else document.delete(owner)
        }
        await (changed ? document.saveOnly(changed) : document.save())
        failures = 0
      } catch (error) {
        log.warn({ error: messageOf(error) }, 'could not save the gauges')
        this.#document = undefined
        this.#changed = undefined
        this.#isDirty = !signal.aborted
        failures++
      }
      const pause = Math.max(
        exponentialDelay(failures, SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS),
        (clock.elapsed() - startedAt) * PAUSE_FACTOR,
      )
      await sleep(clock, Math.min(pause, LONGEST_PAUSE_MS), signal)
    }
    this.#saving = undefined
  }
}
