import { describeSet } from '../../api/describe.ts'
import { isAdmission, isWebhook, settingsOf } from '../../api/function-set.ts'
import { decodeEvent, EVENT_TYPES, encodeEvent } from '../../protocol/cloud-event.ts'
import { keyText } from '../../protocol/key.ts'
import { type Answer, type Deliver, inMemory, type Message, Refusal, unknownFunction } from '../../protocol/message.ts'
import { encodeResult, type RunResult } from '../../protocol/result.ts'
import { decodeRuns, isTick, REPLY_HEADER, SKIPPED_HEADER } from '../../protocol/run-event.ts'
import { continueTrace } from '../../protocol/trace.ts'
import { review } from '../admission/review.ts'
import { ChildCache } from '../reconcile/child-cache.ts'
import { execute, handleEvent } from '../reconcile/execute.ts'
import type { Host } from '../run/host.ts'
import { sendKey } from '../run/send-key.ts'

const ACCEPTED: Answer = { status: 204, headers: {}, body: '' }
const ENQUEUE_MS = 20_000

/** Turns events into runs and runs into answers, whatever carried them. Throws at once if a setting is bad. */
export function createHandler(host: Host): Deliver {
  const { set, settings } = host
  for (const group of settingsOf(set)) settings.of(group)
  const descriptions = new Map(describeSet(set, settings).functions.map((each) => [each.name, each]))

  /** By function, for the ticks that a sender delivers here and not to the bridge. */
  const running = new Map<string, number>()
  const cache = new ChildCache(host)

  async function handle(name: string, message: Message, caller: AbortSignal): Promise<Answer> {
    const declaration = set.functions.get(name) ?? set.handlers.get(name) ?? set.versions.get(name)
    if (!declaration) throw unknownFunction(set.name, [...set.functions.keys(), ...set.handlers.keys()], name)
    const event = decodeEvent(message)
    const source = `/ebbtide/${set.name}/${name}`
    const { traceId, traceparent } = continueTrace(event.traceparent)
    const fields = { function: name, traceId }
    const isFromBridge = message.headers[REPLY_HEADER] !== undefined
    if (isWebhook(declaration) && event.type !== EVENT_TYPES.review)
      throw new Refusal(422, `${name} takes only ${EVENT_TYPES.review} events`)
    if (declaration.form === 'versions') {
      const { reviewConversion } = await import('../conversion/review.ts')
      const data = reviewConversion(declaration, event.json(), message.body, host.log.child(fields))
      return { status: 200, ...encodeEvent({ type: EVENT_TYPES.verdict, source, data }) }
    }
    if (isAdmission(declaration)) {
      const reviewed = await review(
        { host, name, declaration, log: host.log.child(fields) },
        event.json(),
        message,
        caller,
      )
      return { status: 200, ...encodeEvent({ type: EVENT_TYPES.verdict, source, data: JSON.stringify(reviewed) }) }
    }
    if (declaration.form === 'event') {
      const { types } = declaration
      if (!types.includes(event.type)) throw new Refusal(422, `${name} takes only events of type ${types.join(', ')}`)
      const log = host.log.child({ ...fields, event: event.id.slice(0, 100) })
      const invocation = { host, name, declaration, key: {}, log, traceparent }
      const result = await handleEvent(invocation, event, caller)
      if (isFromBridge) return encodeResult(source, result)
      refuseUnlessDone(result)
      const signal = AbortSignal.timeout(ENQUEUE_MS)
      for (const { function: target, ...key } of result.enqueue)
        await sendKey(invocation, host.bridge, target, key, signal)
      return ACCEPTED
    }
    const description = descriptions.get(name) ?? { keys: { form: 'single' } as const }
    const { keys } = description
    const mayBeSkipped = keys.form === 'schedule' && isTick(event)
    if (mayBeSkipped && running.get(name)) return { ...ACCEPTED, headers: { [SKIPPED_HEADER]: 'running' } }
    for (const { key, requestId, ...request } of decodeRuns(event, description, host.watchNamespace)) {
      const log = host.log.child({ ...fields, key: keyText(key) || undefined })
      // A sender's retry keeps its event's id. The bridge's has a new one.
      const repeatable = isFromBridge ? requestId : `${event.source} ${event.id}`
      // Only the bridge can promise that a later version runs the key again. Another sender's would hide drift.
      const watches = isFromBridge ? request.watches : undefined
      running.set(name, (running.get(name) ?? 0) + 1)
      const result = await execute(
        { host, name, declaration, key, log, traceparent },
        { ...request, watches, cache, requestId: repeatable, keys, isTick: mayBeSkipped },
        caller,
      )
      running.set(name, (running.get(name) ?? 1) - 1)
      if (isFromBridge) return encodeResult(source, result)
      refuseUnlessDone(result)
    }
    return ACCEPTED
  }

  return inMemory(handle)
}

/** Every Knative sender retries a 503. A Trigger passes a 422 to its dead-letter sink at once. */
function refuseUnlessDone({ outcome, error, hasUnsentEvents }: RunResult): void {
  if (outcome !== 'done') throw new Refusal(outcome === 'permanent' ? 422 : 503, error ?? outcome)
  // With no bridge, only the sender's retry would send them.
  if (hasUnsentEvents) throw new Refusal(503, 'the run succeeded, but the sink has not taken its events yet')
}
