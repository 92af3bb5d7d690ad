import { promisify } from 'node:util'
import { gunzip } from 'node:zlib'
import { Agent, type Dispatcher, ProxyAgent } from 'undici'
import { type Clock, sleep } from '../util/clock.ts'
import { sharedAbortController } from '../util/deadline.ts'
import { type Exchanged, exchange } from '../util/exchange.ts'
import { LIMITS, TooLargeError } from '../util/limits.ts'
import type { Cluster, Credentials } from './credentials.ts'
import { warningsIn } from './warnings.ts'

export interface ApiRequest {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'
  readonly path: string
  readonly headers?: Readonly<Record<string, string>>
  readonly body?: string
  readonly signal?: AbortSignal | undefined
  /** Set for a watch: how long its connection may stay silent. */
  readonly idleMs?: number
  /** A larger answer is cut off, with a `TooLargeError`. */
  readonly maxBytes?: number | undefined
  /** Sends it on the one connection that is kept for the leader Lease. */
  readonly isForLease?: boolean
}

export interface ApiResponse {
  readonly status: number
  readonly body: AsyncIterable<Uint8Array> & { text(): Promise<string> }
}

/** The body of an answer that has been read already. */
export class WholeBody {
  readonly #bytes: Buffer

  constructor(bytes: Buffer) {
    this.#bytes = bytes
  }

  async text(): Promise<string> {
    return this.#bytes.toString('utf8')
  }

  async *[Symbol.asyncIterator](): AsyncIterator<Uint8Array> {
    yield this.#bytes
  }
}

export type Transport = (request: ApiRequest) => Promise<ApiResponse>

export interface Connection {
  readonly send: Transport
  close(): Promise<void>
}

export interface ConnectionOptions {
  readonly clock: Clock
  readonly timeoutMs: number
  readonly userAgent: string
  /** Takes what the API server warns of, such as an unknown field that it dropped. */
  onWarning?(text: string): void
}

const MAX_CONNECTIONS = 64
/** Each chunk is a trip to the thread pool. */
const UNPACK_CHUNK_BYTES = 256 * 1024
const MAX_THROTTLED_TRIES = 5
/** The longest that an API server asks for, while its cache warms up. */
const MAX_RETRY_AFTER_SECONDS = 30
const STALE_SOCKET_CODES = new Set(['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE'])

type Answered = ApiResponse & Pick<Exchanged, 'headers'>

interface Pools {
  readonly credentials: Credentials
  readonly requests: Dispatcher
  /** Apart, because each watch holds a connection for minutes and would starve the requests. */
  readonly watches: Dispatcher
  /** One connection, so that giving up on a dead one leaves no other dead one for the next try. */
  readonly lease: Dispatcher
}

/** Pooled connections to the API server, which follow its credentials as they rotate. */
export function connect(cluster: Cluster, options: ConnectionOptions): Connection {
  const { clock, timeoutMs, userAgent, onWarning } = options
  const { origin } = cluster.server
  const pathPrefix = cluster.server.pathname.replace(/\/$/, '')
  const lifetime = sharedAbortController()
  let pools: Pools | undefined

  function poolsFor(credentials: Credentials): Pools {
    lifetime.signal.throwIfAborted()
    if (pools && sameTls(pools.credentials, credentials)) return pools
    // `close` lets requests under way finish on the old certificate.
    for (const old of pools ? [pools.requests, pools.watches, pools.lease] : []) old.close().catch(() => {})
    // As in Go, any certificate in the CA file is trusted, and need not be a root.
    const tls = { ...credentials.tls, allowPartialTrustChain: credentials.tls.ca !== undefined }
    const open = (connections: number | null): Dispatcher =>
      cluster.proxy
        ? new ProxyAgent({ uri: cluster.proxy, connections, requestTls: tls })
        : new Agent({ connections, connect: tls, keepAliveTimeout: 60_000 })
    pools = { credentials, requests: open(MAX_CONNECTIONS), watches: open(null), lease: open(1) }
    return pools
  }

  async function attempt(request: ApiRequest, credentials: Credentials): Promise<Answered> {
    const { requests, watches, lease } = poolsFor(credentials)
    const { method, signal, idleMs, maxBytes, isForLease } = request
    const outgoing = {
      origin,
      path: pathPrefix + request.path,
      method,
      headers: { accept: 'application/json', 'user-agent': userAgent, ...credentials.headers, ...request.headers },
      body: request.body ?? null,
      headersTimeout: Math.min(timeoutMs, idleMs ?? timeoutMs),
      bodyTimeout: idleMs ?? timeoutMs,
    }
    if (idleMs === undefined) {
      const limit = maxBytes === undefined ? undefined : { bytes: maxBytes, what: 'the answer' }
      const { status, headers, body } = await exchange(isForLease ? lease : requests, outgoing, { signal, limit })
      const isGzipped = headers['content-encoding'] === 'gzip'
      return { status, headers, body: new WholeBody(isGzipped ? await unpack(body, maxBytes) : body) }
    }
    const { statusCode: status, headers, body } = await watches.request({ ...outgoing, signal: signal ?? null })
    // A refusal is read at once, so that it never holds its connection.
    return { status, headers, body: status === 200 ? body : new WholeBody(Buffer.from(await body.bytes())) }
  }

  async function send(request: ApiRequest): Promise<ApiResponse> {
    let credentials = await cluster.credentials()
    let reloaded = false
    for (let tries = 1; ; tries++) {
      request.signal?.throwIfAborted()
      let response: Answered
      try {
        response = await attempt(request, credentials)
      } catch (error) {
        // The server may close a pooled connection just as we use it. Only a read is safe to send twice.
        if (tries === 1 && request.method === 'GET' && isStaleSocket(error)) continue
        request.signal?.throwIfAborted()
        if (error instanceof TooLargeError) throw error
        throw new Error(`could not reach the API server at ${origin}`, { cause: error })
      }
      if (response.status === 401 && !reloaded) {
        credentials = await cluster.credentials(credentials)
        reloaded = true
      } else if (response.status === 429 && waitsAfter429(request, response, tries)) {
        const seconds = Math.min(Number(response.headers['retry-after']) || 1, MAX_RETRY_AFTER_SECONDS)
        await sleep(clock, seconds * 1000, request.signal ?? lifetime.signal)
        if (tries >= MAX_THROTTLED_TRIES) return response
      } else {
        if (onWarning) for (const text of warningsIn(response.headers.warning)) onWarning(text)
        return response
      }
    }
  }

  return {
    send,
    async close() {
      lifetime.abort(new Error('the connection to the API server is closed'))
      await Promise.all([pools?.requests.destroy(), pools?.watches.destroy(), pools?.lease.destroy()])
    },
  }
}

async function unpack(body: Buffer, maxBytes: number = LIMITS.replyBytes): Promise<Buffer> {
  try {
    return await promisify(gunzip)(body, { maxOutputLength: maxBytes, chunkSize: UNPACK_CHUNK_BYTES })
  } catch (error) {
    throw error instanceof RangeError ? new TooLargeError('the answer', maxBytes) : error
  }
}

/**
 * A watch is opened again by its own loop, which knows nothing of `Retry-After`, so even its last try waits that out.
 */
function waitsAfter429({ idleMs }: ApiRequest, { headers }: Answered, tries: number): boolean {
  return idleMs === undefined ? tries < MAX_THROTTLED_TRIES : headers['retry-after'] !== undefined
}

function sameTls({ tls: a }: Credentials, { tls: b }: Credentials): boolean {
  return a === b || (a.ca === b.ca && a.cert === b.cert && a.key === b.key)
}

function isStaleSocket(error: unknown): boolean {
  return error instanceof Error && 'code' in error && STALE_SOCKET_CODES.has(String(error.code))
}

/** A transport that cuts off its requests, and sends no more, once `signal` aborts. */
export function until(signal: AbortSignal, send: Transport): Transport {
  return async (request) => {
    signal.throwIfAborted()
    return send({ ...request, signal })
  }
}
