import { randomUUID } from 'node:crypto'

const TRACEPARENT = /^00-(?!0{32})([0-9a-f]{32})-(?!0{16})[0-9a-f]{16}-([0-9a-f]{2})$/

export interface Trace {
  readonly traceId: string
  /** The W3C header to send onward. */
  readonly traceparent: string
}

/** A new span in the caller's trace, or in a new trace when the caller sent no valid one. */
export function continueTrace(incoming?: string): Trace {
  const randomHex = (): string => randomUUID().replaceAll('-', '')
  const [, traceId = randomHex(), flags = '00'] = TRACEPARENT.exec(incoming ?? '') ?? []
  return { traceId, traceparent: `00-${traceId}-${randomHex().slice(16)}-${flags}` }
}
