import { Agent, type Dispatcher, ProxyAgent } from 'undici'
import { type Clock, sleep } from '../support/clock.ts'
import { sharedAbortController } from '../support/deadline.ts'
import type { Cluster } from './cluster.ts'
import type { Credentials } from './credentials.ts'

export interface ApiRequest {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'
  readonly path: string
  readonly headers?: Readonly<Record<string, string>>
  readonly body?: string
  readonly signal?: AbortSignal | undefined
  /** Set for a watch: how long its connection may stay silent. */
  readonly idleMs?: number
}

export interface ApiResponse {
  readonly status: number
  readonly body: AsyncIterable<Uint8Array> & { text(): Promise<string> }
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
}

const MAX_CONNECTIONS = 64
const MAX_THROTTLED_TRIES = 5
const MAX_RETRY_AFTER_SECONDS = 10
const STALE_SOCKET_CODES = new Set(['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE'])

interface Pools {
  readonly credentials: Credentials
  readonly requests: Dispatcher
  /** Apart, because each watch holds a connection for minutes and would starve the requests. */
  readonly watches: Dispatcher
}

/** Pooled connections to the API server, which follow its credentials as they rotate. */
export function connect(cluster: Cluster, { clock, timeoutMs, userAgent }: ConnectionOptions): Connection {
  const pathPrefix = cluster.server.pathname.replace(/\/$/, '')
  const lifetime = sharedAbortController()
  let pools: Pools | undefined

  function poolsFor(credentials: Credentials): Pools {
    lifetime.signal.throwIfAborted()
    if (pools && sameTls(pools.credentials, credentials)) return pools
    // `close` lets requests under way finish on the old certificate.
    for (const old of pools ? [pools.requests, pools.watches] : []) old.close().catch(() => {})
    const open = (connections: number | null): Dispatcher =>
      cluster.proxy
        ? new ProxyAgent({ uri: cluster.proxy, connections, requestTls: credentials.tls })
        : new Agent({ connections, connect: credentials.tls, keepAliveTimeout: 60_000 })
    pools = { credentials, requests: open(MAX_CONNECTIONS), watches: open(null) }
    return pools
  }

  function attempt(request: ApiRequest, credentials: Credentials): Promise<Dispatcher.ResponseData> {
    const { requests, watches } = poolsFor(credentials)
    return (request.idleMs === undefined ? requests : watches).request({
      origin: cluster.server.origin,
      path: pathPrefix + request.path,
      method: request.method,
      headers: { accept: 'application/json', 'user-agent': userAgent, ...credentials.headers, ...request.headers },
      body: request.body ?? null,
      signal: request.signal ?? null,
      headersTimeout: Math.min(timeoutMs, request.idleMs ?? timeoutMs),
      bodyTimeout: request.idleMs ?? timeoutMs,
    })
  }

  async function send(request: ApiRequest): Promise<ApiResponse> {
    let credentials = await cluster.credentials()
    let reloaded = false
    for (let tries = 1; ; tries++) {
      request.signal?.throwIfAborted()
      let response: Dispatcher.ResponseData
      try {
        response = await attempt(request, credentials)
      } catch (error) {
        // The server may close a pooled connection just as we use it. Only a read is safe to send twice.
        if (tries === 1 && request.method === 'GET' && isStaleSocket(error)) continue
        request.signal?.throwIfAborted()
        throw new Error(`could not reach the API server at ${cluster.server.origin}`, { cause: error })
      }
      if (response.statusCode === 401 && !reloaded) {
        await response.body.dump()
        credentials = await cluster.credentials(credentials)
        reloaded = true
      } else if (response.statusCode === 429 && request.idleMs === undefined && tries < MAX_THROTTLED_TRIES) {
        await response.body.dump()
        const seconds = Math.min(Number(response.headers['retry-after']) || 1, MAX_RETRY_AFTER_SECONDS)
        await sleep(clock, seconds * 1000, request.signal ?? lifetime.signal)
      } else {
        return { status: response.statusCode, body: response.body }
      }
    }
  }

  return {
    send,
    async close() {
      lifetime.abort(new Error('the connection to the API server is closed'))
      await Promise.all([pools?.requests.destroy(), pools?.watches.destroy()])
    },
  }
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
