import { type Dispatcher, request } from 'undici'
import { systemClock } from '../util/clock.ts'
import { withDeadline } from '../util/deadline.ts'
import { LIMITS, readText } from '../util/limits.ts'
import { lazyAgent, type TlsOptions } from '../util/tls-agent.ts'

export interface FetchTextOptions {
  readonly headers?: Readonly<Record<string, string | undefined>>
  /** For the whole exchange, the body included. */
  readonly timeoutMs: number
  readonly signal?: AbortSignal | undefined
}

/**
 * GETs a URL on a pooled connection. It throws unless the answer is 200, in time, and within the limit on replies.
 * Redirects are not followed, so a token goes only where it was sent.
 */
export function fetchText(url: string, options: FetchTextOptions): Promise<string> {
  return get(url, options)
}

/** `fetchText` with a CA, a client certificate or a server name of its own. Close it before the run ends. */
export function textClient(tls: TlsOptions): { fetchText: typeof fetchText; close(): Promise<void> } {
  const agent = lazyAgent(tls)
  return { fetchText: async (url, options) => get(url, options, await agent.open()), close: agent.close }
}

function get(url: string, { headers, timeoutMs, signal }: FetchTextOptions, dispatcher?: Dispatcher): Promise<string> {
  return withDeadline({ clock: systemClock, ms: timeoutMs, what: 'the request', signal }, async (deadline) => {
    const { statusCode, body } = await request(url, { headers, signal: deadline, dispatcher })
    if (statusCode === 200) return readText(body, LIMITS.replyBytes, 'the answer')
    await body.dump()
    throw new Error(`it answered ${statusCode}`)
  })
}
