import { hash } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import type { KubeClient } from '../kube/client.ts'
import { isConflict } from '../kube/errors.ts'
import type { Draft, KubeObject, TypedKind } from '../kube/objects.ts'
import { groupBy } from '../util/collections.ts'
import { digest } from '../util/digest.ts'
import { describeIssues, messageOf } from '../util/errors.ts'
import { asJson, copyOf } from '../util/json.ts'
import { rebase } from '../util/rebase.ts'

/*
 * A document is a map, kept in ConfigMaps called parts. A part's name ends in a string of bits, and it holds the
 * entries whose hashed key starts with those bits; the first part has no bits and holds everything. A part that grows
 * too large is marked as split, which freezes it, and two children take over. Until a child exists, the frozen parent
 * answers for it. So a crash at any step loses nothing, and every entry has exactly one place to compare and swap.
 */

export interface DocumentFormat<T> {
  /** Raise it when the shape of an entry changes, and give `migrate`. */
  readonly version: number
  readonly entry: z.ZodType<T>
  /** Turns an entry stored under an earlier version into one of the current version. */
  readonly migrate?: ((entry: unknown, fromVersion: number) => unknown) | undefined
}

export interface DocumentPlace {
  readonly namespace: string
  readonly name: string
}

/** A state document as it was when loaded. Change it like any `Map`, then `save`. */
export interface StateDocument<T> extends Map<string, T> {
  /** What could not be read and is left out, one line for each. It stays stored until its key is set or deleted. */
  readonly damage: readonly string[]
  /** Writes the parts that changed. Throws a conflict if another run wrote one of them since it was loaded. */
  save(): Promise<void>
}

type ConfigMap = KubeObject & { data?: Record<string, string> }
export const CONFIG_MAP: TypedKind<ConfigMap, Draft & { data: Record<string, string> }> = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  plural: 'configmaps',
  namespaced: true,
}

export const DOCUMENT_LABEL = 'ebbtide.dev/document'
const DATA_KEY = 'part.json'
const LAYOUT_VERSION = 1
/** Half the API server's limit, which leaves room for metadata. */
const MAX_PART_BYTES = 512 * 1024
const PAGE_BYTES = 20 * MAX_PART_BYTES

const Versions = z.object({ layout: z.int(), version: z.int() })
const StoredPart = Versions.extend({
  split: z.boolean(),
  entries: z.array(z.tuple([z.string(), z.unknown()])),
  /** The keys of the entries that could not be migrated, each with the version that it still has. */
  behind: z.array(z.tuple([z.string(), z.int()])).default([]),
})

/** As it is stored. */
type Entry = readonly [key: string, value: unknown, version: number]

interface Part {
  readonly resourceVersion: string
  readonly text: string
  readonly isUnreadable?: boolean
  readonly split: boolean
  readonly entries: readonly Entry[]
}

function branchOf(key: string, depth: number): string {
  return String(((hash('sha256', key, 'buffer')[depth >> 3] ?? 0) >> (depth & 7)) & 1)
}

/** A document that exists only while it has entries. */
export interface TransientDocument<T> extends StateDocument<T> {
  /** As `save`, when no entry but these has changed since the last. Its work does not grow with the others. */
  saveOnly(keys: readonly string[]): Promise<void>
  /** As `save`, but deletes the ConfigMaps once no entry is left. */
  saveOrDelete(): Promise<void>
}

export interface DocumentOptions {
  /** Makes `save` do what `saveOrDelete` does. */
  readonly isTransient?: boolean | undefined
  /** A part with more is split. Small parts make a small change cheap, and a change of everything expensive. */
  readonly partBytes?: number
}

export async function loadDocument<T>(
  kube: KubeClient,
  place: DocumentPlace,
  format: DocumentFormat<T>,
  { isTransient = false, partBytes = MAX_PART_BYTES }: DocumentOptions = {},
): Promise<TransientDocument<T>> {
  const stored = await kube.list(CONFIG_MAP, {
    namespace: place.namespace,
    labelSelector: `${DOCUMENT_LABEL}=${place.name}`,
    pageSize: Math.ceil(PAGE_BYTES / partBytes),
  })
  return Object.assign(new PartedDocument(kube, place, format, stored), { isTransient, partBytes })
}

class PartedDocument<T> extends Map<string, T> implements TransientDocument<T> {
  readonly damage: string[] = []
  readonly isTransient: boolean = false
  readonly partBytes: number = MAX_PART_BYTES
  readonly #kube: KubeClient
  readonly #place: DocumentPlace
  readonly #format: DocumentFormat<T>
  readonly #parts = new Map<string, Part>()
  /** Another release may be able to read these, so they are saved as they are. */
  readonly #unreadable = new Map<string, Entry>()
  /** The entries that held more than the schema shows, as they were loaded. */
  readonly #wider = new Map<string, unknown>()

  constructor(kube: KubeClient, place: DocumentPlace, format: DocumentFormat<T>, stored: readonly ConfigMap[]) {
    super()
    this.#kube = kube
    this.#place = place
    this.#format = format
    for (const configMap of stored) {
      const bits = /^(?:\.([01]+))?$/.exec(configMap.metadata.name.slice(place.name.length))
      if (bits && configMap.metadata.name.startsWith(place.name)) this.#parts.set(bits[1] ?? '', this.#open(configMap))
    }
    this.#gather('', [])
  }

  override delete(key: string): boolean {
    this.#wider.delete(key)
    return this.#unreadable.delete(key) || super.delete(key)
  }

  override set(key: string, value: T): this {
    this.#unreadable.delete(key)
    return super.set(key, value)
  }

  override clear(): void {
    this.#wider.clear()
    this.#unreadable.clear()
    super.clear()
  }

  save(): Promise<void> {
    return this.isTransient ? this.saveOrDelete() : this.#store()
  }

  async saveOnly(keys: readonly string[]): Promise<void> {
    for (const [bits, changed] of groupBy(new Set(keys), (key) => this.#partOf(key))) {
      const stored = this.#storedUnder(bits).map(([key]) => key)
      await this.#saveFrom(bits, this.#entriesOf(new Set([...stored, ...changed])))
    }
  }

  async #store(): Promise<void> {
    await this.#saveFrom('', this.#entriesOf([...this.keys(), ...this.#unreadable.keys()]))
  }

  /** Those that exist, in the order and the form in which they are stored. */
  #entriesOf(keys: Iterable<string>): Entry[] {
    const { entry, version } = this.#format
    return [...keys].sort().flatMap((key): Entry[] => {
      const unreadable = this.#unreadable.get(key)
      if (!this.has(key)) return unreadable ? [unreadable] : []
      const value = this.get(key)
      const checked = entry.safeParse(asJson(value))
      if (!checked.success) {
        throw new TypeError(
          `the entry ${key} of ${this.#place.name} is invalid as JSON: ${describeIssues(checked.error)}`,
        )
      }
      const stored = this.#wider.get(key)
      const whole = stored === undefined ? value : rebase(stored, entry.parse(stored), value)
      // A field that was hidden may not go with the new value, as when that is another member of a union.
      return [[key, whole === value || entry.safeParse(whole).success ? whole : value, version]]
    })
  }

  #partOf(key: string): string {
    let bits = ''
    while (this.#isSplit(bits)) bits += branchOf(key, bits.length)
    return bits
  }

  async saveOrDelete(): Promise<void> {
    if (this.size > 0 || this.damage.length > 0) return this.#store()
    // With several parts, a crash between two deletes must find no entry in those that are left.
    if (this.#parts.size > 1) await this.#store()
    const { namespace, name } = this.#place
    for (const [bits, { resourceVersion }] of this.#parts) {
      await this.#kube.delete(CONFIG_MAP, { namespace, name: bits ? `${name}.${bits}` : name }, { resourceVersion })
      this.#parts.delete(bits)
    }
  }

  #open({ metadata, data }: ConfigMap): Part {
    const text = data?.[DATA_KEY] ?? ''
    const unreadable = { resourceVersion: metadata.resourceVersion, text, split: false, entries: [] }
    let json: unknown
    try {
      json = JSON.parse(text)
    } catch {
      // Reported with the other damage below.
    }
    const versions = Versions.safeParse(json).data
    if (versions && (versions.layout > LAYOUT_VERSION || versions.version > this.#format.version)) {
      // Reading it as empty would destroy it at the next save.
      throw new Error(`the ConfigMap ${metadata.name} was written by a later release: upgrade, or delete it`)
    }
    const part = StoredPart.safeParse(json).data
    if (!part) {
      this.damage.push(`the ConfigMap ${metadata.name} is unreadable`)
      return { ...unreadable, isUnreadable: true }
    }
    const behind = new Map(part.behind)
    const entries = part.entries.map(([key, value]): Entry => [key, value, behind.get(key) ?? part.version])
    return { ...unreadable, split: part.split, entries }
  }

  #load(stored: Entry): void {
    const [key, value, version] = stored
    const { migrate, entry, version: current } = this.#format
    try {
      // A copy, so that neither a migration nor a later edit reaches what is stored.
      const copy = copyOf(value)
      const parsed = entry.parse(version < current && migrate ? migrate(copy, version) : copy)
      this.set(key, parsed)
      if (version === current && !isDeepStrictEqual(parsed, value)) this.#wider.set(key, value)
    } catch (error) {
      const cause = error instanceof z.ZodError ? describeIssues(error) : messageOf(error)
      this.damage.push(`the entry ${key} is unreadable: ${cause}`)
      this.#unreadable.set(key, stored)
    }
  }

  /** Also true for a lost or damaged part that has descendants, so that they are not lost with it. */
  #isSplit(bits: string): boolean {
    const isBelow = (other: string): boolean => other !== bits && other.startsWith(bits)
    return this.#parts.get(bits)?.split === true || [...this.#parts.keys()].some(isBelow)
  }

  #gather(bits: string, inherited: readonly Entry[]): void {
    const entries = this.#parts.get(bits)?.entries ?? inherited
    if (this.#isSplit(bits)) {
      for (const [child, share] of divide(bits, entries)) this.#gather(child, share)
    } else {
      for (const entry of entries) this.#load(entry)
    }
  }

  async #saveFrom(bits: string, entries: readonly Entry[]): Promise<void> {
    if (!this.#isSplit(bits)) {
      if (bits === '' && entries.length === 0 && !this.#parts.has(bits)) return
      if (Buffer.byteLength(JSON.stringify(pairsOf(entries))) <= (entries.length > 1 ? this.partBytes : MAX_PART_BYTES))
        return this.#write(bits, false, entries)
      if (entries.length === 1) {
        throw new RangeError(`the entry ${entries[0]?.[0]} of ${this.#place.name} is larger than 512 KiB`)
      }
      await this.#write(bits, true, this.#storedUnder(bits))
    }
    for (const [child, share] of divide(bits, entries)) await this.#saveFrom(child, share)
    await this.#write(bits, true, [])
  }

  /** What a reader finds for this part now: its own entries, or its share of the nearest frozen ancestor's. */
  #storedUnder(bits: string): readonly Entry[] {
    const own = this.#parts.get(bits)?.entries
    if (own || bits === '') return own ?? []
    return this.#storedUnder(bits.slice(0, -1)).filter(([key]) => branchOf(key, bits.length - 1) === bits.at(-1))
  }

  async #write(bits: string, split: boolean, entries: readonly Entry[]): Promise<void> {
    const { version } = this.#format
    const behind = entries.flatMap(([key, , own]) => (own < version ? [[key, own]] : []))
    const content = { split, entries: pairsOf(entries), ...(behind.length > 0 && { behind }) }
    const text = JSON.stringify({ layout: LAYOUT_VERSION, version, ...content })
    const part = this.#parts.get(bits)
    if (part?.text === text) return
    const { namespace, name } = this.#place
    const ref = { namespace, name: bits ? `${name}.${bits}` : name }
    if (part?.isUnreadable && part.text) await this.#setAside(ref.name, part.text)
    const data = { [DATA_KEY]: text }
    const { metadata } = part
      ? await this.#kube.patch(CONFIG_MAP, ref, { metadata: { resourceVersion: part.resourceVersion }, data })
      : await this.#kube
          .create(CONFIG_MAP, { metadata: { ...ref, labels: { [DOCUMENT_LABEL]: name } }, data })
          .catch(async (error: unknown) => {
            if (isConflict(error)) await this.#restoreLabel(ref.name)
            throw error
          })
    this.#parts.set(bits, { resourceVersion: metadata.resourceVersion, text, split, entries })
  }

  /** A part that has lost its label is never loaded, and would stand in the way of every save. */
  async #restoreLabel(partName: string): Promise<void> {
    const { namespace, name } = this.#place
    const [found] = await this.#kube.list(CONFIG_MAP, { namespace, fieldSelector: `metadata.name=${partName}` })
    if (found?.data?.[DATA_KEY] === undefined || found.metadata.labels?.[DOCUMENT_LABEL] === name) return
    await this.#kube.patch(CONFIG_MAP, found.metadata, { metadata: { labels: { [DOCUMENT_LABEL]: name } } })
  }

  /** Keeps the text of a part that is about to be written over, for a person to recover. */
  async #setAside(partName: string, text: string): Promise<void> {
    const name = `${partName}.unreadable-${digest(text, 8)}`
    const metadata = { namespace: this.#place.namespace, name, labels: { [DOCUMENT_LABEL]: 'unreadable' } }
    await this.#kube.create(CONFIG_MAP, { metadata, data: { [DATA_KEY]: text } }).catch((error: unknown) => {
      if (!isConflict(error)) throw error
    })
  }
}

function pairsOf(entries: readonly Entry[]): unknown[] {
  return entries.map(([key, value]) => [key, value])
}

function divide(bits: string, entries: readonly Entry[]): [bits: string, entries: Entry[]][] {
  const shares = groupBy(entries, ([key]) => branchOf(key, bits.length))
  return ['0', '1'].map((bit) => [bits + bit, shares.get(bit) ?? []])
}
