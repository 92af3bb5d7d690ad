import { exponentialDelay } from '../util/backoff.ts'
import { type Clock, sleep, systemClock } from '../util/clock.ts'
import { DeadlineError, withDeadline } from '../util/deadline.ts'
import { messageOf } from '../util/errors.ts'
import { LIMITS, readText, TooLargeError } from '../util/limits.ts'
import { lazyAgent } from '../util/tls-agent.ts'
import { readToken } from '../util/token-file.ts'
import {
  isFromVictoriaMetrics,
  parseQueryResponse,
  parseRangeResponse,
  type QueryResult,
  type RangeResult,
} from './response.ts'

/** Where Prometheus is, how to authenticate, and how long to try. */
export interface PrometheusOptions {
  /** May have a path prefix, parameters to send with each query, and a user and password for basic authentication. */
  readonly url: URL
  /** Wins over `tokenFile`. */
  readonly token?: string | undefined
  /** Read for each request, so that it can rotate. */
  readonly tokenFile?: string | undefined
  /** Sent with each query, such as the `X-Scope-OrgID` of Mimir and Cortex. */
  readonly headers?: Readonly<Record<string, string>> | undefined
  /** Replaces the system's roots. */
  readonly caFile?: string | undefined
  readonly certFile?: string | undefined
  readonly keyFile?: string | undefined
  readonly serverName?: string | undefined
  /** Does not verify the server's certificate, and presents no client certificate. */
  readonly insecureSkipVerify?: boolean | undefined
  /** For one query, retries included. 10 s by default. */
  readonly timeoutMs?: number | undefined
  /** How often a query is sent before its failure counts. 5 by default. */
  readonly maxTries?: number | undefined
  /** The largest answer that is read. 64 MiB by default. */
  readonly maxBytes?: number | undefined
  readonly signal?: AbortSignal | undefined
  readonly clock?: Clock | undefined
}

/** A client that `prometheus` makes. Close it before the run ends. */
export interface Prometheus {
  /** Evaluates an instant query now. Throws `PrometheusError`, also for a result that is not a vector of numbers. */
  query(promql: string): Promise<QueryResult>
  /** Evaluates a query at each step from the start to the end. Prometheus refuses more than 11,000 steps. */
  queryRange(
    promql: string,
    range: { readonly startMs: number; readonly endMs: number; readonly stepMs: number },
  ): Promise<RangeResult>
  close(): Promise<void>
}

/** A query got no usable answer, after its retries. */
export class PrometheusError extends Error {
  override readonly name = 'PrometheusError'
}

interface Answer {
  readonly status: number
  readonly text: string
}

const FIRST_WAIT_MS = 500

/**
 * VictoriaMetrics answers as of 30 s ago unless it is given this, and some other servers refuse what they do not know.
 */
const NO_LAG = '&latency_offset=1s'
/** The servers that have answered as VictoriaMetrics does. Losing this costs one repeated query. */
const lagging = new Set<string>()

/**
 * A client for one run. It reads its certificates when first used, so the next run's client sees renewed ones.
 *
 * @example
 * ```ts
 * const client = prometheus({ url: new URL('http://prometheus.monitoring:9090') })
 * try {
 *   const { series } = await client.query(`up{namespace=${promString('llm')}}`)
 * } finally {
 *   await client.close()
 * }
 * ```
 */
export function prometheus(options: PrometheusOptions): Prometheus {
  const { url, timeoutMs = 10_000, maxTries = 5, maxBytes = LIMITS.replyBytes, clock = systemClock } = options
  const parameters = url.search.replace('?', '&')
  const agent = lazyAgent(options)

  async function ask(target: string, signal: AbortSignal): Promise<Answer> {
    const isLagging = lagging.has(url.href)
    const answer = await send(`${target}${parameters}${isLagging ? NO_LAG : ''}`, signal)
    if (isLagging || url.searchParams.has('latency_offset') || !isFromVictoriaMetrics(answer.text)) return answer
    lagging.add(url.href)
    return ask(target, signal)
  }

  async function send(target: string, signal: AbortSignal): Promise<Answer> {
    const { statusCode, body } = await (await agent.open()).request({
      origin: url.origin,
      path: `${url.pathname.replace(/\/+$/, '')}/api/v1/${target}`,
      // A proxy that maps methods to RBAC verbs, as OpenShift's does, lets a reader GET but not POST.
      method: 'GET',
      headers: { accept: 'application/json', authorization: await authorization(options), ...options.headers },
      signal,
    })
    return { status: statusCode, text: await readText(body, maxBytes, 'the answer') }
  }

  async function request<Result>(target: string, parse: (status: number, body: string) => Result): Promise<Result> {
    let lastFailure: unknown
    async function askUntilAnswered(signal: AbortSignal): Promise<Result> {
      for (let tries = 1; ; tries++) {
        let mayPass = true
        try {
          const { status, text } = await ask(target, signal)
          mayPass = status >= 500 || status === 429 || status === 408
          return parse(status, text)
        } catch (error) {
          if (!mayPass || signal.aborted || error instanceof TooLargeError || tries >= maxTries) throw error
          lastFailure = error
        }
        await sleep(clock, exponentialDelay(tries - 1, FIRST_WAIT_MS, timeoutMs), signal)
      }
    }
    try {
      return await withDeadline({ clock, ms: timeoutMs, what: 'the query', signal: options.signal }, askUntilAnswered)
    } catch (error) {
      options.signal?.throwIfAborted()
      // When retries used up the time, what they failed on says more than the deadline does.
      const cause = error instanceof DeadlineError ? (lastFailure ?? error) : error
      throw new PrometheusError(`could not query Prometheus at ${url.origin}: ${messageOf(cause).trim()}`)
    }
  }

  return {
    query: async (promql) => request(`query?query=${encodeURIComponent(promql)}`, parseQueryResponse),
    async queryRange(promql, { startMs, endMs, stepMs }) {
      const range = `start=${startMs / 1000}&end=${endMs / 1000}&step=${stepMs / 1000}`
      return request(`query_range?query=${encodeURIComponent(promql)}&${range}`, parseRangeResponse)
    },
    close: agent.close,
  }
}

async function authorization({ url, token, tokenFile }: PrometheusOptions): Promise<string | undefined> {
  const bearer = token ?? (tokenFile && (await readToken(tokenFile)))
  if (bearer) return `Bearer ${bearer}`
  if (!url.username) return undefined
  return `Basic ${Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString('base64')}`
}
