import { hash } from 'node:crypto'
import tls from 'node:tls'
import { formatDuration, messageOf } from 'ebbtide'
import { LRUCache } from 'lru-cache'
import { Agent, errors } from 'undici'
import { CircuitBreaker } from './circuit-breaker.ts'
import { PrismError } from './errors.ts'
import type { Task } from './models.ts'
import { type Headers, RateLimiter } from './rate-limiter.ts'

export interface Endpoint {
  readonly origin: string
  readonly username: string
  readonly password: string
  /** PEM, trusted besides the system's roots. */
  readonly trustBundle: string
  readonly insecure: boolean
  readonly timeoutMs: number
}

export interface Request {
  readonly method: 'GET' | 'POST' | 'DELETE'
  readonly path: string
  readonly headers: Readonly<Record<string, string | undefined>>
  readonly body?: object | undefined
}

export interface Answer {
  readonly status: number
  readonly headers: Headers
  /** `undefined` when it is not JSON. */
  readonly body: unknown
}

/** Filters that wait for one turn at a list, and the answer that they share. */
export interface Batch {
  readonly filters: Set<string>
  readonly items: Promise<unknown[]>
}

const MAX_REPLY_BYTES = 64 * 1024 * 1024
const MAX_CONNECTIONS = 100
const TLS_CODE = /CERT|TLS|SSL|UNABLE_TO_(VERIFY|GET_ISSUER)/

/** What the runs of one process share about one Prism and user. Losing it costs time and changes no result. */
export class Connection {
  readonly endpoint: Endpoint
  readonly limiter: RateLimiter
  readonly breaker: CircuitBreaker
  readonly secrets: readonly string[]
  readonly batches = new Map<string, Batch>()
  readonly lookups = new Map<string, { readonly at: number; readonly found: unknown }>()
  /** The last refusal of the password, so that a fleet of machines does not lock the account. */
  refusal: { readonly at: number; readonly error: PrismError } | undefined
  /** The latest list of all active tasks. */
  taskCache: { readonly at: number; readonly tasks: readonly Task[] } | undefined
  readonly #authorization: string
  readonly #agent: Agent

  constructor(endpoint: Endpoint, limiter: RateLimiter, breaker: CircuitBreaker = new CircuitBreaker()) {
    const { username, password, trustBundle, insecure, timeoutMs } = endpoint
    const token = Buffer.from(`${username}:${password}`).toString('base64')
    const trust = trustBundle
      ? {
          secureContext: tls.createSecureContext({ ca: [...systemRoots(), trustBundle], allowPartialTrustChain: true }),
        }
      : {}
    this.endpoint = endpoint
    this.limiter = limiter
    this.breaker = breaker
    this.secrets = [password, token]
    this.#authorization = `Basic ${token}`
    this.#agent = new Agent({
      maxResponseSize: MAX_REPLY_BYTES,
      connect: { ...trust, rejectUnauthorized: !insecure, timeout: timeoutMs },
    })
  }

  /** One exchange, never repeated or redirected. */
  async exchange(action: string, { method, path, headers, body }: Request, caller?: AbortSignal): Promise<Answer> {
    const { origin, timeoutMs } = this.endpoint
    caller?.throwIfAborted()
    // A write is always sent, as its run has just had answers and may have stored that it is sending it.
    if (method === 'GET' && this.breaker.isOpen) {
      throw new PrismError('transient', `could not ${action}: Prism Central at ${origin} has stopped answering`)
    }
    const timeout = AbortSignal.timeout(timeoutMs)
    this.breaker.begin()
    try {
      const answer = await this.#agent.request({
        origin,
        method,
        path: `/api${path}`,
        headers: {
          ...headers,
          authorization: this.#authorization,
          accept: 'application/json',
          'content-type': body && 'application/json',
        },
        body: body ? JSON.stringify(body) : null,
        signal: caller ? AbortSignal.any([caller, timeout]) : timeout,
      })
      const text = await answer.body.text()
      this.breaker.end('answered')
      return { status: answer.statusCode, headers: answer.headers, body: jsonIn(text) }
    } catch (error) {
      const isLate = timeout.aborted || error instanceof errors.ConnectTimeoutError
      this.breaker.end(isLate && !caller?.aborted ? 'timed out' : 'failed')
      caller?.throwIfAborted()
      const isTls = error instanceof Error && 'code' in error && TLS_CODE.test(String(error.code))
      const cause = isTls ? 'failed the TLS check' : 'is unreachable'
      const detail = timeout.aborted ? `no answer within ${formatDuration(timeoutMs)}` : messageOf(error)
      const message = `could not ${action}: Prism Central at ${origin} ${cause}: ${detail}`
      throw new PrismError('transient', message, { isTls })
    }
  }
}

/** Where Node can list them, these include `NODE_EXTRA_CA_CERTS`. */
function systemRoots(): readonly string[] {
  return (tls as { getCACertificates?: () => string[] }).getCACertificates?.() ?? tls.rootCertificates
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** The connections of one process. A new password or trust bundle makes a new connection. */
export class Connections {
  /** A run may still be using one that is evicted. Its connections close once they are idle. */
  readonly #connections = new LRUCache<string, Connection>({ max: MAX_CONNECTIONS })

  to(endpoint: Endpoint): Connection {
    const key = hash('sha256', JSON.stringify(endpoint))
    // Prism's limits are for all its users together.
    const sameOrigin = (): Connection | undefined =>
      [...this.#connections.values()].find((other) => other.endpoint.origin === endpoint.origin)
    const connection =
      this.#connections.get(key) ??
      new Connection(endpoint, sameOrigin()?.limiter ?? new RateLimiter(), sameOrigin()?.breaker)
    this.#connections.set(key, connection)
    return connection
  }
}
