import { bridgeTimeoutMs } from '../protocol/deadlines.ts'
import type { SetDescription } from '../protocol/description.ts'
import type { Deliver } from '../protocol/message.ts'
import { decodeResult, type RunResult } from '../protocol/result.ts'
import { encodeRun, REPLY_HEADER, type RunRequest } from '../protocol/run-event.ts'
import type { Trace } from '../protocol/trace.ts'
import type { Clock } from '../support/clock.ts'
import { withDeadline } from '../support/deadline.ts'

/** Sends one key to a function and reads its result. Throws when no result comes back, whether or not it ran. */
export type Call = (functionName: string, request: RunRequest, trace: Trace) => Promise<RunResult>

export function caller({ name, functions }: SetDescription, deliver: Deliver, clock: Clock, signal: AbortSignal): Call {
  const deadline = { clock, signal, ms: bridgeTimeoutMs(functions), what: 'the call to the function' }
  return (functionName, request, { traceparent }) => {
    const event = encodeRun(`/ebbtide/${name}`, request, { [REPLY_HEADER]: 'result', traceparent })
    return withDeadline(deadline, async (bounded) => decodeResult(await deliver(functionName, event, bounded)))
  }
}
