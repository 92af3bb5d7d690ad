import { Agent, type buildConnector } from 'undici'
import { Explanation } from '../protocol/explanation.ts'
import { type Key, keyText } from '../protocol/key.ts'
import { type Answer, type Message, plainHeaders } from '../protocol/message.ts'
import { TERM_HEADER } from '../protocol/run-event.ts'
import { systemClock } from '../util/clock.ts'
import { DeadlineError, withDeadline } from '../util/deadline.ts'
import { exchange } from '../util/exchange.ts'
import { LIMITS } from '../util/limits.ts'

/** No bridge leads, or none can be reached, as during a failover. A later try may succeed. */
export class UnavailableError extends Error {
  override readonly name = 'UnavailableError'
}

/** How to reach a bridge. */
export interface BridgeAddress {
  readonly url: URL
  /** Asked for each request, as a token may expire during a long wait. */
  token(): Promise<string | undefined>
  /** Opens each connection, in place of TCP. */
  readonly connect?: buildConnector.connector
  /** The error for a request that got no answer. */
  unanswered(cause: unknown): unknown
  close?(): Promise<void>
}

export interface Explained {
  readonly explanation: Explanation
  /** Which leader gave it. */
  readonly term: string | undefined
}

export interface BridgeClient {
  /** Posts an event. Served functions take it too, and answer once it has run. */
  post(functionName: string, event: Message, timeoutMs: number): Promise<Answer>
  explain(functionName: string, key: Key): Promise<Explained>
  close(): Promise<void>
}

const EXPLAIN_MS = 10_000
const ANSWER_LIMIT = { bytes: LIMITS.replyBytes, what: 'the answer' }

/** A standby with no leader answers 503, a full queue 429, and a proxy before a bridge that has gone 502 or 504. */
export function isUnavailable({ status }: Answer): boolean {
  return [429, 502, 503, 504].includes(status)
}

export function refusalIn(answer: Answer): Error {
  const message = `the bridge answered ${answer.status}: ${answer.body.trim()}`
  return isUnavailable(answer) ? new UnavailableError(message) : new Error(message)
}

export function bridgeClient(address: BridgeAddress): BridgeClient {
  const { url, connect } = address
  const agent = new Agent({ headersTimeout: 0, bodyTimeout: 0, connect })

  async function request(target: string, event: Message | undefined, ms: number): Promise<Answer> {
    const token = await address.token()
    const outgoing = {
      origin: url.origin,
      path: `${url.pathname.replace(/\/$/, '')}/${target}`,
      method: event ? 'POST' : 'GET',
      headers: { ...event?.headers, authorization: token && `Bearer ${token}` },
      body: event?.body ?? null,
    }
    const { status, headers, body } = await withDeadline({ clock: systemClock, ms, what: 'the call' }, (signal) =>
      exchange(agent, outgoing, { signal, limit: ANSWER_LIMIT }),
    ).catch((error: unknown) => {
      throw error instanceof DeadlineError ? new UnavailableError(error.message) : address.unanswered(error)
    })
    return { status, headers: plainHeaders(headers), body: body.toString() }
  }

  return {
    post: request,
    async explain(functionName, key) {
      const answer = await request(`${functionName}?key=${encodeURIComponent(keyText(key))}`, undefined, EXPLAIN_MS)
      if (answer.status !== 200) throw refusalIn(answer)
      try {
        return { explanation: Explanation.parse(JSON.parse(answer.body)), term: answer.headers[TERM_HEADER] }
      } catch {
        throw new Error(`${url.origin} is not the events address of a bridge`)
      }
    },
    async close() {
      await agent.destroy()
      await address.close?.()
    },
  }
}
