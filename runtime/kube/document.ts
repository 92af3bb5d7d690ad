import { hash } from 'node:crypto'
import { z } from 'zod'
import { groupBy } from '../support/collections.ts'
import { describeIssues, messageOf } from '../support/errors.ts'
import { asJson } from '../support/json.ts'
import type { KubeClient } from './client.ts'
import type { Draft, KubeObject, TypedKind } from './objects.ts'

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
  /** What could not be read and was left out, one line for each. */
  readonly damage: readonly string[]
  /** Writes the parts that changed. Throws a conflict if another run wrote one of them since it was loaded. */
  save(): Promise<void>
}

type ConfigMap = KubeObject & { data?: Record<string, string> }
const CONFIG_MAP: TypedKind<ConfigMap, Draft & { data: Record<string, string> }> = {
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

const Versions = z.object({ layout: z.int(), version: z.int() })
const StoredPart = Versions.extend({ split: z.boolean(), entries: z.array(z.tuple([z.string(), z.unknown()])) })

type Entry = readonly [key: string, value: unknown]

interface Part {
  readonly resourceVersion: string
  readonly text: string
  readonly split: boolean
  readonly entries: readonly Entry[]
}

function branchOf(key: string, depth: number): string {
  return String(((hash('sha256', key, 'buffer')[depth >> 3] ?? 0) >> (depth & 7)) & 1)
}

export async function loadDocument<T>(
  kube: KubeClient,
  place: DocumentPlace,
  format: DocumentFormat<T>,
): Promise<StateDocument<T>> {
  const stored = await kube.list(CONFIG_MAP, {
    namespace: place.namespace,
    labelSelector: `${DOCUMENT_LABEL}=${place.name}`,
    pageSize: 20,
  })
  return new PartedDocument(kube, place, format, stored)
}

class PartedDocument<T> extends Map<string, T> implements StateDocument<T> {
  readonly damage: string[] = []
  readonly #kube: KubeClient
  readonly #place: DocumentPlace
  readonly #format: DocumentFormat<T>
  readonly #parts = new Map<string, Part>()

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

  async save(): Promise<void> {
    const entries = [...this].map(([key, value]): Entry => {
      const checked = this.#format.entry.safeParse(asJson(value))
      if (checked.success) return [key, value]
      throw new TypeError(
        `the entry ${key} of ${this.#place.name} is invalid as JSON: ${describeIssues(checked.error)}`,
      )
    })
    entries.sort(([a], [b]) => (a < b ? -1 : 1))
    await this.#saveFrom('', entries)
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
      return unreadable
    }
    const entries = part.entries.flatMap(([key, value]) => this.#upgrade(key, value, part.version))
    return { ...unreadable, split: part.split, entries }
  }

  #upgrade(key: string, value: unknown, version: number): Entry[] {
    const { migrate, entry, version: current } = this.#format
    try {
      return [[key, entry.parse(version < current && migrate ? migrate(value, version) : value)]]
    } catch (error) {
      const cause = error instanceof z.ZodError ? describeIssues(error) : messageOf(error)
      this.damage.push(`the entry ${key} is unreadable: ${cause}`)
      return []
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
      for (const [key, value] of entries) this.set(key, value as T)
    }
  }

  async #saveFrom(bits: string, entries: readonly Entry[]): Promise<void> {
    if (!this.#isSplit(bits)) {
      if (bits === '' && entries.length === 0 && !this.#parts.has(bits)) return
      if (Buffer.byteLength(JSON.stringify(entries)) <= MAX_PART_BYTES) return this.#write(bits, false, entries)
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
    const text = JSON.stringify({ layout: LAYOUT_VERSION, version: this.#format.version, split, entries })
    const part = this.#parts.get(bits)
    if (part?.text === text) return
    const { namespace, name } = this.#place
    const ref = { namespace, name: bits ? `${name}.${bits}` : name }
    const data = { [DATA_KEY]: text }
    const { metadata } = part
      ? await this.#kube.patch(CONFIG_MAP, ref, { metadata: { resourceVersion: part.resourceVersion }, data })
      : await this.#kube.create(CONFIG_MAP, { metadata: { ...ref, labels: { [DOCUMENT_LABEL]: name } }, data })
    this.#parts.set(bits, { resourceVersion: metadata.resourceVersion, text, split, entries })
  }
}

function divide(bits: string, entries: readonly Entry[]): [bits: string, entries: Entry[]][] {
  const shares = groupBy(entries, ([key]) => branchOf(key, bits.length))
  return ['0', '1'].map((bit) => [bits + bit, shares.get(bit) ?? []])
}
