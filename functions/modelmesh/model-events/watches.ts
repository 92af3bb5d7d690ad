import { isDeepStrictEqual } from 'node:util'
import { messageOf } from 'ebbtide'
import type { PredictorSource } from '../api/predictor-source.ts'
import { queueKeyOf } from '../predictor/plan/keys.ts'
import { type Searchable, searchAll } from '../predictor/read.ts'
import { audit, emitStrays, type Following, follow } from './follow.ts'
import type { Location } from './read.ts'
import type { EventsContext } from './uses.ts'

interface Watch {
  readonly location: Location
  readonly following: Following
  readonly stop: AbortController
  readyVersion: string | undefined
}

/** The etcd watch of each served namespace. */
export class Watches {
  readonly #c: EventsContext
  readonly #sources: readonly string[]
  readonly #plugIns: readonly Searchable[]
  readonly #running = new Map<string, Watch>()

  constructor(c: EventsContext, plugIns: readonly PredictorSource[]) {
    this.#c = c
    this.#sources = ['ksp', ...(c.settings.inferenceServices === 'off' ? [] : ['isvc']), ...plugIns.map(({ id }) => id)]
    // A store that is down must not keep the other predictors from their events.
    this.#plugIns = plugIns.map((plugIn) => ({
      id: plugIn.id,
      search: (namespace, signal) =>
        plugIn.search(namespace, signal).catch((error: unknown) => {
          c.log.warn({ namespace, error: messageOf(error) }, `could not search ${plugIn.displayName}`)
          return []
        }),
    }))
  }

  /** Leaves exactly these watches running. A mesh that has come back is rid of what was deleted while it was away. */
  update(locations: ReadonlyMap<string, Location>, readyVersions: ReadonlyMap<string, string>): void {
    for (const [namespace, { location, stop }] of this.#running) {
      if (isDeepStrictEqual(location, locations.get(namespace))) continue
      stop.abort()
      this.#running.delete(namespace)
    }
    for (const [namespace, location] of locations) {
      const readyVersion = readyVersions.get(namespace)
      const watch = this.#running.get(namespace) ?? this.#start(namespace, location, readyVersion)
      if (readyVersion !== undefined && readyVersion !== watch.readyVersion) void emitStrays(watch.following)
      watch.readyVersion = readyVersion
    }
  }

  #start(namespace: string, location: Location, readyVersion: string | undefined): Watch {
    const c = this.#c
    const stop = new AbortController()
    const following: Following = {
      ...location,
      retryMs: c.settings.eventsRefreshMs,
      auditMs: c.settings.auditMs,
      log: c.log,
      signal: stop.signal,
      // These only name keys to queue, and each key's run reads its own predictor.
      expected: async () => (await searchAll(c, this.#plugIns, namespace)).items,
      emit: async ({ source, name }) => {
        const predictor = { source, namespace, name }
        const key = this.#sources.includes(source) && queueKeyOf(predictor)
        if (!key) return
        // One key that the bridge refuses must not keep the watch from ever getting past it.
        await c.send(...key).catch((error: unknown) => {
          c.signal.throwIfAborted()
          c.log.warn({ predictor, error: messageOf(error) }, 'dropped a model event')
        })
      },
    }
    const watch = { location, following, stop, readyVersion }
    this.#running.set(namespace, watch)
    void follow(following)
    void audit(following)
    return watch
  }
}
