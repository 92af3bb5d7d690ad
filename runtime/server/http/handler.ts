import { describeSet } from '../../api/describe.ts'
import { isAdmission, settingsOf } from '../../api/function-set.ts'
import { decodeEvent, EVENT_TYPES, encodeEvent } from '../../protocol/cloud-event.ts'
import { keyText } from '../../protocol/key.ts'
import { type Answer, type Deliver, inMemory, type Message, Refusal, unknownFunction } from '../../protocol/message.ts'
import { encodeResult, type RunResult } from '../../protocol/result.ts'
import { decodeRun, REPLY_HEADER } from '../../protocol/run-event.ts'
import { continueTrace } from '../../protocol/trace.ts'
import { review } from '../admission/review.ts'
import { execute } from '../reconcile/execute.ts'
import type { Host } from '../run/host.ts'

/** Turns events into runs and runs into answers, whatever carried them. Throws at once if a setting is bad. */
export function createHandler(host: Host): Deliver {
  const { set, settings } = host
  for (const group of settingsOf(set)) settings.of(group)
  const keySources = new Map(describeSet(set, settings).functions.map(({ name, keys }) => [name, keys]))

  async function handle(name: string, message: Message, caller: AbortSignal): Promise<Answer> {
    const declaration = set.functions.get(name)
    if (!declaration) throw unknownFunction(set.name, set.functions.keys(), name)
    const event = decodeEvent(message)
    const source = `/ebbtide/${set.name}/${name}`
    const fields = { function: name, traceId: continueTrace(event.traceparent).traceId }
    if (isAdmission(declaration)) {
      if (event.type !== EVENT_TYPES.review) throw new Refusal(422, `${name} takes only ${EVENT_TYPES.review} events`)
      const reviewed = await review(
        { host, name, declaration, log: host.log.child(fields) },
        event.data,
        message,
        caller,
      )
      return { status: 200, ...encodeEvent({ type: EVENT_TYPES.verdict, source, data: JSON.stringify(reviewed) }) }
    }
    const { key, children } = decodeRun(event, keySources.get(name) ?? { form: 'single' }, host.watchNamespace)
    const log = host.log.child({ ...fields, key: keyText(key) || undefined })
    const result = await execute({ host, name, declaration, key, log }, children, caller)
    return message.headers[REPLY_HEADER] ? encodeResult(source, result) : answerForOutsider(result)
  }

  return inMemory(handle)
}

/** A Trigger takes any body on a 2xx as a new event or a failure, and a source retries 503 but drops 500. */
function answerForOutsider({ outcome, error }: RunResult): Answer {
  if (outcome === 'error' || outcome === 'conflict') throw new Refusal(503, error ?? outcome)
  return { status: 204, headers: {}, body: '' }
}
