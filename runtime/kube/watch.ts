import { StringDecoder } from 'node:string_decoder'
import { isJsonObject } from '../util/json.ts'
import { LIMITS, TooLargeError } from '../util/limits.ts'
import { ApiError, ApiStatus, errorFromResponse } from './errors.ts'
import { type KindRef, kindId } from './kind-ref.ts'
import type { Metadata } from './objects.ts'
import { collectionPath, withQuery } from './paths.ts'
import type { Transport } from './transport.ts'

export interface WatchEvent {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'
  readonly metadata: Metadata
}

export interface WatchRequest {
  readonly kind: KindRef
  readonly namespace: string | undefined
  readonly labelSelector: string | undefined
  readonly resourceVersion: string
  /** The server ends the watch after this long. */
  readonly timeoutSeconds: number
  /** Silence for longer than this means that the connection is dead. */
  readonly idleMs: number
}

const METADATA = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json'
const EVENT_TYPES = ['ADDED', 'MODIFIED', 'DELETED', 'BOOKMARK'] as const

/** Opens one watch on metadata, and returns its body for `readEvents`. */
export async function openWatch(send: Transport, request: WatchRequest): Promise<AsyncIterable<Uint8Array>> {
  const { kind, namespace, labelSelector, resourceVersion, timeoutSeconds, idleMs } = request
  const query = { watch: true, allowWatchBookmarks: true, labelSelector, resourceVersion, timeoutSeconds }
  const path = withQuery(collectionPath(kind, namespace), query)
  const { status, body } = await send({ method: 'GET', path, headers: { accept: METADATA }, idleMs })
  if (status !== 200) throw errorFromResponse(`watch ${kindId(kind)}`, kind, status, await body.text())
  return body
}

/**
 * Resolves when the server ends the watch, and throws on any fault. It calls back and is no generator, because a
 * waiting generator would keep its last event alive, and a Secret's annotations with it.
 */
export async function readEvents(body: AsyncIterable<Uint8Array>, onEvent: (event: WatchEvent) => void): Promise<void> {
  const decoder = new StringDecoder('utf8')
  let partial = ''
  const take = (chunk: Uint8Array): void => {
    const lines = decoder.write(chunk).split('\n')
    lines[0] = partial + lines[0]
    partial = lines.pop() ?? ''
    if (partial.length > LIMITS.replyBytes) throw new TooLargeError('a watch event', LIMITS.replyBytes)
    for (const line of lines) if (line.trim() !== '') onEvent(parseEvent(line))
  }
  for await (const chunk of body) take(chunk)
  if (partial.trim() !== '') throw new Error('the watch was cut off in the middle of an event')
}

function parseEvent(line: string): WatchEvent {
  let event: unknown
  try {
    event = JSON.parse(line)
  } catch {
    // Reported below: the parser's own message would quote the line, which can hold a Secret's annotations.
  }
  if (isJsonObject(event) && isJsonObject(event.object)) {
    if (event.type === 'ERROR') {
      const { code = 500, reason, message } = ApiStatus.parse(event.object)
      throw new ApiError(code, reason, `the watch failed: ${message} (${code})`)
    }
    const type = EVENT_TYPES.find((known) => known === event.type)
    const { metadata } = event.object
    if (type && isJsonObject(metadata) && typeof metadata.resourceVersion === 'string') {
      return { type, metadata: metadata as unknown as Metadata }
    }
  }
  throw new Error('the watch sent a line that is not an event')
}
