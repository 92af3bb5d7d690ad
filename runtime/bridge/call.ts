import type { FunctionDescription } from '../protocol/description.ts'
import type { Deliver } from '../protocol/message.ts'
import { decodeResult, type RunResult } from '../protocol/result.ts'
import { encodeRun, REPLY_HEADER, type RunRequest } from '../protocol/run-event.ts'
import type { Trace } from '../protocol/trace.ts'
import type { Clock } from '../support/clock.ts'
import { withDeadline } from '../support/deadline.ts'

/** How much longer than the function the bridge waits: room for a cold start, and for Knative to time out first. */
export const BRIDGE_GRACE_MS = 60_000

export interface Caller {
  readonly setName: string
  readonly deliver: Deliver
  readonly clock: Clock
  readonly signal?: AbortSignal
}

/** Sends one key to a function and reads its result. Throws when no result comes back, whether or not it ran. */
export function callFunction(
  { setName, deliver, clock, signal }: Caller,
  { name, timeoutMs }: Pick<FunctionDescription, 'name' | 'timeoutMs'>,
  request: RunRequest,
  { traceparent }: Trace,
): Promise<RunResult> {
  const event = encodeRun(`/ebbtide/${setName}`, request, { [REPLY_HEADER]: 'result', traceparent })
  const deadline = { clock, signal, ms: timeoutMs + BRIDGE_GRACE_MS, what: 'the call to the function' }
  return withDeadline(deadline, async (bounded) => decodeResult(await deliver(name, event, bounded)))
}
