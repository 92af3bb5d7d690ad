const MiB = 1024 * 1024

export const LIMITS = {
  eventBytes: MiB,
  admissionReviewBytes: 8 * MiB,
  configFileBytes: MiB,
  replyBytes: 64 * MiB,
  jsonDepth: 200,
  yamlDepth: 100,
  /** How often one anchor's value may be repeated. */
  yamlAliases: 100,
  yamlAliasesInAll: 1000,
  listPageBytes: 8 * MiB,
  /** Of the children that one function server remembers. */
  childCacheBytes: 64 * MiB,
  outsideKeys: 100_000,
  /** That a bridge has passed to `onEvent` functions, and has no answer for yet. */
  eventsAtOnce: 200,
  emittedDataBytes: MiB / 4,
  /** For each key. */
  unsentEvents: 5000,
} as const

export class TooLargeError extends Error {
  override readonly name = 'TooLargeError'

  constructor(what: string, limitBytes: number) {
    super(`${what} is larger than the limit of ${limitBytes / MiB} MiB`)
  }
}

/** Reads a stream as UTF-8, and stops reading as soon as it passes the limit. */
export async function readText(stream: AsyncIterable<Uint8Array>, limitBytes: number, what: string): Promise<string> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of stream) {
    size += chunk.length
    if (size > limitBytes) throw new TooLargeError(what, limitBytes)
    chunks.push(chunk)
  }
  return Buffer.concat(chunks, size).toString('utf8')
}
