import { request } from 'undici'
import { systemClock } from '../support/clock.ts'
import { withDeadline } from '../support/deadline.ts'
import { LIMITS, readText } from '../support/limits.ts'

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
export function fetchText(url: string, { headers, timeoutMs, signal }: FetchTextOptions): Promise<string> {
  return withDeadline({ clock: systemClock, ms: timeoutMs, what: 'the request', signal }, async (deadline) => {
    const { statusCode, body } = await request(url, { headers, signal: deadline })
    if (statusCode === 200) return readText(body, LIMITS.replyBytes, 'the answer')
    await body.dump()
    throw new Error(`it answered ${statusCode}`)
  })
}
