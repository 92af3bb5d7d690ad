import { bridgeTimeoutMs } from '../../protocol/deadlines.ts'
import type { SetDescription } from '../../protocol/description.ts'
import type { Deliver } from '../../protocol/message.ts'
import { decodeResult, type RunResult } from '../../protocol/result.ts'
import { encodeRun, REPLY_HEADER, type RunRequest } from '../../protocol/run-event.ts'
import type { Trace } from '../../protocol/trace.ts'
import type { Clock } from '../../util/clock.ts'
import { withDeadline } from '../../util/deadline.ts'
import type { Gauge } from '../metrics/series.ts'

/** Sends one key to a function and reads its result. Throws when no result comes back, whether or not it ran. */
export type Call = (functionName: string, request: RunRequest, trace: Trace) => Promise<RunResult>

export function caller(description: SetDescription, deliver: Deliver, clock: Clock, signal: AbortSignal): Call {
  const { name, functions, metrics } = description
  const held = new Set(metrics.filter((metric) => metric.held).map((metric) => metric.name))
  const marked = (sample: Gauge): Gauge => (held.has(sample.name) ? { ...sample, held: true } : sample)
  const deadline = { clock, signal, ms: bridgeTimeoutMs(functions), what: 'the call to the function' }
  return async (functionName, request, { traceparent }) => {
    const event = encodeRun(`/ebbtide/${name}`, request, { [REPLY_HEADER]: 'result', traceparent })
    const result = decodeResult(await withDeadline(deadline, (bounded) => deliver(functionName, event, bounded)))
    return { ...result, gauges: result.gauges.map(marked) }
  }
}
