import { hash } from 'node:crypto'
import tls from 'node:tls'
import { formatDuration, messageOf } from 'ebbtide'
import { LRUCache } from 'lru-cache'
import { Agent, errors } from 'undici'
import { CircuitBreaker } from './circuit-breaker.ts'
import { classify, errorTextIn, PrismError } from './errors.ts'
import type { Task } from './models.ts'
import { type Headers, RateLimiter } from './rate-limiter.ts'
import { isRedirect, RefusedRedirect, redirectIn, untrusted } from './redirect.ts'

export type Login = { readonly username: string; readonly password: string } | { readonly apiKey: string }

export interface Endpoint {
  readonly origin: string
  readonly login: Login
  /** Hosts besides its own to which it may redirect. */
  readonly redirectHosts: readonly string[]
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
  /** The last refusal of the credentials, so that a fleet of machines does not lock the account. */
  refusal: { readonly at: number; readonly error: PrismError } | undefined
  /** The latest list of all active tasks. */
  taskCache: { readonly at: number; readonly tasks: readonly Task[] } | undefined
  readonly #authentication: Readonly<Record<string, string>>
  readonly #agent: Agent
  /** Trusts only the endpoint's bundle. Any host can get a certificate from one of the system's roots. */
  #bundleAgent: Agent | undefined

  constructor(endpoint: Endpoint, limiter: RateLimiter, breaker: CircuitBreaker = new CircuitBreaker()) {
    const { login, trustBundle, insecure } = endpoint
    this.endpoint = endpoint
    this.limiter = limiter
    this.breaker = breaker
    if ('apiKey' in login) {
      this.secrets = [login.apiKey]
      this.#authentication = { 'x-ntnx-api-key': login.apiKey }
    } else {
      const token = Buffer.from(`${login.username}:${login.password}`).toString('base64')
      this.secrets = [login.password, token]
      this.#authentication = { authorization: `Basic ${token}` }
    }
    this.#agent = this.#agentTrusting(trustBundle ? [...systemRoots(), trustBundle] : undefined, insecure)
  }

  #agentTrusting(ca: string[] | undefined, insecure: boolean): Agent {
    const trust = ca && { secureContext: tls.createSecureContext({ ca, allowPartialTrustChain: true }) }
    return new Agent({
      maxResponseSize: MAX_REPLY_BYTES,
      connect: { ...trust, rejectUnauthorized: !insecure, timeout: this.endpoint.timeoutMs },
    })
  }

  /** One exchange, never repeated. It follows one redirect, within the same time limit. */
  async exchange(action: string, request: Request, caller?: AbortSignal): Promise<Answer> {
    const { origin, timeoutMs } = this.endpoint
    caller?.throwIfAborted()
    // A write is always sent, as its run has just had answers and may have stored that it is sending it.
    if (request.method === 'GET' && this.breaker.isOpen) {
      throw new PrismError('transient', `could not ${action}: Prism Central at ${origin} has stopped answering`)
    }
    const timeout = AbortSignal.timeout(timeoutMs)
    this.breaker.begin()
    try {
      const answer = await this.#send(request, caller ? AbortSignal.any([caller, timeout]) : timeout)
      this.breaker.end('answered')
      return answer
    } catch (error) {
      if (error instanceof RefusedRedirect) {
        this.breaker.end('answered')
        throw new PrismError('transient', `could not ${action}: Prism Central at ${origin} ${error.message}`)
      }
      const isLate = timeout.aborted || error instanceof errors.ConnectTimeoutError
      this.breaker.end(isLate && !caller?.aborted ? 'timed out' : 'failed')
      caller?.throwIfAborted()
      const isTls = isTlsError(error)
      const cause = isTls ? 'failed the TLS check' : 'is unreachable'
      const detail = timeout.aborted ? `no answer within ${formatDuration(timeoutMs)}` : messageOf(error)
      const message = `could not ${action}: Prism Central at ${origin} ${cause}: ${detail}`
      throw new PrismError('transient', message, { isTls })
    }
  }

  async #send({ method, body, ...request }: Request, signal: AbortSignal): Promise<Answer> {
    const { endpoint } = this
    const sendTo = async (agent: Agent, origin: string, path: string, cookie?: string): Promise<Answer> => {
      const type = body && 'application/json'
      const headers = {
        ...request.headers,
        ...this.#authentication,
        cookie,
        accept: 'application/json',
        'content-type': type,
      }
      const answer = await agent.request({
        origin,
        method,
        path,
        headers,
        body: body ? JSON.stringify(body) : null,
        signal,
      })
      const text = await answer.body.text()
      const isQuoted = cookie && answer.statusCode >= 300
      const shown = isQuoted ? text.replaceAll(cookie, '[redacted]') : text
      return { status: answer.statusCode, headers: answer.headers, body: jsonIn(shown) }
    }
    const first = await sendTo(this.#agent, endpoint.origin, `/api${request.path}`)
    if (!isRedirect(first.status)) return first
    const { origin, path, cookie, needsBundle } = redirectIn(first.headers, `/api${request.path}`, endpoint)
    if (needsBundle) this.#bundleAgent ??= this.#agentTrusting([endpoint.trustBundle], false)
    const agent = (needsBundle && this.#bundleAgent) || this.#agent
    const second = await sendTo(agent, origin, path, cookie).catch((cause: unknown) => {
      if (needsBundle && isTlsError(cause)) throw untrusted(origin)
      throw signal.aborted ? cause : new RefusedRedirect(`redirected to ${origin}, which failed: ${messageOf(cause)}`)
    })
    if (isRedirect(second.status)) throw new RefusedRedirect(`redirected to ${origin}, which redirected again`)
    // A login page's refusal of a create would otherwise fail the machine for good.
    if (classify(second.status, undefined, 'never') === 'rejected' && !errorTextIn(second.body)) {
      throw new RefusedRedirect(`redirected to ${origin}, which answered ${second.status} and not as its API does`)
    }
    return second
  }
}

function isTlsError(error: unknown): boolean {
  return error instanceof Error && 'code' in error && TLS_CODE.test(String(error.code))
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
