import { encodeEvent } from '../../protocol/cloud-event.ts'
import type { Answer, Message } from '../../protocol/message.ts'
import { truncate } from '../../util/errors.ts'

/** Where a set's emitted events go. */
export interface EventSink {
  /** Extensions that a SinkBinding wants on every event. They win over the event's own. */
  readonly overrides: Readonly<Record<string, string>>
  post(event: Message, signal: AbortSignal): Promise<Answer>
}

export interface StoredEvent {
  /** All but the id. */
  readonly attributes: Readonly<Record<string, string>>
  /** JSON text. */
  readonly data: string
}

/** These say that the event itself is wrong. Any other may be temporary, such as a 404 from a Broker that is not ready. */
const FINAL_STATUSES = [400, 413, 415, 422]

/** Returns the sink's words if it refuses the event for good. Throws if it should be sent again. */
export async function sendEvent(
  sink: EventSink,
  id: string,
  { attributes: { type = '', source = '', ...attributes }, data }: StoredEvent,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { headers, body } = encodeEvent({ type, source, data, attributes: { ...attributes, ...sink.overrides, id } })
  const { traceparent } = attributes
  const answer = await sink.post({ headers: { ...headers, traceparent }, body }, signal)
  if (answer.status >= 200 && answer.status < 300) return undefined
  const refusal = `the sink answered ${answer.status}: ${truncate(answer.body.trim(), 300) || '(no body)'}`
  if (FINAL_STATUSES.includes(answer.status)) return refusal
  throw new Error(refusal)
}
