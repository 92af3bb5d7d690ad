import { byteOrder, groupBy, type ObjectOf } from 'ebbtide'
import { z } from 'zod'
import type { Gateway, Listener } from '../../api/gateway-api.ts'
import { sha256 } from '../../api/names.ts'
import { share } from './shares.ts'

/*
 * Who has a hostname now. A route's age cannot say, as an old route can be given a new hostname. A hostname's own
 * listener says it, and the hostnames that share a wildcard listener are kept in an annotation on the Gateway.
 */

export const HOLDERS = 'cozystack.io/hostname-holders'
export const NAME_LABEL = 'kubernetes.io/metadata.name'
/** Keeps the annotation well below the API server's 256 KiB. Beyond it, the age of the routes decides. */
const MAX_RECORDED = 1500

const Recorded = z.object({ version: z.literal(1), byNamespace: z.record(z.string(), z.array(z.string())) })

const digestOf = (hostname: string): string => sha256(hostname).slice(0, 16)

/** What the stored Gateway serves, and for whom. */
export class Holders {
  readonly #listeners: ReadonlyMap<string | undefined, Listener>
  readonly #recorded: ReadonlyMap<string, string>

  constructor(gateway?: ObjectOf<typeof Gateway>) {
    this.#listeners = new Map(gateway?.spec.listeners?.map((listener) => [listener.hostname, listener]))
    this.#recorded = recordedIn(gateway?.metadata.annotations?.[HOLDERS])
  }

  hasListener(hostname: string): boolean {
    return this.#listeners.has(hostname)
  }

  of(hostname: string): string | undefined {
    const admitted = this.#listeners.get(hostname)?.allowedRoutes?.namespaces?.selector?.matchLabels?.[NAME_LABEL]
    return admitted ?? this.#recorded.get(digestOf(hostname))
  }

  /** The annotation for these namespaces, by hostname. */
  record(winners: ReadonlyMap<string, string>): string | undefined {
    const wants = [...winners].map(([hostname, namespace]) => ({
      namespace,
      digest: digestOf(hostname),
      isServed: this.of(hostname) === namespace,
    }))
    const kept = [...share(wants, MAX_RECORDED)].sort((a, b) => byteOrder(a.digest, b.digest))
    const lists = [...groupBy(kept, ({ namespace }) => namespace)]
    const byNamespace = Object.fromEntries(
      lists.map(([namespace, own]) => [namespace, own.map(({ digest }) => digest)]),
    )
    return kept.length > 0 ? JSON.stringify({ version: 1, byNamespace }) : undefined
  }
}

function recordedIn(text: string | undefined): Map<string, string> {
  try {
    const lists = Object.entries(Recorded.parse(JSON.parse(text ?? '')).byNamespace)
    return new Map(lists.flatMap(([namespace, digests]) => digests.map((digest) => [digest, namespace] as const)))
  } catch {
    return new Map()
  }
}
