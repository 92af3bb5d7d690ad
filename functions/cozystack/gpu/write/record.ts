import { isDeepStrictEqual } from 'node:util'
import { byteOrder, type Context, type ObjectOf, PermanentError } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import { z } from 'zod'
import { addressOf, STATE_MAP } from '../names.ts'
import type { Graces } from '../plan/snapshot.ts'

type Writer = Pick<
  Context<typeof ConfigMap, { create: [typeof ConfigMap]; patch: [typeof ConfigMap] }>,
  'create' | 'patch'
>

export interface Contents extends Graces {
  /** The bookings that a pass has announced: by the device's UID, the version on which the write is conditional. */
  readonly bookings: ReadonlyMap<string, string>
}

const VERSION = '1'
const Texts = z.record(z.string(), z.string())

/**
 * The one record that all binders share, whatever their namespace or Lease. Each save is conditional on the version
 * that was read or last saved.
 */
export class SharedRecord {
  readonly loaded: Contents
  /** The keys that could not be read, and are taken as empty. */
  readonly damage: string[] = []
  #stored: ObjectOf<typeof ConfigMap> | undefined

  constructor(stored: ObjectOf<typeof ConfigMap> | undefined) {
    const { version, ...data } = stored?.data ?? {}
    if (version !== undefined && version !== VERSION) {
      const message = `the ConfigMap ${addressOf(STATE_MAP)} was written by a later release: upgrade, or delete it`
      throw new PermanentError('StateTooNew', message)
    }
    if (stored?.data && version === undefined) this.damage.push('version')
    const entriesOf = (key: string): [string, string][] => {
      if (version === undefined) return []
      try {
        return Object.entries(Texts.parse(JSON.parse(data[key] || '{}')))
      } catch {
        this.damage.push(key)
        return []
      }
    }
    const timesOf = (key: string): Map<string, number> =>
      new Map(
        entriesOf(key).flatMap(([name, time]) => (Number.isNaN(Date.parse(time)) ? [] : [[name, Date.parse(time)]])),
      )
    this.#stored = stored
    this.loaded = {
      degradedSince: timesOf('degradedSince'),
      attachedSince: timesOf('attachedSince'),
      bookings: new Map(entriesOf('bookings')),
    }
  }

  /** Writes nothing if nothing differs. */
  async save(c: Writer, { degradedSince, attachedSince, bookings }: Contents): Promise<void> {
    const stored = this.#stored
    if (!stored && degradedSince.size + attachedSince.size + bookings.size === 0) return
    const time = (ms: number): string => new Date(ms).toISOString()
    const data = {
      ...stored?.data,
      version: VERSION,
      degradedSince: asJson(degradedSince, time),
      attachedSince: asJson(attachedSince, time),
      bookings: asJson(bookings, String),
    }
    if (isDeepStrictEqual(data, stored?.data)) return
    this.#stored = await (stored ? c.patch(stored, { data }) : c.create(ConfigMap, { metadata: STATE_MAP, data }))
  }
}

function asJson<T>(map: ReadonlyMap<string, T>, show: (value: T) => string): string {
  const entries = [...map].sort(([a], [b]) => byteOrder(a, b)).map(([key, value]) => [key, show(value)])
  return JSON.stringify(Object.fromEntries(entries))
}
