import { bridgeTimeoutMs } from '../../protocol/deadlines.ts'
import type { SetDescription } from '../../protocol/description.ts'
import type { Deliver } from '../../protocol/message.ts'
import { decodeResult, type RunResult } from '../../protocol/result.ts'
import { encodeRun, REPLY_HEADER, type RunRequest } from '../../protocol/run-event.ts'
import type { Trace } from '../../protocol/trace.ts'
import type { Clock } from '../../util/clock.ts'
import { withDeadline } from '../../util/deadline.ts'
import { truncate } from '../../util/errors.ts'
import type { Gauge } from '../metrics/series.ts'

/** Sends one key to a function and reads its result. Throws when no result comes back, whether or not it ran. */
export type Call = (functionName: string, request: RunRequest, trace: Trace) => Promise<RunResult>

/** The function server took the call and ended before it answered. */
export class LostRunError extends Error {
  override readonly name = 'LostRunError'

  constructor(cause: unknown) {
    super('the function server ended during the run, as it does when it runs out of memory', { cause })
  }
}

function wasHungUp(error: unknown): boolean {
  if (!(error instanceof Error)) return false
  return ('code' in error && ['UND_ERR_SOCKET', 'ECONNRESET'].includes(String(error.code))) || wasHungUp(error.cause)
}

export function caller(description: SetDescription, deliver: Deliver, clock: Clock, signal: AbortSignal): Call {
  const { name, functions, metrics } = description
  const held = new Set(metrics.filter((metric) => metric.held).map((metric) => metric.name))
  const marked = (sample: Gauge): Gauge => (held.has(sample.name) ? { ...sample, held: true } : sample)
  const deadline = { clock, signal, ms: bridgeTimeoutMs(functions), what: 'the call to the function' }
  return async (functionName, request, { traceparent }) => {
    const event = encodeRun(`/ebbtide/${name}`, request, { [REPLY_HEADER]: 'result', traceparent })
    const answer = await withDeadline(deadline, (bounded) => deliver(functionName, event, bounded)).catch(
      (error: unknown) => Promise.reject(wasHungUp(error) ? new LostRunError(error) : error),
    )
    // So Knative says that the function dropped the connection, or else that it refused one.
    if (answer.status === 502 && !/refused/i.test(answer.body))
      throw new LostRunError(`the function answered 502: ${truncate(answer.body.trim(), 300)}`)
    const result = decodeResult(answer)
    return { ...result, gauges: result.gauges.map(marked) }
  }
}
