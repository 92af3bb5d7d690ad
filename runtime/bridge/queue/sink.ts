import { Agent } from 'undici'
import { rotating } from '../../kube/credentials.ts'
import { type Deliver, plainHeaders } from '../../protocol/message.ts'
import type { Clock } from '../../util/clock.ts'
import { exchange } from '../../util/exchange.ts'
import { LIMITS } from '../../util/limits.ts'
import { readToken } from '../../util/token-file.ts'

export interface SinkOptions {
  readonly url: URL
  /** Holds the token that proves who we are. It is read again as it rotates. */
  readonly tokenFile: string | undefined
  /** PEM text. */
  readonly ca?: string | undefined
  readonly clock: Clock
}

export interface Sink {
  readonly deliver: Deliver
  close(): Promise<void>
}

const REPLY_LIMIT = { bytes: LIMITS.replyBytes, what: "the function's reply" }

/** Delivers events over HTTP, to `URL/FUNCTION`. */
export function httpSink({ url, tokenFile, ca, clock }: SinkOptions): Sink {
  const { origin } = url
  const pathPrefix = url.pathname.replace(/\/$/, '')
  // The caller's deadline is the only one: a cold start can rightly take long.
  const agent = new Agent({
    headersTimeout: 0,
    bodyTimeout: 0,
    connect: { ca, allowPartialTrustChain: ca !== undefined },
  })
  const credentials = rotating(clock, async () => ({
    headers: tokenFile ? { authorization: `Bearer ${await readToken(tokenFile)}` } : ({} as Record<string, string>),
    tls: {},
  }))
  const deliver: Deliver = async (functionName, { headers, body, bytes }, signal) => {
    const used = await credentials()
    try {
      const request = {
        origin,
        path: `${pathPrefix}/${functionName}`,
        method: 'POST',
        headers: { ...headers, ...used.headers },
        body: bytes ?? body,
      }
      const reply = await exchange(agent, request, { signal, limit: REPLY_LIMIT })
      // The retry then goes out with whatever the file holds now.
      if (reply.status === 401) await credentials(used)
      return { status: reply.status, headers: plainHeaders(reply.headers), body: reply.body.toString('utf8') }
    } catch (cause) {
      throw new Error(`could not reach the function at ${origin}`, { cause })
    }
  }
  return { deliver, close: () => agent.destroy() }
}
